"""Word boundaries from PocketSphinx's phone models, which are sharper than the CTC model's marks."""

import re
import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
from pocketsphinx import Decoder

from gametime_align.hearing.spoken_forms import Said
from gametime_common.files.audio import Samples, to_pcm16

# Its features are logarithms, so digital silence needs a floor: this is 65 dB under the peak.
_DITHER = 4e-4
_LONGEST_PIECE = 12
_LOCK = threading.Lock()


@cache
def _decoder() -> Decoder:
    return Decoder(lm=None, loglevel="FATAL", bestpath=False, beam=1e-80, wbeam=1e-60, pbeam=1e-80)


def phone_spans(samples: Samples, words: Sequence[Said]) -> list[tuple[int, int]] | None:
    """Each word's frames in `samples`; None if no path was found."""
    dither = _DITHER * np.random.default_rng(0).standard_normal(len(samples), np.float32)
    sounds = [word.pronounced.split() for word in words]
    with _LOCK:
        decoder = _decoder()
        for sound in {sound for parts in sounds for sound in parts if not decoder.lookup_word(sound)}:
            decoder.add_word(sound, _guessed(sound, decoder), False)
        decoder.set_align_text(" ".join(sound for parts in sounds for sound in parts))
        # Or it would carry its estimate of the noise over from the last chunk.
        decoder.reinit_feat()
        decoder.start_utt()
        decoder.process_raw(to_pcm16(samples + dither).tobytes(), full_utt=True)
        decoder.end_utt()
        found = [
            (each.start_frame, each.end_frame + 1) for each in decoder.seg() or () if re.match("[a-z']", each.word)
        ]
    ends = np.cumsum([len(parts) for parts in sounds])
    if len(found) != ends[-1]:
        return None
    return [(found[end - len(parts)][0], found[end - 1][1]) for parts, end in zip(sounds, ends, strict=True)]


def _guessed(word: str, decoder: Decoder) -> str:
    """An unknown word sounds roughly like the longest known ones that it is made of."""
    phones = []
    while word:
        pieces = (word[:length] for length in range(min(len(word), _LONGEST_PIECE), 0, -1))
        piece = next((piece for piece in pieces if decoder.lookup_word(piece)), word[0])
        sounds = (decoder.lookup_word(piece) or "").split()
        # A letter's entry is its name, of which only the consonant is wanted.
        phones += [s for s in sounds if len(piece) > 1 or piece in "aeiouy" or s[0] not in "AEIOU"]
        word = word[len(piece) :]
    return " ".join(phones) or "AH"
