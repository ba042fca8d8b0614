"""Widgets that pages draw for themselves, with little or no ARIA."""

import re

import pytest

from doors import ref_in

LOG = "<p id=log></p>"


async def test_the_shapes_of_a_clickable_drawing_are_listed(agent):
    reply = await agent.show(f"""{LOG}<svg aria-label=Sales onclick="log.textContent ||= 'Backdrop'">
        <circle cx=20 cy=20 r=9 fill=red onclick="log.textContent = 'North'"/><path d="M50 0h9v9z"/></svg>""")

    shape = re.search(r'clickable "" \[(e\d+)\] hint="circle fill=#ff0000"', reply)
    assert shape and "path" not in reply
    assert '"North"' in await agent.act({"click": shape[1]})


async def test_nameless_twins_are_told_apart_by_class_or_colour(agent):
    reply = await agent.show("""<style>i {display:inline-block; width:20px; height:20px; cursor:pointer}</style>
        <button class="ui btn small step-up"></button><button class="ui btn small step-down"></button>
        <i style="background:#0a0"></i><i style="background:blue"></i>""")

    for hint in (".step-up", ".step-down", "fill=#00aa00", "fill=#0000ff"):
        assert reply.count(hint) == 1


async def test_a_state_that_is_kept_in_a_class_shows_as_a_change(agent):
    reply = await agent.show("""<div id=cell style="height:20px" onclick="this.className = 'crossed hovered'"></div>
        <span class=not-active onclick="this.className = 'tab is-active'">Week</span>""")

    assert "active" not in reply
    assert 'hint="#cell.crossed"' in await agent.act({"click": ref_in(reply, "")})
    assert 'hint=".is-active"' in await agent.act({"click": "Week"})


async def test_the_handles_of_sliders_and_resizers_have_refs(agent):
    reply = await agent.show("""<style>div {min-height:20px}</style>
        <div id=track onmousedown=""><div id=knob tabindex=0 style="width:20px"></div></div>
        <div id=corner style="cursor:se-resize"></div><p id=log>0</p>
        <script>knob.addEventListener('keydown', () => log.textContent++)</script>""")

    refs = {hint: ref for ref, hint in re.findall(r'\[(e\d+)\] hint="#(\w+)"', reply)}
    assert set(refs) == {"track", "knob", "corner"}
    assert '"1"' in await agent.act({"press": "ArrowRight", "into": refs["knob"]})


async def test_a_tab_that_its_link_fills_is_one_thing(agent):
    reply = await agent.show(f"""{LOG}<div role=tablist><div role=tab>
        <a href="#a" style="display:block" onclick="log.textContent = 'Opened'">Billing</a></div></div>""")

    assert "link" not in reply
    assert '"Opened"' in await agent.act({"click": 'tab "Billing"'})


async def test_a_text_area_says_how_far_it_is_scrolled(agent):
    reply = await agent.show(f"<textarea aria-label=Terms disabled>{'Clause.&#10;' * 30}</textarea>")

    assert "scrolled 0/" in reply
    assert re.search(r"scrolled (\d+)/\1 ", await agent.act({"scroll": "Terms", "by": 5000}))


async def test_a_click_prefers_the_words_of_a_clickable_row_but_does_not_choose_between_rows(agent):
    await agent.show(f"""{LOG}<p>From <b>Ada</b></p><style>div {{cursor:pointer}}</style>
        <div onclick="log.textContent = 'Opened'"><p>Ada</p><p>Hello</p></div><div><p>Bo</p><p>Hello</p></div>""")

    assert '"Opened"' in await agent.act({"click": '"Ada"'})
    assert "2 elements match" in await agent.act({"click": '"Hello"'})


async def test_a_double_click_on_a_word_selects_it(agent):
    await agent.show("<div contenteditable aria-label=Body>Concatenate the cat and the dog</div>")

    assert 'selection="cat"' in await agent.act({"click": "cat", "clicks": 2})
    assert await agent.value_of("() => getSelection().anchorOffset") == 16


