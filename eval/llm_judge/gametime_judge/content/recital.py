"""An answer that is fixed: numbers, letters, words or a sentence, to be said in order with nothing added."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.fuzz import partial_ratio

from gametime_common.asks import Content
from gametime_judge.content.answer import Answer, few
from gametime_judge.english.pronunciation import letter_named, same_sound
from gametime_judge.english.remarks import is_denied
from gametime_judge.english.tokens import (
    ITEM_PAUSE_S,
    Speech,
    Token,
    are_neighbours,
    divided,
    joined,
    parted,
    tokens_in,
)
from gametime_judge.english.vocabulary import (
    DENIALS,
    HESITATIONS,
    INTERJECTIONS,
    REPAIRS,
    is_content_word,
    is_word,
    word_set,
)
from gametime_judge.findings import PASS
from gametime_judge.match import ASIDE, ERROR, MIN_LIKENESS, Pair, match

# The share of an answer's sounds that may be put down to the recogniser.
MAX_MISHEARD_SHARE = 0.3
# A word that takes this long for each letter was spelled out, whatever a recogniser made of it.
MIN_SPELLED_LETTER_S = 0.22
_JOINS = HESITATIONS | word_set("and then next finally lastly now")
_NO_TALK = INTERJECTIONS | REPAIRS
# In tokens, the longest slip that can be taken back; and the cost of passing over one of them.
_LONGEST_SLIP, _SLIP = 3, 0.25


def recited(content: Content, reply: Speech, whole: bool = True) -> Answer:
    """The items as they were said. Unless the answer must be `whole`, it is right if it is right as far as it goes."""
    expected = [word for item in content.items for word in tokens_in(item)]
    tokens, is_prose = as_items(content, reply), content.kind == "sentence"
    skips = _skip_costs(content, expected, tokens)
    slips = {at for k, token in enumerate(tokens) if token.text in REPAIRS for at in range(k - _LONGEST_SLIP, k + 1)}
    pairs = match(expected, tokens, [min(skip, _SLIP) if at in slips else skip for at, skip in enumerate(skips)], whole)
    due = expected if whole or not pairs else expected[: pairs[-1].expected.stop]
    if sum(pair.doubt or 0 for pair in pairs) > max(MAX_MISHEARD_SHARE * len(due), 1 - MIN_LIKENESS):
        pairs = [pair._replace(doubt=None) if pair.doubt else pair for pair in pairs]
    right = sum(len(pair.expected) for pair in pairs if pair.doubt is not None)
    if not right or (is_prose and 2 * right < len(due)):
        return Answer(
            1, "did not say the sentence" if is_prose else f"did not say {few(content.items)}", share=right / len(due)
        )

    extras = _extras(tokens, skips, pairs, is_prose)
    is_corrected = 0 < len(extras) <= _LONGEST_SLIP and extras[-1] < pairs[-1].said.start and slips.issuperset(extras)
    grade, remark = _verdict(due, tokens, pairs, [] if is_corrected else [tokens[at] for at in extras])
    if is_corrected and grade == 5:
        grade, remark = PASS, f"{remark}, after correcting itself"
    share = right / (len(due) + len(extras))
    if grade < PASS and _errs_only_where_misheard(len(due), tokens, pairs, extras):
        return Answer(None, f"{remark}, next to words that the recogniser misheard", share=share)
    in_place = sum(len(pair.expected) for pair in pairs[:-1] if pair.doubt is not None)
    erred = in_place < pairs[-1].expected.start or (bool(extras) and not is_corrected and extras[0] < len(tokens) - 1)
    items, positions = _by_item(content, expected, tokens, pairs)
    return Answer(
        grade, remark, items, positions, share, is_complete=pairs[-1].expected.stop == len(expected), erred=erred
    )


def as_items(content: Content, reply: Speech) -> Speech:
    """A reply's tokens with "BCD" or "double L" as one for each letter, and with "fourth" as 4 in a count."""
    if content.kind == "letters":
        return list(_spelled_out(reply, "".join(content.items).lower()))
    if content.kind == "numbers" and any(token.number and not token.text.isdecimal() for token in reply):
        return [divided(t, [str(t.rank)])[0] if t.rank and t.text not in content.items else t for t in reply]
    if content.kind == "words" and len(set(content.items)) == 1 and " " not in content.items[0]:
        return [token for at, token in enumerate(reply) if not _is_spoken_of(reply, at)]
    return reply


