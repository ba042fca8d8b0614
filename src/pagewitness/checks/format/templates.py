"""`${name}` in a check file: its own variables, `--var`, `${unique}` and `${env.NAME}`.

Secrets, dates and what `remember` keeps stay references, for the session to fill in as the step runs.
"""

from __future__ import annotations

import json
import os
import re
import secrets
import string
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from pagewitness.checks.format.document import Place
from pagewitness.checks.format.model import Check, Command, Item, Line, Variable
from pagewitness.core.errors import BadInput, did_you_mean
from pagewitness.core.options import MAX_VALUE_LENGTH
from pagewitness.core.steps import Step, check_meaning
from pagewitness.core.times import days_from_today
from pagewitness.core.traits import Trait
from pagewitness.core.variables import REFERENCE, SECRET_KINDS, is_json
from pagewitness.rules.secrets import is_secret_variable

NAME = re.compile(r"[^\W\d][\w-]*")
MAX_NESTING = 20

Lookup = Callable[[str], str | None]  # A variable's template, or None to leave the reference.


def literal(text: str) -> str:
    """The template that stands for exactly this text."""
    return text.replace("${", "$${")


def references(template: str) -> Iterator[str]:
    return (found[1].strip() for found in REFERENCE.finditer(template) if found[1] is not None)


def texts_of(item: Item) -> list[str]:
    if not isinstance(item, Line):
        return [item.text]
    texts: list[str] = []

    def keep(text: str) -> str:
        texts.append(text)
        return text

    item.step.map_text(keep)
    return texts


def substitute(template: str, lookup: Lookup) -> str:
    length = len(template)

    def fill(found: re.Match[str]) -> str:
        nonlocal length
        value = None if found[1] is None else lookup(found[1].strip())
        length += len(value or "")
        if length > MAX_VALUE_LENGTH:
            raise BadInput(f"With its variables filled in, this is over {MAX_VALUE_LENGTH:,} characters.")
        return found[0] if value is None else value

    return REFERENCE.sub(fill, template)


def substitute_step(step: Step, lookup: Lookup) -> Step:
    filled = replace(step, body=None).map_text(lambda text: substitute(text, lookup))
    if step.body is None:
        return filled

    def as_json_string(name: str) -> str | None:
        value = lookup(name)
        return None if value is None else json.dumps(value, ensure_ascii=False)[1:-1]

    # A quote in a value must not end the string of a JSON body that it stands in.
    return replace(filled, body=substitute(step.body, as_json_string if is_json(step.body) else lookup))


def substitute_item(item: Item, lookup: Lookup) -> Item:
    try:
        if isinstance(item, Line):
            return replace(item, step=substitute_step(item.step, lookup))
        return replace(item, text=substitute(item.text, lookup))
    except BadInput as error:
        raise item.place.error(error.message) from None


def new_unique() -> str:
    """Lower case and starting with a letter, so that it suits a user name, a slug or an address."""
    alphabet = string.ascii_lowercase + string.digits
    return secrets.choice(string.ascii_lowercase) + "".join(secrets.choice(alphabet) for _ in range(7))


class Scope:
    """The variables of one attempt at a check."""

    def __init__(self, variables: Mapping[str, Variable], given: Mapping[str, str]) -> None:
        self._variables = variables
        self._given = {"unique": new_unique(), **{name: literal(value) for name, value in given.items()}}
        self._filled: dict[str, str] = {}
        self._open: list[str] = []
        self.private: set[str] = set()  # The values of variables that are named like a secret.

    def lookup(self, name: str) -> str | None:
        if name in self._given:
            value = self._given[name]
        elif name.startswith("env."):
            value = _from_environment(name.removeprefix("env."))
        elif (template := self.declared(name)) is None:
            return None
        else:
            value = substitute(template, self.lookup)
        if is_secret_variable(name, value) and not any(references(value)):
            self.private.add(value.replace("$${", "${"))
        return value

    def declared(self, name: str) -> str | None:
        """A variable under `vars`, with the others there filled in, and nothing else."""
        if name in self._given or name not in self._variables:
            return None
        if name not in self._filled:
            if name in self._open:
                raise BadInput(f"Variables refer to each other: {' -> '.join([*self._open, name])}.")
            if len(self._open) >= MAX_NESTING:
                raise BadInput(f"Variables refer to each other more than {MAX_NESTING} levels deep.")
            self._open.append(name)
            self._filled[name] = substitute(self._variables[name].template, self.declared)
            self._open.pop()
        return self._filled[name]


def _from_environment(name: str) -> str:
    if name not in os.environ:
        raise BadInput(f"The environment variable {name} is not set.", hint="Set it, and run again.")
    return literal(os.environ[name])


def check_variables(check: Check, given: Mapping[str, str], secret_fault: Callable[[str], str]) -> None:
    """Find, before anything runs, each reference that could not be filled in. `secret_fault` says why one cannot."""
    scope = Scope(check.variables, given)
    remembered: set[str] = set()
    of_login = {id(item) for item in check.login.items()} if check.login else set()
    from_login: set[str] = set()
    for item in check.items():
        if id(item) not in of_login:
            remembered -= from_login  # A login is not run for every check.
            from_login.clear()
        filled = substitute_item(item, scope.lookup)
        for name in (name for text in texts_of(filled) for name in references(text)):
            if name.startswith(SECRET_KINDS):
                if fault := secret_fault(name):
                    raise item.place.error(fault)
                if isinstance(item, Command):
                    raise item.place.error("A command gets no secret.", "Let it read the environment variable.")
            elif name not in remembered and days_from_today(name) is None:
                raise _unknown(item.place, name, [*check.variables, *given, *remembered, "unique", "today"])
        if isinstance(filled, Line):
            _check_filled(filled, {*check.variables, *given, "unique"})
            remembered.update(filled.step.variables_set)
            from_login.update(filled.step.variables_set if id(item) in of_login else [])


def _check_filled(line: Line, taken: Collection[str]) -> None:
    if line.step.has(Trait.REMEMBERS) and line.step.name in taken:
        raise line.place.error(f"`{line.step.name}` is already a variable.", "Remember it under another name.")
    if line.step.spec.takes != "nothing" and not line.step.subject:
        raise line.place.error(f"With its variables filled in, `{line.step.verb}` is empty.")
    try:
        check_meaning(line.step)
    except BadInput as error:
        raise line.place.error(error.message, error.hint) from None


def _unknown(place: Place, name: str, known: list[str]) -> BadInput:
    hint = "Declare it under `vars`, pass it with --var, or write `$${` for a literal `${`."
    return place.error(f"There is no variable `{name}`.{did_you_mean(name, known)}", hint)
