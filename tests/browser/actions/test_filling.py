"""Fields that take a value in a way of their own."""

import pytest

from pagewitness.browser.actions.read_back import has_fixed_prefix
from pagewitness.browser.actions.segments import keys_for

HIDDEN = "position:absolute; clip-path:inset(50%)"


def segments(*parts: str) -> list[dict]:
    return [dict(zip(("marks", "max"), part.split(":"), strict=True)) for part in parts]


@pytest.mark.parametrize(
    ("value", "parts", "keys"),
    [
        ("2026-03-04", ["Month:", "Day:", "Year:"], "03 04 2026"),
        ("2026-03-04", ["Tag:31", "Monat:12", "Jahr:9999"], "04 03 2026"),
        ("2026-03-04", ["month, Birthday:12", "day, Birthday:31", "year, Birthday:9999"], "03 04 2026"),
        ("4.3.2026", ["Day:", "Month:", "Year:"], "4 3 2026"),
        ("00:05", ["Hours:12", "Minutes:59", "Meridiem:"], "12 05 AM"),
        ("13:45", ["heure, Holiday:23", "minute, Holiday:59"], "13 45"),
        ("13:45", ["Month:", "Day:", "Year:"], None),
        ("2026-03-04T10:00", ["Month:", "Day:", "Year:"], None),
    ],
)
def test_a_value_is_dealt_out_to_the_segments(value, parts, keys):
    assert keys_for(value, segments(*parts)) == (keys and keys.split())


@pytest.mark.parametrize(
    ("wanted", "shown", "is_kept"),
    [
        ("4155550123", "+1 (415) 555-0123", True),
        ("0042", "INV-0042", True),
        ("4155550123", "+1 (415) 555-012", False),
        ("100", "1100", False),
        ("5", "-5", False),
        ("World", "Hello World", False),
    ],
)
def test_only_a_masks_own_beginning_may_come_before_the_value(wanted, shown, is_kept):
    assert has_fixed_prefix(wanted, shown) is is_kept


async def test_a_segmented_date_is_typed_and_read_back(agent):
    parts = "".join(f"<b role=spinbutton tabindex=0 aria-label={unit}>--</b>/" for unit in ("Day", "Month", "Year"))
    await agent.show(f"""<div role=group aria-label=Birthday>{parts}</div><script>let typed;
        addEventListener("focusin", () => typed = "");
        onkeydown = ({{target, key}}) => target.textContent = (typed += key).replace("1999", "2000")</script>""")

    assert (await agent.act({"fill": "Birthday", "value": "2026-03-14"}, {"expect": "14/03/2026/"})).startswith("OK")
    assert 'it holds "14 03 2000"' in await agent.act({"fill": "Birthday", "value": "1999-03-14"})


async def test_a_code_goes_into_a_row_of_boxes(agent):
    boxes = "<div id=row><input aria-label=First size=1 {0}>" + "<input size=1 {0}>" * 3 + "</div>"
    spread = """<script>row.oninput = (e) =>
        [...e.target.value].slice(0, {}).forEach((c, n) => row.children[n].value = c)</script>"""

    for page, first in (
        (boxes.format("maxlength=1"), "OK"),
        (boxes.format("maxlength=1 type=password"), "OK"),
        (boxes.format("") + spread.format(4), "OK"),
        (boxes.format("") + spread.format(3), "FAILED"),
    ):
        await agent.show(page)
        assert (await agent.act({"fill": "First", "value": "4321"})).startswith(first)


async def test_fields_that_listen_only_for_keys_hear_the_text(agent):
    await agent.show("""<input aria-label=Filter onkeyup="log.textContent = `Only ${value}`"><p id=log></p>
        <input aria-label=Scan onkeypress="document.title += event.key">""")

    assert '"Only Ada"' in await agent.act({"fill": "Filter", "value": "Ada"})
    assert (await agent.act({"fill": "Scan", "value": "4006"}, {"expect_title": "*4006"})).startswith("OK")


async def test_thousands_of_lines_go_in_at_once_and_a_limit_still_holds(agent):
    await agent.show("""<textarea aria-label=Rows oninput="document.title = value.length">old</textarea>
        <textarea aria-label=Short maxlength=9></textarea>""")

    assert (await agent.act({"fill": "Rows", "value": "a,b\n" * 5000}, {"expect_title": "20000"})).startswith("OK")
    assert "did not keep" in await agent.act({"fill": "Short", "value": "a,b\n" * 5000})


@pytest.mark.parametrize(
    ("takes", "first"),
    [("onchange='kept = value'", "OK"), ("onkeydown='if (event.key == `Enter`) kept = value'", "OK"), ("", "FAILED")],
)
async def test_a_picker_is_made_to_take_its_draft_without_sending_the_form(agent, takes, first):
    await agent.show(f"""<form onsubmit="sent = true; return false"><input aria-label=Day {takes}
        onfocus="days.hidden = false" onblur="days.hidden = true; value = kept"></form>
        <div id=days hidden style="position:absolute">{"<p>1</p>" * 12}</div>
        <script>kept = ""; sent = false</script>""")

    assert (await agent.act({"fill": "Day", "value": "2026-03-14"})).startswith(first)
    assert await agent.value_of("() => [!!kept, sent]") == [first == "OK", False]


