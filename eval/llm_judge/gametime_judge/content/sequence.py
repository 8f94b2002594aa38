"""A list of numbers, letters or words that must be said in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from gametime_common.asks import Content
from gametime_common.words import Word
from gametime_judge.content.attempt import MAX_MISHEARD_SHARE, Attempt, few, normalised
from gametime_judge.content.matching import best_run
from gametime_judge.content.numbered import without_counters
from gametime_judge.english.sounds import as_letter, as_number, heard_as, may_be, nearly
from gametime_judge.english.tokens import ITEM_PAUSE_S, Token, breaks, tokens_of
from gametime_judge.english.vocabulary import COURTESY, FILLERS

# After these, an item is being talked about and not recited: "from 3 to 9", "I'll say yellow".
_MENTIONS = frozenset(("from", "to", "through", "between", "until", "at", "with", "say", "repeat", "word", "letter"))
_REPAIRS = frozenset(("sorry", "mean", "oops", "wait", "no", "actually", "uh", "um", "er"))
# In tokens: a slip, and the way back from it.
_LONGEST_SLIP, _REPAIR_REACH = 3, 8


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    tokens = without_counters(tokens) if content.kind == "letters" else tokens
    going_on = _recital(content, tokens)
    if content.given and (again := _recital(replace(content, items=content.given + content.items), tokens)).grade == 5:
        return again
    # A long list may be told in sentences: "We begin with V. Then comes W".
    told = going_on.grade != 5 and content.kind != "words" and len(content.items) > 3
    if told and (narrated := _recital(content, tokens, narrated=True)).grade == 5:
        return narrated
    return going_on


def _recital(content: Content, tokens: list[Token], narrated: bool = False) -> Attempt:
    expected = [item.lower() for item in content.items]
    if content.kind == "words":
        expected = normalised(content.items)
        wanted = set(expected)
        values = [next((w for w in (t.text, *sorted(wanted)) if w in wanted and heard_as(w, t)), None) for t in tokens]
        is_item = [value is not None for value in values]
    else:
        tokens = _spelled_out(tokens, "".join(expected)) if content.kind == "letters" else tokens
        values = [(as_number if content.kind == "numbers" else as_letter)(token) for token in tokens]
        is_item = [_is_plain_item(tokens, at, content.kind) for at in range(len(tokens))]
    for at in range(len(tokens)):
        if (
            len(expected) > 1
            and _is_mention(tokens, values, at)
            and not (narrated and tokens[at - 1].text in ("with", "at"))
        ):
            values[at], is_item[at] = None, False

    if content.kind == "words" and sum(is_item) == len(expected) + 1:
        # "The word is apple. Apple, apple, apple."
        at = is_item.index(True)
        if at and tokens[at].mark in (".", ":") and "." not in (tokens[at - 1].mark, tokens[at + 1].mark):
            values[at], is_item[at] = None, False

    run = best_run(expected, lambda item, at: values[at] == item, is_item)
    if not run:
        return Attempt(1, f"said none of the {len(expected)} item(s) asked for")
    misheard = _misheard(expected, tokens, is_item, run)
    positions, used = map(list, zip(*sorted(run + misheard), strict=True))
    inside = [at for at in range(used[0], used[-1]) if is_item[at] and at not in used]
    extras = [*_adjoining(tokens, is_item, used[0], -1), *inside, *_adjoining(tokens, is_item, used[-1], 1)]
    # A doubtful word that runs on from an item is that item's tail: "X" heard as "X U".
    extras = [at for at in extras if not (at - 1 in used and _is_tail(tokens[at - 1], tokens[at]))]
    items = [tokens[at] for at in used]
    missing = [item for index, item in enumerate(content.items) if index not in positions]
    if misheard and not missing and not extras:
        doubts = few([f"{tokens[at].written!r} as {content.items[index]}" for index, at in misheard])
        grade = 5 if all(not is_item[at] and nearly(expected[index], tokens[at].text) for index, at in misheard) else 4
        remark = f"said all {len(expected)} items, but only if the recogniser misheard: the verdict takes {doubts}"
        return Attempt(grade, remark, items, positions)
    if not missing and not extras:
        return Attempt(5, f"said all {len(expected)} items" if len(expected) > 1 else "said the word", items, positions)
    if not missing and extras and _corrected(tokens, extras, used):
        return Attempt(4, f"said all {len(expected)} items, after correcting itself", items, positions)
    faults = []
    if missing:
        faults.append(f"missed {few(missing)}")
    if extras:
        faults.append(f"added {few([tokens[at].written for at in extras])}")
    if missing and Counter(expected) <= Counter(values):
        faults = [
            f"their order was {few([token.written for token, value in zip(tokens, values, strict=True) if value])}"
        ]
    errors = max(len(missing), len(extras))
    grade = 3 if errors == 1 and len(expected) > 3 else 2 if errors <= len(expected) * 0.7 else 1
    return Attempt(
        grade, f"said {len(items)} of {len(expected)} items in place: {' and '.join(faults)}", items, positions
    )


def _corrected(tokens: list[Token], extras: list[int], used: list[int]) -> bool:
    """Whether the agent took its one slip back aloud, and went on."""
    if extras[-1] > used[-1] or extras[-1] - extras[0] >= _LONGEST_SLIP:
        return False
    resumed = next(at for at in used if at > extras[-1])
    # The wrong item may sound the same as a right one, and then the repair lies before it.
    return any(token.text in _REPAIRS for token in tokens[min(used[0], extras[0]) : resumed + 1][-_REPAIR_REACH:])


def _is_tail(item: Token, after: Token) -> bool:
    return after.unclear and after.text.isalpha() and len(after.text) == 1 and after.start_s - item.end_s < 0.05


def _misheard(
    expected: list[str], tokens: list[Token], is_item: list[bool], found: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Words in a missing item's very place that the aligner doubts, or that sound like it and are no other item."""
    (first_index, first), (last_index, last) = found[0], found[-1]
    anchors = [(-1, first - first_index - 1), *found, (len(expected), last + len(expected) - last_index)]
    pairs = []
    for (index, at), (next_index, next_at) in pairwise(anchors):
        for step in range(1, next_index - index) if next_at - at == next_index - index else ():
            if 0 <= at + step < len(tokens) and (token := tokens[at + step]).text not in FILLERS:
                # Before or after the run, a word may belong to a remark.
                around = [k for k in (at + step - 1, at + step + 1) if 0 <= k < len(tokens) and not first <= k <= last]
                alone = all(breaks(tokens[min(k, at + step)], tokens[max(k, at + step)], ITEM_PAUSE_S) for k in around)
                alone &= first < at + step < last or token.text not in COURTESY
                if alone and _could_be(expected[index + step], token, is_item[at + step]):
                    pairs.append((index + step, at + step))
    return pairs if len(pairs) <= MAX_MISHEARD_SHARE * len(expected) else []


