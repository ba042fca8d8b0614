import asyncio
import re

import pytest

from notes_app import NotesApp
from pagewitness.checks.running.progress import explanation
from pagewitness.checks.running.schedule import turn
from postgres_server import free_port

IN_A_ROW = "<ul><li>Roses {}<li>Ferns</ul>"
SAVES = "- open: /\n- fill: Title\n  value: {title}\n- click: {button}\n"


@pytest.fixture
def app(site, project):
    return NotesApp(site, project)


async def test_save_suggests_the_row_and_proving_counts_it(agent, app, project, replay, out):
    await agent.act({"open": app.url}, {"fill": "Title", "value": "Water plants"}, {"click": "Save"})
    await agent.call("checks", action="save", path="a.check.yaml", unique=["Title"])
    assert "- expect_stored: ${title}  # suggested\n    in: notes.title" in (project / "a.check.yaml").read_text()

    [check] = (await replay(prove=True)).checks

    assert (check.verdict, check.survivors) == ("passed", [])
    assert any("is lost: caught" in line for line in check.proof.caught)
    assert "notes #2 inserted" in (out / "report.html").read_text(encoding="utf-8")


async def test_a_pass_tells_of_a_value_that_the_server_dropped(app, write, replay):
    app.drops_priority = True
    write(a=SAVES.format(title="Ferns\n- select: Priority\n  value: Very high", button="Save") + "- expect: Saved")

    [check] = (await replay()).checks

    assert explanation(check, None) == ['? line 6: sent, and in no row: priority "high"']


async def test_one_checks_row_or_mail_does_not_satisfy_another(app, write, replay, out):
    app.mail_port = free_port()
    idle = "- open: /\n- click: Find\n- {}: ada@example.test\n  timeout: 2\n"
    does = SAVES.format(title="ada@example.test", button="Save") + "- click: Invite\n- expect: Sent\n"
    write(a=idle.format("expect_stored"), b=idle.format("expect_mail"), c=does)

    report = await replay(workers=3, changes={"mail_port": app.mail_port})

    assert {check.file[0]: check.verdict for check in report.checks} == {"a": "failed", "b": "failed", "c": "passed"}
    assert "to ada@example.test" in (out / "report.html").read_text(encoding="utf-8")


async def test_a_check_that_runs_alone_waits_for_those_under_way_and_holds_up_later_ones(home, project):
    order, may_end = [], asyncio.Event()

    async def run(name, alone=False):
        async with turn([], home, project, alone=alone):
            order.append(name)
            await may_end.wait()
            order.append(name.upper())

    tasks = [asyncio.create_task(run(name, alone=name == "c")) for name in "abcd"]
    await asyncio.sleep(0)
    may_end.set()
    await asyncio.gather(*tasks)

    assert "".join(order) == "abABcCdD"


async def test_save_expects_an_amount_in_another_unit_and_a_state_in_the_flows_own_row(agent, app, site, project):
    app.sql("CREATE TABLE bills (id INTEGER PRIMARY KEY, cents INT, paid INT)")
    app.sql("INSERT INTO bills VALUES (2, 5, 7)")  # An older row, which a second run finds already changed.
    site.route("POST /bills", lambda _: app.sql("INSERT INTO bills VALUES (1, 1999, 0)") or {"id": 1})
    site.route("POST /join/GyMK5dE_nC_IM6LNlnJTWA", lambda _: app.sql("UPDATE bills SET paid = 2 - id") or {"id": 1})
    await agent.show("""<input id=amount aria-label=Amount>
        <button onclick="fetch('/bills', {method: 'POST', body: 'amount=' + amount.value})">Add</button>
        <button onclick="fetch('/join/GyMK5dE_nC_IM6LNlnJTWA', {method: 'POST'})">Pay</button>""")
    await agent.act({"fill": "Amount", "value": "19.99"}, {"click": "Add"}, {"click": "Pay"})

    await agent.call("checks", action="save", path="a.check.yaml")

    saved = (project / "a.check.yaml").read_text()
    assert re.findall(r"expect_stored: '?(\d+).*\n +in: (.*)", saved) == [("1999", "bills.cents"), ("1", "bills.paid")]
    assert "expect_request: POST /join/* 200" in saved


@pytest.mark.parametrize(("where", "verdict"), [("id = 2", "passed"), ("id = 9", "failed"), ("id <= 2", "failed")])
async def test_a_recorded_deletion_must_delete_its_row_and_no_other(app, site, write, replay, where, verdict):
    wheres = ["id = 2", where]
    site.route("DELETE /notes/2", lambda _: app.sql(f"DELETE FROM notes WHERE {wheres.pop(0)}") or {"id": 2})
    site.serve("""<button onclick="fetch('/notes/2', {method: 'DELETE'}); hidden = 1">Delete</button>Hi""", "/list")
    write(a="- open: /list\n- click: Delete\n- expect_no: Delete")

    for options, wanted in (({"record": True}, "passed"), ({}, verdict)):
        app.sql("REPLACE INTO notes (id, title) VALUES (1, 'Ferns'), (2, 'Roses')")
        [check] = (await replay(workers=2, **options)).checks
        assert check.verdict == wanted, check.reason


