"""Closed classes of English words, and what a dictionary knows of the others. A token has no apostrophe."""

from functools import lru_cache

from gametime_judge.english.pronunciation import is_listed


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.replace("'", "").split())


ARTICLES = word_set("a an the")
DENIALS = word_set("""no not never neither nor without cannot can't don't doesn't didn't won't isn't aren't
    wasn't shouldn't mustn't couldn't wouldn't haven't""")
PREPOSITIONS = word_set("""to of in on at for from with by as into onto about over under after before between through
    until till within inside during per around like""")
CONJUNCTIONS = word_set("and or but so then if because while though once than since unless except")
GRAMMAR_WORDS = (
    ARTICLES
    | DENIALS
    | PREPOSITIONS
    | CONJUNCTIONS
    | word_set("""this that these those my your our his her their its some any each every another both
    i i'm i've i'd i'll we we're we've he he's she she's they they're it that's there there's you're here's
    me mine myself us you you'd you'll you've yours yourself him them itself let's something anything everything nothing
    someone everyone everybody anyone whatever here what what's which who who's whose how how's how'd why where when
    be am is are was were been being do does did have has had having can could will would shall should may might must
    up down out off back just only very too also again ever even still yet really quite now all more most less least
    much many such same own other either maybe perhaps probably actually along instead""")
)
HESITATIONS = word_set("um uh er erm ah hmm hm mm mmm mhm mmhmm uhhuh huh")
ASSENTS = word_set(
    "ok okay sure alright yes yeah yep yup right certainly absolutely definitely gladly understood gotcha"
)
# With these, a speaker takes back what was just said.
REPAIRS = HESITATIONS | word_set("sorry oops whoops wait no actually rather correction mean")
INTERJECTIONS = (
    HESITATIONS
    | ASSENTS
    | word_set("""oh ooh well aw wow whoa phew yay aha ha haha hey hi hiya hello yo oops whoops ugh yum gosh boom voila
    please kindly thanks sorry bye goodbye anyway""")
)
PRAISE = word_set("good great nice fine perfect cool awesome lovely wonderful excellent easy fun")
# As lemmas: what is said of a task or out of courtesy, and is seldom an answer itself.
_ABOUT_A_TASK = word_set("""course problem happy glad thank welcome help hope enjoy worry ready done else enough sound
    think see say name list give tell want need love count spell make use come go get take keep wait pause start begin
    stop finish try let answer know ask work sentence question word letter number thing example kind second pace next
    finally lastly few quick quickly slowly""")


@lru_cache(maxsize=2**16)
def lemmas_by_part(word: str) -> dict[str, tuple[str, ...]]:
    """LemmInflect's lemmas by part of speech: NOUN, VERB, AUX, ADJ or ADV. Empty for a rare word or a name."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


@lru_cache(maxsize=2**16)
def lemmas(word: str) -> frozenset[str]:
    """The word, and each word of which it may be a form: "leaves" gives leaf and leave."""
    found = [lemma for each in lemmas_by_part(word).values() for lemma in each]
    return frozenset((word, *(found or [word.removesuffix("s") if len(word) > 3 else word])))


def is_word(text: str) -> bool:
    """Whether a dictionary has it."""
    return is_listed(text) or bool(lemmas_by_part(text))


@lru_cache(maxsize=2**16)
def is_content_word(text: str) -> bool:
    """Whether it says something: it is no number, word of grammar, interjection, or talk about the task."""
    if text[0].isdigit() or text in GRAMMAR_WORDS or text in INTERJECTIONS or text in PRAISE:
        return False
    return lemmas(text).isdisjoint(_ABOUT_A_TASK)
