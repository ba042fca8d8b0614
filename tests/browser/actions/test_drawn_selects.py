"""Selects that pages draw for themselves: OK only when the control shows the choice."""

import pytest

QUICK = {"timeout": 0.2}
FLOATING = "position:absolute; top:60px; background:white"


def select(options: str, on_pick: str = "shown.textContent = label; close()", before: str = "Choose") -> str:
    """Its labelled input is transparent, and the choice is drawn beside it."""
    return f"""<label for=field>Plan</label><div id=shell style="border:1px solid; width:200px; cursor:pointer">
        <div style="position:absolute; opacity:0"><input id=field role=combobox readonly aria-expanded=false></div>
        <span id=shown>{before}</span></div><div id=list hidden style="{FLOATING}">{options}</div><script>{{
        const close = () => {{ list.hidden = true; field.ariaExpanded = false }};
        shell.onclick = () => {{ list.hidden = false; field.ariaExpanded = true; field.focus() }};
        onkeydown = (event) => event.key == "Escape" && close();
        list.onclick = ({{target}}) => {{
          const item = target.closest("#list > *"), label = item.firstChild.textContent; {on_pick} }} }}</script>"""


PLANS = "<div role=option>Free</div><div role=option>Team Plus</div><div role=option>Team</div>"


@pytest.mark.parametrize(
    "options",
    [
        PLANS,
        "<div>Team Plus</div><div>Team</div>",
        "<div role=option><p>Team Plus</p><p>Team</p></div><div role=option><p>Team</p><p>Billed monthly</p></div>",
    ],
)
async def test_options_need_no_role_and_may_have_a_description(agent, options):
    assert 'combobox "Plan"' in await agent.show(select(options))

    reply = await agent.act({"select": "Plan", "value": "Team"}, {"expect": "Plan", "value": "Team"})

    assert reply.startswith("OK")
    assert await agent.value_of("() => shown.textContent") == "Team"


@pytest.mark.parametrize("on_pick", ["close()", "item.ariaSelected = true", "shown.textContent = 'Team Plus'; close()"])
async def test_a_choice_that_the_page_drops_or_mistakes_fails(agent, on_pick):
    await agent.show("<p>Team</p>" + select(PLANS, on_pick))

    assert "was clicked, but" in await agent.act({"select": "combobox", "value": "Team"})


async def test_a_choice_shown_in_other_words_is_confirmed_by_the_list(agent):
    await agent.show(select(PLANS, "shown.textContent = 'T1'; item.ariaSelected = true; close()"))

    reply = await agent.act({"select": "Plan", "value": "Team"})

    assert reply.startswith("OK") and 'it shows "T1"' in reply


async def test_a_list_that_stays_open_is_closed_and_a_chosen_option_is_not_toggled_off(agent):
    toggle = """const now = new Set(shown.textContent.split(', ')); now.delete(label) || now.add(label);
        shown.textContent = [...now].join(', ')"""
    await agent.show(select(PLANS, toggle, before="Free"))

    assert (await agent.act({"select": "Plan", "values": ["Team", "Free"]})).startswith("OK")
    assert await agent.value_of("() => [shown.textContent, list.hidden]") == ["Free, Team", True]


async def test_a_missing_or_disabled_option_is_refused_and_the_list_closed(agent):
    await agent.show(select(PLANS + "<div role=option aria-disabled=true>Pro</div>"))

    assert 'Options: "Free" "Team Plus"' in await agent.act({"select": "Plan", "value": "Gold", **QUICK})
    assert "is disabled" in await agent.act({"select": "Plan", "value": "Pro"})
    assert await agent.value_of("() => list.hidden")


async def test_text_that_was_only_searched_for_is_no_choice(agent):
    await agent.show(f"""<input role=combobox aria-label=City id=city onblur="value = ''">
        <ul id=list style="{FLOATING}" onmousedown="return false"></ul>
        <script>city.oninput = () => list.innerHTML = '<li role=option>Oslo'</script>""")

    assert (await agent.act({"select": "City", "value": "Oslo", **QUICK})).startswith("FAILED")


async def test_values_walk_a_path_and_a_branch_alone_is_no_choice(agent):
    more = "list.insertAdjacentHTML('beforeend', '<div role=menuitem>Lyon</div>')"
    page = select(
        "<div role=menuitem>France</div>", f"label == 'France' ? {more} : (shown.textContent = label, close())"
    )

    await agent.show(page)
    assert (await agent.act({"select": "Plan", "values": ["France", "Lyon"]})).startswith("OK")
    await agent.show(page)
    assert "whole path" in await agent.act({"select": "Plan", "value": "France"})


