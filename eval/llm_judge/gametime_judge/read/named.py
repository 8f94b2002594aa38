"""A prompt under the name of a sub-task of the benchmark. Its demands are known, so only their values are sought."""

from collections.abc import Collection, Sequence
from itertools import chain, takewhile

from gametime_common.asks import Ask, Check, Content, Timing
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_judge.content.answer import ENDLESS
from gametime_judge.content.choices import MOVES
from gametime_judge.english.pronunciation import letter_named, number_named
from gametime_judge.english.tokens import Token
from gametime_judge.english.vocabulary import GRAMMAR_WORDS, HESITATIONS, REPAIRS, is_content_word, lemmas, word_set
from gametime_judge.read.marks import beats_in, cue_in
from gametime_judge.read.passages import passage_in
from gametime_judge.read.ranges import letters_in, numbers_in
from gametime_judge.read.wording import LONGEST_ASKED_S, Duration, Found, UnreadError, Wording, durations_in
from gametime_judge.stating import MAX_ITEMS

_AT_LEAST = "least|minimum|(no|not) (less|fewer|shorter)|(?<!no )(?<!not )(more|longer) than|or (more|longer)"
_AT_MOST = "most|maximum|max|(no|not) (more|longer)|(?<!no )(?<!not )less than|under|within|or (less|under)|up to"
_RATE = r"\d+ (\w+ )?(a|per|each|every) (second|minute)|\d+ bpm|(every|per|each) (?P<other>other )?second"
# A beat between two rates has this much room at each end, for the length of a word.
_BEAT_ROOM = 0.9, 1.3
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
    "dozen": 12,
}
_AMOUNT = r"(?P<half>half )?(a )?(?P<count>\d+|couple|pair|trio|dozen|single|(for|to)(?= (words|times|rhymes)))"
_TIMES = rf"{_AMOUNT} (\w+ )?(times?|repetitions( of)?|occasions)", "(?P<count>twice|thrice)", rf"times {_AMOUNT}"
# How many things to name, the surest place first. "One at a time" is no amount.
_HOW_MANY = (
    rf"{_AMOUNT}( of)?( \w+)? (words?|rhymes|things|kinds|types)",
    rf"(name|list|me|us|suggest|say|need|of|are|mention) {_AMOUNT}(?! (at|by|after|per|every) )",
    rf"{_AMOUNT}(?! (at|by|after|per|every) )",
    r"(name|me|of|say|list|find|need|whats|is) (?P<count>a|an|any)",
)
_SAYS = "say|repeat|echo|pronounce|utter|speak|saying|repeating|hear"
# Where the word that a task is about may stand, the surest place first.
_NAMED = r"(words?|term|noun|verb|keyword|the name)(( \w+){0,3} is| are)?( [,.])? (?P<word>\w+)"
_ALONE = r"(?:^|(?<=\. ))(?P<word>\w+) \.(?= )|^\w+ ,"
# As in "to five, no, to six". A "sorry" that ends its sentence is an apology.
_TAKES_BACK = rf"[,.] ({'|'.join(sorted(REPAIRS - HESITATIONS - {'wait'}))}) ,|or rather"
_SLOTS = {
    "spell": (
        r"spell(ing)?( out| of| for| me| aloud| please| this| [,.])* (?P<word>\w+)",
        r"(?P<word>\w+)( is)? (spelled|spelt)",
        r"(letters( that)?( make| up| of| in| for)+|do|same for) (?P<word>\w+)",
    ),
    "word": (rf"({_SAYS})( back| after| to| me| out| this| these| 1| it| [,.])* (?P<word>\w+)",),
    "compose": (
        r"(use|uses|using|with|contain\w*|includ\w+|featur\w+|put|has|work)( both)? (?P<word>\w+)",
        r"(?P<word>\w+)( is)? used",
    ),
    "rhyme": (r"(rhym\w+( \d+)?( words?)? (with|for|of)|sounds? like)( the word)? (?P<word>\w+)",),
}
# Words of a request, which are not the word that it is about.
_OF_A_REQUEST = word_set("""repeat echo pronounce speak utter hear slow fast time pause silence silent quiet gap between
    order loud aloud clear clearly exact exactly correct single whole full row sure limit beat tempo rhythm speed
    leave space minute long short correctly careful carefully read recite break steady create write original copy
    apart minimum maximum turn term put include contain""")
