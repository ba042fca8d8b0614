"""How the two languages spell the same Playwright call. Arguments and results are code."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from pagewitness.core.text import CONTAINS_PATTERNS, quote

Pieces = Sequence[tuple[str, bool]]  # Text, and whether it is code.
_DEFINES = re.compile(r"^(?:async )?(?:def|function|class|type) (\w+)", re.MULTILINE)
_OUR_NAMES = """page watch response download dialog frame test expect pytest re os time secrets subprocess reduce
unquote urlsplit resolve dirname process execSync unescape devices width height await case catch const debugger default
delete do enum export extends false function instanceof let new null super switch this throw true typeof var void
createHmac json base64 hmac Error"""


def indented(lines: Iterable[str], by: str) -> list[str]:
    return [by + line if line else "" for line in lines]


class Dialect(ABC):
    helper_file: str
    true: str
    false: str
    null: str
    now: str

    def __init__(self) -> None:
        source = files(__package__).joinpath(self.helper_file).read_text(encoding="utf-8")
        for name, pattern in CONTAINS_PATTERNS.items():
            source = source.replace(name, pattern)
        blocks = re.split(r"\n\n+(?=\S)", source.strip())
        self._helpers = {name: block for block in blocks for name in _DEFINES.findall(block)}
        self._script = files(__package__).joinpath("page_script.js.txt").read_text(encoding="utf-8").strip()
        self.reserved = {*self._helpers, *_OUR_NAMES.split(), *keyword.kwlist, *dir(builtins)}

    def helpers_for(self, code: str) -> list[str]:
        """Those that the code uses, and those that they use."""
        used: set[str] = set()
        while new := self.names_in(code).intersection(self._helpers) - used:
            used |= new
            code = "\n".join(self._helpers[name] for name in new)
        return [block.replace("PAGE_SCRIPT", self._script) for name, block in self._helpers.items() if name in used]

    @abstractmethod
    def names_in(self, code: str) -> set[str]: ...

    @abstractmethod
    def call(self, function: str, *arguments: str, wait: bool = False, **options: str | None) -> str:
        """Names are given in Python's spelling. An option that is None is left out."""

    def method(self, target: str, name: str, /, *arguments: str, wait: bool = False, **options: str | None) -> str:
        target = f"({target})" if target.startswith("await ") else target
        return self.call(f"{target}.{name}", *arguments, wait=wait, **options)

    def text(self, text: str) -> str:
        return self.string([(text, False)])

    def mapping(self, items: Mapping[str, str]) -> str:
        return "{" + ", ".join(f"{key}: {value}" for key, value in items.items()) + "}"

    @abstractmethod
    def string(self, pieces: Pieces) -> str: ...
    @abstractmethod
    def attribute(self, target: str, name: str) -> str:
        """What Python reads as a property and TypeScript calls."""

    @abstractmethod
    def function(self, parameter: str, body: str) -> str: ...
    @abstractmethod
    def statement(self, code: str) -> str: ...
    @abstractmethod
    def declare(self, name: str, value: str) -> str: ...
    def announce(self, name: str) -> list[str]:
        """For a variable that gets its value inside a block."""
        return []

    @abstractmethod
    def environment(self, name: str) -> str: ...
    @abstractmethod
    def beside(self, path: str) -> str:
        """A path from the test's own folder."""

    @abstractmethod
    def during(self, lines: list[str], event: str, name: str, *arguments: str, timeout: str | None) -> list[str]:
        """Run the lines, then wait for an event of the page that came after they began."""

    @abstractmethod
    def eventually(self, condition: str, what: str, timeout: str | None) -> str: ...
    @abstractmethod
    def assertion(self, condition: str) -> str: ...
    @abstractmethod
    def guarded(self, lines: list[str], cleanup: list[str]) -> list[str]: ...
    @abstractmethod
    def file(self, title: str, source: str, body: list[str], sizes: list[tuple[int, int]]) -> str: ...


