"""Finding an expected sequence among an agent's tokens."""

from collections.abc import Callable, Sequence

# In tenths of a wrong item. Other words may stand between items, but the tightest run wins.
_WRONG, _SWAPPED, _ASIDE = 10, 9, 1


def best_run(
    expected: Sequence[str], matches: Callable[[str, int], bool], is_item: Sequence[bool]
) -> list[tuple[int, int]]:
    """The first run of tokens that is the fewest edits from `expected`, as (item, token) indices."""
    count = len(is_item)
    skip = [_WRONG if item else _ASIDE for item in is_item]
    rows = [[0] * (count + 1)]
    for item in expected:
        above, row = rows[-1], [rows[-1][0] + _WRONG]
        for at in range(count):
            cost = min(above[at + 1] + _WRONG, row[at] + skip[at])
            cost = min(cost, above[at] + _SWAPPED) if is_item[at] else cost
            row.append(min(cost, above[at]) if above[at] < cost and matches(item, at) else cost)
        rows.append(row)

    index, at = len(expected), rows[-1].index(min(rows[-1]))
    found = []
    while index and at:
        if rows[index][at] == rows[index - 1][at - 1] and matches(expected[index - 1], at - 1):
            index, at = index - 1, at - 1
            found.append((index, at))
        elif rows[index][at] == rows[index - 1][at] + _WRONG:
            index -= 1
        elif is_item[at - 1] and rows[index][at] == rows[index - 1][at - 1] + _SWAPPED:
            index, at = index - 1, at - 1
        else:
            at -= 1
    return found[::-1]
