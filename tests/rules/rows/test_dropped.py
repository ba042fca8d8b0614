import hashlib
import json
from urllib.parse import urlencode

import pytest

from pagewitness.core.rows import Mail, RowChange, Table
from pagewitness.rules.rows.dropped import ServerEffects, Submission, fates_to_tell
from pagewitness.rules.rows.fates import fate_in
from pagewitness.rules.rows.sent import Typed, fields_of

ADA = {"id": 7, "name": "Ada Byron", "email": "ada@example.test", "bio": "", "plan": "free"}
BO = {"id": 8, "name": "Bo", "email": "bo@example.test", "bio": "", "plan": "team"}
HASH = "$2b$12$" + "aB3" * 17


class Stored:
    tables = (Table("users", tuple(ADA), ("id",)),)

    def has_row(self, table, texts, *, any_column=False):
        fits = any if any_column else all
        return any(fits(str(row[name]).lower() == text.lower() for name, text in texts.items()) for row in (ADA, BO))


def inserted(table="tasks", **cells):
    return RowChange(table, "inserted", ("id",), {}, {"id": 1, **cells})


def changed(**cells):
    return RowChange("users", "changed", ("id",), ADA, ADA | cells)


def fates(request, typed, rows=(), untyped=(), **after):
    method, path, status = request.split()
    entered = [Typed(name, name, value) for name, value in typed.items()]
    fields = fields_of(json.dumps({**dict(untyped), **typed}).encode(), entered)
    sent = Submission(method, f"http://localhost{path}", int(status), fields)
    return fates_to_tell(sent, ServerEffects(rows, **after), Stored())


def dropped(*facts, **more):
    return [fate.field.title for fate in fates(*facts, **more) if fate.is_loss]


def kind_of(value, rows):
    return next((fate.kind for fate in fates("POST /tasks 201", {"title": "Water", "x": value}, rows)), "same")


@pytest.mark.parametrize(
    ("value", "same", "other", "kind"),
    [
        ("-7", -7, 7, "altered"),
        ("-7", "-7.0", "7", "altered"),
        ("19.99", 19.99, 19, "altered"),
        ("19.99", "19.990", 1999, "recoded"),
        ("250", 250.0, "2.5", "recoded"),
        ("1.234,50", "1234.5", "1234", "altered"),
        ("12,5", 12.5, 125, "dropped"),
        ("01234", "01234", 1234, "altered"),
        ("9007199254740993", 9007199254740993, "9007199254740992", "altered"),
        ("2027-03-04", "2027-03-04 00:00:00", "2027-03-03", "altered"),
        ("2027-03-04", 1804118400, "2027-03-03T23:00:00+00:00", "recoded"),
        ("2027-05-09", "2027-05-09", "2027-09-05", "altered"),
        ("31.12.2030", "2030-12-31", "2030-12-30", "altered"),
        ("2027-06-04T10:30", "2027-06-04 10:30:00", "2027-06-04T00:00", "altered"),
        ("2027-06-04T10:30", "2027-06-04T10:30:00+00:00", "2027-06-04T08:30:00+00:00", "recoded"),
        ("2027-06-04T10:30+02:00", "2027-06-04T08:30:00Z", "2027-06-04T10:30:00Z", "altered"),
        ("9:30", "09:30:00", "09:00:00", "altered"),
        ("3 04:05:06", "3 days 04:05:06", "04:05:06", "altered"),
        ("3600", "01:00:00", 3600000000, "recoded"),
        ("sw1a 1aa", "sw1a 1aa", "SW1A1AA", "recoded"),
        ("New York", "New York", "NewYork", "altered"),
        (".5", 0.5, 5, "dropped"),
        ("HIGH", "HIGH", "LOW", "dropped"),
        ("2:45 pm", "14:45", "02:45", "altered"),
        ("2001:0db8:0000:0000:0000:0000:0000:0001", "2001:db8::1", "2001:db8::2", "dropped"),
        ("10.0.1.12", "10.0.1.12/32", "10.0.11.2", "altered"),
        ("+1 (555) 010-9999", "+15550109999", "5550109999", "recoded"),
        ("ada+news@example.test", "ada+news@example.test", "ada news@example.test", "altered"),
        ("Ada@Example.test", " Ada@Example.test ", "ada@example.test", "recoded"),
        ("Tom & Jerry", "<p>Tom &amp; Jerry</p>", "Tom &amp;amp; Jerry", "altered"),
        ("C++ 🚀", "C++ 🚀", "C ?", "altered"),
        ("Use List<String> here", "Use List<String> here", "Use List here", "altered"),
        ("Say <b>hi</b> here", "Say <b>hi</b> here", "Say hi here", "recoded"),
        ("Zürich", "Zürich", "Zurich", "altered"),
        ("one\r\ntwo", "one\ntwo", "one", "altered"),
        ("red, green", '["green", "red"]', '["red"]', "altered"),
        ("Germany", "Germany", "DE", "recoded"),
        ("High", "High", 2, "recoded"),
    ],
)
def test_only_the_same_value_goes_untold(value, same, other, kind):
    assert kind_of(value, [inserted(title="Water", x=same)]) == "same"
    assert kind_of(value, [inserted(title="Water", x=other)]) == kind


