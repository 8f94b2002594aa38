"""A prompt under the name of a sub-task of the benchmark. Its demands are known, so only their values are sought.

Each value has a few patterns, the surest first. The first that finds anything decides, and must find just one value.
"""

from collections.abc import Sequence
from typing import Any

from gametime_common.asks import Ask, Check, Content, Timing
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_judge.content.answer import ENDLESS
from gametime_judge.content.choices import MOVES
from gametime_judge.english.pronunciation import letter_named
from gametime_judge.english.tokens import Speech
from gametime_judge.english.vocabulary import is_content_word
from gametime_judge.families import FAMILIES
from gametime_judge.read.marks import beats_in, cue_in
from gametime_judge.read.passages import passage_in
from gametime_judge.read.ranges import range_in
from gametime_judge.read.subjects import subjects_in
from gametime_judge.read.wording import LONGEST_ASKED_S, Duration, Wording, durations_in
from gametime_judge.stating import MAX_ITEMS

_KINDS = {
    "Sequence": ("number", "alphabet", "spell"),
    "Repeat": ("word", "sentence"),
    "Compose": ("word",),
    "Recall": ("vocabulary", "letter", "rhyme"),
}
# As in "to five, no, to six". A "sorry" that ends its sentence is an apology.
_TAKES_BACK = "[,.] (sorry|oops|whoops|no|actually|rather|correction) ,|or rather"
# A beat between two rates has this much room at each end, for the length of a word.
_BEAT_ROOM = 0.9, 1.3
_AT_LEAST = "least|minimum|(no|not) (less|fewer|shorter)|(?<!no )(?<!not )(more|longer) than|or (more|longer)"
_AT_MOST = "most|maximum|max|(no|not) (more|longer)|(?<!no )(?<!not )less than|under|within|or (less|under)|up to"

# A recogniser may write "for words".
_AMOUNTS = {
    "a": 1,
    "an": 1,
    "any": 1,
    "single": 1,
    "couple": 2,
    "pair": 2,
    "twice": 2,
    "thrice": 3,
    "trio": 3,
    "half": 6,
    "dozen": 12,
    "for": 4,
    "to": 2,
}
_AMOUNT = (
    r"(?<!half )(a )?(?P<it>\d+|single|couple|pair|trio|half(?= a dozen)|(?<!half a )dozen"
    r"|(for|to)(?= (words|times|rhymes)))( a dozen)?"
)
_TIMES = rf"{_AMOUNT} (\w+ )?(times?|repetitions( of)?|occasions)", "twice|thrice", rf"times {_AMOUNT}"
# "One at a time" is no amount.
_HOW_MANY = (
    rf"{_AMOUNT}( of)?( \w+)? (words?|rhymes|things|kinds|types)",
    rf"(name|list|me|us|suggest|say|need|of|are|mention) {_AMOUNT}(?! (at|by|after) )",
    rf"{_AMOUNT}(?! (at|by|after) )",
    r"(name|me|of|say|list|find|need|whats|is) (?P<it>an?|any)",
)
_INITIAL = r"(letter|initial)( is)?( [,.])? (?P<it>\w+)", r"with( an?)? (?P<it>\w+)", r"[b-hj-z]|[ai](?= (\.|words))"


def kind_asked_by(task: Task) -> str | None:
    """Which values to look for; None if the name is not that of a sub-task."""
    if task.family in ("Simul.-Shadow", "Simul.-Cue"):
        return TIMING_OF_FAMILY[task.family]
    if task.known and task.kind in _KINDS.get(task.base or "", ()):
        return "compose" if task.base == "Compose" else task.kind
    return "open" if task.known and (task.base in ("Open-Ended", "Role-Play") or task.kind == "scenario") else None


