"""Giving files to a page: through a file field, a chooser that a click opens, or a drop."""

from __future__ import annotations

import asyncio
import base64
import json
import mimetypes
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from playwright.async_api import ElementHandle, Error

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.page.document import Element, Objection, Replaced
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.page.tab import Interrupted
from pagewitness.browser.witness import calls, entries
from pagewitness.core.errors import Refused
from pagewitness.core.text import quote

MAX_UPLOAD_BYTES = 1_000_000_000
MAX_DROP_BYTES = 50_000_000
MAX_FOLDER_ENTRIES = 5000
_COPY = 1  # CDP's mask for what a drag allows.
_DRAG_TRIES = 3
_SECONDS_TO_SEND = 1.5


def files_of(attempt: Attempt) -> list[Path]:
    """Files and folders."""
    settings = attempt.browser.settings
    paths = [settings.reach.admit(name, settings.project) for name in attempt.step.all_values if name]
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise Refused(
                f"There is no file {quote(str(path))}.", hint=f"A relative path starts at {settings.project}."
            )
        if sum(file.stat().st_size for file in _files_in(attempt, path)) > MAX_UPLOAD_BYTES:
            raise Refused(f"{quote(str(path))} is over the limit of {MAX_UPLOAD_BYTES:,} bytes.")
    return paths


def _files_in(attempt: Attempt, path: Path) -> list[Path]:
    """The browser follows the links in a folder, so each thing in it has to be within reach."""
    settings = attempt.browser.settings
    files: list[Path] = []
    pending, count = [path], 0
    while pending:
        each = settings.reach.admit(pending.pop(), settings.project)
        if (count := count + 1) > MAX_FOLDER_ENTRIES:
            message = f"{quote(str(path))} is over the limit of {MAX_FOLDER_ENTRIES:,} files and folders."
            raise Refused(message, hint="Give a smaller folder.")
        if each.is_dir():
            pending += each.iterdir()
        elif each.is_file():
            files.append(each)
    if not files:
        raise Refused(f"The folder {quote(str(path))} holds no file.", hint="Put one in it first.")
    return files


async def upload(attempt: Attempt) -> None:
    paths = files_of(attempt)

    async def prepare() -> tuple[Element, bool]:
        element = await attempt.element(attempt.step.subject, "upload")
        if "disabled" in (await attempt.ask(element, calls.Facts()))["states"]:
            raise NotYet(f"{element} is disabled.", hint="Do what enables it first.")
        return element, (await attempt.ask(element, calls.ReadField()))["kind"] == "file"

    element, is_field = await attempt.keep_trying(prepare)
    if field := await (element.playwright_handle() if is_field else _open_chooser(attempt, element)):
        await element.document.call(calls.NoteUpload())
        await give_files(attempt, field, paths, str(element))
        with suppress(Error, Replaced, Interrupted):  # A new page or a dialog is an effect.
            await _read_back(attempt, element, field, paths)
        await field.dispose()
    elif paths and await _drop(attempt, element, paths):
        attempt.record.notes.append("it opens no file chooser, so the files were dropped on it")
    else:
        message = f"{element} was clicked, but opened no file chooser, and takes no dropped file."
        raise Refused(message, hint="Name a control that it brought up, or try css=input[type=file].")


async def _read_back(attempt: Attempt, element: Element, field: ElementHandle, paths: Sequence[Path]) -> None:
    """Upload widgets empty their field, also of a file that they turn down."""
    await attempt.settle()
    held = await attempt.tab.guard(field.evaluate(entries.FILE_NAMES))
    taken = [path.name for path in paths if path.is_file() and path.name not in held]
    if taken:
        await _wait_for_sending(attempt)
    page = await element.document.call(calls.ReadUpload(taken))
    if page["sendsNamesOnly"] and not attempt.has_written:
        attempt.record.notes.append("its form is not multipart, so the browser would submit only the file's name")
    if not page["unnamed"] or attempt.record.running or attempt.has_written:
        return
    names = quote(", ".join(page["unnamed"]), 200)
    if page["isSame"] and not (attempt.record.messages or attempt.record.revealed):
        hint = "It may turn down files of this kind, size or number."
        raise Refused(f"The page took {names} out of the field, sent nothing, and is as it was.", hint=hint)
    attempt.record.notes.append(f"it may not have kept {names}: not in the field, not named on the page, and not sent")


async def _wait_for_sending(attempt: Attempt) -> None:
    """A widget may draw and send the file by a clock of its own, which settling does not follow."""
    end = time.monotonic() + min(attempt.timeout, _SECONDS_TO_SEND)
    while not attempt.has_written and time.monotonic() < end:
        await asyncio.sleep(0.02)
    attempt.mark_delivered()
    await attempt.settle()


