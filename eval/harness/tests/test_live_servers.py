"""Live servers as they are really set up."""

import shutil
import ssl
import subprocess
from pathlib import Path

import numpy as np
import pytest
from controlled_clock import run
from stand_in_voices import PROTOCOLS, RATE, serving, sounds_s, tone

from gametime.recording import gemini_live, openai_live, openai_realtime
from gametime.recording.earlier import EarlierTakes
from gametime.recording.settings import Settings
from gametime.recording.speaker import Speaker
from gametime.recording.stage import make_recorder
from gametime.recording.takes import TakeError
from gametime_common.errors import SetupError
from gametime_common.files.audio import write_audio
from gametime_common.files.sidecars import Sidecar


@pytest.fixture
def replies(tmp_path):
    """How many sounds were recorded from a server that makes one."""
    write_audio(tmp_path / "a.wav", [tone(0.2)], RATE)

    def record(protocol, **options):
        async def session():
            async with serving(protocol, [(0.4, "say", 0.24)], **options) as (url, _):
                url = url.replace("ws:", "https:") if "ssl" in options else url
                model = "omni" if protocol == "vllm-omni" else None
                return await make_recorder(Settings(protocol, url, model, lead_in_s=0, tail_s=1)).take(
                    tmp_path / "a.wav", 0
                )

        return len(sounds_s(run(session()).tape.agent))

    return record


def test_unmute_is_found_behind_composes_prefix_and_gets_one_session(replies):
    def compose(connection, request):
        return None if request.path == "/api/v1/realtime" else connection.respond(404, "")

    assert replies("unmute", process_request=compose) == 1
    assert make_recorder(Settings("unmute")).sessions == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_personaplexs_own_certificate_is_taken_on_loopback(replies, tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=personaplex -keyout key -out cert"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    assert replies("moshi", ssl=context) == 1


@pytest.mark.parametrize("protocol", ["openai", "openai-live", "gemini"])
def test_another_server_gets_our_own_key_and_never_the_providers(replies, monkeypatch, protocol):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "secret-key-123")
    monkeypatch.setenv("GAMETIME_API_KEY", "own-key-456")
    sent = []
    assert replies(protocol, process_request=lambda _, request: sent.append(f"{request.path} {request.headers}")) == 1
    assert [("secret" in each, "own-key" in each) for each in sent] == [(False, True)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_loopback_goes_past_a_proxy(replies, monkeypatch, protocol):
    for name, value in {
        "no_proxy": "",
        "NO_PROXY": "",
        "http_proxy": "http://127.0.0.1:9",
        "all_proxy": "socks://127.0.0.1:9",
    }.items():
        monkeypatch.setenv(name, value)
    assert replies(protocol) == 1


def test_the_default_models_are_ones_that_the_sdks_name():
    from google import genai
    from openai.types.live import session_config
    from openai.types.realtime import realtime_session_create_request as session

    assert f'"{openai_realtime.DEFAULT_MODEL}"' in Path(session.__file__).read_text()
    assert f'"{openai_live.DEFAULT_MODEL}"' in Path(session_config.__file__).read_text()
    sources = Path(genai.__file__).parent.rglob("*live*.py")
    assert any(gemini_live.DEFAULT_MODEL in path.read_text() for path in sources)


def test_a_hosted_name_that_now_means_another_model_is_not_mixed_in(tmp_path):
    write_audio(tmp_path / "audios/a.wav", [tone(1)], RATE, Sidecar(recording={"server": {"model": "old"}}))
    EarlierTakes(tmp_path, overwrite=False).check_server({"model": "old"})
    with pytest.raises(SetupError, match="takes of old, and the server now has new"):
        EarlierTakes(tmp_path, overwrite=False).check_server({"model": "new"})


@pytest.mark.parametrize(
    ("server", "flag", "asked"),
    [({}, None, "gpt-realtime"), ({}, "gpt-realtime", "gpt-realtime"), ({"asked_for": "later"}, None, "later")],
)
def test_a_folder_goes_on_with_the_default_model_with_which_it_was_begun(tmp_path, server, flag, asked):
    begun = Settings("openai")
    made = Sidecar(recording={"settings": begun.saved(), "server": server})
    write_audio(tmp_path / "audios/a.wav", [tone(1)], RATE, made)
    assert EarlierTakes(tmp_path, overwrite=False).going_on(Settings("openai", model=flag)) == (begun, asked)
    assert EarlierTakes(tmp_path, overwrite=True).going_on(begun) == (begun, None)


def test_audio_that_is_not_a_number_is_a_failure():
    with pytest.raises(TakeError, match="NaN"):
        Speaker(None, None).play_pcm(np.full(4, np.nan, "<f4").tobytes(), floats=True)
