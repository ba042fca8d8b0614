"""What rows and mail do to a verdict."""

import pytest

from pagewitness.core.errors import Code
from pagewitness.core.facts import Exchange, Finding, Hit, StepRecord
from pagewitness.core.rows import RowChange
from pagewitness.core.steps import parse_steps
from pagewitness.evidence.bundle.model import DiffLine
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.change.versions import Version
from pagewitness.review.live.ticks import written_ticks
from pagewitness.review.live.trail import Entry
from pagewitness.review.live.writes import why_lost, written_values
from pagewitness.review.verdict.judge import judge
from pagewitness.review.verdict.parts import Part
from pagewitness.review.verdict.seen import Seen
from pagewitness.rules.rows.sent import Field, Typed

URL = "http://app.test/"
OPEN, SAVE = {"open": "/"}, {"click": "Save"}


def trail(*steps):
    entries = []
    for number, step in enumerate(parse_steps(list(steps)), 1):
        record = StepRecord(number, step, url_before=URL, url=URL)
        if step.verb in ("open", "click"):
            record.exchanges = [Exchange(number, "t1", "GET", URL, "document", number, 200)]
        entries.append(Entry(record, number))
    return entries


def save(entry, typed, stored):
    entry.sent = [Field(name, value, Typed(name, name, value)) for name, value in (("name", "Kim"), ("qty", typed))]
    entry.record.rows = [RowChange("orders", "inserted", ("id",), {}, {"id": 1, "name": "Kim", "qty": stored})]


def verdict_of(entries, *parts):
    return judge(Seen(entries, [ChangedFile("a.py", "modified")], {}, Version(), parts=list(parts))).verdict


@pytest.mark.parametrize(("stored", "is_confirmed"), [((5, 5), True), ((5, None), False), ((None, 5), False)])
def test_a_value_that_was_kept_once_does_not_excuse_its_loss(stored, is_confirmed):
    entries = trail(OPEN, SAVE, SAVE)
    for entry, cell in zip(entries[1:], stored, strict=True):
        save(entry, "5", cell)

    assert bool(written_values(entries)[1].confirmed_by) is is_confirmed


@pytest.mark.parametrize("is_warned", [True, False])
def test_a_copy_of_the_request_confirms_nothing_once_its_row_was_missed(is_warned):
    entries = trail(OPEN, SAVE)
    save(entries[1], "125", None)
    entries[1].record.rows = [RowChange("log", "inserted", ("id",), {}, {"body": '{"name": "Kim", "qty": "125"}'})]
    entries[1].findings = [Finding("warning", "data", "")] * is_warned

    assert [value.is_lost for value in written_values(entries)] == [is_warned, is_warned]


@pytest.mark.parametrize(
    ("stored", "then", "is_confirmed"),
    [
        (-7, {"expect": "Saved"}, True),
        (7, {"expect": "Saved"}, False),
        (7, {"expect": "7"}, False),
        (-700, {"expect": "Saved"}, False),
        (-700, {"expect": "-7.00"}, True),
        (-700, {"expect_stored": "-700", "in": "orders.qty"}, True),
        (-700, {"expect_stored": "Kim"}, False),
    ],
)
def test_another_form_of_a_value_needs_an_expectation(stored, then, is_confirmed):
    entries = trail(OPEN, SAVE, then)
    save(entries[1], "-7", stored)

    assert bool(written_values(entries)[1].confirmed_by) is is_confirmed


@pytest.mark.parametrize("expected", [{"expect_mail": "ada@example.test"}, {"expect_stored": "Kim"}])
@pytest.mark.parametrize(("ran_in", "verdict"), [(0, "untested"), (2, "untested"), (3, "passed"), (4, "passed")])
def test_a_row_or_a_mail_speaks_for_what_ran_on_the_way_to_it(expected, ran_in, verdict):
    part = Part("a.py", "function", (3,), "keep", "obj.save()", frozenset([ran_in]))

    assert verdict_of(trail(OPEN, SAVE, OPEN, SAVE, expected), part) == verdict


@pytest.mark.parametrize(
    ("code", "then", "verdict"),
    [(Code.NO_SUCH_PLACE, "Dee", "passed"), (Code.NO_SUCH_PLACE, "Bo", "failed"), (Code.OTHER, "Dee", "failed")],
)
def test_a_misnamed_table_is_a_slip_once_it_is_put_right(code, then, verdict):
    entries = trail(OPEN, SAVE, {"expect_stored": "Dee", "in": "bill"}, {"expect_stored": then, "in": "bills"})
    entries[2].record.failure, entries[2].record.code = "No.", code

    assert verdict_of(entries) == verdict


