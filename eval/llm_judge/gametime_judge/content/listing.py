"""Picking the things that an agent names out of the talk around them.

Whether a word is filler depends on the task and on where it stands: "well" opens a reply, unless it is one of
"well, wait, wow".
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from gametime_judge.content.numbered import numbered_things
from gametime_judge.english.remarks import frames, words_of
from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, phrases, sentences
from gametime_judge.english.vocabulary import (
    CHATTER,
    COURTESY,
    FILLERS,
    FRAME_WORDS,
    FUNCTION_WORDS,
    INSTRUCTION_WORDS,
    INTERJECTIONS,
    word_set,
)

_DROPPED = frozenset(("a", "an", "the", "some", "also", "maybe"))
_ORDINALS = frozenset(("1st", "second", "2nd", "3rd", "4th", "5th", "6th"))
_HESITATIONS = frozenset(("um", "uh", "er", "ah", "hmm", "mm"))
_JOINS = FILLERS | {"or", "plus"}
_DESCRIBES = FUNCTION_WORDS | {"rhyme", "rhymes", "start", "starts", "begin", "begins", "work", "works", "1"}
_OPENS_DESCRIPTION = frozenset(("which", "who", "whose", "with", "because", "known", "famous", "where", "as", "since"))
# Verbs with which a thing is offered: "you could try", "I picked".
_OFFERS = word_set("""
    like list say try pick picked choose chose find got think go suggest name include includes use