async def test_a_virtual_list_is_scrolled_to_the_option(agent):
    await agent.show(f"""{select("").replace("readonly", "inputmode=none")}
        <script>list.style.cssText += "height:100px; width:99px; overflow:hidden";
        (list.onscroll = () => list.innerHTML = `<i style="display:block; height:600px"></i>` + [0, 1, 2, 3, 4, 5]
          .map((n) => n + Math.floor(list.scrollTop / 20)).filter((n) => n < 30)
          .map((n) => `<div style="position:absolute; top:${{n * 20}}px">City ${{n}}</div>`).join(""))()</script>""")

    assert (await agent.act({"select": "Plan", "value": "City 21"})).startswith("OK")


async def test_select_waits_for_a_control_that_is_still_loading(agent):
    await agent.show("<p>fruits=Apple</p>")
    await agent.value_of("""() => void setTimeout(() =>
        document.body.innerHTML += '<label>Fruits <select><option>Apple<option>Cherry</select></label>', 300)""")

    assert '= "Cherry"' in await agent.act({"select": "Fruits", "value": "Cherry"})


async def test_a_datalist_is_listed_and_chosen_from(agent):
    reply = await agent.show("<label>Port <input list=l></label><datalist id=l><option value=Bodo><option value=Oslo>")

    assert '"Bodo" "Oslo"' in reply
    assert '= "Oslo"' in await agent.act({"select": "Port", "value": "oslo"})
    assert "has no option" in await agent.act({"select": "Port", "value": "Rome", **QUICK})


async def test_a_click_on_a_native_option_points_to_select(agent):
    await agent.show("<select aria-label=Cup><option>Short<option>Tall</select>")

    assert 'option of combobox "Cup": use `select`' in await agent.act({"click": "Tall", **QUICK})


@pytest.mark.parametrize(("takes", "first"), [("kept = city.value", "OK"), ("", "FAILED")])
async def test_words_that_a_field_shows_only_until_it_is_left_are_no_choice(agent, takes, first):
    await agent.show(f"""<input role=combobox aria-label=City id=city onclick="menu.hidden = false"
        onblur="value = kept"><ul id=menu hidden style="{FLOATING}" onmousedown="return false"
        onclick="hidden = true; city.value = 'Oslo'; {takes}"><li role=option>Oslo</ul><script>kept = ""</script>""")

    assert (await agent.act({"select": "City", "value": "Oslo"})).startswith(first)
    assert await agent.value_of("() => document.activeElement.id") == "city"


async def test_choosing_what_a_field_already_holds_does_not_clear_it(agent):
    await agent.show(f"""<div onclick="menu.hidden = false"><input role=combobox aria-label=City id=city value=Oslo
        style="pointer-events:none"></div><ul id=menu hidden style="{FLOATING}" onclick="city.value = ''">
        <li role=option aria-selected=true>Oslo</ul><script>onkeydown = () => menu.hidden = true</script>""")

    assert (await agent.act({"select": "City", "value": "Oslo"}, {"expect": "City", "value": "Oslo"})).startswith("OK")


async def test_options_may_have_only_generated_text(agent):
    style = "<style>[data-label]::before {content: attr(data-label)}</style>"
    options = "<div data-label=Free><i></i></div><div data-label=Team><i></i></div>"
    await agent.show(style + select(options, "shown.dataset.label = item.dataset.label; close()", before=""))

    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith("OK")
    assert await agent.value_of("() => shown.dataset.label") == "Team"


async def test_an_offer_to_add_the_value_is_taken_but_not_a_longer_name(agent):
    await agent.show(select("<div>New York</div><div>Add Leeds…</div>", "shown.textContent = 'Leeds'; close()"))

    assert "has no option" in await agent.act({"select": "Plan", "value": "York", **QUICK})
    assert (await agent.act({"select": "Plan", "value": "Leeds"})).startswith("OK")


async def test_a_row_of_toggle_buttons_is_a_select(agent):
    await agent.show("""<div role=group aria-label=Period><button aria-pressed=true>Day</button>
        <button id=week aria-pressed=false onclick="ariaPressed = true">Week</button>
        <button aria-pressed=false>Year</button></div>""")

    assert (await agent.act({"select": "Period", "value": "Week"})).startswith("OK")
    assert await agent.value_of("() => week.ariaPressed") == "true"
    assert "was clicked, but" in await agent.act({"select": "Period", "value": "Year"})