async def test_a_drop_on_a_covered_goal_lands_there_and_says_what_lay_on_top(agent):
    await agent.show(f"""{LOG}<div style="height:100px; overflow:auto; position:relative; user-select:none"
          onmouseup="log.textContent = `At ${{Math.floor((event.clientY - this.offsetTop + this.scrollTop) / 30)}}`">
        {"".join(f'<div style="height:30px">Slot {number}</div>' for number in range(20))}
        <div style="position:absolute; top:60px; height:30px; width:100%">Lunch</div></div>""")

    reply = await agent.act({"drag": '"Slot 0"', "to": '"Slot 2"'})

    assert '"At 2"' in reply
    assert re.search(r'"Lunch".* lay on top', reply)


async def test_a_press_that_the_browser_gave_to_another_element_is_not_called_a_click(agent):
    # Like an icon whose hover image is still loading: gone when the press is routed, and back when it is judged.
    await agent.show(f"""{LOG}<div onclick="log.textContent ||= 'Row'"><button id=more>More</button></div><script>
        more.onclick = () => log.textContent = 'Menu';
        more.addEventListener('mousemove', () => more.className = 'swapping', {{once: true}});
        </script><style>.swapping:not(div:active > *, .back) {{visibility:hidden}}</style>
        <script>more.parentNode.onmouseover = (e) => e.target === more || more.classList.add('back')</script>""")

    assert '"Menu"' in await agent.act({"click": "More"})


async def test_a_list_that_opened_under_the_pointer_gives_the_item_that_was_clicked(agent):
    # As jQuery UI does, the list holds back its first `mouseenter` until the pointer moves.
    await agent.show(f"""<button style="height:20px" onclick="list.hidden = false">Cities</button>{LOG}
        <ul id=list hidden style="position:absolute; top:8px; margin:0; padding:0; background:white; line-height:20px">
        <li>Paducah Falls</li><li>Utica</li></ul><script>
        let active, isNew = true;
        for (const item of list.children) item.onmouseenter = () => {{
          if (!isNew) return active = item;
          isNew = false;
          document.addEventListener('mousemove', () => active = item, {{once: true}});
        }};
        list.onclick = () => log.textContent = `Chose ${{active.textContent}}`</script>""")

    reply = await agent.act({"click": "Cities"}, {"expect_js": "!isNew"}, {"click": "Utica"})

    assert '"Chose Utica"' in reply


async def test_long_markup_is_cut_between_words(agent):
    await agent.show("<p title=unbroken>x</p>" * 60)

    reply = await agent.call("look", format="html")

    assert reply.count("\n") > 1
    assert reply.count('title="unbroken"') == 60


async def test_a_row_that_fades_out_is_no_message_that_came_and_went(agent):
    await agent.show("""<ul><li>Ada</li><li>Bo</li></ul><button onclick="const row = document.querySelector('li');
        row.className = 'leaving'; setTimeout(() => row.remove(), 100)">Remove</button>""")

    reply = await agent.act({"click": "Remove"}, {"expect_no": "Ada"}, {"expect": "Ada", "timeout": 0.1})

    assert reply.startswith("FAILED step 3 of 3")
    assert "came and went" not in reply


async def test_a_required_field_goes_by_its_label_without_the_star(agent):
    await agent.show("<label>Title<b>*</b> <input></label><label>Title tag <input></label><p>notes.txt*</p>")

    assert r'"Title\*" [e1] = "Home"' in await agent.act({"fill": 'textbox "Title"', "value": "Home"})
    assert (await agent.act({"expect": "notes.txt", "timeout": 0.1})).startswith("FAILED")


async def test_a_tooltip_of_buttons_does_not_say_them_twice(agent):
    reply = await agent.show("<div role=tooltip><button>Bold</button><button>Italic</button></div>")

    assert reply.count("Italic") == 1


async def test_only_what_a_new_dialog_holds_is_indented_under_it(agent):
    await agent.show("""<button onclick="ask.show(); note.hidden = false">Go</button><dialog id=ask>Sure?</dialog>
        <section aria-label=Body>Text<p id=note hidden>Unsaved</p></section>""")

    assert (await agent.act({"click": "Go"})).splitlines()[1:] == ["+ dialog", '+  "Sure?"', '+ "Unsaved"']


