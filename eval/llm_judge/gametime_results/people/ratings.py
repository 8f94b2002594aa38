"""Taking raters' work into a score folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from filelock import FileLock

from gametime_common import VERSION
from gametime_common.console import Tally, say, several
from gametime_common.errors import InputError
from gametime_common.files.audio import read_dialogue
from gametime_common.files.json import as_record, object_at
from gametime_common.files.layout import AUDIOS, PEOPLES_SCORES, Item, items_under
from gametime_common.files.scores import CRITERIA, JudgeIdentity, Rating, Score, key_of, read_score, write_score
from gametime_common.made_from import ALIGNING_RATE, MadeFrom, audio_digest, samples_digest
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.writes import check_writable
from gametime_results.people.raters import Marks, work_in
from gametime_results.people.sampling import token_of

PEOPLE = JudgeIdentity("people", "rate-1")


@dataclass(frozen=True)
class _Rated:
    """One rater's marks for one recording."""

    recording: Item
    key: str
    name: str
    marks: Marks

    @property
    def path(self) -> Path:
        return self.recording.path(PEOPLES_SCORES, ".json")

    def stored(self) -> tuple[dict[str, Marks], dict[str, str], bool]:
        """Every rater's marks so far and their names, by key; and whether they are of this very recording."""
        if not self.path.exists():
            return {}, {}, True
        judge = read_score(self.path).judge
        raters = as_record(dict[str, Marks], object_at(judge, "raters"), self.path)
        names = {who: str(object_at(judge, "names").get(who, who)) for who in raters}
        return raters, names, MadeFrom.of_score(judge, self.path).is_of_audio(self.recording.sources)

    def own_key(self, raters: dict[str, Marks]) -> str:
        """Earlier releases stored each rater's marks under the name as it was typed."""
        alike = [who for who in raters if key_of(who) == self.key]
        return self.name if self.name in alike else next(iter(alike), self.key)

    def output(self) -> Output | None:
        raters, _, current = self.stored()
        earlier = raters.get(self.own_key(raters), {})
        if current and all(self.marks.get(name, mark) == mark for name, mark in earlier.items()):
            return Output(self.path) if self.marks.keys() <= earlier.keys() else None
        return Output(self.path, not current, alike=False, precious=True)

    def save(self) -> None:
        sources = self.recording.sources
        made_from = MadeFrom(audio_digest(sources), samples_digest(*read_dialogue(sources, ALIGNING_RATE)))
        judge = PEOPLE.stored() | {"version": VERSION} | made_from.stored(self.path)
        with _in_turn(self.recording.section.folder / PEOPLES_SCORES):
            raters, names, current = self.stored()
            raters, names = (raters, names) if current else ({}, {})
            key = self.own_key(raters)
            raters = dict(sorted((raters | {key: raters.get(key, {}) | self.marks}).items()))
            judge |= {"raters": raters, "names": (names := names | {key: self.name})}
            turn, response, instruction = (_mean(raters, names, criterion) for criterion in CRITERIA)
            write_score(self.path, Score(turn, response, instruction, judge=judge))


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Another import may be adding its raters to the same files."""
    check_writable(lock := folder / ".lock")
    folder.mkdir(exist_ok=True)
    with FileLock(lock):
        yield


def _mean(raters: dict[str, Marks], names: dict[str, str], criterion: str) -> Rating:
    given = [(names[who], mark) for who, marks in raters.items() for name, mark in marks.items() if name == criterion]
    reason = ", ".join(f"{name}: {mark}" for name, mark in given)
    return Rating(round(fmean(mark for _, mark in given), 3), reason) if given else Rating(None, "nobody rated this")


def import_ratings(files: Sequence[Path], root: Path, tally: Tally, overwrite: bool) -> None:
    recordings, rated = defaultdict(list), list[_Rated]()
    for item in items_under(root, AUDIOS):
        try:
            recordings[token_of(item)].append(item)
        except InputError as error:
            tally.fail(error)
    for key, work in work_in(files, tally).items():
        if unknown := work.marks.keys() - recordings.keys():
            tally.fail(
                f"{work.files[-1]}: no recording under {root} fits {several(len(unknown), 'rating')}. Give the ROOT "
                "that `gametime rate` was given, with the recordings as they were then."
            )
        for token, marks in work.marks.items():
            rated += [_Rated(item, key, work.names[-1], marks) for item in recordings.get(token, ())]
    if counts := Counter((each.key, each.name) for each in rated):
        say(f"Raters, with their recordings: {', '.join(f'{name} {count}' for (_, name), count in counts.items())}.")
    for each in pending(plan(rated, _Rated.output, overwrite), tally):
        with tally.counting():
            each.save()
