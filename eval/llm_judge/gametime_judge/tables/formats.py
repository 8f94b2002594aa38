"""One table in text, Markdown, CSV or LaTeX. Whatever a cell holds, it stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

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
    rows = [[list(map(printable, cell.split("\n"))) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(_width(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]
    rows.insert(1, [["-" * width] for width in widths])
    lines = [printable(table.title), ""]
    for row in rows:
        for depth in range(max(map(len, row))):
            parts = [cell[depth] if depth < len(cell) else "" for cell in row]
            lines.append("  ".join(p + " " * (w - _width(p)) for p, w in zip(parts, widths, strict=True)).rstrip())
    return "\n".join([*lines, "", *map(printable, table.notes)]).rstrip() + "\n"


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        text = re.sub(r"([\\`*_|~$#!]|\](?=[(\[:]))", r"\\\1", printable(text))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    header, *rows = ("| " + " | ".join(map(escaped, row)) + " |" for row in (table.header, *table.rows))
    lines = [f"**{escaped(table.title)}**", "", header, "|" + "---|" * len(table.header), *rows]
    return "\n".join(lines) + "\n" + "".join(f"\n{escaped(note)}\n" for note in table.notes)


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
