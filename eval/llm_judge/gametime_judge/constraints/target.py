"""What Time-Fast and Time-Slow share: a time to hit, asked with "exactly" or "about"."""

from gametime_judge.grades import Bands, Fault, Grade, graded

# Shares of the time, either way. Nobody speaks to a stopwatch.
OFF_TARGET: Bands = (0.15, 0.25, 0.4)


def grade_near(took_s: float, asked_s: float) -> Grade:
    remark = f"took {took_s:.1f} s; about {asked_s:g} s were asked for"
    return graded(abs(took_s / asked_s - 1), OFF_TARGET, remark, Fault.TOO_SLOW if took_s > asked_s else Fault.TOO_FAST)
