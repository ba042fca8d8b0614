"""Look-alikes that have some of the recorded effects."""

import json

import pytest

pytestmark = pytest.mark.anyio

SCRIPT = """<p role=status></p><script>
const send = async (path, more) => {
  await fetch(path, {method: "POST", ...more});
  document.querySelector("[role=status]").textContent = "Done";
};
</script>"""


@pytest.fixture
def heal(site, write, replay):
    """Records a click and more steps on one page, and heals them on another."""

    async def heal(before, after, name, *steps):
        for path in ("/save", "/other"):
            site.route(f"POST {path}", {})
        site.serve(before + SCRIPT, "/form")
        write(a=json.dumps({"steps": [{"open": "/form"}, {"click": f'button "{name}"', "timeout": 0}, *steps]}))
        assert (await replay(record=True)).verdict == "passed"
        site.serve(after + SCRIPT, "/form")
        site.received.clear()
        return (await replay(heal=True)).checks[0]

    return heal


DONE = {"expect": "Done", "timeout": 1}
ASKS = """<button onclick="ask.showModal()">{}</button>
<dialog id=ask><h2>Are you sure?</h2><button onclick="ask.close(); send('{}')">Confirm</button></dialog>"""
CONFIRMS = """<button onclick="confirm('Sure?') && send('{1}')">{0}</button>"""


@pytest.mark.parametrize(("page", "answer"), [(ASKS, {"click": "Confirm"}), (CONFIRMS, {"dialog": "accept"})])
@pytest.mark.parametrize(("path", "verdict"), [("/save", "passed"), ("/other", "failed")])
async def test_a_write_behind_a_shared_question_is_held_to_the_recording(heal, site, page, answer, path, verdict):
    before, after = page.format("Reboot server", "/save"), page.format("Rebuild server", path)

    assert (await heal(before, after, "Reboot server", answer, DONE)).verdict == verdict
    assert not site.requests_to("/other")


def mutation(name):
    return f"'/save', {{body: JSON.stringify({{query: 'mutation {{ {name} {{ id }} }}'}})}}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (mutation("ship"), mutation("split")),
        ("'/save?action=ship'", "'/save?action=split'"),
        ("'/save'", "'/other', {keepalive: true}"),
    ],
)
async def test_another_write_is_held_back_however_it_is_sent(heal, site, before, after):
    page = """<button onclick="send({1})">{0}</button>"""

    result = await heal(page.format("Ship order", before), page.format("Split order", after), "Ship order", DONE)

    assert "held back" in result.failing_step.hint
    assert not [request for request in site.received if request.method == "POST"]


@pytest.mark.parametrize(
    ("item", "before", "after"),
    [
        ("<li>{}", "Ada Lovelace", "Ada Byron"),
        ("<div class=card>{}</div>", "Q3 report", "Q3 report (copy)"),
        ("<tr><td>{}<td>Active", "Acme", "Acme Holdings"),
    ],
)
async def test_one_record_is_not_taken_for_another_reworded(heal, item, before, after):
    def page(name):
        items = "".join(
            item.format(f"<button onclick='panel.hidden = false'>{each}</button>") for each in ("Zed", name)
        )
        holder = "table" if "<tr>" in item else "ul"
        return f"<{holder}>{items}</{holder}><div id=panel hidden><h2>Details</h2></div>"

    result = await heal(page(before), page(after), before, {"expect": "Details"})

    assert (result.verdict, result.healed) == ("failed", [])


async def test_a_key_that_a_click_brings_up_stays_out_of_the_lock_file(heal, project):
    page = "<button onclick='key.hidden = false'>Show key</button>"
    page += "<div id=key hidden><h2>Your key</h2><button>maple-otter-quartz-violin</button></div>"

    await heal(page, page, "Show key", {"expect": "Your key"})

    lock = (project / "a.lock.json").read_text()
    assert json.loads(lock)["steps"][1]["effects"] == {"shown": ["Your key"]}
    assert "otter" not in lock


ADDS = """<button onclick="box.showModal()">{}</button><dialog id=box><h2>New user</h2>
<button onclick="box.close(); {}">Create</button></dialog>"""
POSTS = "send('/save', {{body: JSON.stringify({{role: '{}', at: Date.now(), id: crypto.randomUUID()}})}})"