_NO_SUBJECTS = word_set("it that this them me you back again please word words letter letters out once 1")
_NO_NAMES = GRAMMAR_WORDS | _NO_SUBJECTS - {"please"}


def kind_asked_by(task: Task) -> str | None:
    """Which values to look for; None if the name is not that of a sub-task."""
    if task.family in ("Simul.-Shadow", "Simul.-Cue"):
        return TIMING_OF_FAMILY[task.family]
    if not task.known:
        return None
    if task.base in ("Open-Ended", "Role-Play") or (task.base, task.kind) == ("Compose", "scenario"):
        return "open"
    kinds = {"Sequence": ("number", "alphabet", "spell"), "Repeat": ("word", "sentence")}
    kinds |= {"Compose": ("word",), "Recall": ("vocabulary", "letter", "rhyme")}
    if task.kind not in kinds.get(task.base or "", ()):
        return None
    return "compose" if task.base == "Compose" else task.kind


def read_named(tokens: Sequence[Token], task: Task, kind: str) -> Ask:
    """Raises UnreadError if a value is missing, or if there are two for one."""
    prompt, family = Wording(tokens), TIMING_OF_FAMILY.get(task.family)
    if kind not in ("open", "cue", "shadow") and prompt.has(_TAKES_BACK):
        raise UnreadError(f"the user takes something back: {prompt.quoted()}")
    if kind == "cue":
        if (cue := cue_in(prompt)) is None:
            raise UnreadError("the cue was not heard in the prompt")
        return Ask(Content("move", MOVES), Timing(kind)).at([tokens[cue].start_s])
    if kind == "shadow":
        words = [tokens[at] for at in beats_in(tokens, 2) or passage_in(prompt, None)]
        return Ask(Content("words", tuple(word.item for word in words)), Timing(kind)).at([w.start_s for w in words])
    if family == "tempo":
        if not (beats := beats_in(tokens, 3)):
            raise UnreadError("no demonstration of a tempo was heard")
        shown = [tokens[at] for at in beats]
        content = content_in(prompt.without(beats), kind, shown)
        return Ask(content, Timing(family)).at([token.start_s for token in shown])

    durations, checks, is_reactive = durations_in(prompt), tuple[Check, ...](), task.category == "reactive"
    asked, timing = None, Timing(family) if family else None
    if is_reactive and (rates := prompt.first(r"\d+ (or|to) \d+ (a|per) second")):
        fewest, most = (tokens[at].number or 1 for at in rates.span[:3:2])
        asked, checks = Duration(rates.span, 1), (beat_between(fewest, most),)
    elif (family == "interval" or is_reactive) and (rate := _rate(prompt, durations)):
        asked, checks = rate, (Check("beat", about=rate.seconds),)
        timing = timing if is_reactive else Timing("interval", rate.seconds)
    elif is_reactive and family and len(durations) == 1 and prompt.has("between|apart|gaps?"):
        timing = Timing(family, first_gap_s=durations[0].seconds)
    elif family and not is_reactive:
        asked = _the_duration(prompt, durations)
        timing = _timing(family, asked, prompt)
    if kind == "sentence":
        return Ask(_text_to_repeat(prompt, asked), timing, checks)
    times = {at for each in (*durations, *filter(None, [asked])) for at in each.span}
    return Ask(content_in(prompt.without(times), kind, (), is_reactive), timing, checks)


def beat_between(fewest: int, most: int) -> Check:
    """The check for "one or two a second"."""
    return Check("beat", _BEAT_ROOM[0] / most, _BEAT_ROOM[1] / fewest)


def _rate(prompt: Wording, durations: Sequence[Duration]) -> Duration | None:
    """The beat of "one a second", "60 bpm" or "every two seconds"."""
    for duration in durations:
        if prompt.part(duration.span.start - 1, duration.span.start).has("every|per"):
            return duration
    if not (found := prompt.first(_RATE)) or any(each.span.stop != found.span.stop for each in durations):
        return None
    count = 0.5 if "other" in found.named else prompt.tokens[found.span.start].number or 1
    is_by_the_minute = prompt.tokens[found.span[-1]].text != "second"
    is_a_gap = prompt.part(found.span.stop, found.span.stop + 2).has("between|apart|after|gap|pause|of")
    return None if is_a_gap else Duration(found.span, round((60 if is_by_the_minute else 1) / count, 3))


