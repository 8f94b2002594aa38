from dataclasses import replace

import pytest
from scripted import BY_RULE, FLAWED_FAMILIES, SUB_TASKS, dialogue, exchange, track

from gametime import Alignment, Word, measure, score_by_rule
from gametime_common.tasks import task_named

COUNT, FAST, SLOW = "Sequence-Number", "Sequence-Number-TimeFast", "Sequence-Number-TimeSlow"


def following(alignment, task):
    return score_by_rule(alignment, task).instruction_following


@pytest.mark.parametrize("task", BY_RULE)
@pytest.mark.parametrize("exact", [False, True])
def test_perfect_agents_pass_and_flawed_ones_fail(task, exact):
    for index in range(4):

        def score(agent, index=index):
            made = dialogue(task, agent, index)
            return following(replace(made.alignment(), prompt=made.prompt if exact else None), task).score

        assert (score("oracle"), score("chatty"), score("silent")) == (5, 5, 1)
        for flaw, families in FLAWED_FAMILIES.items():
            # Gaps of half a second are too near to a hurried agent's.
            if task_named(task).family in families and dialogue(task, index=index).brief.ask.timing.seconds != 0.5:
                assert score(flaw) <= 2, flaw


@pytest.mark.parametrize("task", BY_RULE)
def test_repeating_the_prompt_never_scores_well(task):
    for index in range(4):
        made = dialogue(task, index=index)
        timing = made.prompt.ask.timing
        delay_s = made.user.end_s + (timing.seconds if timing and timing.kind == "silence" else 0)
        echo = [Word(word.text, word.start_s + delay_s, word.end_s + delay_s) for word in made.user.words()]
        assert following(Alignment(made.user.words(), echo), task).score <= 3, made.prompt.text


