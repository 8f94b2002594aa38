"""Each adapter against its stand-in server, on a controlled clock."""

import asyncio
import contextlib
import threading

import httpx2
import numpy as np
import pytest
from controlled_clock import run
from scripted import files_of
from stand_in_voices import PROTOCOLS, RATE, serving, sounds_s, tone

from gametime.recording import stage
from gametime.recording.settings import Settings
from gametime.recording.takes import TakeError
from gametime_common.files.audio import read_dialogue, write_audio
from gametime_common.files.sidecars import read_sidecar
from gametime_common.system import network as network

pytestmark = pytest.mark.slow

UNPACED = ["openai", "gemini", "unmute", "vllm-omni"]
# Opus delays a sound by 6.5 ms, and rings a little at its ends.
CLOSE = {"abs": 0.012}


@pytest.fixture(autouse=True)
def no_list_of_models(monkeypatch):
    """The stand-in shares the recorder's thread, and could not answer."""
    monkeypatch.setattr("httpx2.get", lambda *_, **__: httpx2.Response(404))


@pytest.fixture
def prompt(tmp_path):
    """With the lead-in, it sounds from 1 to 2 s."""
    write_audio(path := tmp_path / "prompts/a.wav", [tone(1)], RATE)
    return path


def record(protocol, prompt, script, setup_s=0, **settings):
    async def session():
        async with serving(protocol, script, setup_s=setup_s) as (url, sessions):
            recorder = stage.make_recorder(Settings(protocol, url, **{"patience_s": 2, "tail_s": 10} | settings))
            return await recorder.take(prompt, 0), sessions[0]

    take, served = run(session())
    return take, np.array(sounds_s(take.tape.agent[: take.end])), served


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_replies_lie_where_they_were_heard_however_long_the_connection_took(protocol, prompt):
    take, sounds, served = record(protocol, prompt, [(3, "say", 0.8), (5, "say", 0.4, "item-2")], setup_s=7)
    assert sounds == pytest.approx(np.array([(3, 3.8), (5, 5.4)]), **CLOSE)
    assert sounds_s(take.tape.user.clean) == [(1, 2)]
    assert sounds_s(np.concatenate(served.heard), served.rate)[0] == pytest.approx((1, 2), **CLOSE)
    assert take.end / RATE == pytest.approx(5.4 + 2, abs=0.15)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_frame_goes_out_on_time_and_a_silent_model_is_waited_for(protocol, prompt):
    take, sounds, served = record(protocol, prompt, [])
    assert max(abs(at_s - before / served.rate) for at_s, before in served.arrivals) < 0.001
    assert (len(sounds), take.end // 2400, take.sender_lag_s) == (0, 120, 0)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_models_own_text_is_kept_beside_its_audio(protocol, prompt):
    take, sounds, _ = record(protocol, prompt, [(3, "write", "Caf\u00e9"), (3.1, "write", " noir."), (3.2, "say", 0.4)])
    assert (take.text.strip(), len(sounds)) == ("Caf\u00e9 noir.", 1)


@pytest.mark.parametrize("protocol", [*UNPACED, "openai-live"])
def test_a_reply_in_text_alone_is_no_silent_take(protocol, prompt):
    with pytest.raises(TakeError, match=r"text alone.*One, two"):
        record(protocol, prompt, [(3, "write", "One, two.")], tail_s=3)


@pytest.mark.parametrize("protocol", ["openai", "vllm-omni"])
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([(3, "end", "incomplete", "max_output_tokens")], "max_output_tokens"),
        ([(2.6, "end", "completed"), (3, "write", "Three."), (3.1, "end", "completed")], "text alone"),
    ],
)
def test_a_server_that_says_why_audio_is_missing_fails_the_take_with_that_reason(protocol, prompt, ending, cause):
    with pytest.raises(TakeError, match=cause):
        record(protocol, prompt, [(2.5, "say", 0.4), *ending])


def test_a_reply_that_was_played_in_full_is_not_truncated(prompt):
    assert record("openai", prompt, [(2.5, "say", 0.4), (4, "interrupt")])[2].events == []


