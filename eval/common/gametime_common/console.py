"""What a command tells its user on stderr, and how it ends."""

import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import NoReturn

from tqdm import tqdm

from gametime_common.errors import GameTimeError, InputError

ALL_DONE, SOME_FAILED, NOT_STARTED = 0, 1, 2
# What a shell reports for a program that SIGPIPE ended.
PIPE_CLOSED = 141


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break a line."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def several(count: int, noun: str) -> str:
    """Such as "1 file" and "1,200 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say(message: str) -> None:
    tqdm.write("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def progress_bar(label: str, total: int) -> "tqdm[NoReturn]":
    # Quick work shows none. A log file gets a line now and then, not ten a second.
    return tqdm(total=total, desc=label, unit="item", delay=2, mininterval=0.1 if sys.stderr.isatty() else 15)


@dataclass
class Tally:
    """How one stage's items ended. `kept` are files made by someone else, or with other settings.

    `outdated` are files whose input has changed, but which are too valuable to replace unasked.
    """

    stage: str
    done: int = 0
    finished_before: int = 0
    kept: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    failed: int = 0
    _bar: "tqdm[NoReturn] | None" = None

    @contextmanager
    def progress(self, total: int) -> Iterator[None]:
        with progress_bar(self.stage, total) as self._bar:
            try:
                yield
            except GameTimeError as error:
                if not self.done:
                    raise
                self.failed += total - int(self._bar.n)
                say(f"error: {error}")
            finally:
                self._bar = None

    @contextmanager
    def counting(self, name: str = "") -> Iterator[None]:
        """Around the work on one item. `name` goes before an error that does not name it."""
        try:
            yield
        except InputError as error:
            self.fail(f"{name}{error}")
        else:
            self.succeed()

    def succeed(self) -> None:
        self.done += 1
        self._advance()

    def fail(self, message: object) -> None:
        say(f"failed: {message}")
        self.failed += 1
        self._advance()

    def _advance(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def report(self, about_kept: str = "--overwrite replaces them.") -> int:
        """Print the summary and return the exit code."""
        say(f"{self.stage}: {self.done} done, {self.finished_before} already finished, {self.failed} failed.")
        if self.kept:
            say(
                f"warning: kept {several(len(self.kept), 'file')} made elsewhere or with other settings, such as "
                f"{self.kept[0]}. {about_kept}"
            )
        if self.outdated:
            say(
                f"warning: kept {several(len(self.outdated), 'file')} whose input has since changed, such as "
                f"{self.outdated[0]}, "
                "as such work cannot be made again as it is. Move it away, or give --overwrite."
            )
        if self.failed:
            say("The rest is saved. Running the same command again tries only what failed.")
        return SOME_FAILED if self.failed else ALL_DONE


def run_command(command: Callable[[], int]) -> int:
    """Run a command, turning our errors and a request to stop into a message and an exit code."""
    stopped_by = 0

    def interrupt() -> None:
        raise KeyboardInterrupt

    def stop(number: int, _frame: FrameType | None) -> None:
        nonlocal stopped_by
        again, stopped_by = stopped_by, number
        # Raised inside a task, it would be logged with a traceback; between tasks, they are cancelled in order.
        with suppress(RuntimeError, KeyError, AttributeError):
            if not again:
                sys.modules["asyncio"].get_running_loop().call_soon_threadsafe(interrupt)
                return
        interrupt()

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        code = command()
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # As in `gametime scores | head`.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return PIPE_CLOSED
    except (GameTimeError, OSError) as error:
        say(f"error: {error}")
        return NOT_STARTED
    except KeyboardInterrupt:
        say("Stopped. Finished files are saved; run the same command again, without --overwrite, to go on.")
        return 128 + (stopped_by or signal.SIGINT)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
