"""play prompts to a live model"""

import argparse
import json
from pathlib import Path
from typing import Any

from gametime.commands import flags
from gametime.recording.settings import RecordOptions, Settings
from gametime_common.json_files import as_number

Options = RecordOptions
MAX_SETTING_S = 600


def add_flags(parser: argparse.ArgumentParser) -> None:
    default = Settings("")
    parser.add_argument(
        "prompts", type=Path, metavar="PROMPTS", help="from `gametime download prompts` or `gametime suite`"
    )
    parser.add_argument("model_dir", type=Path, metavar="MODEL_DIR", help="where the recordings go")
    parser.add_argument(
        "--agent",
        required=True,
        metavar="KIND",
        help="moshi, openai, openai-live, gemini, unmute, freeze-omni, vllm-omni, file.py:factory or module:factory",
    )
    parser.add_argument(
        "--agent-arg",
        dest="agent_args",
        action=_AddArgument,
        metavar="KEY=VALUE",
        help="for a Python agent's factory, or gemini's thinking_level=low",
    )
    parser.add_argument("--url", help="another server; for a hosted model, the base URL")
    parser.add_argument("--agent-model", dest="model", metavar="NAME", help="for a hosted model and vllm-omni")
    parser.add_argument("--voice")
    parser.add_argument("--instructions", metavar="TEXT", help="the system prompt")
    parser.add_argument("--turn-detection", type=_json_object, metavar="JSON", help="in the service's own form")
    parser.add_argument(
        "--lead-in",
        dest="lead_in_s",
        type=_seconds,
        default=default.lead_in_s,
        metavar="S",
        help="silence before the prompt (%(default)g)",
    )
    parser.add_argument(
        "--tail",
        dest="tail_s",
        type=_seconds,
        default=default.tail_s,
        metavar="S",
        help="the longest recording after the prompt (%(default)g)",
    )
    parser.add_argument(
        "--patience",
        dest="patience_s",
        type=_seconds,
        default=default.patience_s,
        metavar="S",
        help="silence after a reply that ends it (%(default)g)",
    )
    parser.add_argument(
        "--concurrency", type=flags.positive, metavar="N", help="sessions at once, where the server allows it"
    )
    parser.add_argument("--samples", type=flags.positive, metavar="N", help="takes of each prompt, as <id>_sample_N")
    flags.add_selection_flags(parser)


class _AddArgument(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, text: Any, _flag: str | None = None) -> None:
        (key, sign, value), earlier = text.partition("="), namespace.agent_args or {}
        if not (sign and key.isidentifier()) or key in earlier:
            parser.error(f"--agent-arg {text}: expected KEY=VALUE, with each KEY once, such as checkpoint=step-2000")
        namespace.agent_args = earlier | {key: value}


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


def run(options: Options) -> int:
    from gametime.recording.stage import record

    return record(options)