def test_openais_full_duplex_model_is_told_that_it_has_no_back_end_and_when_the_session_is_over(prompt):
    take, _, served = record("openai-live", prompt, [(2.2, "delegate"), (3, "say", 0.4)], voice="cedar")
    assert [(event["type"], event.get("delegation_id")) for event in served.events] == [
        ("session.thinking.append", "d1"),
        ("session.close", None),
    ]
    assert (take.server["model"], take.server["audio"]["output"]) == ("gpt-live-1.1", {"voice": "cedar"})


def test_personaplexs_first_step_gives_audio(prompt):
    assert record("moshi", prompt, [(3, "say", 0.8)], voice="NATF2.pt")[1][0] == pytest.approx((3, 3.8), **CLOSE)


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100])
def test_chunks_at_another_rate_have_no_seams(prompt, rate):
    heard = record("vllm-omni", prompt, [(3, "say_at", rate, 1)])[0].tape.agent[3 * RATE : 4 * RATE]
    whole = 0.3 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)
    assert heard[100:-100] == pytest.approx(whole[100:-100], abs=0.002)


@pytest.mark.parametrize(
    ("settings", "level"),
    [({}, None), ({"model": "gemini-thinking"}, "LOW"), ({"agent_args": {"thinking_level": "high"}}, "HIGH")],
)
def test_geminis_thinking_models_get_a_level(prompt, settings, level):
    thinking = record("gemini", prompt, [], tail_s=0, **settings)[2].thinking
    assert next(iter((thinking or {}).values()), None) == level


def test_a_rate_limit_is_waited_out_for_longer_than_other_failures(prompt, tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(network, "WAITS_S", (0,) * 8)
    with in_a_thread("openai", *[[(0, "refuse")]] * 6, [(0, "say", 0.3)]) as (url, sessions):
        flags = "--agent", "openai", "--url", url, "--lead-in", 0, "--tail", 0
        assert (gametime("record", prompt.parent, tmp_path / "model", *flags).code, len(sessions)) == (0, 7)


@pytest.mark.parametrize("protocol", UNPACED)
def test_bursts_queue_up_and_an_interruption_drops_the_rest(protocol, prompt):
    script = [(2.4, "say", 0.8), (2.5, "say", 4), (4, "interrupt"), (5, "say", 0.4, "item-2")]
    assert record(protocol, prompt, script)[1] == pytest.approx(np.array([(2.4, 4), (5, 5.4)]), **CLOSE)


def test_openai_is_told_what_was_played_and_its_late_audio_is_ignored(prompt):
    _, sounds, served = record("openai", prompt, [(3, "say", 4), (4.5, "interrupt"), (4.6, "say", 1)])
    assert sounds == pytest.approx(np.array([(3, 4.5)]), abs=1 / RATE)
    assert [(event["item_id"], event["audio_end_ms"]) for event in served.events] == [("item-1", 1500)]


def test_openais_response_that_is_interrupted_before_its_first_audio_is_not_played(prompt):
    script = [(1, "begin"), (1.2, "interrupt"), (1.3, "say", 1), (3, "begin"), (3.5, "say", 1, "item-2")]
    _, sounds, served = record("openai", prompt, script)
    assert (sounds, served.events) == (pytest.approx(np.array([(3.5, 4.5)]), abs=1 / RATE), [])


def test_a_greeting_does_not_end_the_wait_and_speech_at_the_limit_is_flagged(prompt):
    take, sounds, _ = record("openai", prompt, [(0.1, "say", 0.4), (9, "say", 8, "item-2")])
    assert sounds == pytest.approx(np.array([(0.1, 0.5), (9, 12)]), abs=0.001)
    assert "still speaking" in next(take.warnings())


@pytest.mark.parametrize(
    ("protocol", "fault"),
    [
        *((p, fault) for p in PROTOCOLS for fault in ("drop", "hang_up")),
        *((p, "refuse") for p in [*UNPACED, "openai-live"]),
    ],
)
def test_a_lost_or_refused_session_is_not_a_silent_model(protocol, fault, prompt):
    with pytest.raises(TakeError):
        record(protocol, prompt, [(2.5, fault)])


def test_unmute_may_hang_up_after_its_reply(prompt):
    sounds = record("unmute", prompt, [(3, "say", 1.6), (3.5, "hang_up")])[1]
    assert sounds == pytest.approx(np.array([(3, 4.6)]), **CLOSE)


def test_settings_reach_each_server(prompt):
    def settings_at(protocol, **more):
        return record(protocol, prompt, [], tail_s=0, voice="Ada", instructions="Be brief & kind", **more)[2].settings

    assert settings_at("moshi") == "/api/chat?voice_prompt=Ada&text_prompt=Be+brief+%26+kind"
    assert settings_at("unmute")["instructions"] == {"type": "constant", "text": "Be brief & kind"}
    openai = settings_at("openai", turn_detection={"type": "semantic_vad"})["audio"]
    assert (openai["input"]["turn_detection"], openai["output"]["voice"]) == ({"type": "semantic_vad"}, "Ada")
    gemini = settings_at("gemini", turn_detection={"silence_duration_ms": 900})
    assert gemini.automatic_activity_detection.silence_duration_ms == 900


@contextlib.contextmanager
def in_a_thread(*arguments):
    """For the command, which runs an event loop of its own."""
    loop, server = asyncio.new_event_loop(), serving(*arguments)
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)


