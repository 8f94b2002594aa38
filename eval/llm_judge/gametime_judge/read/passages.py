"""Telling a text that is to be said back from the instruction around it."""

from gametime_judge.read.wording import Duration, UnreadError, Wording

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
_MAY_BEGIN_THE_TEXT = ("the", "my", "that", "it", "1")
# A clause after the text that gives its duration, up to the duration itself: ", but wait".
_TIMING_CLAUSE = r"(, )?(but|and|in|after|within|taking)( \w+){0,3} \.(?= $)"
_MIN_WORDS = 3


def passage_in(prompt: Wording, asked: Duration | None) -> range:
    """The places of the text's words. `asked` is the duration in the instruction. Raises UnreadError."""
    if quotes := [quote for quote in prompt.quotes() if len(quote) > 1]:
        return max(quotes, key=len)
    timed_at = asked.span.start if asked else -1
    plain = [each for each in prompt.sentences() if timed_at not in each and not _instructs(prompt, each)]
    start, is_announced = _end_of_the_request(prompt)
    later, rest = [each for each in plain if each.start >= start], _rest_of_its_sentence(prompt, start, asked)
    follows_a_colon = prompt.tokens[start - 1].mark == ":"
    if follows_a_colon and len(rest) >= _MIN_WORDS:
        goes_on = bool(later) and later[-1].start <= rest.stop
        return range(start, later[-1].stop) if goes_on else rest
    if start and len(rest) >= _MIN_WORDS and not _instructs(prompt, rest) and (is_announced or not later):
        return rest
    texts = [each for each in later or plain if len(each) >= _MIN_WORDS]
    ends_the_prompt = bool(texts) and texts[-1].stop == len(prompt.tokens)
    if len(texts) == 1 or (ends_the_prompt and not start):
        return texts[-1]
    raise UnreadError(f"the text to repeat could not be told from the instruction: {prompt.quoted()}")


def _instructs(prompt: Wording, part: range) -> bool:
    return prompt.part(part.start, part.stop).has(_OF_AN_INSTRUCTION)


def _end_of_the_request(prompt: Wording) -> tuple[int, bool]:
    """The place after the request, or 0 if there is none; and whether a mark or a phrase announces the text there."""
    if colons := [at for at, token in enumerate(prompt.tokens[:-1], 1) if token.mark == ":"]:
        return colons[-1], True
    if introduction := prompt.first(_INTRODUCTION):
        return introduction.span.stop, True
    if not (lead := prompt.first(_LEAD)):
        return 0, False
    start = lead.span.stop
    while prompt.tokens[start - 1].text in _MAY_BEGIN_THE_TEXT and not prompt.marks[start - 1]:
        start -= 1
    return start, prompt.marks[start - 1] == ","


def _rest_of_its_sentence(prompt: Wording, start: int, asked: Duration | None) -> range:
    """From `start`, without a last clause that gives the duration. It is empty if the duration stands elsewhere."""
    rest = next((range(start, each.stop) for each in prompt.sentences() if start in each), range(0))
    if not asked or asked.span.start not in rest:
        return rest
    clause = prompt.part(0, asked.span.start).first(_TIMING_CLAUSE)
    return range(start, clause.span.start) if clause and asked.span.stop == rest.stop else range(0)
