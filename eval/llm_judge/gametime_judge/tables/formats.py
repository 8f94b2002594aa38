"""One table in text, Markdown, CSV or LaTeX. Whatever a cell holds, it stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tabulate import tabulate

from gametime_common.console import printable

_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def as_text(table: Table) -> str:
    """A cell may hold several lines."""

    def cell(text: str) -> str:
        return "\n".join(map(printable, text.split("\n")))

    grid = _grid(table, cell, "simple")
    return "\n".join([printable(table.title), "", grid, "", *map(printable, table.notes)]).rstrip() + "\n"


def _grid(table: Table, escaped: Callable[[str], str], style: str) -> str:
    header, *rows = (list(map(escaped, row)) for row in (table.header, *table.rows))
    return "\n".join(map(str.rstrip, tabulate(rows, header, style, disable_numparse=True).split("\n")))


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        text = re.sub(r"([\\`*_|~$#!]|\](?=[(\[:]))", r"\\\1", printable(text))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    return (
        "\n\n".join([f"**{escaped(table.title)}**", _grid(table, escaped, "github"), *map(escaped, table.notes)]) + "\n"
    )


def as_latex(table: Table) -> str:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(sign, sign) for sign in printable(text))

    def cell(text: str) -> str:
        first, *rest = map(escaped, text.split("\n"))
        return r"\shortstack{" + r" \\ \scriptsize ".join([first, *rest]) + "}" if rest else first

    header, *rows = (" & ".join(map(cell, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join(
        [
            r"\begin{table*} % \usepackage{booktabs}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escaped(table.title)}}}",
            rf"\begin{{tabular}}{{l{'c' * (len(table.header) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"),
            *(rf"\par{{\footnotesize {escaped(note)}}}" for note in table.notes),
            "\\end{table*}\n",
        ]
    )


def as_csv(records: Sequence[dict[str, object]]) -> str:
    def inert(value: object) -> object:
        # A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text.
        return "'" + value if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(records[:1])
    writer.writerows([inert(printable(v) if isinstance(v, str) else v) for v in record.values()] for record in records)
    return out.getvalue()
