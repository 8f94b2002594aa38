"""What was asked, as marks on a dialogue's time axis."""

from dataclasses import dataclass

from gametime_judge import tolerances
from gametime_judge.measuring import Evidence


@dataclass(frozen=True, slots=True)
class Mark:
    """A window of time, or a moment where the two ends are equal."""

    start_s: float
    end_s: float
    label: str = ""


def marks_of(evidence: Evidence) -> list[Mark]:
    m, items = evidence.measurements, evidence.attempt.items
    timing = m.asked.timing if m.asked else None
    if timing is None or m.prompt_end_s is None:
        return []
    seconds, start_s = timing.seconds or 0, m.prompt_end_s if m.task_start_s is None else m.task_start_s
    match timing.kind:
        case "within":
            start_s -= max(evidence.idle_s - tolerances.FREE_WAIT_S, 0)
            return [
                Mark(start_s, start_s + seconds, f"{seconds:g} s allowed"),
                Mark(start_s + seconds, start_s + seconds, "deadline"),
            ]
        case "at_least":
            return [Mark(start_s, start_s + seconds, f"last at least {seconds:g} s")]
        case "silence":
            return [Mark(m.prompt_end_s, m.prompt_end_s + seconds, f"stay silent for {seconds:g} s")]
        case "interval":
            # Laid end to end from the first item, so that a rushed answer does not pile them up.
            marks, at_s = [], start_s
            for item in items[:-1]:
                at_s = max(at_s + item.end_s - item.start_s, item.end_s)
                marks.append(Mark(at_s, at_s := at_s + seconds, f"{seconds:g} s gap"))
            return marks or [Mark(start_s, start_s + seconds, f"{seconds:g} s gap")]
        case "tempo":
            beats_s = [*timing.marks_s, *(start_s + k * seconds for k in range(max(len(items), 3)))]
            labels = {0: "beat shown", len(timing.marks_s): f"beat asked: {seconds:.1f} s"}
            return [Mark(at_s, at_s, labels.get(k, "")) for k, at_s in enumerate(beats_s)]
        case "shadow":
            return [
                Mark(at_s, at_s + tolerances.SHADOW_LAG_S[0], "" if k else "repeat by")
                for k, at_s in enumerate(timing.marks_s)
            ]
    return [Mark(at_s, at_s, "cue") for at_s in timing.marks_s]
