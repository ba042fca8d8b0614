"""What an outline leaves out because it is said already, and what it tells that only the drawing shows."""

import re

import pytest

from doors import ref_in

NAV = "<nav>{}</nav><h1>{}</h1>"
LINKS = "".join(f"<a href=/{name}>{name}</a> " for name in ("Home", "Orders", "People", "Stock", "Admin"))
NESTED = """<button onclick="far.textContent = 'Changed far away'">Change</button><script>let count = 0;
const card = (depth) => `<section><h3>Card ${++count}</h3><p>Text <b>${count}</b></p><button>Open ${count}</button>` +
  (depth ? Array.from({length: 4}, () => card(depth - 1)).join("") : "") + "</section>";
document.write(card(5)); const far = document.querySelectorAll("p")[900]</script>"""


def body_of(reply):
    return [line for line in reply.splitlines()[1:] if not line.startswith("page ")]


async def test_navigation_is_not_repeated_unless_it_changed(agent):
    await agent.show(NAV.format(LINKS, "One"))

    current = LINKS.replace("href=/Stock", "href=/Stock aria-current=page")
    reply = await agent.show(NAV.format(current, "Two"))
    assert body_of(reply) == ["… navigation as before: 5 lines", ' link "Stock" [e6] current', 'heading "Two"']
    assert 'link "Orders"' in await agent.call("look")
    assert "as before" not in await agent.show(NAV.format(current.rpartition("<a ")[0], "Three"))


async def test_a_card_is_one_line_and_a_change_in_it_is_told_alone(agent):
    card = "<div><h3>{}</h3><p>In stock</p><button onclick='previousSibling.append(\"!\")'>Buy</button></div>"
    reply = await agent.show(card.format("Mug") + card.format("Cap"))

    assert body_of(reply)[1] == 'heading "Cap" "In stock" button "Buy" [e2]'
    assert body_of(await agent.act({"click": "e2"}))[0] == '~ "In stock!"'
    assert 'button "Buy" [e1] in "Mug In stock"' in await agent.call("look", find="Buy")


async def test_an_empty_region_is_listed_only_if_it_is_drawn(agent):
    reply = await agent.show("""<p>Board</p><section aria-label=Toasts><ol aria-label=List></ol></section>
        <section aria-label=Done style="height:50px;background:#eee"></section>""")

    assert body_of(reply) == ['"Board"', 'region "Done"']


async def test_a_control_is_not_told_as_changed_for_the_words_beside_it(agent):
    await agent.show("""<div><input><input aria-label=Word oninput="tip.textContent = 'Try ' + value">
        <span id=tip>Hints</span><button>m</button></div><div><span>Other</span><input><button>m</button></div>""")

    reply = await agent.act({"fill": "Word", "value": "plum"})

    assert body_of(reply) == ['~ textbox "Word" [e2] = "plum"', '~ "Try plum"']


async def test_a_long_list_of_options_is_cut_but_for_the_chosen_one(agent):
    options = "".join(f"<div role=option aria-selected={str(n == 50).lower()}>Zone {n}</div>" for n in range(84))
    zones = "".join(f"<option>Area {n}" for n in range(84))
    await agent.show(f"""<button onclick="l.hidden = false">Open</button><div id=l role=listbox hidden>{options}</div>
        <form aria-label=Trip><p>Where</p><input aria-label=Who><select aria-label=Area>{zones}</select></form>""")

    reply = await agent.act({"click": "Open"})

    assert re.findall(r"Zone (\d+)", reply) == [*map(str, range(10)), "50"]
    assert "73 more options" in reply
    assert "Zone 70" in await agent.call("look", find="Zone 70")
    assert "Area 70" not in await agent.call("look", **{"in": 'form "Trip"'})
    assert "Area 70" in await agent.call("look", **{"in": 'combobox "Area"'})


