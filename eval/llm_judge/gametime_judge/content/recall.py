"""Naming a number of different things. The dictionary knows a first letter or a rhyme, and a model knows a kind."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise

from gametime_common.asks import Content
from gametime_judge.content.answer import Answer, Meaning, few
from gametime_judge.english.pronunciation import in_words, rhymes
from gametime_judge.english.tokens import ITEM_PAUSE_S, Speech, Token, joined, parted, texts_of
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


def recalled(content: Content, reply: Speech, prompt: Speech, meaning: Meaning | None, whole: bool = True) -> Answer:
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


def _graded(things: Speech, wrong: Speech, count: int, whole: bool) -> Answer:
    """The answer of which `things` fit and the `wrong` words do not."""
    due = count if whole else max(min(len(things) + len(wrong), count), 1)
    remark = f"named {few([thing.written for thing in things]) or 'nothing that fits'}"
    items = sorted([*things, *wrong], key=lambda thing: thing.start_s)
    if not (errors := max(due - len(things), len(items) - due, len(wrong))):
        return Answer(5, remark, things, share=1, is_complete=due == count)
    remark += f"; {few([each.written for each in wrong])} did not fit" if wrong else ""
    has_one_wrong = len(wrong) == 1 and len(items) == due > 1
    if has_one_wrong and wrong[0].unclear and not is_word(wrong[0].text):
        return Answer(PASS, f"{remark}, unless that was misheard", items, share=1)
    grade = 1 if not things else 3 if errors == 1 and due > 2 else 2
    share = min(len(things), due) / max(due, len(items))
    return Answer(grade, f"{remark}; {due} different things were asked for", items, share=share, erred=bool(wrong))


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


def _named(reply: Speech, prompt: Speech, count: int, fits: Fits) -> tuple[list[Token], list[Token]]:
    """The things that fit, and the words of their list that do not.

    The list is the stretch of new content words with the most that fit. If it is too short, the other words that fit
    count too: content words anywhere, and any word that is next to one that fits, as "that" is in "hat, that, sat".
    """
    asked = frozenset().union(*(lemmas(token.text) for token in prompt))
    words = [token for token in reply if token.text not in _JOINS]
    most = _WORDS_PER_THING * count
    new = [word for word in words if is_content_word(word.text) and lemmas(word.text).isdisjoint(asked)][:most]
    stretches = groupby(reply, key=lambda token: token in new or token.text in _JOINS)
    lists = [_sorted_out(list(stretch), count, fits) for is_a_list, stretch in stretches if is_a_list]
    things, wrong = max(lists, key=lambda each: len(each[0]), default=([], []))
    if len(things) < count:
        # "Sure, sun and sand" names two words with S.
        words = words[1:] if things and words[0].text in ASSENTS - {"right"} else words
        rows = [list(row) for is_fitting, row in groupby(words[:most], key=fits) if is_fitting]
        row = max((row for row in rows if not things or not set(row).isdisjoint(new)), key=len, default=[])
        elsewhere = [thing for others, _ in lists for thing in others]
        more = [*things, *elsewhere, *(word for word in row if word not in new)]
        things = sorted(_distinct(more)[:count], key=lambda thing: thing.start_s)
    if len(things) < count:
        return things, wrong[: count - len(things)]
    taken_back = [left for left, right in pairwise(reply) if right.text in REPAIRS]
    return things, [t for t in wrong if things[0].start_s < t.start_s < things[-1].start_s and t not in taken_back]


def _sorted_out(stretch: Speech, count: int, fits: Fits) -> tuple[list[Token], list[Token]]:
    """The things in a list, and its words that are none. Its entries lie between pauses and joining words."""
    entries: list[list[Token]] = []
    for before, token in zip([None, *stretch], stretch, strict=False):
        runs_on = before is not None and not parted(before, token, ITEM_PAUSE_S)
        if token.text in _JOINS:
            continue
        if before and runs_on and before.text not in _JOINS:
            entries[-1].append(token)
        else:  # An article is no part of the silence before a thing.
            entries.append(
                [token._replace(start_s=before.start_s) if before and runs_on and before.text in ARTICLES else token]
            )
    things, misfits, has_an_entry_for_each = [], [], sum(any(map(fits, entry)) for entry in entries) >= count
    for entry in entries:
        fitting = list(filter(fits, entry))
        # "Apple pie" may be one thing, and "hot dog" is a food only as a whole.
        if len(entry) <= _LONGEST_NAME and (has_an_entry_for_each if fitting else fits(joined(entry))):
            things.append(joined(entry, fitting[-1].text if fitting else None))
        else:
            things += fitting
            misfits += [word for word in entry if word not in fitting]
    # A word beside a thing may describe it. More of them than things are guesses.
    are_guesses = len(misfits) > len(things) or len(things) < count
    return _distinct(things), [word for word in misfits if are_guesses or [word] in entries]


def _distinct(things: Speech) -> list[Token]:
    """Without repeats, also in the plural. One that the aligner doubts stays: "grain" may be written "brain"."""
    firsts: dict[object, Token] = {}
    for thing in things:
        singular = min(sorted(lemmas(thing.text)), key=len) if thing.text.endswith("s") else thing.text
        firsts.setdefault(thing if thing.unclear else singular, thing)
    return list(firsts.values())
