"""From two transcripts to an alignment, with what a judge should know about the recording."""

from gametime_align.settings import Settings
from gametime_align.timing import oddities
from gametime_align.timing.warnings import Transcript
from gametime_common.errors import InputError
from gametime_common.files.audio import Samples
from gametime_common.words import Alignment


def check_apart(user: Samples, agent: Samples, name: object) -> None:
    if oddities.is_one_mix(user, agent):
        raise InputError(
            f"{name}: the two channels are nearly the same mix. Export it with the user alone on channel 0 "
            "and the agent alone on channel 1."
        )


def described(channels: tuple[Samples, Samples], user: Transcript, agent: Transcript, settings: Settings) -> Alignment:
    """Plain WhisperX is left to say only what it says."""
    doubts, sounds_s = list(agent.warnings), []
    if not settings.plain:
        sounds_s = oddities.wordless_sounds(channels[1], agent.words, channels[0], user.words)
        doubts += [f"loud sound with no words from {start_s:.1f} to {end_s:.1f} s" for start_s, end_s in sounds_s]
        doubts += filter(None, [oddities.loop_warning(agent.words)])
    warnings = (*(f"user: {w}" for w in user.warnings), *(f"agent: {w}" for w in doubts))
    return Alignment(
        user.words,
        agent.words,
        warnings,
        settings.provenance,
        sounds_s=tuple(sounds_s),
        language=agent.language,
        cut_off=agent.cut_off,
        hidden_s=agent.hidden_s,
    )
