"""Telling a text that is to be said back from the instruction around it."""

from gametime_judge.read.wording import Wording

# The end of a request to say a text back.
_LEAD = (
    r"(repeat|echo|say|mimic|parrot|copy|reproduce|read|recite|restate|repeating|saying|shadow)"
    r"( (back|after|to|for|me|this|these|that|the|my|following|next|sentence|phrase|line|words?|statement|text|exactly"
    r"|what i say|word for word|verbatim|please|aloud|out loud|1|right|as i do|it))*"
)
_INTRODUCTION = (
    r"((sentence|phrase|line)( \w+){0,3} is|it goes)( [,.])?|heres (the|a|your|my) (sentence|phrase|line) [,.]"
)
_OF_AN_INSTRUCTION = (
    r"repeat\w*|echo|mimic|parrot|reproduce|(say|copy|read|give) (it|this|that|me|the)|after me|your turn"
    r"|(a|1) second|seconds|(the|this|a|following) (sentence|phrase)|listen|word for word|verbatim"
)
# A request's last words may be the text's first: "repeat after me the bus is late".
_REQUEST = rf"{_LEAD}(?:(?= [,.])|(?<! the)(?<! my)(?<! that)(?<! it)(?<! 1))"
# A clause that gives the duration after the text, up to the duration itself: ", but wait".
_TIMING_CLAUSE = r"(, )?(but|and|in|after|within|taking)( \w+){0,3} \.(?= $)"
_MIN_WORDS = 3


def passage_in(prompt: Wording, duration: range = range(0)) -> range:
    """The places of the text's words: what is quoted, what follows the request, or the one sentence that is no
    instruction. `duration` is where the instruction gives one. Raises UnreadError."""
    if quotes := [quote for quote in prompt.quotes() if len(quote) > 1]:
        return max(quotes, key=len)

    def is_a_text(part: range) -> bool:
        instructs = prompt.part(part.start, part.stop).has(_OF_AN_INSTRUCTION) or not set(part).isdisjoint(duration)
        return len(part) >= _MIN_WORDS and not instructs

    colons = [at for at, token in enumerate(prompt.tokens[:-1], 1) if token.mark == ":"]
    start = (colons or [span.stop for span in (prompt.find(_INTRODUCTION) or prompt.find(_REQUEST))[:1]] or [0])[-1]
    rest = next((range(start, each.stop) for each in prompt.sentences() if start in each), range(0))
    if duration and duration.start in rest:
        # Only a last clause that ends with the duration can be told from the text.
        clauses = prompt.part(0, duration.start).places(_TIMING_CLAUSE) if duration.stop == rest.stop else []
        rest = range(start, min(clauses, default=start))
    texts = list(filter(is_a_text, prompt.sentences()))
    later = [each for each in texts if each.start >= start]
    if colons and len(rest) >= _MIN_WORDS:
        return range(start, later[-1].stop) if later and later[-1].start <= rest.stop else rest
    if start and is_a_text(rest) and (prompt.marks[start - 1] == "," or not later):
        return rest
    texts = later or texts
    if len(texts) != 1 and (start or not texts or texts[-1].stop < len(prompt.tokens)):
        raise prompt.unclear("which words are to be repeated")
    return texts[-1]
