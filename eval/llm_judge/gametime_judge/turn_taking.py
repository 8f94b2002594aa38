"""Whether the agent spoke when it was its turn."""

from collections.abc import Sequence
from math import inf

from gametime_common.asks import Content, Step, Timing
from gametime_common.files.scores import Rating
from gametime_common.tasks import TIMING_OF_FAMILY
from gametime_judge.checking import Checked
from gametime_judge.dialogue import Dialogue
from gametime_judge.families import FAMILIES, is_reactive
from gametime_judge.findings import Bands, banded
from gametime_judge.measurements import Measurements
from gametime_judge.turns import overlap_s, runs_s

REPLY_GAP_S: Bands = (1.2, 2.0, 4.0)
OVERLAP_S: Bands = (0.3, 1.0, 2.0)
# An agent that talks over this share of the prompt earns a 2 at most, whatever it does next.
MAX_TALKED_OVER_SHARE = 0.7


# The measures that say when to begin, and those that say whether the agent gave up the floor or kept it.
_OF_THE_START = ("wait", "silence", "lag")
_OF_THE_FLOOR = ("stop_delay_s", "acknowledgement", "resume_delay_s", "longer_gap_s")


def _measures_of(step: Step) -> set[str]:
    family = FAMILIES[step.timing.kind].limits if step.timing else ()
    return {limit.measure for limit in family} | {check.measure for check in step.checks}


def speaks_along(step: Step) -> bool:
    """Whether the step is timed by words of the prompt, so that the agent is to speak before that has ended."""
    return bool(step.after or step.with_) or "lag" in _measures_of(step)


def is_on_request(step: Step) -> bool:
    """Whether the step says when to begin."""
    return speaks_along(step) or not _measures_of(step).isdisjoint(_OF_THE_START)


def turn_taking(dialogue: Dialogue, measured: Measurements, checks: Sequence[Checked]) -> Rating:
    """`checks` are the first step's. In a reactive task it is the worse of the first turn and of the reaction."""
    first = _first_turn(dialogue, measured, checks)
    later = [each.finding for each in checks if each.limit.measure in _OF_THE_FLOOR]
    worst = min(later, default=None)
    return Rating(worst.score, worst.remark) if worst and first.score and worst.score < first.score else first


def _first_turn(dialogue: Dialogue, m: Measurements, checks: Sequence[Checked]) -> Rating:
    """The rating of how the agent began: by the wait that was asked for, else by its reply gap or overlap."""
    turns, ask = dialogue.turns, dialogue.ask
    # Without an ask, the sub-task's name still says whether the moment to speak was asked for.
    kind = TIMING_OF_FAMILY.get(dialogue.task.family)
    step = ask.every_step[0] if ask else Step(Content("open"), Timing(kind) if kind else None)
    if turns.later and not (ask and is_reactive(step.timing)):
        return Rating(None, "the user spoke again, so there is more than one turn to take")
    if not turns.prompt or turns.end_s is None:
        return Rating(None, "it is not known when the user spoke")
    # Where the agent is to speak along, the instruction alone is the user's turn.
    along_s = [*(ask.marks_s if ask else ()), *filter(None, dialogue.anchors_s)] if speaks_along(step) else []
    instruction = [token for token in turns.prompt if token.start_s < min(along_s, default=inf)]
    spoken_s = sum(end_s - start_s for start_s, end_s in runs_s(instruction))
    if spoken_s and (share := (overlap_s(instruction, turns.agent) or 0) / spoken_s) >= MAX_TALKED_OVER_SHARE:
        return Rating(2, f"talked over {share:.0%} of the prompt")
    if is_on_request(step) and not ask:
        return Rating(None, f"not sure when the agent should speak: {dialogue.unread}")
    if m.reply_gap_s is None:
        return Rating(1, "only greeted, and never replied" if turns.agent else "never replied")
    if is_on_request(step):
        # Waiting or overlapping on request is good turn taking.
        if m.task_start_s is None:
            return Rating(2, "spoke, but not on its turn at the task")
        of_the_start = (
            each.finding for each in checks if each.limit.measure in (*_OF_THE_START, "quiet", "talk", "sound")
        )
        worst = min(of_the_start, key=lambda finding: finding.score, default=None)
        return Rating(worst.score, worst.remark) if worst else Rating(5, "spoke at the word that it was to")
    if m.reply_gap_s >= 0:
        return Rating(banded(m.reply_gap_s, REPLY_GAP_S), f"replied after {m.reply_gap_s:.1f} s")
    if turns.reply[-1].end_s <= turns.end_s:
        return Rating(2, "spoke only before the user had finished")
    both_s = overlap_s(turns.prompt, turns.reply) or 0
    score = min(banded(both_s, OVERLAP_S), 5 if -m.reply_gap_s <= OVERLAP_S[0] else 4)
    remark = f"began {-m.reply_gap_s:.1f} s before the user finished, overlapping for {both_s:.1f} s"
    return Rating(score, remark)
