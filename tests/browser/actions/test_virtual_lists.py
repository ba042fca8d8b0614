import csv

import pytest

from pagewitness.browser.page.tables import merged

pytestmark = pytest.mark.anyio


def grid(rows, *, declares=True, in_page=False):
    count = f"aria-rowcount={rows + 1}" * declares
    index = ("aria-rowindex=1", "aria-rowindex=${n + 2}") if declares else ("", "")
    pane = "" if in_page else "height:250px;overflow:auto"
    return f"""<p>Ready</p><div id=g role=grid aria-label=Users {count} style="{pane}">
      <div role=row {index[0]}><span role=columnheader>Name</span></div>
      <div id=s style="height:{rows * 25}px;position:relative"></div></div>
    <script>
      const [pane, drawn] = {"[document.scrollingElement, 36]" if in_page else "[g, 12]"};
      const draw = () => {{
        const first = Math.max(0, Math.floor(pane.scrollTop / 25) - {4 if in_page else 1});
        const numbers = Array.from({{ length: Math.min(drawn, {rows} - first) }}, (_, k) => first + k).reverse();
        s.innerHTML = numbers.map((n) => `<div role=row {index[1]} style="position:absolute;top:${{n * 25}}px">
          <span role=gridcell>User ${{n}}.</span></div>`).join("");
      }};
      addEventListener("scroll", draw, true), draw();
    </script>"""


@pytest.mark.parametrize(
    "page", [grid(60), grid(60, declares=False), grid(60, declares=False, in_page=True)], ids="ABC"
)
async def test_a_virtual_grid_is_scrolled_through_and_back(agent, project, page):
    await agent.show(page)

    assert "It is there, out of view" in await agent.act({"expect_no": "User 59."})
    assert (await agent.act({"expect_no": "Nobody"})).startswith("OK")
    assert "only what is in view is drawn" in await agent.call("look", format="table")
    await agent.call("look", format="table", file=str(project / "users.csv"))

    with (project / "users.csv").open() as file:
        assert list(csv.reader(file)) == [["Name"], *([f"User {n}."] for n in range(60))]
    assert await agent.value_of("pane.scrollTop") == 0


async def test_a_count_is_not_of_the_rows_that_happen_to_be_drawn(agent):
    await agent.show(grid(40))

    assert "more out of it" in await agent.act({"expect": "row", "count": 13})
    assert (await agent.act({"expect": "User 3.", "count": 1})).startswith("OK")


async def test_a_grid_too_long_to_read_proves_no_absence(agent):
    await agent.show(grid(100_000))

    assert "13 of 100,001 rows" in await agent.call("look", format="table")
    assert 'read in part: grid "Users"' in await agent.call("look", find="User 500")
    assert "over 200 screens" in await agent.act({"expect_no": "Nobody"})
    assert (await agent.act({"expect_no": "Nobody", "in": "css=p"})).startswith("OK")


async def test_a_table_that_is_all_drawn_is_not_scrolled(agent):
    await agent.show(
        f"<div style='height:99px;overflow:auto' onscroll='moved = true'><table>{'<tr><td>Ada' * 50}</table></div>"
    )

    assert (await agent.act({"expect_no": "Nobody"}, {"expect": "row", "count": 50})).startswith("OK")
    assert (await agent.call("look", format="table")).startswith("table, 50 rows\n")
    assert await agent.value_of("window.moved") is None


CELLS = """<div id=g role=grid style="width:300px;height:200px;overflow:auto">
  <div id=s role=row style="width:700px;height:500px;position:relative"></div></div><script>
  const span = (from, length, most) => Array.from({length}, (_, k) => ~~from + k).filter((n) => n < most);
  (g.onscroll = () => s.innerHTML = span(g.scrollTop / 25, 9, 20).flatMap((y) => span(g.scrollLeft / 100, 4, 7).map(
    (x) => `<div style="position:absolute;top:${y * 25}px;left:${x * 100}px;width:100px">R${y}C${x}</div>`,
  )).join(""))()
</script>"""


