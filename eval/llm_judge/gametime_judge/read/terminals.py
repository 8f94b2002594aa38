"""A prompt as the text that `plain.lark` parses: its keywords, with a numbered stand-in for each value."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from gametime_common.words import Word
from gametime_judge.english.tokens import said, tokens_of
from gametime_judge.english.vocabulary import (
    CONJUNCTIONS,
    GRAMMAR_WORDS,
    INTERJECTIONS,
    PREPOSITIONS,
    lemmas_by_part,
    word_set,
)
from gametime_judge.read.ranges import STEPS
from gametime_judge.read.wording import UnreadError, Wording, durations_in

# Signs that people type for words.
_SIGNS = {
    r"(\d)-(\d)": r"\1 to \2", r"(\d+(?:\.\d+)?s?)\+": r"at least \1", r"^<=": "at most ", r"^>=": "at least ",
    r"^<": "under ", r"^>": "more than ", r"^~": "about ", r"(?<=\d)/(?=s|min)": " per ",
}  # fmt: skip
_PUNCTUATION = ".,;:!?'\"-()\u2018\u2019\u201c\u201d\u2013\u2014"
# After one of these comes the word that the task is about, whatever else it could be.
_BEFORE_A_WORD = r"say|repeat|spell|spell out|use|the word|(rhym\w+|sentence) (with|using)"
_NO_SUBJECTS = word_set("""the a an this that these it them after something anything nothing everything what your my
    numbers letters word words me you yourself""")
_ASKING = word_set("why how what what's who where when which")
# A question with one of these is a task of another kind, or asks for a manner.
_NOT_IN_A_QUESTION = PREPOSITIONS - {"of"} | CONJUNCTIONS | word_set("spell count say letters rhymes rhyme")
Terminal = tuple[str, Any]


def terminals_of(words: Sequence[Word], keywords: Collection[str]) -> list[Terminal]:
    """Each is a keyword with None, or the name of a kind of value with that value. Raises UnreadError."""
    prompt = Wording(tokens_of(map(_in_words, words), punctuated=True))
    tokens, found, at = prompt.tokens, [], 0
    phrases = dict(reversed(list(_phrases(prompt))))
    subjects = {span.stop for span in prompt.find(f"{_BEFORE_A_WORD}|spell(?= out)")}
    while at < len(tokens):
        stop, terminal = phrases.get(at) or (at + 1, _terminal(prompt, at, at in subjects, keywords))
        found.append(terminal)
        # A colon introduces a text, and is no end of a sentence.
        if (mark := tokens[stop - 1].mark.replace("?", ".")) in (".", ","):
            found.append((mark, None))
        at = stop
    return found


def _in_words(word: Word) -> Word:
    text = word.text
    for sign, spoken in _SIGNS.items():
        text = re.sub(sign, spoken, text)
    if odd := [sign for sign in text if not (sign.isalnum() or sign in f"{_PUNCTUATION} ")]:
        raise UnreadError(f'could not read the sign "{odd[0]}"')
    return Word(text, word.start_s, word.end_s)


def _phrases(prompt: Wording) -> Iterator[tuple[int, tuple[int, Terminal]]]:
    """Each value of several tokens: its start, and its end with its terminal. The first to claim a start has it."""
    tokens = prompt.tokens
    texts = prompt.quotes()
    for sentence in prompt.sentences():
        before = prompt.part(sentence.start - 2, sentence.start)
        is_introduced = before.has("after me|this sentence") or any(token.mark == ":" for token in before.tokens[-1:])
        if is_introduced and "," not in prompt.marks[sentence.start : sentence.stop]:
            texts.append(sentence)
    yield from ((text.start, (text.stop, ("quoted", " ".join(tokens[at].item for at in text)))) for text in texts)
    for span, seconds, is_a_rate in durations_in(prompt):
        if not prompt.part(span.start - 1, span.stop).has(r"by \w+"):
            words = prompt.part(span.start, span.stop)
            unit = "minutes" if words.has("min(ute)?s?") else "time" if words.has("ms|milliseconds?") else "seconds"
            yield span.start, (span.stop, ("rate" if is_a_rate else unit, seconds))
    for start in (at for at, token in enumerate(tokens) if token.text in _ASKING):
        stop = start + 1
        while stop < len(tokens) and not tokens[stop - 1].mark and _may_be_in_a_question(tokens[stop].text):
            stop += 1
        # It must end at a mark. In "what can I cook in ten minutes", the time is a part of the question.
        if stop - start > 2 and prompt.marks[stop - 1]:
            yield start, (stop, ("question", ""))


def _may_be_in_a_question(text: str) -> bool:
    is_a_manner = text.endswith(("ly", "wards")) and "ADV" in lemmas_by_part(text)
    return not (text in _NOT_IN_A_QUESTION or text in INTERJECTIONS or text[0].isdigit() or is_a_manner)


def _terminal(prompt: Wording, at: int, is_a_subject: bool, keywords: Collection[str]) -> Terminal:
    token, around = prompt.tokens[at], prompt.part(at - 1, at + 2)
    text, parts = token.text, lemmas_by_part(token.text)
    if (
        len(text) == 1
        and text.isalpha()
        and (text not in "ai" or around.has(r"(to|through|letter|with) [ai]( [,.]|$)|[ai] (to|through)"))
    ):
        return "letter", text.upper()
    if text.isdecimal() and not (is_a_subject and not around.has(r"\d+ (to|through|words)")):
        return ("one", None) if around.has("each 1") else ("number", int(text))
    if is_a_subject and text not in _NO_SUBJECTS and not around.has("spell out"):
        return "word", token.written
    if text in ("half", "twice", "double"):
        return ("multiple", 0.5 if text == "half" else 2) if around.has("my|as") else ("twice", 2)
    if text in STEPS:
        return "step", STEPS[text]
    if text in keywords or text == "1st":
        return "first" if text == "1st" else text, None
    if text not in GRAMMAR_WORDS and text not in INTERJECTIONS and "ADV" not in parts:
        # A word that the dictionary lacks is taken for a name.
        if "NOUN" in parts or (not parts and text.isalpha() and not text.endswith(("ly", "ing", "wards"))):
            return "noun", text
        if "ADJ" in parts:
            return "adjective", text
    raise UnreadError(f'could not read "{said(prompt.tokens[at : at + 6])}"')
