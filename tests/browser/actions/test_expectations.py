import pytest

PAGE = """<title>Users · App</title><p>Not <b>saved</b></p><p hidden>Secret</p><p style="opacity:0">Faded</p>
<h1>Total: 3 users</h1><input aria-label=Name value=Ada><input type=checkbox aria-label=Terms checked>
<button disabled>Send</button><ul><li>One<li>Two</ul><div role=alert>Could not connect</div>
<div><label>City <input></label><button>Go</button>Sent to Oslo</div>
<p id=due>Unpaid: 120 of AB-77, -$5, 1,500 or $9.00, non-refundable.</p>
<div id=sum><p>Net 2 750&#x202f;400 €</p><p>Qty 3</p><p>600 € at 10:30 800 left</p></div>"""
HOLD = [
    {"expect": "not  SAVED"},
    {"expect": 'heading "Total: * users"'},
    {"expect": "Name", "value": "Ada"},
    {"expect": "Terms", "state": "checked"},
    {"expect": "Send", "state": "disabled"},
    {"expect": "listitem", "count": 2},
    {"expect": "alert", "contains": "connect"},
    {"expect": "css=h1", "text": "Total: 3 users"},
    {"expect": "Sent to Oslo"},
    *({"expect": "css=#due", "contains": part} for part in ("120", "77", "-$5", "1,500", "$9", "unpa")),
    *({"expect": "css=#sum", "contains": part} for part in ("2 750 400", "qty 3", "600 €", "€ qty", "10:30", "800")),
    {"expect_no": "Secret"},
    {"expect_title": "Users*"},
    {"expect_url": "/users"},
    {"expect_url": "/users?page=2"},
    {"expect_js": "document.title.length > 3"},
    {"expect_request": "GET /users"},
]
FAIL = [
    {"expect": "Saved"},
    {"expect": "Total"},
    *({"expect": "css=#due", "contains": part} for part in ("12", "20", "$5", "5", "500", "or $9.0", "paid", "refund")),
    *({"expect": "css=#sum", "contains": part} for part in ("400 €", "750 400", "net 2", "2 750")),
    {"expect": "Secret"},
    {"expect": "Faded"},
    {"expect": "Ada Lovelace"},
    {"expect": "Name", "value": "ada"},
    {"expect": "Name", "state": "unchecked"},
    {"expect": "Send", "state": "enabled"},
    {"expect": "listitem", "count": 1},
    {"expect": "css=li", "text": "One"},
    {"expect_no": "connect"},
    {"expect_no": "alert"},
    {"expect_no": "Error", "in": 'dialog "Gone"'},
    {"expect_no": "${typo}"},
    {"expect_no": "css=[["},
    {"expect_title": "Users"},
    {"expect_url": "/user"},
    {"expect_url": "/users?page=3"},
    {"expect_js": "document.title"},
    {"expect_js": "missing.name"},
    {"expect_request": "POST /users"},
    {"expect_request": "GET /users 404"},
    {"expect_download": "*"},
]


async def test_expectations_hold_only_for_what_a_person_sees_in_whole(agent, site):
    await agent.act({"open": site.serve(PAGE, "/users") + "?page=2"})

    outcomes = [(step, (await agent.act({**step, "timeout": 0})).split()[0]) for step in HOLD + FAIL]

    assert outcomes == [(step, "OK") for step in HOLD] + [(step, "FAILED") for step in FAIL]


async def test_absence_on_no_page_proves_nothing(agent):
    assert "No page is open" in await agent.act({"expect_no": "Error"})


async def test_an_expectation_waits(agent):
    await agent.show("<p id=p>Soon</p>")
    await agent.session.browser.current.page.evaluate("void setTimeout(() => p.textContent = 'Now', 200)")

    assert (await agent.act({"expect": "Now"}, {"expect_no": "Soon"})).startswith("OK")


@pytest.mark.parametrize(
    ("texts", "step", "outcome"),
    [
        (["Saved", ""], {"expect": "Saved"}, "OK"),
        (["Saved", "Could not save", ""], {"expect": "Saved"}, "FAILED"),
        (["Error: full", ""], {"expect_no": "Error"}, "FAILED"),
    ],
)
async def test_a_message_that_came_and_went_counts_when_it_was_the_last_word(agent, texts, step, outcome):
    await agent.show(f"""<div role=status id=s></div><button id=b>Save</button><script>
        b.onclick = () => {texts}.forEach((text, index) => setTimeout(() => s.textContent = text, 60 * index))
        </script>""")

    assert (await agent.act({"click": "Save"}, {**step, "timeout": 0})).startswith(outcome)


async def test_a_request_counts_only_since_the_last_action(agent, site):
    site.route("POST /api", status=201)
    await agent.show("<button onclick=\"fetch('/api', {method: 'POST'})\">Save</button><button>Other</button>")

    assert (await agent.act({"click": "Save"}, {"expect_request": "POST /api 201"})).startswith("OK")
    assert (await agent.act({"click": "Other"}, {"expect_request": "POST /api", "timeout": 0})).startswith("FAILED")


async def test_remember_carries_a_text_to_later_steps(agent):
    await agent.show("<p data-testid=order>A-17</p><input aria-label=Code>")

    reply = await agent.act(
        {"remember": "testid=order", "name": "order"}, {"fill": "Code", "value": "${order} ${x} $${order}"}
    )

    assert '= "A-17 ${x} ${order}"' in reply


async def test_a_list_item_goes_by_its_own_words_beside_a_badge(agent):
    await agent.show("<ul><li>Ada <b>joined</b><li>Bo <b>invited</b></ul>")

    assert (await agent.act({"expect": "joined", "in": 'listitem "Ada"'})).startswith("OK")
    assert (await agent.act({"expect": "joined", "in": 'listitem "Bo"', "timeout": 0})).startswith("FAILED")
