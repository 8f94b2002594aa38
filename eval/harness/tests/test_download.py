"""The real Hub client against a loopback stand-in that serves archives in the release's layout."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pyarrow
import pyarrow.parquet
import pytest
from scripted import files_of

from gametime import archives, read_alignment
from gametime.parquet import unpack_outputs
from gametime_common.console import Tally
from gametime_common.errors import InputError

COMMIT = "c" * 40
AUDIO = "basic_instructions/audios/1-a-Sequence-Number/test/a.wav"
SCORE = "basic_instructions/scores/1-a-Sequence-Number/test/a.json"


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def parquet(tasks):
    ids = [f"{task}/test/{task}-{index:02}.wav" for task in tasks for index in range(10)]
    table = pyarrow.table({"id": ids, "audio_bytes": [name.encode() + os.urandom(100_000) for name in ids]})
    pyarrow.parquet.write_table(table, data := io.BytesIO(), row_group_size=2)
    return data.getvalue()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def do_GET(self):
        api, name, rest = re.fullmatch(
            r"/(api/)?datasets/[\w-]+/([\w-]+)(.*)", unquote(urlsplit(self.path).path)
        ).groups()
        files = self.server.repositories[name]
        if api:
            listing = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
            folder = rest.partition("/main")[2].strip("/")
            listed = [entry for entry in listing if entry["path"].startswith(folder)]
            return self.answer(
                200,
                json.dumps(
                    listed if "/main" in rest and "revision" not in rest else {"id": name, "sha": COMMIT}
                ).encode(),
            )
        data = files[rest.split("/", 3)[3]]
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": COMMIT}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or ""):
            first, last = int(wanted[1]), int(wanted[2] or len(data) - 1)
            return self.answer(
                206, data[first : last + 1], headers | {"Content-Range": f"bytes {first}-{last}/{len(data)}"}
            )
        return self.answer(200, data, headers)

    def answer(self, status, data, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            if len(data) > self.server.cut_after:
                data, self.server.cut_after = data[: self.server.cut_after], float("inf")
            self.server.bytes_sent += len(data)
            with suppress(ConnectionError):
                self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.bytes_sent, server.cut_after = 0, float("inf")
        server.repositories = {
            "gametime": {
                "download/basic_instructions.zip": zipped({AUDIO: "basic", "__MACOSX/._a": ""}),
                "download/advanced_instructions.zip": zipped({"advanced_instructions/text/a-dataset.json": "[]"}),
                "basic/test-00000.parquet": parquet(["1-a", "1-b"]),
                "advanced/test.parquet": parquet(["7-a"]),
            },
            "gametime-outputs": {
                **{f"download/{model}.zip": zipped({f"{model}/{AUDIO}": model}) for model in ("moshi", "unmute")},
                "download/scores.zip": zipped({f"{model}/{SCORE}": "released" for model in ("moshi", "unmute")}),
            },
        }

        def download(*arguments):
            environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
            environment |= {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf/hub")}
            command = [sys.executable, "-m", "gametime", "download", *arguments]
            return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

        server.download = download
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_prompts_and_outputs_are_unpacked_in_the_releases_layout(hub, tmp_path):
    assert hub.download("prompts").returncode == hub.download("outputs", "--model", "moshi").returncode == 0
    assert sorted(files_of(tmp_path / "data")) == [
        f"gametime-outputs/moshi/{AUDIO}",
        "gametime/advanced_instructions/text/a-dataset.json",
        f"gametime/{AUDIO}",
    ]
    assert "1 done, 1 already finished" in hub.download("outputs").stderr
    unknown = hub.download("outputs", "--model", "nope")
    assert (unknown.returncode, "moshi, scores, unmute" in unknown.stderr) == (2, True)


def test_the_users_own_scores_are_never_replaced(hub, tmp_path):
    (own := tmp_path / "data/gametime-outputs/moshi" / SCORE).parent.mkdir(parents=True)
    own.write_text("mine")
    assert "kept 1 file" in hub.download("scores").stderr
    assert files_of(tmp_path / "data/gametime-outputs") == {f"moshi/{SCORE}": b"mine", f"unmute/{SCORE}": b"released"}


def test_a_broken_download_resumes(hub, tmp_path):
    audio = os.urandom(25 * 2**20)
    hub.repositories["gametime-outputs"] = {"download/moshi.zip": zipped({f"moshi/{AUDIO}": audio})}
    hub.cut_after = 21 * 2**20
    assert hub.download("outputs").returncode == 0 or hub.download("outputs").returncode == 0
    assert (tmp_path / "data/gametime-outputs/moshi" / AUDIO).read_bytes() == audio
    assert hub.bytes_sent < 1.2 * len(audio)


def test_the_first_prompts_of_each_sub_task_are_streamed_without_the_rest(hub, tmp_path):
    result = hub.download("prompts", "--limit", "2")
    written = files_of(tmp_path / "data/gametime")
    assert (result.returncode, len(written)) == (0, 6), result.stderr
    assert written["basic_instructions/audios/1-b/test/1-b-01.wav"].startswith(b"1-b/test/1-b-01.wav")
    assert hub.bytes_sent < 30 * 100_000 / 3


def outputs_table():
    rows = {
        "id": ["1-a-Sequence-Number/test/a.wav", "b_sample_1"],
        "audio": [{"bytes": name, "path": None} for name in (b"first", b"second")],
        "dataset": ["1-a-Sequence-Number", "1-a-Sequence-Number-TimeFast"],
    }
    pyarrow.parquet.write_table(pyarrow.table(rows), data := io.BytesIO())
    return data.getvalue()


UNPACKED = {
    f"moshi/{AUDIO}": b"first",
    "moshi/advanced_instructions/audios/1-a-Sequence-Number-TimeFast/test/b_sample_1.wav": b"second",
}


@pytest.mark.parametrize("flags", [(), ("--limit", "1")])
def test_outputs_come_from_parquet_where_there_is_no_archive_or_a_limit(hub, tmp_path, flags):
    hub.repositories["gametime-outputs"] = {f"{model}/test-00000.parquet": outputs_table() for model in ("moshi", "x")}
    result = hub.download("outputs", "--model", "moshi", *flags)
    assert (result.returncode, files_of(tmp_path / "data/gametime-outputs")) == (0, UNPACKED), result.stderr


def test_parquet_outputs_under_a_root_are_unpacked_once(tmp_path):
    (tmp_path / "moshi").mkdir()
    (tmp_path / "moshi/test.parquet").write_bytes(outputs_table())
    assert [unpack_outputs(tmp_path) for _ in range(2)] == [0, 0]
    assert files_of(tmp_path) == UNPACKED | {"moshi/test.parquet": outputs_table()}
    (tmp_path / "moshi/cut.parquet").write_bytes(outputs_table()[:99])
    assert unpack_outputs(tmp_path) == 1


def test_a_streamed_prompt_keeps_its_words(hub, tmp_path):
    row = {"id": ["t/test/a.wav"], "audio_bytes": [b"x"], "text": ['One <sil="500ms"/> two'], "alignment": [None]}
    pyarrow.parquet.write_table(pyarrow.table(row), data := io.BytesIO())
    hub.repositories["gametime"] = {"basic/test.parquet": data.getvalue()}
    assert hub.download("prompts", "--limit", "1").returncode == 0
    one, two = read_alignment(tmp_path / "data/gametime/basic_instructions/alignments/t/a.jsonl").user
    assert (one.text, two.text, two.start_s - one.end_s) == ("One", "two", pytest.approx(0.5))


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "/escaped", "..\\escaped", "C:/escaped"])
def test_no_member_lands_outside_its_folder(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zipped({"fine": "", name: ""}))
    with pytest.raises(InputError, match="outside its folder"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out", Tally("download"))
    assert list(files_of(tmp_path)) == ["a.zip"]


def test_an_oversized_or_damaged_archive_is_refused(tmp_path, monkeypatch):
    (tmp_path / "a.zip").write_bytes(zipped({"a": "intact" * 20}).replace(b"intact", b"broken", 1))
    with pytest.raises(InputError, match="damaged"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out", Tally("download"))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out", Tally("download"))
    assert list(files_of(tmp_path)) == ["a.zip"]
