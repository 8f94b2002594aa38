"""One module for each timing family, named in `TIMING_OF_FAMILY`. Each defines a `CONSTRAINT`."""

from functools import cache
from importlib import import_module

from gametime_common.asks import Ask
from gametime_judge.constraints.interface import Constraint


@cache
def constraint_named(kind: str) -> Constraint:
    constraint: Constraint = import_module(f"{__name__}.{kind}").CONSTRAINT
    return constraint


def constraint_of(ask: Ask | None) -> Constraint | None:
    return constraint_named(ask.timing.kind) if ask and ask.timing else None