@pytest.mark.parametrize(
    ("name", "role", "verdict"), [("Add a new user", "member", "passed"), ("Add admin user", "admin", "failed")]
)
async def test_a_write_with_other_data_is_held_back(heal, site, name, role, verdict):
    before, after = ADDS.format("Add user", POSTS.format("member")), ADDS.format(name, POSTS.format(role))

    check = await heal(before, after, "Add user", {"click": "Create"}, DONE)

    assert (check.verdict, len(site.requests_to("/save"))) == (verdict, verdict == "passed")
    assert ('`role` "admin", where the recording has "member"' in check.reason) is (verdict == "failed")


async def test_other_data_that_goes_out_after_the_last_step_fails_the_check(heal):
    def page(name, role):
        return ADDS.format(
            name, f"document.querySelector('p').append('Done'); setTimeout(() => {POSTS.format(role)}, 1200)"
        )

    check = await heal(
        page("Add user", "member"), page("Add admin user", "admin"), "Add user", {"click": "Create"}, DONE
    )

    assert check.verdict == "failed" and '`role` "admin"' in check.reason


async def test_a_look_alike_that_sends_the_write_twice_fails(heal):
    once = """<button onclick="send('/save')">Pay now</button>"""
    twice = """<button onclick="send('/save').then(() => send('/save'))">Pay it now</button>"""

    check = await heal(once, twice, "Pay now", DONE)

    assert check.verdict == "failed"
    assert "POST /save more than once" in check.reason


async def test_words_that_were_a_whole_name_do_not_press_a_longer_one(site, write, replay):
    site.serve("<button>Add task</button>", "/form")
    write(a="steps: [open: /form, {click: Add task, timeout: 0}, expect_url: /form]")
    assert [(await replay(record=True)).verdict, (await replay()).verdict] == ["passed", "passed"]

    site.serve("<button>Add task as draft</button>", "/form")

    assert (await replay()).verdict == "failed"


SENDS = """<button onclick="send('{1}')">{0}</button>"""


@pytest.mark.parametrize(("page", "steps"), [(SENDS, [DONE]), (ASKS, [{"click": "Confirm"}, DONE])])
@pytest.mark.parametrize(("task", "verdict"), [(7, "passed"), (8, "failed")])
async def test_a_write_for_another_record_is_held_back(heal, site, page, steps, task, verdict):
    site.route("POST /tasks/7/done", {})
    site.route("POST /tasks/8/done", {})
    before, after = (
        page.format("Finish task", "/tasks/7/done"),
        page.format("Finish the whole task", f"/tasks/{task}/done"),
    )

    check = await heal(before, after, "Finish task", *steps)

    assert (check.verdict, site.requests_to("/tasks/8/done")) == (verdict, [])


@pytest.mark.parametrize(("order", "verdict"), [(7, "passed"), (8, "failed")])
async def test_a_button_must_lead_to_the_recorded_record(heal, site, order, verdict):
    page = """<button onclick="location = '/orders/{1}'">{0}</button>"""
    site.serve("<h1>Order</h1>", "/orders/7")
    site.serve("<h1>Order</h1>", "/orders/8")

    check = await heal(
        page.format("Open order", 7), page.format("Open order page", order), "Open order", {"expect": "Order"}
    )

    assert check.verdict == verdict


async def test_a_record_that_the_check_made_may_have_a_new_id(site, write, replay):
    page = """<button onclick="send('/save')">Add</button><ul>
<li>Milk <button onclick="send('/tasks/{1}/done')">{0}</button><li>Tea</ul>"""
    for path in ("/save", "/tasks/7/done", "/tasks/8/done"):
        site.route(f"POST {path}", {})
    site.serve(page.format("Finish task", 7) + SCRIPT, "/form")
    steps = [{"open": "/form"}, {"click": "Add"}, {"click": 'button "Finish task"', "timeout": 0}]
    write(a=json.dumps({"steps": [*steps, {"expect_request": "POST /tasks/*/done"}]}))
    assert (await replay(record=True)).verdict == "passed"
    site.serve(page.format("Finish the whole task", 8) + SCRIPT, "/form")

    check = (await replay(heal=True)).checks[0]

    assert (check.verdict, len(check.healed)) == ("passed", 1), check.reason
