"""Rule scores may move only with the rubric's name. After raising that, pin anew: python test_pinned_scores.py"""

import json
import sys
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "common/tests"))
from scripted import SUB_TASKS, dialogue

from gametime import score_by_rule
from gametime_results.labelled import read_labelled

PINNED = Path(__file__).with_name("pinned_scores.json")
AGENTS = ("oracle", "chatty", "late", "hurried", "off-beat", "silent", "wrong", "begging")


def digits(alignment, task):
    """Turn taking and instruction following; "-" is an abstention."""
    score = score_by_rule(alignment, task)
    return "".join(str(rating.score or "-") for rating in (score.turn_taking, score.instruction_following))


def todays_scores():
    found = {"rubric": score_by_rule(dialogue(SUB_TASKS[0]).alignment()).judge["rubric"]}
    for task in SUB_TASKS:
        made = [dialogue(task, agent, index) for index, agent in enumerate(AGENTS)]
        found[f"{task}, parsed"] = " ".join(digits(each.alignment(), task) for each in made)
        found[f"{task}, exact"] = " ".join(digits(replace(each.alignment(), prompt=each.prompt), task) for each in made)
    free = read_labelled(PINNED.parent / "dialogues/natural.jsonl")
    for task in dict.fromkeys(row.task for row in free):
        alignments = [row.alignment() for row in free if row.task == task]
        found[f"{task}, free"] = " ".join(digits(alignment, task) for alignment in alignments)
        found[f"{task}, free and unnamed"] = " ".join(digits(alignment, "") for alignment in alignments)
    return found


def test_rule_scores_move_only_with_the_rubrics_name():
    assert todays_scores() == json.loads(PINNED.read_text())


if __name__ == "__main__":
    today, pinned = todays_scores(), json.loads(PINNED.read_text())
    if today["rubric"] == pinned["rubric"] and any(today[key] != pinned[key] for key in today.keys() & pinned.keys()):
        sys.exit(
            f"Scores have moved, and the rubric is still {pinned['rubric']}. Raise it in gametime_judge/judges.py."
        )
    PINNED.write_text(json.dumps(today, indent=0) + "\n")
