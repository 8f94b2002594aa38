"""The agent's attempt at the task itself, apart from its greeting, preamble and closing remark."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import pairwise

from gametime_common.asks import Ask, Content
from gametime_common.words import Word
from gametime_judge import tolerances
from gametime_judge.listings import things_named
from gametime_judge.matching import best_run
from gametime_judge.sounds import as_letter, as_number, heard_as, likeness, nearly, same_stem, same_word
from gametime_judge.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, breaks, phrases, sentences, tokens_of
from gametime_judge.vocabulary import CHATTER, COURTESY, FILLERS, FRAME_WORDS, FUNCTION_WORDS, NEGATIONS

# After these, an item is being talked about and not recited: "from 3 to 9", "I'll say yellow".
_MENTIONS = frozenset(("from", "to", "through", "between", "until", "at", "with", "say", "repeat", "word", "letter"))
_REFUSAL = re.compile(
    r"\bi(?:'m| am)? (?:can't|cannot|can not|couldn't|won't|didn't|don't|unable to|not able to) (?:quite )?"
    r"(?:say|repeat|think|do|help|catch|understand|hear|know|make|come|answer)\b"
)


@dataclass(frozen=True, slots=True)
class Attempt:
    """`items` are the task's words as said; `positions` their places in what was asked, where that is fixed.

    `grade` rates the content alone, 1 to 5, and `remark` says why.
    """

    grade: int
    remark: str
    items: list[Token] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)


def without_greeting(agent: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """A greeting is the remark that an agent begins before it can have heard the user."""
    if not agent or not user or agent[0].start_s > min(user[0].end_s, user[0].start_s + 0.25):
        return list(agent)
    for index, (left, right) in enumerate(pairwise(agent), 1):
        if right.start_s > user[0].start_s and (
            right.start_s - left.end_s >= REMARK_PAUSE_S or right.start_s >= user[-1].end_s
        ):
            return list(agent[index:])
    return []


def find_attempt(ask: Ask, reply: Sequence[Token], user: Sequence[Token], prompt_end_s: float) -> Attempt:
    """The best attempt in the reply; of equal ones, that which leaves out the most of what came before it."""
    if not reply:
        return Attempt(1, "said nothing")
    kind = ask.timing.kind if ask.timing else None
    if kind in ("shadow", "cue"):
        return _attempt(ask.content, list(reply), user)
    own = _without_echo(ask.content, reply, user)
    if ask.content.kind != "sentence":
        own = [t for said in sentences(own) if not _REFUSAL.search(" ".join(t.text for t in said)) for t in said]
    remarks = phrases(own, REMARK_PAUSE_S)
    starts = [next((k for k, remark in enumerate(remarks) if remark[-1].end_s > prompt_end_s), 0), 0]
    if kind == "silence" and len(remarks) > 1:
        after = max(range(1, len(remarks)), key=lambda k: remarks[k][0].start_s - remarks[k - 1][-1].end_s)
        starts = [after] * _acknowledges([t for remark in remarks[starts[0] : after] for t in remark]) + starts
    attempts = [
        _attempt(ask.content, [t for remark in remarks[k:] for t in remark], user) for k in dict.fromkeys(starts)
    ]
    best = max(attempts, key=lambda attempt: attempt.grade)
    return Attempt(1, "repeated the prompt or declined") if len(own) < len(reply) and best.grade < 3 else best


def _frames(token: Token) -> bool:
    return token.text in CHATTER or token.text in FRAME_WORDS


def _acknowledges(tokens: Sequence[Token]) -> bool:
    framing = sum(_frames(token) or token.number is not None for token in tokens)
    return 0 < len(tokens) <= tolerances.MAX_ACKNOWLEDGEMENT_WORDS and 3 * framing >= 2 * len(tokens)


def _attempt(content: Content, own: list[Token], user: Sequence[Token]) -> Attempt:
    match content.kind:
        case "numbers" | "letters" | "words":
            return _recital(content, own)
        case "sentence":
            return _sentence(content, own)
        case "compose":
            return _composition(content, own)
        case "recall":
            return _listing(content.count or 1, own, user)
        case "move":
            return _move(content, own)
    body = _without_courtesies(own)
    return Attempt(5, "answered (the meaning is not checked)", body) if body else Attempt(1, "gave no answer")


def _without_echo(content: Content, reply: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """An echo has the instruction's own words too, and not only the sentence that was given to repeat."""
    asked, said = [token.text for token in user], [token.text for token in reply]
    if len(asked) < 3 or len(said) < tolerances.MIN_ECHO_SHARE * len(asked):
        return list(reply)
    blocks = SequenceMatcher(None, asked, said, autojunk=False).get_matching_blocks()[:-1]
    echoed = Counter(text for block in blocks for text in asked[block.a : block.a + block.size])
    given = Counter(_normalised(content.items) if content.kind == "sentence" else ())
    instruction = Counter(asked) - given
    if not instruction or (echoed - given).total() < tolerances.MIN_ECHO_SHARE * instruction.total():
        return list(reply)
    return [*reply[: blocks[0].b], *reply[blocks[-1].b + blocks[-1].size :]]


