import threading

import pytest

LATER = {
    "timer": "setTimeout(show, 300)",
    "chain": "setTimeout(() => Promise.resolve().then(() => setTimeout(show, 100)), 100)",
    "fetch": "fetch('/api').then(r => r.text()).then(() => setTimeout(show, 100))",
    "xhr": "const x = new XMLHttpRequest(); x.onload = () => setTimeout(show, 50); x.open('GET', '/api'); x.send()",
    "import": "import('/module.js').then(show)",
    "script": "const s = document.createElement('script'); s.src = '/module.js'; s.onload = show; b.after(s)",
    "channel": "const c = new MessageChannel; c.port1.onmessage = () => setTimeout(show, 200); c.port2.postMessage(1)",
    "worker": "const w = new Worker('/worker.js'); w.onmessage = show; w.postMessage(1)",
    "database": "indexedDB.open('d').onsuccess = () => setTimeout(show, 100)",
    "transition": "out.ontransitionend = show; out.style.marginLeft = '50px'",
    "polling job": "let n = 0; const t = setInterval(() => { if (++n == 3) { clearInterval(t); show() } }, 100)",
}


@pytest.mark.parametrize("way", LATER)
async def test_an_outcome_that_comes_later_is_in_the_first_reply(agent, site, way):
    site.route("/api", "ok")
    site.route("/module.js", "")
    site.route("/worker.js", "onmessage = () => setTimeout(() => postMessage('x'), 200)")
    await agent.show(f"""<button id=b>Go</button><p id=out style="transition: margin .3s">Waiting</p>
        <script>const show = () => out.textContent = "Arrived"; b.onclick = () => {{ {LATER[way]} }}</script>""")

    assert '~ "Arrived"' in await agent.act({"click": "Go"})


async def test_a_debounce_is_awaited_between_the_steps_of_a_batch(agent):
    await agent.show("""<input aria-label=Note id=n><button onclick="out.textContent = 'Kept ' + kept">Save</button>
        <p id=out></p><script>let kept = "", t;
        n.oninput = () => { clearTimeout(t); t = setTimeout(() => kept = n.value, 400) }</script>""")

    assert '"Kept hello"' in await agent.act({"fill": "Note", "value": "hello"}, {"click": "Save"})


async def test_clocks_and_polls_are_neither_awaited_nor_shown(agent, site):
    site.route("/poll", "ok")
    await agent.show("""<p id=clock></p><div class=spinner role=progressbar>.</div><p id=out>Nothing</p>
        <button onclick="out.textContent = 'Done'">Go</button><script>let ticks = 0;
        setInterval(() => clock.textContent = `Up for ${++ticks} ticks`, 20);
        (function poll() { fetch('/poll?' + ticks).then(() => setTimeout(poll, 30)) })()</script>""")
    await agent.act({"expect_js": "ticks > 20"})

    lines = (await agent.act({"click": "Go"})).splitlines()

    assert lines[1:] == ['~ "Done"']


@pytest.mark.parametrize(
    ("tick", "is_named"),
    [
        ("caret.style.visibility = caret.style.visibility ? '' : 'hidden'", False),
        ("caret.style.width = ++n + 'px'", True),
    ],
)
async def test_a_drawn_caret_that_blinks_is_no_work_under_way(agent, tick, is_named):
    await agent.show(f"""<div id=caret></div><button onclick="n = 0; setInterval(() => {tick}, 300)">Edit</button>""")

    assert ("still running" in await agent.act({"click": "Edit"})) is is_named


@pytest.mark.parametrize("position", ["static", "fixed"])
async def test_a_pop_up_that_closes_did_not_come_and_go_but_what_it_brought_up_did(agent, position):
    await agent.show(f"""<div id=ask style="position: {position}; right: 0"><p>Sure to delete?</p>
        <button onclick="ask.className = 'leave'; setTimeout(() => {{ ask.hidden = true; done.hidden = false }}, 50);
        setTimeout(() => done.hidden = true, 200)">Yes</button></div><p id=done hidden>Deleted</p>""")

    reply = await agent.act({"click": "Yes"})

    assert [line for line in reply.splitlines() if "came and went" in line] == ['came and went: "Deleted"']


