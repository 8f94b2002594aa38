"""Unmute: OpenAI's event names, with Ogg Opus for audio."""

import json
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import sphn
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from gametime.recording.live import RATE, Connection, Speaker, websocket_url
from gametime.recording.settings import Settings
from gametime.recording.takes import TakeError
from gametime_common.audio import Samples


class Unmute:
    # One server takes four sessions.
    input_rate, frame_samples, sessions = RATE, 960, 4
    first_sample: int | None = None

    def __init__(self, settings: Settings) -> None:
        settings.refuse("model", "turn_detection")
        self._url = websocket_url(settings.url or "ws://127.0.0.1:8000", "/v1/realtime")
        self._session: dict[str, Any] = {"allow_recording": False}
        self._session |= {"voice": settings.voice} if settings.voice else {}
        # It says nothing until it has instructions.
        text = settings.instructions
        self._session["instructions"] = {"type": "constant", "text": text} if text else {"type": "constant"}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        writer, reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)
        async with connect(
            self._url, subprotocols=[Subprotocol("realtime")], compression=None, max_size=2**24
        ) as socket:
            await socket.send(json.dumps({"type": "session.update", "session": self._session}))
            early = []
            while (event := _event(await socket.recv()))["type"] != "session.updated":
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
                    elif event["type"] == "unmute.interrupted_by_vad":
                        speaker.interrupt()

                for event in early:  # The stream's header may be among them.
                    hear(event)
                # It closes the connection in good order after saying goodbye, which ends this loop.
                async for message in socket:
                    hear(_event(message))
                if socket.close_code != 1000:
                    raise TakeError("the server went away")

            yield Connection(send, listen)


def _event(message: str | bytes) -> dict[str, Any]:
    event: dict[str, Any] = json.loads(message)
    if event["type"] == "error" and event["error"].get("type") != "warning":
        raise TakeError(f"the server refused: {event['error'].get('message')}")
    return event
