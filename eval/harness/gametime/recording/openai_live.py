"""OpenAI's Live API, which is full duplex, through its SDK. Its model deals with interruptions itself."""

from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from openai.types.live import InputAudioAppendEvent, ServerEvent

from gametime.recording.live import Adapter, Connection, first_event, in_base64, read_event, stated_in
from gametime.recording.openai_realtime import PCM, client_for, types_of
from gametime.recording.settings import Settings
from gametime.recording.speaker import Speaker
from gametime_common.files.audio import Samples

DEFAULT_MODEL = "gpt-live-1.1"
# The model waits for an answer to work that it hands over. What is scored is the model alone.
_DECLINED = "There is no back end. Answer by yourself."


class OpenAILive(Adapter):
    sessions = 4

    def __init__(self, settings: Settings) -> None:
        settings.refuse("turn_detection")
        self._client, self._known = client_for(settings), types_of(ServerEvent)
        self._session: Any = {"model": settings.model or DEFAULT_MODEL, **settings.given("instructions")}
        self._session["audio"] = PCM | {"output": settings.given("voice")}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        async with self._client.live.connect() as link:
            await link.session.start(session=self._session)
            ready = await first_event(link.recv_bytes, "session.started")

            async def send(frame: Samples) -> None:
                await link.send(InputAudioAppendEvent(type="session.input_audio.append", audio=in_base64(frame)))

            async def listen(speaker: Speaker) -> None:
                while True:
                    event = read_event(await link.recv_bytes())
                    match event["type"]:
                        case "session.output_audio.delta":
                            speaker.play_pcm(b64decode(event["delta"]))
                        case "session.output_transcript.delta":
                            speaker.write(event["delta"])
                        case "session.delegation.created":
                            await link.session.thinking.append(
                                content=_DECLINED, delegation_id=event["delegation"]["id"]
                            )
                        case other if other not in self._known:
                            speaker.unknown.add(str(other))

            yield Connection(send, listen, stated_in(ready, self._session["model"]))
            await link.session.close()
