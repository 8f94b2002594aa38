"""The clock and the playback queue of a live session. Adapters only translate their protocol."""

import asyncio
import gc
import os
import re
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from gametime.recording.settings import Settings
from gametime.recording.takes import Take, TakeError, UnreachableError
from gametime.recording.tape import Tape
from gametime.recording.user_channel import UserChannel, read_script
from gametime_common.audio import Samples
from gametime_common.errors import SetupError
from gametime_common.network import Provider, bypass_proxy, is_loopback, key_for, redacted

# Every supported server speaks at this rate.
RATE = 24_000
# PersonaPlex reads its prompts before the handshake.
READY_TIMEOUT_S = 60.0
STALL_TIMEOUT_S = 15.0


@dataclass
class Speaker:
    """The listener's loudspeaker. `text` has the model's own words, and `unknown` the events that we cannot read."""

    tape: Tape
    now: Callable[[], int]
    text: list[str] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)
    has_played: bool = False

    def play(self, samples: Samples) -> None:
        self.has_played |= bool(len(samples))
        self.tape.play(samples, self.now())

    def interrupt(self) -> int:
        """Returns the number of samples that it dropped."""
        return self.tape.interrupt(self.now())

    def write(self, text: str) -> None:
        self.text.append(text)

    @property
    def unplayed(self) -> int:
        return max(self.tape.written - self.now(), 0)

    def check_understood(self) -> None:
        """Audio that came in a form that we do not know must not pass for a silent model."""
        if self.unknown and not self.has_played:
            names = ", ".join(sorted(name[:60] for name in self.unknown)[:8])
            raise TakeError(
                f"the server sent no audio that this --agent reads, and events that it does not know: {names}"
            )


@dataclass(frozen=True, slots=True)
class Connection:
    """A ready session. `listen` runs for as long as it lasts, and returns only if the agent hangs up."""

    send: Callable[[Samples], Awaitable[None]]
    listen: Callable[[Speaker], Awaitable[None]]
    server: dict[str, Any] = field(default_factory=dict)


class Adapter(Protocol):
    input_rate: int
    frame_samples: int
    # How many sessions run at once by default, and whether the server can never take more than one.
    sessions: int
    one_at_a_time: bool
    # For a server that steps on input: where its first sample belongs. None for one that runs on its own clock.
    first_sample: int | None

    def connect(self) -> AbstractAsyncContextManager[Connection]: ...


class LiveRecorder:
    def __init__(self, adapter: Adapter, settings: Settings) -> None:
        self._adapter, self._settings, self.sessions = adapter, settings, adapter.sessions
        self.one_at_a_time = adapter.one_at_a_time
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
        lost = isinstance(error, UnreachableError | ConnectionRefusedError | socket.gaierror) or status_of(error) in (
            401,
            403,
            404,
        )
        message = str(error) if isinstance(error, TakeError) else f"{type(error).__name__}: {error}"
        raise (UnreachableError if lost else TakeError)(redacted(message)) from None
    finally:
        with suppress(Exception):
            async with asyncio.timeout(2):
                await stack.aclose()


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
                speaker.check_understood()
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
        speaker.check_understood()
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


def status_of(error: Exception) -> object:
    """The HTTP status with which a server refused to open a WebSocket."""
    return getattr(getattr(error, "response", None), "status_code", None)


def api_key(settings: Settings, provider: Provider) -> str:
    """The key for --url or, without one, for the agent's own provider."""
    if not settings.url and not any(map(os.environ.get, provider.key_variables)):
        raise SetupError(
            f"--agent {settings.agent} needs a key in {provider.key_variables[0]}, or --url for another server."
        )
    return key_for(settings.url or provider.address)


def websocket_url(url: str, default_path: str) -> str:
    """A ws:// or wss:// address, with the protocol's usual path if it has none."""
    match = re.fullmatch(r"(?:ws|http)(s?)://((?:\[[\da-fA-F:]+\]|[^/?\[\]])+)(/[^?]*)?(\?.*)?", url)
    if not match:
        raise SetupError(f"--url: expected an address like ws://127.0.0.1:8000{default_path}.")
    if is_loopback(host := urlsplit(url).hostname):
        bypass_proxy(host or "")
    return f"ws{match[1]}://{match[2]}{(match[3] or '').rstrip('/') or default_path}{match[4] or ''}"