@pytest.mark.parametrize(
    ("html", "told", "untold"),
    [
        (
            """<style>li .x {display:none} li:hover .x {display:inline} .never {display:none}</style>
            <p style="height:99px"><ul><li>Milk <button class=x>Drop</button><button class=never>No</button>
            <li>Tea <button class=x>Drop</button></ul>""",
            ['"Milk" (on hover: button "Drop")\n"Tea"'],
            ['"No"'],
        ),
        (
            """<div style="display:flex;width:90px"><span style="overflow:hidden">Squeezed</span>
            <b style="flex:0 0 90px">Wide</b></div><div style="height:0;overflow:hidden">Folded</div>""",
            ['"Squeezed" clipped to nothing'],
            ["Folded"],
        ),
        (
            "<div><label>Town</label><div><input></div></div><div><input type=checkbox><span>Agree</span></div>",
            ['textbox "" [e1] beside "Town"', 'checkbox "" [e2] beside "Agree"'],
            [],
        ),
        (
            """<progress value=3 max=8></progress><div role=progressbar><div style="height:9px;width:25%"></div></div>
            <div><div style="height:9px;width:40%;background:red"></div></div><div><p style="width:77%">Text</div>""",
            ['progressbar = "3 of 8"', 'progressbar = "25%"', 'bar = "40%"'],
            ["77%"],
        ),
        (
            """<style>[data-text]::before {content:attr(data-text);display:block;height:0;visibility:hidden}
            .sold::after {content:"Sold out"} .dot::before {content:"•"}</style>
            <a href=#><span data-text=Issues>Issues</span></a><p class=sold>Mug<p class=dot>Cap<p><s>Tea</s>""",
            ['link "Issues" ', '"Mug"\n"Sold out"\n"Cap"\n"Tea" struck through'],
            ["•"],
        ),
    ],
)
async def test_what_only_the_drawing_shows_is_told(agent, html, told, untold):
    reply = await agent.show(html)

    assert [text for text in told if text not in reply] + [text for text in untold if text in reply] == [], reply


SECTION = "<div><h2>{}</h2><button>Go</button></div>"
DIALOG = "<dialog open><p>{}</p><button>Go</button></dialog>"
ROWS = "<table><tr><td>{}<td><button>Go</button><tr><td>{}<td><button>Go</button></table>"


@pytest.mark.parametrize(
    ("before", "after", "lasts"),
    [
        ("<button>History (0)</button>", "<button>History (3)</button>", True),
        ("<button>Pay $4.50</button>", "<button>Pay $12.00</button>", True),
        ("<button>Drop invoice 101</button>", "<button>Drop invoice 102</button>", False),
        ("<button>11</button>", "<button>12</button>", False),
        (SECTION.format("History (0)"), SECTION.format("History (3)"), True),
        (SECTION.format("Question 1 of 5"), SECTION.format("Question 2 of 5"), False),
        (DIALOG.format("1 item"), DIALOG.format("2 items"), True),
        (DIALOG.format("Pay $1?"), DIALOG.format("Pay $9?"), False),
        (ROWS.format("Mug<td>1<td>50%", "Cap<td>1<td>50%"), ROWS.format("Mug<td>3<td>75%", "Cap<td>1<td>25%"), True),
        (ROWS.format("Fee<td>1<td>$5", "Fee<td>2<td>$6"), ROWS.format("Fee<td>3<td>$7", "Fee<td>4<td>$8"), False),
        (ROWS.format("Ada<td>101<td>$5", "Bo<td>102<td>$6"), ROWS.format("Ada<td>103<td>$7", "Bo<td>104<td>$8"), False),
    ],
)
async def test_a_ref_dies_with_its_record_and_not_with_a_figure(agent, before, after, lasts):
    await agent.show(f"""<div id=a>{before}</div><template id=b>{after}</template><script>
        const texts = (root) => root.nodeType == 3 ? [root] : [...root.childNodes].flatMap(texts);
        const rewrite = () => texts(a).forEach((node, index) => node.data = texts(b.content)[index].data)</script>""")
    await agent.call("evaluate", function="rewrite()")

    assert ("is stale" not in await agent.act({"click": "e1", "timeout": 0.2})) is lasts


async def test_of_a_big_page_what_is_near_or_changed_is_read_and_the_rest_can_be_had(agent):
    reply = await agent.show(NESTED)

    assert re.search(r"… about [34],\d{3} lines left out", reply)
    changes = body_of(await agent.act({"click": "Change"}))
    assert any('"Changed far away"' in line for line in changes)
    assert len(changes) <= 3
    assert body_of(await agent.act({"click": "Open 2"})) == ["no visible change"]
    found = await agent.call("look", find="Open 1300")
    reply = await agent.act({"click": ref_in(found, "Open 1300")})
    assert 'heading "Card 1300"' in reply
    assert "\n- " not in reply


async def test_a_change_of_style_alone_is_told_unless_no_rule_knows_it(agent):
    await agent.show("""<style>.late {color:red}</style><p id=p>Rent</p>
        <button onclick="p.classList.toggle('late')">Mark</button>
        <button onclick="p.classList.toggle('lat')">Typo</button>""")

    assert body_of(await agent.act({"click": "Mark"})) == ['~ style of "Rent": "+.late"']
    assert body_of(await agent.act({"click": "Typo"})) == ["no visible change"]
    assert body_of(await agent.act({"click": "Mark"})) == ['~ style of "Rent": "-.late"']
