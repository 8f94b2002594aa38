"""The words on which the two models disagree, and what else each could be."""

from collections.abc import Sequence
from dataclasses import replace

from gametime_align.forced import SLACK_STEPS, Fit, LogProbabilities, Placed, own_reading
from gametime_align.spelling import Said, same_reading

# At one step: wav2vec2's own letter is four times as likely as the transcript's.
WRONG_LETTER_MISFIT = 1.4


def has_wrong_letter(candidate: Fit, word: Placed) -> bool:
    return bool(candidate.misfit[word.steps].max() > WRONG_LETTER_MISFIT)


def with_disputes(best: Fit, rivals: list[Fit], rare: frozenset[str]) -> Fit:
    """A word is unclear too where a rival transcript has another in its place.

    So is a rare one in which wav2vec2 hears another letter: Whisper coins "hepper" for a lone "pepper".
    """

    def disputed(word: Placed) -> Placed:
        others: list[Said] = []
        for rival in rivals:
            there = [
                w.said for w in rival.words if w.first <= word.last + SLACK_STEPS and w.last >= word.first - SLACK_STEPS
            ]
            if not any(same_reading(word.said, said) for said in there):
                others += there
        # wav2vec2 is no judge of whether a letter was said, only of which.
        misfits = word.unclear and not word.said.is_letter
        coined = word.said.letters in rare and has_wrong_letter(best, word)
        return replace(word, unclear=misfits or coined or bool(others), rivals=tuple(said.bare for said in others))

    return replace(best, words=list(map(disputed, best.words)))


def with_own_readings(words: Sequence[Placed], heard: LogProbabilities) -> list[Placed]:
    """What wav2vec2 hears in an unclear word is a rival to it, and so is another letter that it hears in a letter."""

    def completed(word: Placed) -> Placed:
        own = own_reading(heard[word.steps])
        other_letter = (
            word.said.is_letter and len(own) == 1 and own != word.said.bare.lower() and len(word.said.letters) == 1
        )
        if not word.unclear and not other_letter:
            return replace(word, rivals=())
        rivals = dict.fromkeys(text.lower() for text in (*word.rivals, own) if text)
        return replace(word, unclear=True, rivals=tuple(rivals))

    return list(map(completed, words))
