"""Reviews of a small app with a database, compared with its base and proved."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import psycopg
import pytest

from pagewitness.app.services.launch import free_port, shell_line
from pagewitness.app.services.tree import ports_of
from pagewitness.core import progress
from review.projects import commit, edit, git, until, write
from support.postgres_server import new_database, postgres_server

SERVER = """
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from store import add, notes

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = "<!doctype html><meta name=viewport content='width=device-width'><link rel=icon href=data:,>"
        page += "<h1>Notes</h1>"
        page += "<form method=post><input name=text aria-label=Text><button>Add</button></form>"
        page += f"<p>{len(notes())} in all</p>"
        page += "".join(f"<li>{text}</li>" for text in notes())
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())

    def do_POST(self):
        add(self.rfile.read(int(self.headers["Content-Length"])).decode()[5:])
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()

ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
SQL_STORE = """
def add(text):
    with connect() as link:
        link.execute(f"INSERT INTO notes VALUES ('{text}')")

def notes():
    with connect() as link:
        return [row[0] for row in link.execute("SELECT text FROM notes")]
"""
SQLITE = "import sqlite3\nconnect = lambda: sqlite3.connect({!r})\n" + SQL_STORE.replace("{text}", "{{text}}")
FILE = """
from pathlib import Path
file = Path({})
add = lambda text: file.write_text(file.read_text() + " " + text)
notes = lambda: file.read_text().split()
"""
ADD = ({"open": "/"}, {"fill": "Text", "value": "milk"}, {"click": "Add"})
SEED = "CREATE TABLE notes (text text); INSERT INTO notes VALUES ('tea')"


@pytest.fixture
def reviewing(agent_with, project, request):
    """Commits the app with this store, makes the edits, and starts a review."""

    async def start(store, *edits, is_running=False):
        commit(project, {"server.py": SERVER, "store.py": store, ".gitignore": "*.db\n.env\n"})
        for old, new in edits:
            edit(project / "server.py", old, new)
        port = free_port()
        command, url = [sys.executable, "-B", "server.py", str(port)], f"http://127.0.0.1:{port}"
        if is_running:
            server = subprocess.Popen(command, cwd=project, stderr=subprocess.DEVNULL)
            request.addfinalizer(lambda: (server.kill(), server.wait()))
            until(lambda: ports_of([psutil.Process(server.pid)]))
        agent = agent_with(command="" if is_running else shell_line(command), url=url)
        await agent.reply("review", action="start")
        return agent

    return start


def seeded(file):
    with closing(sqlite3.connect(file)) as link:
        link.executescript(SEED)
    return file


def report_of(reply):
    return json.loads(Path(reply.data["bundle"], "report.json").read_text())["review"]


def section(reply, title):
    lines = reply.text.partition(f"\n{title}")[2].split("\n")[1:]
    return "\n".join(lines[: next((index for index, line in enumerate(lines) if line[:1] != " "), 0)])


async def test_comparing_tells_of_each_expectation_beside_the_users_own_server_and_writes_nothing(reviewing, project):
    database = seeded(project / "app.db")
    agent = await reviewing(SQLITE.format("app.db"), ("<h1>Notes", "<h1>My notes"), is_running=True)
    await agent.act({"open": "/"}, {"expect": "My notes"}, {"expect": "1 in all"}, *ADD[1:], {"expect": "2 in all"})
    content = database.read_bytes()

    done = await agent.reply("review", action="finish", compare=True)

    assert "My notes" in section(done, "False on the base"), done.text
    assert "1 in all" in section(done, "True on the base too")
    assert "step 5 writes, and was not repeated" in section(done, "Not tried on the base")
    review = report_of(done)
    assert review["shows_change"] is True
    assert [(one["step"], bool(one["pixels"])) for one in review["comparisons"]] == [(3, True)]
    assert database.read_bytes() == content


async def test_a_pass_with_nothing_false_on_the_base_says_so_in_its_first_line(reviewing, project):
    seeded(project / "app.db")
    agent = await reviewing(SQLITE.format("app.db"), ("<h1>Notes", "<h1 >Notes"))
    await agent.act({"open": "/"}, {"expect": "Notes"}, {"expect": "1 in all"})

    done = await agent.reply("review", action="finish", compare=True)

    assert done.text.startswith("passed"), done.text
    assert "this shows a refactoring" in done.text.splitlines()[0]


@pytest.mark.parametrize(
    ("count", "expected", "verdict", "told"),
    [
        ("len(notes()) + 1", "tea", "untested", 'the change has the text "2 in all", where the base has "1 in all"'),
        ("len(notes()) + 1", "2 in all", "passed", "False on the base"),
        ("sum(1 for _ in notes())", "tea", "passed", "this shows a refactoring"),
    ],
)
async def test_data_that_other_code_put_on_the_page_does_not_pass_a_change_that_alters_it(
    reviewing, project, count, expected, verdict, told
):
    seeded(project / "app.db")
    agent = await reviewing(SQLITE.format("app.db"), ("{len(notes())}", f"{{{count}}}"))
    await agent.act({"open": "/"}, {"expect": expected})

    done = await agent.reply("review", action="finish")

    assert done.text.startswith(verdict) and told in done.text, done.text


