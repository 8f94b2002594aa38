"""The word that a prompt under a sub-task's name is about: the one to spell, to say, to use or to rhyme with."""

from itertools import takewhile

from gametime_judge.english.vocabulary import GRAMMAR_WORDS, is_content_word, lemmas, word_set
from gametime_judge.read.wording import Wording

# Where the word that a task is about may stand.
_NAMED = r"(words?|term|noun|verb|keyword|the name)(( \w+){0,3} is| are)?( [,.])? (?P<it>\w+)"
_THE_WORD = r"(the|this) word( is| [,.])? (?P<it>\w+)"
_ALONE = r"(?:^|(?<=\. ))\w+(?= \. )|^\w+(?= ,)"
_SLOTS = {
    "spell": (
        r"spell(ing)?( out| of| for| me| aloud| please| this| [,.])* (?P<it>\w+)",
        r"(?P<it>\w+)( is)? (spelled|spelt)",
        r"(letters( that)?( make| up| of| in| for)+|do|same for) (?P<it>\w+)",
    ),
    "word": (
        r"(say|repeat|echo|pronounce|utter|speak|saying|repeating|hear)"
        r"( back| after| to| me| out| this| these| 1| it| [,.])* (?P<it>\w+)",
    ),
    "compose": (
        r"(use|uses|using|with|contain\w*|includ\w+|featur\w+|put|has|work)( both)? (?P<it>\w+)",
        r"(?P<it>\w+)( is)? used",
    ),
    "rhyme": (r"(rhym\w+( \d+)?( words?)? (with|for|of)|sounds? like)( the word)? (?P<it>\w+)",),
}
# Words of a request, which are not the word that it is about.
_OF_A_REQUEST = word_set("""repeat echo pronounce speak utter hear slow fast time pause silence silent quiet gap between
    order loud aloud clear clearly exact exactly correct single whole full row sure limit beat tempo rhythm speed
    leave space minute long short correctly careful carefully read recite break steady create write original copy
    apart minimum maximum turn term put include contain""")
_NO_SUBJECTS = word_set("it that this them me you back again please word words letter letters out once 1")
_LIST = r"^\w+(( ,| and| , and) \w+(?= ([,.]|and|in|into|together) ))*"


def subjects_in(prompt: Wording, kind: str) -> tuple[str, ...]:
    """What is quoted, or else the one word in the surest place, with any list that it begins. Raises UnreadError."""
    tokens = prompt.tokens
    if quoted := [" ".join(tokens[at].item for at in quote) for quote in prompt.quotes() if len(quote) <= 3]:
        return tuple(dict.fromkeys(quoted))
    likely = {t.item for t in tokens if is_content_word(t.text) and lemmas(t.text).isdisjoint(_OF_A_REQUEST)}

    def likely_at(pattern: str) -> set[str]:
        return likely.intersection(tokens[at].item for at in prompt.places(pattern))

    def any_at(*patterns: str) -> set[str]:
        """A word of a request may be the subject too, and so may a word of grammar that ends its clause."""
        places = (at for pattern in patterns for at in prompt.places(pattern) if tokens[at].text not in _NO_SUBJECTS)
        return {tokens[at].item for at in places if prompt.marks[at] or tokens[at].text not in GRAMMAR_WORDS}

    named, slots = [any_at(_THE_WORD), likely_at(_NAMED)], _SLOTS[kind]
    # In "words rhyming with pause", what follows "words" is not it.
    surest_first = [any_at(*slots), *named] if kind == "rhyme" else [*named, *map(likely_at, slots), any_at(*slots)]
    surest_first += [likely_at(_ALONE), likely if kind in ("spell", "word") else set()]
    word = prompt.the_one("which word is meant", surest_first)
    if kind in ("spell", "rhyme"):
        return (word,)
    places = (at for pattern in (_NAMED, *slots, r"\w+") for at in prompt.places(pattern) if tokens[at].item == word)
    rest = prompt.part(next(places, 0))
    listed = [token.item for span in rest.find(_LIST) for token in rest.tokens[1 : span.stop] if token.text != "and"]
    return word, *takewhile(lambda item: item in likely, listed)
