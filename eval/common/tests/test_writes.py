import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from scripted import files_of

from gametime_common.errors import SetupError
from gametime_common.system.writes import write_whole


def test_the_draft_of_a_killed_run_is_taken_over(tmp_path):
    (tmp_path / ".a.json.part").write_text("half of a much longer file")
    write_whole(tmp_path / "a.json", "whole")
    assert files_of(tmp_path) == {"a.json": b"whole"}


def test_writers_of_one_file_never_mix(tmp_path):
    contents = [bytes([k]) * 100_000 * k for k in range(1, 9)]

    def write_and_read(content):
        write_whole(tmp_path / "a", content)
        return (tmp_path / "a").read_bytes()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_and_read, contents * 5)) <= set(contents)
    assert list(files_of(tmp_path)) == ["a"]


@pytest.mark.parametrize(("number", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path, monkeypatch, number, cause):
    def fail(_descriptor):
        raise OSError(number, os.strerror(number))

    write_whole(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(SetupError, match=cause):
        write_whole(tmp_path / "a", "new")
    assert files_of(tmp_path) == {"a": b"old"}
