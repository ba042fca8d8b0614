"""Failures that neither a status nor the console shows."""

import threading

import pytest
from tests.browser.logs.test_consequences import click, page, told
from websockets.sync.server import serve

from pagewitness.browser.actions.open_work import finish_writes


@pytest.fixture
def echo():
    """A socket that sends back what follows `say `, and is silent otherwise."""

    def talk(socket):
        for message in socket:
            if message.startswith("say "):
                socket.send(message[4:])

    with serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"<script>const s = new WebSocket('ws://127.0.0.1:{server.socket.getsockname()[1]}/io?EIO=4')</script>"


@pytest.mark.parametrize(
    ("question", "answer"),
    [('420["save"]', "430[]"), ('{"jsonrpc":"2.0","id":4,"method":"save"}', '{"jsonrpc":"2.0","id":4,"result":1}')],
)
async def test_a_question_on_a_socket_is_open_until_it_has_its_own_answer(agent, echo, question, answer):
    browser = agent.session.browser
    await agent.show(page(f"s.send(`{question}`); s.send('say 431[]')", echo))

    lines = told(await agent.act({"expect_js": "s.readyState == 1"}, {"click": "Save", "timeout": 0.3}))
    assert "/io (save)" in lines[-1], lines
    assert lines[-1].startswith("still running: ")
    assert len(browser.consequences.questions.open()) == 1

    await agent.value_of(f"s.send(`say {answer}`)")
    assert await finish_writes(browser, []) == []


@pytest.mark.parametrize(("last", "outcome"), [('44{"message":"not authorized"}', "PROBLEM"), ("40{}", "OK")])
async def test_a_claim_of_success_is_a_problem_while_the_socket_is_turned_away(agent, echo, last, outcome):
    start = f"""<script>let heard = 0; s.onmessage = () => heard++;
        s.onopen = () => (s.send('say 44{{"message":"not authorized"}}'), s.send(`say {last}`))</script>"""
    opened = await agent.show(page("out.textContent = 'Saved'", echo + start))
    opened += await agent.act({"expect_js": "heard == 2"})

    assert "? WebSocket" in opened
    assert (await agent.act({"click": "Save"})).startswith(outcome)


async def test_a_read_a_stream_and_a_store_tell_of_their_failures(agent, site):
    site.route("/job", {"id": 7, "status": "failed"})
    site.route("/fine", {"id": 7, "status": "done", "errors": []})
    site.route("/export", lambda _: iter(["data: 10%\n\n", "event: failed\ndata: disk full\n\n"]))
    site.route("/chat", lambda _: iter(['data: {"type":"text-start"}\n\n']))
    script = """await fetch('/job'); await fetch('/fine'); await (await post('/chat')).text();
        const feed = new EventSource('/export'); await new Promise((done) => (feed.onerror = done)); feed.close();
        const opening = indexedDB.open('notes'); opening.onupgradeneeded = () => opening.result.createObjectStore('n');
        opening.onsuccess = () => { const change = opening.result.transaction('n', 'readwrite');
          change.objectStore('n').add(1, 1); change.objectStore('n').add(2, 1).onerror = () => {};
          change.onabort = () => out.append('Over') }"""

    reply = await click(agent, script) + await agent.act({"expect": "Over"})

    assert '? GET /job -> 200 status: "failed"' in reply
    assert "/fine" not in reply
    assert "! POST /chat -> 200 with a stream that ended unfinished" in reply
    assert "! GET /export -> 200 with an error disk full" in reply
    assert "a write to IndexedDB failed" in reply


async def test_a_worker_that_a_click_starts_is_waited_for(agent, site):
    site.route("/worker.js", "setTimeout(() => postMessage('Counted'), 100)", type="text/javascript")

    reply = await click(agent, "new Worker('/worker.js').onmessage = ({data}) => out.append(data)")

    assert "Counted" in reply or "still running" in reply


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        (
            "b.outerHTML = '<div><h2>Oops!</h2><p>An unexpected error has occurred.</p></div>'",
            ["PROBLEM", '! page: it now says "Oops! An unexpected error has occurred."'],
        ),
        (
            "history.pushState(0, '', '/orders'); out.innerHTML = '<h2>Unexpected Application Error!</h2>'",
            ["PROBLEM", '! page: it now says "Unexpected Application Error!"'],
        ),
        (
            "history.pushState(0, '', '/help'); out.innerHTML = '<h2>Save: an unknown error</h2>'",
            ["OK", '? page: it now says "Save: an unknown error"'],
        ),
        ("out.append('Something went wrong')", ["OK", '? page: it now says "Something went wrong"']),
        ("b.outerHTML = '<ul><li><h2>Something went wrong at checkout</h2></li></ul>'", ["OK"]),
    ],
)
async def test_a_page_that_newly_says_that_something_broke_is_told(agent, script, lines):
    assert told(await click(agent, script)) == lines


