from scripted import files_of, write_model
from stand_in_judge import completion, serving, verdict


def test_a_dry_run_writes_nothing_and_says_what_the_run_then_does(tmp_path, gametime):
    write_model(tmp_path, tasks=["1-a-Sequence-Number"], per_task=5)
    status, reply = completion(verdict())
    with serving(lambda _body: (status, reply | {"usage": {"prompt_tokens": 1500, "completion_tokens": 40}})) as server:
        assert "5 requests: 7,500 tokens in, 200 tokens out" in gametime("judge", tmp_path, "--url", server.url).err
        scores, alignments = sorted(tmp_path.rglob("*.json")), sorted(tmp_path.rglob("*.jsonl"))
        scores[0].unlink()
        scores[1].write_text('{"instruction_following": 3}')
        alignments[2].write_text("[]\n[]")
        before, server.requests = files_of(tmp_path), []
        out = gametime("run", tmp_path, "--url", server.url, "--dry-run").out
        assert (files_of(tmp_path), server.requests) == (before, [])
        assert "scores/: 2 to do, 2 to skip, 1 to keep." in out and "Requests: 2," in out
        assert all(why in out for why in ("there is none yet", "its input has changed", "with other settings"))
        gametime("run", tmp_path, "--url", server.url)
        assert len(server.requests) == 2


def test_recordings_count_towards_the_requests_before_they_are_aligned_and_the_judge_is_up(tmp_path, gametime):
    write_model(tmp_path, tasks=["1-a-Sequence-Number"], per_task=3, audio=True)
    for path in tmp_path.rglob("*.jsonl"):
        path.unlink()
    with serving() as server:
        pass
    result = gametime("run", tmp_path, "--url", server.url, "--dry-run", "--limit", 2)
    assert (result.code, "align: 2 to do" in result.out, "Requests: 2," in result.out) == (0, True, True)
