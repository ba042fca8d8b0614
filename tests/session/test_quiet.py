SOFT = {"soft": True, "timeout": 0}
PAGE = """<button onclick="send('/add', 'Added')">Add</button><button onclick="send('/pay', 'Paid')">Pay</button>
<button onclick="send('/add', 'Sent')">Send</button><p role=status id=said></p>
<script>send = (path, text) => fetch(path, {method: 'POST'}).then(() => (said.textContent = text))</script>"""


async def test_only_what_went_otherwise_than_expected_is_told(agent, site):
    site.route("POST /add", {"id": 1})
    await agent.show(PAGE)
    add = [{"click": "Add"}, {"expect": "Added"}]
    rest = [{"click": "Pay"}, {"expect": "Paid"}, {"click": "Send"}, {"expect": "Gone", **SOFT}, {"expect": "Sent"}]

    assert len((await agent.call("act", steps=add, quiet=True)).splitlines()) == 1
    reply = await agent.call("act", steps=[*rest, *add], quiet=True)

    assert "! POST /pay" in reply and "4. FAILED" in reply and 'status "Sent"' in reply
    assert reply.count("> POST /add") == 1 and "Added" not in reply
    assert "> POST /add" in await agent.call("act", steps=[{"click": "Send"}], quiet=True)


async def test_a_write_is_not_told_under_an_earlier_steps_note(agent, site):
    site.route("POST /add", {"id": 1})
    await agent.show(f'<input aria-label=Code oninput="value = value.toUpperCase()">{PAGE}')

    reply = await agent.act({"fill": "Code", "value": "ab"}, {"click": "Send"})

    assert 'to "AB"\n2. click button "Send"\n> POST /add' in reply