async def test_an_item_dragged_onto_its_fellow_passes_that_ones_middle(agent):
    await agent.show("""<ul style="user-select:none; line-height:40px"><li>A</li><li>B</li><li>C</li></ul><script>
        let held;
        onmousedown = (event) => held = event.target;
        onmouseup = ({target, offsetY}) => offsetY > 22 ? target.after(held) : offsetY < 18 && target.before(held)
        </script>""")
    order = "() => document.querySelector('ul').textContent"

    await agent.act({"drag": '"A"', "to": '"C"'})
    assert await agent.value_of(order) == "BCA"
    await agent.act({"drag": '"A"', "to": '"C"'})
    assert await agent.value_of(order) == "BAC"


async def test_a_drop_goes_to_the_middle_of_a_goal_that_the_dragged_thing_overlaps(agent):
    await agent.show(f"""{LOG}<body style="user-select:none" onmouseup="log.textContent = `${{event.x}},${{event.y}}`">
        <div style="position:absolute; left:100px; top:100px; width:100px; height:100px">Tray</div>
        <div style="position:absolute; left:115px; top:115px; width:40px; height:40px">Chip</div>""")

    assert '"150,150"' in await agent.act({"drag": "Chip", "to": "Tray"})


async def test_a_day_that_only_its_cursor_disables_is_refused(agent):
    await agent.show(f"""{LOG}<div onclick="log.textContent = 'Taken'">
        <span style="cursor:not-allowed">20</span> <span style="cursor:pointer">21</span></div>""")

    assert "is disabled" in await agent.act({"click": "20", "timeout": 0.1})
    assert '"Taken"' in await agent.act({"click": "21"})


async def test_a_box_that_leaves_the_pointer_to_its_tree_item_is_ticked(agent):
    await agent.show("""<div role=tree><div role=treeitem onclick="box.checked = true">
        <input id=box type=checkbox style="pointer-events:none"> Apple</div></div>""")

    assert (await agent.act({"check": "Apple"})).startswith("OK")


async def test_a_time_is_left_so_that_its_field_takes_it(agent):
    await agent.show(f"""{LOG}<input aria-label=Alarm onfocus="dial.hidden = false" onblur="log.textContent = value">
        <div id=dial hidden style="position:absolute"><input type=number value=12></div>""")

    await agent.act({"fill": "Alarm", "value": "07:45"})

    assert await agent.value_of("() => log.textContent") == "07:45"


async def test_a_drag_that_leaves_the_page_as_it_was_fails(agent):
    await agent.show("""<p>Red</p><p onpointerdown="window.onpointerup = () => this.remove()">Green</p><p>Blue</p>
        <canvas aria-label=Board></canvas><style>p {user-select: none}</style>""")

    assert "the page is as it was" in await agent.act({"drag": "Red", "to": "Blue"})
    assert (await agent.act({"drag": "Blue", "to": "Board"}, {"drag": "Green", "to": "Red"})).startswith("OK")


async def test_a_number_that_its_widget_has_not_taken_is_left_and_read_again(agent):
    await agent.show("""<input id=amount role=spinbutton aria-label=Amount
        onblur="ariaValueNow = value = Math.min(10, value)">""")

    assert (await agent.act({"fill": "Amount", "value": "7"})).startswith("OK")
    assert await agent.value_of("() => [amount.ariaValueNow, document.activeElement.id]") == ["7", "amount"]
    assert 'it holds "10"' in await agent.act({"fill": "Amount", "value": "25"})


async def test_filling_the_search_of_a_select_says_that_nothing_is_chosen(agent):
    await agent.show("<input role=combobox aria-label=City oninput='ariaExpanded = value.length < 4'>")

    assert "no option was clicked" in await agent.act({"fill": "City", "value": "Os"})
    assert "no option was clicked" not in await agent.act({"fill": "City", "value": "Oslo"})


async def test_typed_text_may_become_tags_but_none_may_be_lost(agent):
    await agent.show("""<div><input aria-label=Tags oninput="if (value.endsWith(',')) {
        const tag = Object.assign(document.createElement('span'), {textContent: value.slice(0, -1)});
        if (value != 'lost,') this.before(tag); value = '' }"></div>""")

    assert "made tags of it" in await agent.act({"type": "red,blue,", "into": "Tags"})
    assert "did not keep" in await agent.act({"type": "green,lost,", "into": "Tags"})
    assert "made tags of it" in await agent.act({"fill": "Tags", "value": "pink,"})
    assert "did not keep" in await agent.act({"fill": "Tags", "value": "lost,"})


