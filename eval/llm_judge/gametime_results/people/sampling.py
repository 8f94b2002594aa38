"""Which recordings people rate, under names that give nothing away."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from gametime_common.files.layout import Item
from gametime_common.made_from import audio_digest
from gametime_common.system.cache import digest_of
from gametime_common.tasks import prompt_id

TOKEN_LENGTH = 16


def token_of(recording: Item) -> str:
    """It can be made again from the recording, so no key has to be kept; and only from that, so a rater cannot."""
    return digest_of(f"rate/{recording.id}/{audio_digest(recording.sources)}".encode(errors="replace"))[:TOKEN_LENGTH]


def draw(recordings: Sequence[Item], per_family: int, seed: int) -> list[Item]:
    """So many of each family, shared evenly among its models and then among their sub-tasks, in a random order."""
    rng = random.Random(seed)
    strata: dict[tuple[str, str], dict[str, dict[str, list[Item]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for item in sorted(recordings, key=lambda item: (item.category, item.key, item.section.model)):
        strata[item.category, item.task.family][item.section.model][item.task.name].append(item)

    def in_turn(groups: list[list[Item]]) -> list[Item]:
        rng.shuffle(groups)
        return [item for item in chain(*zip_longest(*groups)) if item]

    def prompts_first(items: list[Item]) -> list[Item]:
        """A second sample of a prompt comes only after every prompt has had one."""
        samples = defaultdict(list)
        for item in rng.sample(items, len(items)):
            samples[prompt_id(item.key)].append(item)
        return in_turn(list(samples.values()))

    drawn = []
    for models in strata.values():
        drawn += in_turn([in_turn(list(map(prompts_first, tasks.values()))) for tasks in models.values()])[:per_family]
    return rng.sample(drawn, len(drawn))
