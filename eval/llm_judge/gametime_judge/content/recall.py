"""Naming a number of things: of a kind, with a first letter, or that rhyme."""

from collections.abc import Sequence
from functools import partial

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt, few
from gametime_judge.content.free import without_courtesies
from gametime_judge.content.listing import things_named
from gametime_judge.english.pronunciation import rhymes
from gametime_judge.english.remarks import frames
from gametime_judge.english.sounds import as_letter, in_words, letter_names
from gametime_judge.english.tokens import Token


def attempt(content: Content, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    count, tested = content.count or 1, bool(content.initial or content.rhyme)
    has_it = partial(has_property, content)
    named = things_named(count, tokens, user, (lambda token: has_it(token) is True) if tested else None)
    things, listed = named.things, few([thing.text for thing in named.things])
    if not named.plainly and _could_hold_them(content, tokens, user):
        return Attempt(
            None, "the things named could not be told from the talk around them", without_courtesies(tokens) or tokens
        )
    if len(things) != count:
        grade = grade_of(abs(len(things) - count), count) if things else 1
        return Attempt(
            grade, f"named {len(things)} different thing(s) ({listed or 'none'}); {count} were asked for", things
        )
    remark = f"named {count} thing(s) ({listed})"
    if not tested:
        return Attempt(5, remark, things)
    wanted = f"start with {content.initial}" if content.initial else f"rhyme with {content.rhyme}"
    misfits = [thing for thing in things if has_it(thing) is False]
    # One doubtful word among right ones is more likely the recogniser's slip than the agent's.
    if len(misfits) == 1 and misfits[0].unclear and count > 1:
        return Attempt(4, f"{remark} that {wanted}, if {misfits[0].text!r} was misheard", things)
    if misfits:
        grade = 1 if len(misfits) == count else grade_of(len(misfits), count)
        return Attempt(grade, f"{remark}, of which {few([t.text for t in misfits])} do(es) not {wanted}", things)
    if unknown := [thing.text for thing in things if has_it(thing) is None]:
        return Attempt(None, f"{remark}, but the dictionary does not say whether {few(unknown)} would {wanted}", things)
    return Attempt(5, f"{remark} that {wanted}", things)


def grade_of(faults: int, count: int) -> int:
    """For so many things too few, too many or wrong."""
    return 3 if faults == 1 and count > 2 else 2


def has_property(content: Content, thing: Token) -> bool | None:
    """None where the dictionary lacks a word."""
    words = (
        in_words(thing.text).replace("-", " ").split()
        if thing.written.isdecimal() or " " in thing.text
        else [thing.spelled]
    )
    if content.initial:
        initial = content.initial.lower()
        if len(words[0]) == 1:  # The letter itself is no word, but "C" may be how the recogniser wrote "sea".
            names = (name for name, letter in letter_names().items() if letter == as_letter(thing))
            return words[0] != initial and thing.unclear and any(name.startswith(initial) for name in names)
        return words[0].startswith(initial) and "'" not in words[0]
    return words[-1] != content.rhyme and rhymes(words[-1], content.rhyme or "")


def _could_hold_them(content: Content, tokens: Sequence[Token], user: Sequence[Token]) -> bool:
    """Whether the reply has enough words of its own for the things to be among them."""
    heard = {token.text for token in user}
    # Asked for ways to greet or to agree, the things are themselves small talk.
    if not (content.initial or content.rhyme) and heard & {"words", "ways", "greetings", "phrases"}:
        return len(tokens) >= (content.count or 1)
    own = [token for token in tokens if not frames(token) and token.number is None and token.text not in heard]
    if content.initial or content.rhyme:
        own = [token for token in own if has_property(content, token) is not False]
    return len({token.text for token in own}) >= (content.count or 1)