class Python(Dialect):
    helper_file = "helpers.py.txt"
    true, false, null = "True", "False", "None"
    unique = '"u" + secrets.token_hex(4)'
    now = "time.time()"
    new_watch = "Watch"
    _IMPORTS = (
        *(f"import {module}" for module in ("base64", "hmac", "json", "os", "re", "secrets", "subprocess", "time")),
        "from collections.abc import Sequence",
        "from functools import reduce",
        "from pathlib import Path",
        "from urllib.parse import unquote, urlsplit",
    )

    def names_in(self, code: str) -> set[str]:
        return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}

    def call(self, function: str, *arguments: str, wait: bool = False, **options: str | None) -> str:
        named = (f"{key}={value}" for key, value in options.items() if value is not None)
        return f"{function}({', '.join([*arguments, *named])})"

    def string(self, pieces: Pieces) -> str:
        if len(pieces) == 1 and pieces[0][1]:
            return pieces[0][0]
        formatted = any(is_code for _, is_code in pieces)

        def written(text: str, is_code: bool) -> str:
            if is_code:
                return "{" + text.replace('"', "'") + "}"
            text = "".join(c if c.isprintable() and c != "\\" else repr(c)[1:-1] for c in text).replace('"', '\\"')
            return text.replace("{", "{{").replace("}", "}}") if formatted else text

        return f'{"f" if formatted else ""}"{"".join(written(*piece) for piece in pieces)}"'

    def attribute(self, target: str, name: str) -> str:
        return f"{target}.{name}"

    def function(self, parameter: str, body: str) -> str:
        return f"lambda {parameter}: {body}"

    def statement(self, code: str) -> str:
        return code

    def declare(self, name: str, value: str) -> str:
        return f"{name} = {value}"

    def environment(self, name: str) -> str:
        if not re.fullmatch(r"[\w.-]+", name):
            raise ValueError(name)
        return f"os.environ[{self.text(name)}]"

    def beside(self, path: str) -> str:
        return f"Path(__file__).parent / {path}"

    def during(self, lines: list[str], event: str, name: str, *arguments: str, timeout: str | None) -> list[str]:
        waiting = self.call(f"page.expect_{event}", *arguments, timeout=timeout)
        return [f"with {waiting}{f' as {name}' if event == 'download' else ''}:", *indented(lines, "    ")]

    def eventually(self, condition: str, what: str, timeout: str | None) -> str:
        return self.call("eventually", "page", f"lambda: {condition}", what, timeout=timeout)

    def assertion(self, condition: str) -> str:
        return f"assert {condition}"

    def guarded(self, lines: list[str], cleanup: list[str]) -> list[str]:
        return ["try:", *indented(lines, "    "), "finally:", *indented(cleanup, "    ")]

    def file(self, title: str, source: str, body: list[str], sizes: list[tuple[int, int]]) -> str:
        name = "_".join(re.findall(r"[a-z0-9]+", title.lower()))[:80] or "check"
        head = [f"def test_{name}(page: Page{', width: int, height: int' if sizes else ''}) -> None:"]
        if sizes:
            head.insert(0, f'@pytest.mark.parametrize(("width", "height"), {sizes})')
            body = ['page.set_viewport_size({"width": width, "height": height})', *body]
        test = "\n".join([*head, f"    {self.text(title)}", *indented(body, "    ")])
        code = "\n\n\n".join([test, *self.helpers_for(test)])
        imports = [line for line in self._IMPORTS if re.search(rf"\b{line.split()[-1]}[.(\[\],]", code)]
        imports = [line if "unquote(" in code else line.replace("unquote, ", "") for line in imports]
        names = ", ".join(name for name in ("Error", "Locator", "Page", "expect") if re.search(rf"\b{name}\b", code))
        imports += ["", *(["import pytest"] if sizes else []), f"from playwright.sync_api import {names}"]
        about = f"# Exported from {quote(source)}. Run it with pytest-playwright: pytest --base-url URL"
        return "\n".join([about, *imports, "", "", code, ""])


