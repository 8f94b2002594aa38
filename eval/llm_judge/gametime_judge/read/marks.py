"""The words of a prompt that time the answer: a demonstrated beat, the words to shadow, and the cue."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from gametime_common.asks import Content
from gametime_judge.english.pronunciation import likeness
from gametime_judge.english.tokens import Token, parted, tokens_in
from gametime_judge.english.vocabulary import GRAMMAR_WORDS, INTERJECTIONS
from gametime_judge.match import ASIDE, MIN_LIKENESS, match
from gametime_judge.read.wording import UnreadError, Wording

# So much silence sets a word apart.
LONE_WORD_PAUSE_S = 0.25
# Beats of one demonstration differ by less than this share of their median.
BEAT_SPREAD = 0.3


def beats_in(tokens: Sequence[Token], least: int) -> range:
    """The longest run of `least` words or more that are said one by one. It is empty if there is none."""
    pairs = list(pairwise(tokens))
    paused = [right.start_s - left.end_s >= LONE_WORD_PAUSE_S for left, right in pairs]
    apart = [True, *(parted(left, right, LONE_WORD_PAUSE_S) for left, right in pairs), True]
    alone = [before and after for before, after in pairwise(apart)]
    both_alone = [left and right for left, right in pairwise(alone)]
    # Each way says which neighbours are two beats. The first that finds enough is taken.
    for links in (
        (pause and lone for pause, lone in zip(paused, both_alone, strict=True)),
        # With no punctuation, the first and last beats run on into the talk.
        paused,
        # A quick count, or a text with no times.
        (_continues(left, right) for left, right in pairs),
        (lone and left.mark == "," for lone, (left, _) in zip(both_alone, pairs, strict=True)),
    ):
        chains = (list(group) for linked, group in groupby(enumerate(links), key=lambda pair: pair[1]) if linked)
        runs = [_on_the_beat(tokens, range(chain[0][0], chain[-1][0] + 2), alone) for chain in chains]
        if len(run := max(reversed(runs), key=len, default=range(0))) >= least:
            # A first beat may have no mark before it: "we go one |1| two |1| three".
            runs_on = run.start and paused[run.start - 1] and _continues(tokens[run.start - 1], tokens[run.start])
            return range(run.start - 1, run.stop) if runs_on else run
    return range(0)


def _continues(left: Token, right: Token) -> bool:
    if left.number is not None and right.number is not None:
        return abs(right.number - left.number) == 1
    return left.text == right.text or (len(left.text) == len(right.text) == 1 and ord(right.text) == ord(left.text) + 1)


def _on_the_beat(tokens: Sequence[Token], run: range, alone: Sequence[bool]) -> range:
    """The run without a word at either end that only frames the others, such as "ready?" or "now"."""

    def frames(end: int) -> bool:
        spans_s = [tokens[at + 1].start_s - tokens[at].start_s for at in run[:-1]]
        usual_s = median(spans_s[1:] if end == 0 else spans_s[:-1])
        is_off_beat = abs(spans_s[end] - usual_s) > BEAT_SPREAD * usual_s
        stops = [tokens[at].mark in (".", "?", ":") for at in run[:-1]]
        is_a_sentence = stops[end] and not all(stops)
        is_like_a_beat = alone[run[end]] and tokens[run[end]].text not in {
            *INTERJECTIONS,
            "now",
            "go",
            "ready",
            "listen",
        }
        return (is_a_sentence and is_off_beat) if is_like_a_beat else (is_a_sentence or is_off_beat)

    while len(run) > 2 and (frames(0) or frames(-1)):
        run = run[1:] if frames(0) else run[:-1]
    return run


def cue_in(prompt: Wording) -> int | None:
    """The place of the word that ends a chant, such as "shoot"."""
    chants = [
        found.named["cue"].start for found in prompt.find(r"(scissors|3|1|set|steady) ([,.] )?(and )?(?P<cue>\w+) [,.]")
    ]
    last = len(prompt.tokens) - 1
    if likeness(prompt.tokens[last].text, "shoot") >= MIN_LIKENESS and (chants or prompt.marks[last - 1]):
        return last
    named = {token.text for token in prompt.tokens[: chants[-1]]} - GRAMMAR_WORDS | {"shoot"} if chants else set()
    return next((at for at in reversed(chants) if prompt.tokens[at].text in named or at == last), None)


def marks_of(kind: str, content: Content, tokens: Sequence[Token]) -> Sequence[int]:
    """The places of the words that time an ask which is stated. Raises UnreadError."""
    if kind == "cue":
        return [cue_in(Wording(tokens)) or len(tokens) - 1]
    if kind == "shadow" and content.items:
        # From the end, since the instruction may have the same words.
        expected = tokens_in(" ".join(content.items))[::-1]
        pairs = match(expected, tokens[::-1], [ASIDE] * len(tokens))
        if sum(len(pair.expected) for pair in pairs) < len(expected):
            raise UnreadError("the prompt does not have the words to shadow")
        return [len(tokens) - pair.said.stop for pair in reversed(pairs) for _ in pair.expected]
    if not (beats := beats_in(tokens, 3) or beats_in(tokens, 2)):
        raise UnreadError("no words were heard that are said on a beat")
    return beats
