import socket

import pytest

from notes_app import NotesApp
from pagewitness.app.data import database, sqlite
from pagewitness.core.rows import Unreadable
from postgres_server import free_port

ENTER = ({"fill": "Title", "value": "Water plants"}, {"select": "Priority", "value": "Very high"})
SAVE = {"click": "Save"}


@pytest.fixture
def app(site, project):
    return NotesApp(site, project)


async def test_a_steps_row_is_told_and_its_routine_ones_are_left_to_the_log(agent, app):
    assert "db " not in await agent.act({"open": app.url}, *ENTER)

    reply = await agent.act(SAVE)

    assert [line for line in reply.splitlines() if "db " in line or line.startswith("?")] == [
        '  db notes #1 inserted: title "Water plants", priority "high"'
    ]
    log = await agent.call("logs", kind="db")
    assert log.startswith("watched: app.db (2 tables)")
    assert "users #1: seen 1800000005 -> 1800000010 (routine)" in log


async def test_a_dropped_field_is_warned_of_and_is_not_stored(agent, app):
    app.drops_priority = True
    await agent.act({"open": app.url}, *ENTER)

    assert '? sent, and in no row: priority "high"' in await agent.act(SAVE)
    assert (await agent.act({"expect_stored": "water *", "in": "notes.title"})).startswith("OK")
    reply = await agent.act({"expect_stored": "high", "timeout": 0})
    assert reply.startswith("FAILED")
    assert 'priority "normal"' in reply


@pytest.mark.parametrize(("stored", "sign"), [("Water pl", "?"), ("water-plants", " ")])
async def test_a_value_that_is_stored_differently_is_shown_and_a_loss_is_warned_of(agent, app, site, stored, sign):
    site.route("POST /notes", lambda _: app.sql("INSERT INTO notes VALUES (1, ?, 'high')", stored) or "Saved")

    reply = await agent.act({"open": app.url}, *ENTER, SAVE)

    assert (
        f'{sign} stored differently: title typed "Water plants", stored "{stored}" in notes.title' in reply.splitlines()
    )


async def test_a_field_that_is_kept_elsewhere_can_be_excused(agent_with, app):
    app.drops_priority = True
    agent = agent_with(allow=["sent, and in no row: priority*"])

    assert "in no row" not in await agent.act({"open": app.url}, *ENTER, SAVE)


@pytest.mark.parametrize(
    ("answer", "is_kept"),
    [
        ("<table><td><b>Water</b> plants</table>", True),
        ('[{"name": "Water plants"}]', True),
        ("<p>Added <a>Water plants</a>.</p><select><option>Water plants</select>", False),
    ],
)
async def test_a_value_that_the_server_gives_back_is_kept_though_in_no_row(agent, app, site, answer, is_kept):
    site.route("PUT /notes", "Saved")
    site.route("/list", answer)
    await agent.show("""<input name=title aria-label=Title><button onclick="fetch('/notes', {method: 'PUT',
        body: 'title=' + escape(document.querySelector('input').value)})
        .then(() => fetch('/list')).then((answer) => answer.text())">Save</button>""")

    assert ("in no row" not in await agent.act(ENTER[0], SAVE)) is is_kept


async def test_a_search_by_post_raises_no_alarm(agent, app):
    assert "in no row" not in await agent.act({"open": app.url}, *ENTER, {"click": "Find"})


async def test_only_a_row_that_the_last_action_wrote_in_that_place_counts(agent, app):
    await agent.act({"open": app.url}, *ENTER, SAVE)

    async def fails(value, **more):
        reply = await agent.act({"expect_stored": value, "timeout": 0, **more})
        assert reply.startswith("FAILED")
        return reply

    await fails("Water")
    await fails("Ada")  # Her row was written, but only for `seen`.
    await fails("Water plants", **{"in": "users"})
    assert "Did you mean `notes.title`" in await fails("Water plants", **{"in": "note.title"})
    await agent.act({"reload": True})
    assert "No row was written" in await fails("Water plants")


