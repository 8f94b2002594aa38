"""The agent's attempt at the task itself, apart from its greeting, preamble and closing remark."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from gametime_common.asks import Ask, Content
from gametime_judge.constraints import constraint_of
from gametime_judge.content import compose, free, move, recall, repeat, sequence
from gametime_judge.content.attempt import Attempt, normalised
from gametime_judge.english.remarks import asks_for_a_no, frames, without_refusals
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token, phrases
from gametime_judge.grades import Fault

# The share of the prompt that makes a reply an echo.
MIN_ECHO_SHARE = 0.8
# Beside an echo, a free answer needs this many words.
MIN_WORDS_BESIDE_ECHO = 2
# A free answer that also refuses needs this many words of its own to be more than an excuse.
MIN_WORDS_BESIDE_REFUSAL = 5
# An attempt that form cannot grade ranks between a pass and a fail.
_UNDECIDED = 3.5
_DECLINED = Attempt(1, "declined", fault=Fault.REFUSED)
_ATTEMPT_OF = {
    "numbers": sequence.attempt,
    "letters": sequence.attempt,
    "words": sequence.attempt,
    "sentence": repeat.attempt,
    "compose": compose.attempt,
    "recall": recall.attempt,
    "move": move.attempt,
    "open": free.attempt,
}


def find_attempt(ask: Ask, reply: Sequence[Token], user: Sequence[Token], prompt_end_s: float) -> Attempt:
    """The best attempt in the reply; of equal ones, that which leaves out the most of what came before it."""
    if not reply:
        return Attempt(1, "said nothing", fault=Fault.SILENT)
    attempt, constraint = _ATTEMPT_OF[ask.content.kind], constraint_of(ask)
    if constraint and constraint.simultaneous:
        best = attempt(ask.content, list(reply), user)
        return _DECLINED if best.grade == 1 and len(without_refusals(reply)) < len(reply) else best
    own = without_echo(ask.content, reply, user)
    echoed = len(own) < len(reply)
    # Where the user wants a no put into words or acted out, a refusal may be the answer.
    if ask.content.kind != "sentence" and not (ask.content.kind == "open" and asks_for_a_no(user)):
        own = without_refusals(own)
    declined = not echoed and len(own) < len(reply)
    remarks = phrases(own, REMARK_PAUSE_S)
    starts = [next((k for k, remark in enumerate(remarks) if remark[-1].end_s > prompt_end_s), 0), 0]
    if constraint:
        starts = constraint.starts(remarks, starts[0]) + starts
    attempts = [
        attempt(ask.content, [t for remark in remarks[k:] for t in remark], user) for k in dict.fromkeys(starts)
    ]
    best = max(attempts, key=lambda each: _UNDECIDED if each.grade is None else each.grade)
    if ask.content.kind == "sentence":
        declined = best.grade == 1 and len(without_refusals(own)) < len(own)
    if declined and _only_excuses(ask.content, best):
        return _DECLINED
    # After a restatement, a long wrong answer is an answer all the same.
    mostly_echo = len(own) < len(reply) - len(own)
    if echoed and (
        ((best.grade or 0) < 3 and mostly_echo)
        or (ask.content.kind == "open" and len(best.items) < MIN_WORDS_BESIDE_ECHO)
    ):
        return Attempt(1, "repeated the prompt", fault=Fault.ECHOED)
    return best


def _only_excuses(content: Content, rest: Attempt) -> bool:
    """Whether what is left beside a refusal is no attempt. Some models say that they cannot, and then do."""
    if content.kind == "open":
        return sum(not frames(token) for token in rest.items) < MIN_WORDS_BESIDE_REFUSAL
    return (rest.grade or 0) < 4


def without_echo(content: Content, reply: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """An echo has the instruction's own words too, and not only the sentence that was given to repeat."""
    asked, said = [token.text for token in user], [token.text for token in reply]
    if len(asked) < 3 or len(said) < MIN_ECHO_SHARE * len(asked):
        return list(reply)
    given = Counter(normalised(content.items) if content.kind == "sentence" else ())
    instruction = Counter(asked) - given
    # Most replies have too few of its words to be worth matching.
    if sum(instruction[text] for text in instruction.keys() & said) < MIN_ECHO_SHARE * instruction.total():
        return list(reply)
    blocks = SequenceMatcher(None, asked, said, autojunk=False).get_matching_blocks()[:-1]
    echoed = Counter(text for block in blocks for text in asked[block.a : block.a + block.size])
    if not instruction or (echoed - given).total() < MIN_ECHO_SHARE * instruction.total():
        return list(reply)
    return [*reply[: blocks[0].b], *reply[blocks[-1].b + blocks[-1].size :]]
