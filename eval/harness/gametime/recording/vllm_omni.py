"""vLLM-Omni's duplex endpoint, for MiniCPM-o, PersonaPlex and Nemotron VoiceChat. The protocol is that of 0.30.0."""

import asyncio
import json
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from gametime.recording.live import Adapter, Connection, Event, in_base64, read_event, stated_in
from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Reply, Speaker
from gametime.recording.takes import TakeError, UnreachableError
from gametime_common.errors import InputError, SetupError
from gametime_common.files.audio import Samples, encoded, read_mono
from gametime_common.files.json import object_at
from gametime_common.system.network import NO_KEY, is_loopback, key_for, websocket_url

_FRAME_S, _CLOSING_S, _VOICE_RATE = 0.08, 1.5, 16_000
# Servers differ by their version in what they call these.
_AUDIO = ("response.output_audio.delta", "response.audio.delta")
_TRANSCRIPT = ("response.output_audio_transcript.delta", "response.audio_transcript.delta")
_TEXT = ("response.output_text.delta", "response.text.delta")
# An event is known to carry no sound if its name begins or ends so.
_ABOUT = (
    "session.", "conversation.item.", "input_audio_buffer.", "playback.acknowledged", "overlap.decision", "turn.event",
    "rate_limits.", "response.created", "response.listen", "response.speak", "response.output_item.", "response.text.",
    "response.output_text.", "response.content_part.", "response.function_call_arguments.",
)  # fmt: skip


def _hear(event: Event, speaker: Speaker) -> None:
    kind, response = event["type"], object_at(event, "response")
    name, form = event.get("response_id") or response.get("id"), event.get("format", "pcm16")
    if kind in _AUDIO and form not in ("pcm16", "pcm", "pcm_s16le", "pcm_f32le"):
        raise TakeError(f"the server sent audio as {form}, and was asked for pcm16")
    if kind in _AUDIO:
        speaker.play_pcm(b64decode(event["delta"]), name, event.get("sample_rate_hz") or RATE, form == "pcm_f32le")
    elif kind in _TRANSCRIPT:
        speaker.write(event["delta"])
    elif kind in _TEXT:
        speaker.unknown.add("a reply in text")
    elif kind == "output_audio_buffer.cleared" or response.get("status") == "cancelled":
        # The user's speech alone interrupts nothing: whether to go on is the model's choice. And a late word about an
        # earlier response leaves the present one alone.
        if name not in list(speaker.played())[:-1]:
            speaker.interrupt()
        speaker.dropped.add(name)
    elif kind == "response.done":
        speaker.end_reply()
    elif not (kind.startswith(_ABOUT) or kind.endswith(".done") or kind == "error"):
        speaker.unknown.add(kind)