async def test_a_write_that_the_base_makes_otherwise_is_no_refactoring(reviewing, project):
    seeded(project / "app.db")
    edits = ("[5:])", "[5:].upper())"), ("<li>{text}", "<li>{text.lower()}")
    agent = await reviewing(SQLITE.format("app.db"), *edits)
    await agent.act(*ADD, {"expect": "2 in all"})
    assert "None was tried on the base" in await agent.call("review", action="status")

    done = await agent.reply("review", action="finish", repeat_writes=True)

    assert done.text.startswith("untested") and "the change has the write" in done.text, done.text


async def test_an_edit_while_it_compares_leaves_the_review_untested(reviewing, project):
    seeded(project / "app.db")
    agent = await reviewing(SQLITE.format("app.db"), ("<h1>Notes", "<h1>My notes"))
    await agent.act({"open": "/"}, {"expect": "My notes"})
    progress.listener.set(lambda text: "on the base" in text and (project / "late.js").write_text("boom();"))

    done = await agent.reply("review", action="finish", compare=True)

    assert done.text.startswith("untested"), done.text
    assert "late.js was edited" in done.text


async def test_proving_repeats_writes_on_the_data_of_the_start_and_names_the_hunk_that_nothing_missed(
    reviewing, project
):
    database = seeded(project / "app.db")
    edits = ("<h1>Notes", "<h1>My notes"), (".decode()[5:]", ".decode()[5:].upper()")
    agent = await reviewing(SQLITE.format(str(database)), *edits)
    await agent.act(
        *ADD, {"expect": "2 in all"}, {"expect_stored": "MILK"}, {"expect_js": "/MILK/.test(document.body.innerText)"}
    )
    content, status, told = database.read_bytes(), git(project, "status", "--porcelain", "--ignored"), []
    progress.listener.set(told.append)

    done = await agent.reply("review", action="finish", prove=True)

    assert report_of(done)["unnoticed"] == ["server.py:9"], done.text
    assert "2 in all" in section(done, "True on the base too")
    assert "step 6" in section(done, "False on the base")
    assert "reverting hunk 1 of 2: server.py:9" in told
    assert (database.read_bytes(), git(project, "status", "--porcelain", "--ignored")) == (content, status)


async def test_postgres_is_replayed_in_a_server_of_our_own(reviewing, project):
    with postgres_server() as server:
        url = new_database(server, "notes")
        with psycopg.connect(url) as link:
            link.execute(SEED)
        write(project, {".env": f"DATABASE_URL={url}"})
        store = "import psycopg\nconnect = lambda: psycopg.connect(open('.env').read().partition('=')[2])\n" + SQL_STORE
        agent = await reviewing(store, (".decode()[5:]", ".decode()[5:] * 2"))
        await agent.act(*ADD, {"expect": "2 in all"}, {"expect": "milkmilk"})

        done = await agent.reply("review", action="finish", prove=True)

        with psycopg.connect(url) as link:
            assert link.execute("SELECT text FROM notes").fetchall() == [("tea",), ("milkmilk",)]
    assert "milkmilk" in section(done, "False on the base"), done.text
    assert "2 in all" in section(done, "True on the base too")


@pytest.mark.parametrize("is_inside", [True, False])
async def test_writes_are_repeated_only_if_they_were_seen_to_stay_in_the_project(reviewing, project, is_inside):
    file = (project if is_inside else project.parent) / "notes.txt"
    file.write_text("tea")
    place = "'notes.txt'" if is_inside else f"*{file.parts!r}"
    agent = await reviewing(FILE.format(place), (".decode()[5:]", ".decode()[5:] * 2"))
    await agent.act(*ADD, {"expect": "2 in all"}, {"expect": "milkmilk"})

    done = await agent.reply("review", action="finish", prove=True)

    assert file.read_text() == "tea milkmilk"
    assert report_of(done)["shows_change"] is (True if is_inside else None), done.text
    assert ("2 in all" in section(done, "True on the base too")) is is_inside
    assert ("The data cannot be kept apart" in done.text) is not is_inside
    assert not report_of(done)["unnoticed"]


async def test_a_fault_is_not_excused_by_a_bundle_that_was_built_from_the_change(agent_with, project):
    page = "<!doctype html><link rel=icon href=data:,><h1></h1><script src=bundle.js></script>"
    commit(project, {"index.html": page, "main.js": "", ".gitignore": "bundle.js"})
    code = 'document.querySelector("h1").textContent = "New"; window.cart.refresh();'
    write(project, {"main.js": code, "bundle.js": code})
    agent = agent_with()
    await agent.reply("review", action="start")
    await agent.act({"open": "/"}, {"expect": "New"})

    done = await agent.reply("review", action="finish", compare=True)

    assert done.data["verdict"] == "failed"
    assert "it has no bundle.js" in done.text
    assert report_of(done)["shows_change"] is None
