"""Reads check files. Every mistake is reported with its place, before anything runs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pagewitness.checks.format.card import steps_of_card
from pagewitness.checks.format.document import (
    Items,
    Node,
    Pairs,
    Place,
    Scalar,
    is_blank,
    json_text,
    read_document,
    shown_path,
    twice,
)
from pagewitness.checks.format.model import FORMAT, Check, Command, Instruction, Item, Line, Variable
from pagewitness.checks.format.templates import NAME, Scope, references, substitute_item
from pagewitness.core import coerce
from pagewitness.core.conditions import parse_viewport
from pagewitness.core.errors import BadInput, PagewitnessError, did_you_mean
from pagewitness.core.requests import parse_request
from pagewitness.core.steps import Step, normal_key, parse_step
from pagewitness.core.targets import parse_target
from pagewitness.core.text import clip, quote
from pagewitness.core.traits import Trait
from pagewitness.core.verbs import MAIN_ACTOR, VERBS, check_actor
from pagewitness.rules.addresses import is_web_url

MAX_STEPS = 1000  # In one list, with every `use` written out.
MAX_USE_DEPTH = 10
MAX_SECONDS = 86_400
SUFFIXES = (".check.yaml", ".check.yml", ".check.json")
KEYS = {
    "name": "What the check shows, as a sentence. Default: the file's name.",
    "description": "A note for readers.",
    "format": f"The version of this file format: {FORMAT}.",
    "base_url": "Where the app is, when the run is given no base URL.",
    "tags": "Words for `run --tag` and `--skip-tag`.",
    "vars": "Variables, used as ${name}.",
    "viewport": "A size such as 375x812, or a device. With several, the check runs once for each.",
    "login": "A file of steps that log in. It runs once per worker, and again when the login has expired.",
    "actors": "Other people, each with the file of steps that logs them in. `as` turns to one.",
    "allow": "Patterns of requests, exceptions and log lines that are not problems.",
    "prove_ignores": "Requests that `--prove` leaves alone. Their failures are still problems.",
    "exclusive": "Checks that share one of these names never run at the same time.",
    "timeout": "Seconds that the check may take.",
    "setup": "A command, or steps, to run first.",
    "steps": "What to do and what to expect.",
    "goal": "Makes the check a task card: what a model is to achieve. Its `steps` may then be sentences.",
    "constraints": "Sentences that tell the model what to keep to.",
    "acceptance": "A task card's expectations, which follow its steps.",
    "teardown": "A command, or steps, to run last, whatever the outcome.",
}
_OTHER_SPELLINGS = {
    "viewports": "viewport",
    "tag": "tags",
    "variables": "vars",
    "tear_down": "teardown",
    "set_up": "setup",
}
_TEXT_KEYS = ("value", "text", "contains", "body")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "venv", "site-packages")

Value = TypeVar("Value")
Fields = dict[str, tuple[Scalar, Node]]
Variables = dict[str, Variable]


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and the check files in the folders that are, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            beside = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
            near = did_you_mean(path.name, beside)
            raise BadInput(f"There is no {shown_path(path)}.{near}", hint="Name a check's file, or a folder of them.")
        files = sorted(_walk(path)) if path.is_dir() else [path]
        if not files:
            hint = "Their names end in .check.yaml. `pagewitness save FILE` makes one from a browser session."
            raise BadInput(f"There are no check files in {path}.", hint=hint)
        found |= {file.resolve(): file for file in files}
    return list(found.values())


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS and not name.startswith(".")]
        yield from (Path(folder, name) for name in names if is_check_file(name))


def is_check_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith(".")


def stem_of(path: Path) -> str:
    return re.sub(r"(?i)(\.check)?\.(ya?ml|json)$", "", path.name)


class Loader:
    """Reads each file once, however many checks use it. `admit` may refuse a path."""

    def __init__(self, admit: Callable[[Path], object] | None = None) -> None:
        self._admit = admit
        self._loaded: dict[Path, Check] = {}
        self._open: list[Path] = []
        self._defaults: list[dict[str, Variable]] = []  # For each open file, the variables of the files it uses.

    def load(self, path: Path) -> Check:
        if self._admit:
            self._admit(path)
        real = path.resolve()
        if real not in self._loaded:
            self._open.append(real)
            self._defaults.append({})
            try:
                check = self._check(path.absolute(), read_document(path.absolute()))
                inherited = (check.login.variables if check.login else {}) | self._defaults[-1]
                self._loaded[real] = replace(check, variables=inherited | check.variables)
            finally:
                self._open.pop()
                self._defaults.pop()
        return self._loaded[real]

    def _check(self, path: Path, root: Node) -> Check:
        if isinstance(root, Items):
            return Check(path, stem_of(path), self._items(root))
        given = _top_level(root)
        if "goal" in given:
            given["steps"] = steps_of_card(given)
        elif "acceptance" in given:
            raise given["acceptance"].place.error("`acceptance` belongs to a task card.", "Add a `goal`.")
        if "steps" not in given:
            raise root.place.error("The check has no `steps`.", "For example:\nsteps:\n  - open: /\n  - expect: Hello")
        check = Check(
            file=path,
            name=" ".join((_read(given.get("name"), "name", str) or stem_of(path)).split()),
            steps=self._items(given["steps"]),
            setup=self._hook(given.get("setup")),
            teardown=self._hook(given.get("teardown")),
            variables=_variables(given.get("vars")),
            login=self._login(given.get("login")),
            allow=_read_each(given.get("allow"), "allow", str),
            prove_ignores=_read_each(
                given.get("prove_ignores"), "prove_ignores", lambda text: str(parse_request(text))
            ),
            tags=tuple(tag for text in _read_each(given.get("tags"), "tags", str) for tag in split_tags(text)),
            viewports=_read_each(given.get("viewport"), "viewport", _viewport),
            exclusive=_read_each(given.get("exclusive"), "exclusive", str.lower),
            timeout=_read(given.get("timeout"), "timeout", _seconds),
            base_url=_read(given.get("base_url"), "base_url", check_base_url) or "",
            goal=_read(given.get("goal"), "goal", str) or "",
            constraints=_read_each(given.get("constraints"), "constraints", str),
        )
        return self._with_actors(check, given["actors"]) if "actors" in given else check

    def _with_actors(self, check: Check, node: Node) -> Check:
        if not isinstance(node, Pairs):
            raise node.place.error("`actors` must be names with files.", "For example: actors: {guest: guest.yaml}")
        declared = {(_read(key, "actors", _actor) or ""): (key, value) for key, value in node.pairs}
        _require_declared(check, declared)
        items: list[Item] = []
        allow = list(check.allow)
        for name, (key, value) in declared.items():
            fields: Fields = _fields(value) if isinstance(value, Pairs) else {"use": (key, value)}
            _only(fields, "use", "vars")
            if "use" not in fields:
                raise value.place.error(f"`{name}` needs `use`, the file that logs them in.")
            if not is_blank(file := fields["use"][1]) and (login := self._login(file, "actors")):
                # Its variables are its own: two logins may each have a `user`.
                passed = _variables(fields["vars"][1] if "vars" in fields else None)
                steps = _with_variables(login.items(), login.variables, passed)
                items += [Line(key.place, Step("as", name)), *steps]
                allow += login.allow
        back = [Line(node.place, Step("as", MAIN_ACTOR))] if items else []
        return replace(check, actor_logins=(*items, *back), allow=tuple(allow))

    def _hook(self, node: Node | None) -> tuple[Item, ...]:
        if isinstance(node, Scalar):
            return (Command(node.place, node.text),)
        return () if node is None else self._items(node, commands=True)

    def _login(self, node: Node | None, key: str = "login") -> Check | None:
        if node is None:
            return None
        login = self._other_file(node, key, also=("setup", "teardown"))
        if not any(isinstance(item, Line) and item.step.spec.group == "expectation" for item in login.steps):
            hint = "End it with an expectation that holds only when logged in."
            raise node.place.error(
                f"{shown_path(login.file)} expects nothing, so a failed login would go unseen.", hint
            )
        return login

    def _other_file(self, node: Node, key: str, also: tuple[str, ...] = ()) -> Check:
        written = (_read(node, key, str) or "").replace("\\", "/")
        if not written or "\0" in written:
            raise node.place.error(f"`{key}` needs a file.")
        path = node.place.file.parent / written
        try:
            if self._admit:
                self._admit(path)
            if not os.path.isfile(path):  # noqa: PTH113 (it answers for a name that is too long, too)
                find_files([path] if len(written) < 200 else [])
                raise BadInput(f"{quote(written, 80)} is not a file.")
        except PagewitnessError as error:
            raise node.place.error(error.message, error.hint) from None
        if path.resolve() in self._open:
            cycle = [*self._open[self._open.index(path.resolve()) :], path]
            raise node.place.error(f"Files use each other in a circle: {' -> '.join(file.name for file in cycle)}.")
        if len(self._open) > MAX_USE_DEPTH:
            raise node.place.error(f"Files use each other more than {MAX_USE_DEPTH} levels deep.")
        other = self.load(path)
        parts = {"login": other.login, "actors": other.actor_logins, "setup": other.setup, "teardown": other.teardown}
        for part, content in parts.items():
            if part not in also and content:
                message = f"{shown_path(other.file)} has a `{part}`, which `{key}` would not run."
                raise node.place.error(message, f"Move the `{part}` into the check itself.")
        return other

    def _items(self, node: Node, *, commands: bool = False) -> tuple[Item, ...]:
        items: list[Item] = []
        for entry in node.items if isinstance(node, Items) else [node]:
            if isinstance(entry, Items):  # An alias of a list of steps.
                items += self._items(entry, commands=commands)
            elif not is_blank(entry):
                items += self._entry(entry, commands)
            if len(items) > MAX_STEPS:
                raise entry.place.error(f"A check may have {MAX_STEPS:,} steps.", "Split it.")
        return tuple(items)

    def _entry(self, node: Scalar | Pairs, commands: bool) -> Iterable[Item]:
        fields = _fields(node) if isinstance(node, Pairs) else {}
        if "use" in fields:
            return self._use(fields)
        if "run" in fields and not commands:
            raise fields["run"][0].place.error("A command can be run only in `setup` or `teardown`.")
        for word, kind in (("do", Instruction), ("run", Command)):
            if word in fields:
                _only(fields, word)
                if not (text := _read(fields[word][1], word, str)):
                    raise node.place.error(f"`{word}` is empty.")
                return [kind(node.place, text)]
        return [Line(node.place, _step(node, fields))]

    def _use(self, fields: Fields) -> Iterator[Item]:
        _only(fields, "use", "vars")
        used = self._other_file(fields["use"][1], "use")
        passed = _variables(fields["vars"][1] if "vars" in fields else None)
        local = self._adopt_defaults(used.variables, passed)
        return _with_variables(used.steps, {name: used.variables[name] for name in local}, passed)

    def _adopt_defaults(self, variables: dict[str, Variable], passed: dict[str, Variable]) -> set[str]:
        """A used file's variables become the caller's defaults, but for those that must differ for this one use."""
        defaults = self._defaults[-1]
        local = {name for name, own in variables.items() if defaults.get(name, own).template != own.template}
        local |= set(passed)
        needs = {name: set(references(own.template)) for name, own in variables.items()}
        while dependent := {name for name in variables if name not in local and needs[name] & local}:
            local |= dependent
        defaults.update({name: own for name, own in variables.items() if name not in local})
        return local - set(passed)


def _actor(text: str) -> str:
    check_actor(text)
    if text.lower() == MAIN_ACTOR:
        raise BadInput(f"`{MAIN_ACTOR}` is the first person.", hint="Their file goes under `login`.")
    return text.lower()


def _require_declared(check: Check, declared: Collection[str]) -> None:
    """A misspelt name would be a new person who is not logged in, and so sees nothing that is forbidden."""
    turns = [item for item in check.items() if isinstance(item, Line) and item.step.has(Trait.CHANGES_ACTOR)]
    unused = set(declared) - {line.step.subject for line in turns}
    for line in turns if unused else ():
        if (name := line.step.subject) not in (*declared, MAIN_ACTOR) and "${" not in name:
            message = f"`{name}` is not under `actors`, and no step is `as: {min(unused)}`.{did_you_mean(name, unused)}"
            raise line.place.error(message, "List a person who does not log in with no file.")


def _with_variables(items: Iterable[Item], own: Variables, passed: Variables) -> Iterator[Item]:
    scope = Scope({name: variable for name, variable in own.items() if name not in passed}, {})
    for item in items:
        # In two passes, so that `vars: {user: "${user}"}` hands on the caller's variable of that name.
        item = substitute_item(item, scope.declared)
        yield substitute_item(item, lambda name: passed[name].template if name in passed else None)


def split_tags(text: str) -> list[str]:
    return [tag.lstrip("@") for tag in re.split(r"[\s,]+", text.lower()) if tag]


def check_base_url(text: str) -> str:
    if not is_web_url(text):
        raise BadInput(f"{quote(text, 80)} is not a base URL.", hint="Write it as http://localhost:3000")
    return text


def _top_level(root: Scalar | Pairs) -> dict[str, Node]:
    if isinstance(root, Scalar):
        raise root.place.error("This is not a check.", "A check has keys such as `name` and `steps`.")
    fields = _fields(root, _OTHER_SPELLINGS)
    _read(fields["format"][1] if "format" in fields else None, "format", _check_format)
    given = {}
    for key, (written, value) in fields.items():
        if key.startswith(("x_", ".", "$", "_")):
            continue  # A place for anchors, or an editor's `$schema`.
        if key not in KEYS:
            near = " A step belongs under `steps`." if key in VERBS else did_you_mean(key, KEYS)
            raise written.place.error(f"A check has no `{clip(written.text, 40)}`.{near}", f"Keys: {', '.join(KEYS)}.")
        if not is_blank(value):
            given[key] = value
    return given


def _fields(node: Pairs, spellings: dict[str, str] | None = None) -> Fields:
    fields: Fields = {}
    for written, value in node.pairs:
        key = normal_key(written.text)
        key = (spellings or {}).get(key, key)
        if key in fields:
            raise twice(written, fields[key][0])
        fields[key] = written, value
    return fields


def _only(fields: Fields, word: str, *options: str) -> None:
    for key, (written, _) in fields.items():
        if key != word and key not in options:
            takes = f"It takes {', '.join(options)}." if options else "Give each verb a step of its own."
            raise written.place.error(f"`{word}` has no `{clip(key, 40)}`.{did_you_mean(key, options)}", takes)


def _step(node: Scalar | Pairs, fields: Fields) -> Step:
    if isinstance(node, Scalar) and (glued := re.match(r"(\w+)\s*[:：]?", node.text)):
        verb = VERBS.get(normal_key(glued[1]))
        if verb and glued[1] != node.text:
            raise node.place.error(f"{quote(node.text, 60)} is not a step.", f"Write `{verb.name}: ` with its space.")
    raw = (
        node.text if isinstance(node, Scalar) else {key: _step_value(key, value) for key, (_, value) in fields.items()}
    )
    try:
        step = parse_step(raw, ("use", "do", "run"))
    except BadInput as error:
        key = error.key or ""
        place = fields[key][0].place if key in fields else node.place
        raise place.error(error.message, error.hint) from None
    for target in (step.target, step.within, step.to):
        if target and "${" not in target and (parsed := parse_target(target)).kind == "ref":
            hint = f'Name the element, as in button "Save". For the text itself, write \'"{parsed.value}"\'.'
            raise node.place.error(f"{parsed.value} is a ref, which lasts for one browser session only.", hint)
    return step


def _step_value(key: str, node: Node) -> object:
    if isinstance(node, Scalar):
        if key in VERBS and Step(key).is_bare and is_blank(node):
            return True
        typed_word = node.text and key in (*_TEXT_KEYS, *VERBS) and node.place.file.suffix.lower() != ".json"
        if not is_blank(node) or typed_word:
            return node.text
        if (
            key in (*_TEXT_KEYS, *VERBS, "count", "state", "status", "in", "into", "nth", "match", "pick")
            and not node.text
        ):
            # Dropping it would quietly expect less than its author meant.
            raise node.place.error(
                f"`{key}` has no value.", 'Write "" for an empty text; quote one that starts with #.'
            )
        return None
    if key == "body":
        return json_text(node)
    if isinstance(node, Items) and key in ("value", "values", "keys"):
        return [_text(item, key) for item in node.items]
    return _text(node, key)


def _text(node: Node, key: str) -> str:
    if not isinstance(node, Scalar):
        kind = "a list" if isinstance(node, Items) else "keys and values"
        hint = "Check the indentation. A text with brackets or a colon goes in single quotes."
        raise node.place.error(f"`{clip(key, 40)}` must be text, not {kind}.", hint)
    return node.text


def _read(node: Node | None, key: str, convert: Callable[[str], Value]) -> Value | None:
    if node is None:
        return None
    text = _text(node, key).strip()
    try:
        return convert(text)
    except BadInput as error:
        raise node.place.error(error.message, error.hint) from None


def _read_each(node: Node | None, key: str, convert: Callable[[str], str]) -> tuple[str, ...]:
    values = (_read(item, key, convert) for item in (node.items if isinstance(node, Items) else [node]))
    return tuple(dict.fromkeys(value for value in values if value))


def _variables(node: Node | None) -> dict[str, Variable]:
    if node is None or is_blank(node):
        return {}
    if not isinstance(node, Pairs):
        raise node.place.error("`vars` must be names with values.", "For example: vars: {user: ada}")
    for key, _ in node.pairs:
        _check_variable_name(key.text, key.place)
    return {key.text: Variable(key.place, _text(value, key.text)) for key, value in node.pairs}


def _check_variable_name(name: str, place: Place) -> None:
    if not NAME.fullmatch(name) or name == "unique":
        raise place.error(f"{quote(name, 40)} cannot name a variable.", "Use letters, digits, - and _; not `unique`.")


def _check_format(text: str) -> None:
    if coerce.as_integer("format", text, 1, 1_000_000) > FORMAT:
        raise BadInput(f"This check has format {text}; this version reads {FORMAT}.", hint="Upgrade pagewitness.")


def _viewport(text: str) -> str:
    size = parse_viewport(text)
    return size if isinstance(size, str) else f"{size[0]}x{size[1]}"


def _seconds(text: str) -> float:
    return coerce.as_number("timeout", text.removesuffix("s"), 0.1, MAX_SECONDS)