async def test_a_piece_of_a_number_and_the_far_side_of_a_card_are_not_seen(agent):
    await agent.show("""<style>.card div { backface-visibility: hidden } .turned { transform: rotateY(180deg) }</style>
        <p>Balance <span>1</span><span>20</span><p><span>-</span><span><b>$5.00</b></span>
        <p><span>1</span><span>,</span><span>299</span><p><span>64</span><span>.50</span>
        <p>Pages 10-<b>30</b><p>$<span>7.00</span><p><span style="margin: 1em">8</span><span>9</span>
        <p role=status><span>48.2</span> <span>Live</span><p role=status>48.2 Stale</p>
        <div class=card><div>Question</div><div class=turned>Correct</div></div>
        <div class="card turned" style="transform-style: preserve-3d">
          <div>Front</div><div class=turned>Back</div></div>""")
    unseen = ("20", "$5.00", "299", "64", "Stale", "Correct", "Front")
    seen = ("Balance 120", "-$5.00", "1,299", "30", "7.00", "9", "Live", "Question", "Back")

    steps = [{"expect": each, "count": 0} for each in unseen] + [{"expect": each} for each in seen]
    reply = await agent.act(*steps)

    assert reply.startswith("OK"), reply


async def test_a_page_that_is_parsed_as_json_is_told_and_is_no_download(agent, site):
    site.route("/orders", "<!doctype html><title>App</title><div id=root></div>", type="text/html")
    script = "await fetch('/orders').then((answer) => answer.json()).catch(() => {})"
    await agent.show(page(script, "<a href=/orders download=orders.pdf>Export</a>"))

    told = await agent.act({"click": "Save"}, {"click": "Export"}, {"expect_download": "orders*", "timeout": 2})

    assert told.startswith("FAILED step 3 of 3")
    assert "holds the app's empty page" in told
    assert "? GET /orders -> 200 with the app's empty page, not JSON" in told


async def test_a_batch_tells_of_a_field_that_lost_its_value_and_of_a_press_that_did_nothing(agent):
    await agent.show("<input aria-label=Name onblur=\"value = ''\"><input aria-label=City><button>Save</button>")

    filled = await agent.act({"fill": "Name", "value": "Grace"}, {"fill": "City", "value": "Oslo"})
    pressed = await agent.act({"fill": "City", "value": "Bergen"}, {"click": "Save"})

    assert [line.split('"')[1] for line in filled.splitlines() if "has lost the value" in line] == ["Name"]
    assert pressed.splitlines()[-2:] == ['2. click button "Save"', "no visible change"]


@pytest.mark.parametrize(
    ("place", "fields", "told"),
    [
        ("/door?project=trip", "", "! POST /add -> 303 to the login page /door?project=trip"),
        ("/door", "", "> POST /add 303 to a login form at /door"),
        ("/door?project=trip", "<input type=password>", "> POST /add 303"),
    ],
)
async def test_a_form_that_ends_at_a_login_is_known_by_that_page(agent, site, place, fields, told):
    site.serve(f"<form><input aria-label=Project><input type=password aria-label=Code>{fields}</form>", "/door")
    site.route("POST /add", status=303, headers={"Location": place})
    await agent.show("<form method=post action=/add><button>Add</button></form>")

    assert told in (await agent.act({"click": "Add"})).splitlines()


@pytest.mark.parametrize(
    ("method", "markup", "is_told"),
    [
        ("post", '<div class="alert-danger">There was an error while sending</div>', True),
        ("get", '<div class="alert-danger">There was an error while sending</div>', False),
        ("post", '<div class="danger">This cannot be undone</div>', False),
        ("post", '<table><tr><td class="error">Last build has failed</table>', False),
    ],
)
async def test_an_error_on_the_page_that_answers_a_form_is_a_warning(agent, site, method, markup, is_told):
    site.serve(f"<h1>Invite</h1>{markup}", "/invite")
    await agent.show(f"<form method={method} action=/invite><button>Send</button></form>")

    assert ("? page: it now says" in await agent.act({"click": "Send"})) is is_told
