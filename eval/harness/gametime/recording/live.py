"""The clock of a live session, and how one fails. Adapters only translate their protocol."""

import asyncio
import gc
import json
import os
import re
import socket
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from gametime.recording.settings import Settings
from gametime.recording.speaker import RATE, Speaker
from gametime.recording.takes import RateLimitError, Take, TakeError, UnreachableError
from gametime.recording.tape import Tape
from gametime.recording.user_channel import UserChannel, read_script
from gametime_common.errors import SetupError
from gametime_common.files.audio import Samples, to_pcm16
from gametime_common.files.json import object_at
from gametime_common.system.network import Provider, is_used_up, key_for, redacted

# PersonaPlex reads its prompts before the handshake.
READY_TIMEOUT_S = 60.0
STALL_TIMEOUT_S = 15.0
Event = dict[str, Any]


@dataclass(frozen=True)
class Connection:
    """A ready session. `listen` runs for as long as it lasts, and returns only if the agent hangs up."""

    send: Callable[[Samples], Awaitable[None]]
    listen: Callable[[Speaker], Awaitable[None]]
    server: Event = field(default_factory=dict)


def stated_in(ready: Event, asked_for: str | None = None) -> Event:
    """What is saved of the session that a server says it has opened."""
    stated = object_at(ready, "session") | {"asked_for": asked_for}
    return {key: stated[key] for key in ("model", "voice", "audio", "instructions", "asked_for") if stated.get(key)}


def in_base64(frame: Samples) -> str:
    return b64encode(to_pcm16(frame).tobytes()).decode()


class Adapter(Protocol):
    """Each adapter inherits these values, and sets those in which its server differs."""

    input_rate: int = RATE
    frame_samples: int = 480
    # How many sessions run at once by default.
    sessions: int = 1
    # For a server that steps on input: where its first sample belongs. None for one that runs on its own clock.
    first_sample: int | None = None

    def connect(self) -> AbstractAsyncContextManager[Connection]: ...


class LiveRecorder:
    def __init__(self, adapter: Adapter, settings: Settings) -> None:
        self._adapter, self._settings, self.sessions = adapter, settings, adapter.sessions
        self.one_at_a_time = adapter.first_sample is not None
        # A full collection over the SDKs' thousands of types would stall every session's clock.
        gc.freeze()

    async def take(self, audio: Path, asked_s: float) -> Take:
        # Off the event loop, where it would make the other sessions' frames late.
        tape, sent = await asyncio.to_thread(self._prepare, audio, asked_s)
        return await record_live(self._adapter, tape, sent)

    def _prepare(self, audio: Path, asked_s: float) -> tuple[Tape, UserChannel]:
        tape, sent = (
            Tape(read_script(audio, rate), self._settings, asked_s) for rate in (RATE, self._adapter.input_rate)
        )
        return tape, sent.user


async def record_live(adapter: Adapter, tape: Tape, sent: UserChannel) -> Take:
    """`sent` is the user's channel of `tape`, at the rate that the server takes."""
    stack = AsyncExitStack()
    try:
        async with asyncio.timeout(READY_TIMEOUT_S):
            connection = await stack.enter_async_context(adapter.connect())
        return await _converse(adapter, connection, tape, sent)
    except TimeoutError:
        raise TakeError("the server stopped answering") from None
    except ssl.SSLCertVerificationError as error:
        raise UnreachableError(
            f"its certificate is not trusted ({error.verify_message}). Name it in SSL_CERT_FILE, or reach the server "
            "on 127.0.0.1 through `ssh -L`"
        ) from None
    except Exception as error:  # Each SDK has errors of its own for a lost or refused connection.
        raise _failure(error) from None
    finally:
        with suppress(Exception):
            async with asyncio.timeout(2):
                await stack.aclose()