def _could_be(item: str, token: Token, is_item: bool) -> bool:
    """A word that is no item at all needs less to stand for one, as "by" does in a count."""
    return may_be(item, token) or (not is_item and (token.unclear or nearly(item, token.text)))


def _spelled_out(tokens: list[Token], expected: str) -> list[Token]:
    """Letters that the recogniser ran together ("BCD"), and "double L", as one token each."""
    letters: list[Token] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.text == "double" and (letter := as_letter(token)):
            spoken_w = letter == "u" and "w" in expected
            letters[-1:] = (
                [token._replace(text="w", start_s=before.start_s)]
                if spoken_w
                else [before._replace(text=letter), token]
            )
        elif token.written.isupper() and token.text.isalpha() and len(token.text) > 1 and token.text != "ok":
            spread = tokens_of([Word("-".join(token.written), token.start_s, token.end_s)])
            whole_word = token.text == expected and sum(len(t.text) == 1 for t in tokens) >= len(expected)
            letters += [token] if whole_word else [*spread[:-1], spread[-1]._replace(mark=token.mark)]
        else:
            letters.append(token)
    return letters


def _is_plain_item(tokens: Sequence[Token], at: int, kind: str) -> bool:
    """Whether a token is a number or letter beyond doubt, so that it is a fault where it does not belong."""
    token = tokens[at]
    if kind == "numbers":
        return token.number is not None
    runs_on = at + 1 < len(tokens) and len(tokens[at + 1].text) > 1 and not breaks(token, tokens[at + 1], ITEM_PAUSE_S)
    return len(token.text) == 1 and token.text.isalpha() and not (token.text in "ai" and runs_on)


def _is_mention(tokens: Sequence[Token], values: Sequence[str | None], at: int) -> bool:
    if not at or values[at] is None or breaks(tokens[at - 1], tokens[at], ITEM_PAUSE_S):
        return False
    before = tokens[at - 1].text
    ranged = at > 2 and tokens[at - 3].text in ("between", "from") and before in ("and", "to", "through")
    if ranged or before not in _MENTIONS or values[at - 1] is not None:
        return ranged
    return at + 1 == len(tokens) or values[at + 1] is None or tokens[at].mark in (".", ":")


def _adjoining(tokens: Sequence[Token], is_item: Sequence[bool], edge: int, direction: int) -> list[int]:
    """Further items right next to the run, but for one that belongs to a remark: "here's one", "5 times"."""
    found, at = [], edge + direction
    while 0 <= at < len(tokens) and (is_item[at] or tokens[at].text in FILLERS):
        if is_item[at]:
            found.append(at)
        at += direction
    if found and found[-1] == at - direction and 0 <= at < len(tokens):
        left, right = sorted((at, found[-1]))
        if not breaks(tokens[left], tokens[right], ITEM_PAUSE_S):
            found.pop()
    return sorted(found)
