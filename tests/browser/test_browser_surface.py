"""What a page asks of the browser itself: permissions, the clipboard, printing, PDFs and frames without scripts."""

import base64
import threading

import pytest

from pagewitness.browser.page import tab
from pagewitness.core.conditions import parse_condition
from pagewitness.core.errors import BadInput
from pagewitness.replies.surface import describe_copy

OUT = "<p role=status id=out></p>"
PDF = b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\n%%EOF"


async def test_a_permission_is_told_until_it_is_granted(agent_with):
    agent = agent_with(own_browser=True)
    await agent.show(f"""{OUT}
        <button onclick="navigator.geolocation.getCurrentPosition(p => out.append(p.coords.latitude))">Near</button>
        <button onclick="navigator.mediaDevices.getUserMedia({{video: true}})
          .then(() => out.innerText = 'Live', () => 0)">Film</button>
        <button onclick="navigator.clipboard.writeText('a b').then(() => out.innerText = 'Copied')">Copy</button>""")

    asked = await agent.act({"click": "Near"}, {"click": "Film"})
    granted = await agent.act(
        {"emulate": "geolocation=48.2,16.37"},
        {"emulate": "permission=camera"},
        *({"click": "Near"}, {"expect": "48.2"}, {"click": "Film"}, {"expect": "Live"}),
        *({"click": "Copy"}, {"expect": "Copied"}),
    )
    taken_back = await agent.act({"emulate": "permission=off"}, {"click": "Film"}, {"click": "Near"})

    assert "emulate geolocation=" in asked
    assert "emulate permission=camera" in asked
    assert granted.startswith("OK")
    assert "not granted" not in granted
    assert "emulate permission=camera" in taken_back
    assert "emulate geolocation=" not in taken_back


def test_an_unknown_permission_is_refused_with_the_known_ones():
    assert parse_condition("permission=notifications, camera") == ("permission", "camera,notifications")
    with pytest.raises(BadInput) as refusal:
        parse_condition("permission=location")
    assert "geolocation=" in refusal.value.hint


async def test_what_is_copied_is_told_and_can_be_read(agent_with):
    agent = agent_with(own_browser=True)
    await agent.show("""<button onclick="navigator.clipboard.writeText('invite/7Q2')">Copy</button>
        <input id=old value="two words"><button onclick="old.select(); document.execCommand('copy')">Old</button>""")

    assert 'copied to the clipboard: "two words"' in await agent.act({"click": "Old"})
    assert 'copied to the clipboard: "invite/7Q2"' in await agent.act({"click": "Copy"})
    assert "invite/7Q2" in await agent.call("evaluate", function="navigator.clipboard.readText()")


async def test_a_session_does_not_read_what_another_copied(agent_with):
    one, other = agent_with(), agent_with()
    page = """<input id=note title=Note><button onclick="navigator.clipboard.writeText('invite/7')">Copy</button>"""
    await one.show(page)
    await other.show(page)
    await one.act({"click": "Copy"})

    assert await other.value_of("navigator.clipboard.readText()") == ""
    assert '= "invite/7"' in await one.act({"press": "Control+V", "into": "Note"})


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [("https://a.test/i/7", True), ("undefined", True), ("ada@a.test", True), ("Tr0ub4dor&3", False), ("4821", False)],
)
def test_a_copied_word_that_may_be_a_password_is_only_counted(text, is_shown):
    assert (text in describe_copy(text, len(text))) is is_shown


async def test_printing_is_told_and_ends(agent):
    await agent.show(f"{OUT}<button onclick=\"onafterprint = () => out.append('Done'); print()\">Paper</button>")

    reply = await agent.act({"click": "Paper"})

    assert "the page asks to print" in reply
    assert '"Done"' in reply


async def test_a_pdf_is_saved_and_proves_no_absence(agent_with, site):
    agent = agent_with(own_browser=True)
    site.route("/bill", PDF, type="application/pdf", headers={"content-disposition": 'inline; filename="May.pdf"'})
    await agent.show("""<a href=/bill>Invoice</a><form method=post action=/bill><button>Make</button></form>
        <button onclick="fetch('/bill').then(r => r.blob()).then(b => window.open(self.URL.createObjectURL(b)))">
        Blob</button><button onclick="view.src = '/bill'">Preview</button><iframe id=view></iframe>""")

    reply = await agent.act({"click": "Invoice"}, {"expect_download": "May.pdf"})
    absence = await agent.act({"expect_no": "Overdue", "timeout": 0})
    blob = await agent.act({"back": True}, {"click": "Blob"}, {"expect_download": "document.pdf"})
    preview = await agent.act({"click": "Preview"}, {"expect_download": "*", "timeout": 0})
    posted = await agent.act({"click": "Make"})

    assert reply.startswith("OK"), reply
    assert "shows a PDF document" in reply
    assert (agent.session.settings.output_folder / "downloads/May.pdf").read_bytes() == PDF
    assert absence.startswith("FAILED")
    assert "PDF" in absence
    assert blob.startswith("OK"), blob
    assert preview.startswith("FAILED")
    assert "a frame shows a PDF" in preview + posted
    assert "is not sent twice" in posted
    assert [each.method for each in site.requests_to("/bill")].count("POST") == 1


