import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import psycopg
import pytest

from pagewitness.app.data import database
from pagewitness.app.data.watch import Databases
from pagewitness.replies.rows import describe_row
from pagewitness.rules.rows.secrets import masked_row
from pagewitness.rules.secrets import Redactor
from postgres_server import new_database, postgres_server

USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, bio TEXT); INSERT INTO users VALUES (1, 'Ada', '')"


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as url:
        yield url


class App:
    """Writes to a database that is watched."""

    def __init__(self, kind, project, home, request):
        if kind == "postgres":
            self.address = new_database(request.getfixturevalue("postgres"), uuid.uuid4().hex)
            self.connection = psycopg.connect(self.address, autocommit=True)
        else:
            self.address = str(project / "app.db")
            self.connection = sqlite3.connect(self.address, isolation_level=None, timeout=0)
            self.connection.execute(f"PRAGMA journal_mode = {kind}")
        self.databases = Databases(project, home, [self.address])
        self.databases.find()
        assert self.run(USERS) == []

    def run(self, script):
        for statement in script.split(";"):
            self.connection.execute(statement)
        return self.seen()

    def seen(self):
        return [describe_row(masked_row(row, Redactor()), whole=True) for row in self.databases.changes()]


@pytest.fixture
def app(request, project, home):
    app = App(request.param, project, home, request)
    yield app
    app.connection.close()
    app.databases.close()


def on(*kinds):
    return pytest.mark.parametrize("app", kinds or ["delete", "wal", "postgres"], indirect=True)


@on()
def test_inserts_changes_and_deletions_are_each_told_once(app):
    assert app.run("INSERT INTO users VALUES (2, 'Bo', NULL)") == ['users #2 inserted: name "Bo", bio null']
    assert app.run("UPDATE users SET bio = 'Hello' WHERE id = 1") == ['users #1: bio "" -> "Hello"']
    assert app.run("DELETE FROM users WHERE id = 2; INSERT INTO users VALUES (3, 'Cy', '')") == [
        'users #3 inserted: name "Cy", bio ""',
        'users #2 deleted: name "Bo", bio null',
    ]
    assert [line[:16] for line in app.run("DELETE FROM users")] == ["users #1 deleted", "users #3 deleted"]
    assert app.seen() == []


@on()
def test_only_what_is_committed_is_told(app):
    assert app.run("BEGIN; INSERT INTO users VALUES (2, 'Bo', '')") == []
    assert app.run("ROLLBACK; BEGIN; SAVEPOINT s; UPDATE users SET name = 'ADA'; RELEASE s") == []
    assert app.run("COMMIT") == ['users #1: name "Ada" -> "ADA"']


@on("delete", "wal")
def test_a_transaction_that_spilled_into_the_file_is_not_told(app):
    many = "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 5000) SELECT i, i, i FROM n"

    assert app.run(f"PRAGMA cache_size = 1; BEGIN; INSERT INTO users {many}") == []
    assert app.run("ROLLBACK") == []


@on()
def test_tables_with_other_keys_or_none_and_odd_names_are_watched(app):
    app.run('CREATE TABLE "a ""%s b" (x TEXT, y TEXT, n INT, PRIMARY KEY (x, y)); CREATE TABLE log (t TEXT)')
    app.run("""INSERT INTO "a ""%s b" VALUES ('p', 'q', 1); INSERT INTO log VALUES ('one'), ('two')""")

    assert app.run("""UPDATE "a ""%s b" SET n = 2; DELETE FROM log WHERE t = 'one'""") == [
        'a "%s b #p,q: n 1 -> 2',
        'log deleted: t "one"',
    ]
    odd = app.databases.tables[1]
    assert app.databases.has_row(odd, {"x": "P", "n": "2"})
    assert not app.databases.has_row(odd, {"x": "' OR ''='"})


@on()
def test_a_migration_is_no_change_of_rows(app):
    assert app.run("ALTER TABLE users ADD COLUMN age INT DEFAULT 3; VACUUM") == []
    assert app.run("CREATE TABLE tags (id INT PRIMARY KEY); INSERT INTO tags VALUES (5)") == ["tags #5 inserted"]
    assert app.run("DROP TABLE tags; UPDATE users SET bio = 'x'") == ['users #1: bio "" -> "x"']


@on("delete")
def test_sqlites_own_kinds_of_table(app):
    app.run(
        "CREATE TABLE pairs (k TEXT PRIMARY KEY, v TEXT COLLATE NOCASE) WITHOUT ROWID;"
        "INSERT INTO pairs VALUES ('a', 'x');"
        "CREATE TABLE names (k TEXT PRIMARY KEY, v); INSERT INTO names VALUES ('a', 1), ('b', 2);"
        "CREATE VIRTUAL TABLE search USING fts5(text)"
    )

    assert app.run(
        "UPDATE pairs SET v = 'X'; REPLACE INTO names VALUES ('a', x'ff'); INSERT INTO search VALUES ('a')"
    ) == [
        'pairs #a: v "x" -> "X"',
        'names #a: v 1 -> "(1 bytes)"',
    ]


