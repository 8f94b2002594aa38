"""Where recordings, alignments and scores lie under a ROOT."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gametime_common.errors import InputError, SetupError
from gametime_common.tasks import FAMILIES, Task, task_named, without_indices

DEFAULT_ROOT = Path("data/gametime-outputs")
AUDIOS, ALIGNMENTS, REPORT = "audios", "alignments", "report"
# In the order in which tables look for them.
SCORE_FOLDERS = LLM_SCORES, HYBRID_SCORES, RULE_SCORES = "scores", "scores-hybrid", "scores-rules"
PEOPLES_SCORES = "scores-people"
# Beside a file of the first kind, one of the second with the same stem is its original, and is passed over.
_USUAL_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")
_OTHER_SUFFIXES = (
    ".aiff", ".aif", ".aifc", ".rf64", ".w64", ".caf", ".oga", ".m4a", ".mp4", ".webm", ".aac", ".mkv", ".mka", ".mov",
    ".wma",
)  # fmt: skip
AUDIO_SUFFIXES = _USUAL_SUFFIXES + _OTHER_SUFFIXES
JSON_SUFFIXES = (".jsonl", ".json")
CATEGORY_FOLDERS = {f"{category}_instructions": category for category in ("basic", "advanced", "reactive")}
# Marks a folder of ours that a search for recordings must pass over, such as a report with copied audio.
OUTPUT_MARKER = ".gametime-report"
_PAIR = ("input", "output")
ONE_SIDE = re.compile(r"(.+)_(user|agent)", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    """A folder that holds `audios/`, `alignments/` and scores side by side.

    `category` is None for a plain folder of recordings. `within` narrows it to one sub-folder of each stage.
    """

    model: str
    category: str | None
    folder: Path
    within: str = ""

    def stage(self, name: str) -> Path:
        loose = name == AUDIOS and self.category is None and not (self.folder / AUDIOS).is_dir()
        return self.folder if loose else self.folder / name

    def items(self, stage: str) -> list["Item"]:
        return find_items(self, self.stage(stage), AUDIO_SUFFIXES if stage == AUDIOS else JSON_SUFFIXES)


@dataclass(frozen=True, slots=True)
class Item:
    """One dialogue at one stage. `stem` is its path under the stage's folder, without a suffix."""

    section: Section
    stem: str
    files: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.stem.rpartition("/")[2]

    @property
    def key(self) -> str:
        """The same for this dialogue in every model and stage, with or without a `test/` level."""
        return "/".join([*(part for part in self.stem.split("/")[:-1] if part != "test"), self.id])

    @property
    def task(self) -> Task:
        folders = self.key.split("/")[:-1]
        names = [*reversed(folders), without_indices(self.id)]
        known = [task for task in map(task_named, names) if task.known]
        # The name that says the most: a folder "sequence-tests" must not hide the constraint in an id.
        task = max(known, key=lambda task: (task.category != "basic", task.kind is not None), default=None)
        if task and task.category == "basic" and self.section.category not in (None, "basic"):
            named = task_named(folders[0]) if folders else task
            return replace(named, family=named.name, unknown_constraint=True)
        return task or task_named(folders[0] if folders else "Other")

    @property
    def category(self) -> str:
        return self.task.category_in(self.section.category)

    @property
    def sources(self) -> tuple[Path, ...]:
        """The one file, or the user's and the agent's where they were saved apart."""
        paths = tuple(map(Path, self.files))
        if len(paths) > 1 and not is_pair(paths):
            raise InputError(f"{' and '.join(self.files)}: two files for one item. Remove or rename one.")
        return paths

    def path(self, stage: str, suffix: str) -> Path:
        return self.section.folder / f"{stage}/{self.stem}{suffix}"


def is_pair(paths: Sequence[Path]) -> bool:
    """Whether these are the user's and the agent's side of one recording, in that order."""
    stems = tuple(path.stem.lower() for path in paths)
    return stems == _PAIR or [(side := ONE_SIDE.fullmatch(stem)) and side[2] for stem in stems] == ["user", "agent"]


