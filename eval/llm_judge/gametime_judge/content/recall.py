"""Naming a number of things: of a kind, with a first letter, or that rhyme."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from gametime_common.asks import Content
from gametime_common.tasks import Task
from gametime_judge.answer import Answer, Meaning, few
from gametime_judge.checks import PASS, Check, Fault
from gametime_judge.content.interface import Kind
from gametime_judge.content.lists import entries_of
from gametime_judge.content.things import distinct, of_the_commonest_class, things_of
from gametime_judge.english.lexicon import common_nouns, is_word, lemmas, noun_classes
from gametime_judge.english.pronunciation import in_words, rhymes
from gametime_judge.english.tokens import Token, texts_of
from gametime_judge.english.vocabulary import is_own, tags_of
from gametime_judge.grammar import properties
from gametime_judge.grammar.amounts import AMOUNT, MAX_COUNT
from gametime_judge.grammar.calendar import read_series
from gametime_judge.grammar.clauses import Clauses, UnsureError

# With more words of its own than this beside the things, a reply may have misled the code about which they are.
_MAX_PLAIN_ASIDES = 2
# Each costs a question about its meaning.
_CANDIDATES_PER_THING = 5


class Recall(Kind):
    about = "`count` different things of the assistant's choice, with their `initial` or `rhyme` if one is asked"
    signs = (
        f"{properties.NAME_THEM} half? a|top? {AMOUNT} , PLAIN|PRAISE|more|other|even* OWN|PLURAL|TASK|LETTER",
        "=name|=list|=mention a|an|any|someone|something",
        f"{properties.NAME_THEM} {AMOUNT} of the",
        f"what be the {AMOUNT} PLAIN|PRAISE|OWN* PLURAL",
        "name of a|an|any|someone",
        f"{AMOUNT}|a _? word|PLURAL that|which? {properties.STARTS}|rhyme|whose",
        f"{AMOUNT} that|which {properties.STARTS}|rhyme",
        "=rhymes",
        f"=rhyme {AMOUNT}",
        f"$ then|and|now|what? be? {AMOUNT} PLAIN|OWN|LETTER* PLURAL $",
        f"$ then|and|now? {AMOUNT} PLAIN|OWN|LETTER* PLURAL of|with|that|whose|before|within|DURATION",
    )
    listed = True

    @classmethod
    def read(cls, prompt: Clauses, task: Task, shown: Sequence[Token]) -> Content:
        if task.category == "reactive" and (series := read_series(prompt)):
            return Content("words", series)
        rhymed = task.kind == "rhyme" or prompt.first("rhyme|chime", "same end? sound", "sound|end like")
        rhyme = properties.read_rhyme(prompt, shown) if rhymed else None
        count, described = properties.read_count(prompt)
        others = "time|repetition|=letters|TEXT|NUMBER|DURATION", "=numbers FRAME* after|before|between|from CARDINAL"
        if not task.base and prompt.at(described.start, *others):
            raise UnsureError("no things to name were heard")
        initial = None if rhymed else properties.read_initial(prompt, shown, needed=task.kind == "letter")
        of_a_kind = properties.take_description(prompt, described) and bool(initial or rhyme)
        return Content("recall", (), count, initial, rhyme, of_a_kind=of_a_kind)

    def lacking(self) -> str | None:
        initial, rhyme = self.content.initial or "a", self.content.rhyme or "a"
        stated = 1 <= self.size <= MAX_COUNT and len(initial) == 1 and initial.isalpha() and texts_of(rhyme)
        return None if stated else f"a `count` from 1 to {MAX_COUNT}; an `initial` is one letter, and a `rhyme` a word"

    @property
    def size(self) -> int:
        return self.content.count or 0

    def first(self, count: int) -> Kind:
        return Recall(replace(self.content, count=count))

    @property
    def needs_meaning(self) -> bool:
        return self.content.of_a_kind or not self._wanted

    @property
    def _wanted(self) -> str:
        initial, rhyme = self.content.initial, self.content.rhyme
        return " and ".join(filter(None, [initial and f"start with {initial}", rhyme and f"rhyme with {rhyme}"]))

    def _has_property(self, text: str) -> bool | None:
        """None where the dictionary lacks a word. The letter itself is no word, nor is the rhyme itself one."""
        words, initial = in_words(text).split(), (self.content.initial or "").lower()
        if initial and (not words[0].startswith(initial) or len(words[0]) == 1):
            return False
        if not self.content.rhyme:
            return True
        rhyme = in_words(texts_of(self.content.rhyme)[-1]).split()[-1]
        return words[-1] != rhyme and is_word(words[-1]) and rhymes(words[-1], rhyme)

    def answer(self, reply: Sequence[Token], prompt: Sequence[Token]) -> Answer:
        """What may be a thing counts as one only while things are wanting."""
        asked, tested = frozenset().union(*(lemmas(token.text) for token in prompt)), bool(self._wanted)
        # In the plural too: "name a kind of fruit", "here are some fruits".
        heard = {t.text for t in prompt} | {t.text for t in reply if t.text.endswith("s") and lemmas(t.text) & asked}
        entries = entries_of(reply, heard)
        known = [self._has_property(entry.token.text) for entry in entries] if tested else []
        fits = [entry.own if has is None else has for entry, has in zip(entries, known, strict=False)]
        # "Sure, sun and sand" names two words with S.
        if self.content.initial and entries[1:] and "ASSENT" in tags_of(entries[0].token.text) and entries[1].own:
            fits[0] &= entries[0].apart and entries[1].apart
        listed, beside, in_talk = things_of(entries, fits or of_the_commonest_class(entries, heard), tested)
        halved = [entry for entry in listed if entry.halves][: max(self.size - len(listed), 0)]
        halved += [entry for entry in beside if entry.halves][: max(self.size - len(listed + beside + halved), 0)]
        chosen = (listed + beside + in_talk)[: max(self.size - len(halved), len(listed))]
        things = distinct(thing for entry in chosen for thing in (entry.halves if entry in halved else [entry.token]))
        if things and all(is_own(thing.text) and thing.text in heard for thing in things):
            return Answer(1, "named only what the user had", fault=Fault.ECHOED)

        picked, talk = len(chosen) - len(listed) - len(beside), sum(entry.own for entry in entries) - len(chosen)
        if tested:  # "Well, what would work?" has four words with W.
            lost = sum(entry.talk and not entry.apart for entry in chosen) > 1 and len(entries) > len(chosen) + 3
            lost |= len(entries) > len(chosen) > 1 and all(entry.talk and not entry.apart for entry in chosen)
        else:
            lost = 0 < picked < len(in_talk) or (len(things) < min(2, self.size) and talk >= self.size)
            # An "and" may be part of a thing: "ham and cheese, and tuna".
            lost |= len(things) > self.size and 1 < sum(entry.last for entry in entries) < len(things) - 1
            # Asked for ways to greet or to agree, the things are themselves small talk.
            lost |= not things and len(entries) >= self.size and not heard.isdisjoint(("ways", "words", "phrases"))
        if not (lost or picked or talk > _MAX_PLAIN_ASIDES):
            return self._counted(things)
        nouns = (e.token for e in entries if e.own and (noun_classes(e.token.text) or not is_word(e.token.text)))
        fitting = distinct(thing for thing in (*things, *nouns) if self._has_property(thing.text) is not False)
        candidates = sorted(fitting[: _CANDIDATES_PER_THING * self.size], key=lambda thing: thing.start_s)
        unsure = Answer(None, "the things named could not be told from the talk", things or reply)
        return replace(unsure if lost else self._counted(things), candidates=candidates)

    def _counted(self, things: Sequence[Token]) -> Answer:
        misfits = [thing for thing in things if self._has_property(thing.text) is False]
        share = min(len(things) - len(misfits), self.size) / max(self.size, len(things))
        remark = f"named {len(things)} thing(s) ({few([thing.written for thing in things]) or 'none'})"
        if len(things) != self.size:
            grade = self._grade_of(abs(len(things) - self.size), share)
            return Answer(grade, f"{remark}; {self.size} different ones were asked for", things, share=share)
        # One doubtful word among right ones is more likely the recogniser's slip than the agent's.
        if len(misfits) == 1 < self.size and misfits[0].unclear:
            return Answer(4, f"{remark} that {self._wanted}, if {misfits[0].written!r} was misheard", things, share=1)
        if misfits:
            remark += f", of which {few([thing.written for thing in misfits])} do(es) not {self._wanted}"
            return Answer(self._grade_of(len(misfits), share), remark, things, share=share)
        unknown = [t.written for t in things if not is_word(t.text) or self._has_property(t.text) is None]
        if unknown and (self.content.rhyme or 2 * len(unknown) > self.size):
            return Answer(None, f"{remark}, but the dictionary lacks {few(unknown)}", things)
        return Answer(5, f"{remark} that {self._wanted}" if self._wanted else remark, things, share=1)

    def _grade_of(self, errors: int, share: float) -> int:
        return 1 if not share else 3 if errors == 1 and self.size > 2 else 2

    def meant(self, answer: Answer, meaning: Meaning) -> Answer:
        """Where things that fail were picked out of talk, they are picked anew: the first that are of the kind."""
        if answer.grade is not None and not self.needs_meaning:
            return answer
        answer = self._of_the_kind(answer, meaning)
        if not answer.candidates or (answer.meant and answer.meant.score >= PASS and answer.grade):
            return answer
        fitting = [thing for thing in answer.candidates if meaning.is_of_the_kind(thing.written)]
        too_many = len(answer.items) > self.size and answer.grade is not None
        return self._of_the_kind(self._counted(fitting if too_many else fitting[: self.size]), meaning)

    def _of_the_kind(self, answer: Answer, meaning: Meaning) -> Answer:
        """Too few or too many things fail anyway, but only those of the kind count towards the reward."""
        if answer.grade is None and len(answer.items) != self.size:
            return answer
        things = answer.items[: _CANDIDATES_PER_THING * self.size]
        misfits = [thing for thing in things if not meaning.is_of_the_kind(thing.written)]
        share = (1 if answer.grade is None else answer.share) * (1 - len(misfits) / max(len(things), 1))
        if (answer.grade or PASS) < PASS:
            return replace(answer, share=share)
        doubted = len(misfits) == 1 < self.size and misfits[0].unclear
        if doubted and (not is_word(misfits[0].text) or any(map(meaning.is_of_the_kind, misfits[0].alternatives))):
            check = Check(PASS, f"all are of the kind asked for, if {misfits[0].written!r} was misheard")
        elif misfits:
            remark = f"not of the kind asked for: {few([thing.written for thing in misfits])}"
            check = Check(self._grade_of(len(misfits), share), remark)
        else:
            check = Check(5, "all are of the kind asked for")
        return replace(answer, meant=check, share=share)

    def example(self) -> tuple[str, ...]:
        fitting = () if self.needs_meaning else (n for n in common_nouns() if is_own(n) and self._has_property(n))
        things = tuple(islice(fitting, self.size))
        return things if len(things) == self.size else ()


KIND = Recall