""")
# A sentence with one of these may add to a list that an earlier one began.
_ADDS = _ORDINALS | {"and", "also", "then", "another", "last", "lastly", "finally", "next", "plus", "or", "about"}
# The manner in which an agent promises to answer: "slow and steady".
_MANNER = frozenset(
    ("slow", "slowly", "steady", "quick", "quickly", "fast", "pace", "tempo", "rhythm", "beat", "simple")
)


_BEAT_CONTRAST = 1.4
# Whether a word has the asked property, where the rules can test that.
Fits = Callable[[Token], bool]


@dataclass(frozen=True, slots=True)
class _Entry:
    """`doubtful` is a common word alone, like "May" or "right", and `embedded` a thing with talk around it.

    `run` numbers the unbroken lists, and `sentence` the sentences.
    """

    words: list[Token]
    doubtful: bool
    embedded: bool
    run: int
    sentence: int


@dataclass(frozen=True, slots=True)
class Named:
    """The different things, each as one token. `plainly` says that they stand as a list, and not in running talk."""

    things: list[Token]
    plainly: bool


def things_named(count: int, reply: Sequence[Token], user: Sequence[Token], fits: Fits | None) -> Named:
    """Where the words allow several readings, that with `count` things decides, and of those one in which all fit."""
    if numbered := numbered_things(reply):
        return Named(numbered, True)
    heard = {token.text for token in user}
    entries = _beside_the_list(_entries(reply, heard, count, fits), reply)
    sure = [entry for entry in entries if not entry.doubtful]
    runs = [list(run) for _, run in groupby(entries, key=lambda entry: entry.run)]
    lists = [run for run in runs if any(not entry.doubtful for entry in run) or (fits and len(run) >= min(count, 2))]
    parts = [
        *([entry for entry in run if not entry.doubtful] for run in lists),
        *(list(group) for _, group in groupby(sure, key=lambda entry: entry.sentence)),
        [entry for entry in sure if not entry.embedded],
    ]
    trimmed = [run[1:] for run in lists if run[0].doubtful] + [run[:-1] for run in lists if run[-1].doubtful]
    readings = [sure, *(part for part in parts if _is_most_of(part, sure)), *lists, *trimmed, *_on_a_beat(sure, count)]
    if fits:
        likely = [entry for entry in entries if not (entry.embedded or entry.doubtful) or fits(entry.words[-1])]
        by_sentence = (list(group) for _, group in groupby(likely, key=lambda entry: entry.sentence))
        readings += [likely, *(part for part in by_sentence if _is_most_of(part, likely))]
    right = []
    # Each reading as it stands, and only then with its entries split into words.
    for things in (_distinct(reading, wanted) for wanted in (0, count) for reading in readings):
        if len(things) == count:
            if not fits or all(map(fits, things)):
                return Named(_first_said(things, reply), True)
            right.append(things)
    if fits and all(entry.embedded or entry.doubtful or fits(entry.words[-1]) for entry in entries):
        scattered = _scattered(reply, heard, fits)
        if len(scattered) == count:
            return Named(scattered, True)
    # A word picked out of talk is no proof of a wrong item.
    in_talk = {entry.words[0].start_s for entry in entries if entry.embedded}
    if wrong := [things for things in right if fits and any(not fits(t) and t.start_s not in in_talk for t in things)]:
        return Named(wrong[0], True)
    if right:
        return Named(right[0], False)
    longest = max(lists, key=lambda run: sum(not entry.embedded for entry in run), default=[])
    bare = sum(not entry.embedded for entry in longest)
    found = _distinct(sure, count)
    return Named(found, bare > count or (len(found) < count and bare > 0 and len(longest) > 1))


def _is_most_of(part: Sequence[_Entry], whole: Sequence[_Entry]) -> bool:
    """A recap says the same things again, so each counts once."""
    return 2 * len({words_of(entry.words) for entry in part}) > len({words_of(entry.words) for entry in whole})


def _on_a_beat(entries: Sequence[_Entry], count: int) -> Iterator[list[_Entry]]:
    """`count` entries with pauses between them that are far longer than those to the talk around them."""
    gaps_s = [right.words[0].start_s - left.words[-1].end_s for left, right in pairwise(entries)]
    for start in range(len(entries) - count + 1) if count > 1 else ():
        inside_s, around_s = gaps_s[start : start + count - 1], [*gaps_s[:start][-1:], *gaps_s[start + count - 1 :][:1]]
        if min(inside_s) > _BEAT_CONTRAST * max([*around_s, REMARK_PAUSE_S]):
            yield list(entries[start : start + count])


def _scattered(reply: Sequence[Token], heard: set[str], fits: Fits) -> list[Token]:
    """The different words of its own in a reply that have the property, wherever they stand."""
    own = [
        token
        for token in reply
        if fits(token) and not frames(token) and token.text not in heard and token.number is None
    ]
    return sorted({token.text: token for token in reversed(own)}.values(), key=lambda token: token.start_s)


def _entries(reply: Sequence[Token], heard: set[str], count: int, fits: Fits | None) -> list[_Entry]:
    entries, run = [], 0
    common = CHATTER | INTERJECTIONS | _MANNER | _ORDINALS | heard
    # One ordinal alone counts nothing off: "second, minute, hour".
    dropped = (
        _DROPPED | _ORDINALS
        if any(token.text == "1st" for token in reply) or fits
        else _DROPPED | (_ORDINALS - {"second"})
    )
    for number, sentence in enumerate(sentences(reply)):
        for part in _parts(sentence, fits, dropped):
            first, goes_on = part[0].text, count == 1 or part[-1].mark not in (".", ":")
            if fits and (words := _fitting_in(part, fits)):
                doubts = [word.text in common or word.number is not None for word in words]
                entries += [
                    _Entry([w], doubt, words != part, run, number) for w, doubt in zip(words, doubts, strict=True)
                ]
            elif len(part) == 1 and first not in (heard - FRAME_WORDS) | INTERJECTIONS:
                if not (fits and part[0].number is not None):
                    entries.append(_Entry(part, first in common, bool(fits) and _is_gloss(sentence, part), run, number))
            elif first in _OPENS_DESCRIPTION or (len(part) == 1 and first in INTERJECTIONS):
                continue
            elif words := _thing_in(part, heard, goes_on or _offers(sentence, part)):
                entries.append(
                    _Entry(words, False, words != part or (bool(fits) and _is_gloss(sentence, part)), run, number)
                )
            elif (
                len(part) == 2 and part[0].text in FUNCTION_WORDS and not frames(part[1]) and not fits
            ):  # "Can opener".
                entries.append(_Entry(part, True, False, run, number))
            elif _ends_a_paced_list(entries, part):
                entries.append(_Entry(part[:1], True, False, run, number))
            else:
                run += 1
    if fits:
        return entries
    # Numbers only enumerate, unless there is nothing else.
    return [entry for entry in entries if any(token.number is None for token in entry.words)] or entries


def _is_gloss(sentence: Sequence[Token], part: list[Token]) -> bool:
    """Among words that are named for their sound, one with an article explains another: "wren, the bird"."""
    at = sentence.index(part[0])
    return at > 0 and sentence[at - 1].text in ("a", "an", "the")


def _ends_a_paced_list(entries: Sequence[_Entry], part: list[Token]) -> bool:
    """With no punctuation, a remark runs on from the last thing: "copper was that close"."""
    return bool(entries) and not frames(part[0]) and part[0].start_s - entries[-1].words[-1].end_s >= REMARK_PAUSE_S


def _first_said(things: list[Token], reply: Sequence[Token]) -> list[Token]:
    """A thing that was found only in a recap is timed where it was first said."""
    later = [token for token in reply if token.start_s >= things[0].start_s and not token.unclear]
    firsts = [thing if thing.unclear else next((t for t in later if t.text == thing.text), thing) for thing in things]
    return sorted(firsts, key=lambda thing: thing.start_s)


def _beside_the_list(entries: list[_Entry], reply: Sequence[Token]) -> list[_Entry]:
    """Where one sentence is a list, what stands alone in another is a remark, unless it is put as an addition."""
    sizes, said = Counter(entry.sentence for entry in entries), sentences(reply)
    if max(sizes.values(), default=0) < 2:
        return entries

    def belongs(entry: _Entry) -> bool:
        added = any(token.text in _ADDS and token.start_s < entry.words[0].start_s for token in said[entry.sentence])
        return sizes[entry.sentence] > 1 or (not entry.doubtful and (added or not entry.embedded))

    return list(filter(belongs, entries))


def _parts(sentence: Sequence[Token], fits: Fits | None, dropped: frozenset[str]) -> Iterator[list[Token]]:
    """What stands between pauses, commas and "and", without articles and "first", "second"."""
    for phrase in phrases(sentence, ITEM_PAUSE_S):
        if (
            fits
            and fits(phrase[-1])
            and phrase[-1].text not in _HESITATIONS
            and all(t.text in _JOINS for t in phrase[:-1])
        ):
            yield phrase[-1:]
            continue
        if phrase[0].text in _OPENS_DESCRIPTION and phrase[-1].mark:  # An "and" in a description joins no things.
            yield phrase
            continue
        for joins, group in groupby(phrase, key=lambda token: token.text in _JOINS):
            part = [token for token in group if token.text not in dropped]
            if part and not joins:
                yield part


def _fitting_in(part: list[Token], fits: Fits) -> list[Token]:
    """All of "good great glad", the end of "you could try shoe", or the start of "hat rhymes with cat"."""
    tail = list(takewhile(fits, reversed(part)))[::-1]
    if len(tail) == len(part):
        # With punctuation, several such words in a row are a sentence: "what would work?"
        return [] if len(part) > 1 and part[-1].mark and any(token.text in FUNCTION_WORDS for token in part) else tail
    if tail and any(frames(token) or token.text in _OFFERS or token.number is not None for token in part[: -len(tail)]):
        return tail
    described = len(part) > 1 and part[1].text in _DESCRIBES and part[0].text not in FUNCTION_WORDS | COURTESY
    return part[:1] if described and fits(part[0]) else []


def _offers(sentence: Sequence[Token], part: list[Token]) -> bool:
    """Whether the sentence counts its thing off: "number two is a needle", "then there's the trumpet"."""
    before = [token for token in sentence if token.start_s < part[-1].start_s]
    counted = any(token.text in _ADDS or token.number is not None for token in before[:3])
    return part[-1].mark == "." and counted and any(token.text in ("is", "there's", "be", "have") for token in before)


def _thing_in(part: list[Token], heard: set[str], list_goes_on: bool) -> list[Token]:
    """The thing in "polar bear", "there's a lion," or "hat rhymes with cat"; nothing in chatter."""
    framing = CHATTER | INTERJECTIONS | heard | _DESCRIBES | _MANNER | _OFFERS
    if part[0].text.endswith("ing") and {part[0].text[:-3], part[0].text[:-3] + "e"} & (INSTRUCTION_WORDS | {"match"}):
        return []  # "Keeping that beat."
    stretches = [list(group) for _, group in groupby(part, key=lambda token: token.text in framing)]
    if len(stretches) == 1:
        return [] if part[0].text in framing else part
    if part[0].text not in framing:
        rest = [token.text for token in part[len(stretches[0]) :]]
        described = rest[0] == "of" or (rest[0] in _DESCRIBES and set(rest) <= _DESCRIBES | heard)
        return stretches[0] if described else []
    introduced = part[-1].text not in framing and stretches[-2][-1].text not in COURTESY - _OFFERS
    return stretches[-1] if introduced and list_goes_on and stretches[-2][-1].text != "no" else []


def _distinct(entries: Sequence[_Entry], count: int) -> list[Token]:
    groups = [entry.words for entry in entries]
    # "polar bear" is one thing and "lion tiger" two; a list of nothing but pairs is one of the first kind.
    paired = len(groups) > 1 and all(len(words) == 2 for words in groups) and 2 * len(groups) != count
    for size in sorted({len(words) for words in groups if len(words) > 1 and not paired}, reverse=True):
        for at in reversed(range(len(groups))):
            if len(groups[at]) == size and (len(groups) < count or size > 3):
                groups[at : at + 1] = [[token] for token in groups[at]]
    things = [
        words[0]._replace(text=words_of(words), end_s=words[-1].end_s) if words[1:] else words[0] for words in groups
    ]
    # A repeat counts once, unless the aligner is unsure of it: "grain" may be written "brain".
    firsts = {(thing.text, thing.unclear and thing.start_s): thing for thing in reversed(things)}
    return sorted(firsts.values(), key=lambda thing: thing.start_s)
