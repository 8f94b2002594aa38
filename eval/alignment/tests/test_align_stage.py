import os
import shutil
import subprocess
import sys
import threading
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from scripted import EXAMPLES, exchange, files_of

from gametime.cli import annotate_main
from gametime_align import jobs, settings, stage
from gametime_align.timing.warnings import Transcript
from gametime_common.errors import SetupError
from gametime_common.files.alignments import read_alignment, write_alignment
from gametime_common.files.audio import write_audio
from gametime_common.files.layout import AUDIOS, find_sections
from gametime_common.words import Word


class LoudnessEngine:
    """Writes each channel's peak as its only word."""

    files_at_once = 3

    def __init__(self):
        self.prompts = []

    def transcribe(self, user, agent, prompt=""):
        self.prompts.append(prompt)
        if user.max() > 0.8:
            raise IndexError("a fault in a model")
        return tuple(Transcript((Word(f"{channel.max():.1f}", 0, 1),)) for channel in (user, agent))


@pytest.fixture
def engine(monkeypatch):
    made = LoudnessEngine()
    monkeypatch.setattr(jobs, "load_engine", lambda _settings: made)
    monkeypatch.setattr(settings, "cuda_devices", lambda: 0)
    return made


def record(path, user=0.1, agent=0.2):
    write_audio(path, [np.full(1600, level, np.float32) for level in (user, agent)], 16000)


def agent_word(path):
    return read_alignment(path).agent[0].text


def test_annotate_mirrors_the_folder_tree(tmp_path, engine):
    record(tmp_path / "in/task/test/a.b.wav")
    assert annotate_main([str(tmp_path / "in"), str(tmp_path / "out"), "--swap-channels"]) == 0
    assert agent_word(tmp_path / "out/task/test/a.b.jsonl") == "0.1"


def test_bad_files_are_named_and_the_others_go_on(tmp_path, engine, gametime):
    (tmp_path / "a.wav").write_text("not audio")
    for name, level in (("b", 0.1), ("c", 0.9), ("d", 0.1)):
        record(tmp_path / f"{name}.wav", level)
    result = gametime("align", tmp_path)
    assert result.code == 1
    assert "a.wav: damaged" in result.err and "c.wav: the aligner failed" in result.err
    assert sorted(files_of(tmp_path / "alignments")) == ["b.jsonl", "d.jsonl"]


def test_a_replaced_recording_is_aligned_again_even_with_the_old_size_and_date(tmp_path, engine, gametime):
    record(path := tmp_path / "a.wav")
    gametime("align", tmp_path)
    assert "1 already finished" in gametime("align", tmp_path).err
    old = path.stat()
    record(path, agent=0.5)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    gametime("align", tmp_path)
    assert agent_word(tmp_path / "alignments/a.jsonl") == "0.5"


def test_anothers_alignment_is_kept_until_overwrite(tmp_path, engine, gametime):
    record(tmp_path / "a.wav")
    (tmp_path / "alignments").mkdir()
    (path := tmp_path / "alignments/a.jsonl").write_text('[]\n[["theirs", [0, 1], "AGENT"]]')
    assert "kept 1 file" in gametime("align", tmp_path).err
    assert agent_word(path) == "theirs"
    gametime("align", tmp_path, "--overwrite")
    assert agent_word(path) == "0.2"
    assert "kept 1 file" in gametime("align", tmp_path, "--plain").err


def test_a_slow_recording_does_not_hold_up_those_after_it(tmp_path, engine, gametime):
    for k in range(7):
        record(tmp_path / f"{k}.wav", agent=0.2 + k / 10)
    transcribe, last_begun, waits = engine.transcribe, threading.Event(), []

    def first_waits_for_last(user, agent, prompt):
        if agent.max() > 0.75:
            last_begun.set()
        if agent.max() < 0.25:
            waits.append(last_begun.wait(20))
        return transcribe(user, agent, prompt)

    engine.transcribe = first_waits_for_last
    assert (gametime("align", tmp_path).code, waits) == (0, [True])


def test_the_aligner_is_told_what_the_user_says_where_the_prompts_have_it(tmp_path, engine, gametime):
    write_alignment(tmp_path / "prompts/alignments/a.jsonl", exchange("Count to five.", ""))
    for name in "ab":
        record(tmp_path / f"model/{name}.wav")
    assert gametime("align", tmp_path / "model", "--prompts", tmp_path / "prompts").code == 0
    assert sorted(engine.prompts) == ["", "Count to five."]


def test_cuda_where_there_is_none_is_a_clear_error(tmp_path, engine, gametime):
    record(tmp_path / "a.wav")
    result = gametime("align", tmp_path, "--device", "cuda")
    assert (result.code, "--device cpu" in result.err) == (2, True)


@pytest.mark.parametrize(("count", "model", "precision"), [(0, "small", "int8"), (1, "large-v3", "float16")])
def test_the_default_model_suits_the_machine(monkeypatch, count, model, precision):
    monkeypatch.setattr(settings, "cuda_devices", lambda: count)
    monkeypatch.setattr(settings, "gpu_problem", lambda _index: None)
    chosen = settings.choose_settings(None, "auto")
    assert (chosen.model, chosen.precision) == (f"openai/whisper-{model}", precision)


def test_a_gpu_that_torch_cannot_use_is_not_picked(monkeypatch, capsys):
    """The driver is made to count one; torch itself is asked."""
    if not settings.gpu_problem(0):
        pytest.skip("needs a machine with no working GPU")
    monkeypatch.setattr(settings, "cuda_devices", lambda: 1)
    assert (settings.choose_settings(None, "auto").device, "cannot use it" in capsys.readouterr().err) == ("cpu", True)
    with pytest.raises(SetupError, match="torch cannot use it"):
        settings.choose_settings(None, "cuda")


