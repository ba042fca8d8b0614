"""That each part of a change needs evidence, and what counts as such."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pagewitness.review.change.git import Repository
from pagewitness.review.gate.answer import answer
from review.projects import commit, edit, write

PAGE = """<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<link rel="stylesheet" href="app.css">
<h1>Orders</h1>
<p class="count"></p>
<label>Name <input id="pet"></label> <label>Breed <input id="breed"></label>
<button id="add">Add</button> <button id="help">Help</button>
<p id="tip" hidden>Type a name</p>
<ul></ul>
<script src="app.js"></script>"""
SCRIPT = """function count(orders) {
  const size = orders.length;
  return size + " orders";
}
fetch("/pets").then((answer) => answer.json()).then((pets) => {
  document.querySelector(".count").textContent = count(pets);
  document.querySelector("ul").innerHTML = pets.map((one) => `<li>${one}</li>`).join("");
});
add.onclick = () => {
  fetch("/pets", { method: "POST", body: JSON.stringify({ name: pet.value }) });
};
help.onclick = () => {
  console.log("help");
  tip.hidden = false;
};
"""
OPEN, HEADING, COUNT = {"open": "/"}, {"expect": 'heading "Orders"'}, {"expect": "0 orders"}
HELP, TIP = {"click": "Help"}, {"expect": "Type a name"}


@pytest.fixture
def script(project, site):
    commit(project, {"index.html": PAGE, "app.js": SCRIPT, "app.css": ".count {\n  color: navy;\n}\n"})
    for path, name in (("/", "index.html"), ("/app.js", "app.js"), ("/app.css", "app.css")):
        site.route(path, lambda _, name=name: (project / name).read_text(), type="text/html" * (path == "/"))
    site.route("/pets", "[]")
    return project / "app.js"


@pytest.fixture
def left_after(agent, review):
    """Takes steps, and gives each place that still has no evidence, with why."""

    async def left(*steps):
        assert (await agent.act(*steps)).startswith("OK")
        return {one["where"]: one["why"] for one in (await review("status")).data["unproven"]}

    return left


async def test_a_refactoring_needs_an_expectation_of_what_it_computes(review, left_after, script, site):
    edit(script, 'size + " orders"', "`${size} ${'orders'}`")
    await review("start", url=site.url)

    assert "no expectation afterwards has to do" in (await left_after(OPEN, HEADING, HELP, TIP))["app.js:3"]
    assert await left_after(OPEN, COUNT) == {}


async def test_data_that_the_server_sent_does_not_speak_for_a_script(review, left_after, script, site, project):
    site.route("/", PAGE.replace("<ul>", '<a href="/">Rex</a><ul>'), type="text/html")
    edit(script, 'size + " orders"', "`${size} ${'orders'}`")
    write(project, {"tests.py": "assert True\n"})
    await review("start", url=site.url)

    assert list(await left_after(OPEN, {"expect": 'link "Rex"'})) == ["app.js:3"]
    assert await left_after(COUNT) == {}
    assert "tests.py" not in (await review("status")).text


async def test_a_handler_needs_an_expectation_that_it_brought_about(review, left_after, script, site):
    edit(script, "tip.hidden = false;", 'tip.removeAttribute("hidden");')
    await review("start", url=site.url)

    assert "never ran" in (await left_after(OPEN, COUNT))["app.js:14"]
    assert "nothing was expected afterwards" in (await left_after(HELP))["app.js:14"]
    assert list(await left_after(HEADING, COUNT)) == ["app.js:14"]
    assert await left_after(TIP) == {}


async def test_what_held_before_a_handler_ran_shows_nothing_of_it(agent, review, left_after, script, site):
    edit(script, "tip.hidden = false;", 'tip.hidden = !tip.hidden; pet.type = "text";')
    await review("start", url=site.url)
    idle = [{"expect": "Breed"}, {"expect_no": "Zebra"}, {"expect_url": "/"}, {"expect_js": "true"}]
    idle += [{"expect": "Add", "state": "enabled"}, {"expect": "Breed", "value": ""}, {"expect": "button", "count": 2}]

    assert "no expectation afterwards has to do" in (await left_after(OPEN, HELP, *idle))["app.js:14"]
    assert await left_after(HELP, {"expect_no": "Type a name"}) == {}


async def test_a_false_expectation_is_named_and_not_said_to_be_missing(agent, review, script, site):
    edit(script, "tip.hidden = false;", "tip.hidden = true;")
    await review("start", url=site.url)
    await agent.act(OPEN, HELP, {**TIP, "timeout": 0})

    assert (await review("status")).data["unproven"][0]["why"].endswith("was false afterwards.")


async def test_data_at_load_speaks_only_for_a_function_that_ran_whole(review, left_after, script, site):
    edit(
        script,
        "  return size",
        "  const isOne = size === 1;\n  if (isOne) {\n    return '1 order';\n  }\n  return size",
    )
    await review("start", url=site.url)

    assert "ran only in part" in (await left_after(OPEN, COUNT))["app.js:3-5"]


async def test_lines_after_a_throw_have_not_run(agent, review, script, site):
    edit(script, 'console.log("help");\n  tip.hidden = false;', "window.helper.log();\n  tip.hidden = null;")
    await review("start", url=site.url)
    await agent.act(OPEN, HELP)
    assert (await review("status")).data["coverage"]["missed"] == ["app.js:14"]

    await agent.act({"expect_js": "Boolean(window.helper = console)"}, HELP)

    assert (await review("status")).data["coverage"]["missed"] == []


async def test_a_rule_in_a_media_query_asks_for_its_viewport(review, left_after, script, site):
    write(script.parent, {"app.css": "@media (max-width: 520px) {\n  .count {\n    color: red;\n  }\n}\n"})
    await review("start", url=site.url)

    (why,) = (await left_after(OPEN, COUNT)).values()

    assert "where `@media (max-width: 520px)` holds, as after `viewport 520x720`" in why
    assert await left_after({"viewport": "520x720"}, COUNT) == {}


@pytest.mark.parametrize(("test", "verdict"), [("true", "untested"), ("window.helped === 1", "passed")])
async def test_a_script_counts_if_a_replay_finds_it_false_before_the_action(agent, review, project, test, verdict):
    old = SCRIPT.replace('console.log("help");', "window.helped = 1;")
    commit(project, {"index.html": PAGE, "app.js": old, "app.css": "", "pets": "[]"})
    edit(project / "app.js", "window.helped = 1;", "self['help' + 'ed'] = 1;")
    await review("start")
    await agent.act(OPEN, HELP, {"expect_js": test})

    assert (await review("finish")).data["verdict"] == verdict


async def test_a_fix_that_keeps_the_page_as_it_was_is_shown_by_the_base(agent, review, project):
    commit(project, {"index.html": PAGE, "app.js": SCRIPT, "app.css": "", "pets": "[]"})
    edit(project / "app.js", '  console.log("help");', "  if (!pet.value) return;")
    await review("start")
    await agent.act(OPEN, HELP, {"expect_no": "Type a name"})

    assert (await review("finish")).data["verdict"] == "passed"


async def test_a_removed_line_needs_its_function_to_run(review, left_after, script, site):
    edit(script, '  console.log("help");\n', "")
    await review("start", url=site.url)

    assert "never ran" in (await left_after(OPEN, COUNT))["app.js:13"]
    assert await left_after(HELP, TIP) == {}


async def test_what_was_shown_before_an_edit_does_not_vouch_for_it(review, left_after, script, site):
    page = script.with_name("index.html")
    edit(page, "Type a name", "Type its name")
    await review("start", url=site.url)
    assert await left_after(OPEN, HELP, {"expect": "Type its name"}) == {}

    edit(page, '<p id="tip" hidden>', '<p id="top" hidden>')

    assert list(await left_after(OPEN, HEADING)) == ["index.html:7"]


async def test_data_must_be_loaded_as_it_is_now_and_a_test_may_be_written_later(review, left_after, script, site):
    data = commit(script.parent, {"pets": "[]"}) / "pets"
    site.route("/pets", lambda _: data.read_text())
    data.write_text('["Rex"]')
    await review("start", url=site.url)
    await left_after(OPEN, {"expect": "Rex"})
    write(script.parent, {"app.test.js": "test();"})
    assert (await review("status")).data["verdict"] == "passed"

    data.write_text('["Rex", "Tom"]')

    assert list(await left_after({"expect": "Rex"})) == ["pets"]


async def test_a_style_rule_needs_an_expectation_of_an_element_that_it_styles(review, left_after, script, site):
    edit(script.with_name("app.css"), "navy", "teal")
    await review("start", url=site.url)

    assert list(await left_after(OPEN, HEADING)) == ["app.css:2"]
    assert await left_after(COUNT) == {}


async def test_a_new_field_is_confirmed_by_its_own_value(review, left_after, script, site):
    edit(script, "name: pet.value", "name: pet.value, breed: breed.value")
    site.route("POST /pets", "{}")
    await review("start", url=site.url)
    await left_after(
        OPEN, {"fill": "Name", "value": "Biscuit"}, {"fill": "Breed", "value": "Whippet"}, {"click": "Add"}
    )
    site.route("/pets", '["Biscuit"]')

    assert 'breed "Whippet"' in (await left_after("reload", {"expect": "Biscuit"}))["app.js:10"]
    site.route("/pets", '["Whippet"]')
    assert await left_after("reload", {"expect": "Whippet"}) == {}


@pytest.mark.parametrize(("status", "verdict"), [(404, "failed"), (401, "passed")])
async def test_a_changed_line_that_asks_for_what_is_not_there_fails(agent, review, script, site, status, verdict):
    edit(script, 'console.log("help");', 'fetch("/tips");')
    site.route("/tips", "", status=status)
    await review("start", url=site.url)
    await agent.act(OPEN, HELP, TIP)

    assert (await review("status")).data["verdict"] == verdict


async def test_a_bundle_is_not_measured_until_it_names_its_map(review, agent, script, site):
    edit(script, "tip.hidden = false;", "tip.hidden = null;")
    bundle = f"// Built.\n{script.read_text()}"
    site.route("/", PAGE.replace("app.js", "all.js"), type="text/html")
    site.route("/all.js", bundle)
    await review("start", url=site.url)
    await agent.act(OPEN, HELP, TIP)
    unmapped = await review("status")
    lines = ";AAAA" + ";AACA" * SCRIPT.count("\n")
    site.route("/map", json.dumps({"version": 3, "sources": ["app.js"], "names": [], "mappings": lines}))
    site.route("/all.js", f"{bundle}// Again.", headers={"SourceMap": "/map"})
    await agent.act(OPEN, HELP, TIP)

    assert "app.js (all.js has no source map; build it with one)" in unmapped.text
    assert "Never ran" not in unmapped.text
    assert (await review("status")).data["coverage"] == {"changed": 1, "run": 1, "missed": []}


async def test_the_base_is_tried_unasked_when_nothing_else_ties_an_expectation(agent, review, project):
    commit(project, {"index.html": PAGE, "app.js": SCRIPT, "app.css": "", "pets": "[]"})
    write(project, {"app.js": SCRIPT + 'document.querySelector("[hidden]").hidden = false;\n'})
    await review("start")
    await agent.act(OPEN, TIP)

    so_far, done = await review("status"), await review("finish", save="tip")

    assert (so_far.data["verdict"], done.data["verdict"]) == ("untested", "passed"), done.text
    assert json.loads(Path(done.data["bundle"], "report.json").read_text())["review"]["shows_change"] is True
    assert "base_url" not in (project / "tip.check.yaml").read_text()  # Its server is gone.


async def test_a_waived_part_is_in_plain_sight_and_the_review_is_kept(agent, review, script, site, project):
    edit(script, "tip.hidden = false;", "tip.hidden = null;")
    edit(script, '"POST"', '"PUT"')
    write(project, {"README.md": "Pets", "tests/app.test.js": "test();"})
    await review("start", url=site.url)
    await agent.act(OPEN, HELP, TIP)

    refusals = [
        await agent.call("review", action="finish", skip="app.js:10"),
        await agent.call("review", action="finish", skip="ap.js", because="No API"),
    ]
    other_line = await review("status", skip="app.js:3", because="No API")
    done = await review("finish", skip="app.js:10", because="No API", save="checks/help")

    assert "go together" in refusals[0]
    assert "is no part of the change" in refusals[1]
    assert other_line.text.startswith("untested so far: 1 of 2 parts shown;")
    assert done.text.startswith("passed: 1 of 2 parts shown, 1 waived;")
    assert "Waived:\n  app.js:10: No API" in done.text
    assert "is unchanged, apart from the check" in done.text
    assert json.loads(Path(done.data["bundle"], "report.json").read_text())["review"]["unproven"] == []
    assert "expect: Type a name" in (project / "checks/help.check.yaml").read_text()
    repository = Repository.around(project)
    assert answer(repository, repository.base(None)).text.startswith(
        "OK a review passed on this content, with 1 waived"
    )


async def test_a_new_box_is_confirmed_by_its_state_after_a_load(review, left_after, script, site, project):
    edit(project / "index.html", "<ul>", '<label><input type="checkbox" id="tame" name="tame"> Tame</label>\n<ul>')
    edit(script, "name: pet.value", "name: pet.value, tame: tame.checked")
    site.route("POST /pets", "{}")
    await review("start", url=site.url)

    left = await left_after(OPEN, {"check": "Tame"}, {"click": "Add"}, "reload", {"expect": 'checkbox "Tame"'})
    assert any('tame "checked"' in why for why in left.values())
    site.route("/", (project / "index.html").read_text().replace('name="tame"', "checked"), type="text/html")
    left = await left_after("reload", {"expect": "Tame", "state": "checked"})
    assert not any("unconfirmed" in why for why in left.values())


async def test_a_field_that_is_bound_to_a_model_must_be_confirmed(review, left_after, script, site, project):
    edit(project / "index.html", "<ul>", '<input class="a" v-model="dog.name" oninput="pet.value = value">\n<ul>')
    site.route("POST /pets", "{}")
    await review("start", url=site.url)

    left = await left_after(OPEN, {"fill": "css=.a", "value": "Biscuit"}, {"click": "Add"}, COUNT)

    assert any('name "Biscuit"' in why for why in left.values())


async def test_a_new_branch_is_not_shown_by_its_condition(review, left_after, script, site):
    edit(script, "  return size", '  if (size > 1) {\n    return "many orders";\n  }\n  return size')
    await review("start", url=site.url)

    assert "never ran" in (await left_after(OPEN, COUNT))["app.js:3-4"]
    site.route("/pets", '["Rex", "Fido"]')
    assert await left_after(OPEN, {"expect": "many orders"}) == {}


async def test_a_write_that_left_no_row_is_not_shown_by_the_page_alone(review, left_after, script, site, project):
    with closing(sqlite3.connect(project / "app.db")) as database:
        database.execute("CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT)")
    commit(project, {".gitignore": "app.db"})
    edit(script, 'console.log("help");', 'fetch("/pets/1", { method: "DELETE" });')
    site.route("DELETE /pets/1", "{}")
    await review("start", url=site.url)

    assert "no row was written: DELETE /pets/1" in (await left_after(OPEN, HELP, TIP))["app.js:13"]
    assert "no row was written" in (await left_after("reload", COUNT))["app.js:13"]
    site.route("/pets", '["Rex"]')
    assert await left_after("reload", {"expect": "1 orders"}) == {}


async def test_a_new_order_is_shown_by_what_stands_first(agent, review, left_after, script, site):
    edit(script, 'console.log("help");', 'document.querySelector("ul").append(document.querySelector("li"));')
    site.route("/pets", '["Rex", "Fido"]')
    await review("start", url=site.url)

    assert "already so" not in await agent.act(OPEN, HELP, {"expect": "listitem", "nth": 1, "contains": "Fido"})
    assert await left_after("reload") == {}
