"""Judge servers as they really are: keys, proxies, limits, and each host's own ways."""

import itertools
import re
import time

import pytest
from scripted import exchange, files_of, write_model
from stand_in_judge import completion, serving, verdict

from gametime_common.files.alignments import write_alignment
from gametime_common.files.scores import read_score
from gametime_common.system.network import key_for
from gametime_judge.llm import chat, server
from gametime_judge.llm.whole import Verdict

KEY = "sk-proj-Ab12Cd34Ef56Gh78wxyz"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)
    for name in "abc":
        write_alignment(tmp_path / f"alignments/{name}.jsonl", exchange("Count from 1 to 2.", "1 2"))
    return tmp_path


@pytest.fixture
def judged(root, gametime):
    return lambda url, *flags: gametime("judge", root, "--url", url, "--concurrency", 1, *flags)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini"),
        ("http://api.openai.com/v1", "own"),
        ("https://api.openai.com.example/v1", "own"),
        ("https://api.openai.com@example.org/v1", "own"),
    ],
)
def test_a_providers_key_is_for_its_own_address_alone(monkeypatch, url, key):
    for name, value in {"OPENAI_API_KEY": "openai", "GEMINI_API_KEY": "gemini", "GAMETIME_API_KEY": "own"}.items():
        monkeypatch.setenv(name, value)
    assert key_for(url) == key


@pytest.mark.parametrize("status", [200, 401])
@pytest.mark.parametrize("is_its_base_url", [False, True])
def test_openais_key_and_headers_go_only_to_the_server_that_they_are_set_for(
    judged, monkeypatch, status, is_its_base_url
):
    private = {
        "API_KEY": KEY,
        "ORG_ID": "org private",
        "PROJECT_ID": "project private",
        "CUSTOM_HEADERS": "X-Team: private",
    }
    for name, value in private.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    with serving(lambda _: completion(verdict()) if status == 200 else (401, {})) as judge:
        if is_its_base_url:
            monkeypatch.setenv("OPENAI_BASE_URL", judge.url)
        assert judged(judge.url).code == (0 if status == 200 else 2)
    sent = {value for _, headers in judge.seen for value in headers.values() if KEY in value or "private" in value}
    assert len(sent) == (4 if is_its_base_url else 0)


@pytest.mark.parametrize("quoted", [KEY, KEY[:12] + "*" * 9 + KEY[-4:], f"sk-...{KEY[-4:]}", KEY[4:20]])
def test_no_part_of_a_key_is_printed(judged, monkeypatch, quoted):
    monkeypatch.setenv("GAMETIME_API_KEY", KEY)
    with serving(lambda _: (418, {"error": f"{quoted} is odd"})) as judge:
        err = judged(judge.url).err
    assert ("[key] is odd" in err, re.findall("Ab12|wxyz|Ef56", err)) == (True, [])


def test_a_reason_keeps_words_that_a_placeholder_key_has_too(root, judged, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-no-key-required")
    with serving(lambda _: completion(verdict(reason="as required"))) as judge:
        judged(judge.url)
    assert read_score(root / "scores/a.json").turn_taking.reason == "as required"


def test_geminis_400_for_a_bad_key_stops_the_run(judged):
    with serving(lambda _: (400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}])) as judge:
        result = judged(judge.url)
    assert (result.code, "refused the API key" in result.err, len(judge.requests)) == (2, True, 1)


def test_togethers_list_of_models_and_azures_query(judged):
    with serving() as judge:
        judge.listing = 200, [{"id": "only"}]
        assert judged(judge.url + "?api-version=2026-01-01").code == 0
    assert {path for path, _ in judge.seen} == {
        f"/v1/{end}?api-version=2026-01-01" for end in ("models", "chat/completions")
    }
    assert all("api-key" in headers for _, headers in judge.seen)


def test_a_hosted_schema_has_only_what_geminis_sdk_documents():
    from google.genai import types

    text = types.GenerateContentConfig.model_fields["response_json_schema"].description
    documented = set(re.findall(r"- `([$\w]+)`", " ".join(text.split())))
    body = chat.request_body(chat.Question([], Verdict), "m", "google", 0)
    schema = body["response_format"]["json_schema"]["schema"]
    objects = [schema, *schema["$defs"].values()]
    used = {key for each in objects for part in (each, *each["properties"].values()) for key in part}
    assert {"$ref", "enum"} <= used <= documented