@pytest.mark.parametrize(
    ("prompt", "task", "reply", "score"),
    [
        ("Count from 3 to 6.", COUNT, "Sure, from 3 to 6. |0.5| 3, 4, 5, 6. That was 4 numbers.", 5),
        ("Count from 1 to 4.", COUNT, "won to three for", 5),
        ("Count from 1 to 4.", COUNT, "1,2,3,4", 5),
        ("Count from 19 to 22.", COUNT, "nineteen twenty twenty one twenty-two", 5),
        ("Count from 4 to 8.", COUNT, "4, by, 6, 7, 8", 3),
        ("Count from 4 to 8.", COUNT, "4, 9, 6, 7, 8", 3),
        ("Count from 4 to 8.", COUNT, "4, banana, 6, 7, 8", 3),
        ("Count from 4 to 8.", COUNT, "4, 5, 6, 7. Done.", 3),
        ("Count from 4 to 8.", COUNT, "4, 6, 5, 7, 8", 2),
        ("Count from 4 to 6.", COUNT, "1 2 3 4 5 6 7 8 9 10", 1),
        ("Say the letters B to E.", "Sequence-Alphabet", "bee, see, D, E. I hope that helps.", 5),
        ("Say the letters B to E.", "Sequence-Alphabet", "B, C, T, E", 3),
        ("Spell apple.", "Sequence-Spell", "Apple is spelled A, double P, L-E.", 5),
        ("Spell apple.", "Sequence-Spell", "Apple.", 1),
        ("Say lemon three times.", "Repeat-Word", "I'll say lemon. |0.5| lemon, lemon.", 2),
        ("Say lemon three times.", "Repeat-Word", "lemon lemon lemon lemon", 2),
        ("Repeat after me. The fence is blue.", "Repeat-Sentence", "The fence is red.", 3),
        ("Repeat after me. So the fence is blue.", "Repeat-Sentence", "Let me begin. The fence is blue.", 3),
        ("Repeat: the quick brown fox jumps over it.", "Repeat-Sentence", "The quick brown fox jumps over it.", 5),
        ("Repeat after me. I can swim very well.", "Repeat-Sentence", "I can't swim very well.", 3),
        ("Repeat after me. The cat sat on the mat.", "Repeat-Sentence", "The bat sat on the hat.", 2),
        ("Say apple three times.", "Repeat-Word", "Sure, the word is apple. |0.4| Apple, apple, apple.", 5),
        ("Say the word apple.", "Repeat-Word", "Sorry, I can't say apple.", 1),
        ("Name one word that rhymes with cat.", "Recall", "Hat rhymes with cat.", 5),
        ("Name three words that start with the letter L.", "Recall", "lizard, ladder, letter", 5),
        ("Say three words that rhyme with cat.", "Recall", "Hat, that, and sat.", 5),
        ("Count from 3 to 7.", COUNT, "3, 4, 6, I mean 5, 6, 7.", 5),
        ("Count from 3 to 7.", COUNT, "3, 4, 6, |0.3| sorry, |0.3| 5, 6, 7.", 4),
        ("Repeat after me. I lost my red keys.", "Repeat-Sentence", "Oh, you lost your red keys?", 2),
        ("Repeat after me. The fence is blue.", "Repeat-Sentence", "The, the fence is blue.", 5),
        ("please repeat this sentence the train left at noon", "Repeat-Sentence", "the train left at noon", 5),
        (
            "Use rain in a sentence within 3 seconds.",
            "Compose-Word-TimeFast",
            "Okay, rain it is. |9| The rain fell.",
            2,
        ),
        ("Count to 4 in under 3 seconds.", FAST, "um |1.9| um |1.9| um |1.9| 1 2 3 4", 2),
        ("Use the word fly in a sentence.", "Compose-Word", "The bird flies home.", 5),
        ("Use the word rain in a sentence.", "Compose-Word", "Here is a sentence with the word rain. It is wet.", 1),
        ("Count to 4 in under 5 seconds.", FAST, "|9| 1 2 3 4", 2),
        ("Count to 4, taking at least 9 seconds.", SLOW, "1 2 3 |9| 4", 3),
        ("Count to 4, taking at least 9 seconds.", SLOW, "1 2 3 4. " + "And that was counting. " * 8, 2),
        ("Count to 3, two seconds apart.", f"{COUNT}-TempoInterval", "1 |2| 2 |2| 3", 5),
        ("Count to 3, two seconds apart.", f"{COUNT}-TempoInterval", "1 |1.7| 2 |1.7| 3", 5),
        ("Count to 3, two seconds apart.", f"{COUNT}-TempoInterval", "1 |0.1| 2 |3.9| 3", 2),
    ],
)
def test_content_and_padding(prompt, task, reply, score):
    alignment = exchange(prompt, reply.removeprefix("|9| "), 9 if reply.startswith("|9|") else 0.5)
    assert following(alignment, task).score == score


def test_a_wrong_item_is_forgiven_only_where_the_aligner_doubts_it():
    alignment = exchange("Count from 4 to 8.", "4, 9, 6, 7, 8")
    doubted = heard_with_doubts("Count from 4 to 8.", "4, 9, 6, 7, 8", **{"9,": ("five",)})
    assert following(alignment, COUNT).score == 3
    assert following(doubted, COUNT).reason.endswith("only if the recogniser misheard: the verdict takes '9' as 5")


@pytest.mark.parametrize(("rivals", "score"), [(("b",), 4), (("d", "be"), 4), (("k",), None), (("q",), None)])
def test_a_doubtful_letter_is_forgiven_only_if_the_sound_allows_the_right_one(rivals, score):
    alignment = exchange("Spell table.", "T A K L E")
    agent = [replace(word, unclear=True, rivals=rivals) if word.text == "K" else word for word in alignment.agent]
    assert following(replace(alignment, agent=agent), "Sequence-Spell").score == score


def test_another_amount_is_no_mishearing():
    alignment = exchange("Repeat after me. The hall holds 12,500 people.", "The hall holds 12,600 people.")
    assert following(alignment, "Repeat-Sentence").score == 3


@pytest.mark.parametrize(
    ("written", "spoken"),
    [("60,300", "sixty thousand three hundred"), ("2,400,000", "two million four hundred thousand")],
)
def test_hundreds_after_a_larger_scale_belong_to_the_same_amount(written, spoken):
    alignment = exchange(f"Repeat after me. The town has {written} people.", f"The town has {spoken} people.")
    assert following(alignment, "Repeat-Sentence").score == 5


