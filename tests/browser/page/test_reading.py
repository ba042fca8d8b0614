import base64
import csv
import io
import re

import pytest
from PIL import Image

from doors import ref_in
from pagewitness.replies.budget import tokens

ROWS = "".join(f"<tr><td>User {n}<td>u{n}@example.test<td><button>Edit</button>" for n in range(2000))
TABLE = f"""<button onclick='d.showModal()'>Add</button><dialog id=d>Invite</dialog>
<table><tr><th>Name<th>Mail<th>{ROWS}</table>"""
CONTROLS = """
<button>Plain</button><button aria-label="Labelled">x</button>
<span id=l>Pointed</span><button aria-labelledby=l>y</button>
<button title=Titled style="width:20px;height:20px"></button><button><img alt=Pictured width=9 height=9> too</button>
<button><svg width=9 height=9><title>Drawn</title></svg></button><a href=#>A <b>bold</b> link</a>
<input type=submit><input type=button value=Valued><input type=image alt=Imaged width=9 height=9>
<label for=a>For label</label><input id=a><label>Wrapped <input type=email></label><input placeholder=Hinted>
<input type=search aria-label=Find><input type=number title=Count><input type=range aria-label=Level>
<label><input type=checkbox> Tick</label><label><input type=radio> Pick</label><textarea aria-label=Notes></textarea>
<label>Plan <select><option>Free</select></label><input list=o aria-label=Listed><datalist id=o></datalist>
<div role=switch aria-checked=false tabindex=0>Dark</div><div role=tablist><div role=tab>First</div></div>
<style>.more::after { content: " more" }</style><button class=more>Show</button>
<button>Seen<span aria-hidden=true> unseen</span></button><h2>Head <small>line</small></h2>
<div role=menu><div role=menuitem>Cut</div></div><button><div>Two</div><div>blocks</div></button>"""


async def test_roles_and_names_agree_with_playwrights_aria_snapshot(agent):
    reply = await agent.show(CONTROLS)
    snapshot = await agent.session.browser.current.page.locator("body").aria_snapshot()

    roles = "button|link|textbox|searchbox|spinbutton|slider|checkbox|radio|combobox|switch|tab|menuitem|heading"
    pattern = rf'\b({roles}) "([^"]*)"'
    assert len(re.findall(pattern, snapshot)) > 25
    assert re.findall(pattern, reply) == re.findall(pattern, snapshot)


async def test_unnamed_controls_and_twins_can_be_told_apart(agent):
    reply = await agent.show("""<ul><li><input type=checkbox> Milk
        <button class=destroy style="padding:9px"></button></ul>
        <div class=card><h3>Mug</h3><button>Buy</button></div><div class=card><h3>Cap</h3><button>Buy</button></div>""")

    assert 'listitem: checkbox "" [e1] "Milk" button "" [e2] hint=".destroy"' in reply
    assert 'heading "Cap" button "Buy" [e4]' in reply


async def test_a_big_table_is_cut_to_the_budget_and_the_rest_can_be_had(agent, home):
    reply = await agent.show(TABLE)
    assert tokens(reply) <= 1500
    assert '"User 0"' in reply
    assert re.search(r"… 1,9\d\d lines left out", reply)

    last = int(re.findall(r'"User (\d+)"', reply[: reply.index("…")])[-1])
    assert (await agent.call("look", more=True)).lstrip().startswith(f'row "User {last + 1}"')
    found = await agent.call("look", find="u1500@")
    assert found.startswith('row "User 1500"')
    assert (await agent.act({"click": ref_in(found, "Edit")})).startswith("OK")
    assert '"User 1500"' in await agent.call("look")
    await agent.call("look", format="table", file="users.csv")
    rows = list(csv.reader((home / "output" / "users.csv").read_text().splitlines()))
    assert (len(rows), rows[-1]) == (2001, ["User 1999", "u1999@example.test", "Edit"])


async def test_a_modal_over_a_big_table_is_the_whole_difference(agent):
    await agent.show(TABLE)

    assert (await agent.act({"click": "Add"})).splitlines()[1:] == ["+ dialog", '+  "Invite"']


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        ("l.children[1].remove()", ['- listitem "Bob" button "x"']),
        ("l.append(l.children[0])", ['~ listitem "Ada" button "x" [e1] moved']),
        ("l.children[2].firstChild.data = 'Cy '", ['~ listitem "Cy" button "x" [e5]']),
        ("history.pushState(0, '', '/next')", ['page "" /next']),
    ],
)
async def test_a_change_is_told_as_its_difference(agent, script, lines):
    items = "".join(f"<li>{name} <button>x</button>" for name in ("Ada", "Bob", "Eve"))
    await agent.show(f'<ul id=l>{items}</ul><button onclick="{script}">Go</button>')

    assert (await agent.act({"click": "Go"})).splitlines()[1:] == lines