@pytest.mark.parametrize(("priority", "verdict"), [("low", "passed"), ("normal", "failed")])
async def test_a_recorded_update_that_leaves_no_row_must_find_its_value_there(
    app, site, write, replay, priority, verdict
):
    statements = ["UPDATE notes SET priority = 'low' WHERE id = 2", "SELECT 1"]
    site.route("PATCH /notes/2", lambda _: app.sql(statements.pop(0)) or {"id": 2})
    site.serve("""<button onclick="fetch('/notes/2', {method: 'PATCH'}); hidden = 1">Later</button>Hi""", "/list")
    write(a="- open: /list\n- click: Later\n- expect_no: Later")
    app.sql("INSERT INTO notes VALUES (1, 'Ferns', 'low'), (2, 'Roses', 'normal')")
    await replay(record=True)
    app.sql("UPDATE notes SET priority = ? WHERE id = 2", priority)

    assert [check.verdict for check in (await replay()).checks] == [verdict]


async def test_a_value_that_was_stored_as_the_check_was_recorded_must_be_stored(app, write, replay):
    write(a=SAVES.format(title="Ferns\n- select: Priority\n  value: Very high", button="Save") + "- expect: Saved")
    await replay(record=True)
    app.drops_priority = True

    assert [check.reason for check in (await replay()).checks] == ['sent, and in no row: priority "high"']


async def test_no_other_check_acts_during_a_step_whose_rows_are_judged(app, site, write, replay):
    def delete(number):
        app.sql("DELETE FROM notes WHERE id = ?", number)
        return {"id": number}

    for number in range(1, 4):
        site.route(f"DELETE /notes/{number}", lambda _, number=number: delete(number))
        click = f"fetch('/notes/{number}', {{method: 'DELETE'}}); hidden = 1"
        site.serve(f'<button onclick="{click}">Delete</button>Hi', f"/list/{number}")
        write(**{f"c{number}": f"- open: /list/{number}\n- click: Delete\n- expect_no: Delete"})

    for options in ({"record": True}, {}):
        app.sql("REPLACE INTO notes (id) VALUES (1), (2), (3)")
        report = await replay(workers=3, **options)
        assert [(check.verdict, explanation(check, None)) for check in report.checks] == [("passed", [])] * 3


@pytest.mark.parametrize(
    ("holder", "where", "verdict"), [(IN_A_ROW, "id > 0", "failed"), (IN_A_ROW, "0", "failed"), ("{}", "1", "passed")]
)
async def test_an_action_on_a_record_deletes_as_many_rows_as_it_did(app, site, write, replay, holder, where, verdict):
    wheres = ["id = 2", where]
    site.route("POST /rpc", lambda _: app.sql(f"DELETE FROM notes WHERE {wheres.pop(0)}") or {"id": 2})
    site.serve(holder.format("""<button onclick="fetch('/rpc', {method: 'POST'})">Clear</button>"""), "/list")
    write(a="- open: /list\n- click: Clear\n- expect: Clear")

    for options, wanted in (({"record": True}, "passed"), ({}, verdict)):
        app.sql("REPLACE INTO notes (id, title) VALUES (1, 'Ferns'), (2, 'Roses')")
        [check] = (await replay(**options)).checks
        assert check.verdict == wanted, check.reason


async def test_save_expects_a_number_as_it_is_stored_and_not_in_its_history(agent, app, site, project):
    for table in ("a_bill_version", "bill"):
        app.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, amount REAL)")
    insert = "INSERT INTO {} VALUES (1, 19.9)".format
    site.route("POST /bills", lambda _: app.sql(insert("a_bill_version")) or app.sql(insert("bill")) or {"id": 1})
    await agent.show("""<input id=amount aria-label=Amount>
        <button onclick="fetch('/bills', {method: 'POST', body: 'amount=' + amount.value})">Add</button>""")
    await agent.act({"fill": "Amount", "value": "19.90"}, {"click": "Add"})

    await agent.call("checks", action="save", path="a.check.yaml")

    saved = (project / "a.check.yaml").read_text()
    assert re.findall(r"expect_stored: '?([\d.]+).*\n +in: (.*)", saved) == [("19.9", "bill.amount")]