async def give_files(attempt: Attempt, field: ElementHandle, paths: Sequence[Path], name: str) -> None:
    """`name` is how the reader knows the field."""
    guard, folders = attempt.tab.guard, [path for path in paths if path.is_dir()]
    if await guard(field.get_attribute("webkitdirectory")) is not None:
        if len(paths) > 1 or len(folders) != len(paths):
            raise Refused(f"{name} takes one folder.", hint="Give the folder's path as `value`.")
    elif folders:
        raise Refused(f"{name} takes files, and {quote(str(folders[0]))} is a folder.", hint="Name the files in it.")
    elif len(paths) > 1 and await guard(field.get_attribute("multiple")) is None:
        raise Refused(f"{name} takes one file.", hint="Give a single `value`.")
    accept = await guard(field.get_attribute("accept")) or ""
    if others := [path.name for path in paths if not (folders or is_accepted(path.name, accept))]:
        attempt.record.notes.append(
            f"it asks for {quote(accept, 80)}, so a chooser would not offer {quote(others[0], 80)}"
        )
    await attempt.deliver(field.set_input_files(paths), seconds=60)


def is_accepted(name: str, accept: str) -> bool:
    """By a file field's `accept`. A file whose type we do not know may be of any."""
    name, kinds = name.lower(), [kind.strip() for kind in accept.lower().split(",") if kind.strip()]
    own = mimetypes.guess_type(name)[0]
    return not kinds or any(
        name.endswith(kind) if kind[0] == "." else not own or fnmatchcase(own, kind) for kind in kinds
    )


async def _open_chooser(attempt: Attempt, element: Element) -> ElementHandle | None:
    tab = attempt.tab
    tab.file_chooser = None
    async with tab.catching_file_choosers():
        await attempt.keep_trying(lambda: pointer.click(attempt, element))
        await attempt.settle()
    tab.raise_for_dialog()
    return chooser.element if (chooser := tab.take_file_chooser()) else None


async def _drop(attempt: Attempt, element: Element, paths: Sequence[Path]) -> bool:
    """Whether the page read the files."""
    settings = attempt.browser.settings
    try:
        await element.call(calls.Aim(usable=True, press=False, since=attempt.since))
    except Objection:  # The click took it away, or put something over it.
        return False
    await element.document.call(calls.DropVerdict())
    # Only a browser of our own is sure to be on this machine, where it can read the paths.
    if attempt.tab.is_chromium and not (settings.server_url or settings.cdp_url):
        await _drop_from_outside(attempt, element, paths)
    else:
        await drop_by_script(attempt, element, paths, {})
    await attempt.settle()
    return await element.document.call(calls.DropVerdict()) == "taken"


async def _drop_from_outside(attempt: Attempt, element: Element, paths: Sequence[Path]) -> None:
    """As from a file manager, so that the page also gets entries, handles and folders."""
    x, y = await pointer.aim(attempt, element, press=False)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": _COPY}

    async def send(type: str) -> None:
        await attempt.deliver(attempt.tab.send("Input.dispatchDragEvent", {"type": type, "x": x, "y": y, "data": data}))

    await send("dragEnter")
    # A page may answer the first events by drawing a layer that takes the drop.
    for _ in range(_DRAG_TRIES):
        await send("dragOver")
        await element.document.call(calls.Drawn())
    # The browser would open a file that the page does not want.
    await send("drop" if await element.document.call(calls.DropVerdict()) == "welcome" else "dragCancel")
    await element.document.call(calls.Drawn())


async def drop_by_script(attempt: Attempt, element: Element, paths: Sequence[Path], data: Mapping[str, str]) -> bool:
    """Whether the element accepted it."""
    if any(path.is_dir() for path in paths):
        raise Refused("A folder cannot be dropped here.", hint="Name the files in it.")
    if sum(path.stat().st_size for path in paths) > MAX_DROP_BYTES:
        raise Refused(f"A drop may hold {MAX_DROP_BYTES:,} bytes.", hint="Upload it through a file field.")
    files = [
        [path.name, mimetypes.guess_type(path)[0] or "", base64.b64encode(path.read_bytes()).decode()] for path in paths
    ]
    spot = await attempt.keep_trying(
        lambda: attempt.ask(element, calls.Aim(usable=True, press=False, since=attempt.since))
    )
    load = {"files": files, "data": json.dumps(data), "x": spot["x"], "y": spot["y"]}
    return bool(await attempt.deliver((await element.playwright_handle()).evaluate(entries.DROP_ON, load), seconds=30))
