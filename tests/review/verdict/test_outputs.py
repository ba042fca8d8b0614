"""A new value, link or mail needs evidence of its own."""

import pytest

from pagewitness.core.facts import Exchange, Hit, StepRecord
from pagewitness.core.rows import Mail
from pagewitness.core.steps import parse_steps
from pagewitness.evidence.bundle.model import DiffLine
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.change.versions import Version
from pagewitness.review.coverage.measure import FileCoverage
from pagewitness.review.live.trail import Entry
from pagewitness.review.replay.results import Replayed, Trial
from pagewitness.review.verdict.judge import judge
from pagewitness.review.verdict.parts import Part
from pagewitness.review.verdict.seen import Seen
from review.projects import commit, write

HEADER, MAIL = {"expect": "Priority"}, {"expect_mail": "ada@example.test"}
CELLS = ["{{ task.rank }}", "<%= task.rank %>", "{task.rank}", "${task.rank}"]


def judged(line, *steps, path="list.html", before="", trials=(), ran=True):
    entries = []
    for number, step in enumerate(parse_steps([{"open": "/"}, *steps]), 1):
        url = f"http://app.test{step.subject if step.verb == 'open' else '/'}"
        record = StepRecord(number, step, url_before=url, url=url)
        record.hit = Hit("link", step.subject, "", "", "", None, {}) if step.verb in ("expect", "click") else None
        record.exchanges = [Exchange(number, "t1", "GET", url, "document", number, 200)] * (step.verb == "open")
        record.mails = [Mail("app@example.test", ("ada@example.test",), "Hi")] * (step.verb == "click")
        entries.append(Entry(record, number))
    file = ChangedFile(path, "modified", [DiffLine("removed", before), DiffLine("added", line, number=1)], line)
    kind = "function" if path.endswith(".py") else "markup"
    part = Part(path, kind, (1,), "", line, frozenset(one.number for one in entries if one.is_action))
    texts = {path: line, "app.py": '@app.get("/reports")'}
    return judge(
        Seen(
            entries,
            [file],
            {path: FileCoverage({1: ran})},
            Version(),
            texts=texts,
            parts=[part],
            replayed=Replayed(trials=list(trials)),
        )
    )


@pytest.mark.parametrize("cell", CELLS)
def test_a_header_does_not_speak_for_its_cells(cell):
    line = f"<th>Priority</th><td>{cell}</td>"

    assert "prints `task.rank`" in judged(line, HEADER).evidence.unproven[0].why
    assert judged(line, HEADER, {"expect": "High"}).verdict == "passed"


@pytest.mark.parametrize(("outcome", "verdict"), [("true", "untested"), ("false", "passed")])
def test_nor_does_a_cell_that_the_base_has_too(outcome, verdict):
    line, steps = "<th>Priority</th><td>{{ task.rank }}</td>", (HEADER, {"expect": "Ferns"})

    assert judged(line, *steps).needs_base
    assert judged(line, *steps, trials=[Trial(2, "false"), Trial(3, outcome)]).verdict == verdict


@pytest.mark.parametrize(
    ("markup", "before"),
    [
        ('{{ _("Low") }}', ""),
        ("{{ form.rank }}", ""),
        ('<i class="{{ rank }}">', ""),
        ("""<i <%- rank > 1 ? 'class="high"' : '' %>>""", ""),
        ("<td>{{ task.rank }}</td>", "<td>{{ task.order }}</td>"),
        ('<a href="/reports">', ""),
        ('<Row action="edit">', ""),
        ("style={{ width: size }}", ""),
        ('<a href="https://example.test/help">', ""),
        ("""<a href="{{ url_for('help') }}">""", ""),
    ],
)
def test_other_markup_needs_no_more(markup, before):
    assert judged(f"<th>Priority</th>{markup}", HEADER, before=before).verdict == "passed"


@pytest.mark.parametrize(("address", "visited"), [("/reprots", "/reprots"), ("/tasks/{{ t.id }}?tab=2", "/tasks/7")])
def test_a_new_address_must_be_reached(address, visited):
    line = f'<a href="{address}">Priority</a>'

    assert "was never reached" in judged(line, HEADER).evidence.unproven[0].why
    assert judged(line, HEADER, {"open": visited}).verdict == "passed"


@pytest.mark.parametrize(
    ("path", "line"), [("views.py", 'send(to, f"Your order {n} is on its way")'), ("mail/sent.html", "Order {{ n }}")]
)
def test_a_mails_arrival_does_not_speak_for_its_text(path, line):
    assert "wrote a mail" in judged(line, {"click": "Send"}, MAIL, path=path).evidence.unproven[0].why
    assert judged(line, {"click": "Send"}, {**MAIL, "contains": "order 7"}, path=path).verdict == "passed"


def test_a_page_that_printed_none_of_its_values_has_shown_none():
    assert "never printed" in judged("Priority <p>{{ m.body }}", HEADER, ran=False).evidence.unproven[0].why


def test_a_link_that_is_made_from_data_must_be_followed():
    line = """<a href="{{ url_for('tasks', rank=task.id) }}">Priority</a>"""

    assert "never followed" in judged(line, HEADER, {"click": "Home"}).evidence.unproven[0].why
    assert judged(line, HEADER, {"click": "Priority"}).verdict == "passed"


@pytest.mark.parametrize(
    ("cell", "average", "why"),
    [("high", "4", ""), ("", "4", 'the new column "Rank" empty'), ("high", "$NaN", 'showed "average: $nan"')],
)
async def test_what_the_page_shows_of_a_new_value_must_be_whole(agent, site, project, cell, average, why):
    page = "<table><tr><th>Name</th>{}</tr><tr><td>{{{{ name }}}}</td>{}</tr></table>{}"
    commit(project, {"index.html": page.format("", "", "")})
    new = page.format("<th>Rank</th>", "<td>{{ rank }}</td>", "<p>Average: {{ mean }}</p>")
    write(project, {"index.html": new})
    for name, value in {"name": "Ferns", "rank": cell, "mean": average}.items():
        new = new.replace(f"{{{{ {name} }}}}", value)
    site.serve(new, "/")
    await agent.call("review", action="start", url=site.url)
    await agent.act({"open": "/"}, {"expect": "Rank"}, {"expect": "Ferns"})

    reply = await agent.call("review", action="status")

    assert why in reply if why else reply.startswith("passed")