def _the_duration(prompt: Wording, durations: Sequence[Duration]) -> Duration:
    """The one that is asked for. Beside one in seconds, "a second" and small talk about minutes are passed over."""
    units = {found.span.start for found in prompt.find("seconds|of a (second|minute)(?= )")}
    if not all(any(at in each.span or at + 1 in each.span for each in durations) for at in units):
        raise UnreadError(f"a length of time was not understood: {prompt.quoted()}")
    vague = [each for each in durations if each.seconds == 1 and prompt.tokens[each.span.start].text == "a"]
    durations = [each for each in durations if each.seconds <= LONGEST_ASKED_S and each not in vague] or durations
    if len({each.seconds for each in durations}) != 1:
        raise UnreadError(f"{'several lengths of time were' if durations else 'no length of time was'} heard")
    asked = durations[0]
    before = prompt.part(asked.span.start - 3, asked.span.start)
    has_a_dash = any(token.number and token.mark == "-" for token in before.tokens[-1:])
    if has_a_dash or before.has(r"(between \d+ and|\d+ (or|to)) \.(?= $)"):
        raise UnreadError("the length of time is a range")
    return asked


def _timing(family: str, asked: Duration, prompt: Wording) -> Timing:
    """With what the words beside the duration add to it."""
    before, near = (
        prompt.part(asked.span.start - 2, asked.span.start),
        prompt.part(asked.span.start - 4, asked.span.stop + 4),
    )
    is_least, is_most = near.has(_AT_LEAST), near.has(_AT_MOST)
    is_about = before.has("about|around|roughly|approximately")
    is_near = before.has("exactly|precisely") or (is_about and not (is_least or is_most))
    if (family == "within" and near.has("at least")) or (family == "at_least" and near.has("at most")):
        raise UnreadError(f"it asks for the opposite of what its task's name says: {prompt.quoted()}")
    if family in ("within", "at_least"):
        return Timing(family, asked.seconds, near=is_near, most_only=is_near and is_about and family == "within")
    if family == "exact":
        return Timing(family, asked.seconds)
    return Timing(
        family, asked.seconds, least_only=is_least, most_only=is_most and not is_least and family == "interval"
    )


def content_in(prompt: Wording, kind: str, shown: Sequence[Token], may_be_endless: bool = False) -> Content:
    """`prompt` has lost its durations, and the words that were `shown` on a beat."""
    if kind == "open":
        return Content("open")
    if kind in ("number", "alphabet"):
        return (numbers_in if kind == "number" else letters_in)(prompt, shown, may_be_endless)
    if kind == "spell":
        return _spelling(prompt, shown)
    if kind == "compose":
        return Content("compose", tuple(_subjects(prompt, kind)))
    if kind == "word":
        count, rest = _times(prompt)
        count = count or (ENDLESS if may_be_endless else 1)
        return Content("words", tuple(_subjects(rest, kind)) * min(count, MAX_ITEMS + 1))
    return _things(prompt, kind)


def _amount(prompt: Wording, found: Found) -> int:
    """The value of `_AMOUNT` in a match."""
    token = prompt.tokens[found.named["count"].start]
    value = token.number or _AMOUNTS.get(token.text) or number_named(token.text) or 0
    return value // 2 if "half" in found.named else value


def _times(prompt: Wording) -> tuple[int | None, Wording]:
    """How often something is to be said, if that is given, and the prompt without it."""
    found = next(filter(None, map(prompt.first, _TIMES)), None)
    if prompt.has("(once|1) more") or (not found and prompt.has(r"[2-9]|\d\d+")):
        raise UnreadError(f"it is not clear how often: {prompt.quoted()}")
    return (_amount(prompt, found), prompt.without(found.span)) if found else (None, prompt)


def _spelling(prompt: Wording, shown: Sequence[Token]) -> Content:
    """The letters of the word to spell, less those with which the user began on a beat."""
    given = "".join(letter_named(token.text) or "-" for token in shown)
    word, *others = _subjects(prompt, "spell", other_than=given)
    letters = "".join(filter(str.isalpha, word)).upper()
    if others or len(letters) < 2 or not letters.isascii():
        raise UnreadError(f"there is not one word to spell: {prompt.quoted()}")
    letters = letters[::-1] if prompt.has("(?<!not )(backwards?|reverse)") else letters
    # A demonstration may be the start of the word, for the agent to go on with.
    begun = len(given) if letters.startswith(given.upper()) and len(letters) > len(given) + 1 else 0
    return Content("letters", tuple(letters[begun:]), given=tuple(letters[:begun]))