async def test_a_new_records_tick_links_and_mail_are_held_and_its_tag_may_exist(agent_with, app, site, project, replay):
    app.sql("CREATE TABLE posts (id INTEGER PRIMARY KEY, title TEXT, body TEXT, shared INT)")
    app.sql("CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT UNIQUE)")
    app.sql("CREATE TABLE post_tags (id INTEGER PRIMARY KEY, post_id INT, tag_id INT)")
    app.mail_port, links = free_port(), [1, 1, 0]

    def post(request):
        app.sql("INSERT INTO posts VALUES (NULL, 'Ferns', 'They like shade', 1)")
        app.sql("INSERT OR IGNORE INTO tags VALUES (1, 'garden')")
        app.sql("INSERT INTO post_tags SELECT NULL, id, 1 FROM posts ORDER BY id DESC LIMIT ?", links.pop(0))
        return app.mail("bo@example.test") or {"id": 1}

    site.route("POST /posts", post)
    agent = agent_with(mail_port=app.mail_port)
    await agent.show("""<form onsubmit="fetch('/posts', {method: 'POST', body: new FormData(this)}); return false">
        <input name=title><input name=body><input name=tag><input type=checkbox name=shared><button>Add""")
    typed = {"title": "Ferns", "body": "They like shade", "tag": "garden"}
    fills = [{"fill": f"css=[name={name}]", "value": value} for name, value in typed.items()]
    await agent.act(*fills, {"check": "checkbox"}, {"click": "Add"})
    await agent.call("checks", action="save", path="a.check.yaml")
    await agent.session.close()

    saved = (project / "a.check.yaml").read_text()
    assert "posts.shared" in saved and "expect_mail: bo@example.test" in saved and "tags.name" not in saved
    reasons = [(await replay(changes={"mail_port": app.mail_port})).checks[0].reason for _ in range(2)]
    assert reasons == ["", "no row was inserted in post_tags, and 1 when it was recorded"]


async def test_an_edit_may_not_newly_unlink_its_record(app, site, write, replay):
    app.sql("CREATE TABLE note_tags (id INTEGER PRIMARY KEY, note_id INT, tag_id INT)")
    app.sql("INSERT INTO notes VALUES (2, 'Roses', 'low')")
    app.sql("INSERT INTO note_tags VALUES (1, 2, 5)")
    more, edit = ["SELECT 1", "DELETE FROM note_tags"], "UPDATE notes SET title = title || '!'"
    site.route("PATCH /notes/2", lambda _: app.sql(edit) or app.sql(more.pop(0)) or {"id": 2})
    site.serve("""<button onclick="fetch('/notes/2', {method: 'PATCH'})">Edit</button>""", "/list")
    write(a="- open: /list\n- click: Edit\n- expect: Edit")
    await replay(record=True)

    assert "it deleted links in note_tags" in (await replay()).checks[0].reason


@pytest.mark.parametrize(
    ("statements", "reason"),
    [
        (["INSERT INTO stars SELECT NULL, 2, 'gold'"], "no row was inserted"),
        (["DELETE FROM note_files", "DELETE FROM notes WHERE id = 2"], "no row was deleted"),
        (["UPDATE users SET name = 'away'"], "no row was written"),
    ],
)
async def test_a_step_on_the_checks_own_record_may_not_leave_out_its_main_row(
    app, site, write, replay, statements, reason
):
    for table in ("stars", "note_files"):
        app.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, note_id INT, name TEXT)")
    add = ["REPLACE INTO notes VALUES (2, 'Roses', 'low')", "REPLACE INTO note_files VALUES (1, 2, 'a.txt')"]
    site.route("POST /notes", lambda _: {"id": len([app.sql(one) for one in add])})
    site.route("POST /notes/2", lambda _: {"id": len([app.sql(one) for one in statements])})
    button = """<button onclick="fetch('/notes{}', {{method: 'POST'}})">{}</button>""".format
    site.serve(button("", "Add") + button("/2", "Go"), "/list")
    write(a="- open: /list\n- click: Add\n- click: Go\n- expect: Go")
    await replay(record=True)
    for statement in ("DELETE FROM notes", "DELETE FROM note_files", "UPDATE users SET name = 'Ada'"):
        app.sql(statement)
    statements = statements[:-1]

    assert reason in (await replay()).checks[0].reason


async def test_save_leaves_out_a_new_records_id_and_the_count_of_a_list(agent, app, site, project):
    site.route("POST /notes", lambda _: app.sql("INSERT INTO notes (id, title) VALUES (4, 'Ferns')") or {"id": 4})
    await agent.show("""<input aria-label=Title><p role=status id=count></p><ul id=list></ul><button onclick="
        fetch('/notes', {method: 'POST'}).then(() => { count.textContent = 'Showing 1 of 1';
        list.innerHTML = '<li>4. Ferns <button>Pin</button>' })">Add</button>""")
    await agent.act({"fill": "Title", "value": "Ferns"}, {"click": "Add"}, {"click": "Pin", "in": "4. Ferns"})

    await agent.call("checks", action="save", path="a.check.yaml", unique=["Title"])

    saved = (project / "a.check.yaml").read_text()
    assert "*. ${title}" in saved and "Showing" not in saved