def find_sections(root: Path) -> list[Section]:
    """ROOT as one model, a folder of models, a folder inside a model, or plain recordings."""
    if root.is_file():
        raise SetupError(f"{root} is a file. Give its folder, or the model's.")
    if not root.is_dir():
        raise SetupError(
            f"{root}: no such folder. Give a model's folder or a folder of models; "
            "`gametime download outputs` fetches the released ones."
        )
    root = Path(os.path.abspath(root))  # noqa: PTH100 (a linked model keeps the name of its link)
    if sections := _model_sections(root):
        return sections
    if any(map(_model_sections, _folders(root))):
        return _sections_of_models(root)
    for folder in (root, *root.parents):
        if folder.name in CATEGORY_FOLDERS:
            within = "/".join(root.relative_to(folder).parts[1:2])
            return [Section(folder.parent.name, CATEGORY_FOLDERS[folder.name], folder, within)]
    if nested := [c for c in _folders(root) if any(map(_model_sections, _folders(c)))]:
        if len(nested) > 1:  # Such as a folder for each system, with one in it for each seed.
            return _sections_of_models(root)
        raise SetupError(f"{root}: the models are one level further down. Give {nested[0]} as ROOT.")
    if root.name in (AUDIOS, ALIGNMENTS) or (root.name in SCORE_FOLDERS and _has_stages(root.parent)):
        root = root.parent
    elif root.parent.name in (AUDIOS, ALIGNMENTS) and (root.parent.with_name(ALIGNMENTS) / root.name).is_dir():
        return [Section(root.parents[1].name, None, root.parents[1], root.name)]
    loose = any(e.name.lower().endswith(_USUAL_SUFFIXES) and not _is_litter(e.name) for e in _entries(root))
    if not loose and not _has_stages(root) and (any(map(_has_stages, _folders(root))) or _same_items_twice(root)):
        return _sections_of_models(root)
    return [Section(root.name, None, root)]


def _same_items_twice(root: Path) -> bool:
    """Folders that are not named for tasks, and hold recordings of the same name, are different models."""
    items = [item for item in Section(root.name, None, root).items(AUDIOS) if "/" in item.key]
    parts = (item.key.partition("/") for item in items)
    inner = [rest for top, _, rest in parts if top.lower() not in FAMILIES and not task_named(top).known]
    return len(set(inner)) < len(inner)


def _sections_of_models(root: Path) -> list[Section]:
    """Models in the release's layout and plain ones may stand side by side, and some a level further down."""
    for entry in _entries(root):
        closed = _is_folder(entry) and not os.access(entry, os.R_OK | os.X_OK)
        if not _is_litter(entry.name) and (closed or (entry.is_symlink() and not Path(entry).exists())):
            raise SetupError(
                f"{entry.path}: cannot be opened, and may be a model. Mend its permissions or its link, or move it."
            )
    sections = []
    for folder in _folders(root):
        if own := _model_sections(folder):
            sections += own
        elif not _has_stages(folder) and any(_model_sections(f) or _has_stages(f) for f in _folders(folder)):
            # An archive that was unpacked into a folder of its own name repeats it.
            deeper = _sections_of_models(folder)
            sections += [s if s.model == folder.name else replace(s, model=f"{folder.name}/{s.model}") for s in deeper]
        elif _has_stages(folder) or Section(folder.name, None, folder).items(AUDIOS):
            sections.append(Section(folder.name, None, folder))
    return sections


def items_under(root: Path, stage: str) -> list[Item]:
    return [item for section in find_sections(root) for item in section.items(stage)]


def passed_over(sections: Sequence[Section]) -> list[Path]:
    """Folders beside a model's categories that hold recordings or alignments, and are no part of it."""
    models = dict.fromkeys(section.folder.parent for section in sections if section.category and not section.within)
    beside = (folder for model in models for folder in _folders(model) if folder.name not in CATEGORY_FOLDERS)
    return [folder for folder in beside if _has_stages(folder) or _model_sections(folder)]


def score_folders(sections: Sequence[Section]) -> list[str]:
    return sorted({f.name for section in sections for f in _folders(section.folder) if f.name.startswith(LLM_SCORES)})


def fullest(sections: Sequence[Section], folders: Sequence[str]) -> str:
    """The first of the score folders that have the most items."""
    return max(folders, key=lambda name: sum(len(section.items(name)) for section in sections))