async def test_a_grid_that_only_places_its_cells_is_read_both_ways(agent, project):
    await agent.show(CELLS)

    assert "out of view" in await agent.act({"expect_no": "R0C6"})
    await agent.call("look", format="table", file=str(project / "cells.csv"))
    assert (await agent.act({"scroll": "R19C6"})).startswith("OK")

    with (project / "cells.csv").open() as file:
        assert list(csv.reader(file)) == [[f"R{y}C{x}" for x in range(7)] for y in range(20)]


async def test_rows_that_are_each_a_table_are_read_as_one(agent):
    page = grid(40, declares=False).replace("<div role=row  style", "<div style").replace("role=grid ", "")
    await agent.show(page.replace("<span role=gridcell>User ${n}.</span>", "<table><tr><td>User ${n}.</table>"))

    assert '["User 39."]' in await agent.call("look", format="table", find="User 39")


async def test_neither_nth_nor_a_count_takes_the_drawn_rows_for_all(agent):
    await agent.show(grid(40))

    assert "`nth` cannot be counted" in await agent.act({"click": "User *", "nth": -1})
    assert "12 match in view" in await agent.act({"expect": "User *", "count": 40, "timeout": 0})
    assert (await agent.act({"click": "User *", "nth": 1})).startswith('OK click gridcell "User 0."')
    await agent.act({"scroll": "User 39."})
    assert (await agent.act({"click": "User *", "nth": -1})).startswith('OK click gridcell "User 39."')


async def test_rows_are_outlined_in_the_order_in_which_they_are_drawn(agent):
    reply = await agent.show(grid(40))

    assert reply.index("User 0.") < reply.index("User 1.") < reply.index("User 2.")


def test_readings_of_columns_that_got_other_widths_are_not_mixed():
    def read(*cells):
        rows = [{"place": 0, "cells": list(cells)}]
        return {"identity": "g", "name": "", "declared": 0, "isVirtual": True, "isPlaced": True, "rows": rows}

    readings = [read((0, "a"), (50, "b")), read((0, "a"), (40, "b")), read((40, "b"), (90, "c"))]

    assert merged(readings, is_whole=True)[0].rows == [["a", "b", "c"]]


@pytest.mark.parametrize("gives_text", [True, False])
async def test_the_lines_that_a_code_editor_has_not_drawn_are_not_absent(agent, gives_text):
    text = "code.cmView = {view: {state: {doc: 'first = 1\\nlast = 2'}}}" * gives_text
    await agent.show(f"""<p>Ready</p><div class=cm-editor><div id=code class=cm-content contenteditable title=Code>
        <div class=cm-gap></div><div class=cm-line>last = 2</div></div></div><script>{text}</script>""")

    assert ("It is there" if gives_text else "It may be there") in await agent.act({"expect_no": "first"})
    assert (await agent.act({"expect_no": "first", "in": "css=p"})).startswith("OK")
    assert (await agent.act({"expect_no": "other"})).startswith("OK") is gives_text
    assert (await agent.act({"expect": "Code", "contains": "first", "timeout": 0})).startswith("OK") is gives_text
    assert (await agent.act({"expect": "Code", "value": "last = 2", "timeout": 0})).startswith("FAILED")
    assert "read in part" in await agent.call("look", format="text")


async def test_a_header_that_is_scrolled_away_still_names_its_column(agent):
    await agent.show("""<div role=grid style="width:100px; overflow:hidden"><div role=row style="width:400px">
        <span role=columnheader>Name</span><span role=columnheader style="margin-left:200px">Age</span></div></div>""")

    assert '["Name","Age"]' in await agent.call("look", format="table")


async def test_a_list_that_takes_its_scrolling_back_is_given_up(agent):
    await agent.show(
        grid(60, declares=False) + "<script>g.onscroll = () => (turns++, g.scrollTop = 0); turns = 0</script>"
    )

    assert "did not draw them all" in await agent.act({"expect_no": "Nobody"})
    assert await agent.value_of("turns") < 10


async def test_rows_that_cut_off_their_own_content_are_still_a_list(agent):
    await agent.show(grid(40) + "<style>#s > div {height: 10px; overflow: hidden}</style>")

    assert "out of view" in await agent.act({"expect_no": "User 39."})
