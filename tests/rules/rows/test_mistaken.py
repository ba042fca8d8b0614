from types import SimpleNamespace

import pytest

from pagewitness.core.facts import StepRecord
from pagewitness.core.rows import RowChange, Table
from pagewitness.core.steps import Step
from pagewitness.rules.rows.dropped import Submission
from pagewitness.rules.rows.mistaken import mistake_of
from pagewitness.rules.rows.sent import Field, Typed

STORED = SimpleNamespace(
    tables=[Table(name, ("id",), ("id",)) for name in ("tasks", "follows")],
    has_row=lambda table, cells: cells["id"] in ("7", "8"),
)


def row(kind, table="tasks", **cells):
    before = {} if kind == "inserted" else cells | {"done": 0}
    return RowChange(table, kind, ("id",), before, {} if kind == "deleted" else cells | {"done": 1})


@pytest.mark.parametrize(
    ("path", "page", "rows", "meant"),
    [
        ("/tasks/7/delete", "/", [row("deleted", id=8)], "7"),
        ("/tasks/8/done", "/tasks/7", [row("changed", id=8)], "7"),
        ("/tasks/7/edit", "/", [row("inserted", id=9)], "7"),
        ("/tasks/7/delete", "/tasks/7", [row("deleted", id=7)], None),
        ("/tasks/7/done", "/", [row("changed", id=8, number=7)], None),
        ("/tasks/3/done", "/", [row("changed", id=8)], None),
        ("/tasks/7/parts/8", "/", [row("deleted", id=8)], None),
        ("/tasks/7/duplicate", "/", [row("inserted", id=9)], None),
        ("/tasks/7/follow", "/", [row("changed", id=8), row("inserted", "follows", id=1, task_id=7)], None),
    ],
)
def test_the_record_of_an_address_is_the_one_to_write(path, page, rows, meant):
    sent = Submission("POST", f"http://app{path}", 302, [Field("title", "Ferns", Typed("Title", "title", "Ferns"))])

    mistake = mistake_of(sent, rows, STORED, [StepRecord(1, Step("click", "Go"), url_before=f"http://app{page}")])

    assert (mistake and mistake.meant) == meant
