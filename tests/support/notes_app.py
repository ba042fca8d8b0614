"""A small app on a test's `site`, with its data in the project's SQLite file."""

import json
import smtplib
import sqlite3
from contextlib import closing

PAGE = """<form><label>Title <input name="title"></label>
<label>Priority <select name="priority"><option value="normal">Normal<option value="high">Very high</select></label>
<button value="/notes">Save</button> <button value="/find">Find</button> <button value="/invite">Invite</button></form>
<p role="status"></p><script>
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  const answer = await fetch(event.submitter.value, { method: "POST", body });
  document.querySelector("p").textContent = await answer.text();
};
</script>"""


class NotesApp:
    def __init__(self, site, project):
        self.file, self.drops_priority, self.mail_port = project / "app.db", False, 0
        self.sql("CREATE TABLE notes (id INTEGER PRIMARY KEY, title TEXT, priority TEXT DEFAULT 'normal')")
        self.sql("CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, seen INT)")
        self.sql("INSERT INTO users VALUES (1, 'Ada', 1800000000)")
        self.url = site.url + "/"
        site.route("/", self._page, type="text/html")
        site.route("POST /notes", self._save)
        site.route("POST /find", lambda request: self._visit() or "0 notes")
        site.route("POST /invite", self._invite)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.file)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(statement, values)

    def _visit(self):
        self.sql("UPDATE users SET seen = seen + 5")

    def _page(self, request):
        self._visit()
        return f"<!doctype html>{PAGE}"

    def _save(self, request):
        self._visit()
        note = json.loads(request.body)
        priority = "normal" if self.drops_priority else note["priority"]
        self.sql("INSERT INTO notes (title, priority) VALUES (?, ?)", note["title"], priority)
        return "Saved"

    def _invite(self, request):
        self.mail(json.loads(request.body)["title"])
        return "Sent"

    def mail(self, to):
        text = f"Subject: Join us\n\nYour code is 482913, or go to {self.url}?invitation=1."
        with smtplib.SMTP("127.0.0.1", self.mail_port, "localhost") as client:
            client.sendmail("app@example.test", to, text)
