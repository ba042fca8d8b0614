import io
import re

import pytest
from PIL import Image
from ruamel.yaml import YAML

import dialect_flows
from dialect_flows import Caller, ref, value_in
from doors import mcp_client
from pagewitness.handover.control import control_of


@pytest.fixture(scope="module")
async def call(dialect):
    async with dialect("playwright", "--headless", "--isolated", "--caps", "vision,pdf") as call:
        yield call


async def value(call, expression):
    return value_in(await call("browser_evaluate", function=f"() => {expression}"))


async def test_the_scripted_client_gets_its_outcomes_from_a_real_server(project, environment, site):
    (file := project / "logo.txt").write_text("logo")
    (project / "start.js").write_text("window.early = !document.body")
    (project / ".env").write_text('PIN="plum-4711"\n')
    flags = ("--headless", "--isolated", "--caps=vision", "--init-script", "start.js", "--user-agent", "Probe/1")
    async with mcp_client(project, environment, "--tools", "playwright", *flags, "--secrets", ".env") as client:
        call = Caller(client)
        assert await dialect_flows.playwright(call, dialect_flows.serve(site), file) == dialect_flows.EXPECTED
        assert "plum-4711" not in await call("browser_type", target="[name=note]", text="PIN")
        seen = await value(call, "[early, navigator.userAgent, document.forms[0].note.value.length]")

    assert seen == [True, "Probe/1", 9]


async def test_the_older_arguments_work_and_a_failed_save_is_reported(call, site):
    site.route("/save", status=500)
    page = await call("browser_navigate", url=site.serve("""<button onclick="fetch('/save')">Save</button>"""))

    reply = await call("browser_click", element="the save button", ref=ref(page, "Save"))

    assert reply.startswith('### Result\nPROBLEM click button "Save"') and "GET /save -> 500" in reply


async def test_a_snapshot_is_yaml_that_page_text_cannot_break(call, site):
    texts = ["- button: [ref=e1]", "a # b", "```", "12", "ends:"]
    html = "".join(f"<p>{text}</p>" for text in texts) + '<input type="password" aria-label="Pin" value="plum-4711">'
    reply = await call("browser_navigate", url=site.serve(html))

    tree = YAML(typ="safe").load(re.search(r"```yaml\n(.*)\n```", reply, re.DOTALL)[1])

    assert [text for node in tree for text in node.values()] == [*texts, "•••"]


async def test_a_long_page_is_cut_but_keeps_its_controls_and_can_be_searched(call, site):
    entries = "".join(f"<p>Entry {number} {'word ' * 40}</p>" for number in range(600))
    await call("browser_navigate", url=site.serve(f"{entries}<ul><li>Last one <button>Done</button></ul>"))

    page = await call("browser_snapshot")
    await call("browser_snapshot", filename="all.yml")

    assert 'button "Done"' in page and "Entry 500" not in page and "more nodes" in page
    assert "Entry 500" in (call.folder / "all.yml").read_text()
    assert 'button "Done" [ref=' in await call("browser_find", regex="/last ONE/i")


async def test_raw_mouse_input_and_drops_reach_the_page(call, site):
    kinds = "['mousedown', 'mouseup', 'wheel', 'drop']"
    note = (
        "e.dataTransfer ? e.dataTransfer.files[0].name + e.dataTransfer.getData('text/plain') : e.deltaX ?? e.clientX"
    )
    script = f"seen = []; for (const kind of {kinds}) addEventListener(kind, (e) => seen.push([kind, {note}]))"
    html = (
        f'<button ondragover="return false" ondrop="return false">Zone</button><h1>Other</h1><script>{script}</script>'
    )
    page = await call("browser_navigate", url=site.serve(html))
    (call.folder / "a.txt").write_text("a")

    await call("browser_mouse_move_xy", x=200, y=200)
    await call("browser_mouse_down")
    await call("browser_mouse_move_xy", x=250, y=200)
    await call("browser_mouse_up")
    await call("browser_mouse_wheel", deltaX=-30, deltaY=0)
    await call("browser_mouse_drag_xy", startX=300, startY=200, endX=400, endY=200)
    await call("browser_drop", target=ref(page, "Zone"), paths=["a.txt"], data={"text/plain": "!"})

    presses = [["mousedown", 200], ["mouseup", 250], ["wheel", -30], ["mousedown", 300], ["mouseup", 400]]
    assert await value(call, "seen") == [*presses, ["drop", "a.txt!"]]
    assert "does not accept" in await call.fails("browser_drop", target=ref(page, "Other"), paths=["a.txt"])


async def test_files_are_written_in_the_format_asked_for_and_only_within_reach(call, site):
    await call("browser_navigate", url=site.serve("<h1>Print me</h1>"))

    await call("browser_take_screenshot", filename="page.webp")
    await call("browser_pdf_save", filename="page.pdf")

    assert Image.open(io.BytesIO((call.folder / "page.webp").read_bytes())).format == "WEBP"
    assert (call.folder / "page.pdf").read_bytes().startswith(b"%PDF")
    assert "outside the project" in await call.fails("browser_take_screenshot", filename="../page.png")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("browser_click", {}, "`target` is missing"),
        ("browser_click", {"targt": "e1"}, "Did you mean `target`"),
        ("browser_click", {"target": "button"}, "names no single element"),
        ("browser_click", {"target": "getByRole('button').evaluate('1')"}, "not a locator"),
        ("browser_resize", {"width": "wide", "height": 1}, "`width`"),
        ("browser_file_upload", {"paths": ["a"]}, "No file chooser is open"),
        ("browser_tabs", {"action": "select", "index": 9}, "names no tab"),
        ("browser_wait_for", {"textGone": "One", "time": 0.01}, "is still there"),
        ("browser_wait_for", {"text": "****", "time": 0.01}, "did not appear"),
        ("browser_find", {"regex": "("}, "not a regular expression"),
    ],
)
async def test_a_wrong_call_is_an_error_that_names_its_cause(call, site, tool, arguments, cause):
    await call("browser_navigate", url=site.serve("<button>One</button><button>Two</button>"))

    reply = await call.fails(tool, **arguments)

    assert reply.startswith("### Error") and cause in reply


async def test_the_policy_and_a_persons_control_hold_for_every_kind_of_input(dialect, site):
    async with dialect(
        "playwright", "--headless", "--isolated", "--caps=vision", disabled=["scripts", "click"]
    ) as call:
        offered = {tool.name for tool in call.translator.offered()}
        assert "browser_hover" in offered and not offered & {"browser_evaluate", "browser_click", "browser_mouse_down"}
        assert "switches off scripts" in await call.fails("browser_evaluate", function="() => 1")
        assert "switched off" in await call.fails("browser_mouse_down")

        await call("browser_navigate", url=site.serve("<h1>Held</h1>"))
        await control_of((await call.translator.host.place_of(None)).session).take()

        assert 'heading "Held"' in await call("browser_snapshot")
        assert "A person has control" in await call.fails("browser_mouse_wheel", deltaY=1)
        assert "A person has control" in await call.fails("browser_tabs", action="new")


async def test_a_snapshot_marks_each_selected_option(call, site):
    html = "<select multiple aria-label=Days><option>Mon<option selected>Tue<option selected>Wed</select>"

    reply = await call("browser_navigate", url=site.serve(html))

    assert re.findall(r'option "(\w+)" \[selected', reply) == ["Tue", "Wed"]
