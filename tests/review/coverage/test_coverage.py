"""That a changed line counts as run exactly when it ran, however the browser came by its code."""

import json
import re

import pytest

from pagewitness.review.reviewer import Reviewer
from review.projects import commit, edit

PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><h1>Notes</h1>
<label>Note <input></label> <button>Save</button> <a href="/?next">Next</a> <p role="status"></p>
<script src="app.js"></script>"""
SCRIPT = """// 🍐
const [field, status] = document.querySelectorAll("input, p");
document.querySelector("button").onclick = () => {
  if (field.value) {
    status.textContent = "Saved";
  }
};
""" + "".join(f"function unused{number}() {{}}\n" for number in range(100))  # Small scripts are never cached.
OPEN, HEADING, RELOAD = {"open": "/"}, {"expect": 'heading "Notes"'}, {"reload": True}
SAVE_NOTHING, SAVE = [{"click": "Save"}], [{"fill": "Note", "value": "milk"}, {"click": "Save"}]
RAN, MISSED = {"changed": 1, "run": 1, "missed": []}, {"changed": 1, "run": 0, "missed": ["app.js:5"]}
LOST = "Coverage missed"


@pytest.fixture
def script(project, site):
    commit(project, {"index.html": PAGE, "app.js": SCRIPT})
    site.route("/", lambda _: (project / "index.html").read_text(), type="text/html")
    site.route("/app.js", lambda _: (project / "app.js").read_text())
    edit(project / "app.js", '"Saved"', '"Kept"')
    return project / "app.js"


async def covered(agent, site, *calls):
    """Each call's counts are taken before the next one, as they are while a model thinks."""
    replies = [await agent.reply("review", action="start", url=site.url)]
    for steps in calls:
        replies.append(steps() if callable(steps) else await agent.reply("act", steps=steps))
        await agent.session.feature(Reviewer).current.observer.recording.collect()
    done = await agent.reply("review", action="status")
    return done.data["coverage"], sum(LOST in reply.text for reply in (*replies, done) if reply)


@pytest.mark.parametrize(("framed", "coverage"), [("/", None), ("/empty", MISSED)])
async def test_code_in_a_cross_origin_frame_is_not_measured(agent, site, script, framed, coverage):
    site.route("/empty", "<h1>Notes</h1>", type="text/html")
    other = site.url.rstrip("/").replace("127.0.0.1", "localhost")
    site.route("/outer", f'<iframe src="{other}{framed}"></iframe>', type="text/html")

    assert (await covered(agent, site, [{"open": "/outer"}, HEADING]))[0] == coverage


async def test_a_branch_counts_when_a_later_call_takes_it(agent, site, script):
    assert await covered(agent, site, [OPEN, *SAVE_NOTHING], SAVE) == (RAN, 0)


@pytest.mark.parametrize(
    ("changes", "steps", "coverage"), [({}, SAVE, RAN), ({}, SAVE_NOTHING, MISSED), ({"profile": "mine"}, SAVE, RAN)]
)
async def test_a_cached_script_is_counted_after_many_loads(agent_with, site, script, changes, steps, coverage):
    site.route("/app.js", script.read_text(), headers={"cache-control": "max-age=600"})
    agent = agent_with(own_browser=bool(changes), **changes)
    await agent.act({"open": site.url}, RELOAD, RELOAD)

    assert await covered(agent, site, [OPEN, RELOAD, RELOAD, RELOAD], [RELOAD, *steps]) == (coverage, 0)


@pytest.mark.parametrize("leave", [{"click": "Next"}, RELOAD, "other site"])
async def test_what_ran_before_the_page_was_left_counts(agent, site, script, leave):
    leave = {"open": site.other_origin} if leave == "other site" else leave

    assert await covered(agent, site, [OPEN, *SAVE, leave]) == (RAN, 0)


async def test_a_handler_that_sends_the_page_to_another_site_counts(agent, site, script):
    edit(script, 'status.textContent = "Kept"', f'location.href = "{site.other_origin}"')

    assert await covered(agent, site, [OPEN, *SAVE]) == (RAN, 0)


