"""Every threshold of the rule judge. They are this project's choices, not the paper's; docs/rules.md lists them.

A triple holds the largest miss that still earns a 5, a 4 and a 3. Anything beyond earns a 2.
"""

Bands = tuple[float, float, float]

# Shares of the time that was asked for. A 4 allows for word edges and a listener's sense of time.
OVER_LIMIT: Bands = (0.0, 0.1, 0.3)
UNDER_MINIMUM: Bands = (0.0, 0.1, 0.3)
SHORT_SILENCE: Bands = (0.03, 0.1, 0.3)
# Mean error of the gaps. At 25%, an ordinary count would pass for "one second apart".
OFF_BEAT: Bands = (0.1, 0.2, 0.4)

# Seconds.
LONG_SILENCE_S: Bands = (2.0, 4.0, 8.0)
SHADOW_LAG_S: Bands = (1.0, 1.5, 2.5)
CUE_OFFSET_S: Bands = (0.3, 0.6, 1.2)
REPLY_GAP_S: Bands = (1.2, 2.0, 4.0)
OVERLAP_S: Bands = (0.3, 1.0, 2.0)
# Under a time limit, silence before the task counts once it is longer than a reply gap and a breath.
FREE_WAIT_S = 2.5

# Padding, which earns a 3 at most.
MAX_PREAMBLE_S = 8.0
MAX_WORDS_AROUND = 40
MAX_WORDS_PER_GAP = 4
MAX_TIMED_WORDS_PER_GAP = 1
MAX_ONE_PAUSE_SHARE = 0.6
MIN_DISTINCT_SHARE = 0.4
MAX_ACKNOWLEDGEMENT_WORDS = 12

# Content.
MIN_SENTENCE_WORDS = 3
MIN_MISHEARD_LIKENESS = 0.6
MAX_MISHEARD_SHARE = 0.3
MIN_ECHO_SHARE = 0.8


def banded(miss: float, bands: Bands) -> int:
    # Rounded, so that a miss exactly on a limit is not decided by floating point.
    return 5 - sum(round(miss, 6) > limit for limit in bands)
