"""What the words alone do not show of a recording: sound that is no speech, a loop, or channels that are one mix."""

from collections.abc import Sequence

import numpy as np

from gametime_align.frames import FRAME, FRAME_S, below, runs
from gametime_align.settings import RATE
from gametime_common.files.audio import Samples
from gametime_common.words import Word

# Sound is loud if it is within this of the dialogue's speech, and lasts so long; shorter dips do not end it.
LOUD_DB, MIN_SOUND_S, _BRIDGED_FRAMES = 15, 1.0, 30
# A word's own sound may reach this far past its edges.
_WORD_MARGIN_FRAMES = 25
# A phrase of up to so many words, said so often in a row. No task asks for more repeats than 20.
_LONGEST_PHRASE, MIN_LOOP_WORDS, MIN_LOOP_TURNS = 12, 24, 4
# Two speakers' channels hardly correlate, even with a leak. Two mixes of both do.
MAX_CORRELATION = 0.9


def wordless_sounds(
    agent: Samples, agent_words: Sequence[Word], user: Samples, user_words: Sequence[Word]
) -> list[tuple[float, float]]:
    """The start and end of each loud sound on the agent's channel that is neither its speech nor the user's leak."""
    power, other = _power(agent), _power(user)
    own, theirs = _worded(agent_words, len(power)), _worded(user_words, len(power))
    speech = np.concatenate([power[own], other[theirs]])
    if not len(speech):
        return []
    # The upper quartile, since the margins are silence.
    loud = (power > np.percentile(speech, 75) * below(LOUD_DB)) & ~own & ~(theirs & (power < other))
    spans = [(start, end) for start, end in runs(loud, _BRIDGED_FRAMES) if (end - start) * FRAME_S >= MIN_SOUND_S]
    return [
        (round(start * FRAME_S, 2), round(end * FRAME_S, 2)) for start, end in spans if loud[start:end].mean() > 0.5
    ]


def _power(samples: Samples) -> Samples:
    return np.asarray(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1))


def _worded(words: Sequence[Word], frames: int) -> "np.ndarray[tuple[int], np.dtype[np.bool_]]":
    mask = np.zeros(frames, bool)
    for word in words:
        mask[
            max(round(word.start_s / FRAME_S) - _WORD_MARGIN_FRAMES, 0) : round(word.end_s / FRAME_S)
            + _WORD_MARGIN_FRAMES
        ] = True
    return mask


def loop_warning(words: Sequence[Word]) -> str | None:
    texts = np.array([word.text.lower().strip(".,?!") for word in words])
    for length in range(1, min(_LONGEST_PHRASE + 1, len(texts))):
        for start, stop in runs(texts[length:] == texts[:-length]):
            if stop + length - start >= max(MIN_LOOP_WORDS, MIN_LOOP_TURNS * length):
                phrase, span = (
                    " ".join(texts[start : start + length]),
                    f"{words[start].start_s:.1f} to {words[stop + length - 1].end_s:.1f} s",
                )
                return f"loops on {phrase!r} from {span}, where repeats may be miscounted"
    return None


def is_one_mix(user: Samples, agent: Samples) -> bool:
    """Whether both speakers are on both channels. A leak is soft, so there one channel is always much the louder."""
    if len(user) < RATE or not (user.any() and agent.any()):
        return False
    # From dot products, which copy nothing: an hour's recording is 460 MB.
    offsets = float(user.mean()), float(agent.mean())
    own, other, shared = (
        float((user, agent)[a] @ (user, agent)[b]) / len(user) - offsets[a] * offsets[b]
        for a, b in ((0, 0), (1, 1), (0, 1))
    )
    return min(own, other) > max(own, other) / 4 > 0 and shared**2 > MAX_CORRELATION**2 * own * other