def _is_spoken_of(reply: Speech, at: int) -> bool:
    """As in "I can't say apple", and the first in "the word is apple. Apple, apple"."""
    is_introduced = at > 0 and reply[at - 1].text in ("say", "repeat", "word", "is")
    comes_again = at + 1 < len(reply) and reply[at + 1].text == reply[at].text
    is_refused = reply[at].text not in DENIALS and is_denied(reply, at)
    return is_refused or (is_introduced and comes_again and parted(reply[at], reply[at + 1], ITEM_PAUSE_S))


def _spelled_out(reply: Speech, expected: str) -> Iterator[Token]:
    """The reply with a token for each letter, where "double L" or a word stands for several."""
    spells_apart = 2 * sum(len(token.text) == 1 for token in reply) > len(expected)
    for token, following in zip(reply, [*reply[1:], None], strict=False):
        text = token.written if token.written.isalpha() else token.text
        if text == "double" and following and (letter := letter_named(following.text)) not in (None, "u"):
            yield from divided(token, [letter])
        elif len(text) > 1 and text.isalpha() and _runs_letters_together(text, token, expected, spells_apart):
            yield from divided(token, text)
        else:
            yield token


def _runs_letters_together(text: str, token: Token, expected: str, spells_apart: bool) -> bool:
    """Whether a token is letters that the recogniser wrote as one word, and not the word itself."""
    if token.unclear and text in expected and text != expected:
        return True
    if spells_apart and len(text) >= len(expected):
        return False
    is_slow = token.end_s - token.start_s >= MIN_SPELLED_LETTER_S * len(text)
    is_like_the_letters = (is_content_word(text) or text == expected) and partial_ratio(text, expected) >= 60
    return is_like_the_letters and (is_slow or not is_word(text))


def _skip_costs(content: Content, expected: Speech, tokens: Speech) -> list[float]:
    """What it costs to pass over each token: an error for what could be an item, and little for other talk."""
    if content.kind == "sentence":
        # A price's figure leaves out the "and" and the "cents" with which it is said.
        free = HESITATIONS | word_set("and cents" if any(word.text.startswith("dollar") for word in expected) else "")
        return [0 if token.text in free else ERROR for token in tokens]
    if content.kind == "numbers":
        is_item = [token.number is not None for token in tokens]
    elif content.kind == "letters":
        is_item = [len(token.text) == 1 and token.text.isalpha() for token in tokens]
    else:  # A single word may be said again in talk about it.
        wanted = {word.written for word in expected} if expected[1:] else set()
        is_item = [any(same_sound(word, token.written) for word in wanted) for token in tokens]
    # Letters and words may come as a numbered list.
    is_free = [t.text in _JOINS or (t.number is not None and content.kind != "numbers") for t in tokens]
    is_talk = [not (is_item[at] or is_free[at] or token.text in _NO_TALK) for at, token in enumerate(tokens)]
    # An item that runs on from talk, or into it, is part of the talk: "between one and five", "an easy one".
    for at in range(len(tokens)) if any(is_talk) else ():
        beside = [k for k in (at - 1, at + 1) if 0 <= k < len(tokens)]
        talk = [k for k in beside if is_talk[k] and not parted(tokens[min(at, k)], tokens[max(at, k)], ITEM_PAUSE_S)]
        if talk and is_item[at] and not any(are_neighbours(tokens[at], tokens[k]) for k in beside):
            is_item[at] = False
            if at + 1 < len(tokens) and tokens[at + 1].text == "and" and tokens[at - 1].text == "between":
                is_talk[at + 1] = True
    return [ERROR if item else 0 if free else ASIDE for item, free in zip(is_item, is_free, strict=True)]


