"""OpenAI's Realtime API, which takes turns, through its SDK."""

from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, get_args

from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from openai.types.realtime import InputAudioBufferAppendEvent, RealtimeServerEvent

from gametime.recording.live import Adapter, Connection, api_key, first_event, in_base64, read_event, stated_in
from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Speaker
from gametime_common.files.audio import Samples
from gametime_common.system.network import OPENAI, openai_settings_hidden_from, websocket_url

DEFAULT_MODEL = "gpt-realtime-2.1"
PCM = {"format": {"type": "audio/pcm", "rate": RATE}}


def client_for(settings: Settings) -> AsyncOpenAI:
    url, key = settings.url and websocket_url(settings.url, "/v1"), api_key(settings, OPENAI)
    with openai_settings_hidden_from(url or OPENAI.address):
        # No session uses the HTTP client, and by default it would fail on some proxies.
        return AsyncOpenAI(api_key=key, websocket_base_url=url, http_client=DefaultAsyncHttpxClient(trust_env=False))


def types_of(events: object) -> set[str]:
    """The names of the events in one of the SDK's unions."""
    return {get_args(kind.model_fields["type"].annotation)[0] for kind in get_args(get_args(events)[0])}


class OpenAIRealtime(Adapter):
    sessions = 4

    def __init__(self, settings: Settings) -> None:
        self._client, self._model = client_for(settings), settings.model or DEFAULT_MODEL
        self._turns, self._known = settings.turn_detection or {"type": "server_vad"}, types_of(RealtimeServerEvent)
        audio = {"input": PCM | {"turn_detection": self._turns}, "output": PCM | settings.given("voice")}
        self._session: Any = {"type": "realtime", "output_modalities": ["audio"], "audio": audio}
        self._session |= settings.given("instructions")

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        plain: Any = {"compression": None}
        async with self._client.realtime.connect(model=self._model, websocket_connection_options=plain) as link:
            await link.session.update(session=self._session)
            ready = await first_event(link.recv_bytes, "session.updated")

            async def send(frame: Samples) -> None:
                # As a model, not a dict: the SDK takes a millisecond to look through a dict, fifty times a second.
                await link.send(InputAudioBufferAppendEvent(type="input_audio_buffer.append", audio=in_base64(frame)))

            yield Connection(send, lambda speaker: self._listen(link, speaker), stated_in(ready, self._model))

    async def _listen(self, link: Any, speaker: Speaker) -> None:
        # A response that is interrupted before its first audio has no item yet, by which the speaker could know it.
        response = cancelled = None
        while True:
            event = read_event(await link.recv_bytes())
            match event["type"]:
                case "response.created":
                    response, cancelled = event["response"].get("id"), None
                case "response.output_audio.delta" if not cancelled or event.get("response_id") != cancelled:
                    speaker.play_pcm(b64decode(event["delta"]), event["item_id"])
                case "response.output_audio_transcript.delta" | "response.output_text.delta" if not cancelled:
                    speaker.write(event["delta"])
                case "response.done":
                    response = None
                    speaker.end_reply()
                case "input_audio_buffer.speech_started" if self._turns.get("interrupt_response") is not False:
                    cancelled = response or cancelled
                    # Truncating deletes the server's transcript, so a reply that was heard in full is left alone.
                    for item, heard in speaker.interrupt().items():
                        played_ms = heard * 1000 // RATE
                        await link.conversation.item.truncate(item_id=item, content_index=0, audio_end_ms=played_ms)
                case other if other not in self._known:
                    speaker.unknown.add(str(other))
