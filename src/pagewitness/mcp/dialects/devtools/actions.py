"""The input, navigation and emulation tools of chrome-devtools-mcp."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pagewitness.browser.actions import raw_input
from pagewitness.browser.page.document import Objection
from pagewitness.browser.page.locate import find_one
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls
from pagewitness.core import coerce
from pagewitness.core.conditions import HEADER
from pagewitness.core.errors import BadInput, Refused
from pagewitness.core.reply import Reply
from pagewitness.core.steps import parse_step
from pagewitness.core.text import quote, quote_name
from pagewitness.mcp.dialects.call import Call, reply_of
from pagewitness.mcp.dialects.declare import choice, flag, many, number, record, text, whole
from pagewitness.mcp.dialects.devtools.replies import (
    UID,
    WITH_SNAPSHOT,
    answer,
    on_page,
    page_lines,
    page_of,
    ref_of,
    tool,
)
from pagewitness.replies.sections import PageSection

_TIMEOUT = whole("Milliseconds; 0 for the usual", maximum=600_000)
# Chrome renamed its Fast 3G to Slow 4G.
_NETWORKS = {
    "Offline": "offline",
    "Slow 3G": "slow-3g",
    "Fast 3G": "slow-4g",
    "Slow 4G": "slow-4g",
    "Fast 4G": "fast-4g",
}
_MEDIA = {
    "colorScheme": ("dark", "dark"),
    "forcedColors": ("active", "forced-colors"),
    "prefersContrast": ("more", "more-contrast"),
    "prefersReducedMotion": ("reduce", "reduced-motion"),
}


async def act(call: Call, *steps: Mapping[str, Any]) -> Reply:
    tab = await page_of(call)
    return await answer(call, tab, await call.act(*({**step, "tab": tab.id} for step in steps)))


def _seconds(call: Call) -> float | None:
    return call.get("timeout", 0) / 1000 or None


_CLICK = on_page("uid", uid=UID, dblClick=flag(), includeSnapshot=WITH_SNAPSHOT)


@tool("click", "Click an element.", "act", _CLICK, "input click")
async def click(call: Call) -> Reply:
    return await act(call, {"click": ref_of(call["uid"]), "clicks": 2 if call.get("dblClick") else None})


_CLICK_AT = on_page("x y", x=number(), y=number(), dblClick=flag(), includeSnapshot=WITH_SNAPSHOT)


@tool("click_at", "Click at a point of the viewport, in CSS pixels.", "act", _CLICK_AT, "input vision click")
async def click_at(call: Call) -> Reply:
    return await act(call, {"click": f"at={call['x']},{call['y']}", "clicks": 2 if call.get("dblClick") else None})


_HOVER = on_page("uid", uid=UID, includeSnapshot=WITH_SNAPSHOT)


@tool("hover", "Move the pointer over an element.", "act", _HOVER, "input hover")
async def hover(call: Call) -> Reply:
    return await act(call, {"hover": ref_of(call["uid"])})


async def _step_to_set(tab: Tab, uid: str, value: str) -> dict[str, str]:
    """Their one `fill` is three of our verbs. If the element cannot be read, the step itself will say why."""
    ref, kind, role, is_toggle = ref_of(uid), "", "", False
    with suppress(Refused, Objection):
        element = (await find_one(tab, ref, "any"))[0]
        field = await element.call(calls.ReadField())
        kind, role, is_toggle = field["kind"], element.facts["role"], field["checked"] is not None
    if is_toggle:
        return {"check" if coerce.as_flag("value", value) else "uncheck": ref}
    is_choice = kind == "select" or (role in ("combobox", "listbox") and not kind)
    return {"select" if is_choice else "fill": ref, "value": value}


_VALUE = text("Text, an option's label, or true or false")
_FILL = on_page("uid value", uid=UID, value=_VALUE, includeSnapshot=WITH_SNAPSHOT)


@tool("fill", "Set a field, an editor, a select or a checkbox.", "act", _FILL, "input fill")
async def fill(call: Call) -> Reply:
    return await act(call, await _step_to_set(await page_of(call), call["uid"], call["value"]))


_FORM = on_page("elements", elements=many(record("uid value", uid=UID, value=_VALUE)), includeSnapshot=WITH_SNAPSHOT)


@tool("fill_form", "Set several fields at once.", "act", _FORM, "input fill")
async def fill_form(call: Call) -> Reply:
    tab = await page_of(call)
    return await act(call, *[await _step_to_set(tab, each["uid"], each["value"]) for each in call["elements"]])


_DRAG = on_page("from_uid to_uid", from_uid=UID, to_uid=UID, includeSnapshot=WITH_SNAPSHOT)


@tool("drag", "Drag one element onto another.", "act", _DRAG, "input drag")
async def drag(call: Call) -> Reply:
    return await act(call, {"drag": ref_of(call["from_uid"]), "to": ref_of(call["to_uid"])})


_PRESS = on_page("key", key=text("Such as Enter or Control+A"), includeSnapshot=WITH_SNAPSHOT)


@tool("press_key", "Press a key or a combination.", "act", _PRESS, "input press")
async def press_key(call: Call) -> Reply:
    return await act(call, {"press": call["key"]})


_TYPE = on_page("text", text=text(), submitKey=text("A key to press afterwards"))


@tool("type_text", "Type key by key into what has the focus.", "act", _TYPE, "input type")
async def type_text(call: Call) -> Reply:
    return await act(call, {"type": call["text"]}, *([{"press": call["submitKey"]}] if call.get("submitKey") else []))


_UPLOAD = on_page(
    "uid", uid=UID, filePaths=many(text()), filePath=text("The older form, for one file"), includeSnapshot=WITH_SNAPSHOT
)


@tool("upload_file", "Give files to a file field, or to a button that opens a chooser.", "act", _UPLOAD, "input upload")
async def upload_file(call: Call) -> Reply:
    if not (paths := call.get("filePaths") or call.get("filePath")):
        raise BadInput("`upload_file` needs `filePaths`.")
    return await act(call, {"upload": ref_of(call["uid"]), "value": paths})


_DIALOG = on_page("action", action=choice("accept|dismiss"), promptText=text("The answer to a prompt"))


@tool("handle_dialog", "Answer the open alert, confirm or prompt.", "act", _DIALOG, "input")
async def handle_dialog(call: Call) -> Reply:
    return await act(call, {"dialog": call["action"], "value": call.get("promptText")})


_NAVIGATE = on_page(
    type=choice("url|back|forward|reload"),
    url=text(),
    ignoreCache=flag(),
    handleBeforeUnload=choice("accept|dismiss", "If the page objects to being left. Default: accept"),
    initScript=text("JavaScript to run before the new page's own"),
    timeout=_TIMEOUT,
)


@tool("navigate_page", "Open a URL in a page, go back or forward, or reload.", "act", _NAVIGATE, "navigation")
async def navigate_page(call: Call) -> Reply:
    tab, kind, script = await page_of(call), call.get("type", "url"), call.get("initScript", "")
    if kind == "url" and not call.get("url"):
        raise BadInput("Give a `url`, or another `type`.")
    if script:
        call.session.browser.policy.admit("evaluate")
    step = {**({"open": call["url"]} if kind == "url" else {kind: True}), "tab": tab.id, "timeout": _seconds(call)}
    no_cache = call.get("ignoreCache", False)
    done = await call.act(
        step, by=raw_input.navigate_with(no_cache=no_cache, script=script) if no_cache or script else None
    )
    if tab.dialog and tab.dialog.kind == "beforeunload":
        done = await call.act({"dialog": call.get("handleBeforeUnload", "accept"), "tab": tab.id})
    return await answer(call, tab, done, pages=True)


_NEW_PAGE = record(
    "url",
    url=text(),
    background=flag("Keep the selected page"),
    isolatedContext=text("Not supported"),
    timeout=_TIMEOUT,
)


@tool("new_page", "Open a URL in a new page.", "act", _NEW_PAGE, "navigation open")
async def new_page(call: Call) -> Reply:
    if call.get("isolatedContext"):
        raise Refused("All pages of a session share their cookies.", hint="Start a second server with --isolated.")
    before = await page_of(call)
    done = await call.act({"open": call["url"], "tab": "new", "timeout": _seconds(call)})
    tab = await page_of(call)
    if call.get("background"):
        await call.session.perform(parse_step({"switch_tab": before.id}))
    return await answer(call, tab, done, pages=True)


@tool("list_pages", "The open pages, with their ids.", "browser status", needs="navigation")
async def list_pages(call: Call) -> str:
    await page_of(call)
    return "\n".join([*await call.late_lines(), *await page_lines(call)])


_SELECT = on_page("pageId", bringToFront=flag())


@tool("select_page", "Choose the page for calls that give no pageId.", "act", _SELECT, "navigation switch_tab")
async def select_page(call: Call) -> Reply:
    tab = await page_of(call)
    done = await call.act({"switch_tab": tab.id})
    if call.get("bringToFront") and not done.failed:
        await tab.bring_to_front()
    return await answer(call, tab, done, pages=True)


@tool("close_page", "Close a page, unless it is the last.", "act", on_page("pageId"), "navigation close_tab")
async def close_page(call: Call) -> Reply | str:
    tab = await page_of(call)
    if len(call.session.browser.tabs) == 1:
        return "\n".join(["The last page stays open.", *await page_lines(call)])
    done = await call.act({"close_tab": tab.id})
    return reply_of(done, [*done.report(), *await page_lines(call)])


_WAIT = on_page(
    "text",
    text={"type": ["array", "string"], "items": text(), "minItems": 1, "description": "Any one of these"},
    timeout=_TIMEOUT,
    visible=flag("Only visible text counts either way"),
)


@tool("wait_for", "Wait until the page shows a text.", "look", _WAIT, "navigation")
async def wait_for(call: Call) -> Reply:
    tab, texts = await page_of(call), coerce.as_texts("text", call["text"])
    step = {"expect": quote_name(texts[0]), "tab": tab.id, "timeout": _seconds(call)}
    done = await call.act(step, by=raw_input.wait_for_texts(texts, ()), unsaved=True)
    if not done.failed:
        done.headline = f"found one of {', '.join(quote(each, 80) for each in texts)}"
    return await answer(call, tab, done, snapshot=True)


_RESIZE = on_page("width height", width=whole(), height=whole())


@tool("resize_page", "Set the viewport's size, for all pages.", "act", _RESIZE, "emulation viewport")
async def resize_page(call: Call) -> Reply:
    return await act(call, {"viewport": f"{call['width']}x{call['height']}"})


_EMULATE = on_page(
    networkConditions=choice("|".join(_NETWORKS)),
    cpuThrottlingRate=number("How many times slower", minimum=1, maximum=20),
    geolocation=text("latitude,longitude"),
    userAgent=text(),
    colorScheme=choice("dark|light|auto"),
    forcedColors=choice("active|none|auto"),
    prefersContrast=choice("more|no-preference|auto"),
    prefersReducedMotion=choice("reduce|no-preference|auto"),
    viewport=text("WIDTHxHEIGHTxRATIO, then any of ,mobile ,touch ,landscape"),
    extraHttpHeaders=text("A JSON object. These stay until an empty text clears them"),
)
_REPLACES = "Set the conditions that all pages run under. What is left out goes back to normal."


@tool("emulate", _REPLACES, "act", _EMULATE, "emulation emulate")
async def emulate(call: Call) -> Reply:
    tab, emulation = await page_of(call), call.session.browser.emulation
    conditions = [word for name, (value, word) in _MEDIA.items() if call.get(name) == value]
    conditions += [_NETWORKS[call["networkConditions"]]] if "networkConditions" in call.arguments else []
    valued = {"cpu": "cpuThrottlingRate", "geolocation": "geolocation", "user-agent": "userAgent"}
    conditions += [f"{ours}={call[theirs]}" for ours, theirs in valued.items() if call.get(theirs)]
    shown = ", ".join([*conditions, *filter(None, [call.get("viewport")])]) or "nothing"
    conditions += [f"header={name}: {value}" for name, value in _headers(call).items()]
    size, device = _device(call.get("viewport"))
    done = await call.act(*({"emulate": each, "tab": tab.id} for each in ("off", *conditions)))
    if not done.failed and (device or emulation.device.get("user_agent") == ""):
        step = {"viewport": size or call.session.settings.viewport, "tab": tab.id}
        done = await call.act(step, by=raw_input.act_as(device) if device else None)
    done.facts += [f"Emulating {shown}"] * (not done.failed)
    done.page = PageSection()
    return await answer(call, tab, done)


def _headers(call: Call) -> dict[str, Any]:
    if "extraHttpHeaders" not in call.arguments:
        kept = call.session.browser.emulation.conditions.items()
        return {kind.removeprefix(HEADER): value for kind, value in kept if kind.startswith(HEADER)}
    with suppress(ValueError):
        if isinstance(headers := json.loads(call["extraHttpHeaders"] or "{}"), dict):
            return headers
    raise BadInput("`extraHttpHeaders` is not a JSON object.", hint='For example: {"X-Team": "qa"}')


def _device(viewport: str | None) -> tuple[str, dict[str, Any]]:
    if not viewport:
        return "", {}
    if not (found := re.fullmatch(r"(\d+)x(\d+)(?:x(\d(?:\.\d+)?))?((?:, ?(?:mobile|touch|landscape))*)", viewport)):
        raise BadInput(f"{quote(viewport, 60)} is not a viewport.", hint="For example: 390x844x3,mobile,touch")
    return f"{found[1]}x{found[2]}", {
        "viewport": {"width": int(found[1]), "height": int(found[2])},
        "device_scale_factor": float(found[3] or 1),
        "is_mobile": "mobile" in found[4],
        "has_touch": "touch" in found[4],
        "user_agent": "",
    }


@tool("navigate", "Open a URL.", "act", record("url", url=text()), "slim open")
async def slim_navigate(call: Call) -> Reply:
    before, done = await call.clear_dialogs(), await call.act({"open": call["url"]})
    return reply_of(done, [*done.report(), *done.page.heading, *before, *await call.clear_dialogs()])