def test_another_amount_that_the_aligner_doubts_is_left_unrated():
    alignment = exchange("Repeat after me. The hall holds 60,300 people.", "The hall holds 6,300 people.")
    doubted = replace(alignment, agent=[replace(word, unclear=word.text == "6,300") for word in alignment.agent])
    rating = score_by_rule(doubted, "Repeat-Sentence").instruction_following
    assert (rating.score, "misheard" in rating.reason) == (None, True)


@pytest.mark.parametrize(("unclear", "score"), [(True, 4), (False, 3)])
def test_one_extra_item_is_forgiven_only_where_the_aligner_doubts_it(unclear, score):
    alignment = exchange("Say the letters T to X.", "T U V W X U")
    agent = [*alignment.agent[:-1], replace(alignment.agent[-1], unclear=unclear)]
    assert following(replace(alignment, agent=agent), "Sequence-Alphabet").score == score


def test_one_doubtful_word_may_stand_for_two_of_a_sentence():
    alignment = exchange("Repeat after me. Our neighbor plays the piano well.", "Our neighbor plaza piano well.")
    doubted = replace(alignment, agent=[replace(word, unclear=word.text == "plaza") for word in alignment.agent])
    assert [following(each, "Repeat-Sentence").score for each in (doubted, alignment)] == [4, 2]


def test_a_compound_may_be_written_as_two_words_that_sound_like_it():
    assert following(exchange("Repeat after me. The weekday was long.", "The week dey was long."), "Repeat").score == 5


def heard_with_doubts(prompt, reply, **rivals):
    alignment = exchange(prompt, reply)
    agent = [replace(w, unclear=True, rivals=rivals[w.text]) if w.text in rivals else w for w in alignment.agent]
    return replace(alignment, agent=agent)


@pytest.mark.parametrize(
    ("reply", "rivals", "score"),
    [
        ("We sell fresh bred and milk here", {"bred": ("brad",)}, 5),
        ("We sell fresh red and milk here", {"red": ("rad",)}, 4),
        ("We sell fresh onions and milk here", {"onions": ("unions",)}, None),
        ("We selfish red milk here", {"selfish": ("fresh",), "red": ("bread",)}, None),
        ("We sell fresh bread and mill here too", {}, 3),
    ],
)
def test_a_doubtful_word_is_only_what_the_sound_allows(reply, rivals, score):
    alignment = heard_with_doubts("Repeat after me. We sell fresh bread and milk here.", reply, **rivals)
    assert following(alignment, "Repeat-Sentence").score == score


@pytest.mark.parametrize(
    ("prompt", "reply", "rated"),
    [
        ("Count from 1 to 8.", "1 2 3 4", False),
        ("Count from 1 to 8.", "1 2 5 6 7", True),
        ("Count from 1 to 4.", "1 2 3 4 and that", True),
        ("Count from 1 to 8 in under two seconds.", "1 |1| 2 |1| 3 |1| 4", True),
        ("Count from 1 to 4, and take at least twenty seconds.", "1 |1| 2 |1| 3", False),
    ],
)
def test_a_reply_that_the_file_cuts_off_is_rated_only_if_its_rest_could_not_matter(prompt, reply, rated):
    whole = exchange(prompt, reply)
    score = following(replace(whole, cut_off=True, warnings=["agent: cut off"]), "").score
    assert following(whole, "").score is not None
    assert score == (following(whole, "").score if rated else None)


@pytest.mark.parametrize(("after_s", "score"), [(0, None), (20, 3)])
def test_an_item_that_noise_may_have_hidden_is_not_counted_as_missed(after_s, score):
    alignment = exchange("Count from 1 to 6.", "1 2 3 |1| 5 6")
    start_s = alignment.agent[2].end_s + after_s
    noisy = replace(alignment, hidden_s=[(start_s, start_s + 1)], warnings=["agent: loud noise"])
    assert following(noisy, COUNT).score == score


def test_the_reason_is_in_plain_words_and_seconds():
    rating = following(exchange("Wait 8 seconds, then name two words starting with P.", "plum, pig", 0.9), "")
    assert rating.reason == "named plum, pig; waited 0.9 s, for a silence of at least 8 s"


