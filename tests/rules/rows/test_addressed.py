from dataclasses import replace
from datetime import date

import pytest

from pagewitness.core.rows import Mail, RowChange, Table
from pagewitness.rules.rows.addressed import Miss, miss_of
from pagewitness.rules.rows.dropped import ServerEffects, Submission

TABLES = [Table(name, ("id", "paid"), ("id",)) for name in ("shop_expense", "users")]


def changed(id, **cells):
    return RowChange("shop_expense", "changed", ("id",), {"id": id} | dict.fromkeys(cells), {"id": id, **cells})


def moved(id, before, after):
    return RowChange("shop_expense", "changed", ("id",), {"id": id, "stock": before}, {"id": id, "stock": after})


def deleted(id, **cells):
    return RowChange("shop_expense", "deleted", ("id",), {"id": id, **cells})


def miss(request, *rows, **effects):
    method, path, status = request.split()
    return miss_of(Submission(method, f"http://app{path}", int(status), []), ServerEffects(rows, **effects), TABLES)


@pytest.mark.parametrize("sent", ["POST /expenses/2/pay 302", "PATCH /api/expenses/2 200", "DELETE /expense/2/ 204"])
def test_a_save_that_leaves_no_row_is_told(sent):
    assert miss(sent) == Miss("shop_expense")
    assert miss(sent, changed(2, paid=1)) is None
    assert miss(sent, mails=[Mail("a@example.test", ("b@example.test",), "Paid")]) is None
    assert miss(sent, is_whole=False) is None


@pytest.mark.parametrize(
    "sent",
    [
        "POST /expenses/totals 200",
        "POST /expenses/search 302",
        "PUT /expenses/2 202",
        "PUT /layout 204",
        "DELETE /users/sign_out 302",
    ],
)
def test_other_writes_need_none(sent):
    assert miss(sent) is None


@pytest.mark.parametrize(
    ("rows", "others"),
    [
        ([changed(1, paid=1), changed(2, paid=1), changed(3, paid=1)], 2),
        ([deleted(1), deleted(2)], 1),
        ([moved(1, 4, 14), moved(2, 7, 17)], 1),
        ([moved(1, 1, 2), moved(2, 2, 1)], 0),
        ([changed(1, is_default=0), changed(2, is_default=1)], 0),
        ([deleted(2), deleted(5, parent_id=2)], 0),
        ([deleted(2), changed(3, position=2)], 0),
        ([changed(7, paid=1), changed(8, paid=1)], 0),
    ],
)
def test_rows_that_go_the_way_of_the_addressed_one_are_counted(rows, others):
    assert miss("POST /expenses/2/pay 302", *rows) == (Miss("shop_expense", others) if others else None)


@pytest.mark.parametrize("path", ["/expenses/delete/2/", "/trip/delete/2"])
def test_a_deletions_id_may_stand_last_and_its_table_be_unnamed(path):
    assert miss(f"POST {path} 302").others == 0
    assert miss(f"POST {path} 302", deleted(2)) is None
    assert miss(f"POST {path} 302", deleted(1), deleted(2)) == Miss("shop_expense", 1)


def test_a_time_of_last_visit_is_no_outcome_and_a_verb_may_precede_the_table():
    visit = RowChange("users", "changed", ("id",), {"seen": "2020-01-01 10:00"}, {"seen": f"{date.today()} 10:00"})

    assert miss("POST /edit_expense/2 302", visit) == Miss("shop_expense")
    assert miss("POST /edit_expense/2 302", replace(visit, before={"seen": None})) is None