async def test_what_still_runs_at_the_limit_is_named_and_its_end_opens_the_next_reply(agent, site):
    site.route("POST /save", {"error": "full"}, status=500, gate=(gate := threading.Event()))
    await agent.show("""<button onclick="fetch('/save', {method: 'POST'}).then(() => out.textContent = 'Oops')">
        Save</button><p id=out></p>""")

    assert "still running: POST /save" in await agent.act({"click": "Save", "timeout": 0.2})

    gate.set()
    await agent.session.browser.current.page.wait_for_function("out.textContent")
    reply = await agent.act({"hover": "Save"})
    assert reply.startswith("PROBLEM")
    assert 'earlier: ! POST /save -> 500 {"error": "full"}' in reply
    assert 'earlier: + "Oops"' in reply


async def test_a_redirect_by_script_is_followed_and_a_toast_before_it_is_kept(agent, site):
    site.serve("<title>Next</title><h1>Arrived</h1>", "/next")
    await agent.show("""<div role=status id=s></div>
        <button onclick="s.textContent = 'Created'; setTimeout(() => location = '/next', 100)">Go</button>""")

    reply = await agent.act({"click": "Go"})

    assert 'came and went: status "Created"' in reply
    assert 'page "Next" /next\nheading "Arrived"' in reply


async def test_a_page_that_renders_from_a_request_is_read_when_it_is_filled(agent, site):
    site.route("/api", ["Ada"])

    reply = await agent.show("""<p id=out>Loading…</p>
        <script>fetch('/api').then(r => r.json()).then(d => setTimeout(() => out.textContent = d[0], 100))</script>""")

    assert reply.endswith('"Ada"')


async def test_a_navigation_that_never_arrives_is_named_and_can_be_left(agent, site):
    site.route("/stuck", gate=threading.Event())
    await agent.show("<a href=/stuck>Go</a>")

    assert "still running: the navigation to /stuck" in await agent.act({"click": "Go", "timeout": 0.2})
    assert '"Free"' in await agent.show("Free")


async def test_a_server_that_never_answers_fails_the_open(agent, site):
    site.route("/stuck", gate=threading.Event())

    assert "did not answer in 0.3 s" in await agent.act({"open": f"{site.url}/stuck", "timeout": 0.3})
    assert '"Free"' in await agent.show("Free")


async def test_a_click_that_does_nothing_says_so(agent):
    await agent.show("<button>Save</button>")

    assert (await agent.act({"click": "Save"})).endswith("\nno visible change")


async def test_a_shared_workers_script_is_not_left_running(agent, site):
    site.route("/shared.js", "")
    await agent.show("<button onclick=\"new SharedWorker('/shared.js')\">Go</button>")

    assert "still running" not in await agent.act({"click": "Go"})


async def test_a_target_is_awaited_while_the_apps_code_is_still_loading(agent_with, site):
    agent, gate = agent_with(timeout=0.3), threading.Event()
    site.route("/app.js", "document.body.innerHTML = '<h1>Ready</h1>'", type="text/javascript", gate=gate)
    site.route("/release", lambda _: gate.set() or "")
    await agent.show("Wait")
    await agent.value_of("() => { import('/app.js'); setTimeout(() => fetch('/release'), 1500) }")

    assert (await agent.act({"hover": "Ready"})).startswith("OK")


@pytest.mark.parametrize(("motion", "is_spinner"), [("animation: turn 1s infinite", True), ("", False)])
async def test_an_icon_is_a_spinner_only_if_it_moves(agent, motion, is_spinner):
    await agent.show(f"""<style>@keyframes turn {{ to {{ rotate: 1turn }} }}</style><h1>Orders</h1>
        <div class=base-loading><svg width=16 height=16 style="{motion}"><path d="M0 0h16v16z"/></svg></div>""")

    assert ("spinner" in await agent.act({"expect_no": "Overdue", "timeout": 0.2})) is is_spinner


async def test_webassembly_is_waited_for(agent, site):
    site.route("/empty.wasm", b"\0asm\1\0\0\0", type="application/wasm")
    await agent.show("""<button onclick="start()">Start</button><script>start = async () => {
        for (let n = 0; n < 5; n++) await WebAssembly.instantiateStreaming(fetch("/empty.wasm"));
        for (let n = 0; n < 50; n++) await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
        document.body.append("Ready");
        }</script>""")

    assert "Ready" in await agent.act({"click": "Start"})
