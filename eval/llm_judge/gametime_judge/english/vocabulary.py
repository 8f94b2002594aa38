"""Closed lists of English words that frame a request or a reply, and are never its subject."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLERS = word_set("um uh er ah hmm mm and then next finally lastly now")

FUNCTION_WORDS = word_set("""
    a an the this that these those it its it's itself that's there there's here here's i i'd i'll i'm i've me my mine
    myself we we'll we're we've us our let let's you you'd you'll you're you've your yours yourself they them their
    they're he she his her him is are was were be been being am do does did don't doesn't didn't have has had having
    can can't cannot could couldn't will won't would should shall may might must to of in on at for from with without
    by as into onto around about over under after before between through until till up down out off back within inside
    during and or but so if then than when while once because though not no nor what what's which who whose how how's
    why where all any some each every both either other another more most less least much many such same own just only
    very too also again ever even still yet really quite please now per somewhere anywhere whatever something anything
    dont youre youve im ill lets thats whats id
""")

COURTESY = word_set("""
    ok okay sure thing alright right yes yeah yep course certainly absolutely definitely gladly problem happy glad
    hello hi hey good morning afternoon evening great fine well got understood thanks thank welcome sorry help helps
    helped hope go goes going start starting begin beginning ready done finished else want like need know try enjoy
    worries sounds see think coming come way question ask asked say said wait waiting moment give few list fun nice
    perfect awesome cool easy oh um uh hmm mm pleasure assist today bye goodbye enough complete completed
""")

# The verbs and nouns with which people ask for these tasks, and the manner in which they want them done.
INSTRUCTION_WORDS = word_set("""
    say says saying said repeat repeats repeated repeating repetition repetitions echo echoed echoing parrot mimic
    copy recite reciting chant utter speak speaking spoken tell read hear hearing heard listen call shout pronounce
    voice shadow shadowing follow following restate reproduce mirror return spell spells spelled spelt spelling letter
    letters word words term sentence sentences phrase line statement example name list give make makes making create
    compose write written construct build craft form invent produce generate think come put use uses used using
    include includes including included contain contains containing feature features featuring work fit incorporate
    incorporates mention mentions appear appears show provide offer share need needs want wants like love mind try go
    going goes get gets got take takes taking keep keeping stay remain hold wait waiting pause pausing pauses leave
    leaving finish finishing start starting begin end stop help know remember forget answer reply respond response
    aloud loud loudly exactly exact verbatim precisely clearly carefully correctly properly kindly simply simple
    single short long whole entire full total quick quickly fast rapidly slow slowly time times twice thrice row
    straight second seconds minute minutes silent silence quiet quietly first last next apart gap break order pace
    tempo rhythm beat speed way right away immediately ahead sure okay ok alright hey hi hello thanks thank well ready
    done task job goal challenge test check practice able possible hurry stretch drag spend limit maximum minimum tops
    max longer sooner faster consecutively consecutive individual separate separately identical original new good
    actually character characters nice run lasting lasts spread spacing steady careful leisurely brisk snappy nothing
    dead totally together
""")

FRAME_WORDS = FUNCTION_WORDS | INSTRUCTION_WORDS
CHATTER = FUNCTION_WORDS | COURTESY | FILLERS
# Words that are never an item of a list.
INTERJECTIONS = word_set(
    "ok okay sure alright yes yeah yep well oh so certainly absolutely definitely please thanks sorry done "
    "finished enjoy ready bye goodbye phew wow yay yummy voila ooh ah aha ha haha hey hi hiya hello yo yum oops whoa "
    "ugh aw anyway gladly boom bam ta da cheers dude yup nope gosh hooray mmm hm"
)
NEGATIONS = word_set("no not never can't cannot don't doesn't didn't won't isn't aren't wasn't")
