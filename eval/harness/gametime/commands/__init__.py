"""One module for each command, whose docstring is its line in `--help`.

`add_flags` names a flag for each field of the frozen record `Options`, and `run` takes that record. Heavy modules
are imported inside `run`, so that `--help` is instant.
"""