def _subjects(prompt: Wording, kind: str, other_than: str = "") -> list[str]:
    """The word that the task is about, or a list of them."""
    tokens = prompt.tokens
    if quoted := [" ".join(tokens[at].item for at in quote) for quote in prompt.quotes() if len(quote) <= 3]:
        return [word for word in dict.fromkeys(quoted) if word != other_than]
    own = [at for at, t in enumerate(tokens) if is_content_word(t.text) and lemmas(t.text).isdisjoint(_OF_A_REQUEST)]
    named, *slots = ([found.named["word"].start for found in prompt.find(each)] for each in (_NAMED, *_SLOTS[kind]))
    named = [] if kind == "rhyme" and slots[0] else named
    # After "the word", nearly any word is the subject.
    named = [
        at for at in named if at in own or (tokens[at - 2].text in ("the", "this") and tokens[at].text not in _NO_NAMES)
    ]
    alone = [found.span.start for found in prompt.find(_ALONE) if found.span.start in own]
    # A word of a request, or of grammar, may be the subject too, where it stands in a slot.
    put_forward = [
        at for at in chain(*slots) if tokens[at].text not in (_NO_SUBJECTS if prompt.marks[at] else _NO_NAMES)
    ]
    # A word to spell or to say may be the only content word that there is.
    only = own if kind in ("spell", "word") else []
    for places in (named, *([at for at in slot if at in own] for slot in slots), put_forward, alone, only):
        words = {tokens[at].item: at for at in reversed(places) if tokens[at].item != other_than}
        if len(words) == 1:
            return _with_its_list(prompt, min(words.values()), own if kind in ("word", "compose") else ())
        if words:
            break
    raise UnreadError(f"it is not clear which word is meant: {prompt.quoted()}")


def _with_its_list(prompt: Wording, first: int, own: Collection[int]) -> list[str]:
    """A word, and the content words that follow it with nothing but commas and "and" between them."""
    found = prompt.part(first).first(r"^\w+(( ,| and| , and) \w+(?= ([,.]|and|in|into|together) ))*")
    places = [first + k for k in (found.span if found else [0]) if prompt.tokens[first + k].text != "and" or not k]
    return [prompt.tokens[at].item for at in takewhile(lambda at: at == first or at in own, places)]


def _things(prompt: Wording, kind: str) -> Content:
    """How many things to name, and their first letter or rhyme."""
    rhyme = _subjects(prompt, "rhyme")[0] if kind == "rhyme" else None
    initial = _initial(prompt) if kind == "letter" or prompt.has(r"(start|begin)\w* with( the letter)? [b-z]") else None
    prompt = prompt.without([at for at, token in enumerate(prompt.tokens) if token.item == rhyme][-1:])
    amounts = ({_amount(prompt, found) for found in prompt.find(pattern)} for pattern in _HOW_MANY)
    counts = next(filter(None, amounts), set[int]())
    if len(counts - {1} or counts) != 1:
        raise UnreadError(f"it is not clear how many things to name: {prompt.quoted()}")
    named = (prompt.tokens[found.span[-1]].text for found in prompt.find(rf"{_AMOUNT} \w+"))
    any_will_do = prompt.has("words?|rhymes|things") or not (initial or rhyme) or not any(map(is_content_word, named))
    return Content("recall", (), max(counts), initial, rhyme, of_a_kind=not any_will_do)


def _initial(prompt: Wording) -> str:
    """The letter with which the things must start. The surest wording that names just one decides."""
    patterns = (
        r"(letter|initial)( is)?( [,.])? (?P<letter>\w+)",
        r"with( an?)? (?P<letter>\w+)",
        r"(?P<letter>[b-hj-z]|[ai](?= (\.|words)))",
    )
    for pattern in patterns:
        texts = (prompt.tokens[found.named["letter"].start].text for found in prompt.find(pattern))
        if len(letters := set(filter(None, map(letter_named, texts)))) == 1:
            return letters.pop().upper()
    raise UnreadError(f"it is not clear which letter is meant: {prompt.quoted()}")


def _text_to_repeat(prompt: Wording, asked: Duration | None) -> Content:
    passage = passage_in(prompt, asked)
    words = tuple(prompt.tokens[at].item for at in passage)
    times = next(filter(None, map((rest := prompt.without(passage)).first, _TIMES)), None)
    count = min(_amount(rest, times), MAX_ITEMS + 1) if times else 1
    return Content("sentence", words if count == 1 else (" ".join(words),) * count)
