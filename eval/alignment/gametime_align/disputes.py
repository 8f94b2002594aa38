"""The words on which the two models disagree."""

from dataclasses import replace

from gametime_align.forced import SLACK_STEPS, Fit, Placed
from gametime_align.spelling import same_reading

# At one step: wav2vec2's own letter is four times as likely as the transcript's.
WRONG_LETTER_MISFIT = 1.4


def has_wrong_letter(candidate: Fit, word: Placed) -> bool:
    return bool(candidate.misfit[word.steps].max() > WRONG_LETTER_MISFIT)


def with_disputes(best: Fit, rivals: list[Fit], rare: frozenset[str]) -> Fit:
    """A word is unclear too where a rival transcript has another in its place.

    So is a rare one in which wav2vec2 hears another letter: Whisper coins "hepper" for a lone "pepper".
    """

    def disputed(word: Placed) -> bool:
        if word.said.letters in rare and has_wrong_letter(best, word):
            return True
        places = (
            [w for w in rival.words if w.first <= word.last + SLACK_STEPS and w.last >= word.first - SLACK_STEPS]
            for rival in rivals
        )
        return any(there and not any(same_reading(word.said, w.said) for w in there) for there in places)

    return replace(best, words=[replace(word, unclear=word.unclear or disputed(word)) for word in best.words])
