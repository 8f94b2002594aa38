"""One table in text, Markdown, LaTeX or CSV, or as metrics for a tracker. Whatever a cell holds, it stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from tabulate import tabulate

from gametime_common.console import printable
from gametime_common.errors import SetupError

_REASON_CHARACTERS, _ROWS_A_PAGE = 110, 40
_MARKS = "Bold is the best mean. {} cannot be told from it: p > 0.05 in a paired test, with Holm's adjustment."
_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    # The row and column of the best of its kind, and of each that cannot be told from it. The header is row 0.
    best: Collection[tuple[int, int]] = ()
    tied: Collection[tuple[int, int]] = ()


def shortened(reason: str) -> str:
    reason = " ".join(reason.split())
    return reason if len(reason) <= _REASON_CHARACTERS else reason[: _REASON_CHARACTERS - 3] + "..."


def as_text(table: Table) -> str:
    """A cell may hold several lines."""

    def cell(text: str) -> str:
        return "\n".join(map(printable, text.split("\n")))

    grid = _grid([list(map(cell, row)) for row in (table.header, *table.rows)], "simple")
    return "\n".join([printable(table.title), "", grid, "", *map(printable, table.notes)]).rstrip() + "\n"


def _grid(rows: Sequence[Sequence[str]], style: str) -> str:
    return "\n".join(map(str.rstrip, tabulate(rows[1:], rows[0], style, disable_numparse=True).split("\n")))


def _cells(table: Table, escaped: Callable[[str], str], best: str, tied: str) -> list[list[list[str]]]:
    """The lines of each cell, the header's first. `best` and `tied` are templates for the first line of such a cell."""

    def lines(text: str, place: tuple[int, int]) -> list[str]:
        first, *rest = map(escaped, text.split("\n"))
        return [(best if place in table.best else tied if place in table.tied else "%s") % first, *rest]

    return [[lines(text, (r, c)) for c, text in enumerate(row)] for r, row in enumerate((table.header, *table.rows))]


def _notes(table: Table, tied: str) -> list[str]:
    return [_MARKS.format(tied), *table.notes] if table.best else list(table.notes)


def in_markdown(text: str) -> str:
    text = re.sub(r"([\\`*_|~$#!]|\](?=[(\[:]))", r"\\\1", printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_markdown(table: Table) -> str:
    grid = _grid([list(map(" ".join, row)) for row in _cells(table, in_markdown, "**%s**", "*%s*")], "github")
    notes = map(in_markdown, _notes(table, "Those in italics"))
    return "\n\n".join([f"**{in_markdown(table.title)}**", grid, *notes]) + "\n"


def in_latex(text: str) -> str:
    return "".join(map(_latex_sign, unicodedata.normalize("NFC", printable(text))))


def as_latex(table: Table) -> str:
    """A float cannot run over a page, so a long table is several, with the notes under the last."""
    parts = []
    for first in range(0, len(table.rows), _ROWS_A_PAGE):
        rows, is_last = table.rows[first : first + _ROWS_A_PAGE], first + _ROWS_A_PAGE >= len(table.rows)
        best, tied = (
            {(row - first, column) for row, column in marks if row > first} for marks in (table.best, table.tied)
        )
        title = f"Part {first // _ROWS_A_PAGE + 1}: {table.title}" if first else table.title
        parts.append(_float(Table(title, table.header, rows, table.notes if is_last else (), best, tied)))
    return "\n".join(parts)


def _float(table: Table) -> str:
    """For the full width of a two-column page. A table that is wider still is scaled down to it."""

    def cell(lines: list[str]) -> str:
        return " ".join([lines[0], *(rf"{{\scriptsize {line}}}" for line in lines[1:])])

    cells = _cells(table, in_latex, r"\textbf{%s}", r"\underline{%s}")
    header, *lines = (" & ".join(map(cell, row)) + r" \\" for row in cells)
    if table.header[0] == "judge":  # A line parts the blocks.
        lines[1:] = [line if line.startswith(" &") else rf"\midrule {line}" for line in lines[1:]]
    return "\n".join(
        [
            r"\begin{table*} % \usepackage{booktabs,graphicx}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{in_latex(table.title)}}}",
            rf"\label{{tab:gametime-{'-'.join(re.findall('[a-z0-9]+', table.title.lower().partition(' (')[0]))}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * (len(table.header) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}}"),
            rf"\par\smallskip{{\scriptsize\raggedright {in_latex(' '.join(_notes(table, 'Those underlined')))}\par}}",
            "\\end{table*}\n",
        ]
    )


def _latex_sign(sign: str) -> str:
    """pdfLaTeX stops at a character that its fonts lack, so one beyond Western European letters is named."""
    if sign.isascii() or ("\u00c0" <= sign <= "\u00ff" and sign not in "\u00d0\u00de\u00f0\u00fe"):
        return _LATEX.get(sign, sign)
    return f"{{[}}U+{ord(sign):04X}{{]}}"


def as_csv(records: Sequence[dict[str, object]]) -> str:
    def inert(text: str) -> str:
        # A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text.
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    rows = [*records[:1], *(record.values() for record in records)]
    writer.writerows([inert(printable(value)) if isinstance(value, str) else value for value in row] for row in rows)
    return out.getvalue()


_NAMING = ("model", "category", "family", "task", "measurement", "asked_s")
_OF_SCORES = ("mean", "low", "high", "prompts", "expected", "floor", "consistency", "pass_rate")
Record = dict[str, object]


def of_scores(record: Record) -> Record:
    """Without the counts of what is missing."""
    return {name: record.get(name) for name in (*_NAMING, *_OF_SCORES)}


def metrics(records: Sequence[Record], several_models: bool) -> dict[str, float]:
    """One model's metrics do not carry its name, so that a tracker draws each over the checkpoints.

    What has no value is left out.
    """
    naming, flat = _NAMING if several_models else _NAMING[1:], dict[str, float]()
    for record in records:
        # These signs are all that MLflow, Weights & Biases and TensorBoard take alike.
        prefix = "/".join(
            re.sub(r"[^\w-]+", "_", str(record[part]).replace(".-", "-")) for part in naming if record.get(part)
        )
        numbers = {
            f"{prefix}/{name}": value
            for name, value in record.items()
            if isinstance(value, int | float) and name not in _NAMING
        }
        if numbers.keys() & flat.keys():
            raise SetupError(f"{record['model']}: two names become {prefix} as a metric. Rename one of their folders.")
        flat |= numbers
    return flat