async def test_a_clickable_is_found_as_the_outline_prints_it(agent):
    assert 'clickable "Queue"' in await agent.show(f"""{LOG}<dl onclick="log.textContent = event.target.textContent">
        <dt style="cursor:pointer">Queue</dt><dt style="cursor:pointer">Other</dt><dt>Cache</dt></dl>""")

    for name in ("Queue", "Cache"):
        await agent.act({"click": f'clickable "{name}"'})
        assert await agent.value_of("() => log.textContent") == name


async def test_a_state_that_only_a_wrappers_class_tells_is_shown_and_proves_nothing(agent):
    reply = await agent.show("<ul><li class=disabled><a href=#>Back</a><li><a href=#>Next</a></ul>")

    assert reply.count(".disabled") == 1
    assert (await agent.act({"expect": "Next", "state": "enabled"})).startswith("OK")
    for state in ("enabled", "disabled"):
        assert "has the class .disabled" in await agent.act({"expect": "Back", "state": state, "timeout": 0})


@pytest.mark.parametrize(("dropped", "start"), [("", "FAILED"), ("className += ' filled'", "OK")])
async def test_a_class_that_follows_the_pointer_is_no_effect_of_a_drag(agent, dropped, start):
    lit = """onmouseenter="classList.add('lit')" onmouseleave="classList.remove('lit')" """
    await agent.show(f"""<p {lit}>Pear</p><p {lit} onmouseup="{dropped}">Basket</p>""")

    assert (await agent.act({"drag": "Pear", "to": "Basket"})).startswith(start)


async def test_a_legend_stands_for_the_read_only_field_that_opens_a_list(agent):
    await agent.show("""<fieldset><legend>Language</legend>
        <input id=now readonly onclick="menu.hidden = false"></fieldset>
        <div id=menu hidden style="position:absolute" onclick="now.value = 'German'; hidden = true">German</div>""")

    assert (await agent.act({"select": "Language", "value": "German"})).startswith("OK")
    assert await agent.value_of("() => now.value") == "German"


async def test_what_lies_under_the_scrollbar_is_not_seen(agent):
    reply = await agent.show("""<!doctype html><p style="height:200vh">Long</p>
        <div style="position:fixed; inset:auto 0 0"><p style="position:absolute; left:100%; bottom:0">Folded""")

    assert "Folded" not in reply


async def test_a_dragged_box_that_alone_hears_the_pointer_keeps_up(agent):
    await agent.show("""<p style="position:fixed; margin:0; left:0; top:0; width:50px; height:50px"
        onmousemove="if (event.buttons) style.left = event.x - 25 + 'px'">Box</p>""")

    assert "to at=425,25\nit is now at 425,25" in await agent.act({"drag": "Box", "to": "at=425,25"})


async def test_a_mixed_box_is_unchecked_by_way_of_checked(agent):
    await agent.show("<input type=checkbox id=every aria-label=All><script>every.indeterminate = true</script>")

    assert "took two clicks" in await agent.act({"uncheck": "All"})
    assert await agent.value_of("() => every.checked") is False


async def test_the_words_that_an_outline_has_beside_a_field_name_it(agent):
    reply = await agent.show("<div><div><div><div><b>Count</b></div></div></div><div><input id=count></div></div>")

    assert 'beside "Count"' in reply
    assert (await agent.act({"fill": "Count", "value": "7"})).startswith("OK")


async def test_a_hidden_icon_gives_no_name(agent):
    reply = await agent.show("""<div onclick="" style="cursor:pointer; height:20px">
        <i title=Unfold style="visibility:hidden"></i></div>""")

    assert "clickable" in reply and "Unfold" not in reply


async def test_a_heading_among_its_like_stands_for_what_follows_it(agent):
    reply = await agent.show("""<div><h3>Mood</h3><p>Glad</p><h3>Amount</h3><input id=amount type=number>
        <h3>Notes</h3><h4>Late</h4><p>None yet</p><input id=note></div>""")

    assert 'in "Mood"' not in reply
    assert (await agent.act({"fill": "spinbutton", "in": "Notes", "value": "1", "timeout": 0})).startswith("FAILED")
    steps = [
        {"fill": "Amount", "value": "7"},
        {"expect": "None yet", "in": "Notes"},
        {"expect_no": "Glad", "in": "Notes"},
    ]
    assert (await agent.act(*steps, {"expect": "spinbutton", "in": "Amount", "value": "7"})).startswith("OK")
    for format in ("outline", "text", "html"):
        seen = await agent.call("look", format=format, **{"in": "Notes"})
        assert "None yet" in seen and "Glad" not in seen


