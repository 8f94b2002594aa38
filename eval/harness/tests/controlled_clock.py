"""An event loop whose clock jumps to the next timer whenever nothing is ready, so a minute takes no time."""

import asyncio
import selectors


class JumpingSelector(selectors.DefaultSelector):
    now_s = 0.0

    def select(self, timeout=None):
        # Loopback delivers within the call that sends; a millisecond of real time covers a busy kernel.
        ready = super().select(None if timeout is None else min(timeout, 0.001))
        if not ready and timeout:
            self.now_s += timeout
        return ready


class ControlledLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(JumpingSelector())

    def time(self):
        return self._selector.now_s

    def run_in_executor(self, _executor, function, *arguments):
        """At once, or the clock would run on while a thread worked."""
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def run(coroutine):
    with asyncio.Runner(loop_factory=ControlledLoop) as runner:
        return runner.run(coroutine)
