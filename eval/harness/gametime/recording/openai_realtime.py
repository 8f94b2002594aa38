"""OpenAI's Realtime API, through its SDK."""

import json
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, NamedTuple, get_args

from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from openai.types.realtime import InputAudioBufferAppendEvent, RealtimeServerEvent

from gametime.recording.live import RATE, Connection, Speaker, api_key, websocket_url
from gametime.recording.pcm import PcmStream
from gametime.recording.settings import Settings
from gametime.recording.takes import TakeError
from gametime_common.audio import Samples, to_pcm16
from gametime_common.network import OPENAI, openai_settings_hidden_from

DEFAULT_MODEL = "gpt-realtime-2.1"
_EVENTS = {get_args(kind.model_fields["type"].annotation)[0] for kind in get_args(get_args(RealtimeServerEvent)[0])}


class _Cut(NamedTuple):
    item: str
    played_ms: int


class _Playback:
    """Plays a session's audio, and drops what the user interrupted."""

    def __init__(self, speaker: Speaker, interruptible: bool) -> None:
        self._speaker, self._interruptible = speaker, interruptible
        self._item: str | None = None
        self._received, self._stream = 0, PcmStream()
        self._dropped_items: set[str] = set()
        # A response that is interrupted before its first audio has no item yet.
        self._response: str | None = None
        self._cancelled: str | None = None

    def hear(self, event: dict[str, Any]) -> _Cut | None:
        """Returns what the server must be told of an interruption."""
        match event["type"]:
            case "response.created":
                self._response, self._cancelled = event["response"].get("id"), None
            case "response.done":
                self._response = None
            case "response.output_audio.delta":
                self._play(event)
            case "response.output_audio_transcript.delta":
                self._speaker.write(event["delta"])
            case "response.output_audio_transcript.done":
                self._speaker.write(" ")
            case "input_audio_buffer.speech_started" if self._interruptible:
                return self._interrupt()
            case other if other not in _EVENTS:
                self._speaker.unknown.add(str(other))
        return None

    def _play(self, event: dict[str, Any]) -> None:
        if event["item_id"] in self._dropped_items or (self._cancelled and event.get("response_id") == self._cancelled):
            return
        if event["item_id"] != self._item:
            self._item, self._received, self._stream = event["item_id"], 0, PcmStream()
        samples = self._stream.samples(b64decode(event["delta"]))
        self._received += len(samples)
        self._speaker.play(samples)

    def _interrupt(self) -> _Cut | None:
        self._cancelled = self._response or self._cancelled
        item, self._item = self._item, None
        if item is None:
            return None
        self._dropped_items.add(item)
        return _Cut(item, max(self._received - self._speaker.interrupt(), 0) * 1000 // RATE)


class OpenAIRealtime:
    input_rate, frame_samples, sessions = RATE, 480, 4
    one_at_a_time = False
    first_sample: int | None = None

    def __init__(self, settings: Settings) -> None:
        url = settings.url and websocket_url(settings.url, "/v1")
        key = api_key(settings, OPENAI)
        with openai_settings_hidden_from(url or OPENAI.address):
            # No session uses the HTTP client, and by default it would fail on some proxies.
            unused = DefaultAsyncHttpxClient(trust_env=False)
            self._client = AsyncOpenAI(api_key=key, websocket_base_url=url, http_client=unused)
        self._model = settings.model or DEFAULT_MODEL
        pcm = {"format": {"type": "audio/pcm", "rate": RATE}}
        audio = {
            "input": pcm | {"turn_detection": settings.turn_detection or {"type": "server_vad"}},
            "output": pcm | ({"voice": settings.voice} if settings.voice else {}),
        }
        self._session: Any = {"type": "realtime", "output_modalities": ["audio"], "audio": audio}
        self._session |= {"instructions": settings.instructions} if settings.instructions else {}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        async with AsyncExitStack() as stack:
            link = await self._client.realtime.connect(
                model=self._model, websocket_connection_options={"compression": None}
            ).enter()
            stack.push_async_callback(link.close)

            async def receive() -> dict[str, Any]:
                return _checked(json.loads(await link.recv_bytes()))

            await link.session.update(session=self._session)
            while (ready := await receive())["type"] != "session.updated":
                pass

            async def send(frame: Samples) -> None:
                # As a model, not a dict: the SDK takes a millisecond to look through a dict, fifty times a second.
                audio = b64encode(to_pcm16(frame).tobytes()).decode()
                await link.send(InputAudioBufferAppendEvent(type="input_audio_buffer.append", audio=audio))

            async def listen(speaker: Speaker) -> None:
                playback = _Playback(speaker, self._interruptible)
                while True:
                    if cut := playback.hear(await receive()):
                        await link.conversation.item.truncate(
                            item_id=cut.item, content_index=0, audio_end_ms=cut.played_ms
                        )

            session = ready.get("session", {})
            yield Connection(
                send,
                listen,
                {key: session[key] for key in ("model", "audio", "instructions") if key in session}
                | {"asked_for": self._model},
            )

    @property
    def _interruptible(self) -> bool:
        return self._session["audio"]["input"]["turn_detection"].get("interrupt_response") is not False


def _checked(event: dict[str, Any]) -> dict[str, Any]:
    if event["type"] == "error":
        raise TakeError(f"the server refused: {event['error'].get('message')}")
    if event["type"] == "response.done":
        response = event["response"]
        details = response.get("status_details") or {}
        if response.get("status") == "failed" or details.get("reason") == "content_filter":
            raise TakeError(f"the response failed: {details}")
    return event
