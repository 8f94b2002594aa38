"""From a URL to a client, and to the model that its server holds."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from gametime_common.errors import SetupError
from gametime_common.system.network import is_loopback, key_for, key_variables, openai_settings_hidden_from

PROBE_TIMEOUT_S = 5.0
# 8,192 tokens of thought, at the pace of one request among 32.
REPLY_TIMEOUT_S = 900.0
# Of a request that meets a lost connection or a busy server. The SDK makes them, with waits of 0.5 s to 4 s.
RETRIES = 4
# A hundred times the longest reply that is asked for.
MAX_REPLY_BYTES = 4 * 2**20
START = "Start one with `bash eval/llm_judge/run_serve.sh`, or leave out the URL to score by rule."


class ServerLostError(SetupError):
    pass


class TooLargeError(Exception):
    pass


class _Capped(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise TooLargeError
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _cap(response: httpx2.Response) -> None:
    if isinstance(response.stream, httpx2.SyncByteStream):
        response.stream = _Capped(response.stream)


@dataclass(frozen=True)
class Link:
    """`address` has no password and no query, so it can be printed."""

    client: openai.OpenAI
    address: str

    def request(self, path: str, body: object = None) -> openai.APIResponse[bytes]:
        """A POST if there is a body. Raises the client's errors, TooLargeError, or SetupError for a refused key."""
        reply = openai.APIResponse[bytes]
        try:
            if body is None:
                return self.client.get(path, cast_to=reply, options={"timeout": PROBE_TIMEOUT_S, "max_retries": 0})
            return self.client.post(path, body=body, cast_to=reply)
        except openai.APIStatusError as error:
            if _refuses_key(error):
                raise SetupError(
                    f"{self.address} refused the API key ({error.status_code}). Put the right one in "
                    f"{key_variables(self.address)[0]}."
                ) from None
            raise
        except openai.APIConnectionError as error:
            raise error.__cause__ if isinstance(error.__cause__, TooLargeError) else error from None


def _refuses_key(error: openai.APIStatusError) -> bool:
    # Gemini answers a bad or missing key with 400.
    named = re.search("api.key|authorization header", error.response.text, re.IGNORECASE)
    return error.status_code in (401, 403) or (error.status_code == 400 and named is not None)


def link_to(url: str) -> Link:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise SetupError("--url: expected an address like http://127.0.0.1:8002/v1.") from None
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    try:
        http = openai.DefaultHttpxClient(trust_env=not is_loopback(parts.hostname), event_hooks={"response": [_cap]})
    except (ImportError, ValueError):
        raise SetupError(
            "The proxy in all_proxy or http_proxy cannot be used. Give it as http:// or socks5://, or unset it."
        ) from None
    # Uncompressed, so that the limit on a reply's size holds.
    headers, query = {"Accept-Encoding": "identity"}, dict(parse_qsl(parts.query))
    if "api-version" in query:  # Azure looks for a key in a header of its own.
        headers["api-key"] = key_for(url)
    with openai_settings_hidden_from(url):
        client = openai.OpenAI(
            base_url=parts._replace(path=path, query="").geturl(),
            default_query=query,
            default_headers=headers,
            api_key=key_for(url),
            max_retries=RETRIES,
            timeout=openai.Timeout(REPLY_TIMEOUT_S, connect=PROBE_TIMEOUT_S),
            http_client=http,
        )
    return Link(client, f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}")


def served_model(link: Link, model: str | None) -> tuple[str, str]:
    """The model's name, and the kind of its server."""
    served = _served_models(link, model)
    if model is None and len(served) != 1:
        raise SetupError(
            f"{link.address} serves {len(served)} models. Choose with --judge-model: {', '.join(list(served)[:30])}"
        )
    model = model or next(iter(served))
    kind = served.get(model) or next(iter(served.values()), "")
    if model not in served and kind == "vllm":
        raise SetupError(f"{link.address} serves {', '.join(served)}, not {model}. Leave out --judge-model.")
    if kind == "llamacpp" and len(served) == 1:
        model = next(iter(served))  # It accepts any name, and the score must hold the true one.
    return model, kind


def _served_models(link: Link, model: str | None) -> dict[str, str]:
    try:
        listing = json.loads(link.request("/models").read())
        # Together gives the bare list.
        entries = listing if isinstance(listing, list) else listing["data"]
        return {str(entry["id"]): str(entry.get("owned_by")) for entry in entries}
    except openai.APIConnectionError:
        raise ServerLostError(f"No judge answers at {link.address}. {START}") from None
    except openai.APIStatusError as error:
        if model and error.status_code in (404, 405):
            return {}
        problem = f"it answered {error.status_code} when asked for its models"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, TooLargeError):
        problem = "its list of models is unreadable"
    raise SetupError(
        f"{link.address} is not a ready OpenAI-compatible server: {problem}. The URL usually ends in /v1. {START}"
    )