def test_a_copy_of_the_request_is_not_where_a_value_is_kept():
    log = inserted("request_log", body=json.dumps({"title": "Water", "x": "Logged"}))

    assert kind_of("Logged", [inserted(title="Water", x=None), log]) == "misplaced"
    assert kind_of("Logged", [inserted(title="Water"), log]) == "elsewhere"
    assert kind_of("Logged", [inserted(title="Water", x="Logged"), log]) == "same"
    assert kind_of("Logged", [log]) == "same"


def test_a_log_or_a_mail_does_not_stand_in_for_the_row_of_the_table_that_a_form_fits():
    typed = {"name": "Cy Young", "bio": "Pitcher", "plan": "gold"}
    log, mails = inserted("request_log", body=json.dumps(typed)), [Mail("", (), "Hello", "Cy Young, Pitcher, gold")]
    contact = {"name": "Cy Young", "email": "cy@example.test", "message": "Pitcher"}

    assert dropped("POST /join 200", typed, [log]) == dropped("POST /join 200", typed, mails=mails) == list(typed)
    assert dropped("POST /join 200", typed, [inserted("users", **typed | {"bio": None})], mails=mails) == ["bio"]
    assert dropped("POST /join 200", typed, [log, inserted("users", **typed)], mails=mails) == []
    assert dropped("POST /users 200", {"bio": "Pitcher"}, [log]) == ["bio"]
    assert dropped("POST /contact 200", contact, [inserted("forms", data=json.dumps(contact))]) == []


@pytest.mark.parametrize(("old", "lost"), [("Ada Byron", ["name"]), ("", [])])
def test_a_log_of_changes_does_not_stand_in_for_the_record(old, lost):
    rows = [changed(plan="team"), inserted("changes", old=old, new="Ada King")]

    assert dropped("POST /users/7 303", {"name": "Ada King"}, rows) == lost


@pytest.mark.parametrize(("people", "lost"), [("Bo, Ada Byron", []), ("Bo, Cy", ["people"])])
def test_a_list_of_names_may_be_kept_as_links_to_their_rows(people, lost):
    assert dropped("POST /tasks 201", {"title": "Water", "people": people}, [inserted(title="Water")]) == lost


def test_a_search_is_a_value_where_its_row_has_a_column_for_it():
    typed = {"title": "Dinner", "search": "risotto"}

    assert dropped("POST /bundles 302", typed, [inserted(title="Dinner", search="")]) == ["search"]
    assert dropped("POST /bundles 302", typed, [inserted(title="Dinner")]) == []


def test_swapped_and_overwritten_columns_are_losses():
    typed = {"name": "Cy Young", "bio": "Pitcher", "plan": "team"}

    assert dropped("POST /users 201", typed, [inserted(name="Pitcher", bio="Cy Young", plan="team")]) == ["name", "bio"]
    assert dropped("PUT /me 200", {"bio": "Hello"}, [changed(bio="undefined")]) == ["bio"]
    assert dropped("PUT /me 200", {"bio": "Hello"}, [changed(bio="Hello")]) == []


def test_older_rows_do_not_vouch_for_a_save_that_wrote_none():
    typed = {"name": ADA["name"], "plan": "free"}

    assert [fate.kind for fate in fates("POST /users 201", typed)] == ["unwritten", "unwritten"]
    assert fates("POST /users 201", typed, [inserted("users", **typed)]) == []


