"""A page can be broken with no failed request and no uncaught exception."""

import threading

import pytest


@pytest.mark.parametrize(
    ("drawn", "start"), [("''", 'PROBLEM click link "Settings"'), ("'<canvas></canvas>'", "OK"), ("'Settings'", "OK")]
)
async def test_a_route_that_draws_nothing_is_a_problem(agent, drawn, start):
    await agent.show(f"""<div id=root><a href=/settings id=go>Settings</a></div><script>
        go.onclick = () => {{ history.pushState(0, '', go.href); root.innerHTML = {drawn}; return false }}</script>""")

    reply = await agent.act({"click": "Settings"})

    assert reply.startswith(start)
    assert ("! page: /settings is blank" in reply) == (start != "OK")


async def test_an_app_that_starts_late_is_not_called_blank_by_a_batch_that_waits_for_it(agent, site):
    url = site.serve("<div id=root></div><script>window.start = () => root.append('Ready')</script>")

    assert "is blank" in await agent.act({"open": url}, {"expect_js": "true"})
    assert (await agent.act({"open": url}, {"expect_js": "start() ?? true"})).startswith("OK")


async def test_an_app_whose_code_is_on_its_way_is_not_called_blank(agent, site):
    site.route("/part.js", "", type="text/javascript", gate=(gate := threading.Event()))
    url = site.serve("<div id=root></div><script>import('/part.js')</script>")

    reply = await agent.act({"open": url, "timeout": 1.5}, {"expect_js": "true"})
    gate.set()

    assert "is blank" not in reply and "still running: GET /part.js" in reply


@pytest.mark.parametrize("kind", ["module", "text/javascript"])
async def test_a_script_that_is_answered_with_html_is_a_problem(agent, site, kind):
    site.serve("<div id=root></div>", "/main.js")

    assert "! GET /main.js -> 200 with HTML, not a script" in await agent.show(
        f"Hi<script type={kind} src=/main.js></script>"
    )


async def test_a_script_that_only_has_the_wrong_type_is_not(agent, site):
    site.route("/main.js", "document.body.append('Ready')", type="text/html")

    assert (await agent.show("<body><script src=/main.js></script>")).startswith("OK")


@pytest.mark.parametrize(
    ("thrown", "drawn", "outcome"),
    [
        ("undefined.map()", "<h2>Something went wrong</h2>", "PROBLEM"),
        ("throw new Error('No price')", "<h2>Something went wrong</h2>", "PROBLEM"),
        ("undefined.map()", "", "PROBLEM"),
        ("throw new Error('Analytics is off')", "<h2>Order 7</h2>", "OK"),
        ("window.analytics.track()", "<h2>Order 7</h2>", "OK"),
    ],
)
async def test_an_error_that_is_caught_and_logged_is_a_problem_if_it_broke_the_page(agent, thrown, drawn, outcome):
    await agent.show(f"""<h1>Shop</h1><div id=root><button id=go>Details</button></div><script>go.onclick = () => {{
        try {{ {thrown} }} catch (error) {{ console.error(error); root.innerHTML = '{drawn}' }} }}</script>""")

    reply = await agent.act({"click": "Details"})

    assert reply.startswith(outcome), reply
    assert ("(caught and logged)" in reply) == (outcome == "PROBLEM")


async def test_an_image_that_is_answered_with_html_is_a_problem(agent, site):
    site.serve("<div id=root></div>", "/a.png")
    site.route("/pixel", "", type="text/html")

    assert "! GET /a.png -> 200 with HTML, not an image" in await agent.show("Hi<img src=/a.png alt=Ada>")
    assert (await agent.show("Hi<img src=/pixel alt=''>")).startswith("OK")


async def test_a_read_that_is_sent_over_and_over_is_told(agent, site, monkeypatch):
    monkeypatch.setattr("pagewitness.rules.floods.FLOOD_SECONDS", 600)
    site.route("/orders", "[]")
    await agent.show("<button onclick=\"for (let n = 0; n < 25; n++) fetch('/orders')\">Show</button>")

    assert "GET /orders was sent 20 times or more" in await agent.act({"click": "Show"})


async def test_a_number_that_could_not_be_worked_out_is_a_warning(agent):
    await agent.show('<button onclick="sum.textContent = `Total: $${2 * this.price}`">Add</button><h2 id=sum></h2>')

    assert (await agent.act({"click": "Add"})).startswith('OK click button "Add"\n? page: it now says "Total: $NaN"')


async def test_json_that_a_browser_cannot_parse_is_told(agent, site):
    site.route("/report", '{"mean": NaN}', type="application/json")
    await agent.show("<button onclick=\"fetch('/report').then((one) => one.json()).catch(() => {})\">Run</button>")

    assert "? GET /report -> 200 with what looks like JSON" in await agent.act({"click": "Run"})
