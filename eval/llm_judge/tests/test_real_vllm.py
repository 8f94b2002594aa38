import json
import os
import shutil
import subprocess

import pytest
from real_vllm import TOOL, real_server
from scripted import EXAMPLES, exchange

from gametime_common.files.alignments import write_alignment
from gametime_common.files.scores import read_score
from gametime_judge.llm import chat
from gametime_judge.llm.hybrid import Hybrid
from gametime_judge.llm.whole import Whole
from gametime_judge.options import JudgeChoice

PYTHON = TOOL / ".venv/bin/python"
PARSERS = """
import json, sys
from vllm.entrypoints.common.cli_args import make_arg_parser, validate_parsed_serve_args
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.utils.argparse_utils import FlexibleArgumentParser
flags, bodies = json.load(sys.stdin)
args = make_arg_parser(FlexibleArgumentParser()).parse_args(flags)
validate_parsed_serve_args(args)
print(json.dumps([args.model_tag, args.host, args.port, [ChatCompletionRequest(**b).model_extra for b in bodies]]))
"""


@pytest.fixture
def vllm():
    if not PYTHON.with_name("vllm").exists():
        pytest.skip("needs vLLM: run `uv sync` in eval/llm_judge")


def serve_with(tmp_path, gpus):
    """run_serve.sh with a driver that lists `gpus`, and a `uv` that prints its arguments."""
    for name, script in (
        ("nvidia-smi", f"echo '{gpus}'"),
        ("uv", 'printf "%s\\n" "sampler=$VLLM_USE_FLASHINFER_SAMPLER" "$@"'),
    ):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GAMETIME_API_KEY": "secret"}
    return subprocess.run(["bash", TOOL / "run_serve.sh"], env=environment, capture_output=True, text=True)


def test_with_no_gpu_the_script_names_the_alternatives(tmp_path):
    result = serve_with(tmp_path, "")
    assert (result.returncode, result.stdout, "gametime judge" in result.stderr) == (2, "", True)


@pytest.mark.slow
def test_vllms_own_parsers_take_our_flags_and_requests(tmp_path, vllm):
    command = serve_with(tmp_path, "GPU 0: L40S").stdout.splitlines()
    assert ("secret" in command, command[0]) == (False, "sampler=0")
    methods = Whole(JudgeChoice()), Whole(JudgeChoice(no_thinking=True)), Hybrid()
    bodies = [chat.request_body(method.samples()[at], "m", "vllm", 0) for method in methods for at in (0, -1)]
    result = subprocess.run(
        [PYTHON, "-c", PARSERS],
        input=json.dumps([command[command.index("serve") + 1 :], bodies]),
        env=os.environ | {"VLLM_TARGET_DEVICE": "cpu", "VLLM_NO_USAGE_STATS": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout.splitlines()[-1]) == ["Qwen/Qwen3.6-35B-A3B-FP8", "127.0.0.1", 8002, [{}] * 6]


@pytest.mark.slow
def test_an_example_goes_from_audio_to_a_table_through_whisper_and_vllm(tmp_path, gametime, monkeypatch, vllm):
    source = next(EXAMPLES.glob("good/*/audios/*Cue/test/*"))
    (target := tmp_path / "root" / source.relative_to(EXAMPLES)).parent.mkdir(parents=True)
    shutil.copy(source, target)
    with real_server(tmp_path, "the-right-key") as url:
        assert "refused the API key" in gametime("run", tmp_path / "root", "--url", url).err
        monkeypatch.setenv("GAMETIME_API_KEY", "the-right-key")
        result = gametime("run", tmp_path / "root", "--url", url, "--no-thinking")
        write_alignment(tmp_path / "free/alignments/OpenEnded-QA/a.jsonl", exchange("Why is ice cold?", "It froze."))
        hybrid = gametime("judge", tmp_path / "free", "--url", url, "--hybrid")
        (tmp_path / "odd.txt").write_text("Say desk. No, wait, make it lantern.")
        read = gametime("prompts", tmp_path / "odd.txt", "--out", tmp_path / "odd.jsonl", "--url", url)
        # This model never ends a thought by itself.
        monkeypatch.setattr(chat, "MAX_THINKING_TOKENS", 12)
        thought = gametime("judge", tmp_path / "free", "--url", url)
        monkeypatch.setattr(chat, "MAX_REPLY_TOKENS", 8)
        cut_off = gametime("judge", tmp_path / "root", "--url", url, "--scores", "cut-off")
    assert [each.err for each in (result, hybrid, read, thought) if each.code] == []
    assert "read_by" in (tmp_path / "odd.jsonl").read_text() or "with the LLM's reading" in read.err
    score = read_score(next(tmp_path.glob("root/good/*/scores/*/test/*.json")))
    assert f"{score.instruction_following.score:.2f}" in next(
        x for x in result.out.splitlines() if x.startswith("good ")
    )
    assert abs(score.measurements["cue_offset_s"]) < 0.1
    assert (cut_off.code, list(tmp_path.glob("root/good/*/cut-off"))) == (1, [])
