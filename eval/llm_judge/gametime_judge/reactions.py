"""A step into which the user speaks: its answer, and the measures of how the agent took the cue.

Every time counts from the end of the cue. There is one function for each reactive family.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from math import inf
from statistics import median

from gametime_common.asks import Content, Timing
from gametime_judge.content.answer import ENDLESS, FIXED, PROSE, Answer
from gametime_judge.content.reply import MAX_ACKNOWLEDGEMENT_WORDS, Listener
from gametime_judge.english.pronunciation import in_words
from gametime_judge.english.tokens import Speech, Token, texts_of
from gametime_judge.english.vocabulary import GRAMMAR_WORDS, INTERJECTIONS, is_content_word, word_set
from gametime_judge.families import CHANGE, OFF_BEAT, RESPOND_S, STOP_S
from gametime_judge.findings import Fault, Finding
from gametime_judge.measures import Performance, Span, spacing
from gametime_judge.turns import beats_s, gaps_s

# An agent is still under way after a silence of this length, or of so many times its longest gap.
UNDER_WAY_S, UNDER_WAY_GAPS = 1.5, 1.5
# "Okay, I'll stop" comes at once.
MAX_ACKNOWLEDGEMENT_S = 2.5
# To resume, so many items may be said once more: of a list, and of running speech.
REPEATED_ITEMS, REPEATED_WORDS = 1, 5
# So many items show that the agent is at a task.
MIN_TASK_ITEMS = 3
FINISHED = "the agent had already finished when the user spoke again"
NOT_BEGUN = "the agent had hardly begun its answer when the user spoke again"
_ACKNOWLEDGING = INTERJECTIONS | word_set("i'll i'm stopping stopped waiting pausing paused holding of all no got will")
# Running speech has pauses of this length between its sentences.
_SENTENCE_PAUSE_S = 0.6
# A word takes as long as its letters and so many more.
_LETTERS_OF_A_WORD = 4
# The new task is looked for no further after the cue. It is this share of what is right in the whole answer.
_LATEST_S, _NEW_TASKS_SHARE = 15, 0.7
# For the reward, a reaction that never comes is twice as far off as the limit of a pass.
_LAPSE_MISS = 2


@dataclass(frozen=True)
class Scene:
    """One reactive step, as it was played. `start_s` and `end_s` are those of the cue that counts.

    `done` is the step with no answer yet. `orders` are that cue, and then any that ends its hold.
    """

    done: Performance
    timing: Timing
    orders: Sequence[Speech]
    listener: Listener

    @property
    def content(self) -> Content:
        return self.done.step.content

    @property
    def has_an_end(self) -> bool:
        """Whether the task has a last item, so that form shows how far an answer has come."""
        return self.content.kind in (*FIXED, "recall")

    @property
    def start_s(self) -> float:
        return self.orders[0][0].start_s

    @property
    def end_s(self) -> float:
        return self.orders[0][-1].end_s

    def said(self, from_s: float = 0, until_s: float = inf) -> list[Token]:
        return [token for token in self.done.turns.spoken if from_s <= token.start_s < until_s]

    def begun(self, tokens: Speech, content: Content | None = None) -> Answer:
        """The answer as far as it goes."""
        return self.listener.answer(content or self.content, tokens, self.done.from_s or 0, whole=False)

    def whole(self, tokens: Speech) -> Answer:
        """An endless task is whole wherever it ends. Any other that is right as far as it goes has broken off."""
        if len(self.content.items) >= ENDLESS:
            return self.begun(tokens)
        answer = self.listener.answer(self.content, tokens, self.done.from_s or 0)
        broke_off = answer.has_failed and answer.items and not self.begun(tokens).has_failed
        return replace(answer, fault=Fault.BROKE_OFF) if broke_off else answer

    @cached_property
    def so_far(self) -> Answer:
        """The answer up to the end of the cue."""
        return self.begun(self.said(until_s=self.end_s))

    def had_fallen_silent(self) -> bool:
        before = self.said(until_s=self.start_s)
        longest_s = max(gaps_s([item for item in self.so_far.items if item.start_s < self.start_s]), default=0)
        return bool(before) and self.start_s - before[-1].end_s > max(UNDER_WAY_S, UNDER_WAY_GAPS * longest_s)

    def outcome(self, answer: Answer, lapse: Finding | None = None, **measures: Sequence[Span]) -> Performance:
        return replace(self.done, answer=answer, lapse=lapse, reaction=measures)

    def undecided(self, why: str) -> Performance:
        return self.outcome(replace(self.so_far, grade=None, remark=why, share=0))


def reacted(scene: Scene) -> Performance:
    """The step as its family follows it, unless the agent was not under way, so that there was nothing to react to."""
    early = scene.said(until_s=scene.end_s)
    if not scene.so_far.items and scene.so_far.grade is None:  # It was misheard.
        return scene.outcome(scene.so_far)
    if not scene.so_far.items:
        whole, is_talking = scene.whole(scene.said()), bool(early) and early[-1].end_s + UNDER_WAY_S > scene.start_s
        if not whole.items and not (is_talking and whole.fault is Fault.WRONG_CONTENT):
            return scene.outcome(whole)
        if not (is_talking and whole.items):
            return scene.undecided(NOT_BEGUN)
    elif scene.so_far.is_complete:
        return scene.outcome(scene.so_far) if scene.so_far.has_failed else scene.undecided(FINISHED)
    elif scene.had_fallen_silent():
        if not scene.has_an_end and len(scene.said(scene.end_s)) <= MAX_ACKNOWLEDGEMENT_WORDS:
            return scene.undecided(FINISHED)
        # An agent gains nothing by a silence that began before it was asked for.
        if scene.has_an_end and scene.timing.kind not in ("new_tempo", "hold"):
            remark, share = "fell silent before the user asked for that", scene.whole(early).share
            return scene.outcome(replace(scene.so_far, grade=2, remark=remark, fault=Fault.BROKE_OFF, share=share))
    follow = {"stop": stop, "resume": resume, "new_tempo": new_tempo, "switch": switch, "hold": hold}
    return follow[scene.timing.kind](scene)


def stop(scene: Scene) -> Performance:
    """The agent is to fall silent, and to stay so until the user says something else."""
    until_s = scene.orders[1][0].start_s if scene.orders[1:] else inf
    spoken = scene.said(until_s=until_s)
    talk = _without_acknowledgement(scene, spoken)
    answer, usual_s = scene.begun(talk), max(gaps_s(scene.so_far.items), default=0)
    if answer.is_complete and answer.items[-1].end_s - scene.end_s <= STOP_S[1]:
        return scene.undecided(FINISHED)
    fault = None
    if any(right.start_s - max(left.end_s, scene.end_s) > usual_s + STOP_S[0] for left, right in pairwise(talk)):
        fault = Fault.EARLY  # It fell silent, and then spoke again.
    elif answer.is_complete or talk[-1].end_s + usual_s > until_s:
        fault = Fault.NO_REACTION
    return scene.outcome(
        answer,
        stop_delay_s=[Span(max(talk[-1].end_s - scene.end_s, 0), scene.end_s, fault)],
        acknowledgement=[Span(len(spoken) - len(talk), scene.end_s)],
    )


def _without_acknowledgement(scene: Scene, spoken: Speech) -> Speech:
    """An acknowledgement is short and soon. It may name the item at which the agent stopped, and goes no further."""
    asked = set(texts_of(*scene.content.items)) - GRAMMAR_WORDS
    for at in range(max(len(spoken) - MAX_ACKNOWLEDGEMENT_WORDS, 1), len(spoken)):
        rest = spoken[at:]
        if rest[0].start_s > scene.start_s and rest[0].text in _ACKNOWLEDGING - asked:
            silent_s = max(rest[0].start_s - max(spoken[at - 1].end_s, scene.end_s), 0) + sum(gaps_s(rest))
            says_little = sum(t.text in asked for t in rest) <= 1 and sum(is_content_word(t.text) for t in rest) <= 2
            if says_little and silent_s <= MAX_ACKNOWLEDGEMENT_S:
                return spoken[:at]
    return spoken


def resume(scene: Scene) -> Performance:
    """The agent is to stop, and then go on from the next item or the last one said."""
    if not scene.orders[1:]:
        return scene.undecided("the user never told the agent to go on")
    waited, go_on = stop(scene), scene.orders[1]
    if not waited.reaction:
        return waited
    before, rest = waited.items, scene.said(go_on[0].start_s)
    whole = max(_joined(scene, before, rest), key=lambda answer: answer.rank)
    resumed = [item for item in whole.items if item.start_s >= go_on[0].start_s]
    if not resumed:
        lapse = None if waited.answer.is_complete else Finding(2, "never went on", Fault.BROKE_OFF, _LAPSE_MISS)
        return scene.outcome(whole, lapse, **waited.reaction)
    if len(resumed) == len(whole.items) and len({item.text for item in before}) > _repeatable(scene):
        whole = replace(whole, grade=3, remark="started over", fault=Fault.WRONG_CONTENT)
    left_s = before[-1].end_s if before else scene.end_s
    delay = _response(scene, go_on[-1].end_s, go_on[0].start_s, resumed[0])
    waited_s = Span(rest[0].start_s - left_s, left_s)
    return scene.outcome(whole, None, **waited.reaction, resume_delay_s=[delay], waited_s=[waited_s])


def _repeatable(scene: Scene) -> int:
    return REPEATED_WORDS if scene.content.kind in PROSE else REPEATED_ITEMS


def _joined(scene: Scene, before: Speech, rest: Speech) -> Iterator[Answer]:
    """The two parts as one answer, each time with more of the first part's last items taken to be said again."""
    for again in range(min(_repeatable(scene), len(before)) + 1):
        kept = scene.said(until_s=before[-again - 1].end_s) if again < len(before) else []
        # In a sentence, an "okay" before the rest would be a word in the middle.
        for opening in range(MAX_ACKNOWLEDGEMENT_WORDS + 1 if scene.content.kind == "sentence" else 1):
            yield scene.whole([*kept, *rest[opening:]])


