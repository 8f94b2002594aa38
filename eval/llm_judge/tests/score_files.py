"""Score files to make tables of."""

import json

from gametime_common.files.scores import CRITERIA


def put(root, model, task, scores, category="basic", judge=None):
    """Scores in the release's barest form: (turn taking, appropriateness, following) = (1, 2, score)."""
    for index, score in enumerate(scores):
        path = root / model / f"{category}_instructions/scores/{task}/test/{task}-{index:02}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(dict(zip(CRITERIA, (1, 2, score), strict=True)) | {"judge": {"name": judge}}))


def cells(gametime, root, *flags):
    return {
        (c["model"], c.get("task", c["family"])): c
        for c in json.loads(gametime("scores", root, "--format", "json", *flags).out)
    }