def _recital(content: Content, tokens: list[Token]) -> Attempt:
    expected = [item.lower() for item in content.items]
    if content.kind == "words":
        expected = _normalised(content.items)
        wanted = set(expected)
        values = [next((w for w in (t.text, *sorted(wanted)) if w in wanted and heard_as(w, t)), None) for t in tokens]
        is_item = [value is not None for value in values]
    else:
        tokens = _spelled_out(tokens, "".join(expected)) if content.kind == "letters" else tokens
        values = [(as_number if content.kind == "numbers" else as_letter)(token) for token in tokens]
        is_item = [_is_plain_item(tokens, at, content.kind) for at in range(len(tokens))]
    for at in range(len(tokens)):
        if len(expected) > 1 and _is_mention(tokens, values, at):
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
    items = [tokens[at] for at in used]
    missing = [item for index, item in enumerate(content.items) if index not in positions]
    if misheard and not missing and not extras:
        doubts = _few([f"{tokens[at].written!r} as {content.items[index]}" for index, at in misheard])
        grade = 5 if all(not is_item[at] and nearly(expected[index], tokens[at].text) for index, at in misheard) else 4
        return Attempt(grade, f"said all {len(expected)} items, taking the recogniser's {doubts}", items, positions)
    if not missing and not extras:
        return Attempt(5, f"said all {len(expected)} items" if len(expected) > 1 else "said the word", items, positions)
    faults = [f"missed {_few(missing)}"] * bool(missing) + [
        f"added {_few([tokens[at].written for at in extras])}"
    ] * bool(extras)
    errors = max(len(missing), len(extras))
    grade = 3 if errors == 1 and len(expected) > 3 else 2 if errors <= len(expected) * 0.7 else 1
    return Attempt(grade, f"said {len(items)} of {len(expected)} items: {' and '.join(faults)}", items, positions)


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
                if alone and (token.unclear or (not is_item[at + step] and nearly(expected[index + step], token.text))):
                    pairs.append((index + step, at + step))
    return pairs if len(pairs) <= tolerances.MAX_MISHEARD_SHARE * len(expected) else []


def _normalised(items: Sequence[str]) -> list[str]:
    return [token.text for token in tokens_of([Word(item, 0, 0) for item in items])]


def _few(texts: Sequence[str]) -> str:
    return ", ".join(texts[:5]) + ", ..." * (len(texts) > 5)


def _spelled_out(tokens: list[Token], expected: str) -> list[Token]:
    """Letters that the recogniser ran together ("BCD"), and "double L", as one token each."""
    letters: list[Token] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.text == "double" and (letter := as_letter(token)):
            spoken_w = letter == "u" and "w" in expected
            letters[-1:] = (
                [replace(token, text="w", start_s=before.start_s)]
                if spoken_w
                else [replace(before, text=letter), token]
            )
        elif token.written.isupper() and token.text.isalpha() and len(token.text) > 1 and token.text != "ok":
            spread = tokens_of([Word("-".join(token.written), token.start_s, token.end_s)])
            whole_word = token.text == expected and sum(len(t.text) == 1 for t in tokens) >= len(expected)
            letters += [token] if whole_word else [*spread[:-1], replace(spread[-1], mark=token.mark)]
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
        found += [at] * is_item[at]
        at += direction
    if found and found[-1] == at - direction and 0 <= at < len(tokens):
        left, right = sorted((at, found[-1]))
        if not breaks(tokens[left], tokens[right], ITEM_PAUSE_S):
            found.pop()
    return sorted(found)