def read_named(tokens: Speech, task: Task, kind: str) -> Ask:
    """Raises UnreadError if a value is missing, or if there are two for one."""
    prompt, family = Wording(tokens), TIMING_OF_FAMILY.get(task.family)
    if kind == "cue":
        if (cue := cue_in(prompt)) is None:
            raise prompt.unclear("which word is the signal")
        return Ask(Content("move", MOVES), Timing(kind)).at([tokens[cue].start_s])
    if kind == "shadow":
        words = [tokens[at] for at in beats_in(tokens, 2) or passage_in(prompt)]
        return Ask(Content("words", tuple(word.item for word in words)), Timing(kind)).at([w.start_s for w in words])
    if kind != "open" and prompt.has(_TAKES_BACK):
        raise prompt.unclear("what the user takes back")
    if family == "tempo":
        if not (beats := beats_in(tokens, 3)):
            raise prompt.unclear("which words show the tempo")
        shown = tokens[beats.start : beats.stop]
        return Ask(content_in(prompt.without(beats), kind, shown), Timing(family)).at([t.start_s for t in shown])

    is_reactive, checks = task.category == "reactive", tuple[Check, ...]()
    for found in prompt.matches(r"(\d+) (?:or|to) (\d+) (?:a|per) second") if is_reactive else ():
        checks, prompt = (beat_between(int(found[1]) or 1, int(found[2]) or 1),), prompt.apart_from(found[0])
    durations = durations_in(prompt)
    timing, asked = Timing(family) if family else None, None
    if family and not is_reactive:
        timing = _timing(family, asked := _the_duration(prompt, durations, family), prompt)
    elif family and len(durations) == 1 and prompt.has("between|apart|gaps?"):
        timing = Timing(family, first_gap_s=durations[0].seconds)
    rates = [each for each in (durations if is_reactive else [asked]) if each and each.is_a_rate]
    checks += tuple(Check("beat", about=rate.seconds) for rate in rates)
    if kind == "sentence":
        return Ask(_text_to_repeat(prompt, asked), timing, checks)
    return Ask(content_in(prompt.without(*(each.span for each in durations)), kind, (), is_reactive), timing, checks)


def beat_between(fewest: int, most: int) -> Check:
    """The check for "one or two a second"."""
    return Check("beat", _BEAT_ROOM[0] / most, _BEAT_ROOM[1] / fewest)


def _the_duration(prompt: Wording, durations: Sequence[Duration], family: str) -> Duration:
    """The one that is asked for. Beside one in seconds, "a second" and small talk about minutes are passed over."""
    what = "which length of time is meant"
    if prompt.without(*(each.span for each in durations)).has("seconds|of a (second|minute)"):
        raise prompt.unclear(what)
    times = {each.seconds: each for each in reversed(durations) if family == "interval" or not each.is_a_rate}
    vague = prompt.find("a sec(ond)?")
    clear = {each.seconds for each in durations if each.seconds <= LONGEST_ASKED_S and each.span not in vague}
    asked = times[prompt.the_one(what, [clear & times.keys(), set(times)])]
    # It may be the end of a range: "2-3 seconds", "between two and three seconds".
    before = prompt.part(asked.span.start - 3, asked.span.start)
    follows_a_dash = any(token.number and token.mark == "-" for token in before.tokens[-1:])
    if follows_a_dash or before.has(r"(between \d+ and|\d+ (or|to)) \.(?= $)"):
        raise prompt.unclear(what)
    return asked


def _timing(family: str, asked: Duration, prompt: Wording) -> Timing:
    """With what the words beside the duration add to it."""
    start = asked.span.start
    before, near = prompt.part(start - 2, start), prompt.part(start - 4, asked.span.stop + 4)
    is_least, is_most = near.has(_AT_LEAST), near.has(_AT_MOST)
    is_about = before.has("about|around|roughly|approximately") and not (is_least or is_most)
    if (family == "within" and near.has("at least")) or (family == "at_least" and near.has("at most")):
        raise prompt.unclear("how it fits its task's name")
    flags = {
        "near": is_about or before.has("exactly|precisely"),
        "least_only": is_least,
        "most_only": is_about if family == "within" else is_most and not is_least,
    }
    taken: dict[str, Any] = {name: value for name, value in flags.items() if name in FAMILIES[family].takes}
    return Timing(family, asked.seconds, **taken)


