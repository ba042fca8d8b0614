"""Playwright scripts on a shared browser."""

import asyncio
from collections import Counter

import pytest
from playwright.async_api import Error

from interleaving import PAGE, interleave
from pagewitness.handover.control import control_of
from pagewitness.handover.script_gate import _did_nothing
from pagewitness.handover.share import Share
from people import door, until


@pytest.fixture
async def script(agent, session, engine):
    """The session's context, as a connected script sees it."""
    session.feature(Share)
    await agent.show(PAGE)
    endpoint = (await agent.reply("browser")).data["endpoint"]
    browser = await (await engine.playwright()).chromium.connect(endpoint)
    url = session.browser.current.url
    yield next(page for context in browser.contexts for page in context.pages if page.url == url)
    await browser.close()


async def test_a_script_is_held_while_a_person_has_control_and_then_goes_on(session, script, site):
    own = session.browser.current.page
    await script.route("**/data", lambda route: route.fulfill(body="from the script"))
    waiting = asyncio.ensure_future(script.get_by_text("Late").click())
    await until(lambda: control_of(session).state == "automating")
    control_of(session).grace = 0.1

    await door(session, "take")
    await own.evaluate("hold(true)")
    later = asyncio.ensure_future(script.keyboard.press("a"))

    assert await own.evaluate("fetch('/data').then((answer) => answer.text())") == "from the script"
    for _ in range(15):
        await own.evaluate("new Promise(requestAnimationFrame)")
    assert (await own.evaluate("hold(true)"), waiting.done(), later.done()) == ({"wrong": [], "seen": 0}, False, False)
    await door(session, "resume")
    await asyncio.gather(waiting, later)
    seen = (await own.evaluate("hold(false)"))["wrong"]
    assert (seen.count("click"), seen.count("keydown")) == (1, 1)


async def test_a_scripts_call_that_has_begun_is_cancelled_and_not_repeated(session, script):
    own, control_of(session).grace = session.browser.current.page, 0
    typing = asyncio.ensure_future(script.get_by_label("Name").press_sequentially("x" * 5000, delay=5))
    await own.wait_for_function("seen > 10")

    await door(session, "take")

    with pytest.raises(Error, match="A person took control"):
        await typing


async def test_no_automated_input_reaches_the_page_under_human_control(session, script):
    """`benchmarks/interleavings.py` runs a thousand."""
    endings = Counter()
    for seed in range(50):
        wrong, ended = await interleave(session, seed, script)
        assert not wrong, f"seed {seed}"
        endings += ended
    assert all(endings[kind] for kind in ("ran", "refused", "cancelled", "script ran")), endings


@pytest.mark.parametrize(("last", "is_safe"), [("locator resolved to <button>", True), ("performing click", False)])
def test_a_click_can_be_sent_again_until_it_is_performed(last, is_safe):
    assert _did_nothing({"method": "click"}, ["waiting for get_by_text", last]) is is_safe
