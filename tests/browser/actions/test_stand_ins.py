"""A label points at a field that a library has hidden, and a widget is drawn in its place."""

QUICK = {"timeout": 0.2}
LIST = """<div id=list role=listbox hidden style="position:absolute; top:90px; background:white">
    <div role=option>Free</div><div role=option>Team</div></div>"""
SCRIPT = """<script>{
    box.onclick = ({target}) => { list.hidden = !list.hidden; box.ariaExpanded = !list.hidden };
    list.onclick = (event) => { event.stopPropagation(); shown.textContent = event.target.textContent; box.click() };
    }</script>"""
BOX = "id=box aria-haspopup=true aria-expanded=false style='width:200px; border:1px solid'"


async def test_a_label_leads_to_the_select_drawn_beside_its_hidden_one(agent):
    await agent.show(f"""<label for=plan>Plan</label><select id=plan hidden></select>
        <div><div role=combobox {BOX}><div role=textbox id=shown>Free</div></div></div>{LIST}{SCRIPT}""")

    assert (await agent.act({"select": "Plan", "value": "Team"}, {"expect": "Plan", "value": "Team"})).startswith("OK")


async def test_a_list_of_what_is_chosen_is_not_taken_for_the_options(agent):
    await agent.show(f"""<label for=plan>Plan</label><div role=combobox {BOX}><select id=plan hidden></select>
        <div role=listbox><div role=option aria-selected=true id=shown>Free</div></div>{LIST}</div>{SCRIPT}""")

    assert (await agent.act({"select": "Plan", "value": "Team"})).startswith("OK")
    assert await agent.value_of("() => shown.textContent") == "Team"


async def test_a_neighbour_stands_in_unless_it_has_a_label_of_its_own(agent):
    await agent.show("""<p><label for=a>Keywords</label><span><b id=tags contenteditable>x</b></span><input id=a hidden>
        <p><label for=b>Coupon</label><input id=b hidden><input id=city><label for=city>City</label>""")

    assert (await agent.act({"fill": "Keywords", "value": "red"})).startswith("OK")
    assert (await agent.act({"fill": "Coupon", "value": "SALE", **QUICK})).startswith("FAILED")
    assert await agent.value_of("() => [tags.textContent, city.value]") == ["red", ""]


async def test_a_widget_may_have_taken_the_id_of_its_field(agent):
    await agent.show("<label for=a>Title</label><input><div id=a><input id=inner></div>")

    assert (await agent.act({"fill": "Title", "value": "Dune"})).startswith("OK")
    assert await agent.value_of("() => inner.value") == "Dune"


async def test_a_label_leads_to_the_box_around_its_hidden_opener(agent):
    await agent.show(f"""<label for=plan>Plan</label>
        <div id=box style="width:200px; border:1px solid; cursor:pointer; display:flex">
        <input id=plan readonly aria-haspopup=listbox hidden><span id=shown>Choose</span>
        <div role=button aria-haspopup=listbox aria-label=Open style="width:20px; height:18px"></div></div>{LIST}
        <script>box.onclick = () => list.hidden = !list.hidden;
        list.onclick = ({{target}}) => {{ shown.textContent = target.textContent; box.click() }}</script>""")

    assert (await agent.act({"select": "Plan", "value": "Team"}, {"select": "Open", "value": "Free"})).startswith("OK")
    assert await agent.value_of("() => shown.textContent") == "Free"


async def test_a_loose_label_says_more_than_a_placeholder(agent):
    await agent.show("""<div><label><span>Size</span></label><div><input id=size placeholder="Please input"></div></div>
        <div><p><b>Find</b></p><div><input placeholder=Search></div></div>""")

    assert (await agent.act({"fill": "Size", "value": "9"})).startswith("OK")
    assert await agent.value_of("() => size.value") == "9"
    assert (await agent.act({"fill": "Find", "value": "9", **QUICK})).startswith("FAILED")
