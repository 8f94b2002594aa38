"""Other people's servers: which gets which key, which go past the proxy, and waiting out a rate limit."""

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from gametime_common.errors import SetupError


class Provider(NamedTuple):
    address: str
    address_variable: str
    key_variables: tuple[str, ...]

    def address_over(self, url: str) -> str:
        """The provider's own address, or the one that the user has set in its place, if `url` lies under it."""
        for address in filter(None, (_variable(self.address_variable), self.address)):
            # One gateway may serve several providers, each under a path of its own.
            if _origin(url) and _origin(url) == _origin(address):
                base, path = (urlsplit(each).path.rstrip("/") + "/" for each in (address, url))
                if path.startswith(base) or base == f"{path}v1/":
                    return address
        return ""


OPENAI = Provider("https://api.openai.com", "OPENAI_BASE_URL", ("OPENAI_API_KEY",))
GEMINI = Provider(
    "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", ("GEMINI_API_KEY", "GOOGLE_API_KEY")
)
OWN_KEY = "GAMETIME_API_KEY"
# What servers that need no key are sent, since the SDKs refuse an empty one.
NO_KEY = "none"
# So many of a key's characters in a row are no accident. Beside a mask, as in "sk-ab***wxyz", fewer are.
_TELLING_LENGTH = 8
_MASKED = re.compile(r"[\w-]*(?:\*{2,}|\.{3}|\u2026|\u2022+)[\w-]*")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _provider_at(url: str) -> Provider | None:
    nearest = max((OPENAI, GEMINI), key=lambda provider: len(provider.address_over(url)))
    return nearest if nearest.address_over(url) else None


def key_variables(url: str) -> list[str]:
    """Where the key for this address may be, best first. A provider's key goes to nobody but that provider."""
    return [*provider.key_variables, OWN_KEY] if (provider := _provider_at(url)) else [OWN_KEY]


def key_for(url: str) -> str:
    return next(filter(None, map(_variable, key_variables(url))), NO_KEY)


@contextmanager
def openai_settings_hidden_from(url: str) -> Iterator[None]:
    """Around making a client. OpenAI's SDK reads an account's headers from the environment, whatever the address."""
    names = [] if _provider_at(url) == OPENAI else [name for name in os.environ if name.startswith("OPENAI_")]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _origin(url: str) -> tuple[bool, str | None, int] | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        secure = parts.scheme in ("https", "wss")
        return secure, parts.hostname, parts.port or (443 if secure else 80)
    return None


def _keys() -> list[str]:
    return [key for key in map(_variable, (OWN_KEY, *OPENAI.key_variables, *GEMINI.key_variables)) if len(key) > 5]


def without_keys(text: str) -> str:
    """For a model's own words, which may share a few letters with a key like "no-key-required"."""
    for key in _keys():
        text = text.replace(key, "[key]")
    return text


def redacted(text: str) -> str:
    """Servers quote a key that they reject, whole or with its middle masked."""
    text = without_keys(text)
    for key in _keys():
        length = min(len(key), _TELLING_LENGTH)
        pieces = {key[at : at + length] for at in range(len(key) - length + 1)}
        text = re.sub(rf"[\w-]*(?:{'|'.join(map(re.escape, sorted(pieces)))})[\w-]*", "[key]", text)
        for masked in _MASKED.findall(text):
            if masked.startswith(key[:3]) or masked.endswith(key[-3:]):
                text = text.replace(masked, "[key]")
    return text


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host or "")
        return address.is_loopback or address.is_unspecified
    return host == "localhost"


def bypass_proxy(host: str) -> None:
    """Through the environment, which every client library and every job that we start reads."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if listed != "*" and host not in listed.split(","):
        os.environ |= dict.fromkeys(("no_proxy", "NO_PROXY"), f"{listed},{host}".lstrip(","))


def websocket_url(url: str, default_path: str) -> str:
    """A ws:// or wss:// address, with the protocol's usual path if it has none."""
    match = re.fullmatch(r"(?:ws|http)(s?)://((?:\[[\da-fA-F:]+\]|[^/?\[\]])+)(/[^?]*)?(\?.*)?", url)
    if not match:
        raise SetupError(f"--url: expected an address like ws://127.0.0.1:8000{default_path}.")
    if is_loopback(host := urlsplit(url).hostname):
        bypass_proxy(host or "")
    return f"ws{match[1]}://{match[2]}{(match[3] or '').rstrip('/') or default_path}{match[4] or ''}"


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

    def next_wait_s(self, successes: int, retry_after: object = None) -> float | None:
        """None if it has run out. `successes` counts the requests that have got through so far."""
        if successes > self._successes:
            self._waits_s, self._successes = list(WAITS_S), successes
        if not self._waits_s:
            return None
        asked_s = int(retry_after) if isinstance(retry_after, str) and retry_after.isdecimal() else 0
        return min(max(self._waits_s.pop(0), asked_s), MAX_RETRY_AFTER_S)