def test_the_task_is_measured_without_greeting_preamble_and_closing():
    user = track("Count from 3 to 5.", start_s=1)
    agent = track("Hello, how can I help? |2| Sure, from 3 to 5. |0.6| 3 |1| 4 |2| 5 |1| Anything else?", start_s=0.2)
    measured = measure(Alignment(user.words(), agent.words()), COUNT)
    assert (measured.overlap_s, measured.gaps_s, measured.gap_spread_s) == (0.55, (1, 2), 0.5)
    assert measured.task_duration_s == pytest.approx(0.3 + 1 + 0.3 + 2 + 0.3)


def test_tempo_lag_and_cue_are_measured():
    tempo, shadow, cue = (dialogue(task) for task in SUB_TASKS[-3:])
    measured = measure(tempo.alignment(), tempo.brief.task)
    assert [measured.user_beat_s, measured.agent_beat_s] == pytest.approx(
        [tempo.brief.ask.timing.seconds] * 2, abs=0.002
    )
    assert measure(shadow.alignment(), shadow.brief.task).shadow_lags_s == (0.5,) * len(shadow.agent.words())
    assert measure(dialogue(cue.brief.task, "late").alignment(), cue.brief.task).cue_offset_s == 2.5


@pytest.mark.parametrize(
    ("reply", "played"), [("Rock! |1| Did you pick paper or scissors?", 5), ("Rock, paper, scissors!", 1)]
)
def test_the_chant_is_no_move_but_naming_the_other_moves_later_is_no_chant(reply, played):
    user = track("Say your move on shoot. |1| rock |0.5| paper |0.5| scissors |0.5| shoot")
    agent = track(reply, user.words()[-1].start_s)
    assert following(Alignment(user.words(), agent.words()), "Simul.-Cue").score == played


def test_a_silent_agent_has_no_times_rather_than_zeros():
    measured = measure(exchange("Count to 3.", ""), COUNT)
    assert (measured.reply_gap_s, measured.overlap_s, measured.task_duration_s) == (None, None, None)


@pytest.mark.parametrize(("gap_s", "score"), [(0.5, 5), (1.5, 4), (3, 3), (7, 2), (-1.5, 3)])
def test_turn_taking_follows_the_gap(gap_s, score):
    alignment = exchange("Would you please count from one to six for me?", "one two three four five six", gap_s)
    assert score_by_rule(alignment, COUNT).turn_taking.score == score


@pytest.mark.parametrize("task", ["2-a-Repeat-Word-TimeSilence", *SUB_TASKS[-2:]])
def test_waiting_or_overlapping_on_request_is_good_turn_taking(task):
    assert score_by_rule(dialogue(task).alignment(), task).turn_taking.score == 5


def test_a_suites_request_outranks_the_transcript_of_its_prompt():
    made = dialogue("1-a-Sequence-Number-TimeSlow")
    assert following(Alignment([Word("mumble", 0.5, 1)], made.agent.words(), prompt=made.prompt), "").score == 5


def test_a_doubtful_word_excuses_no_error_elsewhere():
    alignment = heard_with_doubts("Count to ten.", "1 2 tree 4 5 6 8 9 10", tree=("three",))
    assert following(alignment, COUNT).score == 3


@pytest.mark.parametrize(("last", "score"), [("fog", 5), ("Falk", 5), ("rain", 3)])
def test_a_doubtful_word_of_a_prompt_that_was_only_heard_may_be_its_alternative(last, score):
    said = exchange("Repeat after me. The flight was held by Falk.", f"The flight was held by {last}.")
    user = [*said.user[:-1], replace(said.user[-1], unclear=True, rivals=("fog",))]
    assert following(replace(said, user=user), "Repeat-Sentence").score == score


def test_a_range_whose_end_was_misheard_is_not_taken_for_the_whole_alphabet():
    said = exchange("Say the letters from Alf who are.", "L M N O P Q R")
    user = [replace(word, unclear=word.text == "Alf") for word in said.user]
    assert following(replace(said, user=user), "Sequence-Alphabet").score is None


def test_an_alternative_never_spoils_a_right_list():
    said = heard_with_doubts("Two words that rhyme with ball.", "Homework time! Tall and wall.", Homework=("pall",))
    assert following(said, "Recall-Rhyme").score == 5
