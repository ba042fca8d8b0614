"""What is saved of a journal, with no browser."""

from pathlib import Path

import pytest

from pagewitness.checks.saving.draft import Source, draft_check
from pagewitness.core.errors import Refused
from pagewitness.core.facts import Exchange, Hit, Message, Revealed, StepRecord
from pagewitness.core.rows import RowChange
from pagewitness.core.steps import parse_step
from pagewitness.rules.secrets import Redactor
from pagewitness.session.server.by_person import give_to_persons_steps

SITE = "http://localhost:3000"


def did(step, *writes, field="", to="/", **facts):
    """Each write is as `POST /notes 200`, with `document` after it for a form."""
    exchanges = [
        Exchange(id, "t1", method, SITE + path, kind[0] if kind else "fetch", 0, int(status), is_write=True)
        for id, (method, path, status, *kind) in enumerate(map(str.split, writes))
    ]
    hit = Hit("textbox", field, "e1", "", field, None, {}) if field else None
    return StepRecord(0, parse_step(step), "t1", SITE + "/", SITE + to, hit, exchanges=exchanges, **facts)


def saved(*records, unique=(), assigned=()):
    journal = [did({"open": "/"}), *records]
    for number, record in enumerate(journal, 1):
        record.number = number
    return draft_check(Source(journal, Redactor(), assigned=assigned), Path("a.check.yaml"), unique=unique)


def suggested(*records, **how):
    return [entry.step.subject for entry in saved(*records, **how).entries if entry.is_suggested]


@pytest.mark.parametrize(
    ("step", "message", "is_outcome"),
    [
        ({"click": "Go"}, Message("status", "3 results"), True),
        ({"select": "Kind", "value": "Food"}, Message("status", "Kind updated"), True),
        ({"click": "Go"}, Message("alert", "Note deleted", looks_bad=True), True),
        ({"select": "Kind", "value": "Food"}, Message("status", "Travel Food Books"), False),
        ({"reload": True}, Message("status", "Tip of the day"), False),
        ({"click": "Go"}, Message("", "Ln 1, Col 1"), False),
        ({"click": "Go"}, Message("status", "Get our news? Yes No"), False),
        ({"click": "Go"}, Message("status", "Share Copy link Close"), False),
        ({"click": "Go"}, Message("alert", "ZeroDivisionError: division by zero"), False),
        ({"click": "Go"}, Message("alert", "Qualcosa è andato storto", looks_bad=True), False),
    ],
)
def test_only_a_message_that_is_an_outcome_is_suggested(step, message, is_outcome):
    record = did(step, messages=[message], revealed=Revealed(["Copy link", "Close"], []))

    assert suggested(record) == [message.text] * is_outcome


@pytest.mark.parametrize(
    ("text", "is_trouble"), [("Delete it? It cannot be undone.", False), ("Not sent. Retry?", True)]
)
def test_a_warning_after_a_question_is_no_trouble(text, is_trouble):
    assert ("when saved" in saved(did({"click": "Go"}, messages=[Message("status", text)])).text) is is_trouble


def test_a_write_that_goes_along_with_anything_is_not_suggested_nor_one_of_the_next_page():
    assert suggested(
        did({"click": "New"}, "PUT /layout 204", "POST /notes 201"),
        did({"click": "Fold"}, "PUT /layout 204"),
        did({"click": "Save"}, "PUT /notes/1 200"),
        did({"click": "Publish"}, "PUT /notes/1 200", "PUT /layout 204"),
        did({"click": "Send"}, "POST /send 302 document", "POST /ping 200"),
    ) == ["POST /notes 201", "PUT /notes/* 200", "PUT /notes/* 200", "POST /send 302"]


def test_an_address_is_suggested_without_what_the_next_run_will_change():
    assert suggested(
        did({"click": "Tab"}, to="/#roles"),
        did({"click": "New"}, to="/files/Untitled%201.txt"),
        did({"fill": "Title", "value": "Harbour News"}),
        did({"click": "Publish"}, to="/blog/harbour-news/"),
        unique=["Title"],
        assigned=["Untitled 1.txt"],
    ) == ["/files/*", "/blog/harbour-news-${unique}/"]


def test_a_value_is_expected_once_and_in_its_own_column():
    def rows(**columns):
        return [RowChange(table, "inserted", after={column: "ada"}) for table, column in columns.items()]

    draft = saved(
        did({"fill": "Username", "value": "ada"}, field="Username:"),
        did({"click": "Save"}, rows=rows(log="subject", users="username")),
        did({"click": "Delete"}, rows=rows(log="subject")),
    )

    assert [entry.step.within for entry in draft.entries if entry.is_suggested] == ["users.username"]
    assert any('may not reuse "ada"' in note for note in draft.notes)