async def test_a_branch_on_a_path_is_unfolded_and_not_chosen(agent):
    tree = """<div role=treeitem tabindex=0 aria-expanded=false onkeydown="leaf.hidden = event.key != 'ArrowRight'"
        >Docs</div><div role=treeitem id=leaf hidden>Work</div>"""
    await agent.show(select(tree))

    assert (await agent.act({"select": "Plan", "values": ["Docs", "Work"]})).startswith("OK")
    assert await agent.value_of("() => shown.textContent") == "Work"


def roleless(name: str) -> str:
    return f"""<div style="border:1px solid; width:200px; cursor:pointer" onclick="{name}List.hidden = false">
        <span id={name}>Choose</span></div><div id={name}List hidden style="{FLOATING}"
        onclick="{name}.textContent = event.target.textContent; hidden = true"><div>Free</div><div>Team</div></div>"""


async def test_a_label_that_is_tied_to_nothing_stands_for_the_one_select_beside_it(agent):
    await agent.show(f"""<div><label><span>Plan</span></label>{roleless("one")}</div>
        <div><label>Pair</label>{roleless("two")}{roleless("three")}</div>""")

    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith("OK")
    assert (await agent.act({"select": "Pair", "value": "Team", **QUICK})).startswith("FAILED")
    assert (
        await agent.value_of("() => [one, two, three].map((each) => each.textContent).join()") == "Team,Choose,Choose"
    )


def action_select(script, reset="selectedIndex = 0"):
    return f"""<select aria-label=More onchange="{script}; {reset}">
        <option value="">More…<option>Archive<option>Open (3)</select><p id=below></p>"""


async def test_a_select_that_goes_back_to_its_prompt_is_ok_only_if_something_came_of_it(agent, site):
    site.route("POST /archive", lambda _: {"id": 1})
    write = "fetch('/archive', {method: 'POST'})"
    for page, outcome in [
        (action_select("below.innerHTML = '<input aria-label=Reason>'"), "OK"),
        (action_select("below.textContent = value"), "OK"),
        (action_select(write), "OK"),
        (action_select(f"{write}.then(() => selectedIndex = 0)", reset=""), "FAILED"),
        (action_select("below.textContent = 'Archive is full'"), "FAILED"),
        (action_select(""), "FAILED"),
    ]:
        await agent.show(page)
        reply = await agent.act({"select": "More", "value": "Archive"})
        assert reply.startswith(outcome) and 'shows "More…"' in reply, page


async def test_an_item_of_a_menu_is_ok_only_if_something_came_of_it(agent):
    await agent.show("""<button aria-haspopup=menu onclick="menu.hidden = false"
        onkeydown="menu.hidden = true">More</button>
        <div role=menu id=menu style="position: absolute" onclick="hidden = true" hidden>
        <div role=menuitem onclick="why.hidden = false">Archive</div><div role=menuitem>Pin</div></div>
        <input id=why aria-label=Reason hidden>""")

    assert "was clicked, but" in await agent.act({"select": "More", "value": "Pin"})
    assert "it is a menu" in await agent.act({"select": "More", "value": "Archive"})


async def test_an_options_remark_may_be_left_out(agent):
    await agent.show(action_select("", reset="") + select("<p>Euro (EUR)", "shown.textContent = 'EUR'; close()"))

    assert 'the option was "Open (3)"' in await agent.act({"select": "More", "value": "Open"})
    assert (await agent.act({"select": "Plan", "value": "Euro"})).startswith("OK")


async def test_a_menus_plain_button_that_changes_the_page_has_acted(agent):
    await agent.show("""<button aria-label=Options onclick="menu.hidden = false">…</button><p id=rows>2 rows</p>
        <div role=menu id=menu style="position: absolute" onclick="hidden = true" hidden>
        <button onclick="rows.textContent = '5 rows'">Show empty rows</button></div>""")

    assert "it is a menu" in await agent.act({"select": "Options", "value": "Show empty rows"})


