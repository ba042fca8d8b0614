"""An element as healing compares it: what the witness's fingerprint holds, read with no trust in its shape."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError


class Traits(BaseModel):
    """Whatever is not known is empty, and counts neither for nor against a candidate."""

    role: str = ""
    name: str = ""
    tag: str = ""
    attributes: dict[str, str] = {}
    key: str = ""  # Its test id, name, address or id.
    icon: str = ""
    text: str = ""  # What it shows, when that is not its name.
    column: str = ""  # The heading of its table's column.
    submits: bool = False
    only_submit: bool = False  # Its form has no other such button.
    neighbours: list[str] = []  # Texts in the block around it.
    between: list[str] = []  # The names of the controls before and after it.
    title: str = ""  # The page's.
    section: str = ""
    dialog: str = ""
    form: str = ""
    fields: list[str] = []  # Those of its form.
    owner: list[str] = []  # Those of the smallest block around it, if it is no field itself.
    precedes: str = ""  # The numbered field that follows it in a repeated form.
    listed: bool = False  # It is in a list or table that may show data.
    row: list[str] = []  # As recorded, the texts that no row nearby has; of a candidate, all of its row's.
    others: list[tuple[str, str]] = []  # Name and key of the controls that it could be taken for.
    position: tuple[float, float, float, float] | None = None
    disabled: bool = False

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> Traits:
        """From `role`, `name` and `fingerprint`. A fingerprint that was edited out of shape is left out."""
        own = {"role": facts["role"], "name": facts["name"], "disabled": facts.get("disabled", False)}
        try:
            return cls.model_validate({**facts["fingerprint"], **own})
        except ValidationError:
            return cls.model_validate(own)

    @property
    def choice(self) -> str:
        """The value that a radio, a tick box or a button sends."""
        return self.key.partition("=")[2] if "name" in self.attributes and "data-testid" not in self.attributes else ""

    @property
    def kind(self) -> str:
        """Roles between which a redesign moves freely are one kind."""
        if self.attributes.get("type") == "file":
            return "file"
        if self.tag == "option":
            return "option"
        return next((kind for kind, roles in _KINDS.items() if self.role in roles), self.role)


_KINDS = {
    "press": ("button", "link", "clickable", "menuitem", "tab", "option", "treeitem"),
    "field": ("textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider"),
    "tick": ("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"),
}
