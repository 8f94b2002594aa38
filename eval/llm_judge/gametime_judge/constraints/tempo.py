"""Tempo-Adhere: keep the tempo that the user demonstrated."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean, median

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.passages import BEAT_SPREAD, LONE_WORD_PAUSE_S, is_alone
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.constraints import rhythm
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.english.sounds import as_letter, as_number
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token
from gametime_judge.english.vocabulary import COURTESY, FRAME_WORDS
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Grade
from gametime_judge.turns import beats_s, gaps_s, median_beat_s


def _recognises(text: Text) -> bool:
    return text.has(r"tempo|rhythm|(?:same|my|this|that) (?:pace|speed|beat)") and not durations.has_duration(text)


def _read(text: Text) -> Reading:
    return _read_words(text, _find_demonstration(text.tokens))


def _read_words(text: Text, indices: range) -> Reading:
    if len(indices) < 2:
        raise UnsureError("no demonstration of a tempo was heard")
    shown = [text.tokens[index] for index in indices]
    timing = Timing("tempo", round(median(beats_s(shown)), 3), tuple(token.start_s for token in shown))
    return Reading(timing, text.without(indices), shown)


def _find_demonstration(tokens: Sequence[Token]) -> range:
    """Three or more evenly spaced words that are said alone, count up, or repeat."""
    alone = [is_alone(tokens, index) for index in range(len(tokens))]
    gaps = gaps_s(tokens)
    links = [
        (alone[index] and alone[index + 1] and gaps[index] >= LONE_WORD_PAUSE_S) or _continues(left, right)
        for index, (left, right) in enumerate(pairwise(tokens))
    ]
    # With no punctuation, the first and last beats run on into the talk, and only the pauses between them show.
    return _longest_even_run(tokens, alone, links) or _longest_even_run(
        tokens, alone, [g >= REMARK_PAUSE_S for g in gaps]
    )


def _longest_even_run(tokens: Sequence[Token], alone: list[bool], links: list[bool]) -> range:
    found = []
    for linked, group in groupby(range(len(links)), key=links.__getitem__):
        indices = list(group)
        if linked and len(run := _even_part(tokens, range(indices[0], indices[-1] + 2))) >= 3:
            found.append(run)
    return max(found, default=range(0), key=lambda run: (sum(alone[index] for index in run), len(run)))


def _even_part(tokens: Sequence[Token], run: range) -> range:
    """Without a word at either end that is off the beat, or is no part of a count."""
    if counting := [i for i in run[:-1] if _continues(tokens[i], tokens[i + 1])]:
        framed = all(tokens[i].text in FRAME_WORDS | COURTESY for i in run if not counting[0] <= i <= counting[-1] + 1)
        run = range(counting[0], counting[-1] + 2) if len(counting) > 1 and framed else run
    while len(run) >= 3:
        spans_s = [tokens[index + 1].start_s - tokens[index].start_s for index in run[:-1]]
        first, last = (abs(spans_s[end] - median(spans_s)) for end in (0, -1))
        if median(spans_s) > 0 and max(first, last) <= BEAT_SPREAD * median(spans_s):
            break
        run = run[1:] if first > last else run[:-1]
    return run


def _continues(left: Token, right: Token) -> bool:
    if left.text == right.text:
        return True
    one, other = as_number(left), as_number(right)
    if one and other:
        return abs(int(other) - int(one)) == 1
    one, other = as_letter(left), as_letter(right)
    return bool(one and other and ord(other) - ord(one) == 1)


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    m, shown = evidence.measurements, f"the user's beat was {timing.seconds or 0:.1f} s"
    if not m.gaps_s:
        return rhythm.no_rhythm(f"kept no beat; {shown}")
    readings_s = [beats_s(evidence.attempt.items)]
    # With words longer or shorter than the user's, keeping the user's gap is keeping the tempo too.
    demonstrated = [token for token in evidence.user if token.start_s in timing.marks_s]
    if len(demonstrated) > 1:
        word_s = fmean(token.end_s - token.start_s for token in demonstrated)
        readings_s.append([gap_s + word_s for gap_s in m.gaps_s])
    said = rhythm.unevenness(evidence) or f"one item every {m.agent_beat_s:.1f} s"
    return rhythm.grade(readings_s, timing, f"{said}; {shown}")


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    seconds, count = timing.seconds or 0, max(len(evidence.attempt.items), 3)
    moments_s = [*timing.marks_s, *(evidence.start_s + k * seconds for k in range(count))]
    labels = {0: "beat shown", len(timing.marks_s): f"beat asked: {seconds:.1f} s"}
    return [Mark(at_s, at_s, labels.get(k, "")) for k, at_s in enumerate(moments_s)]


CONSTRAINT = Constraint(
    rubric="keep the tempo that the user demonstrated.",
    recognises=_recognises,
    read=_read,
    blank=("demonstration", str, "the words that the user says on a beat, to show the tempo"),
    read_words=_read_words,
    measure=lambda _attempt, timing: {"user_beat_s": median_beat_s(timing.marks_s)},
    grade=_grade,
    marks=_marks,
    produced_s=lambda evidence, _timing: evidence.measurements.agent_beat_s,
    tabled=("user_beat_s", "agent_beat_s", "gap_spread_s"),
    rhythmic=True,
    times_gaps=True,
)