async def test_a_rating_is_lowered_though_every_lit_star_says_checked(agent):
    star = """<span role=radio aria-checked=true onclick="let lit = true;
        for (const each of parentNode.children) { each.ariaChecked = lit; lit &&= each != this }">★</span>"""
    await agent.show(f"<div role=radiogroup>{star * 3}</div>")

    assert (await agent.act({"check": "radio", "nth": 2})).startswith("OK")
    assert await agent.value_of("() => document.querySelectorAll('[aria-checked=true]').length") == 2


async def test_the_words_in_a_cell_name_the_field_that_is_theirs(agent):
    await agent.show("""<table><tr><td>Name<td><input id=one><td>Tags<td><input></table>
        <table><tr><td>Formula<td>Language<td><select><option>R</select><tr><td><textarea id=two></textarea></table>""")

    assert (await agent.act({"fill": "Name", "value": "a"}, {"fill": "Formula", "value": "b"})).startswith("OK")
    assert await agent.value_of("() => one.value + two.value") == "ab"


async def test_a_button_under_its_unseen_file_field_takes_an_upload(agent, project):
    (project / "a.csv").write_text("a")
    await agent.show("""<div style="position:relative"><button>Import</button>
        <input id=pick type=file style="position:absolute; inset:0; width:100%; opacity:0"></div>""")

    assert (await agent.act({"upload": 'button "Import"', "value": str(project / "a.csv")})).startswith("OK")
    assert await agent.value_of("() => pick.files.length") == 1


async def test_a_link_with_no_address_is_listed_inside_a_header_that_can_be_clicked(agent):
    assert 'hint=".menu"' in await agent.show("""<table><tr><th onclick="">City
        <a class=menu style="cursor:pointer; padding:0 9px"></a></table>""")


async def test_rows_do_not_come_and_go_as_a_page_gets_big_and_small_again(agent):
    row = "<tr><td>Album {}" + "<td><i></i>" * 15
    await agent.show(f"""<button onclick="more.innerHTML = more.innerHTML ? '' : '<i></i>'.repeat(4000)">Toggle</button>
        <p id=more hidden></p><table style="border-spacing:0 300px">{"".join(map(row.format, range(20)))}</table>""")

    for _ in range(3):
        assert "Album" not in await agent.act({"click": "Toggle"})


async def test_a_tab_that_only_a_class_marks_has_that_class(agent):
    assert ".active" in await agent.show("<p role=tab class=active>Heat</p><p role=tab>Speed</p>")


async def test_files_are_read_back_on_a_page_that_replaced_array_from(agent, project):
    for name in "ab":
        (project / f"{name}.csv").write_text(name)
    await agent.show("<input type=file multiple aria-label=Data><script>Array.from = (all) => [all[0]]</script>")

    assert "may not have kept" not in await agent.act({"upload": "Data", "values": ["a.csv", "b.csv"]})


@pytest.mark.parametrize(("by", "start"), [("Math.sign(event.movementY) / 2", "FAILED"), ("event.movementY", "OK")])
async def test_a_little_scrolling_is_no_effect_of_a_drag_but_panning_is(agent, by, start):
    await agent.show(f"""<div style="height:300px; overflow:auto; user-select:none"
        onmousemove="if (event.buttons) scrollTop += {by}"><p style="margin:0 0 150px">Pear</p><p>Basket</p>
        <p style="height:900px"></p></div>""")

    assert (await agent.act({"drag": "Pear", "to": "Basket"})).startswith(start)


async def test_what_only_a_screen_reader_is_told_is_no_effect_of_a_drag(agent):
    await agent.show("""<p>Pear</p><p onmouseup="said.textContent = 'Dropped where it was'">Basket</p>
        <div id=said aria-live=assertive style="position:absolute; clip:rect(0 0 0 0)"></div>""")

    assert (await agent.act({"drag": "Pear", "to": "Basket"})).startswith("FAILED")
