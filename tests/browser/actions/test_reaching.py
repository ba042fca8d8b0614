"""Targets that a plain press in their middle does not reach."""

LOG = "<p id=log></p>"


async def test_a_drag_holds_for_as_long_as_the_page_counts(agent):
    await agent.show(f"""{LOG}<body style="user-select:none"><p>One</p><p>Two</p><script>let timer, held;
        onpointerdown = () => timer = setTimeout(() => held = true, 250);
        onpointermove = () => clearTimeout(timer);
        onpointerup = ({{target}}) => held && (log.textContent = `On ${{target.textContent}}`)</script>""")

    assert '"On Two"' in await agent.act({"drag": "One", "to": "Two"})


async def test_a_phone_taps_and_drags_with_a_finger(agent):
    await agent.act({"viewport": "Pixel 7"})
    await agent.show(f"""<meta name=viewport content="width=device-width">
        <button ontouchend="log.textContent += 'Touch '" onclick="log.textContent += 'click'">Like</button>
        <p style="touch-action:none" ontouchmove="log.textContent = 'Moved'">Card</p><h1>Done</h1>{LOG}""")

    assert '"Touch click"' in await agent.act({"click": "Like"})
    assert '"Moved"' in await agent.act({"drag": "Card", "to": "Done"})

    await agent.show("<button onclick='document.title = ++count'>Add</button><script>count = 0</script>")
    await agent.act({"click": "Add"}, {"click": "Add"}, {"click": "Add"})
    assert await agent.value_of("() => count") == 3  # Quick taps on a page that can be zoomed are no double tap.


async def test_a_tap_right_after_a_finger_scrolled_is_a_click(agent):
    await agent.act({"viewport": "Pixel 7"})
    await agent.show(f"""<meta name=viewport content="width=device-width"><body style="height:20000px">{LOG}
        <button style="position:fixed;top:0;right:0" onclick="log.textContent = 'Liked'">Like</button>""")

    await agent.act({"drag": "at=100,700", "to": "at=100,100"}, {"click": "Like"})

    assert await agent.value_of("() => log.textContent") == "Liked"
    # A busy browser may scroll a little past the finger. A fling goes on for screens.
    assert 0 < await agent.value_of("() => scrollY") <= 700


async def test_a_line_is_clicked_on_its_stroke(agent):
    await agent.show(f"""{LOG}<svg width=600 height=400 fill=none stroke=red stroke-width=4
        onclick="log.textContent = event.target.id"><path id=flat role=button aria-label=AB d="M40 40 H400"/>
        <path id=bent role=button aria-label=BC d="M40 100 C40 380 120 380 560 380"/></svg>""")

    assert '"flat"' in await agent.act({"click": "AB"})
    assert '"bent"' in await agent.act({"click": "BC"})


async def test_a_target_is_scrolled_into_the_gap_that_pinned_bars_and_columns_leave(agent):
    await agent.show(f"""<header style="position:sticky; top:0; height:60vh; background:gray; z-index:2">{LOG}</header>
        <div style="margin:2000px 0; width:500px; overflow:auto"><div style="display:flex; width:3000px">
        <b style="position:sticky; left:0; width:320px; background:gray">Name</b>
        <button style="margin-left:900px" onclick="log.textContent = 'Booked'">Book</button></div></div>
        <footer style="position:fixed; bottom:0; height:15vh; width:100%; background:gray"></footer>
        <script>document.querySelector("div").scrollLeft = 1200</script>""")

    assert '"Booked"' in await agent.act({"click": "Book"})


async def test_scroll_finds_a_row_or_column_that_is_not_drawn_yet(agent):
    await agent.show("""<div id=view style="height:200px; overflow:auto">
        <div id=rows style="height:1000px; position:relative">
        </div></div><div id=grid role=grid style="width:300px; overflow:auto">
        <div id=head role=row style="width:2000px; height:30px; position:relative"></div></div><script>
        const cells = (first, count, side, size, word) =>
          Array.from({length: count}, (_, n) => Math.floor(first / size) + n)
          .map((n) => `<div style="position:absolute; ${side}:${n * size}px">${word} ${n}</div>`).join("");
        (view.onscroll = () => rows.innerHTML = cells(view.scrollTop, 10, "top", 20, "Row"))();
        (grid.onscroll = () => head.innerHTML = cells(grid.scrollLeft, 3, "left", 100, "Week"))()</script>""")

    assert (await agent.act({"scroll": "Row 31"}, {"expect": "Row 31"})).startswith("OK")
    assert (await agent.act({"scroll": "Row 3"}, {"expect": "Row 3"})).startswith("OK")
    assert "600 px sideways" in await agent.act({"scroll": "grid", "by": 600})
    assert (await agent.act({"scroll": "Week 2"}, {"expect": "Week 2"})).startswith("OK")


async def test_a_canvas_is_read_by_its_table_but_not_by_its_words_for_old_browsers(agent):
    reply = await agent.show("""<canvas><table role=grid><tr><td>Ada<td>1</table></canvas>
        <canvas>No canvas here. <p>Please upgrade.</p></canvas>""")

    assert "Ada" in reply and "upgrade" not in reply and "No canvas" not in reply
    assert (await agent.act({"expect": "Please upgrade.", "timeout": 0.1})).startswith("FAILED")
    assert "painted on a canvas" in await agent.act({"click": "Ada"})


async def test_a_diagrams_label_is_pressed_through_its_shape_and_an_icon_goes_by_its_title(agent):
    reply = await agent.show("""<svg><g onclick="document.title = 'Hit'"><rect width=90 height=40 fill=tan />
        <g style="pointer-events: none"><text x=9 y=20>Calc</text></g></g></svg><button title=Undo>&#xf0e2;</button>""")

    assert 'button "Undo"' in reply
    assert (await agent.act({"click": "Calc"}, {"expect_title": "Hit"})).startswith("OK")


async def test_a_component_with_the_disabled_attribute_is_disabled(agent):
    await agent.show("<x-button role=button disabled=true>Redo</x-button><x-button role=button disabled=false>Undo")
    states = [{"expect": "Redo", "state": "disabled"}, {"expect": "Undo", "state": "enabled"}]

    assert (await agent.act(*states)).startswith("OK")


async def test_a_drag_to_a_point_says_where_the_shape_is_now(agent):
    await agent.show("""<div id=shape style="position: fixed; left: 0; top: 0; width: 40px; height: 40px">A</div>
        <script>onpointerup = ({x, y}) => shape.style.translate = `${x - 20}px ${y - 20}px`</script>""")

    assert "it is now at 300,200" in await agent.act({"drag": "css=#shape", "to": "at=300,200"})