class VllmOmni(Adapter):
    """As shipped, it takes one session. With a larger max_sessions it takes more."""

    def __init__(self, settings: Settings) -> None:
        address = urlsplit(websocket_url(settings.url or "ws://127.0.0.1:8000", "/v1/realtime"))
        address = address._replace(path=f"{address.path}/realtime") if address.path.endswith("/v1") else address
        query, key = dict(parse_qsl(address.query)), key_for(address.geturl())
        self._headers = {} if key == NO_KEY else {"Authorization": f"Bearer {key}"}
        model = settings.model or query.get("model") or self._served(address)
        # Or it would open a session of its own, before it has our settings.
        query |= {"duplex": "1", "autostart": "0"} | ({"model": model} if model else {})
        self._url = address._replace(query=urlencode(query)).geturl()
        # Each model's settings are those of vLLM-Omni's own client. PersonaPlex's audio must not be converted.
        self._floats = "personaplex" in (model or "").lower()
        self.input_rate = RATE if self._floats else 16_000
        self.frame_samples = round(_FRAME_S * self.input_rate)
        self._form = {"format": "pcm_f32le" if self._floats else "pcm16", "sample_rate_hz": self.input_rate}
        self._session: Event = {
            "modalities": ["audio", "text"],
            "input_audio_format": self._form["format"],
            "output_audio_format": "pcm16",
            "sample_rate_hz": self.input_rate,
            "audio": {"input": {"sample_rate_hz": self.input_rate}},
            "turn_detection": settings.turn_detection,
            "extra_body": {"auto_response": True},
        }
        given = {"model": model, "instructions": settings.instructions} | _voice(settings.voice)
        self._session |= {name: value for name, value in given.items() if value}
        if "minicpm" in (model or "").lower():
            self._session |= {"overlap_policy": "listen_only", "playback_commit_policy": "ack_only"}
            self._session["extra_body"]["force_listen_count"] = 0

    def _served(self, address: Any) -> str | None:
        """If this fails, so will the session, and that says why."""
        path = f"{address.path.removesuffix('/realtime')}/models"
        url = address._replace(scheme=address.scheme.replace("ws", "http"), path=path, query="").geturl()
        with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError, ImportError):
            reply = httpx2.get(url, headers=self._headers, timeout=3, trust_env=not is_loopback(address.hostname))
            return str(reply.json()["data"][0]["id"])
        return None

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        async with connect(self._url, additional_headers=self._headers, compression=None, max_size=2**26) as socket:
            await socket.send(json.dumps({"type": "session.update", "session": self._session}))
            while (ready := _event(await socket.recv()))["type"] not in ("session.created", "session.updated"):
                pass
            # The model's history holds only what was played, and the server keeps each event until it is confirmed.
            speakers, told, unconfirmed = list[Speaker](), dict[Reply, int](), list[Event]()

            async def send(frame: Samples) -> None:
                audio = b64encode(frame.astype("<f4").tobytes()).decode() if self._floats else in_base64(frame)
                events, unconfirmed[:] = (
                    [{"type": "input_audio_buffer.append", "audio": audio, **self._form}, *unconfirmed],
                    [],
                )
                for name, played in speakers[0].played().items() if speakers else ():
                    if (played_ms := played * 1000 // RATE) > told.get(name, 0):
                        told[name], place = played_ms, {"response_id": name} if name else {}
                        events.append(
                            {"type": "playback.ack", "played_ms": played_ms, "committed_ms": played_ms, **place}
                        )
                for event in events:
                    await socket.send(json.dumps(event))

            async def listen(speaker: Speaker) -> None:
                speakers.append(speaker)
                while True:
                    _hear(event := _event(await socket.recv()), speaker)
                    if "server_event_seq" in event:
                        unconfirmed[:] = [{"type": "session.event_ack", "server_event_seq": event["server_event_seq"]}]

            try:
                yield Connection(send, listen, stated_in(ready))
            finally:
                await _close(socket)


async def _close(socket: ClientConnection) -> None:
    """A session that is only dropped keeps its place for a while, in case its client returns."""
    with suppress(ConnectionClosed, TimeoutError):
        await socket.send(json.dumps({"type": "session.close"}))
        async with asyncio.timeout(_CLOSING_S):
            while json.loads(await socket.recv())["type"] != "session.closed":
                pass


def _voice(voice: str | None) -> Event:
    """A voice's name, or a recording of it."""
    if not voice or Path(voice).suffix.lower() not in (".wav", ".flac", ".mp3", ".ogg"):
        return {"voice": voice}
    try:
        recording = encoded([read_mono(Path(voice), _VOICE_RATE)], _VOICE_RATE, "wav")
    except InputError as error:
        raise SetupError(f"--voice {error}") from None
    return {"ref_audio": f"data:audio/wav;base64,{b64encode(recording).decode()}"}


def _event(message: str | bytes) -> Event:
    if "ref_audio_required" in str(message):
        raise UnreachableError("this model needs a recording of the voice to speak in. Give --voice FILE.wav")
    # It refuses to hear of playback once the user has spoken again, and the session goes on.
    return read_event(message, harmless="playback_")
