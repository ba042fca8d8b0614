"""Input waits for React to take over a page that Next.js drew. `test_next.py` has the real thing."""

DRAWN = """<button onclick="this.textContent = document.__reactContainer$1 ? 'Done' : 'Dropped'">Go</button>
<script src="/_next/static/app.js"></script>"""


async def test_a_page_that_never_hydrates_is_acted_on_with_a_warning(agent, site):
    site.route("/_next/static/app.js", "")
    await agent.show(DRAWN)

    reply = await agent.act({"click": "Go", "timeout": 0.2})

    assert "the page has not hydrated" in reply
    assert '"Dropped"' in reply