async def test_a_picker_that_opens_only_on_a_click_is_given_the_date(agent):
    await agent.show(f"""<input aria-label=Day onclick="days.hidden = false"
        onkeydown="if (event.key == 'Enter') {{ kept = value; days.hidden = true }}">
        <table id=days hidden style="position:absolute">{"<td>1" * 12}</table><script>kept = ""</script>""")

    assert "came and went" not in await agent.act({"fill": "Day", "value": "2026-03-14"})
    assert await agent.value_of("() => kept") == "2026-03-14"


async def test_a_range_hidden_in_its_thumb_is_listed_but_a_trap_for_robots_is_not(agent):
    reply = await agent.show(f"""<div style="width:20px; height:20px">
        <span style="{HIDDEN}"><input type=range aria-label=Volume onkeyup="document.title = value"></span>
        </div><p>Hello <input aria-label=Website style="{HIDDEN}"></p>
        <p>Hello <span hidden><input type=range aria-label=Bass></span></p>""")

    assert 'slider "Volume"' in reply and "Website" not in reply and "Bass" not in reply
    for value in ("70", "0"):
        assert (await agent.act({"fill": "Volume", "value": value}, {"expect_title": value})).startswith("OK")


async def test_a_time_is_spread_from_the_segment_that_has_the_label_but_a_number_is_not(agent):
    await agent.show("<p><input role=spinbutton aria-label=Start><input role=spinbutton aria-valuemax=59></p>")
    values = "() => [...document.querySelectorAll('input')].map((each) => each.value)"

    await agent.act({"fill": "Start", "value": "1.5"})
    assert await agent.value_of(values) == ["1.5", ""]
    await agent.act({"fill": "Start", "value": "13:45"})
    assert await agent.value_of(values) == ["13", "45"]


async def test_a_slider_that_the_app_puts_back_did_not_keep_its_value(agent, site):
    site.route("POST /level", {"id": 1})
    await agent.show("""<div role=slider aria-label=Level aria-valuenow=0 tabindex=0 onkeydown="ariaValueNow = 1;
        setTimeout(() => fetch('/level', {method: 'POST'}).then(() => ariaValueNow = 0), 200)">Level</div>""")

    assert (await agent.act({"fill": "slider", "value": "1"})).startswith("FAILED")


async def test_a_field_inside_something_that_ticks_tells_its_new_number(agent):
    await agent.show("""<div id=box><input aria-label=Seats value=1> <span></span></div><script>let count = 0;
        setInterval(() => box.lastChild.replaceWith(`${++count}`), 50)</script>""")
    await agent.act({"expect_js": "() => count > 10"})

    assert '= "500"' in await agent.act({"fill": "Seats", "value": "500"})


async def test_a_number_field_with_no_role_is_left_so_that_it_takes_its_text(agent):
    await agent.show("""<input aria-label=Seats aria-roledescription="Number field" inputmode=numeric value=1
        onblur="value = window.seats = Math.min(value, 9)">""")

    assert (await agent.act({"fill": "Seats", "value": "4"})).startswith("OK")
    assert await agent.value_of("() => seats") == 4
    assert 'it holds "9"' in await agent.act({"fill": "Seats", "value": "50"})


@pytest.mark.parametrize("steps", [["1", "2", "5", "50"], ["Low", "Fair", "Good", "Top"]])
async def test_a_slider_goes_by_the_text_that_it_states(agent, steps):
    await agent.show(f"""<div role=slider aria-label=Size aria-valuenow=3 aria-valuetext={steps[3]} tabindex=0
        onkeydown="ariaValueNow = Math.max(0, Math.min(3, +ariaValueNow + (event.key == 'ArrowRight' ? 1 : -1)));
        ariaValueText = {steps}[ariaValueNow]">Size</div>""")

    assert f'= "{steps[1]}"' in await agent.act({"fill": "slider", "value": steps[1]})
    assert (await agent.act({"fill": "slider", "value": "Huge"})).startswith("FAILED")
    assert (await agent.act({"expect": "slider", "value": steps[1]})).startswith("OK")


async def test_a_label_that_is_tied_to_a_hidden_twin_means_the_field_that_shows(agent):
    await agent.show("<p hidden><input id=title></p><p><label for=title>Title</label></p><input id=title><input>")

    assert (await agent.act({"fill": "Title", "value": "Diary"})).startswith("OK")
    assert await agent.value_of("() => [...document.querySelectorAll('input')].map((i) => i.value)") == [
        "",
        "Diary",
        "",
    ]


async def test_a_pane_keeps_its_ref_when_its_text_changes(agent):
    await agent.show("""<div style="height:60px; overflow:auto"><button onclick="note.textContent = 'Done'">Go</button>
        <p id=note style="height:200px; margin:0">Waiting</p></div>""")

    assert "group" not in await agent.act({"click": "Go"})
