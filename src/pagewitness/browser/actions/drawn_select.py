"""Chooses in a select that the page draws: opens it, finds the option, clicks it, and reads what it shows."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.keyboard import leave_field
from pagewitness.browser.actions.menus import has_acted, note_action
from pagewitness.browser.actions.read_back import GONE, are_all_options, count_folded, is_among, is_listed, read_again
from pagewitness.browser.actions.tracks import search_along
from pagewitness.browser.page.document import Element, Objection
from pagewitness.browser.page.refusals import NotYet, ambiguous, offer
from pagewitness.browser.page.tab import Interrupted
from pagewitness.browser.witness import calls
from pagewitness.browser.witness.answers import Choice, Option
from pagewitness.core.errors import Refused
from pagewitness.core.targets import parse_target
from pagewitness.core.terms import terms
from pagewitness.core.text import fold, quote, quote_name

_CHOICES = ("option", "radio", "menuitemradio", "menuitemcheckbox", "treeitem")


class _Gone(Refused):
    """The control is no longer in the page."""


@dataclass(slots=True)
class DrawnSelect:
    attempt: Attempt
    control: Element
    before: Choice
    _picked: dict[str, Option] = field(default_factory=dict)
    _ticked: set[str] = field(default_factory=set)
    _names: dict[str, None] = field(default_factory=dict)  # Of the options seen, in order.
    _branches: set[str] = field(default_factory=set)  # Values that brought up further options.
    _offered: set[str] = field(default_factory=set)  # The options at a click. What it draws may float too.
    _typed: str = ""
    _is_escape_taken: bool = False

    async def choose(self, values: list[str]) -> None:
        """Several values are several choices or, where each leads to the next, a path."""
        try:
            for value, following in zip_longest(values, values[1:]):
                await self._pick(value, following)
        except Refused:
            if not self.attempt.tab.obstacle():
                with suppress(Refused, Objection):
                    await self._leave_as_found()
            raise
        if self._picked:
            await self.read_back(values)
        else:
            self.attempt.record.notes.append("it was already chosen")

    async def read_back(self, values: list[str]) -> None:
        await self.attempt.settle()
        if (now := await read_again(self.attempt, self.control, calls.ReadChoice(""))) is None:
            return
        self.control = Element(self.control.document, now["control"])
        last = values[-1]
        is_menu = self._is_menu(last) or await self._led_elsewhere(last)
        if is_menu and not self._shows(now, last) and await self._has_acted(last):
            note_action(self.attempt, ", ".join(now["shown"]))
            return
        try:
            now = await self._close(now)
            if now["isOpen"] and not now["isList"] and not set(now["names"]).isdisjoint(self._offered):
                self.attempt.record.notes.append("its list is still open: a click beside it may close it")
            if now["text"] and now["ownsFocus"]:
                now = await self._without_focus()
        except _Gone:  # As a cell's editor does once it is left. What it showed until then counts.
            self.attempt.record.notes.append("it closed once it was left")
            if not self._shows(now, values[-1]):
                raise
        ends = [value for value in values[:-1] if value not in self._branches] + values[-1:]
        missing = [value for value in ends if not self._shows(now, value)]
        shown = quote(now["text"] or ", ".join(text.rstrip(",") for text in now["shown"]), 100)
        if missing and count_folded(now["shown"]) - count_folded(self.before["shown"]) == len(missing):
            self.attempt.record.notes.append(f"it shows {shown}")
            return
        for value in missing:
            if value in self._branches:
                raise Refused(
                    f"The option {quote(value, 80)} leads to others.", hint="Give the whole path as `values`."
                )
            if not await self._is_selected_in_list(value):
                hint = f"Nothing shows that it acted. In a menu, use {terms().verb('click')}." * self._is_menu(value)
                raise Refused(
                    f"The option {quote(value, 80)} was clicked, but {self.control} shows {shown}.", hint=hint
                )
        if missing:
            self.attempt.record.notes.append(f"its list has it as selected, and it shows {shown}")

    def _is_menu(self, value: str) -> bool:
        """A button that shows one of its options is a select, whatever its markup says."""
        if value not in self._picked or value in self._branches or self.control.facts["role"] == "combobox":
            return False
        option, is_icon = self._picked[value], self.before["isIcon"]
        if any((is_among if is_icon else is_listed)(name, self.before["shown"]) for name in self._names):
            return False
        return option["isAction"] or (is_icon and option["role"] not in _CHOICES)

    async def _led_elsewhere(self, value: str) -> bool:
        """A download or a modal shows that an item with no role, or one to tick, was an action."""
        attempt, option = self.attempt, self._picked.get(value)
        if not option or option["role"] in ("option", "radio", "treeitem") or self.control.facts["role"] == "combobox":
            return False
        if attempt.browser.downloads.since(attempt.browser.step_number):
            return True
        if await self._is_drawn(value):
            return False
        try:
            await self.control.call(calls.Aim(usable=False, press=False, since=self.attempt.since))
        except Objection as objection:
            return objection.why == "covered"
        return False

    async def _has_acted(self, value: str) -> bool:
        """A menu that stays open, as one of switches does, is closed. What an item opened is left as it is."""
        if await self._is_drawn(value):
            with suppress(Objection, Refused):
                await self._close(await self._read(""))
        is_changed = not await self.control.document.call(calls.WasInVain([]))
        return has_acted(self.attempt, is_shown=is_changed, is_menu=True)

    async def _is_drawn(self, value: str) -> bool:
        with suppress(Objection, Refused):
            return await Element(self.control.document, self._picked[value]).call(calls.IsVisible())
        return False

    def _was_chosen(self, value: str) -> bool:
        """What is no control may show every option, and not only the chosen one."""
        return self.before["isControl"] and not self.before["isPlaceholder"] and is_among(value, self.before["shown"])

    def _is_on(self, option: Option, value: str, now: Choice) -> bool:
        """Whether it is chosen already, so that a click might take it away."""
        is_in_field = not self.before["isOpen"] and is_among(value, [self.before["text"]]) and len(self._picked) == 1
        is_one_of_several = option["isSelected"] or are_all_options(now["shown"], list(self._names))
        may_be_highlight = bool(self._typed) or now["names"][:1] == option["lines"][:1]
        return (
            option["isTicked"]
            or (option["isOneOfMany"] and not may_be_highlight)
            or (option["isSelected"] and is_in_field)
            or (is_one_of_several and is_listed(value, now["shown"]))
        )

    def _shows(self, now: Choice, value: str) -> bool:
        texts, before = [now["text"], *now["shown"]], [self.before["text"], *self.before["shown"]]
        option = self._picked.get(value)
        labels = [value, *([option["name"], " ".join(option["lines"])] if option else [])]
        labels += re.findall(r"(?<= \()[^()]*[^\W\d][^()]*(?=\)$)", labels[-1])  # The code of "Euro (EUR)".
        return (
            value in self._ticked
            or any(is_among(label, texts) for label in labels)
            or (texts != before and is_listed(value, texts))
            or (is_among(value, now["around"]) and not is_among(value, self.before["around"]))
        )

    async def _read(self, value: str) -> Choice:
        if (now := await read_again(self.attempt, self.control, calls.ReadChoice(value))) is None:
            self.attempt.record.notes.remove(GONE)
            before = f"{quote(value, 80)} was chosen" if value else "it showed the choice"
            raise _Gone(f"{self.control} went away before {before}.")
        self.control = Element(self.control.document, now["control"])
        self._names.update(dict.fromkeys(now["names"]))
        return now

    async def _open(self, value: str) -> Choice:
        if (now := await self._read(value))["isOpen"]:
            return now

        async def press() -> None:
            await self.control.document.call(calls.NoteTexts())
            if self.control.facts["role"] != "combobox" and not self._picked:
                await self.control.document.call(calls.NotePage())
            try:
                await pointer.click(self.attempt, self.control)
            except NotYet:
                if now["shell"] == self.control.handle or now["isDisabled"]:
                    raise
                # What it shows may lie over its text field.
                await pointer.click(self.attempt, self.control.part(now["shell"]))

        await self.attempt.keep_trying(press)
        await self.attempt.settle()
        try:
            return await self._read(value)
        except _Gone:  # A table's cell gives way to its editor.
            if not (editor := await self.control.document.call(calls.FocusedField())):
                raise
            self.control = Element(self.control.document, editor)
            return await self._read(value)

    async def _find(self, value: str) -> Choice:
        attempt, document = self.attempt, self.control.document

        async def look() -> Choice | None:
            return now if (now := await self._read(value))["matches"] else None

        async def wait() -> Choice:
            if found := await look():
                return found
            if not (self._names or self._typed):
                raise NotYet(f"{self.control} brought up no options.", hint="Name the select itself, or its arrow.")
            raise NotYet(f"{self.control} has no option {quote(value, 80)}.", hint=offer(value, list(self._names)))

        now = await self._open(value)
        if not now["matches"] and await self._search_for(value, now):
            now = await self._read(value)
        if not now["matches"] and now["track"]:
            now = await search_along(attempt, document, now["track"], look) or now
        attempt.start_waiting_anew()
        return now if now["matches"] else await attempt.keep_trying(wait)

    async def _search_for(self, value: str, now: Choice) -> bool:
        """Types into the select's own search field, if it has one."""
        document = self.control.document
        focused = None if now["isList"] else await document.call(calls.FocusedField())
        if not focused or focused["field"]["kind"] != "text" or focused["field"]["readOnly"] or not now["ownsFocus"]:
            return False
        await document.call(calls.Focus(handle=focused["handle"], select="all"))
        await self.attempt.deliver(self.attempt.tab.page.keyboard.type(value))
        self._typed = value
        await self.attempt.settle()
        return True

    async def _unfolds_to(self, option: Option, following: str) -> bool:
        """A click on a branch may choose it. The arrow key in a tree, and the pointer in a menu, only unfold it."""
        branch = Element(self.control.document, option)
        if (await self._read(following))["matches"]:
            return False
        if option["role"] != "treeitem":
            with suppress(NotYet):
                await pointer.move_onto(self.attempt, branch, press=False)
                self.attempt.mark_delivered()
                await self.attempt.settle()
            return bool((await self._read(following))["matches"])
        if "collapsed" not in (await self.attempt.ask(branch, calls.Facts()))["states"]:
            return False
        if await self.attempt.ask(branch, calls.Focus(select="none")):
            await self.attempt.deliver(self.attempt.tab.page.keyboard.press("ArrowRight"))
            await self.attempt.settle()
        return bool((await self._read(following))["matches"])

    async def _pick(self, value: str, following: str | None) -> None:
        if self._was_chosen(value) and is_among(value, (await self._read(value))["shown"]):
            return  # A second click would take it away.
        attempt, document = self.attempt, self.control.document
        now = await self._find(value)
        if following and len(now["matches"]) == 1 and await self._unfolds_to(now["matches"][0], following):
            self._branches.add(value)
            return

        async def click() -> None:
            matches = (listed := await self._read(value))["matches"]
            self._offered.update(listed["names"])
            if not matches:
                raise NotYet(f"The option {quote(value, 80)} went away before it was clicked.")
            # In a path, the same name may come again further on.
            if len(matches) > 1 and not self._picked:
                options = [Element(document, each) for each in matches]
                raise ambiguous(parse_target(quote_name(value)), len(options), options)
            option = self._picked[value] = matches[-1]
            if option["isDisabled"]:
                raise Refused(f"The option {quote(value, 80)} is disabled.")
            if self._is_on(option, value, now):
                self._ticked.add(value)
            else:
                await pointer.click(attempt, Element(document, option))

        await attempt.keep_trying(click)
        await attempt.settle()
        if not any(fold(line) == fold(value) for line in [self._picked[value]["name"], *self._picked[value]["lines"]]):
            attempt.record.notes.append(f"the option was {quote(self._picked[value]['name'], 80)}")
        try:
            after = await self.control.call(calls.ReadChoice(value))
        except (Objection, Refused):
            return
        if await self._was_taken_away(value, now, after):
            await self._put_back(value)
            return
        if any(each["isTicked"] for each in after["matches"]):
            self._ticked.add(value)
        # What an item of a menu opens may have its words too, but then the item itself has gone.
        picked = self._picked[value]
        stays = any(each["handle"] == picked["handle"] or not picked["isAction"] for each in after["matches"])
        has_more = bool(set(after["names"]) - set(now["names"])) and stays and after["isOpen"]
        # What a saved choice draws may pass for further options. Opening a branch saves nothing.
        if has_more and not self._typed and (following or not attempt.has_written):
            self._branches.add(value)

    async def _marks_on(self, option: Option, now: Choice) -> int | None:
        if now["matches"]:
            return now["matches"][-1]["marks"]
        with suppress(Objection, Refused):
            return await Element(self.control.document, option).call(calls.MarksWhileShut())
        return None

    async def _was_taken_away(self, value: str, before: Choice, after: Choice) -> bool:
        """Whether it had been chosen, which nothing but an icon or a count had shown."""
        if value in self._ticked or self._shows(after, value):
            return False
        option = self._picked[value]
        marks = await self._marks_on(option, after) if option["marks"] > before["fewestMarks"] else None
        has_lost_mark = marks is not None and marks < option["marks"]
        return has_lost_mark or count_folded(after["shown"]) < count_folded(before["shown"])

    async def _put_back(self, value: str) -> None:
        taken = f"{quote(value, 80)} was already chosen: a click took it away"
        with suppress(Objection, Refused):
            if not (await self._read(value))["matches"]:  # What the click drew elsewhere is no open list.
                await self.control.document.call(calls.NoteTexts())
            option = (await self._find(value))["matches"][-1]
            await pointer.click(self.attempt, Element(self.control.document, option))
            await self.attempt.settle()
            now = await self._read(value)
            is_marked = (await self._marks_on(option, now) or 0) >= self._picked[value]["marks"]
            if is_marked and count_folded(now["shown"]) >= count_folded(self.before["shown"]):
                self._ticked.add(value)
                self.attempt.record.notes.append(f"{taken}, and a second put it back")
                return
        raise Refused(f"{taken}, and it was not seen to come back.", hint="Look at its list.")

    async def _close(self, now: Choice) -> Choice:
        """An open list would cover what the next step needs, and its search text could pass for the choice."""
        if now["isList"] or not now["isOpen"]:
            return now
        if not (now["takesEscape"] and await self._escape()):
            await leave_field(self.attempt, self.control)
        return await self._read("")

    async def _escape(self) -> bool:
        """False if the page takes the key for more than closing a list, and asks. That is not the caller's question."""
        attempt, tab = self.attempt, self.attempt.tab
        if self._is_escape_taken:
            return False
        tab.raise_for_dialog()
        with suppress(Interrupted):
            await attempt.deliver(tab.page.keyboard.press("Escape"))
            await attempt.settle()
        if tab.dialog:
            self._is_escape_taken = True
            attempt.record.notes.append(f"Escape, to close its list, raised {quote(tab.dialog.message, 80)}: dismissed")
            await tab.answer_dialog(False)
        return not self._is_escape_taken

    async def _without_focus(self) -> Choice:
        """A text field may show words that the app never took, until it is left."""
        await leave_field(self.attempt, self.control)
        left = await self._read("")
        self.attempt.mark_delivered()
        await self.attempt.ask(self.control, calls.Focus(select="none"))
        await self.attempt.settle()
        if (await self._read(""))["isOpen"]:
            await leave_field(self.attempt, self.control)
        return left

    async def _is_selected_in_list(self, value: str) -> bool:
        """For a select that shows its choice in other words, or as a count."""
        now = await self._open(value)
        await self._close(now)
        # The pointer and the keys mark an option too, but those start at the first.
        is_first = now["names"][:1] == self._picked[value]["lines"][:1] if value in self._picked else False
        has_changed = (now["text"], now["shown"]) != (self.before["text"], self.before["shown"])
        if value in self._picked and any(each["marks"] > self._picked[value]["marks"] for each in now["matches"][-1:]):
            return True
        return any(each["isTicked"] or (each["isSelected"] and has_changed and not is_first) for each in now["matches"])

    async def _leave_as_found(self) -> None:
        now = await self._close(await self._read(""))
        if self._typed and now["text"] == self._typed:
            await self.control.call(calls.Focus(select="all"))
            keyboard, text = self.attempt.tab.page.keyboard, self.before["text"]
            await self.attempt.deliver(keyboard.insert_text(text) if text else keyboard.press("Delete"))
            await leave_field(self.attempt, self.control)
