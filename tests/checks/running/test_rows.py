"""A recorded step and a replayed one, each as SQL on a real database."""

import sqlite3
from contextlib import closing

import pytest

from pagewitness.app.data.watch import Databases
from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import Effects
from pagewitness.checks.format.row_effects import recorded_rows
from pagewitness.checks.running.rows.cells import other_cells
from pagewitness.checks.running.rows.comparison import Comparison
from pagewitness.checks.running.rows.extra import extra_rows
from pagewitness.checks.running.rows.missing import missing_rows
from pagewitness.core.facts import Sent
from pagewitness.core.rows import RowChange, Table
from pagewitness.rules.rows.links import referred_tables
from pagewitness.rules.rows.secrets import masked_row
from pagewitness.rules.rows.sent import Field
from pagewitness.rules.rows.tracing import NewRows, Tracer
from pagewitness.rules.secrets import Redactor

SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, email TEXT, rights INT, phone TEXT, password TEXT);
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, status TEXT, removed_at TEXT);
CREATE TABLE loans (id INTEGER PRIMARY KEY, name TEXT, period INT, fee REAL, created TEXT, user_id INT);
INSERT INTO loans VALUES (1, 'Old', 1, 1, '2020-01-01 10:00', 1);
CREATE TABLE shelves (id INTEGER PRIMARY KEY, name TEXT, public INT, position INT, owner INT REFERENCES users);
CREATE TABLE placed (id INTEGER PRIMARY KEY, book_id INT, shelf INT REFERENCES shelves);
CREATE TABLE notices (id INTEGER PRIMARY KEY, user_id INT, shelf INT REFERENCES shelves);
CREATE TABLE post_topics (linkid INT, nodeid INT);
CREATE TABLE posts (id INTEGER PRIMARY KEY, author INT, reader INT, retired INT);
CREATE TABLE jobs (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE mail_jobs (id INTEGER PRIMARY KEY, name TEXT, attempts INT);
INSERT INTO users VALUES (1, 'Ada', 'a@x.test', 479, '555 0199', 'x'), (2, 'Bo', 'b@x.test', 1, '', 'y');
INSERT INTO books VALUES (1, 'Dune', 'draft', NULL), (2, 'Emma', 'draft', NULL), (3, 'Ulysses', 'live', NULL);
ALTER TABLE books ADD notices_count INT DEFAULT 5;
INSERT INTO shelves VALUES (1, 'Old', 0, 0, 1);
"""
SHELF = "INSERT INTO shelves VALUES (NULL, 'Autumn {u}', %s, %s, %s);"
NEW_SHELF = SHELF % (0, 0, 1)
PLACE = "INSERT INTO placed VALUES (NULL, %s, %s);"
NOTICES = "INSERT INTO notices SELECT NULL, id, 2 FROM users;"
EMAIL = "UPDATE users SET email = '{u}@x.test' %s WHERE id = %s;"
PUBLISH = "UPDATE books SET status = '%s' WHERE id = 2;"
LOAN = "INSERT INTO loans VALUES (NULL, '%s', %s, %s, datetime(), %s);"
NEW_LOAN = LOAN % ("Autumn {u}", 5400, 2.5, 2)
HIDE = "UPDATE books SET status = 'hidden' WHERE id <= %s"
TOPIC = "INSERT INTO post_topics VALUES (%s, 1);"
POST = "INSERT INTO posts VALUES (1, %s, %s, 0);"
NOTICE = "INSERT INTO notices VALUES (1, 1, 1);"
TALLY = "UPDATE books SET notices_count = notices_count + %s WHERE id = 2;"
RENUMBERED = "UPDATE users SET id = id + 10;"


@pytest.fixture
def play(tmp_path):
    def play(unique, url, step, earlier="", data=""):
        """`data` is there before the session, and `earlier` is what its earlier steps did."""
        folder = tmp_path / unique
        folder.mkdir()
        general, redactor = Generaliser(Redactor()), Redactor()
        general.name_value(unique, "unique")
        databases = Databases(folder, folder / "home", ["app.db"])
        with closing(sqlite3.connect(folder / "app.db")) as app, closing(databases):
            app.execute("PRAGMA synchronous = OFF")
            app.executescript(SCHEMA + data)
            databases.find()
            databases.changes()
            app.executescript(earlier.format(u=unique))
            before = databases.changes()
            app.executescript(step.format(u=unique))
            rows = databases.changes()

            def mask(row):
                return masked_row(row, redactor)

            new = NewRows([*before, *rows], mask)
            body = f"email={unique}@x.test&name=Autumn+{unique}" + "&period=01:30&action=user_2" * (url == "/loans")
            sent = Sent("POST", f"http://localhost{url}", body.encode())
            return Tracer(databases, new, mask, [sent], "http://localhost/").trace(rows), new, general

    return play


@pytest.fixture
def differences(play):
    def differences(url, recorded, replayed, earlier="", data=""):
        traced, _, general = play("aaaa1111", url, recorded, earlier)
        lock = Effects(written=recorded_rows(traced, general)).model_dump_json(exclude_defaults=True)
        seen, new, general = play("bbbb2222", url, replayed, earlier, data)
        comparison = Comparison(Effects.model_validate_json(lock).written, seen, new, general, is_of_one=True)
        return [*missing_rows(comparison), *other_cells(comparison), *extra_rows(comparison)]

    return differences


@pytest.mark.parametrize(
    ("url", "earlier", "recorded", "replayed", "told"),
    [
        ("/shelves", "", NEW_SHELF, SHELF % (1, 0, 1), "shelves.public is 1, and was 0"),
        ("/shelves", "", NEW_SHELF, SHELF % (0, 0, 2), 'shelves.owner is #2 "Bo"'),
        ("/shelves", "", NEW_SHELF, SHELF % (0, 0, "NULL"), "shelves.owner is empty"),
        ("/shelves", "", NEW_SHELF, NEW_SHELF * 2, "inserted several rows of shelves"),
        ("/shelves", "", NEW_SHELF, "", "no row was inserted in shelves"),
        ("/jobs", "", "INSERT INTO jobs VALUES (1, 'Autumn {u}')", "", "no row was inserted in jobs"),
        ("/shelves", "", NEW_SHELF + NOTICES, NEW_SHELF, "no row was inserted in notices"),
        ("/add/1", NEW_SHELF, PLACE % (1, 2), PLACE % (2, 2), 'placed.book_id is #2 "Emma"'),
        ("/add/1", NEW_SHELF, PLACE % (1, 2), PLACE % (1, 1), 'placed.shelf is #1 "Old"'),
        ("/add/1/3", NEW_SHELF.replace("Autumn", "May") * 2, PLACE % (1, 3), PLACE % (1, 2), "placed.shelf is #2"),
        ("/posts", POST % (1, 1), TOPIC % 7 + TOPIC % 8, TOPIC % 7, "1 row inserted in post_topics"),
        ("/x?topics=7", POST % (1, 1), TOPIC % 7, TOPIC % 1, "post_topics.linkid is #1"),
        ("/posts", "", POST % (1, 1), POST % (2, 1), 'posts.author is #2 "Bo"'),
        ("/post1", POST % (1, 1), "UPDATE posts SET retired = 6", "", "no row was written in posts"),
        ("/book2", "", PUBLISH % "live", PUBLISH.replace("2", "1") % "live", 'it changed books #1 "Dune"'),
        ("/go/2", "", NOTICE + TALLY % 1, NOTICE, "books.notices_count did not move by +1 with notices"),
        ("/go/2", "", NOTICE + TALLY % 1, NOTICE + TALLY % -1, "did not move by +1"),
        ("/add/1/3", NEW_SHELF, PLACE % (1, 2) + PLACE % (3, 2), PLACE % (1, 2), "fewer rows: 1 row inserted"),
        ("/me", "", EMAIL % ("", 1), EMAIL % (", rights = 477", 1), "users.rights went from 479 to 477"),
        ("/me", "", EMAIL % ("", 1), EMAIL % (", phone = ''", 1), 'users.phone went from "555 0199" to empty'),
        ("/me", "", EMAIL % ("", 1), EMAIL % (", password = 'z'", 1), "users.password went from"),
        ("/loans", "", NEW_LOAN, LOAN % ("Autumn {u}", 90, 2.5, 2), "loans.period is 90, and was another figure"),
        ("/loans", "", NEW_LOAN, LOAN % ("Autumn {u}", 5400, 25, 2), "loans.fee is 25.0"),
        ("/loans", "", NEW_LOAN, LOAN % ("Other", 5400, 2.5, 2), 'loans.name is "Other", and was what was sent'),
        ("/loans", "", NEW_LOAN * 2, LOAN % ("Autumn {u}", 5400, 2.5, 1) * 2, 'loans.user_id is #1 "Ada"'),
        ("/go/1", "", "UPDATE loans SET fee = 3", "UPDATE loans SET fee = 3, created = datetime()", "created went"),
        ("/hide?id=1&id=2", "", HIDE % 2, HIDE % 3, "changed rows of books that it did not name"),
        ("/me", "", EMAIL % ("", 1), EMAIL % ("", 2), 'it changed users #2 "Bo"'),
        ("/go/2", "", PUBLISH % "live", PUBLISH % "hidden", 'books.status is "hidden", and was live'),
        ("/go/2", "", "DELETE FROM books WHERE id = 2", "DELETE FROM books WHERE id = 3", 'deleted books #3 "Ulysses"'),
        ("/go/2", NEW_SHELF, "UPDATE shelves SET public = 1 WHERE id = 2", "", "no row was written in shelves"),
        ("/go/2", "", "UPDATE books SET removed_at = datetime() WHERE id = 2", PUBLISH % "x", "removed_at is empty"),
    ],
)
def test_a_fault_is_told(differences, url, earlier, recorded, replayed, told):
    assert told in " ".join(differences(url, recorded, replayed, earlier))


@pytest.mark.parametrize(
    ("url", "data", "recorded", "replayed"),
    [
        ("/shelves", "", NEW_SHELF, SHELF % (0, 1, 1)),
        ("/shelves", RENUMBERED, NEW_SHELF, SHELF % (0, 0, 11)),
        ("/shelves", "DELETE FROM users WHERE id = 2;", NEW_SHELF + NOTICES, NEW_SHELF + NOTICES),
        ("/loans", NEW_LOAN, NEW_LOAN, NEW_LOAN),
        ("/go/2", NOTICE, NOTICE + TALLY % 1, "DELETE FROM notices;" + TALLY % -1),
        ("/hide", "", HIDE % 2, HIDE % 3),
        ("/jobs", "", "INSERT INTO mail_jobs VALUES (1, 'Autumn {u}', 0)", ""),
        ("/add/1", PLACE % (1, 1), PLACE % (1, 1), ""),
        ("/me", "UPDATE users SET rights = 3;", EMAIL % (", rights = 479", 1), EMAIL % (", rights = 479", 1)),
        ("/me", RENUMBERED, EMAIL % ("", 1), EMAIL % ("", 11)),
        ("/go/2", PUBLISH % "live", PUBLISH % "live", PUBLISH % "draft"),
        ("/go/2", PUBLISH % "live", PUBLISH % "live", PUBLISH % "archived"),
    ],
)
def test_other_data_is_no_fault(differences, url, data, recorded, replayed):
    assert differences(url, recorded, replayed, data=data) == []


def test_the_id_of_a_chosen_option_may_differ(play):
    traced, _, general = play("aaaa1111", "/posts?reader=3", POST % (1, 3))
    recorded = recorded_rows(traced, general)

    for unique, stored, count in (("bbbb2222", 7, 0), ("cccc3333", 8, 1)):
        comparison = Comparison(recorded, *play(unique, "/posts?reader=7", POST % (1, stored)), is_of_one=True)
        assert len(list(other_cells(comparison))) == count


def test_a_new_records_id_is_left_open_where_an_address_joins_it_to_a_word():
    general = Generaliser(Redactor())
    general.note_new_rows([RowChange("_issue", "inserted", ("id",), after={"id": 4})])

    assert general.for_patterns().address("http://a.test/step4/issue4", "http://a.test/") == "/step4/issue*"


def test_a_column_refers_to_the_table_that_it_is_short_for_and_a_name_codes_no_id():
    tables = [Table(name, ("id", "repo_id"), ("id",)) for name in ("team_repo", "repository", "action")]

    assert referred_tables(tables[2], tables) == {"repo_id": tables[1]}
    assert not Field("branch", "patch-1").codes("1", "repo_id", "repository")
    assert Field("action", "assign_1").codes("1", "assigned_to_id")


def test_a_lock_has_none_of_the_rows_texts(play):
    traced, _, general = play("aaaa1111", "/me", EMAIL % ("", 1) + NEW_SHELF)

    lock = Effects(written=recorded_rows(traced, general)).model_dump_json()

    assert "phone" in lock and not [text for text in ("Ada", "555", "479", "x.test") if text in lock]