def test_a_full_gpu_is_left_alone_until_there_is_work_and_then_the_order_of_commands_is_given(
    tmp_path, engine, gametime, monkeypatch
):
    tried = []
    monkeypatch.setattr(settings, "cuda_devices", lambda: 1)
    monkeypatch.setattr(settings, "gpu_problem", lambda _index: None)
    record(tmp_path / "a.wav")
    assert gametime("align", tmp_path).code == 0
    monkeypatch.setattr(settings, "gpu_problem", lambda index: tried.append(index) or "CUDA error: out of memory")
    assert ("1 already finished" in gametime("align", tmp_path).err, tried) == (True, [])
    result = gametime("align", tmp_path, "--overwrite")
    assert (result.code, "stop the server, run `gametime align ROOT`" in result.err, tried) == (2, True, [0])


def test_a_job_that_was_given_a_gpu_does_not_fall_back_to_the_cpu(tmp_path, engine, gametime, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    record(tmp_path / "a.wav")
    assert (gametime("align", tmp_path).code, engine.prompts) == (2, [])


def test_a_missing_cublas_stops_the_run_with_its_cure(tmp_path, engine, gametime):
    def fail(*_):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    engine.transcribe = fail
    record(tmp_path / "a.wav")
    result = gametime("align", tmp_path)
    assert (result.code, "nvidia/cublas/lib" in result.err) == (2, True)


@pytest.mark.slow
def test_downloaded_models_are_enough_for_a_node_with_no_network(example, tmp_path_factory):
    fresh = os.environ | {name: str(tmp_path_factory.mktemp("fresh")) for name in ("HF_HUB_CACHE", "GAMETIME_CACHE")}
    gametime = [sys.executable, "-m", "gametime"]
    subprocess.run([*gametime, "download", "models", "--model", "tiny"], env=fresh, check=True)
    subprocess.run([*gametime, "align", example, "--model", "tiny"], env=fresh | {"HF_HUB_OFFLINE": "1"}, check=True)
    assert read_alignment(example / "alignments/a.jsonl").agent


def test_a_large_run_is_spread_over_every_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "cuda_devices", lambda: 3)
    work = [jobs.Job(None, tmp_path / str(k)) for k in range(100)]
    assert stage.spare_gpus(settings.Settings("m", "cuda"), work, False) == ["cuda:0", "cuda:1", "cuda:2"]
    assert stage.spare_gpus(settings.Settings("m", "cuda:1"), work, False) == []
    assert stage.spare_gpus(settings.Settings("m", "cuda"), work[:5], False) == []


@pytest.fixture
def example(tmp_path):
    shutil.copy(next(EXAMPLES.glob("good/*/audios/*Sentence*/test/*")), tmp_path / "a.flac")
    return tmp_path


@pytest.mark.slow
def test_a_process_for_each_device_does_every_recording_once(example):
    shutil.copy(example / "a.flac", example / "b.flac")
    work = [jobs.Job(item, item.path("alignments", ".jsonl")) for item in find_sections(example)[0].items(AUDIOS)]
    assert stage.align_on_every_gpu(work, settings.choose_settings("tiny", "cpu"), False, ["cpu", "cpu"]) == 0
    assert read_alignment(work[0].target) == read_alignment(work[1].target)
    assert read_alignment(work[0].target).agent


WATCHED = """
import sys
from contextlib import nullcontext
from types import SimpleNamespace
hosts = set()
sys.addaudithook(lambda event, args: event == "socket.getaddrinfo" and hosts.add(args[0]))
from gametime.cli import main
code = main(sys.argv[1:])
print(code, "torch" in sys.modules, sorted(h for h in hosts if not h.endswith(("huggingface.co", ".hf.co"))))
"""


@pytest.mark.slow
def test_plain_whisperx_needs_no_ffmpeg_and_no_host_but_the_hub_and_a_rerun_no_model(example):
    def run():
        command = [sys.executable, "-c", WATCHED, "align", example, "--plain", "--model", "tiny", "--device", "cpu"]
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        return subprocess.run(command, env=direct | {"PATH": ""}, capture_output=True, text=True, check=True).stdout

    assert run() == "0 True []\n"
    assert "sentence" in " ".join(word.text.lower() for word in read_alignment(example / "alignments/a.jsonl").user)
    assert run() == "0 False []\n"


@pytest.mark.slow
def test_our_form_of_wav2vec2s_convolutions_gives_its_own_numbers():
    import torch
    from transformers import Wav2Vec2ForCTC

    from gametime_align.hearing.ctc import _TimeMajorConvolutions
    from gametime_align.model_files import ctc_model_folder

    original = Wav2Vec2ForCTC.from_pretrained(ctc_model_folder()).wav2vec2.feature_extractor
    samples = torch.randn(1, 12_345, generator=torch.Generator().manual_seed(0))
    with torch.inference_mode():
        assert torch.allclose(_TimeMajorConvolutions(original)(samples), original(samples), atol=1e-4)


def test_a_gpu_that_only_torch_can_use_is_found_before_any_work_and_the_driver_is_named(monkeypatch):
    torch, ctranslate2 = (
        pytest.importorskip(name, reason="needs the align extra") for name in ("torch", "ctranslate2")
    )

    def no_kernel(_array):
        raise RuntimeError("parallel_for failed: cudaErrorUnsupportedPtxVersion")

    monkeypatch.setattr(settings, "cuda_devices", lambda: 1)
    monkeypatch.setattr(torch.cuda, "device", lambda _index: nullcontext())
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    monkeypatch.setattr(ctranslate2, "StorageView", SimpleNamespace(from_array=no_kernel))
    with pytest.raises(SetupError, match=r"CTranslate2 cannot use it.*R570"):
        settings.choose_settings(None, "cuda")
