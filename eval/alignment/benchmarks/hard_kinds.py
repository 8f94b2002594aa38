"""Kinds of reply that recognisers get wrong, made anew from a seed in several voices, and how many come out right.

An amount must score as a right repeat. A drawn-out word must keep its edges, to within 100 ms drawn out as much.
Another language, music, noise over a sentence and a reply that the file cuts off must each get their warning.
A repeated word must be counted right.
"""

import argparse
import io
import random
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
from num2words import num2words

from gametime import Aligner, Alignment, grade
from gametime.suite import voices
from gametime.suite.voices import Track
from gametime_common.files.audio import Samples, resample
from gametime_judge.english.tokens import tokens_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from conditions import drawn_out, noise, sound_with_edges

SENTENCES = (
    "The museum had {} visitors last year.", "They planted {} trees along the river.", "The town is home to {} people.",
    "We drove {} miles that winter.", "The library owns {} books.", "Her company sold {} bicycles.",
)  # fmt: skip
PRICES = ("The new roof cost {}.", "He paid {} for it.", "The bill came to {} in the end.")
WORDS = "go yes stop blue apple window happy seven water tiger hello morning paper no dog red table banana cat sun"
# For each language, a count and three other things to say.
FOREIGN = {
    "fr": "un deux trois quatre cinq six sept huit|Bien sûr.|Il fait beau ce matin.|Je ne comprends pas la question.",
    "nl": "een twee drie vier vijf zes zeven acht|Natuurlijk.|Het is mooi weer vandaag.|Ik begrijp de vraag niet.",
    "sv": "ett två tre fyra fem sex sju åtta|Javisst.|Det är fint väder i dag.|Jag förstår inte frågan.",
    "de": "eins zwei drei vier fünf sechs sieben acht|Gerne.|Heute ist es schön.|Ich verstehe die Frage nicht.",
    "es": "uno dos tres cuatro cinco seis siete ocho|Claro.|Hoy hace buen tiempo.|No entiendo la pregunta.",
    "it": "uno due tre quattro cinque sei sette otto|Certo.|Oggi il tempo è bello.|Non capisco la domanda.",
    "pt": "um dois três quatro cinco seis sete oito|Claro.|Hoje o tempo está bom.|Não entendo a pergunta.",
    "pl": "jeden dwa trzy cztery pięć sześć siedem osiem|Oczywiście.|Dziś jest ładna pogoda.|Nie rozumiem pytania.",
}