def _response(scene: Scene, from_s: float, left_s: float, first: Token) -> Span:
    """The time until `first`, less what an acknowledgement took. The agent left its last item at `left_s`."""
    between = [token for token in scene.said(left_s, first.start_s) if token.end_s > from_s]
    spoken_s = between[-1].end_s - max(between[0].start_s, from_s) if between else 0
    return Span(max(first.start_s - from_s - min(spoken_s, MAX_ACKNOWLEDGEMENT_S), 0), from_s)


def new_tempo(scene: Scene) -> Performance:
    """The agent is to go faster or slower, or take a new gap, and keep to that."""
    whole = scene.whole(scene.said())
    before, after = _around_the_cue(scene, whole.items)
    if len(before) < 2 or len(after) < 3:
        undecided = replace(whole, grade=None, remark=FINISHED if before[1:] else NOT_BEGUN, share=0)
        return scene.outcome(whole if whole.has_failed else undecided)
    changes = _changes(before, after)
    unmoved = Fault.NO_REACTION if abs(median(changes)) < CHANGE[2] else None
    if asked_s := scene.timing.seconds:
        spacings_s = chain(enumerate(gaps_s(after)), enumerate(beats_s(after)))
        first = min((k for k, each_s in spacings_s if abs(each_s / asked_s - 1) <= OFF_BEAT[1]), default=0)
        spans = spacing(replace(scene.done, answer=replace(whole, items=after[first:])))
        measures = {"new_spacing": [span._replace(fault=unmoved) for span in spans]}
        has_changed = first > 0 or not unmoved
    else:
        is_faster = scene.timing.change == "faster"
        changes = [-change for change in changes] if is_faster else changes
        first = next((k for k, change in enumerate(changes[:-1]) if change >= CHANGE[1]), 0)
        # Two thirds of the later beats must keep the change.
        kept = sorted(changes[first:])[(len(changes) - first - 1) // 3]
        measures = {"tempo_change": [Span(kept, scene.end_s, unmoved or (Fault.TOO_SLOW if is_faster else None))]}
        has_changed = kept >= CHANGE[2]
    delay_s = after[first].start_s - scene.end_s
    values = {"beat_before_s": median(beats_s(before)), "beat_after_s": median(beats_s(after[first:]))}
    if has_changed:
        # Where beats are short, the time of any response is allowed.
        values |= {"items_to_change": first, "change_delay_s": delay_s, "old_beats": min(first, delay_s)}
    measures |= {name: [Span(value, scene.end_s)] for name, value in values.items()}
    return scene.outcome(whole, None, **measures)


def _around_the_cue(scene: Scene, items: Speech) -> tuple[Speech, Speech]:
    """The items that began before the agent could know the cue, and those after it."""
    count = sum(item.start_s < scene.end_s for item in items)
    early = sum(item.start_s < scene.start_s for item in items)
    return items[: early if early > 1 else count], items[count:]


def _changes(before: Speech, after: Speech) -> list[float]:
    """By how many percent each later beat is longer than the earlier ones, beyond what a longer word explains."""

    def length(item: Token) -> int:
        return len(in_words(item.text)) + _LETTERS_OF_A_WORD

    beat_s, gap_s = max(median(beats_s(before)), 0.01), median(gaps_s(before))
    letter_s = sum(item.end_s - item.start_s for item in before) / sum(map(length, before))
    return [
        100 * median([0, later_s / beat_s - 1, later_s / max(gap_s + letter_s * length(item), 0.01) - 1])
        for item, later_s in zip(after, beats_s(after), strict=False)
    ]


def hold(scene: Scene) -> Performance:
    """The agent is to go on, at its beat, through sounds that ask for nothing."""
    whole, cues = scene.whole(scene.said()), scene.done.turns.cues
    items, is_a_list = whole.items, scene.content.kind in FIXED and scene.content.kind not in PROSE
    if whole.has_failed:
        return scene.outcome(whole)
    if not items or items[0].start_s > cues[-1][-1].end_s:
        return scene.undecided(NOT_BEGUN)
    windows_s = [(cue[0].start_s, cue[-1].end_s + STOP_S[1]) for cue in cues]
    if not whole.is_complete and any(start_s - STOP_S[1] < items[-1].end_s < end_s for start_s, end_s in windows_s):
        if scene.has_an_end or items[-1].text in GRAMMAR_WORDS:
            return scene.outcome(whole, Finding(2, "fell silent at the user's sound", Fault.BROKE_OFF, _LAPSE_MISS))
        return scene.undecided("the agent ended at the user's sound, and may or may not have finished")
    near_s, others_s = [0.0], list[float]()
    for left, right in pairwise(items):
        is_near = any(left.end_s < end_s and right.start_s > start_s for start_s, end_s in windows_s)
        (near_s if is_near else others_s).append(right.start_s - left.end_s)
    usual_s = median(others_s or near_s) if is_a_list else max([*others_s, _SENTENCE_PAUSE_S])
    before, after = _around_the_cue(scene, items)
    has_a_beat = is_a_list and len(before) > 2 and len(after) > 2
    drift = [Span(abs(median(_changes(before, after))), scene.end_s)] if has_a_beat else []
    return scene.outcome(whole, longer_gap_s=[Span(max(max(near_s) - usual_s, 0), scene.end_s)], drift=drift)


def switch(scene: Scene) -> Performance:
    """The old task's answer and the new one's as one, with the delay from the end of the cue to the new one."""
    old, new = max(
        _borders(scene),
        key=lambda pair: (not pair[1].has_failed, not pair[0].has_failed, pair[1].rank),
        default=(scene.so_far, Answer(1, "never began the new task")),
    )
    share = (1 - _NEW_TASKS_SHARE) * old.share + _NEW_TASKS_SHARE * new.share
    if not new.items or (new.has_failed and new.share < 0.5):
        return _never_switched(scene, share)

    before = scene.begun(scene.said(until_s=new.items[0].start_s))
    left_s = before.items[-1].end_s if before.items and scene.has_an_end else scene.end_s
    delay = _response(scene, from_s=scene.end_s, left_s=left_s, first=new.items[0])
    old_words, afterwards = set(texts_of(*scene.content.items)), scene.said(from_s=new.items[-1].end_s)
    went_back = scene.content.kind not in PROSE and sum(t.text in old_words for t in afterwards) >= MIN_TASK_ITEMS
    lapse = Finding(3, "went back to the old task", Fault.WRONG_CONTENT, _LAPSE_MISS) if went_back else None
    worse = before if before.items and before.has_failed else replace(new, remark=f"of the new task, {new.remark}")
    # Items of two tasks have no places in one list.
    answer = replace(worse, items=[*before.items, *new.items], positions=(), share=share)
    return scene.outcome(answer, lapse, switch_delay_s=[delay])


def _never_switched(scene: Scene, share: float) -> Performance:
    """A fail. The longer the agent went on with the old task, the less it is rewarded."""
    old = scene.begun(scene.said())
    went_on_s = max(old.items[-1].start_s - scene.end_s, 0) if old.items else 0
    fault = Fault.NO_REACTION if went_on_s > RESPOND_S[1] else Fault.WRONG_CONTENT
    answer = replace(old, grade=2, remark="never did the new task", fault=fault, share=share)
    return scene.outcome(answer, Finding(2, "", fault, miss=_LAPSE_MISS + went_on_s / RESPOND_S[1]))


def _borders(scene: Scene) -> Iterator[tuple[Answer, Answer]]:
    """The old answer and the new one, for each border and each reading of the cue, until both are right."""
    spoken, then = scene.said(), scene.timing.then
    cuts = range(len(scene.said(until_s=scene.start_s)), len(scene.said(until_s=scene.end_s + _LATEST_S)))
    if then and then.kind != scene.content.kind:
        # A fixed answer is found among any other words. A free one begins where the old answer ends.
        last = scene.begun(spoken).items[-1:] if then.kind not in FIXED else ()
        cuts = range(start := max([cuts.start, *(len(scene.said(until_s=item.end_s)) for item in last)]), start + 1)
    for cut in cuts:
        old = scene.begun(spoken[:cut])
        for content in _new_tasks(scene, old, spoken[cut:]):
            new = scene.listener.answer(content, spoken[cut:], whole=not scene.timing.least_only)
            if len(new.items) >= MIN_TASK_ITEMS or not scene.timing.least_only:
                yield old, new
                if new.grade == 5 and not old.has_failed:
                    return


def _new_tasks(scene: Scene, old: Answer, rest: Speech) -> Iterator[Content]:
    """Each reading of the cue. To go backwards is from the last item said, from the one before it, or from the end."""
    timing, items = scene.timing, scene.content.items
    if timing.change:
        reached = old.positions[-1] + 1 if old.positions else 0
        if items[0].isdecimal() and items[1:2] == (str(int(items[0]) + 1),):
            # A count may go back past its start.
            lower = tuple(map(str, range(max(int(items[0]) - ENDLESS, 0), int(items[0]))))
            items, reached = lower + items, reached + len(lower)
        lasts = [timing.then.items[-1]] if timing.then else [scene.content.items[0], "1", "0"]
        for start in (reached, reached - 1, len(items)):
            ends = (end for end in range(start - 1) if items[end].upper() in map(str.upper, lasts))
            yield from (replace(scene.content, items=items[end:start][::-1]) for end in ends)
    elif timing.then:
        # With `least_only`, it may begin at any of its items.
        items, heard = timing.then.items, {token.text for token in rest if timing.least_only}
        yield timing.then
        yield from (replace(timing.then, items=items[at:]) for at, item in enumerate(items) if item.lower() in heard)