async def test_a_row_that_comes_after_its_step_is_told_with_the_next(agent, app):
    await agent.act({"open": app.url}, *ENTER, SAVE)
    app.sql("UPDATE notes SET title = 'Watered'")

    reply = await agent.act({"expect_stored": "Watered"})

    assert reply.startswith("OK")
    assert reply.count('db notes #1: title "Water plants" -> "Watered"') == 1


async def test_an_unwatched_table_is_named_and_proves_nothing(agent, app, monkeypatch):
    monkeypatch.setattr(database, "MAX_ROWS", 1)
    app.sql("INSERT INTO notes (title) VALUES ('a'), ('b')")

    reply = await agent.act({"open": app.url}, *ENTER, SAVE)

    assert "db not watched: notes (it has more than" in reply
    assert "in no row" not in reply
    assert "It cannot be told" in await agent.act({"expect_stored": "high", "in": "notes"})


async def test_a_row_from_while_the_database_could_not_be_read_proves_nothing(agent, app, monkeypatch):
    def refuse(file, copy):
        raise Unreadable("it is busy", pause=0)

    await agent.act({"open": app.url})
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "copy_database", refuse)
        assert "db not watched: app.db (it is busy)" in await agent.act(*ENTER, SAVE, {"click": "Find"})

    assert (await agent.act({"expect_stored": "Water plants", "timeout": 0})).startswith("FAILED")


async def test_with_no_database_or_mail_port_the_expectations_name_the_setting(agent):
    await agent.show("Hello")

    assert "`databases`" in await agent.act({"expect_stored": "x"})
    assert "`expect_mail` sets it" in await agent.act({"type": "${mail.code}"})
    assert "`mail_port`" in await agent.act({"expect_mail": "ada@example.test"})


async def test_a_mail_is_told_and_gives_its_link_and_code(agent_with, app, site):
    app.mail_port = free_port()
    agent = agent_with(mail_port=app.mail_port)

    reply = await agent.act({"open": app.url}, {"fill": "Title", "value": "bo@example.test"}, {"click": "Invite"})

    assert '  mail to bo@example.test "Join us"' in reply
    assert "in no row" not in reply
    assert "| Your code is 482913" in await agent.call("logs", kind="mail", id=1)
    for wrong in ({"expect_mail": "o@example.test"}, {"expect_mail": "bo@example.test", "contains": "Goodbye"}):
        assert (await agent.act({**wrong, "timeout": 0})).startswith("FAILED")
    reply = await agent.act(
        {"expect_mail": "Bo@example.test", "contains": "join us"},
        {"open": "${mail.link}"},
        {"fill": "Title", "value": "${mail.code}"},
        {"expect": "Title", "value": "482913"},
    )
    assert reply.startswith("OK")
    assert site.requests_to("/")[-1].path == "/?invitation=1"
    assert "No mail came" in await agent.act({"expect_mail": "bo@example.test", "timeout": 0})


async def test_a_mail_port_in_use_refuses_the_step(agent_with):
    with socket.create_server(("127.0.0.1", 0)) as other:
        reply = await agent_with(mail_port=other.getsockname()[1]).show("Hello")

    assert reply.startswith("FAILED")
    assert "another program uses it" in reply


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("SELECT 1", ["? no row was written: PATCH /notes/1 left notes as it was"]),
        (
            "UPDATE notes SET priority = 'low'",
            ["? other rows too: PATCH /notes/1 did the same to 1 other row of notes"],
        ),
        ("UPDATE notes SET priority = 'low' WHERE id = 1", []),
    ],
)
async def test_a_buttons_write_is_held_against_the_table_in_its_address(agent, app, site, statement, told):
    app.sql("INSERT INTO notes (title) VALUES ('Ferns'), ('Roses')")
    site.route("PATCH /notes/1", lambda _: app.sql(statement) or {"id": 1})
    await agent.show("""<button onclick="fetch('/notes/1', {method: 'PATCH'})">Later</button>""")

    assert [line for line in (await agent.act({"click": "Later"})).splitlines() if line.startswith("?")] == told


