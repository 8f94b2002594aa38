"""The `moshi` package's own server loop, around a stand-in model that plays back what it hears."""

import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
from controlled_clock import run
from stand_in_voices import CHUNK, RATE, sounds_s, tone

from gametime.recording.settings import Settings
from gametime.recording.stage import make_recorder
from gametime_common.files.audio import write_audio


class Parrot:
    """Both the codec and the language model: a frame's samples are its tokens."""

    sample_rate, frame_rate, lm_model = RATE, RATE / CHUNK, SimpleNamespace(dep_q=CHUNK)

    def reset_streaming(self, *_):
        self.steps = 0

    streaming_forever = reset_streaming

    def encode(self, chunk):
        return chunk.reshape(1, CHUNK, 1)

    def step(self, codes):
        import torch

        self.steps += 1
        return torch.nn.functional.pad(codes, (0, 0, 1, 0)) if self.steps > 1 else None

    def decode(self, tokens):
        return tokens.reshape(1, 1, CHUNK)


def test_moshis_real_loop_is_recorded_on_the_sample_clock(tmp_path, monkeypatch):
    pytest.importorskip("moshi", reason="needs `uv pip install --no-deps moshi sentencepiece`")
    import torch
    from aiohttp import web
    from moshi.models import loaders

    # Importing the module runs its main(), so that is given our model and kept from listening.
    apps = []
    checkpoint = SimpleNamespace(
        model_type="moshi",
        lm_gen_config={},
        get_mimi=lambda **_: Parrot(),
        get_moshi=lambda **_: SimpleNamespace(condition_provider=None, conditioners={}),
        get_text_tokenizer=lambda: None,
    )
    monkeypatch.setattr(loaders.CheckpointInfo, "from_hf_repo", lambda *_, **__: checkpoint)
    monkeypatch.setattr("moshi.models.LMGen", lambda *_, **__: (model := Parrot(), model.reset_streaming())[0])
    monkeypatch.setattr(torch.cuda, "synchronize", lambda: None)
    monkeypatch.setattr(web, "run_app", lambda app, **_: apps.append(app))
    monkeypatch.setattr(sys, "argv", ["server", "--device", "cpu", "--static", "none"])
    import_module("moshi.server")
    write_audio(tmp_path / "a.wav", [tone(1)], RATE)

    async def session():
        await (runner := web.AppRunner(apps[0])).setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        try:
            url = f"ws://127.0.0.1:{runner.addresses[0][1]}"
            return await make_recorder(Settings("moshi", url, tail_s=1)).take(tmp_path / "a.wav", 0)
        finally:
            await runner.cleanup()

    # Two trips through Opus, of 6.5 ms each.
    assert sounds_s(run(session()).tape.agent) == [pytest.approx((1.013, 2.013), abs=0.005)]