@pytest.mark.parametrize(("sent", "kind"), [("2030-03-03", "altered"), ("2030-03-04T00:00:00Z", "same")])
def test_a_date_that_the_page_shifts_is_altered(sent, kind):
    fields = fields_of(json.dumps({"due": sent}).encode(), [Typed("Due", "due", "2030-03-04", is_whole=True)])

    assert fate_in([inserted(due=sent)], fields[0], fields).kind == kind


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("High", {"x": "high"}),
        ("High", {"x": 2}),
        (" Crème brûlée! ", {"slug": "creme-brulee"}),
        ("Grace Hopper", {"first": "Grace", "last": "Hopper"}),
        ("red, green", {"tags": '["green", "red"]'}),
        ("**Tom** & Jerry", {"html": "<p><b>Tom</b> &amp; Jerry</p>"}),
        ("日本語", {"data": json.dumps({"a": "日本語"})}),
        ("(030) 555-01234", {"phone": "+493055501234"}),
        ("1,234.50", {"cents": 123450}),
        ("12,5", {"amount": 12.5}),
        ("31.12.2030", {"due": "2030-12-31"}),
        ("2030-12-31T23:30", {"due": 1924990200}),
        ("March 3, 2030", {"x": "2030-03-03 00:00:00"}),
        ("blue whale", {"answer": hashlib.sha256(b"blue whale").hexdigest()}),
        ("blue whale", {"x": HASH}),
        ("blue whale", {"payload": "gAAAAAB" + "x1Y" * 30}),
        ("example.test", {"site": "https://example.test/"}),
        ("bo@example.test", {"owner_id": 8}),
    ],
)
def test_a_value_that_was_reformatted_hashed_or_looked_up_is_not_dropped(value, cells):
    typed = {"title": "Water plants", "x": value}

    assert dropped("POST /tasks 201", typed, [inserted(title="Water plants", **cells)]) == []


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("high", {}),
        ("high", {"x": "normal"}),
        ("high", {"x": None, "password": HASH}),
        ("team", {"x": "free"}),
        ("1", {"x": 3}),
        ("2031-05-06", {"x": None, "created": "2026-01-01 10:00:00"}),
        ("A long text that is cut short", {"x": "A long text that"}),
    ],
)
def test_a_value_that_its_neighbours_row_lacks_is_dropped(value, cells):
    typed = {"title": "High five", "x": value}

    assert dropped("POST /tasks 200", typed, [inserted(title="High five", **cells)]) == ["x"]


@pytest.mark.parametrize(
    ("request_", "typed", "more"),
    [
        ("PUT /api/me 200", {"bio": "Hello"}, {}),
        ("POST /users 201", {"name": "Cy"}, {}),
        ("POST /admin/auth/user/7/change/ 302", {"plan": "team"}, {}),
        ("POST /me 200", {"plan": "team"}, {"untyped": {"name": "Ada Byron"}, "said_success": True}),
        ("PUT /api/me 200", {"nickname": "Countess"}, {"untyped": {"name": "Ada Byron"}}),
        ("POST /me 200", {"bio": "Hello"}, {"rows": [changed(plan="team")]}),
    ],
)
def test_a_save_that_keeps_nothing_has_dropped_it(request_, typed, more):
    assert dropped(request_, typed, **more) == list(typed)


@pytest.mark.parametrize(
    ("request_", "typed", "more"),
    [
        ("POST /enter 302", {"email": "nobody@example.test", "password": "plum-42"}, {}),
        ("POST /enter 302", {"email": ADA["email"], "password": "plum-42"}, {"rows": [inserted(who=ADA["email"])]}),
        ("POST /forgot-password 302", {"email": "nobody@example.test"}, {"said_success": True}),
        ("POST /people 200", {"name": "Nobody"}, {}),
        ("POST /people 302", {"q": "Nobody"}, {}),
        ("POST /users/7/remove 302", {"name": "DELETE"}, {"rows": [RowChange("users", "deleted", ("id",), ADA)]}),
        ("POST /users/7/close 302", {"phrase": "close it"}, {"rows": [changed(plan="closed")]}),
        ("PUT /api/me 200", {"bio": "Hello"}, {"is_whole": False}),
        ("PUT /api/me 202", {"bio": "Hello"}, {}),
        ("PUT /api/users/7 200", {"plan": "free"}, {}),
        ("PUT /api/theme 200", {"colour": "teal"}, {}),
        ("POST /me 200", {"bio": "Too long"}, {"untyped": {"name": "Ada Byron"}}),
        ("POST /step/1 302", {"name": "Cy"}, {"routine_rows": [inserted("sessions", token="x")]}),
        ("POST /contact 302", {"name": "Cy Young"}, {"mails": [Mail("", (), "From Cy Young")]}),
    ],
)
def test_what_is_not_meant_to_be_kept_or_cannot_be_seen_raises_no_alarm(request_, typed, more):
    assert dropped(request_, typed, **more) == []


@pytest.mark.parametrize(
    "body",
    [
        urlencode({"task[priority]": "3", "csrf": "x"}),
        '--b\r\nContent-Disposition: form-data; name="1_priority"\r\n\r\n3\r\n--b--',
        '[{"task": {"priority": 3}}]',
    ],
)
def test_a_chosen_option_is_found_under_its_fields_name(body):
    fields = fields_of(body.encode(), [Typed("Priority", "priority", "High")])

    assert [(field.title, field.value) for field in fields if field.typed] == [("priority", "3")]
