"""What a machine made of the examples, against what is known of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gametime_common.alignment_files import read_alignment
from gametime_common.console import several
from gametime_common.json_files import as_record, read_values
from gametime_common.layout import ALIGNMENTS
from gametime_common.scores import Score, read_score
from gametime_common.words import Word
from gametime_judge.findings import PASS

KNOWN_FILE = "known.json"
EDGE_S = 0.1
# whisper-small on a CPU has over 95% of the edges and every verdict. An LLM may fairly differ on a few more.
MIN_EDGES, MIN_BY_RULE, MIN_BY_LLM = 0.9, 0.95, 0.8


@dataclass(frozen=True, slots=True)
class Known:
    """One example: the start and end of each utterance, and whether the agent does as it was asked."""

    section: str
    stem: str
    user_s: tuple[tuple[float, float], ...]
    agent_s: tuple[tuple[float, float], ...]
    passes: bool

    def path(self, root: Path, stage: str, suffix: str) -> Path:
        return root / self.section / stage / f"{self.stem}{suffix}"


@dataclass(frozen=True, slots=True)
class Finding:
    """`cause` is the likely one if the figure falls short, and None if it does not."""

    line: str
    cause: str | None = None


def read_known(examples: Path) -> tuple[Known, ...]:
    return as_record(tuple[Known, ...], read_values(examples / KNOWN_FILE)[0], examples / KNOWN_FILE)


def word_times(root: Path, known: Sequence[Known], aligner: Mapping[str, object] | None) -> Finding:
    """`aligner` is the provenance that the alignments should have, if any."""
    near, edges, others = 0, sum(2 * len(each.user_s + each.agent_s) for each in known), 0
    for each in known:
        if (path := each.path(root, ALIGNMENTS, ".jsonl")).exists():
            found = read_alignment(path)
            near += sum(_near(each.user_s, found.user)) + sum(_near(each.agent_s, found.agent))
            others += aligner not in (None, found.aligner)
    line = f"Word times: {near} of {edges} known edges are met to within {EDGE_S * 1000:.0f} ms"
    if others:
        return Finding(line, f"{root} has {several(others, 'alignment')} made with other settings. Give another --out.")
    cause = (
        "Try the default --model, and then --device cpu. If only the GPU falls short, check its driver and libraries."
    )
    return Finding(line, cause if near < MIN_EDGES * edges else None)


def _near(spans_s: Sequence[tuple[float, float]], words: Sequence[Word]) -> Iterator[bool]:
    for start_s, end_s in spans_s:
        yield any(abs(word.start_s - start_s) <= EDGE_S for word in words)
        yield any(abs(word.end_s - end_s) <= EDGE_S for word in words)


def _passes(score: Score) -> bool | None:
    """Where the rules give no score because only meaning could, whether they found no fault."""
    if (given := score.instruction_following.score) is not None:
        return given >= PASS
    return score.measurements.get("fault") is None if score.measurements.get("asked") else None


def verdicts(root: Path, known: Sequence[Known], scores: str, by_llm: bool) -> Finding:
    paths = [(each.path(root, scores, ".json"), each.passes) for each in known]
    rated = [(_passes(read_score(path)), passes) for path, passes in paths if path.exists()]
    right = sum(found == passes for found, passes in rated)
    line = f"Verdicts {'of the LLM' if by_llm else 'by rule'}: {right} of {len(known)} are the known ones"
    if right >= (MIN_BY_LLM if by_llm else MIN_BY_RULE) * len(known):
        return Finding(line)
    if len(rated) < len(known):
        return Finding(line, f"{several(len(known) - len(rated), 'example')} got no score. The messages above say why.")
    if by_llm:
        return Finding(
            line, "The judge may be too small to reason about time. Try --hybrid, or `gametime check-judge`."
        )
    return Finding(line, "Words were misheard, and the report shows which. Try the default --model.")
