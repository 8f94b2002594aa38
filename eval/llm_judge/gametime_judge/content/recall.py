"""Naming a number of different things. The dictionary knows a first letter or a rhyme, and a model knows a kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from gametime_common.asks import Content
from gametime_judge.content.answer import Answer, Meaning, few
from gametime_judge.english.pronunciation import in_words, rhymes
from gametime_judge.english.tokens import ITEM_PAUSE_S, Token, joined, parted, texts_of
from gametime_judge.english.vocabulary import (
    ARTICLES,
    ASSENTS,
    HESITATIONS,
    REPAIRS,
    is_content_word,
    is_word,
    lemmas,
    word_set,
)
from gametime_judge.findings import PASS

_JOINS = ARTICLES | HESITATIONS | word_set("and or plus then also maybe finally lastly next")
# A thing's name has no more words than this.
_LONGEST_NAME = 3
# For each thing that is wanted, no more words than this are looked at. Each may cost a question.
_WORDS_PER_THING = 8
Fits = Callable[[Token], bool]


def is_of_a_kind(content: Content) -> bool:
    """Whether not any word with the right letter or rhyme will do."""
    return content.kind == "recall" and (content.of_a_kind or not (content.initial or content.rhyme))


def recalled(
    content: Content, reply: Sequence[Token], prompt: Sequence[Token], meaning: Meaning | None, whole: bool = True
) -> Answer:
    """The things named. Without `meaning`, things of a kind get no grade, and the reply's list stands for them."""
    count = content.count or 0

    def fits(thing: Token) -> bool:
        if not has_the_form(content, thing.text):
            return False
        return meaning.is_of_the_kind(thing.written) if meaning and is_of_a_kind(content) else True

    things, wrong = _named(reply, prompt, count, fits)
    if is_of_a_kind(content) and not meaning and things:
        return Answer(None, "only meaning can tell what was named", things, is_complete=len(things) >= count)
    answer = _graded(things, wrong, count, whole)
    if answer.has_failed and any(token.unclear for token in reply):
        other = _graded(*_named([_as_it_may_be(token, fits) for token in reply], prompt, count, fits), count, whole)
        if not other.has_failed:
            return replace(other, grade=PASS, remark=f"{other.remark}, if a doubtful word was misheard")
    return answer


def _graded(things: Sequence[Token], wrong: Sequence[Token], count: int, whole: bool) -> Answer:
    """The answer of which `things` fit and the `wrong` entries do not."""
    due = count if whole else max(min(len(things) + len(wrong), count), 1)
    remark = f"named {few([thing.written for thing in things]) or 'nothing that fits'}"
    items, share = sorted([*things, *wrong], key=lambda thing: thing.start_s), min(len(things), due)
    errors = max(due - len(things), len(wrong) + len(things) - due, len(wrong))
    if errors == len(wrong) == 1 < due == len(items) and wrong[0].unclear and not is_word(wrong[0].text):
        return Answer(PASS, f"{remark}, and {wrong[0].written!r} if that was misheard", items, share=1)
    if errors:
        remark += f"; {few([each.written for each in wrong])} did not fit" if wrong else ""
        grade = 1 if not things else 3 if errors == 1 and due > 2 else 2
        remark += f"; {due} different things were asked for"
        return Answer(grade, remark, items, share=share / max(due, len(items)), erred=bool(wrong))
    return Answer(5, remark, things, share=1, is_complete=due == count)


def has_the_form(content: Content, text: str) -> bool:
    """Whether it is a word with the first letter or the rhyme that is asked for. A rhyme is not the word itself."""
    words = in_words(text).split()
    if content.initial and not (words[0].startswith(content.initial.lower()) and words[0][1:] and is_word(words[0])):
        return False
    if not content.rhyme:
        return True
    rhyme = in_words(texts_of(content.rhyme)[-1]).split()[-1]
    return words[-1] != rhyme and rhymes(words[-1], rhyme)


def _as_it_may_be(word: Token, fits: Fits) -> Token:
    """A doubtful word as the first of its alternatives that fits, unless it fits itself. Any other stays as it is."""
    texts = [text for text in texts_of(*word.alternatives) if is_content_word(text)] if word.unclear else []
    others = [word._replace(text=text, written=text) for text in texts]
    return next(filter(fits, [word, *others]), word) if others else word