async def test_a_cell_that_gives_way_to_its_editor_is_a_select(agent):
    await agent.show(f"""<div id=cell style="cursor: pointer" onclick="edit()">No payee</div>
        <div id=list hidden style="{FLOATING}" onmousedown="return false"
            onclick="field.value = event.target.textContent; hidden = true">{PLANS}</div><script>
        function edit() {{ cell.outerHTML = '<input id=field>'; field.focus(); list.hidden = false;
            field.onblur = () => field.outerHTML = `<p>Paid to ${{field.value}}</p>` }}</script>""")

    assert (await agent.act({"select": "No payee", "value": "Team"}, {"expect": "Paid to Team"})).startswith("OK")


async def test_a_select_with_a_choice_beside_its_field_is_not_empty(agent):
    await agent.show(select(PLANS, before="<span class=placeholder>Choose</span>"))
    is_empty = {"expect": "Plan", "value": "", **QUICK}

    assert (await agent.act(is_empty, {"select": "Plan", "value": "Team"})).startswith("OK")
    assert 'holds "Team", not ""' in await agent.act(is_empty)


async def test_an_icon_keeps_no_choice_and_an_item_may_open_a_modal(agent):
    await agent.show(f"""<button aria-label=Zoom onclick="sizes.hidden = false" style="height: 20px"></button>
        <div id=sizes style="{FLOATING}" onclick="hidden = true; zoom.textContent = 2" hidden><p>200%</div>
        <p id=zoom></p>
        <button onclick="menu.hidden = false">Colour by</button><dialog id=more>Pattern</dialog>
        <div role=menu id=menu style="{FLOATING}" onclick="hidden = true; more.showModal()" hidden>
        <div role=menuitemradio>Regex</div></div>""")

    reply = await agent.act({"select": "Zoom", "value": "200%"}, {"select": "Colour by", "value": "Regex"})

    assert reply.startswith("OK") and reply.count("it is a menu") == 2


async def test_a_choice_that_is_folded_into_a_count_is_kept(agent):
    await agent.show(select(PLANS, "shown.innerHTML = '<p>Free,<p>+1'; close()", before="<p>Free,</p>"))

    assert "it was already chosen" in await agent.act({"select": "Plan", "value": "Free"})
    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith("OK")
    assert "was clicked, but" in await agent.act({"select": "Plan", "value": "Team Plus"})


async def test_a_choice_that_only_an_icon_marks_is_not_lost(agent):
    tick = "<svg width=9 height=9></svg>"
    toggle = f"""item.children.length ? item.lastChild.remove() : item.insertAdjacentHTML('beforeend', '{tick}');
        shown.textContent = list.querySelectorAll('svg').length + ' chosen'"""
    await agent.show(select(f"<div role=option>Free</div><div role=option>Team{tick}</div>", toggle, "1 chosen"))

    assert "a second put it back" in await agent.act({"select": "Plan", "value": "Team"})
    assert await agent.value_of("() => shown.textContent") == "1 chosen"


async def test_options_may_be_icons_with_a_title(agent):
    icons = "".join(f"<div role=option title={name}><svg width=9 height=9></svg></div>" for name in ("Free", "Team"))
    await agent.show(select(icons, "shown.textContent = item.title; close()"))

    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith("OK")
    assert await agent.value_of("() => shown.textContent") == "Team"


async def test_a_caption_names_a_select_that_is_named_by_its_choice(agent):
    await agent.show(f"""<div><div>Sort by</div><div role=combobox aria-labelledby=now onclick="list.hidden = false">
        <span id=now>Name</span></div></div><div id=list hidden style="{FLOATING}"
        onclick="now.textContent = event.target.textContent; hidden = true"><div role=option>Date</div></div>""")

    assert (await agent.act({"select": "Sort by", "value": "Date"})).startswith("OK")
    assert await agent.value_of("() => now.textContent") == "Date"


async def test_a_button_with_a_label_shows_its_choice(agent):
    assert '= "Lyon"' in await agent.show("<label for=city>City</label><button id=city>Lyon</button>")
    assert (await agent.act({"expect": "City", "value": "Lyon"})).startswith("OK")


@pytest.mark.parametrize(("item", "start"), [("Export", "OK"), ("Remove", "OK"), ("Dead", "FAILED")])
async def test_a_download_or_a_modal_shows_that_a_plain_list_is_a_menu(agent, item, start):
    await agent.show(f"""<button onclick="list.hidden = false; className = 'used'">More</button>
        <div id=list hidden style="{FLOATING}" onclick="hidden = true"><p><a href="data:,a" download=a.txt>Export</a>
        <p><a href=# onclick="ask.showModal()">Remove</a><p><a href=#>Dead</a></div><dialog id=ask>Sure?</dialog>""")

    assert (await agent.act({"select": "More", "value": item})).startswith(start)


