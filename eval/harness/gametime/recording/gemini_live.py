"""Gemini's Live API, through its SDK."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from google import genai
from google.genai import types
from pydantic import ValidationError

from gametime.recording.live import Adapter, Connection, api_key
from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Speaker
from gametime.recording.takes import TakeError
from gametime_common.errors import SetupError
from gametime_common.files.audio import Samples, to_pcm16
from gametime_common.files.json import object_at
from gametime_common.system.network import GEMINI, websocket_url

DEFAULT_MODEL = "gemini-3.8-live"

_USED_WHILE_LIVE = (
    types.LiveServerMessage, types.LiveServerContent, types.Content, types.Part, types.Blob, types.UsageMetadata,
    types.LiveSendRealtimeInputParameters, types.Transcription,
)  # fmt: skip


class GeminiLive(Adapter):
    input_rate, frame_samples, sessions = 16_000, 320, 3

    def __init__(self, settings: Settings) -> None:
        url = settings.url and websocket_url(settings.url, "")
        key = api_key(settings, GEMINI)
        # The SDK makes an HTTP client that no session uses, and that would fail on some proxies.
        unused = {"trust_env": False}
        options = types.HttpOptions(base_url=url, client_args=unused, async_client_args=unused)
        self._client = genai.Client(api_key=key, vertexai=False, http_options=options)
        if url and url.startswith("ws://"):
            # The SDK turns every address into wss://, and has no option for a local server without TLS.
            inner: Any = self._client._api_client
            inner._websocket_base_url, inner._websocket_ssl_ctx = lambda *_: url, {}
        # The SDK builds each type on first use, which would hold up the first session's clock by 40 ms.
        for kind in _USED_WHILE_LIVE:
            kind.model_rebuild()
        self._model = settings.model or DEFAULT_MODEL
        voice = settings.voice and {"voice_config": {"prebuilt_voice_config": {"voice_name": settings.voice}}}
        turns = settings.turn_detection and {"automatic_activity_detection": settings.turn_detection}
        config = {
            "speech_config": voice,
            "output_audio_transcription": {},
            "system_instruction": settings.instructions,
            "realtime_input_config": turns,
            # Its models that think have no default level.
            "thinking_config": settings.arguments or ({"thinking_level": "low"} if "thinking" in self._model else None),
        }
        try:
            self._config = types.LiveConnectConfig.model_validate({"response_modalities": ["AUDIO"], **config})
        except ValidationError as error:
            first = error.errors()[0]
            raise SetupError(
                f"--turn-detection or --agent-arg: {first['loc'][-1]}: {first['msg']}. See docs/recording.md."
            ) from None

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        async with self._client.aio.live.connect(model=self._model, config=self._config) as session:

            async def send(frame: Samples) -> None:
                audio = types.Blob(data=to_pcm16(frame).tobytes(), mime_type=f"audio/pcm;rate={self.input_rate}")
                await session.send_realtime_input(audio=audio)

            async def listen(speaker: Speaker) -> None:
                _note_unknown_fields(session._ws, speaker)
                while True:  # receive() ends with every turn.
                    async for message in session.receive():
                        _hear(message.server_content or types.LiveServerContent(), speaker)

            yield Connection(send, listen, {"model": self._model, "asked_for": self._model})


def _note_unknown_fields(socket: Any, speaker: Speaker) -> None:
    """The SDK drops them without a word."""
    receive = socket.recv
    known = {
        name
        for kind in (types.LiveServerMessage, types.LiveServerContent, types.Part)
        for own, field in kind.model_fields.items()
        for name in (own, field.alias)
    }

    async def noting(**options: Any) -> Any:
        raw = await receive(**options)
        if raw and not speaker.played():
            content = object_at(message := json.loads(raw), "serverContent")
            parts = object_at(content, "modelTurn").get("parts", ())
            speaker.unknown |= {*message, *content, *(name for part in parts for name in part)} - known
        return raw

    socket.recv = noting


def _hear(content: types.LiveServerContent, speaker: Speaker) -> None:
    if content.interrupted:
        speaker.interrupt()
    if content.output_transcription and content.output_transcription.text:
        # It may come after the end of its turn, where it would look like a reply in text.
        speaker.text.append(content.output_transcription.text)
    reason = content.turn_complete_reason
    if reason and reason.name not in ("TURN_COMPLETE_REASON_UNSPECIFIED", "NEED_MORE_INPUT"):
        raise TakeError(f"the server refused: {reason.name}")
    for part in (content.model_turn and content.model_turn.parts) or ():
        if part.inline_data and part.inline_data.data:
            rate = (part.inline_data.mime_type or "").partition("rate=")[2]
            speaker.play_pcm(part.inline_data.data, rate=int(rate or RATE))
        elif part.text and not part.thought:
            speaker.write(part.text)
    if content.turn_complete:
        speaker.end_reply()