def test_each_value_of_a_row_that_the_flow_made_is_expected_also_after_an_edit():
    def edit(key):
        return [RowChange("tools", "changed", ("id",), {"note": "dry"}, {"id": key, "note": f"wet {key}"})]

    made = RowChange("tools", "inserted", ("id",), after={"id": "7", "name": "Hammer", "note": "dry"})

    assert suggested(
        did({"fill": "Name", "value": "Hammer"}, field="Name"),
        did({"fill": "Note", "value": "dry"}, field="Note"),
        did({"click": "Save"}, rows=[made]),
        did({"fill": "Note", "value": "wet 7"}, field="Note"),
        did({"click": "Save"}, rows=edit("7")),
        did({"fill": "Note", "value": "wet 1"}, field="Note"),
        did({"click": "Save"}, rows=edit("1")),
        unique=["Name"],
    ) == ["${name}", "dry", "wet 7"]


@pytest.mark.parametrize(("name", "target"), [("Inbox", 'textbox "Inbox"'), ("Inbox 3", "inbox")])
def test_the_first_of_twins_is_saved_with_its_role_if_its_whole_name_was_given(name, target):
    step = saved(did({"click": "inbox", "nth": 1}, field=name)).entries[1].step

    assert (step.subject, step.nth) == (target, 1)


def typing():
    return [
        did({"fill": "e4", "value": "demo"}, field="Repository Name *"),
        did({"fill": "File name", "value": "tides.txt"}),
    ]


@pytest.mark.parametrize("wanted", ["Repository Name", "repository", r'textbox "Repository Name \*"', "Repo*", "demo"])
def test_unique_takes_a_field_as_fill_does(wanted):
    variables = saved(*typing(), unique=[wanted, "File name"]).head["vars"]

    assert variables == {"repository_name": "demo_${unique}", "file_name": "tides-${unique}.txt"}


def test_unique_refuses_a_name_that_fits_two_fields():
    with pytest.raises(Refused, match="fits several fields"):
        saved(*typing(), unique=["Name"])


def test_each_step_that_is_left_out_is_named():
    draft = saved(
        *(did({"click": f"Nope {number}"}, failure="Nothing matches.") for number in range(7)),
        did({"click": "Go"}),
        did({"look": "Total"}),
        did({"click": "at=1,1"}, is_stand_in=True),
        did({"expect": "Done", "timeout": 0}, failure="Nothing matches."),
        did({"expect": "Done"}),
    )

    assert [entry.step.subject for entry in draft.entries] == ["/", "Go", "Done"]
    assert all(
        f"`{step}`" in "".join(draft.notes) for step in ("click Nope 6", "look Total", "click at=1,1", "expect Done")
    )


def test_the_day_of_the_week_goes_with_its_date():
    placed = did({"click": "Order"}, messages=[Message("status", "Order placed on Thu Dec 31 2026")])

    assert suggested(placed) == ['"Order placed on *"']


def test_a_kept_value_stands_for_its_text_only_from_the_next_action_on():
    steps = [{"open": "/"}, {"remember": "css=h1", "name": "n"}, {"expect": "Order 15"}]
    steps += [{"click": "Receipt"}, {"expect": "Order 15"}]

    draft = draft_check(Source([*map(did, steps)], Redactor(), {"n": "Order 15"}), Path("a.check.yaml"))

    assert [entry.step.subject for entry in draft.entries if entry.step.verb == "expect"] == ["Order 15", "${n}"]


@pytest.mark.parametrize("typed", ["Cost $${x}", "Cost ${x}"])
def test_a_value_with_a_dollar_and_braces_is_made_unique(typed):
    draft = saved(did({"fill": "Title", "value": typed}, field="Title"), unique=["Title"])

    assert (draft.head["vars"], draft.entries[1].step.value) == ({"title": "Cost $${x} ${unique}"}, "${title}")


def test_a_persons_rows_go_to_the_write_that_followed_their_value():
    steps = [(did({"fill": "Title", "value": each}), did({"click": "Add"}, "POST /tasks 201")) for each in "ab"]
    journal = [record for pair in steps for record in pair]
    for number, record in enumerate(journal, 1):
        record.number, record.by_person = number, True
    rows = [RowChange("tasks", "inserted", after={"title": each}) for each in "bac"]

    give_to_persons_steps(rows, journal, 0)

    assert [record.rows for record in journal] == [[], [rows[1]], [], [rows[0]]]
