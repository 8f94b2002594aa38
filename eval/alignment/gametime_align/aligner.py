"""The default aligner: from two channels of audio to two transcripts."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np

from gametime_align.batching import Batcher
from gametime_align.clips import Clip, LetterModel, Listening, Text, Transcript
from gametime_align.leak import without_leak
from gametime_align.listening import listen
from gametime_align.parts import LONGEST_PART, joined, parts_of
from gametime_align.settings import RATE, Settings, cpu_workers
from gametime_align.speech import find_speech, without_offset
from gametime_common.audio import Samples
from gametime_common.errors import InputError
from gametime_common.json_files import as_record
from gametime_common.memory import recall, remember

# Recordings in hand at once: enough to keep the device busy, few enough to be saved soon.
CUDA_BATCH, CPU_FILES = 16, 8


class Aligner:
    """`model_id` names the very weights, so that remembered prompts are never reused across models."""

    def __init__(
        self,
        settings: Settings,
        whisper: Callable[[Sequence[Clip]], list[list[Text]]],
        letters: LetterModel,
        model_id: str,
    ) -> None:
        self.files_at_once = CUDA_BATCH if settings.on_cuda else CPU_FILES
        self._batcher = Batcher(whisper, CUDA_BATCH if settings.on_cuda else 1, cpu_workers())
        self._letters = letters
        # The full window costs a GPU little, and is the one that Whisper was trained on.
        self._short_first = not settings.on_cuda
        self._identity = f"{settings.provenance}{model_id}".encode()

    def transcribe(
        self, dialogues: Sequence[tuple[Samples, Samples]], prompts: Sequence[str] = ()
    ) -> list[tuple[Transcript, Transcript]]:
        given = list(zip(dialogues, [*prompts, *[""] * (len(dialogues) - len(prompts))], strict=True))
        short = iter(self._together([each for each in given if len(each[0][1]) <= LONGEST_PART]))
        return [next(short) if len(agent) <= LONGEST_PART else self._in_parts(user, agent) for user, agent in dialogues]

    def _in_parts(self, user: Samples, agent: Samples) -> tuple[Transcript, Transcript]:
        heard = [
            self._together([((user[part], agent[part]), "")], part.start / RATE)[0] for part in parts_of(user, agent)
        ]
        return joined([each[0] for each in heard]), joined([each[1] for each in heard])

    def _together(
        self, given: Sequence[tuple[tuple[Samples, Samples], str]], start_s: float = 0
    ) -> list[tuple[Transcript, Transcript]]:
        users: dict[str, Transcript | None] = {}
        keys, agents, new_users = [], [], {}
        for (prompt, agent), known in zip(
            self._batcher.each(_separated, [each[0] for each in given]), (each[1] for each in given), strict=True
        ):
            keys.append(
                key := hashlib.sha256(self._identity + repr((known, start_s)).encode() + prompt.tobytes()).hexdigest()
            )
            if key not in users:
                users[key] = _remembered(key)
                if users[key] is None:
                    new_users[key] = self._listen(prompt, start_s, known)
            agents.append(self._listen(agent, start_s))
        transcripts = self._batcher.run([*agents, *new_users.values()])
        for key, transcript in zip(new_users, transcripts[len(agents) :], strict=True):
            users[key] = transcript
            remember("prompts", key, asdict(transcript))
        return [(users[key] or Transcript(), agent) for key, agent in zip(keys, transcripts, strict=False)]

    def _listen(self, samples: Samples, start_s: float, known: str = "") -> Listening[Transcript]:
        return (
            yield from listen(replace(find_speech(samples), start_s=start_s), self._letters, self._short_first, known)
        )


def _separated(channels: tuple[Samples, Samples]) -> tuple[Samples, Samples]:
    user, agent = map(without_offset, channels)
    # Every model hears the same prompt, followed by as much silence as its reply takes.
    return np.trim_zeros(without_leak(user, agent), "b"), without_leak(agent, user)


def _remembered(key: str) -> Transcript | None:
    with suppress(InputError):
        return as_record(Transcript, recall("prompts", key), "the cache")
    return None