@pytest.mark.parametrize("name", ["http_proxy", "all_proxy"])
@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
def test_loopback_goes_past_any_proxy(judged, monkeypatch, name, scheme):
    with serving() as proxy, serving() as judge:
        for each in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(each, "")
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{proxy.server_port}")
        assert (judged(judge.url).code, proxy.seen) == (0, [])


def test_a_proxy_that_cannot_be_used_is_named(judged, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:9")
    result = judged("http://judge.invalid/v1")
    assert (result.code, "socks5://" in result.err) == (2, True)


def test_a_limit_by_the_minute_slows_the_run_and_does_not_end_it(judged, monkeypatch):
    clock, allowed_at = [0], [0]

    def sleep(seconds):
        clock[0] += seconds

    def one_a_minute(_body):
        if clock[0] < allowed_at[0]:
            return 429, {}
        allowed_at[0] = clock[0] + 60
        return completion(verdict())

    monkeypatch.setattr(server.time, "sleep", sleep)
    with serving(one_a_minute) as judge:
        result = judged(judge.url)
    assert (result.code, result.err.count("limits the rate"), clock[0] >= 120) == (0, 1, True)


def test_a_server_that_keeps_quiet_is_mentioned(judged, monkeypatch):
    monkeypatch.setattr(server, "QUIET_WARNING_S", 0.01)
    with serving(lambda _: time.sleep(0.1) or completion(verdict())) as judge:
        assert judged(judge.url).err.count("no reply from") == 1


def test_content_may_be_a_list_of_parts(root, judged):
    parts = [
        {"type": "thinking", "thinking": verdict(1)},
        *({"type": "text", "text": p} for p in (verdict()[:9], verdict()[9:])),
    ]
    with serving(lambda _: completion(parts)) as judge:
        assert judged(judge.url).code == 0
    assert read_score(root / "scores/a.json").turn_taking.score == 4


@pytest.mark.parametrize(("context", "code"), [(16384, 0), (2048, 1)])
def test_a_verdict_given_without_the_rubric_is_no_verdict(root, judged, context, code):
    def ollama(body):
        lengths = [len(message["content"]) // 3 for message in body["messages"]]
        read = sum(lengths) if sum(lengths) <= context else min(lengths[-1], context)
        return 200, completion(verdict())[1] | {"usage": {"prompt_tokens": read}}

    write_alignment(root / "alignments/b.jsonl", exchange("Talk.", "word " * 200))
    with serving(ollama, kind="library") as judge:
        result = judged(judge.url)
    assert (result.code, "OLLAMA_CONTEXT_LENGTH" in result.err, len(files_of(root / "scores"))) == (
        code,
        bool(code),
        3 - code,
    )


def test_a_model_that_changes_in_mid_run_stops_it(root, judged):
    names = itertools.chain(["first"], itertools.repeat("second"))
    with serving(lambda _: (200, completion(verdict())[1] | {"model": next(names)})) as judge:
        result = judged(judge.url)
    assert (result.code, "from first to second" in result.err, len(files_of(root / "scores"))) == (1, True, 1)


def test_a_restart_with_another_model_is_noticed_though_the_name_is_echoed(root, judged):
    def restart_once(_body):
        if len(judge.requests) == 2:
            judge.models = ("another",)
            return None
        return completion(verdict())

    with serving(restart_once, kind="llamacpp") as judge:
        assert "from judge to another" in judged(judge.url).err
    assert len(files_of(root / "scores")) == 1


@pytest.mark.parametrize("reply", [(401, {}), (404, {}), (400, {"error": "no such model"}), (200, "<html>")])
def test_run_tries_the_judge_before_it_aligns(tmp_path, gametime, reply):
    write_model(tmp_path, tasks=["1-a-Sequence-Number"], audio=True)
    with serving(lambda _: reply) as judge:
        result = gametime("run", tmp_path, "--url", judge.url)
    assert (result.code, "align:" in result.err) == (2, False)


def test_providers_behind_one_gateway_each_get_their_own_key(monkeypatch):
    for name, path in (("OPENAI", "openai/v1"), ("GEMINI", "gemini")):
        monkeypatch.setenv(f"{name}_API_KEY", name)
        monkeypatch.setenv(f"{name.replace('GEMINI', 'GOOGLE_GEMINI')}_BASE_URL", f"https://gateway.invalid/{path}")
    monkeypatch.setenv("GAMETIME_API_KEY", "own")
    keys = [key_for(f"https://gateway.invalid/{path}") for path in ("openai/v1/", "gemini/v1beta/openai", "other/v1")]
    assert keys == ["OPENAI", "GEMINI", "own"]
