"""Moshi and PersonaPlex: one Ogg Opus stream each way, in binary WebSocket messages."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

import sphn
from websockets.asyncio.client import connect

from gametime.recording.live import Adapter, Connection
from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Speaker
from gametime_common.files.audio import Samples
from gametime_common.system.network import is_loopback, websocket_url

HANDSHAKE, AUDIO, TEXT = b"\x00", b"\x01", b"\x02"
# With control, metadata and ping.
_WITHOUT_SOUND = (HANDSHAKE, b"\x03", b"\x04", b"\x06")


class Moshi(Adapter):
    frame_samples = 1920

    def __init__(self, settings: Settings) -> None:
        settings.refuse("model", "turn_detection")
        self._url = websocket_url(settings.url or "ws://127.0.0.1:8998", "/api/chat")
        self._tls: dict[str, Any] = {}
        if self._url.startswith("wss") and is_loopback(urlsplit(self._url).hostname):
            # PersonaPlex signs its own certificate anew at each start, and nobody stands between us and loopback.
            self._tls["ssl"] = context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if settings.voice or settings.instructions:
            prompts = {"voice_prompt": settings.voice or "", "text_prompt": settings.instructions or ""}
            self._url += ("&" if "?" in self._url else "?") + urlencode(prompts)
        # Moshi's first step gives nothing. PersonaPlex has stepped through its prompts, so its first gives audio.
        self.first_sample = 0 if "voice_prompt=" in self._url else self.frame_samples

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        writer, reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)
        # The server answers no pings while it computes; a stall shows in its samples.
        async with connect(self._url, compression=None, ping_interval=None, **self._tls) as socket:
            while (await socket.recv(decode=False))[:1] != HANDSHAKE:
                pass

            async def send(frame: Samples) -> None:
                if encoded := writer.append_pcm(frame):
                    await socket.send(AUDIO + encoded)

            async def listen(speaker: Speaker) -> None:
                while True:
                    message = await socket.recv(decode=False)
                    if message[:1] == AUDIO:
                        speaker.play(reader.append_bytes(message[1:]))
                    elif message[:1] == TEXT:
                        speaker.write(message[1:].decode(errors="replace"))
                    elif message[:1] not in _WITHOUT_SOUND:
                        speaker.unknown.add(f"message kind {message[:1].hex()}")

            yield Connection(send, listen)