def check_scores_name(name: str) -> str:
    if name in (AUDIOS, ALIGNMENTS, "") or name.startswith(".") or re.search(r"[/\\]", name):
        raise SetupError(f"--scores {name}: give the name of a folder of its own, such as scores-gemini.")
    return name


def find_items(section: Section, folder: Path, suffixes: tuple[str, ...]) -> list[Item]:
    found: dict[str, list[str]] = {}
    for parent, prefix, names in _walk(str(folder / section.within), section.within, set()):
        split = [os.path.splitext(name) for name in names]  # noqa: PTH122 (pathlib is ten times slower)
        usual = {stem for stem, suffix in split if suffix.lower() in _USUAL_SUFFIXES}
        files = [(stem, suffix) for stem, suffix in split if suffix.lower() in suffixes]
        files = [(stem, suffix) for stem, suffix in files if stem not in usual or suffix.lower() not in _OTHER_SUFFIXES]
        paired = suffixes == AUDIO_SUFFIXES and set(_PAIR) <= {stem.lower() for stem, _ in files}
        joined = _joined_sides([stem for stem, _ in files]) if suffixes == AUDIO_SUFFIXES else {}
        for stem, suffix in files:
            if not paired:
                found.setdefault(f"{prefix}/{joined.get(stem, stem)}".lstrip("/"), []).append(
                    f"{parent}{os.sep}{stem}{suffix}"
                )
            elif stem.lower() in _PAIR:
                found.setdefault(prefix or folder.name, []).append(f"{parent}{os.sep}{stem}{suffix}")
    by_key: dict[str, Item] = {}
    for stem, paths in sorted(found.items()):
        item = Item(section, stem, tuple(sorted(paths, key=_user_first)))
        twin = by_key.get(item.key)
        by_key[item.key] = Item(section, twin.stem, twin.files + item.files) if twin else item
    return list(by_key.values())


def _joined_sides(stems: Sequence[str]) -> dict[str, str]:
    """The id for each `<id>_user` and `<id>_agent` that has its other half."""
    sides = [side for side in map(ONE_SIDE.fullmatch, stems) if side]
    halves = Counter(name for name, _ in {(side[1], side[2].lower()) for side in sides})
    return {side[0]: side[1] for side in sides if halves[side[1]] == 2}


def _user_first(file: str) -> tuple[bool, str]:
    return file.lower().rpartition(".")[0].endswith("_agent"), file.lower()


def _walk(folder: str, prefix: str, above: set[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each folder with its files' names. Links are followed, but not back into a folder above."""
    real = os.path.realpath(folder)
    if any(seen == real or seen.startswith(real + os.sep) for seen in above):
        return
    entries = _entries(folder)
    if any(entry.name == OUTPUT_MARKER for entry in entries):
        return
    entries = [entry for entry in entries if not _is_litter(entry.name)]
    yield folder, prefix, [entry.name for entry in entries if not _is_folder(entry)]
    for entry in filter(_is_folder, entries):
        yield from _walk(entry.path, f"{prefix}/{entry.name}".lstrip("/"), above | {real})


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise SetupError(f"{folder}: cannot be listed ({error.strerror}). Check its permissions.") from None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link to itself.
        return False


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "lost+found")


def _folders(folder: Path) -> list[Path]:
    found = [Path(e.path) for e in _entries(folder) if _is_folder(e) and not _is_litter(e.name)]
    found = [f for f in found if os.access(f, os.R_OK | os.X_OK) and not (f / OUTPUT_MARKER).exists()]
    return [f for f in found if not folder.resolve().is_relative_to(f.resolve())]


def _has_stages(folder: Path) -> bool:
    """Scores alone make a model too, unless they lie beside other models."""
    if (folder / AUDIOS).is_dir() or (folder / ALIGNMENTS).is_dir():
        return True
    inner = _folders(folder)
    return any(each.name.startswith(LLM_SCORES) for each in inner) and not any(map(_has_stages, inner))


def _model_sections(folder: Path) -> list[Section]:
    return [
        Section(folder.name, category, folder / name)
        for name, category in CATEGORY_FOLDERS.items()
        if (folder / name).is_dir()
    ]