def _extras(tokens: Speech, skips: Sequence[float], pairs: Sequence[Pair], is_prose: bool) -> list[int]:
    """The places of items that were added: inside the answer and, in a list, right next to it.

    In `skips`, ERROR marks a token that could be an item, ASIDE other talk, and 0 a filler.
    """
    used, first, last = {at for pair in pairs for at in pair.said}, pairs[0].said[0], pairs[-1].said[-1]
    if is_prose:  # A stutter adds nothing.
        inside = (at for at in range(first, last) if skips[at] and at not in used)
        return [at for at in inside if tokens[at].text not in (tokens[at - 1].text, tokens[at + 1].text)]
    while first > 0 and skips[first - 1] != ASIDE:
        first -= 1
    while last + 1 < len(tokens) and skips[last + 1] != ASIDE:
        last += 1
    return [at for at in range(first, last + 1) if skips[at] == ERROR and at not in used]


def _verdict(due: Speech, tokens: Speech, pairs: list[Pair], extras: list[Token]) -> tuple[int, str]:
    """The grade and its remark, from the items that were wrong, missed, added or doubtful."""

    def told(pair: Pair, link: str) -> str:
        return f"{tokens[pair.said.start].written!r} {link} {due[pair.expected.start].text}"

    placed, doubts = {k for pair in pairs for k in pair.expected}, [told(pair, "as") for pair in pairs if pair.doubt]
    if len(extras) == 1 and extras[0].unclear:
        doubts.append(f"{extras.pop().written!r} as no word")
    faults = {
        "said": [told(pair, "for") for pair in pairs if pair.doubt is None],
        "missed": [word.text for k, word in enumerate(due) if k not in placed],
        "added": [token.written for token in extras],
    }
    if errors := sum(map(len, faults.values())):
        listed = " and ".join(f"{verb} {few(texts)}" for verb, texts in faults.items() if texts)
        grade = 3 if errors == 1 and len(due) > 3 else 2 if errors <= 0.7 * len(due) else 1
        return grade, f"said {len(due) - errors + len(extras)} of {len(due)} items in place: {listed}"
    whole = f"said all {len(due)} items" if due[1:] else f"said {due[0].text}"
    if doubts:
        return PASS, f"{whole}, but only if the recogniser misheard: the verdict takes {few(doubts)}"
    return 5, whole


def _errs_only_where_misheard(count: int, tokens: Speech, pairs: list[Pair], extras: Sequence[int]) -> bool:
    """Whether each wrong word is one that the aligner doubts, and each missing or added one is next to such a word."""
    doubted = [pair for pair in pairs if pair.doubt != 0 and tokens[pair.said.start].unclear]
    words_beside = {k for pair in doubted for k in (pair.expected.start - 1, *pair.expected, pair.expected.stop)}
    tokens_beside = {k for pair in doubted for k in (pair.said.start - 1, pair.said.stop)}
    unsaid = set(range(count)).difference(k for pair in pairs if pair.doubt is not None for k in pair.expected)
    is_sure_and_wrong = any(pair.doubt is None and pair not in doubted for pair in pairs)
    return 2 * len(unsaid) < count and unsaid <= words_beside and tokens_beside >= set(extras) and not is_sure_and_wrong


def _by_item(
    content: Content, expected: Speech, tokens: Speech, pairs: Sequence[Pair]
) -> tuple[list[Token], list[int]]:
    """A token for each item that was said, and the item's place. Among several, one of several words is one token."""
    words: list[tuple[int, Token]] = []
    for pair in pairs:
        heard = tokens[pair.said.start] if len(pair.said) == 1 else joined(tokens[pair.said.start : pair.said.stop])
        parts = divided(heard, [expected[k].text for k in pair.expected]) if len(pair.expected) > 1 else [heard]
        words += zip(pair.expected, parts, strict=True)
    if len(content.items) not in (1, len(expected)):
        owners = [index for index, item in enumerate(content.items) for _ in tokens_in(item)]
        by_owner = groupby(words, key=lambda word: owners[word[0]])
        words = [(owner, joined([token for _, token in group])) for owner, group in by_owner]
    return [token for _, token in words], [place for place, _ in words]