async def test_a_button_in_a_row_may_not_write_the_other_rows_too(agent, app, site):
    app.sql("INSERT INTO notes (title) VALUES ('Ferns'), ('Roses')")
    site.route("POST /rpc", lambda _: app.sql("UPDATE notes SET priority = 'low'") or {"id": 1})
    await agent.show(ROWS.format("""<button onclick="fetch('/rpc', {method: 'POST'})">Go</button><td>"""))

    assert "? other rows too: POST /rpc did the same to 1 other row" in await agent.act({"click": "Go", "nth": 2})


ROWS = "<table><tr><td>Ferns<td>normal<td>{0}Ferns<tr><td>Roses<td>normal<td>{0}Roses</table>"
DELETE, LOWER = "DELETE FROM notes WHERE id = {}", "UPDATE notes SET priority = 'low' WHERE id = {}"


@pytest.mark.parametrize(
    ("path", "statement", "told"),
    [
        ("/notes/1/delete", DELETE.format(1), "deleted notes #1, and left #2"),
        ("/rpc", LOWER.format(1), "changed notes #1, and left #2"),
        ("/notes/2/delete", DELETE.format(2), None),
        ("/rpc", LOWER.format(2), None),
        ("/rpc", "UPDATE users SET name = 'Roses'", None),
    ],
)
@pytest.mark.parametrize("asks", [False, True])
async def test_a_button_in_a_row_must_write_that_record(agent, app, site, path, statement, told, asks):
    app.sql("INSERT INTO notes (title) VALUES ('Ferns'), ('Roses')")
    site.route(f"POST {path}", lambda _: app.sql(statement) or {"id": 1})
    send = f"fetch('{path}', {{method: 'POST'}})"
    button = f"""<button onclick="{"sure.showModal()" if asks else send}">Go</button><td>"""
    await agent.show(f"""{ROWS.format(button)}<dialog id=sure>Sure?<button onclick="{send}">Yes</button></dialog>""")

    reply = await agent.act({"click": "Go", "nth": 2}, *[{"click": "Yes"}] * asks)

    is_told = told and not (asks and path == "/rpc")
    assert (f"? another record: POST {path} {told}," in reply) if is_told else "?" not in reply.replace("Sure?", "")


async def test_a_key_that_a_row_got_is_masked_on_the_page_too(agent, app, site):
    key = "fc6443270adf2b3fd97f607114b339c4"
    app.sql("CREATE TABLE devices (id INTEGER PRIMARY KEY, auth_token TEXT)")
    page = f"<p>Sync with /reader/{key}"
    site.route("/sync", lambda _: app.sql("INSERT INTO devices VALUES (1, ?)", key) or page, type="text/html")

    assert "Sync with /reader/•••" in await agent.act({"open": f"{site.url}/sync"})


@pytest.mark.parametrize(("markup", "is_told"), [("<div class=alert-success>Note updated</div>", True), ("Hi", False)])
async def test_a_page_that_answers_a_form_with_good_news_makes_it_a_save(agent, app, site, markup, is_told):
    site.serve(markup, "/me")
    await agent.show("<form method=post action=/me><input name=title aria-label=Title><button>Save</button></form>")

    assert ("? sent, and in no row" in await agent.act(ENTER[0], SAVE)) is is_told


@pytest.mark.parametrize(("statement", "is_told"), [("SELECT 1", True), ("UPDATE users SET name = 'Bo'", False)])
async def test_a_tick_that_writes_no_row_says_so(agent, app, site, statement, is_told):
    site.route("POST /toggle", lambda _: app.sql(statement) or "")
    await agent.show("""<input type=checkbox aria-label=Archive onchange="fetch('/toggle', {method: 'POST'})">""")

    assert ("  no row changed" in (await agent.act({"check": "Archive"})).splitlines()) is is_told
