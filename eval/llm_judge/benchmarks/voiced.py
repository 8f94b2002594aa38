"""How many verdicts by rule are wrong from audio: python voiced.py [--model NAME] [SET ...]

The held-out dialogues are spoken by Piper's voices and aligned. A voice has its own pace, so a dialogue counts only if
its label still holds for the words as they were placed. Each is graded twice: by the prompt as it was heard, and by its
true words, as with --prompts.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace

from verdicts import cases, outcome, summary

from gametime import Aligner, Alignment, GameTimeError, grade
from gametime.suite import voices


def voiced(script, start_s, name):
    """`|1.5|` in the script is a silence, and `|@7|` lasts until 7 s."""
    track, at_s = voices.Track(), start_s
    for index, part in enumerate(part.strip() for part in script.split("|")):
        if index % 2:
            at_s = max(float(part[1:]), track.end_s) if part[0] == "@" else at_s + float(part)
        elif any(map(str.isalnum, part)):
            speaker, text = (name, part) if " " in part else (voices.LONE_WORD_VOICE, part.strip(".,!?"))
            at_s = track.at(at_s, voices.PiperVoice(speaker).say(text)).end_s
    return track


def score_of(heard, prompt):
    try:
        return grade(heard, prompt).score
    except GameTimeError:  # The prompt was too badly heard to be known.
        return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["chatty", "stated"])
    parser.add_argument("--model", help="as for `gametime align`")
    args = parser.parse_args()
    aligner, rng = Aligner(args.model), random.Random(0)
    for name in args.sets:
        by_ear, by_prompt = Counter(), Counter()
        for _, prompt, row in cases(name):
            if not (row["user"] + row["agent"]).isascii():  # The voices speak only English.
                continue
            users, agents = rng.sample(voices.PIPER_VOICES, 2)
            try:
                user = voiced(row["user"], 0.5, users)
                agent = voiced(row["agent"], user.end_s + row["gap"], agents)
            except GameTimeError:  # The voice cannot say one of its words.
                continue
            if outcome(grade(Alignment(user.words(), agent.words()), prompt).score, row["verdict"]) == "right":
                length_s = max(user.end_s, agent.end_s) + 2
                heard = aligner.align(user.samples(length_s), agent.samples(length_s), voices.RATE)
                by_ear[outcome(score_of(heard, prompt), row["verdict"])] += 1
                by_prompt[outcome(score_of(replace(heard, prompt_words=user.words()), prompt), row["verdict"])] += 1
        print(summary(name, by_ear), summary(f"{name}, with its prompts", by_prompt), sep="\n", flush=True)
