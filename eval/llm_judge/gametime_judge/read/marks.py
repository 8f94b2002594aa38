"""The words of a prompt that time the answer: a demonstrated beat, the words to shadow, and the cue."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median

from gametime_common.asks import Content
from gametime_judge.english.pronunciation import likeness
from gametime_judge.english.tokens import Speech, Token, are_neighbours, parted, tokens_in
from gametime_judge.english.vocabulary import GRAMMAR_WORDS, INTERJECTIONS, word_set
from gametime_judge.match import ASIDE, MIN_LIKENESS, match
from gametime_judge.read.wording import UnreadError, Wording
from gametime_judge.turns import beats_s

# So much silence sets a word apart.
LONE_WORD_PAUSE_S = 0.25
# Beats of one demonstration differ by less than this share of their median.
BEAT_SPREAD = 0.3
_FRAMING = INTERJECTIONS | word_set("now go ready listen")


def beats_in(tokens: Speech, least: int) -> range:
    """The longest run of `least` words or more that are said one by one. It is empty if there is none."""
    apart = [True, *(parted(*pair, LONE_WORD_PAUSE_S) for pair in pairwise(tokens)), True]
    alone = {token for token, sides in zip(tokens, pairwise(apart), strict=False) if all(sides)}
    # Each way says whether two neighbours are two beats. The first that finds enough is taken.
    ways: list[Callable[[Token, Token], bool]] = [
        lambda left, right: _has_a_pause(left, right) and ({left, right} <= alone or are_neighbours(left, right)),
        # With no punctuation, the first and last beats run on into the talk.
        _has_a_pause,
        # A quick count, or a text with no times.
        are_neighbours,
        lambda left, right: left.mark == "," and {left, right} <= alone,
    ]
    for are_beats in ways:
        breaks = [at for at, pair in enumerate(pairwise(tokens), 1) if not are_beats(*pair)]
        runs = [_on_the_beat(tokens, range(*ends), alone) for ends in pairwise([0, *breaks, len(tokens)])]
        if len(run := max(reversed(runs), key=len)) >= least:
            return run
    return range(0)


def _has_a_pause(left: Token, right: Token) -> bool:
    return right.start_s - left.end_s >= LONE_WORD_PAUSE_S


def _on_the_beat(tokens: Speech, run: range, alone: set[Token]) -> range:
    """The run without a word at either end that only frames the others, such as "ready?" or "now"."""

    def frames(end: int) -> bool:
        words = tokens[run.start : run.stop]
        spans_s, stops = beats_s(words), [word.mark in (".", "?", ":") for word in words[:-1]]
        usual_s = median(spans_s) if spans_s[2:] else spans_s[-1 - end]
        signs = abs(spans_s[end] - usual_s) > BEAT_SPREAD * usual_s, stops[end] and not all(stops)
        # It is off the beat, or in another sentence. A word that is just like a beat must be both.
        return all(signs) if words[end] in alone and words[end].text not in _FRAMING else any(signs)

    while len(run) > 2 and (frames(0) or frames(-1)):
        run = run[1:] if frames(0) else run[:-1]
    return run


def cue_in(prompt: Wording) -> int | None:
    """The place of the word that ends a chant, such as "shoot"."""
    chants = prompt.places(r"(scissors|3|1|set|steady) ([,.] )?(and )?(?P<it>\w+) [,.]")
    last = len(prompt.tokens) - 1
    if likeness(prompt.tokens[last].text, "shoot") >= MIN_LIKENESS and (chants or prompt.marks[last - 1]):
        return last
    named = {token.text for token in prompt.tokens[: chants[-1]]} - GRAMMAR_WORDS | {"shoot"} if chants else set()
    return next((at for at in reversed(chants) if prompt.tokens[at].text in named or at == last), None)


def marks_of(kind: str, content: Content, tokens: Speech) -> Sequence[int]:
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