class EspeakVoice:
    def __init__(self, name):
        self.name = name

    def say(self, text, pace=1):
        command = ["espeak-ng", "-v", self.name, "-s", str(round(150 * pace)), "--stdout", text]
        samples, rate = soundfile.read(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
        return sound_with_edges(text, resample(samples.astype(np.float32), rate, voices.RATE))


PIPER = [voices.PiperVoice(name) for name in voices.PIPER_VOICES]
VOICES = [*PIPER, EspeakVoice("en-us")]
# Piper's lone-word voice swallows "thousand" and "hundred", and its others say "win day" for a lone "window".
FIGURE_VOICES = [voice for voice in VOICES if voice.name != voices.LONE_WORD_VOICE]
LONE_WORD_VOICES = [voices.PiperVoice(voices.LONE_WORD_VOICE), EspeakVoice("en-us"), EspeakVoice("en-gb+f3")]


@dataclass(frozen=True)
class Case:
    said: str
    samples: Samples
    is_right: Callable[[Alignment], bool]


def sound_of(track):
    return track.samples(track.end_s + 1)


def amount(rng):
    if rng.random() < 0.3:
        dollars, cents = rng.randrange(2, 900), rng.choice([0, rng.randrange(10, 99)])
        frame, written = rng.choice(PRICES), f"${dollars}" + (f".{cents}" if cents else "")
        spoken = f"{num2words(dollars)} dollars" + (f" and {num2words(cents)} cents" if cents else "")
    else:
        number = rng.randrange(101, 999) * rng.choice([10, 100, 100, 1000]) + rng.choice([0, 0, rng.randrange(10)])
        frame, written, spoken = rng.choice(SENTENCES), f"{number:,}", num2words(number).replace(",", "")
        spoken = rng.choice([spoken, spoken.replace(" and ", " ")])
    said = frame.format(spoken)
    line = {"id": "a", "text": f"Repeat after me. {frame.format(rng.choice([written, spoken]))}"}
    voice = rng.choice(FIGURE_VOICES)
    track = Track().at(1, voice.say(said, rng.uniform(0.8, 1.1)))
    return Case(f"{voice.name}: {said}", sound_of(track), lambda found: (grade(found, line).score or 0) >= 4)


def drawn_out_words(rng):
    first, voice, slowness = rng.randrange(1, 12), rng.choice(VOICES), rng.uniform(2.5, 5)
    numbers = range(first, first + 5)
    track = Track().after(rng.uniform(0.6, 1.2), *(drawn_out(voice.say(num2words(n)), slowness) for n in numbers))

    def is_right(found):
        heard = tokens_of(found.agent)
        return len(heard) == len(track.placed) and all(
            max(abs(token.start_s - start_s), abs(token.end_s - start_s - sound.duration_s)) <= 0.1 * slowness
            for token, (start_s, sound) in zip(heard, track.placed, strict=True)
        )

    return Case(f"{voice.name}: {first} to {numbers[-1]}, {slowness:.1f} times as slow", sound_of(track), is_right)


def other_language(rng):
    code = rng.choice(list(FOREIGN))
    count, opening, *sentences = FOREIGN[code].split("|")
    first = rng.randrange(4)
    counted = ", ".join(count.split()[first : first + 5])
    said = rng.choice([counted, f"{opening} {counted}", *(f"{opening} {sentence}" for sentence in sentences)])
    voice = code + rng.choice(["", "+f3", "+m3", "+f4", "+m7"])
    samples = sound_of(Track().at(1, EspeakVoice(voice).say(said, rng.uniform(0.8, 1.1))))
    return Case(f"{voice}: {said}", samples, lambda found: found.language is not None)


def music(rng):
    length, seed = round(rng.uniform(3, 8) * voices.RATE), rng.randrange(2**16)
    tune = resample(noise("music", 2 * length, seed), voices.RATE, round(voices.RATE * rng.uniform(0.5, 2)))[:length]
    samples = np.pad(tune * np.float32(rng.uniform(3, 8)), voices.RATE)
    return Case("a tune", samples, lambda found: not found.agent and bool(found.sounds_s))


def repeats(rng):
    word, count = rng.choice(WORDS.split()), rng.randrange(3, 13)
    voice = rng.choice(LONE_WORD_VOICES)
    sounds = [voice.say(word, round(rng.uniform(0.9, 1.2), 1)) for _ in range(count)]
    track = Track().at(1, sounds[0]).after(rng.uniform(0.05, 0.6), *sounds[1:])
    return Case(
        f"{voice.name}: {word} {count} times", sound_of(track), lambda found: len(tokens_of(found.agent)) == count
    )


def _sentence(rng):
    said = rng.choice(SENTENCES).format(num2words(rng.randrange(20, 99)))
    return said, Track().at(1, rng.choice(PIPER).say(said))


def drowned(rng):
    said, track = _sentence(rng)
    samples, length = sound_of(track), round(rng.uniform(0.6, 1) * voices.RATE)
    start = round(rng.uniform(1.3, track.end_s - 1) * voices.RATE)
    samples[start : start + length] += np.float32(rng.uniform(8, 15)) * noise("hiss", length, rng.randrange(2**16))
    return Case(said, samples, lambda found: any("noise" in warning for warning in found.warnings))


def cut_off(rng):
    said, track = _sentence(rng)
    samples = sound_of(track)[: round(rng.uniform(1.6, track.end_s - 0.3) * voices.RATE)]
    return Case(said, samples, lambda found: found.cut_off)


KINDS = {kind.__name__: kind for kind in (amount, drawn_out_words, other_language, music, repeats, drowned, cut_off)}


def cases(kind, count, seed):
    return [KINDS[kind](random.Random(f"{kind}/{seed}/{index}")) for index in range(count)]


def failures(aligner, made):
    """The user says a few words first, by which a sound is judged loud."""
    prompt = Track().at(0.2, PIPER[0].say("Go ahead, please.")).samples(2)
    found = aligner.align([prompt] * len(made), [np.pad(case.samples, (len(prompt), 0)) for case in made], voices.RATE)
    return [(case, each) for case, each in zip(made, map(_from_reply, found), strict=True) if not case.is_right(each)]


def _from_reply(found):
    agent = [replace(word, start_s=word.start_s - 2, end_s=word.end_s - 2) for word in found.agent]
    return replace(found, user=(), agent=agent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help=", ".join(KINDS))
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model")
    parser.add_argument("--list", action="store_true", help="print each failure")
    args = parser.parse_args()
    aligner = Aligner(args.model)
    for kind in args.kinds:
        failed = failures(aligner, cases(kind, args.count, args.seed))
        print(f"{kind}: {args.count - len(failed)} of {args.count}", flush=True)
        for case, found in failed if args.list else ():
            print(f"  {case.said}: {' '.join(word.text for word in found.agent)} {list(found.warnings)}")