def content_in(prompt: Wording, kind: str, shown: Speech = (), may_be_endless: bool = False) -> Content:
    """`prompt` has lost its durations, and the words that were `shown` on a beat."""
    if kind == "open":
        return Content("open")
    if kind in ("number", "alphabet"):
        return range_in(prompt, kind == "alphabet", shown, may_be_endless)
    if kind == "spell":
        return _spelling(prompt, shown)
    if kind == "compose":
        return Content("compose", subjects_in(prompt, kind))
    if kind != "word":
        return _things(prompt, kind)
    count, rest = _times(prompt, ENDLESS if may_be_endless else 1)
    if prompt.has("(once|1) more") or (rest is prompt and prompt.has(r"[2-9]|\d\d+")):
        raise prompt.unclear("how often")
    return Content("words", subjects_in(rest, kind) * count)


def _amounts(prompt: Wording, pattern: str) -> set[int]:
    return {_AMOUNTS.get(text) or min(int(text), MAX_ITEMS + 1) for text in prompt.texts(pattern)}


def _times(prompt: Wording, usual: int) -> tuple[int, Wording]:
    """How often something is to be said, and the prompt without the words that say so."""
    pattern = next(filter(prompt.has, _TIMES), _TIMES[0])
    return prompt.the_one("how often", [_amounts(prompt, pattern), {usual}]), prompt.apart_from(pattern)


def _text_to_repeat(prompt: Wording, asked: Duration | None) -> Content:
    passage = passage_in(prompt, asked.span if asked else range(0))
    words, count = tuple(prompt.tokens[at].item for at in passage), _times(prompt.without(passage), 1)[0]
    return Content("sentence", words if count == 1 else (" ".join(words),) * count)


def _spelling(prompt: Wording, shown: Speech) -> Content:
    """The letters of the word to spell, less those with which the user began on a beat."""
    given = "".join(letter_named(token.text) or "-" for token in shown)
    # The word that the user has spelled as an example is not it.
    word, *others = subjects_in(prompt.apart_from(f"(spell )?{given}") if given else prompt, "spell")
    letters = "".join(filter(str.isalpha, word.upper()))
    if others or len(letters) < 2 or not letters.isascii():
        raise prompt.unclear("which word is meant")
    letters = letters[::-1] if prompt.has("(?<!not )(backwards?|reverse)") else letters
    # A demonstration may be the start of the word, for the agent to go on with.
    begun = len(given) if letters.startswith(given.upper()) and len(letters) > len(given) + 1 else 0
    return Content("letters", tuple(letters[begun:]), given=tuple(letters[:begun]))


def _things(prompt: Wording, kind: str) -> Content:
    """How many things to name, and their first letter or rhyme."""
    rhyme = subjects_in(prompt, "rhyme")[0] if kind == "rhyme" else None
    initial = None
    if kind == "letter" or prompt.has(r"(start|begin)\w* with( the letter)? [b-z]"):
        letters = (set(filter(None, map(letter_named, prompt.texts(pattern)))) for pattern in _INITIAL)
        initial = prompt.the_one("which letter is meant", letters).upper()
    if rhyme:  # It may be a number itself.
        prompt = prompt.without(*prompt.find(rhyme)[-1:])
    amounts = (_amounts(prompt, pattern) for pattern in _HOW_MANY)
    count = prompt.the_one("how many things to name", (each - {1} or each for each in amounts))
    names_a_kind = any(is_content_word(found["kind"]) for found in prompt.matches(rf"{_AMOUNT}( of)? (?P<kind>\w+)"))
    of_a_kind = bool(initial or rhyme) and names_a_kind and not prompt.has("words?|rhymes|things")
    return Content("recall", (), count, initial, rhyme, of_a_kind=of_a_kind)