@pytest.mark.parametrize("verb", ["expect", "expect_stored", "expect_mail"])
def test_only_a_page_can_lose_something_on_reload(verb):
    entries = trail(OPEN, {"fill": "To", "value": "ada@example.test"}, SAVE, {verb: "ada@example.test"})

    assert bool(why_lost(entries, entries[-1], [])) is (verb == "expect")


@pytest.mark.parametrize(
    ("expected", "is_secret", "stored", "is_lost"),
    [
        ({"expect": "lang"}, False, None, True),
        ({"expect": "Name", "value": "lang"}, False, None, True),
        ({"expect": "Create language"}, False, None, False),
        ({"expect": "Save and go on"}, False, None, False),
        ({"expect_no": "lang"}, False, None, False),
        ({"expect": "lang"}, True, None, False),
        ({"expect": "lang"}, False, "lang", False),
    ],
)
def test_lost_on_reload_is_said_only_of_the_very_value(expected, is_secret, stored, is_lost):
    entries = trail(OPEN, {"fill": "Name", "value": "lang"}, {"fill": "Other", "value": "x"}, SAVE, expected)
    entries[2].record.secret = is_secret
    save(entries[3], "lang", stored)

    assert bool(why_lost(entries, entries[-1], [])) is is_lost


@pytest.mark.parametrize(
    ("role", "then", "has_rows", "verdict"),
    [
        ("status", [], False, "untested"),
        ("cell", [], False, "passed"),
        ("status", [OPEN, {"expect": "Paid"}], False, "passed"),
        ("cell", [OPEN, {"expect": "Paid"}], True, "untested"),
    ],
)
def test_a_write_that_the_rows_speak_against_needs_more_than_its_message(role, then, has_rows, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Marked as paid"}, *then)
    entries[1].findings = [Finding("warning", "rows", "It missed")]
    entries[1].record.rows = [RowChange("orders", "deleted")] * has_rows
    entries[2].record.hit = Hit(role, "Paid in full", "e1", "", "", None, {})
    part = Part("a.py", "function", (3,), "pay", 'flash("Marked as paid")', frozenset([2]))

    assert verdict_of(entries, part) == verdict


@pytest.mark.parametrize(("line", "verdict"), [('error = "Qty must be whole"', "passed"), ('n = f["qty"]', "untested")])
def test_a_message_that_begins_with_a_fields_name_does_not_send_it(line, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Added"})
    save(entries[1], "5", 500)
    part = Part("a.py", "function", (3,), "add", 'flash("Added")', frozenset([2]))
    file = ChangedFile("a.py", "modified", [DiffLine("added", line, number=3)])

    assert judge(Seen(entries, [file], {}, Version(), parts=[part])).verdict == verdict


@pytest.mark.parametrize(
    ("name", "cells", "is_confirmed"),
    [
        ("ids", {"title": "Kettle"}, True),
        ("ids", {"title": "Mug"}, False),
        ("sale", {"title": "Kettle", "sale": 0}, False),
    ],
)
def test_a_tick_that_picks_a_record_is_confirmed_by_that_records_row(name, cells, is_confirmed):
    entries = trail(OPEN, {"check": "Select"}, SAVE)
    entries[1].record.hit = Hit(
        "checkbox", "Select", "", "", "", None, {"row": ["Kettle"], "attributes": {"name": name}}
    )
    entries[2].record.exchanges[0].is_write = True
    entries[2].record.rows = [RowChange("goods", "changed", ("id",), {"hidden": 0}, {"id": 1, "hidden": 1, **cells})]

    assert bool(written_ticks(entries)[0].confirmed_by) is is_confirmed


def test_a_control_that_wrote_for_one_record_may_have_nothing_to_do_for_another():
    entries = trail(OPEN, SAVE, SAVE, {"expect": "Moved"})
    entries[1].record.rows = [RowChange("orders", "changed")]
    entries[2].findings = [Finding("warning", "rows", "It missed")]
    entries[3].record.hit = Hit("status", "Moved", "e1", "", "", None, {})

    assert verdict_of(entries, Part("a.py", "function", (3,), "up", 'flash("Moved")', frozenset([2, 3]))) == "passed"


@pytest.mark.parametrize(
    ("text", "verdict"), [('<form action="/pay/{{ n }}">Save', "untested"), ("<h1>Save", "passed")]
)
def test_a_missed_write_counts_against_the_markup_that_addressed_it(text, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Save"})
    entries[1].findings = [Finding("warning", "rows", "It missed")]
    entries[1].record.rows = [RowChange("orders", "deleted")]

    assert verdict_of(entries, Part("a.py", "markup", (3,), "", text, frozenset([1, 2]))) == verdict


@pytest.mark.parametrize(("then", "verdict"), [([], "untested"), ([OPEN, {"expect": "Follow"}], "passed")])
def test_a_message_does_not_speak_for_a_save_that_left_no_row_in_any_table(then, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Unfollowed"}, *then)
    entries[1].record.saved_nothing = True
    entries[2].record.hit = Hit("alert", "Unfollowed", "e1", "", "", None, {})

    assert verdict_of(entries, Part("a.py", "function", (3,), "go", 'flash("Unfollowed")', frozenset([2]))) == verdict


@pytest.mark.parametrize(
    ("line", "then", "verdict"),
    [("done = None", [], "untested"), ("done = None", [{"expect_no": "Done"}], "passed"), ("trim()", [], "passed")],
)
def test_a_column_that_a_save_emptied_counts_against_the_code_that_names_it(line, then, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Saved"}, *then)
    save(entries[1], "5", 5)
    entries[1].record.rows.append(RowChange("todos", "changed", ("id",), {"done": 1}, {"id": 2, "done": None}))
    part = Part("a.py", "function", (3,), "save", f'{line}; flash("Saved")', frozenset([2]))

    assert verdict_of(entries, part) == verdict


@pytest.mark.parametrize(("ran_in", "verdict"), [(1, "passed"), (3, "untested")])
def test_a_label_does_not_speak_for_a_line_that_ran_after_it(ran_in, verdict):
    entries = trail(OPEN, {"expect": "Apply"}, {"click": "Apply"})
    markup = Part("a.py", "markup", (9,), "", "<button>Apply</button>", frozenset([1, 3]))
    lines = frozenset([frozenset([1, 3]), frozenset([ran_in])])
    view = Part("a.py", "function", (3, 4), "view", "query.where(text)", frozenset([1, 3]), line_steps=lines)

    assert verdict_of(entries, markup, view) == verdict


def test_new_text_is_still_new_if_an_address_has_its_word():
    entries, line = trail(OPEN, {"click": "Duplicate"}, {"expect": "Duplicate"}), "<button>Duplicate</button>"
    file = ChangedFile("a.ejs", "modified", [DiffLine("added", line, number=1)], line)
    seen = Seen(entries, [file], {}, Version(), texts={"a.js": "post('/:id/duplicate')"})
    seen.parts = [Part("a.ejs", "markup", (1,), "", line)]

    assert judge(seen).verdict == "passed"


@pytest.mark.parametrize(
    ("then", "row", "status", "is_confirmed"),
    [
        ({"expect": "777"}, ["777"], 200, True),
        ({"expect_download": "*.csv"}, [], 200, True),
        ({"expect": "777"}, ["777"], 302, False),
        ({"expect": "Thanks"}, [], 200, False),
        ({"expect": "777"}, ["Kim", "777"], 200, False),
    ],
)
def test_a_form_that_only_asks_is_confirmed_by_its_result(then, row, status, is_confirmed):
    entries = trail(OPEN, SAVE, then)
    save(entries[1], "select 777", None)
    entries[1].record.rows = []
    entries[1].record.exchanges = [Exchange(2, "t1", "POST", URL, "document", 2, status, is_write=True)]
    entries[2].record.hit = Hit("text", then.get("expect", ""), "", "", "", None, {"row": row})

    assert bool(written_values(entries)[1].confirmed_by) is is_confirmed


@pytest.mark.parametrize(("stored", "verdict"), [(5, "passed"), (None, "untested")])
def test_a_lost_value_counts_against_code_that_does_not_name_it(stored, verdict):
    entries = trail(OPEN, SAVE, {"expect": "Added"})
    save(entries[1], "5", stored)

    assert verdict_of(entries, Part("a.py", "function", (3,), "add", 'flash("Added")', frozenset([2]))) == verdict
