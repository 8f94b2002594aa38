"""Freeze-Omni: Socket.IO events, as its own web page sends them to `bin/server.py`."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import socketio

from gametime.recording.live import READY_TIMEOUT_S, Adapter, Connection
from gametime.recording.settings import Settings
from gametime.recording.speaker import Speaker
from gametime.recording.takes import TakeError, UnreachableError
from gametime_common.files.audio import Samples, to_pcm16
from gametime_common.system.network import is_loopback, websocket_url

_READY, _GONE = "ready", "disconnect"
_REFUSALS = {"too_many_users": "it has too many users", "out_time": "the session passed its --timeout"}
Events = asyncio.Queue[tuple[str, Any]]


class FreezeOmni(Adapter):
    # The server hands out one piece of its reply for each frame that it is sent, so frames are short.
    input_rate, frame_samples = 16_000, 320

    def __init__(self, settings: Settings) -> None:
        settings.refuse("model", "voice", "turn_detection")
        self._address = urlsplit(websocket_url(settings.url or "https://127.0.0.1:8081", "/socket.io"))
        self._instructions = settings.instructions

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        events: Events = asyncio.Queue()

        def note(name: str, data: object = None, *_more: object) -> None:
            events.put_nowait((name, data))

        # The server signs its own certificate, and nobody stands between us and loopback.
        verify = not is_loopback(self._address.hostname)
        async with aiohttp.ClientSession(trust_env=True) as http:
            client = socketio.AsyncClient(reconnection=False, handle_sigint=False, ssl_verify=verify, http_session=http)
            for name in ("audio", "stop_tts", "prompt_success", _GONE, *_REFUSALS):
                client.on(name, partial(note, name))
            client.on("*", note)
            try:
                await self._open(client)
                if self._instructions:
                    await client.emit("prompt_text", self._instructions)
                    await _until("prompt_success", events)
                # This empties the server's buffers and applies the prompt. Its answer comes when that is done.
                await client.emit("recording-started", callback=partial(note, _READY))
                await _until(_READY, events)

                async def send(frame: Samples) -> None:
                    message = {"sample_rate": self.input_rate, "audio": list(to_pcm16(frame).tobytes())}
                    await client.emit("audio", json.dumps(message))

                yield Connection(send, partial(_listen, events))
            finally:
                await client.disconnect()

    async def _open(self, client: Any) -> None:
        address = self._address
        try:
            # It loads a voice detector and reads its prompt before it accepts the connection.
            await client.connect(
                address._replace(path="").geturl(),
                transports=["websocket"],
                socketio_path=address.path,
                wait_timeout=READY_TIMEOUT_S,
            )
        except socketio.exceptions.ConnectionError as error:
            raise UnreachableError(
                f"no Socket.IO server answers at {address.hostname} ({error}). Freeze-Omni speaks https on a "
                "certificate of its own: reach it on 127.0.0.1 through `ssh -L`, or name that in SSL_CERT_FILE"
            ) from None


async def _next(events: Events) -> tuple[str, Any]:
    name, data = await events.get()
    if name == _GONE:
        raise TakeError("the server went away")
    if name in _REFUSALS:
        raise TakeError(f"the server refused: {_REFUSALS[name]}")
    return name, data


async def _until(wanted: str, events: Events) -> None:
    while (await _next(events))[0] != wanted:
        pass


async def _listen(events: Events, speaker: Speaker) -> None:
    while True:
        match await _next(events):
            case "audio", data:
                speaker.play_pcm(data)
            case "stop_tts", _:
                speaker.interrupt()
            case name, _:
                speaker.unknown.add(name)
