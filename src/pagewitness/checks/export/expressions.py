"""A check's templates and targets as expressions."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path

from pagewitness.checks.export.dialects import Python, TypeScript
from pagewitness.checks.format.lock import RecordedElement
from pagewitness.checks.format.model import Check
from pagewitness.checks.format.templates import Scope, references, substitute
from pagewitness.core.errors import BadInput
from pagewitness.core.files import path_from
from pagewitness.core.steps import Step
from pagewitness.core.targets import Target, parse_target
from pagewitness.core.text import escape_stars, fold, unescape_stars
from pagewitness.core.times import days_from_today
from pagewitness.core.variables import REFERENCE
from pagewitness.rules.volatile import is_generated_id

_HOLDERS = ("row", "listitem", "dialog", "alertdialog")
_NAMED_BY_TEXT = ("alert", "status", "log", "paragraph", "note", "code", "term", "definition", "caption", "blockquote")
_ONLY_PYTHON = re.compile(r"\(\?(?:P|[aiLmsux]+\)|[#>(])|\\[AZ]|[*+?}]\+")


def milliseconds(seconds: float | None) -> str | None:
    return None if seconds is None else str(max(1, round(seconds * 1000)))


class Expressions:
    def __init__(self, check: Check, dialect: Python | TypeScript, folder: Path, env_of: Callable[[str], str]) -> None:
        self.code = dialect
        self.declarations: list[str] = []
        self._scope = Scope(check.variables, {})
        self._variables = check.variables
        self._folder = folder
        self._env_of = env_of
        self._names: dict[str, str] = {}
        self._taken = set(dialect.reserved)
        self._values: list[str] = []

    def new_name(self, wanted: str) -> str:
        name = stem = re.sub(r"[^A-Za-z0-9_]|^(?=\d)", "_", wanted)
        number = 1
        while name in self._taken:
            name = f"{stem}{(number := number + 1)}"
        self._taken.add(name)
        return name

    def remember(self, variable: str) -> str:
        self._names[variable] = self.new_name(variable)
        return self._names[variable]

    def keep(self, variable: str, value: str) -> str:
        """The statement that gives a variable what the page or the server said. `teardown` can use it too."""
        name = self.remember(variable)
        self.declarations += self.code.announce(name)
        return self.code.statement(f"{name} = {value}")

    def take_values(self) -> list[str]:
        """The statements that must come just before the step that was last written."""
        values, self._values = self._values, []
        return values

    def _as_of_now(self, name: str, value: str) -> str:
        self._values.append(self.code.declare(name := self.new_name(name), value))
        return name

    def _changes(self, template: str) -> bool:
        """Whether it holds something that is not known when the test starts."""
        return any(name != "unique" and not name.startswith(("env.", "secret.")) for name in references(template))

    def variable(self, name: str) -> str:
        if name.startswith("totp."):
            seed = self.variable(f"secret.{name.removeprefix('totp.')}")
            return self._as_of_now("code", self.code.call("totp", seed, wait=True))
        if (template := self._scope.declared(name)) is not None and self._changes(template):
            return self._as_of_now(name, self.text(template))
        if template is None and name not in self._names and (days := days_from_today(name)) is not None:
            return self._as_of_now("day", self.code.call("today", "page", str(days), wait=True))
        if name.startswith(("env.", "secret.")):
            kind, _, rest = name.partition(".")
            if not re.fullmatch(r"[\w.-]+", variable := rest if kind == "env" else self._env_of(rest)):
                raise BadInput(f"`{variable}` cannot name an environment variable.")
            return self.code.environment(variable)
        if name not in self._names:
            if name == "unique":
                value = self.code.unique
            elif template is not None:
                value = self.text(template)
            else:
                raise BadInput(f"There is no variable `{name}`.", hint="Declare it under `vars`.")
            self.declarations.append(self.code.declare(self.remember(name), value))
        return self._names[name]

    def _in_pattern(self, name: str) -> str:
        """What was remembered came from the page, so a star in it is no wildcard."""
        value = self.variable(name)
        is_written = name in self._variables or name == "unique" or name.startswith(("env.", "secret."))
        return value if is_written else self.code.call("verbatim", value)

    def text(self, template: str, *, is_pattern: bool = False) -> str:
        variable = self._in_pattern if is_pattern else self.variable
        pieces, position = [], 0
        for found in REFERENCE.finditer(template):
            pieces.append((template[position : found.start()], False))
            pieces.append(("${", False) if found[1] is None else (variable(found[1].strip()), True))
            position = found.end()
        pieces.append((template[position:], False))
        return self.code.string([piece for piece in pieces if piece[0]])

    def filled(self, template: str) -> str:
        """For a text with a grammar, which has to be read now."""
        return substitute(template, self._scope.declared)

    def settled(self, template: str) -> str:
        if any(references(text := self.filled(template))):
            raise BadInput(f"`{text}` cannot be exported with a variable in it.", hint="Write the value out.")
        return text

    def regular_expression(self, template: str) -> str:
        pattern = self.settled(template)
        if isinstance(self.code, TypeScript) and (found := _ONLY_PYTHON.search(pattern.replace("\\+", ""))):
            raise BadInput(f"JavaScript reads `{found[0]}` in a pattern differently.", hint="Write it without.")
        return self.code.text(pattern)

    def data(self, value: object) -> str:
        if isinstance(value, dict):
            return self.code.mapping({self.text(key): self.data(item) for key, item in value.items()})
        if isinstance(value, list):
            return f"[{', '.join(map(self.data, value))}]"
        if isinstance(value, bool):
            return self.code.true if value else self.code.false
        return self.code.null if value is None else self.text(value) if isinstance(value, str) else json.dumps(value)

    def path(self, home: Path, template: str) -> str:
        if Path(template).is_absolute() or template.startswith("${env."):
            return self.text(template)
        return self.code.beside(self.text(path_from(self._folder, home / template)))

    def pattern(self, helper: str, template: str) -> str:
        return self.code.call(helper, self.text(template, is_pattern=True))

    def target(self, template: str) -> Target:
        whole = parse_target(self.filled(template))
        return (
            whole if REFERENCE.fullmatch(template) and (whole.kind != "text" or whole.role) else parse_target(template)
        )

    def find(self, step: Step, finder: str, known: RecordedElement | None = None) -> str:
        """The locator of a step's own target."""
        target = self.target(step.into or step.subject)
        alone = step.within is not None or step.count is not None or step.nth is not None
        # The recorded name is that of one match, and `nth` counts among all. A file field may be hidden.
        known = None if step.nth or finder == "uploader" else known
        found = self.locator(target, self.scope(step.within), finder, alone=alone, known=known)
        return self.code.method(found, "nth", str(step.nth - (step.nth > 0))) if step.nth else found

    def scope(self, within: str | None, root: str = "page") -> str:
        if within is None:
            return root
        target = self.target(within)
        if target.role == "iframe":
            frames = self.code.method(root, "locator", self.code.text("iframe"))
            if target.kind == "role":
                frames = self.code.method(frames, "and_", self.code.method(root, "get_by_title", self._whole(target)))
            return self.code.attribute(frames, "content_frame")
        if target.kind == "text" and not target.role:
            raise BadInput("`in` with plain text has no Playwright equal.", hint='Give it a role, as in row "Ada".')
        return self.locator(target, root, "showing", alone=True)

    def locator(
        self, target: Target, scope: str, finder: str, *, alone: bool = False, known: RecordedElement | None = None
    ) -> str:
        """`finder` is the helper for plain text. `alone` lets a role's word mean the role. `known` is what it was."""
        code = self.code
        match target.kind:
            case "role" | "text" if known and known.name and known.fingerprint.get("tag") == "summary":
                # It is a button to us, and has no role in Playwright.
                summaries = code.method(scope, "locator", code.text("summary"))
                return code.method(summaries, "filter", has_text=self.pattern("whole", escape_stars(known.name)))
            case "role":
                return self._by_role(scope, target.role, self._whole(target))
            case "text" if target.role and alone:
                return code.method(scope, "get_by_role", code.text(target.role))
            case "text" if known and known.role != "clickable" and _is_part(unescape_stars(target.value), known.name):
                return self._by_role(scope, known.role, self.pattern("whole", escape_stars(known.name)))
            case "text" if known and finder == "field" and (selector := _unnamed_field(known)):
                found = code.method(scope, "locator", self.text(selector))
            case "text":
                return code.call(finder, scope, self._whole(target), wait=finder in ("control", "uploader"))
            case "testid":
                found = code.method(scope, "get_by_test_id", self.text(target.value))
            case "css" | "xpath":
                found = code.method(scope, "locator", self.text(f"{'xpath=' * (target.kind == 'xpath')}{target.value}"))
            case _:
                raise BadInput(f"`{target}` has no Playwright locator.", hint="Name the element.")
        return found if finder == "uploader" else code.method(found, "filter", visible=code.true)

    def anything_like(self, target: Target, scope: str, *, alone: bool) -> str:
        """For `expect_no`, which trips on a part of a name or a text."""
        code = self.code
        part = self.pattern("part", target.value)
        if target.kind == "role" and target.role not in ("clickable", "iframe"):
            named = code.method(scope, "get_by_role", code.text(target.role), name=part)
            holding = code.method(code.method(scope, "get_by_role", code.text(target.role)), "filter", has_text=part)
            return code.method(named, "or_", holding)
        if target.kind == "text" and target.role:
            role = code.method(scope, "get_by_role", code.text(target.role))
            return role if alone else code.method(role, "or_", code.call("showing", scope, part))
        if target.kind in ("role", "text"):
            return code.call("showing", scope, part)
        return self.locator(target, scope, "showing")

    def _whole(self, target: Target) -> str:
        return self.pattern("whole", target.value)

    def _by_role(self, scope: str, role: str, name: str) -> str:
        code = self.code
        if role in ("clickable", "canvas", "iframe", "text", ""):
            return code.call("showing", scope, name)
        if role in _HOLDERS:
            return code.call("holding", scope, code.text(role), name)
        if role in _NAMED_BY_TEXT:
            return code.method(code.method(scope, "get_by_role", code.text(role)), "filter", has_text=name)
        return code.method(scope, "get_by_role", code.text(role), name=name)


def _unnamed_field(known: RecordedElement) -> str:
    """A step finds it by the words beside it, which Playwright cannot. Empty for any other."""
    attributes, tag = known.fingerprint.get("attributes", {}), known.fingerprint.get("tag")
    if known.name or tag not in ("input", "select", "textarea"):
        return ""
    keys = (
        key for key in ("name", "id") if attributes.get(key) and not (key == "id" and is_generated_id(attributes[key]))
    )
    if key := next(keys, None):
        return f"{tag}[{key}={json.dumps(attributes[key], ensure_ascii=False)}]"
    raise BadInput("No label is tied to this field, so Playwright cannot find it.", hint="Name it with `css=`.")


def _is_part(text: str, name: str) -> bool:
    return bool(name) and not name.endswith("…") and fold(text).rstrip(":") in fold(name)