def test_the_command_retries_in_fresh_sessions_resumes_and_keeps_the_key_out(prompt, tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(stage, "RETRY_WAITS_S", (0, 0))
    monkeypatch.setenv("GAMETIME_API_KEY", "secret-key-123")
    command = ["record", prompt.parent, model := tmp_path / "model", "--agent", "openai", "--lead-in", 0, "--tail", 1]
    with in_a_thread("openai", *[[(0, "drop")]] * 4, [(0, "say", 0.3)]) as (url, sessions):
        assert (gametime(*command, "--url", url).code, len(sessions), model.exists()) == (1, 3, False)
        assert (gametime(*command, "--url", url).code, len(sessions)) == (0, 5)
        assert "1 already finished" in gametime(*command, "--url", url).err
        assert sessions[0].socket.request.headers["Authorization"] == "Bearer secret-key-123"
    assert len(sounds_s(read_dialogue([model / "audios/a.wav"], RATE)[1])) == 1
    recording = read_sidecar(model / "audios/a.wav").recording
    assert recording["server"]["audio"]["input"]["turn_detection"] == {"type": "server_vad"}
    assert "secret" not in str(files_of(model))
    assert gametime(*command, "--url", url, "--overwrite").code == 2


@pytest.mark.parametrize("protocol", ["openai", "gemini", "vllm-omni"])
def test_a_chunk_that_ends_in_half_a_sample_is_joined_to_the_next(protocol, prompt):
    take, sounds, _ = record(protocol, prompt, [(3, "say_in_odd_chunks", 0.5)])
    assert take.tape.agent[round(sounds[0, 0] * RATE) :][: RATE // 2] == pytest.approx(tone(0.5), abs=1e-4)


@pytest.mark.parametrize("protocol", UNPACED)
def test_unknown_events_with_no_audio_are_a_failure_that_names_them_and_beside_audio_are_none(protocol, prompt):
    with pytest.raises(TakeError, match=r"speech\.v2"):
        record(protocol, prompt, [(3, "say_in_a_new_way")], tail_s=2)
    assert len(record(protocol, prompt, [(2.5, "say_in_a_new_way"), (3, "say", 0.4)], patience_s=0.5)[1]) == 1


def test_vllm_omni_is_told_what_has_been_played_and_not_what_has_arrived(prompt):
    served = record("vllm-omni", prompt, [(3, "say", 2), (4, "interrupt")])[2]
    played_ms = [event["played_ms"] for event in served.events if event["type"] == "playback.ack"]
    assert played_ms == sorted(played_ms) and played_ms[0] <= 80 and played_ms[-1] == pytest.approx(1000, abs=2)
    assert served.events[-1]["type"] == "session.close"