async def test_a_frame_that_may_not_run_scripts_is_used_without_errors(agent, site):
    inner = "<details><summary>More</summary>Friday</details><label>Note <input></label>"
    await agent.show(f"<iframe sandbox srcdoc='{inner}'></iframe>")

    reply = await agent.act({"click": "More"}, {"expect": "Friday"}, {"fill": "Note", "value": "Hi"})

    assert reply.startswith("OK"), reply
    assert (await agent.act({"expect_no": "Monday"})).startswith("OK")
    assert await agent.call("logs") == "No console messages."


async def test_a_script_that_a_sandbox_blocks_is_still_told(agent):
    await agent.show("<iframe sandbox srcdoc='<script>1</script>Hi'></iframe>")
    await agent.act({"expect": "Hi"})

    assert "Blocked script" in await agent.call("logs")


async def test_the_limit_on_frames_is_named(agent, monkeypatch):
    monkeypatch.setattr(tab, "MAX_FRAMES", 1)
    shown = await agent.show("<iframe srcdoc='One'></iframe><iframe srcdoc='<button>Two</button>'></iframe>")

    assert shown.count("past the limit") == 1
    for verb in ("click", "expect", "expect_no"):
        assert "first 1 frames are read, and the page has 2" in await agent.act({verb: "Two", "timeout": 0})


async def test_an_audit_is_ok_only_if_it_met_no_limit(agent):
    await agent.show("<button>Go</button>")
    assert await agent.call("audit", kind="layout") == "OK 0 layout faults at 1280 px"

    await agent.show("<button style='display:block;margin-bottom:1000px'>Go</button>" * 25)
    reply = await agent.call("audit", kind="layout")

    assert reply.startswith("0 layout faults")
    assert "past the first 20 screens" in reply


async def test_the_browsers_login_prompt_is_told_and_input_behind_it_fails(agent_with, site):
    agent, gate = agent_with(own_browser=True), threading.Event()
    site.route("/slow", gate=gate)
    for path in ("/private", "/page"):
        site.route(path, status=401, headers={"WWW-Authenticate": "Basic"})
    await agent.show("""<button onclick="fetch('/slow')">Wait</button><button onclick="fetch('/private')">Load</button>
        <script>keys = 0; addEventListener('keyup', () => keys++, true)</script>""")
    assert (await agent.act({"click": "Wait", "timeout": 0.2})).startswith("OK")
    assert await agent.value_of("() => keys") == 0
    gate.set()

    reply = await agent.act({"click": "Load"})

    assert reply.startswith("PROBLEM") and "GET /private -> the browser asks for an HTTP login" in reply
    for step in ({"click": "Wait"}, {"press": "Enter"}):
        assert "The page takes no input" in await agent.act(step)
    assert "Put the login into the address" in await agent.act({"open": f"{site.url}/page"})


async def test_a_request_may_have_any_method(agent, site):
    await agent.act({"mock": "MKCOL /books", "status": 201})
    await agent.show("""<button onclick="fetch('/books', {method: 'MKCOL'})">Make</button>""")

    assert (await agent.act({"click": "Make"}, {"expect_request": "MKCOL /books 201"})).startswith("OK")


async def test_a_login_in_an_address_answers_that_origin_and_leaves_the_address(agent, site):
    right = "Basic " + base64.b64encode(b"ada:plum@4242").decode()
    page = """<button onclick="fetch('/in').then((answer) => textContent = answer.status)">Load</button>"""
    asks = {"WWW-Authenticate": "Basic"}
    site.route(
        "/in",
        lambda got: page if got.headers.get("authorization") == right else (401, "No"),
        type="text/html",
        headers=asks,
    )
    address = site.url.replace("//", "//{}@") + "/in"

    assert "401" in await agent.act({"open": address.format("bo:wrong-4242")})
    reply = await agent.act({"open": address.format("ada:plum%404242")}, {"click": "Load"}, {"request": "/in"})

    assert reply.startswith("OK") and 'button "200"' in reply and "plum" not in reply
    assert "keeps the HTTP login" in await agent.act({"open": address.format("bo:other-4242")})
    assert (await agent.act({"request": f"{site.other_origin}/in", "status": 401})).startswith("OK")