@pytest.mark.parametrize(
    ("on_pick", "start"),
    [
        ("item.insertAdjacentHTML('beforeend', '<svg width=9 height=9></svg>')", "OK"),
        ("item.className = 'a'", "FAILED"),
    ],
)
async def test_a_mark_that_the_option_has_gained_shows_the_choice(agent, on_pick, start):
    await agent.show(select(PLANS, on_pick))

    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith(start)


@pytest.mark.parametrize(("on_pick", "start"), [("shown.textContent = label; close()", "OK"), ("close()", "FAILED")])
async def test_an_option_that_is_only_highlighted_is_not_taken_for_chosen(agent, on_pick, start):
    page = select("<div role=option aria-selected=true>Free</div><div role=option>Team</div>", on_pick)
    await agent.show(page.replace("id=list", "id=list aria-multiselectable=true"))

    assert (await agent.act({"select": "Plan", "value": "Free"})).startswith(start)
    assert (await agent.value_of("() => shown.textContent") == "Free") is (start == "OK")


@pytest.mark.parametrize("role", ["", "role=option"])
async def test_closing_a_list_never_discards_what_is_around_it(agent, role):
    await agent.show(f"""<input id=tag aria-label=Tag onfocus="tags.hidden = false"><div id=tags hidden
        style="{FLOATING}" onmousedown="tag.value = 'Home'; return false"><div {role}>Home</div></div>
        <script>onkeydown = (event) => event.key == 'Escape' && confirm('Discard?') && tag.remove()</script>""")

    reply = await agent.act({"select": "Tag", "value": "Home"}, {"expect": "Tag", "value": "Home"})

    assert reply.startswith("OK") and ("dismissed" in reply) is bool(role)


async def test_an_icon_that_every_option_has_marks_no_choice(agent):
    options = "".join(f"<div role=option>{name}<svg width=9 height=9></svg></div>" for name in ("Free", "Team"))
    await agent.show(select(options, "item.lastChild.remove(); window.clicks = (window.clicks ?? 0) + 1"))

    assert "put it back" not in await agent.act({"select": "Plan", "value": "Team"})
    assert await agent.value_of("() => clicks") == 1


async def test_a_menus_ticked_item_stays_ticked(agent):
    await agent.show(f"""<button onclick="list.hidden = false"><svg width=9 height=9></svg></button>
        <div id=list hidden style="{FLOATING}" onclick="hidden = true"><p><a href=#>All</a><p><a href=#
        onclick="tick.style.opacity = 1 - tick.style.opacity"><i id=tick style="opacity:1; padding:5px"></i>Local</a>
        </div>""")

    assert "a second put it back" in await agent.act({"select": "css=button", "value": "Local"})
    assert await agent.value_of("() => tick.style.opacity") == "1"


async def test_a_submenu_that_opens_under_the_pointer_is_not_clicked(agent):
    await agent.show(f"""<style>li ul {{display:none}} li:hover ul {{display:block}}</style>
        <button id=sort onclick="list.hidden = false">Sort</button><ul id=list hidden style="{FLOATING}"
        onclick="hidden = true; sort.textContent = event.target.textContent">
        <li><div>Folders</div><ul><li>First</li></ul></li></ul>""")

    assert (await agent.act({"select": "Sort", "values": ["Folders", "First"]})).startswith("OK")
    assert await agent.value_of("() => sort.textContent") == "First"


async def test_a_tick_that_css_draws_marks_a_menus_choice(agent):
    await agent.show(f"""<style>.on::after {{content: "✓"}}</style><button onclick="list.hidden = false">Rows</button>
        <div id=list role=menu hidden style="{FLOATING}"><p role=menuitem class=on>Small<p role=menuitem>Big</div>""")

    assert (await agent.act({"select": "Rows", "value": "Small"})).startswith("OK")


async def test_what_a_choice_draws_elsewhere_is_no_open_list(agent):
    await agent.show(f"""<button id=mode onclick="list.hidden = false">Last</button><div id=list hidden
        style="{FLOATING}" onclick="hidden = true; mode.textContent = 'Max'; axis.hidden = false">Max</div>
        <p id=axis hidden style="position:absolute; top:200px">Steps</p>""")

    reply = await agent.act({"select": "Last", "value": "Max"})

    assert reply.startswith("OK") and "still open" not in reply
