"""Loopback servers that speak each live protocol and say a tone at known moments.

OpenAI's and Gemini's messages, both ways, are checked against their SDKs' own types.
"""

import asyncio
import json
from base64 import b64decode, b64encode, urlsafe_b64decode
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import numpy as np
import sphn
from google.genai import types as gemini
from openai.types import live
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import TypeAdapter
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from gametime_common.files.audio import from_pcm16, to_pcm16

RATE, CHUNK = 24_000, 1920
OPENAI_SENDS, OPENAI_TAKES = TypeAdapter(RealtimeServerEvent), TypeAdapter(RealtimeClientEvent)
LIVE_SENDS, LIVE_TAKES = TypeAdapter(live.ServerEvent), TypeAdapter(live.ClientEvent)
# Built now, or the first session would answer late.
for kind in (
    gemini.LiveServerMessage,
    gemini.LiveClientMessage,
    gemini.LiveServerContent,
    gemini.Content,
    gemini.Part,
    gemini.Blob,
):
    kind.model_rebuild()


def tone(seconds):
    return (0.3 * np.cos(2 * np.pi * 440 * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def sounds_s(samples, rate=RATE):
    """The (start, end) of each sound."""
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > rate // 10) + 1)
    return [(run[0] / rate, (run[-1] + 1) / rate) for run in runs if len(run)]


@dataclass
class Session:
    """`script` holds (seconds after ready, action, *arguments). `arrivals` hold (seconds, samples before)."""

    socket: object
    script: list
    setup_s: float = 0
    rate: int = RATE
    settings: object = None
    heard: list = field(default_factory=list)
    arrivals: list = field(default_factory=list)
    said_at_s: list = field(default_factory=list)
    events: list = field(default_factory=list)
    total: int = 0

    async def run(self):
        await asyncio.sleep(self.setup_s)
        await self.handshake()
        self.zero_s = asyncio.get_running_loop().time()
        acting = asyncio.create_task(self.act())
        try:
            async for message in self.socket:
                samples = await self.hear(message)
                self.arrivals.append((self.now_s(), self.total))
                self.heard.append(samples)
                self.total += len(samples)
        finally:
            acting.cancel()

    def now_s(self):
        return asyncio.get_running_loop().time() - self.zero_s

    async def act(self):
        for at_s, action, *arguments in self.script:
            await asyncio.sleep(at_s - self.now_s())
            await getattr(self, action)(*arguments)

    async def say(self, seconds, item="item-1"):
        """All at once, much faster than it plays."""
        samples = tone(seconds)
        self.said_at_s.append(self.now_s())
        for start in range(0, len(samples), CHUNK):
            await self.send_audio(samples[start : start + CHUNK], item)

    async def send_audio(self, samples, item):
        await self.send_bytes(to_pcm16(samples).tobytes(), item)

    async def say_in_odd_chunks(self, seconds):
        data = to_pcm16(tone(seconds)).tobytes()
        for start in range(0, len(data), 1001):
            await self.send_bytes(data[start : start + 1001], "item-1")

    async def say_in_a_new_way(self):
        await self.socket.send(json.dumps({"type": "speech.v2"}))

    async def drop(self):
        self.socket.transport.abort()

    async def hang_up(self):
        await self.socket.close()


class OpenAI(Session):
    async def emit(self, kind, **fields):
        OPENAI_SENDS.validate_python(event := {"type": kind, "event_id": "e", **fields})
        await self.socket.send(json.dumps(event))

    async def handshake(self):
        assert self.socket.request.path.startswith("/v1/realtime?model=")
        await self.emit("session.created", session={"type": "realtime"})
        await self.hear(await self.socket.recv())
        self.settings = self.events.pop()["session"]
        await self.emit("session.updated", session=self.settings)

    async def hear(self, message):
        OPENAI_TAKES.validate_python(event := json.loads(message))
        self.events += [event] * ("audio" not in event)
        return from_pcm16(b64decode(event.get("audio", "")))

    async def send_bytes(self, data, item):
        place = {"response_id": "r", "item_id": item, "output_index": 0, "content_index": 0}
        await self.emit("response.output_audio.delta", delta=b64encode(data).decode(), **place)

    async def write(self, text):
        place = {"response_id": "r", "item_id": "item-1", "output_index": 0, "content_index": 0}
        await self.emit("response.output_audio_transcript.delta", delta=text, **place)

    async def begin(self):
        await self.emit("response.created", response={"id": "r"})

    async def interrupt(self):
        await self.emit("input_audio_buffer.speech_started", audio_start_ms=0, item_id="user")

    async def refuse(self):
        failed = {"status": "failed", "status_details": {"error": {"code": "rate_limit_exceeded"}}}
        await self.emit("response.done", response=failed)

    async def end(self, status, reason=None):
        await self.emit("response.done", response={"status": status, "status_details": {"reason": reason}})


class OpenAILive(Session):
    async def emit(self, kind, **fields):
        LIVE_SENDS.validate_python(event := {"type": kind, "event_id": "e", **fields})
        await self.socket.send(json.dumps(event))

    async def handshake(self):
        assert self.socket.request.path == "/v1/live/sessions"
        await self.hear(await self.socket.recv())
        self.settings = self.events.pop()["session"] | {"id": "s", "expires_at": 0, "status": "active"}
        await self.emit("session.started", session=self.settings)

    async def hear(self, message):
        LIVE_TAKES.validate_python(event := json.loads(message))
        self.events += [event] * ("audio" not in event)
        return from_pcm16(b64decode(event.get("audio", "")))

    async def send_bytes(self, data, _item):
        await self.emit("session.output_audio.delta", delta=b64encode(data).decode())

    async def write(self, text):
        await self.emit("session.output_transcript.delta", delta=text, start_ms=0, end_ms=0)

    async def delegate(self):
        work = {"id": "d1", "target": "client", "type": "delegation"}
        await self.emit("session.delegation.created", delegation=work, offset_ms=0)

    async def refuse(self):
        await self.emit("session.closed", reason="content", session=self.settings, usage={"seconds": 1})


class Gemini(Session):
    async def emit(self, **message):
        await self.socket.send(gemini.LiveServerMessage(**message).model_dump_json(by_alias=True, exclude_none=True))

    async def handshake(self):
        message = json.loads(await self.socket.recv())
        # The SDK sends this field, but its type for the whole message lacks it.
        turns = message["setup"].pop("realtimeInputConfig", {})
        self.thinking = message["setup"]["generationConfig"].get("thinkingConfig")
        self.transcribes = gemini.LiveClientMessage.model_validate(message).setup.output_audio_transcription is not None
        self.rate, self.settings = 16_000, gemini.RealtimeInputConfig.model_validate(turns)
        await self.emit(setup_complete={})

    async def hear(self, message):
        gemini.LiveClientMessage.model_validate_json(message)
        (blob,) = next(iter(json.loads(message).values())).values()
        assert "audio/pcm;rate=16000" in blob.values()
        return from_pcm16(urlsafe_b64decode(blob["data"]))

    async def say(self, seconds, item=None):
        await super().say(seconds)
        await self.emit(server_content={"turn_complete": True})

    async def say_in_a_new_way(self):
        await self.socket.send(json.dumps({"serverContent": {"speech.v2": "AAAA"}}))

    async def send_bytes(self, data, _item):
        blob = {"data": data, "mime_type": "audio/pcm;rate=24000"}
        await self.emit(server_content={"model_turn": {"parts": [{"inline_data": blob}]}})

    async def write(self, text):
        if self.transcribes:
            await self.emit(server_content={"output_transcription": {"text": text}})

    async def interrupt(self):
        await self.emit(server_content={"interrupted": True})

    async def refuse(self):
        await self.socket.close(1011, "You exceeded your current quota")


class Unmute(Session):
    async def emit(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def handshake(self):
        self.writer, self.reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)
        self.settings = json.loads(await self.socket.recv())["session"]
        assert (self.socket.request.path.removeprefix("/api"), self.socket.subprotocol) == ("/v1/realtime", "realtime")
        assert self.settings["allow_recording"] is False
        await self.emit("session.updated", session=self.settings)

    async def hear(self, message):
        return self.reader.append_bytes(b64decode(json.loads(message)["audio"]))

    async def send_audio(self, samples, _item):
        encoded = self.writer.append_pcm(np.pad(samples, (0, CHUNK - len(samples))))
        await self.emit("response.audio.delta", delta=b64encode(encoded).decode())

    async def write(self, text):
        await self.emit("response.text.delta", delta=text.strip())

    async def interrupt(self):
        await self.emit("unmute.interrupted_by_vad")

    async def refuse(self):
        await self.emit("error", error={"type": "fatal", "message": "Too many people are connected!"})


class Moshi(Session):
    """Steps on input, so its moments are counted in samples."""

    async def handshake(self):
        self.writer, self.reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)
        self.settings, self.steps = self.socket.request.path, 0
        self.tones = [(round(at_s * RATE), tone(rest[0])) for at_s, action, *rest in self.script if action == "say"]
        self.said_at_s = [start / RATE for start, _ in self.tones]
        await self.socket.send(b"\x00")

    async def say(self, *_):
        pass

    async def write(self, text):
        await self.socket.send(b"\x02" + text.encode())

    async def hear(self, message):
        samples = self.reader.append_bytes(message[1:])
        while (self.steps + 1) * CHUNK <= self.total + len(samples):
            frame = np.zeros(CHUNK, np.float32)
            for start, sound in self.tones:
                at = np.arange(CHUNK) + self.steps * CHUNK - start
                frame += np.where((at >= 0) & (at < len(sound)), sound[np.clip(at, 0, len(sound) - 1)], 0)
            if self.steps or "voice_prompt" in self.settings:
                await self.socket.send(b"\x01" + self.writer.append_pcm(frame))
            else:
                await self.socket.send(b"\x04metadata")
            self.steps += 1
        return samples


class VllmOmni(Session):
    """With the older name for audio. test_real_vllm_omni.py meets the newer one."""

    async def emit(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def handshake(self):
        self.rate, self.settings = 16_000, json.loads(await self.socket.recv())["session"]
        await self.emit("session.created", session={"model": "omni"})

    async def hear(self, message):
        event = json.loads(message)
        self.events += [event] * ("audio" not in event)
        if event["type"] == "session.close":
            await self.emit("session.closed")
        return from_pcm16(b64decode(event.get("audio", "")))

    async def send_bytes(self, data, item):
        await self.emit("response.audio.delta", delta=b64encode(data).decode(), response_id=item)

    async def say_at(self, rate, seconds):
        """In chunks of an odd length, each a little before it is due."""
        samples = 0.3 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)
        for start in range(0, len(samples), 1777):
            delta = b64encode(to_pcm16(samples[start : start + 1777]).tobytes()).decode()
            await self.emit("response.audio.delta", delta=delta, response_id="item-1", sample_rate_hz=rate)
            await asyncio.sleep(1700 / rate)

    async def end(self, status, reason=None):
        await self.emit("response.done", response={"status": status, "status_details": {"reason": reason}})

    async def write(self, text):
        await self.emit("response.audio_transcript.delta", delta=text)

    async def interrupt(self):
        await self.emit("output_audio_buffer.cleared", response_id="item-1")

    async def refuse(self):
        await self.emit("error", error={"code": "resource_exhausted", "message": "No room."})


PROTOCOLS = {
    "moshi": Moshi,
    "openai": OpenAI,
    "openai-live": OpenAILive,
    "gemini": Gemini,
    "unmute": Unmute,
    "vllm-omni": VllmOmni,
}


@asynccontextmanager
async def serving(protocol, *scripts, setup_s=0, **options):
    """Yields the URL and the sessions so far. Each session takes the next script; the last one repeats."""
    sessions = []

    async def handle(socket):
        sessions.append(PROTOCOLS[protocol](socket, scripts[min(len(sessions), len(scripts) - 1)], setup_s))
        with suppress(ConnectionClosed):
            await sessions[-1].run()

    subprotocols = ["realtime"] if protocol == "unmute" else None
    async with serve(handle, "127.0.0.1", 0, subprotocols=subprotocols, compression=None, **options) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", sessions