@on()
def test_a_table_past_the_limit_is_named_and_a_bulk_write_is_counted(app, monkeypatch):
    monkeypatch.setattr(database, "MAX_CHANGES", 1)
    monkeypatch.setattr(database, "MAX_ROWS", 4)

    assert app.run("INSERT INTO users VALUES (2, '', ''), (3, '', ''), (4, '', '')")[1:] == [
        "users: 2 more rows inserted"
    ]
    assert app.run("INSERT INTO users VALUES (5, '', '')") == []
    assert app.databases.unwatched == {"users": "it has more than 2,000,000 rows"}


@on("delete", "wal")
def test_a_file_that_is_replaced_is_still_watched(app, project):
    app.connection.close()
    with closing(sqlite3.connect(project / "new.db")) as other:
        other.executescript(USERS.replace("Ada", "Bo"))
    (project / "new.db").replace(project / "app.db")

    assert app.seen() == ['users #1: name "Ada" -> "Bo"']


@on("wal")
def test_no_file_is_left_and_no_lock_is_needed(app, project, home):
    app.connection.close()
    app.seen()
    assert [file.name for file in project.iterdir()] == ["app.db"]

    script = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE; UPDATE users SET bio = 'x'"
    code = f"import sqlite3; c = sqlite3.connect('app.db', 0); c.executescript({script!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], cwd=project, stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        assert app.seen() == ['users #1: bio "" -> "x"']
        writer.communicate(b"\n")

    app.databases.close()
    assert [file.name for file in project.iterdir()] == ["app.db"]
    assert list((home / "data").iterdir()) == []


@on("postgres")
def test_postgres_can_be_locked_dropped_and_made_anew_while_it_is_watched(app, postgres):
    app.run("UPDATE users SET bio = 'x'; BEGIN; LOCK users")
    assert "lock timeout" in str(app.databases.unwatched)
    assert app.run("COMMIT") == ['users #1: bio "" -> "x"']
    assert app.run("UPDATE users SET bio = 'x'") == ["users #1: written, with no change"]
    assert app.run("TRUNCATE users") == ['users #1 deleted: name "Ada", bio "x"']

    app.connection.close()
    name = app.address.rpartition("/")[2]
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as admin:
        admin.execute(f'DROP DATABASE "{name}"')
    app.connection = psycopg.connect(new_database(postgres, name), autocommit=True)
    app.run(USERS)
    assert app.run("UPDATE users SET bio = 'y'") == ['users #1: bio "" -> "y"']


@on()
def test_secrets_are_masked(app):
    app.run("CREATE TABLE people (id INT PRIMARY KEY, password TEXT, note TEXT)")
    app.run("CREATE TABLE options (key TEXT, value TEXT)")
    hashed = "$2b$12$" + "aB3" * 17

    assert app.run(
        f"INSERT INTO people VALUES (1, 'pl', '{hashed}');INSERT INTO options VALUES ('smtp_password', 'pl')"
    ) == [
        'people #1 inserted: password "•••", note "•••"',
        'options inserted: key "smtp_password", value "•••"',
    ]
    assert app.run("UPDATE people SET password = 'pear'") == ['people #1: password "•••" -> "•••"']


def test_what_cannot_be_read_is_named_without_its_password(project, home, postgres):
    (project / "notes.db").write_text("Not a database. " * 100)
    url = postgres.replace("app@", "app:plum-42@") + "/missing"
    databases = Databases(project, home, ["notes.db", "later.db", url])
    databases.find()

    assert databases.changes() == []
    assert list(databases.unwatched) == ["notes.db", "later.db", postgres.replace("app@", "") + "/missing"]
    assert "plum-42" not in str(databases.unwatched)
    databases.close()


@on("wal", "postgres")
def test_the_rows_that_a_text_names_are_found(app):
    app.run("INSERT INTO users VALUES (2, 'Bo Li', NULL), (3, 'Li', 'chair'), (4, 'Cy', '')")
    [users] = app.databases.tables

    rows = app.databases.rows_named_in(users, ["name", "bio"], "it's bo li, 100% {sure}")

    assert [row["name"] for row in rows] == ["Bo Li", "Li"]


@on("wal", "postgres")
def test_foreign_keys_are_known_and_their_rows_are_found(app):
    app.run("CREATE TABLE pets (id INT PRIMARY KEY, keeper INT REFERENCES users)")
    app.run("INSERT INTO users VALUES (2, 'Bo', NULL), (3, 'Cy', NULL)")
    tables = {table.name: table for table in app.databases.tables}

    assert tables["pets"].foreign_keys == (("keeper", "users"),)
    assert [row["name"] for row in app.databases.rows_with_keys(tables["users"], ["3", "99"])] == ["Cy"]
