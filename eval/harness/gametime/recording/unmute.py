"""Unmute: OpenAI's event names, with Ogg Opus for audio."""

import json
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import sphn
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidHandshake
from websockets.typing import Subprotocol

from gametime.recording.live import Adapter, Connection, read_event
from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Speaker
from gametime.recording.takes import TakeError
from gametime_common.files.audio import Samples
from gametime_common.system.network import websocket_url

_WITHOUT_SOUND = (
    "session.updated", "response.created", "response.text.done", "response.audio.done",
    "conversation.item.input_audio_transcription.delta", "input_audio_buffer.speech_started",
    "input_audio_buffer.speech_stopped", "unmute.additional_outputs", "unmute.response.text.delta.ready",
    "unmute.response.audio.delta.ready",
)  # fmt: skip


class Unmute(Adapter):
    # As shipped, its recogniser takes one session. With a larger batch_size it takes more.
    frame_samples = 960

    def __init__(self, settings: Settings) -> None:
        settings.refuse("model", "turn_detection")
        # Under Docker Compose the backend is behind /api.
        url = settings.url or "ws://127.0.0.1:8000"
        self._urls = websocket_url(url, "/v1/realtime"), websocket_url(url, "/api/v1/realtime")
        self._session: dict[str, Any] = {"allow_recording": False, **settings.given("voice")}
        # It says nothing until it has instructions.
        text = settings.instructions
        self._session["instructions"] = {"type": "constant", "text": text} if text else {"type": "constant"}

    async def _open(self) -> ClientConnection:
        def opening(url: str) -> connect:
            return connect(url, subprotocols=[Subprotocol("realtime")], compression=None, max_size=2**24)

        if self._urls[0] != self._urls[1]:
            with suppress(InvalidHandshake):
                return await opening(self._urls[0])
        return await opening(self._urls[1])

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        writer, reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)
        async with await self._open() as socket:
            await socket.send(json.dumps({"type": "session.update", "session": self._session}))
            early = []
            while (event := read_event(await socket.recv()))["type"] != "session.updated":
                early.append(event)

            async def send(frame: Samples) -> None:
                if encoded := writer.append_pcm(frame):
                    await socket.send(
                        json.dumps({"type": "input_audio_buffer.append", "audio": b64encode(encoded).decode()})
                    )

            async def listen(speaker: Speaker) -> None:
                def hear(event: dict[str, Any]) -> None:
                    if event["type"] == "response.audio.delta":
                        speaker.play(reader.append_bytes(b64decode(event["delta"])))
                    elif event["type"] == "response.text.delta":  # One word at a time.
                        speaker.write(f" {event['delta']}")
                    elif event["type"] == "unmute.interrupted_by_vad":
                        speaker.interrupt()
                    elif event["type"] not in _WITHOUT_SOUND:
                        speaker.unknown.add(str(event.get("error", event["type"])))

                for event in early:  # The stream's header may be among them.
                    hear(event)
                # It closes the connection in good order after saying goodbye, which ends this loop.
                async for message in socket:
                    hear(read_event(message))
                if socket.close_code != 1000:
                    raise TakeError("the server went away")

            yield Connection(send, listen)
