"""Playwright MCP's tools that act."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from pagewitness.browser.actions import raw_input
from pagewitness.browser.actions.handlers import Handler
from pagewitness.core import coerce
from pagewitness.core.errors import BadInput, Refused
from pagewitness.core.reply import Reply
from pagewitness.core.text import quote_name
from pagewitness.mcp.dialects.call import Call
from pagewitness.mcp.dialects.declare import Schema, choice, flag, many, number, record, text, whole
from pagewitness.mcp.dialects.playwright.replies import (
    Choosers,
    answer,
    element_arguments,
    optional_target,
    result,
    tab_lines,
    target_of,
    tool,
)
from pagewitness.replies.sections import Sections
from pagewitness.tools.handlers.browser import browser as browser_tool

_MAX_WAIT_SECONDS = 30
_ELEMENT = element_arguments()
_BUTTON = choice("left|right|middle")
_POINT = {"x": number("CSS pixels from the viewport's left"), "y": number("CSS pixels from its top")}
# For each media feature: the value that differs from the usual, and our word for it.
_MEDIA = {
    "colorScheme": ("dark|light", "dark"),
    "reducedMotion": ("reduce|no-preference", "reduced-motion"),
    "forcedColors": ("active|none", "forced-colors"),
    "contrast": ("more|no-preference", "more-contrast"),
    "media": ("print|screen", "print"),
}


async def act(call: Call, *steps: Mapping[str, Any], by: Handler | None = None, unsaved: bool = False) -> Reply:
    choosers = call.session.feature(Choosers)
    async with raw_input.collecting_choosers(await call.session.browser.tab()) as seen:
        done = await call.act(*steps, by=by, unsaved=unsaved)
    hit = call.session.journal[-1].hit if call.session.journal else None
    choosers.open = (seen[-1], hit.ref if hit else "css=input[type=file]") if seen else None
    return await answer(call, done)


def _secret_or(call: Call, value: str) -> str:
    return call.setup.secrets.get(value, value)


@tool("browser_navigate", "Open a URL in the current tab.", "act", record("url", url=text()), "open")
async def navigate(call: Call) -> Reply:
    return await act(call, {"open": call["url"]})


@tool("browser_navigate_back", "Go back in the history.", "act", needs="back")
async def back(call: Call) -> Reply:
    return await act(call, {"back": True})


_MODIFIERS = many(choice("Alt|Control|ControlOrMeta|Meta|Shift"), "Keys to hold")
_CLICK = record(**_ELEMENT, doubleClick=flag(), button=_BUTTON, modifiers=_MODIFIERS)


@tool("browser_click", "Click an element.", "act", _CLICK, "click")
async def click(call: Call) -> Reply:
    how = {
        "clicks": 2 if call.get("doubleClick") else None,
        "button": call.get("button"),
        "keys": call.get("modifiers"),
    }
    return await act(call, {"click": await target_of(call), **how})


@tool("browser_hover", "Move the pointer over an element.", "act", record(**_ELEMENT), "hover")
async def hover(call: Call) -> Reply:
    return await act(call, {"hover": await target_of(call)})


_TYPE = record("text", **_ELEMENT, text=text(), submit=flag("Press Enter afterwards"), slowly=flag("Add it key by key"))


@tool("browser_type", "Put text in a field or editor, in place of what it holds.", "act", _TYPE)
async def type_text(call: Call) -> Reply:
    target, value = await target_of(call), _secret_or(call, call["text"])
    step = {"type": value, "into": target} if call.get("slowly") and value else {"fill": target, "value": value}
    return await act(call, step, *[{"press": "Enter"}] * bool(call.get("submit")))


_FIELD = record(
    "type value",
    **_ELEMENT,
    name=text("The field in words"),
    type=choice("textbox|checkbox|radio|combobox|slider"),
    value=text("Text, an option's label, or true or false"),
)


@tool("browser_fill_form", "Fill several fields at once.", "act", record("fields", fields=many(_FIELD)), "fill")
async def fill_form(call: Call) -> Reply:
    steps = []
    for field in call["fields"]:
        target, value = await target_of(call, field), _secret_or(call, field["value"])
        if field["type"] in ("checkbox", "radio"):
            steps.append({"check" if coerce.as_flag("value", value) else "uncheck": target})
        else:
            steps.append({"select" if field["type"] == "combobox" else "fill": target, "value": value})
    return await act(call, *steps)


_SELECT = record("values", **_ELEMENT, values=many(text(), "Labels or values"))


@tool("browser_select_option", "Choose in a select, native or drawn by the page.", "act", _SELECT, "select")
async def select_option(call: Call) -> Reply:
    return await act(call, {"select": await target_of(call), "values": call["values"]})


@tool("browser_press_key", "Press a key, such as a, Enter or Control+A.", "act", record("key", key=text()), "press")
async def press_key(call: Call) -> Reply:
    return await act(call, {"press": call["key"]})


_DRAG = record(**element_arguments("start"), **element_arguments("end"))


@tool("browser_drag", "Drag one element onto another.", "act", _DRAG, "drag")
async def drag(call: Call) -> Reply:
    return await act(call, {"drag": await target_of(call, prefix="start"), "to": await target_of(call, prefix="end")})


_DATA: Schema = {"type": "object", "additionalProperties": text(), "description": "Text by MIME type"}
_DROP = record(**_ELEMENT, paths=many(text(), "Files"), data=_DATA)


@tool("browser_drop", "Drop files or data on an element, as from outside the page.", "act", _DROP, "upload")
async def drop(call: Call) -> Reply:
    if not (call.get("paths") or call.get("data")):
        raise BadInput("There is nothing to drop.", hint="Give `paths` or `data`.")
    step = {"upload": await target_of(call), "values": call.get("paths", [])}
    return await act(call, step, by=raw_input.drop(call.get("data", {})), unsaved=True)


_UPLOAD = record(paths=many(text(), "With none, the chooser is cancelled"))


@tool("browser_file_upload", "Answer the file chooser that a click opened.", "act", _UPLOAD, "upload")
async def file_upload(call: Call) -> Reply:
    choosers = call.session.feature(Choosers)
    if choosers.open is None:
        raise Refused("No file chooser is open.", hint="Click the file field or its button first.")
    chooser, opener = choosers.open
    done = Sections("OK", "cancelled the file chooser")
    if call.get("paths"):
        done = await call.act({"upload": opener, "values": call["paths"]}, by=raw_input.answer_chooser(chooser))
    choosers.open = choosers.open if done.failed else None
    return await answer(call, done)


_DIALOG = record("accept", accept=flag(), promptText=text("The answer to a prompt"))


@tool("browser_handle_dialog", "Answer the open alert, confirm or prompt.", "act", _DIALOG)
async def handle_dialog(call: Call) -> Reply:
    return await act(call, {"dialog": "accept" if call["accept"] else "dismiss", "value": call.get("promptText")})


@tool("browser_resize", "Set the viewport's size.", "act", record("width height", width=whole(), height=whole()))
async def resize(call: Call) -> Reply:
    return await act(call, {"viewport": f"{call['width']}x{call['height']}"})


_FEATURES = {name: {"type": ["string", "null"], "enum": [*each.split("|"), None]} for name, (each, _) in _MEDIA.items()}


@tool("browser_emulate_media", "Set CSS media features; null resets one.", "act", record(**_FEATURES), "emulate")
async def emulate_media(call: Call) -> Reply:
    if not call.arguments:
        raise BadInput("There is nothing to emulate.", hint=f"Give one of {', '.join(_MEDIA)}.")
    conditions = [
        word if call[name] == values.partition("|")[0] else f"{word}=off"
        for name, (values, word) in _MEDIA.items()
        if name in call.arguments
    ]
    return await act(call, *({"emulate": each} for each in conditions))


_WAIT = record(time=number("Seconds, at most 30; with a text, the limit", minimum=0), text=text(), textGone=text())


@tool("browser_wait_for", "Wait for a text to show or to go, whichever is first, or for some time.", "look", _WAIT)
async def wait_for(call: Call) -> Reply:
    present, absent = ([call[name]] if call.get(name) else [] for name in ("text", "textGone"))
    seconds = min(call.get("time", 0), _MAX_WAIT_SECONDS)
    if present or absent:
        step = {"expect" if present else "expect_no": quote_name((present or absent)[0]), "timeout": seconds or None}
        return await answer(call, await call.act(step, by=raw_input.wait_for_texts(present, absent), unsaved=True))
    if "time" not in call.arguments:
        raise BadInput("There is nothing to wait for.", hint="Give `time`, `text` or `textGone`.")
    await asyncio.sleep(seconds)
    return await answer(call, Sections("OK", f"Waited for {seconds:g} s", facts=await call.late_lines()))


_TABS = record(
    "action",
    action=choice("list|new|close|select"),
    index=whole("For select and close; close takes the current tab by default"),
    url=text("For new"),
    isolatedContext=text("Not supported"),
)


@tool("browser_tabs", "List, open, close or select tabs.", "browser status", _TABS)
async def tabs(call: Call) -> Reply | str:
    browser, action = call.session.browser, call["action"]
    if action == "list":
        await browser.tab()
        return await result(call, *await tab_lines(call))
    if call.get("isolatedContext"):
        raise Refused("All tabs of a session share their cookies.", hint="Start a second server with --isolated.")
    async with call.session.turn():
        if action == "new":
            step = {"open": call.get("url") or "about:blank", "tab": "new" if browser.tabs else None}
        else:
            ids = list(browser.tabs)
            index = call.get("index", ids.index(browser.current.id) if action == "close" and browser.current else None)
            if index is None or index >= len(ids):
                raise BadInput("`index` names no tab.", hint="\n".join(await tab_lines(call)) or "None is open.")
            step = {"switch_tab" if action == "select" else "close_tab": ids[index]}
        done = await call.act(step)
        done.facts += await tab_lines(call) if len(browser.tabs) == 1 else []
        return await answer(call, done)


@tool("browser_close", "Close the browser. The next call starts a new one.", "browser close")
async def close(call: Call) -> str:
    await browser_tool(call.session, "close")
    return "### Result\nNo open tabs. browser_navigate opens one."


_EVALUATE = record(
    "function", **_ELEMENT, function=text("() => …, or (element) => … with a target"), filename=text("Save it here")
)


@tool("browser_evaluate", "Run a JavaScript function in the page.", "evaluate", _EVALUATE)
async def evaluate(call: Call) -> str:
    target = await optional_target(call)
    value, events = await call.script(await call.tab(), call["function"], [target] if target else [])
    shown = call.fit(json.dumps(value, indent=2, ensure_ascii=False), call.get("filename"))
    return "\n".join(["### Result", shown, *(["### Events", *events] if events else [])])


def _at(call: Call, x: str = "x", y: str = "y") -> str:
    return f"at={call[x]},{call[y]}"


@tool("browser_mouse_move_xy", "Move the pointer to a point.", "act", record("x y", **_POINT), "vision hover")
async def mouse_move(call: Call) -> Reply:
    return await act(call, {"hover": _at(call)})


_CLICK_AT = record(
    "x y",
    **_POINT,
    button=_BUTTON,
    clickCount=whole("", 1, maximum=3),
    delay=whole("Milliseconds to hold", maximum=5000),
)


@tool("browser_mouse_click_xy", "Click at a point.", "act", _CLICK_AT, "vision click")
async def mouse_click(call: Call) -> Reply:
    button, clicks, delay = call.get("button", "left"), call.get("clickCount", 1), call.get("delay")
    held = raw_input.held_click(call["x"], call["y"], button, clicks, delay) if delay else None
    return await act(call, {"click": _at(call), "button": button, "clicks": clicks}, by=held, unsaved=bool(delay))


_DRAG_AT = record("startX startY endX endY", startX=number(), startY=number(), endX=number(), endY=number())


@tool("browser_mouse_drag_xy", "Drag from one point to another.", "act", _DRAG_AT, "vision drag")
async def mouse_drag(call: Call) -> Reply:
    return await act(call, {"drag": _at(call, "startX", "startY"), "to": _at(call, "endX", "endY")})


@tool("browser_mouse_down", "Press a mouse button where the pointer is.", "act", record(button=_BUTTON), "vision click")
async def mouse_down(call: Call) -> Reply:
    pressing = raw_input.mouse_button(call.get("button", "left"), down=True)
    return await act(call, {"click": "(button down)"}, by=pressing, unsaved=True)


@tool("browser_mouse_up", "Let go of a mouse button.", "act", record(button=_BUTTON), "vision click")
async def mouse_up(call: Call) -> Reply:
    releasing = raw_input.mouse_button(call.get("button", "left"), down=False)
    return await act(call, {"click": "(button up)"}, by=releasing, unsaved=True)


_WHEEL = record(deltaX=number("Pixels to the right"), deltaY=number("Pixels down"))


@tool("browser_mouse_wheel", "Turn the wheel where the pointer is.", "act", _WHEEL, "vision scroll")
async def mouse_wheel(call: Call) -> Reply:
    turning = raw_input.wheel(call.get("deltaX", 0), call.get("deltaY", 0))
    return await act(call, {"scroll": "(wheel)"}, by=turning, unsaved=True)
