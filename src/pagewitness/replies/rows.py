"""Words for rows, mail and lines. The rows are masked ones, whose `before` has only the cells that changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

from pagewitness.core.facts import LinesRun, StepRecord
from pagewitness.core.rows import Cell, Mail, RowChange
from pagewitness.core.text import count_of, one_line, quote, to_json
from pagewitness.rules.rows.addressed import Miss, key_of
from pagewitness.rules.rows.fates import Fate
from pagewitness.rules.rows.mistaken import Mistake
from pagewitness.rules.rows.values import is_about_now, text_of

NO_ROW = "no row changed"
_MAX_LINES = 2
_MAX_CELLS = 4
_MAX_FILES = 3
_MAX_RUNS = 6
_MAX_TEXT = 40


def word_rows(rows: Sequence[RowChange]) -> list[str]:
    """A line for each of the first tables; the last line counts what is left."""
    groups: dict[tuple[str, str], list[RowChange]] = {}
    for row in rows:
        groups.setdefault((row.table, row.kind), []).append(row)
    shown = list(groups.values())[:_MAX_LINES]
    if len(rows) <= _MAX_LINES:
        shown = [[row] for row in rows]
    lines = [f"db {describe_row(group[0]) if len(group) == 1 else _describe_group(group)}" for group in shown]
    if rest := [row for group in list(groups.values())[_MAX_LINES:] for row in group]:
        tables = one_line(", ".join(dict.fromkeys(row.table for row in rest)), 60)
        lines[-1] += f"; {sum(row.count for row in rest):,} more in {tables}: see logs db"
    return lines


def _describe_group(rows: Sequence[RowChange]) -> str:
    count = count_of(sum(row.count for row in rows), "row")
    return f"{one_line(rows[0].table, 60)}: {count} {rows[0].kind}, such as {_name(rows[0])}{_cells(rows[0], 2)}"


def describe_row(row: RowChange, *, whole: bool = False) -> str:
    table = one_line(row.table, 60)
    if not row.cells:
        return f"{table}: {count_of(row.count, 'more row')} {row.kind}"
    kind = "" if row.kind == "changed" else f" {row.kind}"
    cells = _cells(row, None if whole else 1 if row.kind == "deleted" else _MAX_CELLS)
    return f"{table} {_name(row)}".rstrip() + kind + cells


def _name(row: RowChange) -> str:
    keys = (row.cells.get(column) for column in row.key)
    return "#" + ",".join(one_line(str(key), 13) for key in keys) if row.key else ""


def _cells(row: RowChange, most: int | None) -> str:
    def value(cell: Cell) -> str:
        return quote(cell, _MAX_TEXT if most else None) if isinstance(cell, str) else to_json(cell)

    if row.kind == "changed":
        columns = list(row.before)
    else:
        columns = [
            name for name, cell in row.cells.items() if name not in row.key and (cell not in (None, "") or not most)
        ]
    # Text says most about a row. Its times are long, and mostly say that it is now.
    columns.sort(key=lambda name: not isinstance(row.cells[name], str))
    telling = [name for name in columns if not (most and is_about_now(row.cells[name]))] or columns
    sides = [cells for cells in (row.before, row.after) if cells]
    told = [f"{one_line(name, 40)} {' -> '.join(value(cells[name]) for cells in sides)}" for name in telling[:most]]
    told += ["…"] * (len(told) < len(columns))
    return f": {', '.join(told)}" if told else ": written, with no change" if row.kind == "changed" else ""


def describe_fate(fate: Fate) -> str:
    name, value, place = one_line(fate.field.title, 40), fate.field.value, one_line(fate.place, 80)
    if fate.kind == "dropped":
        return f"sent, and in no row: {name} {quote(value, 60)}"
    if fate.kind in ("elsewhere", "misplaced"):
        return f"stored elsewhere: {name} {quote(value, 60)} is only in {place}"
    # Long texts are shown from just before where they part.
    stored = text_of(fate.cell)
    shared = next((at for at, one in enumerate(value) if one != stored[at : at + 1]), len(value))
    start = max(shared - 20, 0) if max(len(value), len(stored)) > 60 else 0
    typed, stored = (quote("…" * bool(start) + text[start:], 60) for text in (value, stored))
    stored = stored if isinstance(fate.cell, str | bytes) else to_json(fate.cell)
    return f"stored differently: {name} typed {typed}, stored {stored} in {place}"


def describe_unwritten(fates: Sequence[Fate]) -> str:
    names = one_line(", ".join(dict.fromkeys(fate.field.title for fate in fates)), 120)
    return f"no row was written: what was sent for {names} is only in older rows of {one_line(fates[0].place, 60)}"


def describe_miss(request: str, miss: Miss) -> str:
    request, table = one_line(request, 120), one_line(miss.table, 60)
    if miss.others:
        return f"other rows too: {request} did the same to {count_of(miss.others, 'other row')} of {table}"
    return f"no row was written: {request} left {table} as it was"


def describe_mistake(request: str, mistake: Mistake) -> str:
    written, meant = (f"#{one_line(key, 13)}" for key in (key_of(mistake.row), mistake.meant))
    done = f"{mistake.row.kind} {one_line(mistake.table, 60)} {written}"
    return f"another record: {one_line(request, 120)} {done}, and left {meant}, which the step was about, as it was"


def describe_mail(mail: Mail) -> str:
    return f"mail to {one_line(', '.join(mail.to), 100)} {quote(mail.subject, 100)}"


def word_mails(mails: Sequence[Mail]) -> list[str]:
    lines = [describe_mail(mail) for mail in mails[:_MAX_LINES]]
    if len(mails) > _MAX_LINES:
        lines[-1] += f"; {len(mails) - _MAX_LINES:,} more: see logs mail"
    return lines


def describe_unwatched(reasons: Mapping[str, str]) -> str:
    told = [f"{one_line(name, 80)} ({one_line(reasons[name], 160)})" for name in sorted(reasons)[:_MAX_CELLS]]
    return f"db not watched: {', '.join(told)}{', …' * (len(reasons) > len(told))}"


def word_lines(files: Sequence[LinesRun]) -> list[str]:
    lines = []
    for file in files[:_MAX_FILES]:
        text = (
            f"server {'ran' if file.ran else 'has not run'} {one_line(file.path, 100)}:{_runs(file.ran or file.never)}"
        )
        lines.append(text + (f"; not yet {_runs(file.never)}" if file.ran and file.never else ""))
    if len(files) > _MAX_FILES:
        lines[-1] += f"; {count_of(len(files) - _MAX_FILES, 'more file')}: see review status"
    return lines


def _runs(numbers: Sequence[int]) -> str:
    """Such as `3-5,9`."""
    groups = ([number for _, number in group] for _, group in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    runs = [f"{group[0]}-{group[-1]}" if group[1:] else str(group[0]) for group in groups]
    return ",".join(runs[:_MAX_RUNS]) + ",…" * (len(runs) > _MAX_RUNS)


def word_server(record: StepRecord) -> list[str]:
    return [*word_rows(record.rows), *record.row_notes, *word_mails(record.mails), *word_lines(record.lines)]