class TypeScript(Dialect):
    helper_file = "helpers.ts.txt"
    true, false, null = "true", "false", "null"
    unique = "'u' + crypto.randomUUID().slice(0, 8)"
    now = "new Date()"
    new_watch = "new Watch"

    def names_in(self, code: str) -> set[str]:
        """Without a parser it errs towards too many: a word in a text only brings a helper that is not used."""
        code = re.sub(r"(?m)^\s*(?://|/\*).*", "", code)
        return set(re.findall(r"(?<![\w'])(?<![^.]\.)[A-Za-z]\w*(?![\w']| [a-z])", code))

    def call(self, function: str, *arguments: str, wait: bool = False, **options: str | None) -> str:
        target, dot, name = function.rpartition(".")
        named = [f"{_camel(key)}: {value}" for key, value in options.items() if value is not None]
        written = [*arguments, *([f"{{ {', '.join(named)} }}"] if named else [])]
        return f"{'await ' if wait else ''}{target}{dot}{_camel(name)}({', '.join(written)})"

    def string(self, pieces: Pieces) -> str:
        if len(pieces) == 1 and pieces[0][1]:
            return pieces[0][0]
        mark = "`" if any(is_code for _, is_code in pieces) else "'"

        def written(text: str, is_code: bool) -> str:
            if is_code:
                return f"${{{text}}}"
            text = re.sub(r"\\.", lambda found: '"' if found[0] == '\\"' else found[0], quote(text)[1:-1])
            return text.replace(mark, f"\\{mark}").replace("${", "\\${" if mark == "`" else "${")

        return f"{mark}{''.join(written(*piece) for piece in pieces)}{mark}"

    def attribute(self, target: str, name: str) -> str:
        return self.method(target, name)

    def function(self, parameter: str, body: str) -> str:
        return f"{parameter} => {body}"

    def statement(self, code: str) -> str:
        return f"{code};"

    def declare(self, name: str, value: str) -> str:
        return f"const {name} = {value};"

    def announce(self, name: str) -> list[str]:
        return [f"let {name}!: string;"]

    def environment(self, name: str) -> str:
        return f"env({self.text(name)})"

    def beside(self, path: str) -> str:
        return f"beside({path})"

    def during(self, lines: list[str], event: str, name: str, *arguments: str, timeout: str | None) -> list[str]:
        if event == "download":
            return [self.declare(name, self.call("page.waitForEvent", "'download'", timeout=timeout)), *lines]
        waiting = self.call("page.waitForResponse", *arguments, timeout=timeout)
        return [self.declare(name, waiting), *lines, f"await {name};"]

    def eventually(self, condition: str, what: str, timeout: str | None) -> str:
        polled = self.call("expect.poll", f"async () => {condition}", message=what, timeout=timeout)
        return f"await {polled}.toBeTruthy();"

    def assertion(self, condition: str) -> str:
        return f"expect({condition}).toBe(true);"

    def guarded(self, lines: list[str], cleanup: list[str]) -> list[str]:
        return ["try {", *indented(lines, "  "), "} finally {", *indented(cleanup, "  "), "}"]

    def file(self, title: str, source: str, body: list[str], sizes: list[tuple[int, int]]) -> str:
        name = self.string([(f"{title} at ", False), ("width", True), ("x", False), ("height", True)])
        body = ["await page.setViewportSize({ width, height });", *body] if sizes else body
        lines = [f"test({name if sizes else self.text(title)}, async ({{ page }}) => {{", *indented(body, "  "), "});"]
        if sizes:
            lines = [f"for (const [width, height] of {[list(size) for size in sizes]}) {{", *indented(lines, "  "), "}"]
        test = "\n".join(lines)
        code = "\n\n".join([test, *self.helpers_for(test)])
        kinds = ("BrowserContext", "Dialog", "Frame", "FrameLocator", "Locator", "Page", "Request", "Response")
        types = "".join(f", type {kind}" for kind in kinds if kind in self.names_in(code))
        imports = [
            *(["import { execSync } from 'node:child_process';"] if "execSync(" in code else []),
            *(["import { createHmac } from 'node:crypto';"] if "createHmac(" in code else []),
            *(["import { dirname, resolve } from 'node:path';"] if "dirname(" in code else []),
            f"import {{ expect, test{types} }} from '@playwright/test';",
        ]
        about = f"// Exported from {quote(source)}. It needs `baseURL` in playwright.config.ts."
        return "\n".join([about, *imports, "", code, ""])


def _camel(name: str) -> str:
    name = {"to_have_url": "toHaveURL", "or_": "or", "and_": "and"}.get(name, name)
    return name if name.isupper() else re.sub(r"_([a-z])", lambda found: found[1].upper(), name)