async def test_a_script_that_leaves_an_untouched_page_for_another_site_counts(agent, site, script):
    site.route("/away", "<h1>Away</h1>", type="text/html")
    edit(script, 'status.textContent = "Kept"', f'location.href = "{site.other_origin}/away"')
    edit(
        script,
        "function unused0() {}",
        'onhashchange = () => (field.value = "milk") && document.querySelector("button").click();',
    )

    assert (await covered(agent, site, [OPEN], [{"open": "/#go"}, {"expect": "Away"}]))[0] == {
        "changed": 2,
        "run": 2,
        "missed": [],
    }


async def test_counts_that_left_with_a_page_are_missed_once_and_that_is_said(agent, site, script):
    site.route("/out", status=302, headers={"location": site.other_origin})
    edit(script, 'status.textContent = "Kept"', 'window.open("/out", "_self")')

    assert await covered(agent, site, [OPEN, *SAVE]) == (MISSED, 1)
    assert "were not counted" in await agent.call("review", action="status")
    assert "were not counted" in await agent.call("review", action="finish")
    assert await covered(agent, site, [OPEN, *SAVE], [OPEN, *SAVE]) == (RAN, 1)


@pytest.mark.parametrize(("steps", "coverage"), [(SAVE, RAN), (SAVE_NOTHING, MISSED)])
async def test_an_edit_of_the_same_length_must_run_again(agent, site, script, steps, coverage):
    def change():
        edit(script, '"Kept"', '"Done"')

    assert await covered(agent, site, [OPEN, *SAVE], change, [RELOAD, *steps]) == (coverage, 0)


async def test_code_that_is_given_to_eval_counts(agent, site, script):
    site.route("/app.js", f"eval({json.dumps(script.read_text() + '//# sourceURL=' + site.url + '/app.js?1')})")

    assert await covered(agent, site, [OPEN, *SAVE]) == (RAN, 0)


@pytest.mark.parametrize("twin", ["", "<script>{}</script>"])
async def test_a_script_inside_a_page_counts(agent, site, script, project, twin):
    code = script.read_text()
    script.write_text(SCRIPT)
    same_length = "/*" + "-" * (len(SCRIPT.encode("utf-16-le")) // 2 - 5) + "*/"
    page = PAGE.replace(' src="app.js">', f">{SCRIPT}") + twin.format(same_length)
    commit(project, {"index.html": page})
    (project / "index.html").write_text(page.replace(SCRIPT, code))

    assert await covered(agent, site, [OPEN, *SAVE]) == (RAN, 0)


async def test_a_module_that_awaits_counts(agent, site, script, project):
    commit(project, {"index.html": PAGE.replace("<script", '<script type="module"'), "app.js": SCRIPT + "await 0;\n"})
    edit(script, '"Saved"', '"Kept"')

    assert await covered(agent, site, [OPEN], [RELOAD, *SAVE]) == (RAN, 0)


async def test_a_pop_up_takes_nothing_from_the_page_that_opened_it(agent, site, script, project):
    commit(project, {"index.html": PAGE + "<button onclick=\"window.open('/help')\">Help</button>", "app.js": SCRIPT})
    edit(script, '"Saved"', '"Kept"')
    site.serve("<h1>Help</h1>", "/help")

    assert await covered(agent, site, [OPEN, {"click": "Help"}], [{"close_tab": "t2"}], SAVE) == (RAN, 0)


async def test_code_that_ran_in_a_pop_up_counts(agent, site, script, project):
    site.serve("<button onclick=\"window.open('/')\">Edit</button>", "/list")

    assert await covered(agent, site, [{"open": "/list"}, {"click": "Edit"}], [{"switch_tab": "t2"}, *SAVE]) == (RAN, 0)


@pytest.mark.parametrize(("steps", "missed"), [(SAVE, []), (SAVE_NOTHING, ["index.html:11"])])
async def test_a_script_that_a_template_fills_in_is_measured_in_the_browser(agent, site, project, steps, missed):
    script = "<script>\n{% if debug %}\ndebug()\n{% endif %}\n" + SCRIPT.partition("function unused")[0] + "</script>"
    commit(project, {"index.html": PAGE.replace('<script src="app.js"></script>', script)})
    edit(project / "index.html", '"Saved"', '"Kept"')
    site.route("/", re.sub(r"(?s)\{%.*%\}", "", (project / "index.html").read_text()), type="text/html")

    assert (await covered(agent, site, [OPEN, *steps]))[0]["missed"] == missed
