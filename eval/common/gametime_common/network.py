"""Which server gets which key, and which addresses go past the proxy."""

import ipaddress
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from gametime_common.console import say

_KEY_VARIABLES = ("GAMETIME_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
# What servers that need no key are sent, since the SDKs refuse an empty one.
NO_KEY = "none"
# So many of a key's characters in a row are no accident. Beside a mask, as in "sk-ab***wxyz", fewer are.
_TELLING_LENGTH = 8
_MASKED = re.compile(r"[\w-]*(?:\*{2,}|\.{3}|\u2026|\u2022+)[\w-]*")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


class Key:
    """GAMETIME_API_KEY goes wherever the user points. OPENAI_API_KEY is often set for other programs' sake."""

    def __init__(self, url: str) -> None:
        own, openai = _variable("GAMETIME_API_KEY"), _variable("OPENAI_API_KEY")
        meant = _origin(url) in map(_origin, ("https://api.openai.com", _variable("OPENAI_BASE_URL")))
        self.value = own or (meant and openai) or NO_KEY
        self._spare = "" if own or meant else openai

    def after_refusal(self, refused: str, address: str) -> bool:
        """Whether there is another key to try than `refused`."""
        if self._spare and self.value != self._spare:
            say(f"warning: {address} wants a key, so it gets OPENAI_API_KEY. Put its own in GAMETIME_API_KEY.")
            self.value = self._spare
        return self.value != refused


def _origin(url: str) -> tuple[bool, str | None, int] | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        secure = parts.scheme in ("https", "wss")
        return secure, parts.hostname, parts.port or (443 if secure else 80)
    return None


def _keys() -> list[str]:
    return [key for key in map(_variable, _KEY_VARIABLES) if len(key) > 5]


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