async def test_look_finds_by_a_loose_description(agent):
    await agent.show("<h1>Shop</h1><input type=search placeholder=Search><a href=#>Help</a><button>Sign in</button>")

    for description, line in (
        ("login button", 'button "Sign in"'),
        ("搜索框", 'searchbox "Search"'),
        ("the help link", "link"),
    ):
        reply = await agent.call("look", find=description)
        assert reply.startswith(line)
        assert "\n" not in reply
    assert "Nothing matches" in await agent.call("look", find="checkout")
    await agent.act({"open": "about:blank"})
    assert "nothing was searched" in await agent.call("look", find="checkout")


async def test_look_scopes_and_gives_text_and_html(agent):
    await agent.show("<p>Outside</p><section aria-label=Cart><p>One <b>mug</b></p><script>1</script></section>")

    assert await agent.call("look", **{"in": 'region "Cart"', "format": "text"}) == '"One mug"'
    assert "<p>One <b>mug</b></p></section>" in await agent.call("look", **{"in": "Cart", "format": "html"})
    assert "Outside" not in await agent.call("look", **{"in": "Cart"})


async def test_inspect_gives_a_target_that_outlives_the_ref(agent):
    reply = await agent.show("""<table><tr><td>Ada<td><button>Edit</button>
        <tr><td>Bob<td><button disabled class=wide style="color:red;width:90px">Edit</button></table>
        <p id=h hidden>x""")

    data = (await agent.reply("inspect", target=re.findall(r"e\d+(?=\])", reply)[-1])).data

    assert (data["target"], data["in"], data["enabled"]) == ('button "Edit"', 'row "Bob"', False)
    assert (data["styles"]["color"], data["box"][2], data["attributes"]["class"]) == ("rgb(255, 0, 0)", 90, "wide")
    assert (await agent.reply("inspect", target="css=#h")).data["visible"] is False


async def test_evaluate_takes_functions_expressions_and_statements(agent):
    await agent.show("<title>T</title><button id=b>Go</button>")

    for script in ("() => document.title", "document.title;", "const t = document.title; return t", "async () => 'T'"):
        assert await agent.call("evaluate", function=script) == '"T"'
    assert await agent.call("evaluate", function="(e) => e.id", target="Go") == '"b"'
    assert await agent.value_of("() => { const a = {n: 1n, b}; a.a = a; return a }") == {
        "n": "1",
        "b": '<button id="b">',
        "a": "[circular]",
    }
    assert "FAILED The script failed: ReferenceError" in await agent.call("evaluate", function="missing")
    assert "FAILED The script failed: SyntaxError" in await agent.call("evaluate", function="() => {")


async def test_screenshots_show_what_was_asked_within_a_models_limits(agent):
    await agent.show(
        "<body style='margin:0;height:9000px'><button style='all:unset;display:block;"
        "margin-top:3000px;width:50px;height:30px;background:red' aria-label=Red></button>"
    )

    async def picture(**options):
        return Image.open(
            io.BytesIO(base64.b64decode((await agent.reply("screenshot", **options)).images[0]["base64"]))
        ).convert("RGB")

    assert (await picture()).size == (1280, 720)
    assert max((await picture(full_page=True)).size) == 2000
    assert (await picture(target="Red")).getcolors() == [(1500, (255, 0, 0))]
    assert len((await picture(target="Red", marks=True)).getcolors()) > 1


async def test_text_in_the_colour_of_its_background_is_left_out(agent):
    reply = await agent.show("""<p style="color:#fff">Unseen one</p>
        <div style="background:#123"><p style="color:#123">Unseen two</p><p style="color:#fff">On dark</p></div>
        <div style="position:relative"><canvas></canvas><p style="position:absolute;top:0;color:#fff">On a photo""")

    assert re.findall(r'"((?:Unseen|On) .*)"', reply) == ["On dark", "On a photo"]


async def test_the_end_of_a_long_text_is_shown_and_watched(agent):
    reply = await agent.show(f"""<p id=p>{"word " * 200}first</p><textarea id=t aria-label=Log>{"x" * 900}</textarea>
        <button onclick="p.append(' second')">Text</button><button onclick="t.value += 'y'">Value</button>""")

    assert 'word first"' in reply
    assert 'first second"' in await agent.act({"click": "Text"})
    assert '~ textbox "Log"' in await agent.act({"click": "Value"})
