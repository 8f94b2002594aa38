"""write prompts.jsonl, with what each prompt asks"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags
from gametime_judge.options import JudgeChoice


@dataclass(frozen=True, slots=True)
class Options:
    source: Path
    out: Path
    llm: JudgeChoice


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a text file with a prompt on each line, a prompts.jsonl, a suite, or the release's prompts",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="asks that it already has are kept")
    flags.add_server_flags(parser, "an OpenAI-compatible LLM, to read what the parser cannot")
    parser.set_defaults(no_thinking=False, transcript_only=False, hybrid=False, rules=False)


def run(options: Options) -> int:
    from gametime.prompt_file import write_prompts

    return write_prompts(options.source, options.out, options.llm)
