"""Waiting out a hosted service's rate limit, for the judge and for recording alike."""

import asyncio
import re

from gametime_common.json_files import as_number

# Rate limits are by the minute. These waits outlast three.
WAITS_S = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 60.0)
MAX_RETRY_AFTER_S = 120.0


def is_used_up(message: str) -> bool:
    """Whether a refusal is of a quota that no wait of minutes restores."""
    return re.search("insufficient_quota|PerDay", message) is not None


class Patience:
    """The waits of one request. They begin anew whenever any other request gets through."""

    def __init__(self) -> None:
        self._waits_s, self._successes = list(WAITS_S), 0

    async def wait(self, successes: int, retry_after: object = None) -> bool:
        """False, at once, if it has run out. `successes` counts the requests that have got through so far."""
        if successes > self._successes:
            self._waits_s, self._successes = list(WAITS_S), successes
        if not self._waits_s:
            return False
        await asyncio.sleep(min(max(self._waits_s.pop(0), as_number(retry_after) or 0), MAX_RETRY_AFTER_S))
        return True