def _failure(error: Exception) -> TakeError:
    message = redacted(str(error) if isinstance(error, TakeError) else f"{type(error).__name__}: {error}")
    refusal = getattr(error, "response", None)
    is_turned_away = getattr(refusal, "status_code", None) in (401, 403, 404) or is_used_up(message)
    if is_turned_away or isinstance(error, UnreachableError | ConnectionRefusedError | socket.gaierror):
        return UnreachableError(message)
    if re.search(r"HTTP 429|rate.?limit|quota", message, re.IGNORECASE):
        return RateLimitError(message, getattr(refusal, "headers", {}).get("retry-after"))
    return TakeError(message)


async def _converse(adapter: Adapter, connection: Connection, tape: Tape, sent: UserChannel) -> Take:
    clock = asyncio.get_running_loop().time
    zero_s, lag_s, stepped = clock(), 0.0, adapter.first_sample is not None
    tape.written = adapter.first_sample or 0

    def now() -> int:
        # A server that steps on input has no clock but its samples: its speed must not count as its delay.
        return tape.written if stepped else round((clock() - zero_s) * RATE)

    speaker = Speaker(tape, now)
    listening = asyncio.ensure_future(connection.listen(speaker))
    position, moved_at_s, frames = 0, zero_s, 0
    try:
        while not tape.is_over(end := now()) and not listening.done():
            if end > position:
                position, moved_at_s = end, clock()
            elif clock() - moved_at_s > STALL_TIMEOUT_S:
                speaker.end()
                raise TimeoutError
            # Each frame has its own due time; sleeping a frame after each send would run slow.
            lag_s = max(lag_s, clock() - zero_s - frames * adapter.frame_samples / adapter.input_rate)
            frame = sent.frame(frames * adapter.frame_samples, adapter.frame_samples, tape.answer_s)
            tape.user.follow(sent)
            try:
                async with asyncio.timeout(STALL_TIMEOUT_S):
                    await connection.send(frame)
            except Exception:
                # The listener knows why the connection closed.
                if not (await asyncio.wait([listening], timeout=1))[0]:
                    raise
            frames += 1
            await asyncio.sleep(zero_s + frames * adapter.frame_samples / adapter.input_rate - clock())
        speaker.end()
        if listening.done():
            listening.result()
            tape.is_over(end := max(now(), tape.written))
            if not tape.has_replied() or now() < tape.prompt_end:
                raise TakeError("the server closed the connection before the agent had replied")
            if tape.awaits_a_cue:
                raise TakeError("the server closed the connection before the user's cue was due")
        return Take(tape, end, round(lag_s, 4), connection.server, "".join(speaker.text))
    finally:
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)


def read_event(message: str | bytes, harmless: str = "warning") -> Event:
    """An event in OpenAI's form, which most servers have. Raises TakeError if it says why audio will be missing.

    An error whose type or code begins with `harmless` does not.
    """
    event: Event = json.loads(message)
    error, response = object_at(event, "error") or event, object_at(event, "response")
    if event["type"] == "error" and not any(str(error.get(key)).startswith(harmless) for key in ("type", "code")):
        raise TakeError(f"the server refused: {error.get('message') or error.get('error')} ({error.get('code')})")
    if response.get("status") in ("failed", "incomplete"):
        raise TakeError(f"the response is {response['status']}: {response.get('status_details')}")
    if event["type"] in ("session.closed", "session.expired"):
        raise TakeError(f"the server ended the session: {event.get('reason')}")
    return event


async def first_event(receive: Callable[[], Awaitable[str | bytes]], *types: str) -> Event:
    while (event := read_event(await receive()))["type"] not in types:
        pass
    return event


def api_key(settings: Settings, provider: Provider) -> str:
    """The key for --url or, without one, for the agent's own provider."""
    if not settings.url and not any(map(os.environ.get, provider.key_variables)):
        raise SetupError(
            f"--agent {settings.agent} needs a key in {provider.key_variables[0]}, or --url for another server."
        )
    return key_for(settings.url or provider.address)
