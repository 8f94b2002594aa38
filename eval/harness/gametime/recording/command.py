"""`gametime record`: its flags."""

import argparse
import json
from pathlib import Path
from typing import Any

from gametime.recording.settings import Settings
from gametime_common.errors import SetupError
from gametime_common.json_files import as_number
from gametime_common.layout import AUDIOS, find_sections
from gametime_common.selection import positive, selection_from

MAX_SETTING_S = 600


def add_record_flags(parser: argparse.ArgumentParser) -> None:
    default = Settings("")
    parser.add_argument(
        "prompts", type=Path, metavar="PROMPTS", help="from `gametime download prompts` or `gametime suite`"
    )
    parser.add_argument("model_dir", type=Path, metavar="MODEL_DIR", help="where the recordings go")
    parser.add_argument(
        "--agent",
        required=True,
        metavar="KIND",
        help="moshi, openai, gemini, unmute, file.py:factory or package.module:factory",
    )
    parser.add_argument("--url", help="another server; for openai and gemini, the base URL")
    parser.add_argument("--agent-model", metavar="NAME", help="the hosted model, for openai and gemini")
    parser.add_argument("--voice")
    parser.add_argument("--instructions", metavar="TEXT", help="the system prompt")
    parser.add_argument("--turn-detection", type=_json_object, metavar="JSON", help="in the service's own form")
    parser.add_argument(
        "--lead-in",
        type=_seconds,
        default=default.lead_in_s,
        metavar="S",
        help="silence before the prompt (%(default)g)",
    )
    parser.add_argument(
        "--tail",
        type=_seconds,
        default=default.tail_s,
        metavar="S",
        help="the longest recording after the prompt (%(default)g)",
    )
    parser.add_argument(
        "--patience",
        type=_seconds,
        default=default.patience_s,
        metavar="S",
        help="silence after a reply that ends it (%(default)g)",
    )
    parser.add_argument(
        "--concurrency", type=positive, metavar="N", help="sessions at once, where the server allows it"
    )


def _seconds(text: str) -> float:
    seconds = as_number(text)
    if seconds is None or not 0 <= seconds <= MAX_SETTING_S:
        raise argparse.ArgumentTypeError(f"expected seconds from 0 to {MAX_SETTING_S}, got {text!r}")
    return seconds


def _json_object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text).items())
    except (ValueError, AttributeError):
        raise argparse.ArgumentTypeError('expected a JSON object, such as \'{"type": "semantic_vad"}\'') from None


def record(args: argparse.Namespace) -> int:
    from gametime.recording.stage import record_items

    if not args.prompts.is_dir():
        raise SetupError(
            f"{args.prompts}: no such folder. Get prompts with `gametime download prompts` or `gametime suite DIR`."
        )
    sections = find_sections(args.prompts)
    items = [item for section in sections for item in section.items(AUDIOS)]
    if not items or len({section.model for section in sections}) > 1:
        raise SetupError(
            f"{args.prompts}: expected one set of spoken prompts, such as data/gametime or a suite's folder."
        )
    if args.model_dir.resolve().is_relative_to(args.prompts.resolve()):
        raise SetupError(f"{args.model_dir}: the recordings would land among the prompts. Give another MODEL_DIR.")
    settings = Settings(
        args.agent, args.url, args.agent_model, args.voice, args.instructions, args.turn_detection,
        args.lead_in, args.tail, args.patience,
    )  # fmt: skip
    return record_items(selection_from(args).pick(items), args.model_dir, settings, args.overwrite, args.concurrency)
