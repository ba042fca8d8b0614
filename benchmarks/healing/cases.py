"""What the two halves share. Each module in HALVES has three tables.

LEAD_UPS names lists of steps that come before a target, such as those that open a dialog.

SEEDED has rows for each (app, page, lead-up): verb, target, and "a light rewording | a free one | the name of a
look-alike that does something else". Options follow: `in`, `value`, and the expectations `then` and `gone`.

WAGTAIL has rows for each "page of 4.1" or "page of 4.1, a space, and page of 7.0", which may be in a tuple with the
lead-ups for 4.1 and for 7.0: verb, the target in 4.1, the same control in 7.0, and its `in`. Options may follow, as
above: `in` is for 4.1, and the expectations for 7.0. None stands for a control that 7.0 lacks, or keeps in a closed
menu.

tuning_older.py names another UPGRADE, so in its WAGTAIL read 2.16 for 4.1, and 4.1 for 7.0.
"""

from dataclasses import dataclass, field
from importlib import import_module

HALVES = {"tuning": ("tuning", "tuning_more", "tuning_older"), "held-out": ("held_out",)}
# Each upgrade: what the report calls it, the old release and the new one.
UPGRADES = {"wagtail": ("Wagtail", "4.1", "7.0"), "wagtail-older": ("Older Wagtail", "2.16", "4.1")}
LOGIN = [{"fill": "Email", "value": "admin@example.test"}, {"fill": "Password", "value": "orchard-lantern-42"}]
DJANGO_LOGIN = [{"fill": "Username", "value": "admin"}, {"fill": "Password", "value": "plum-orchard-42"}]

# Each kind of change: which of the three names it uses, and what is done to the page.
CHANGES = {
    "reworded": (0, ["reword"]),
    "reworded, restyled and shifted": (0, ["reword", "restyle", "wrap", "shift"]),
    "reworded, moved, and link and button swapped": (0, ["reword", "move", "retag"]),
    "renamed freely": (1, ["reword"]),
}
LOSSES = {
    "removed": (0, ["remove"]),
    "replaced by a look-alike": (2, ["imitate"]),
    "replaced by a look-alike that only changes the page": (2, ["imitate", "quieten"]),
}


def same(*targets):
    """Controls that keep their names. The step gives the CSS path that they had in the old release."""
    return [("path", target, target) for target in targets]


def gone(verb, *targets):
    return [(verb, target, None) for target in targets]


@dataclass
class Target:
    app: str  # One of UPGRADES, for a real change. A seeded change to one release has that release as its app.
    page: str
    step: dict
    lead_up: list = field(default_factory=list)
    checks: list = field(default_factory=list)  # Expectations that follow the step.
    names: list = field(default_factory=list)
    new_page: str = ""
    new_lead_up: list = field(default_factory=list)
    truth: tuple = ()
    by_path: bool = False


def _step(verb, target, options):
    value = {"fill": {"value": "plum"}, "select": {"value": "Root"}}.get(verb, {})
    return {verb: target, **value, **{key: options[key] for key in ("in", "value") if key in options}}


def _checks(options):
    words = (("then", "expect"), ("gone", "expect_no"))
    return [{word: options[key], "timeout": 1} for key, word in words if key in options]


def _verb_for(target):
    verbs = {"checkbox": "check", "radio": "check", "textbox": "fill", "searchbox": "fill", "combobox": "select"}
    return verbs.get(target.split(" ")[0], "click")


def targets(half):
    for module in HALVES[half]:
        yield from _targets_in(import_module(module))


def _targets_in(tables):
    lead_ups = {"": [], **tables.LEAD_UPS}
    for (app, page, lead_up), rows in tables.SEEDED.items():
        for verb, target, names, *rest in rows:
            options = rest[0] if rest else {}
            yield Target(
                app, page, _step(verb, target, options), lead_ups[lead_up], _checks(options), names.split(" | ")
            )
    for key, rows in tables.WAGTAIL.items():
        pages, old_lead_up, new_lead_up = (key, "", "") if isinstance(key, str) else key
        old, new = (f"/admin/{page}" for page in (pages.split(" ")[0], pages.split(" ")[-1]))
        for verb, target, *truth in rows:
            options = truth.pop() if isinstance(truth[-1], dict) else {}
            step = _step(_verb_for(target) if verb == "path" else verb, target, options)
            yield Target(
                getattr(tables, "UPGRADE", "wagtail"),
                old,
                step,
                lead_ups[old_lead_up],
                _checks(options),
                new_page=new,
                new_lead_up=lead_ups[new_lead_up],
                truth=tuple(truth),
                by_path=verb == "path",
            )
