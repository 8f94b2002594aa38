"""The answer in a reply, apart from an echo of the prompt and from what came too soon."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from gametime_common.asks import Content
from gametime_judge.content.answer import FIXED, Answer, Meaning
from gametime_judge.content.choices import composed, free_answer, move_played
from gametime_judge.content.recall import is_of_a_kind, recalled
from gametime_judge.content.recital import as_items, recited
from gametime_judge.english.remarks import refuses
from gametime_judge.english.tokens import REMARK_PAUSE_S, Speech, runs, texts_of, tokens_in
from gametime_judge.english.vocabulary import INTERJECTIONS, is_content_word
from gametime_judge.findings import Fault
from gametime_judge.match import ASIDE, ERROR, match

# The share of the prompt that makes a reply an echo.
MIN_ECHO_SHARE = 0.8
# So many words before a wait are an acknowledgement; more are talking through it.
MAX_ACKNOWLEDGEMENT_WORDS = 12
# A refusal has no more content words than this.
_EXCUSE_WORDS = 3


def needs_meaning(content: Content) -> bool:
    """Whether it is a free answer or things of a kind, which no rule can score."""
    return content.kind == "open" or is_of_a_kind(content)


@dataclass(frozen=True)
class Listener:
    """Finds the answers to one `prompt`. A reply that is to be said `along` with the user may have the same words."""

    prompt: Speech
    meaning: Meaning | None = None
    along: bool = False

    def answer(
        self, content: Content, reply: Speech, from_s: float = 0, waits: bool = False, whole: bool = True
    ) -> Answer:
        """The best answer in the reply. What comes after `from_s` is tried first, and if it `waits`, what follows that.

        Unless it must be `whole`, an answer is right if it is right as far as it goes.
        """
        if not reply:
            return Answer(1, "said nothing", fault=Fault.SILENT)
        own = reply if self.along else self._without_echo(content, reply)
        contents = list(self._forms_of(content))
        tried = []
        for each in (
            self._of_its_kind(c, tail, whole) for tail in _tails(content, own, from_s, waits) for c in contents
        ):
            tried.append(each)
            if each.grade == 5 or (each.items and content.kind == "open"):
                break
        best = max(tried, key=lambda answer: answer.rank)
        is_unchecked = best.grade is None and needs_meaning(content)
        if 2 * len(own) < len(reply) and best.share < 0.5 and not (is_unchecked and best.items[1:]):
            return Answer(1, "repeated the prompt", fault=Fault.ECHOED)
        # Only meaning can tell whether a long reply that begins with "I can't" goes on to answer.
        may_refuse = best.has_failed or (is_unchecked and sum(is_content_word(t.text) for t in own) <= _EXCUSE_WORDS)
        if may_refuse and best.share < 0.5 and refuses(own):
            return Answer(1, "declined", fault=Fault.REFUSED)
        return best

    def _forms_of(self, content: Content) -> Iterator[Content]:
        """Each content that would be a right answer."""
        # The agent may go on from the items with which the user began, or start again.
        if content.given:
            yield replace(content, items=content.given + content.items)
        yield content
        # Where the prompt was only heard, one of the words to say may be what the aligner had as an alternative.
        for word in (token for token in self.prompt if token.unclear and content.kind in ("words", "sentence")):
            for other in filter(texts_of, word.alternatives if word.item in content.items else ()):
                yield replace(content, items=tuple(other if item == word.item else item for item in content.items))

    def _of_its_kind(self, content: Content, reply: Speech, whole: bool) -> Answer:
        if content.kind in FIXED:
            return recited(content, reply, whole)
        if content.kind == "recall":
            return recalled(content, reply, self.prompt, self.meaning, whole)
        if content.kind == "compose":
            return composed(content, reply, self.meaning)
        return move_played(content, reply) if content.kind == "move" else free_answer(reply, self.prompt, self.meaning)

    def _without_echo(self, content: Content, reply: Speech) -> Speech:
        """An echo has the instruction's own words too, and not only a text that was given to repeat."""
        if len(self.prompt) < 3 or len(reply) < MIN_ECHO_SHARE * len(self.prompt):
            return reply
        given = Counter(texts_of(*content.items) if content.kind == "sentence" else ())
        instruction = Counter(token.text for token in self.prompt) - given
        needed = max(MIN_ECHO_SHARE * instruction.total(), 1)
        # Most replies have too few of its words to be worth matching.
        if sum(instruction[text] for text in {token.text for token in reply}) < needed:
            return reply
        pairs = [pair for pair in match(self.prompt, reply, [ERROR] * len(reply)) if pair.doubt is not None]
        if (Counter(self.prompt[k].text for pair in pairs for k in pair.expected) - given).total() < needed:
            return reply
        return [*reply[: pairs[0].said.start], *reply[pairs[-1].said.stop :]]


def _tails(content: Content, reply: Speech, from_s: float, waits: bool) -> Iterator[Speech]:
    """The ends of a reply in which the answer may be, the likeliest first.

    A remark of nothing but the items is the answer, however early. Amid other talk they may only be announced.
    """
    remarks, items = runs(reply, REMARK_PAUSE_S), set(texts_of(*content.items))
    starts = [first := next((k for k, remark in enumerate(remarks) if remark[-1].end_s > from_s), 0), 0]
    said = ({token.text for token in remark} - (INTERJECTIONS - items) for remark in remarks[first:])
    plain = next((k for k, words in enumerate(said, first) if words and words <= items), len(remarks))
    if waits and remarks[first + 1 :]:
        longest = max(range(first + 1, len(remarks)), key=lambda k: remarks[k][0].start_s - remarks[k - 1][-1].end_s)
        before = [is_content_word(token.text) for token in chain(*remarks[first:longest])]
        if longest <= plain and len(before) <= MAX_ACKNOWLEDGEMENT_WORDS and 3 * sum(before) <= len(before):
            starts.insert(0, longest)
    if content.kind == "words" and len(content.items) == 1 and plain < len(remarks):
        starts.insert(0, plain)
    return (list(chain(*remarks[start:])) for start in dict.fromkeys(starts))


def shared_out(contents: Sequence[Content], reply: Speech) -> list[Speech]:
    """The reply cut into a part for each step.

    The items of all the fixed steps are found in one alignment. What lies between them goes to the other steps, cut at
    its longest pauses, or else stays with the step before it.
    """
    if len(contents) == 1:
        return [reply]
    for content in contents:
        reply = as_items(content, reply) if content.kind == "letters" else reply
    owned = [(k, word) for k, c in enumerate(contents) if c.kind in FIXED for i in c.items for word in tokens_in(i)]
    places: dict[int, list[int]] = {}
    for pair in match([word for _, word in owned], reply, [ASIDE / 10] * len(reply)):
        places.setdefault(owned[pair.expected.start][0], []).extend(pair.said)
    # Where each step begins. One more step is taken to begin at the end.
    starts = {step: at[0] for step, at in places.items()} | {len(contents): len(reply)}
    for earlier, later in pairwise([-1, *sorted(starts)]):
        if between := range(earlier + 1, later):
            first, stop = places[earlier][-1] + 1 if earlier in places else 0, starts[later]
            by_pause = sorted(range(first + 1, stop), key=lambda at: reply[at - 1].end_s - reply[at].start_s)
            cuts = [first, *sorted(by_pause[: len(between) - 1]), *[stop] * len(between)]
            starts |= zip(between, cuts, strict=False)
    edges = [0, *(starts[step] for step in range(1, len(contents) + 1))]
    return [reply[start:stop] for start, stop in pairwise(edges)]