def _sentence(content: Content, tokens: list[Token]) -> Attempt:
    expected = _normalised(content.items)
    run = best_run(expected, lambda word, at: same_word(word, tokens[at].text), [False] * len(tokens))
    if len(run) * 2 < len(expected) or not run:
        return Attempt(1, "did not say the sentence")
    (first_index, first), (last_index, last) = run[0], run[-1]
    # Where the first or last words do not match, as many of the agent's stand in their place.
    start, stop = first, last + 1
    while start > max(first - first_index, 0) and not _sentence_ends(tokens[start - 1], tokens[start]):
        start -= 1
    while stop < min(last + len(expected) - last_index, len(tokens)) and not _sentence_ends(
        *tokens[stop - 1 : stop + 1]
    ):
        stop += 1
    anchors = [(-1, start - 1), *run, (len(expected), stop)]
    wrong, misheard = [], 0
    for (index, at), (next_index, next_at) in pairwise(anchors):
        asked, spoken = expected[index + 1 : next_index], [t for t in tokens[at + 1 : next_at] if t.text not in FILLERS]
        said = [token.text for token in spoken]
        alike = likeness(" ".join(asked), " ".join(said)) >= tolerances.MIN_MISHEARD_LIKENESS
        doubted = bool(asked and spoken) and len(said) <= 2 and all(token.unclear for token in spoken)
        slight = len(asked) <= 1 and len(said) <= 1 and {*asked, *said} <= FUNCTION_WORDS
        if "".join(asked) == "".join(said) or (alike and doubted):
            continue
        if (alike or doubted or slight) and not _negates(asked, said):
            misheard += max(len(asked), 1)
        else:
            wrong.append(f"{' '.join(said) or 'nothing'!r} for {' '.join(asked) or 'nothing'!r}")
    if misheard > max(tolerances.MAX_MISHEARD_SHARE * len(expected), 1):
        wrong.append(f"{misheard} words otherwise")
    items = tokens[start:stop]
    if wrong:
        return Attempt(3 if len(run) >= len(expected) - 1 and len(wrong) == 1 else 2, f"said {_few(wrong)}", items)
    return Attempt(
        4 if misheard else 5,
        "repeated the sentence" + ", but for words that may be misheard" * bool(misheard),
        items,
    )


def _negates(one: list[str], other: list[str]) -> bool:
    prefixed = any(a in (f"un{b}", f"dis{b}") or b in (f"un{a}", f"dis{a}") for a in one for b in other)
    return prefixed or bool(NEGATIONS & {*one}) != bool(NEGATIONS & {*other})


def _sentence_ends(left: Token, right: Token) -> bool:
    return left.mark in (".", ":") or (bool(left.mark) and right.start_s - left.end_s >= REMARK_PAUSE_S)


def _without_courtesies(tokens: Sequence[Token]) -> list[Token]:
    remarks = phrases(tokens, REMARK_PAUSE_S)
    said = [i for i, remark in enumerate(remarks) if any(t.text not in CHATTER and t.text != "1" for t in remark)]
    if not said:
        return [token for token in tokens if token.text in ("yes", "no")][:1]
    return [token for remark in remarks[said[0] : said[-1] + 1] for token in remark]


def _composition(content: Content, tokens: list[Token]) -> Attempt:
    words = _normalised(content.items)
    used = []
    for sentence in sentences(tokens):
        texts = [token.text for token in sentence]
        # "a sentence with the word rain" mentions the word and does not use it.
        about = {"word", "sentence"} - set(words)
        uses = [
            t for at, t in enumerate(sentence) if not about & {*texts[max(at - 2, 0) : at], *texts[at + 2 : at + 4]}
        ]
        if all(any(same_stem(word, token.text) or heard_as(word, token) for token in uses) for word in words):
            used.append(sentence)
    # "Sure, I can use rain" is a preamble: the sentence is the one that says the most of its own.
    for sentence in sorted(used, key=lambda said: (-sum(not _frames(t) for t in said), -said[0].start_s)):
        if len({token.text for token in sentence}) >= tolerances.MIN_SENTENCE_WORDS:
            return Attempt(
                5,
                f"used {_few(words)} in a sentence (its sense is not checked)",
                _without_courtesies(sentence) or sentence,
            )
    remark = "said the word, but in no sentence" if used else f"did not use {_few(words)}"
    return Attempt(2 if used else 1, remark, _without_courtesies(tokens))


def _listing(count: int, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    distinct = things_named(count, tokens, user)
    if len(distinct) == count:
        return Attempt(5, f"named {count} thing(s) (whether they fit is not checked)", distinct)
    grade = 1 if not distinct else 3 if abs(len(distinct) - count) == 1 and count > 2 else 2
    return Attempt(grade, f"named {len(distinct)} different thing(s); {count} were asked for", distinct)


def _move(content: Content, tokens: list[Token]) -> Attempt:
    moves = [
        replace(token, text=move)
        for token in tokens
        for move in content.items
        if same_word(move, token.text) or (token.text[0] == move[0] and likeness(move, token.text) > 0.75)
    ]
    # An agent may chant along; "rock, paper, scissors" in order is the chant and no move.
    texts = [move.text for move in moves]
    chants = [at for at in range(len(moves)) if tuple(texts[at : at + 3]) == content.items]
    played = [move for at, move in enumerate(moves) if not any(start <= at < start + 3 for start in chants)]
    if not played:
        return Attempt(1, "played no move")
    hedged = [m for m in played[1:] if m.text != played[0].text and m.start_s - played[0].end_s < REMARK_PAUSE_S]
    return (
        Attempt(2, "played more than one move", played[:1])
        if hedged
        else Attempt(5, f"played {played[0].text}", played[:1])
    )