def _named(reply: Sequence[Token], prompt: Sequence[Token], count: int, fits: Fits) -> tuple[list[Token], list[Token]]:
    """The things that fit, and the entries of their list that do not.

    The list is the stretch of content words with the most that fit. If it is too short, other words in it or next to
    it count too, as "right" does among rhymes for "light", and then content words elsewhere in the reply.
    """
    asked = frozenset().union(*(lemmas(token.text) for token in prompt))
    words = [token for token in reply if token.text not in _JOINS]
    new = [word for word in words if is_content_word(word.text) and lemmas(word.text).isdisjoint(asked)]
    lists = _lists(reply, set(new[: _WORDS_PER_THING * count]), count, fits)
    things, wrong = max(lists, key=lambda each: len(each[0]), default=([], []))
    elsewhere = [thing for others, _ in lists for thing in others]
    # "Sure, sun and sand" names two words with S.
    words = words[1:] if things and words[0].text in ASSENTS - {"right"} else words
    for more in (_next_to(elsewhere, words[: _WORDS_PER_THING * count], fits), elsewhere):
        things = _distinct([*things, *more])[: max(count, len(things))] if len(things) < count else things
    things.sort(key=lambda thing: thing.start_s)
    if len(things) < count:
        return things, wrong[: count - len(things)]
    taken_back = [left for left, right in pairwise(reply) if right.text in REPAIRS]
    return things, [t for t in wrong if things[0].start_s < t.start_s < things[-1].start_s and t not in taken_back]


def _next_to(things: Sequence[Token], words: Sequence[Token], fits: Fits) -> Iterator[Token]:
    """The longest row of words that all fit and that has one of the things, or any such row if there are no things."""
    rows = [list(row) for is_fitting, row in groupby(words, key=fits) if is_fitting]
    rows = [row for row in rows if not things or any(_is_in(word, thing) for word in row for thing in things)]
    row = max(rows, key=len, default=[])
    # The things themselves first.
    yield from (thing for thing in things if any(_is_in(word, thing) for word in row))
    yield from (word for word in row if not any(_is_in(word, thing) for thing in things))


def _lists(
    reply: Sequence[Token], candidates: set[Token], count: int, fits: Fits
) -> list[tuple[list[Token], list[Token]]]:
    """For each stretch of candidates that only joining words interrupt: its things, and its entries that are none."""
    found = []
    for is_list, stretch in groupby(reply, key=lambda token: token in candidates or token.text in _JOINS):
        entries = _entries(list(stretch)) if is_list else []
        fitting = [_things_in(entry, fits) for entry in entries]
        if sum(map(bool, fitting)) >= count:
            # It has pauses between its things, so "apple pie" is one of them.
            fitting = [
                [things[-1]._replace(start_s=entry[0].start_s, end_s=entry[-1].end_s)]
                if things and len(entry) <= _LONGEST_NAME
                else things
                for entry, things in zip(entries, fitting, strict=True)
            ]
        things = _distinct([thing for each in fitting for thing in each])
        wrong = [entry[0] for entry, each in zip(entries, fitting, strict=True) if len(entry) == 1 and not each]
        misfits = [t for entry in entries for t in entry if not any(_is_in(t, thing) for thing in things)]
        # A word beside a thing may describe it. More of them than things are guesses.
        found.append((things, misfits if len(misfits) > len(things) or len(things) < count else wrong))
    return found


def _entries(stretch: Sequence[Token]) -> list[list[Token]]:
    """The runs of words between pauses and joining words, of which the articles are some."""
    entries: list[list[Token]] = []
    for before, token in zip([None, *stretch], stretch, strict=False):
        if token.text in _JOINS:
            continue
        if before and before.text not in _JOINS and not parted(before, token, ITEM_PAUSE_S):
            entries[-1].append(token)
        elif before and before.text in ARTICLES and not parted(before, token, ITEM_PAUSE_S):
            # The article is no part of the silence before a thing.
            entries.append([token._replace(start_s=before.start_s)])
        else:
            entries.append([token])
    return entries


def _things_in(entry: Sequence[Token], fits: Fits) -> list[Token]:
    """The words that fit, and two in a row that fit only together, as "hot dog" does among foods."""
    things, left_over = [], None
    for word in entry:
        if fits(word):
            things.append(word)
        elif left_over and fits(both := joined([left_over, word])):
            things.append(both)
        else:
            left_over = word
            continue
        left_over = None
    return things


def _is_in(word: Token, thing: Token) -> bool:
    return thing.start_s <= word.start_s < thing.end_s


def _distinct(things: Sequence[Token]) -> list[Token]:
    """Without repeats, also in the plural. One that the aligner doubts stays: "grain" may be written "brain"."""
    firsts: dict[object, Token] = {}
    for thing in things:
        singular = min(sorted(lemmas(thing.text)), key=len) if thing.text.endswith("s") else thing.text
        firsts.setdefault(thing if thing.unclear else singular, thing)
    return list(firsts.values())
