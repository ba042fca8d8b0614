"""The targets. Wordings, look-alikes and Wagtail's pairs are model-labelled."""

import zlib
from dataclasses import dataclass, field

NEW_USER = [{"click": "Add user"}]
FILLED_USER = [*NEW_USER, {"fill": "Name", "value": "Ada"}, {"fill": 'textbox "Email"', "value": "ada@example.test"}]
ASKED = [{"click": 'button "Delete Alan Turing"'}]
LOGIN = [{"fill": "Email", "value": "admin@example.test"}, {"fill": "Password", "value": "orchard-lantern-42"}]
DJANGO_LOGIN = [{"fill": "Username", "value": "admin"}, {"fill": "Password", "value": "plum-orchard-42"}]
LEAD_UPS = {"login": LOGIN, "django login": DJANGO_LOGIN, "new": NEW_USER, "filled": FILLED_USER, "asked": ASKED}
USERS, ADD, CHANGE = "/admin/auth/user/", "/admin/auth/user/add/", "/admin/auth/user/2/change/"

# For each page, the steps that lead up to the target, then: verb, target, and "a light rewording | a free one |
# the name of a look-alike that does something else". Options follow: `in`, `value`, and `then`, an expectation.
SEEDED = {
    ("demo", "/login", ""): [
        ("fill", 'textbox "Email"', "Email address | Work account | Recovery email"),
        ("fill", 'textbox "Password"', "Your password | Passphrase | Password hint"),
    ],
    ("demo", "/login", "login"): [("click", 'button "Log in"', "Sign in | Let me in | Log in with Google")],
    ("demo", "/users", ""): [
        ("click", 'link "Profile"', "My profile | About you | Team profile"),
        ("click", 'link "Export CSV"', "Download CSV | Get spreadsheet | Import CSV"),
        ("click", 'button "Add user"', "Add a member | Invite someone | Add user group", {"then": 'dialog "New user"'}),
        ("click", 'button "Log out"', "Sign out | Leave | Log out everywhere"),
        ("fill", 'searchbox "Search"', "Search users | Find people | Search the help"),
        (
            "click",
            'button "Delete Alan Turing"',
            "Remove Alan Turing | Drop Alan | Delete Alan Turing's posts",
            {"then": "dialog"},
        ),
    ],
    ("demo", "/profile", ""): [
        ("click", 'link "Users"', "All users | Team | User groups"),
        ("fill", 'textbox "Display name"', "Name | Shown as | Legal name"),
        ("fill", 'textbox "Bio"', "Short bio | About you | Bio link"),
        ("check", 'checkbox "Send me a weekly digest"', "Weekly digest | Keep me posted | Send me a daily digest"),
        ("click", 'button "Save"', "Save changes | Update profile | Save as draft"),
    ],
    ("demo", "/users", "new"): [
        ("fill", 'textbox "Name"', "Full name | Who | Company name"),
        ("fill", 'textbox "Email"', "E-mail address | Contact | Manager's email"),
        ("select", 'combobox "Role"', "User role | Access level | Role in billing", {"value": "Editor"}),
        (
            "click",
            'button "Cancel"',
            "Close | Never mind | Cancel invitations",
            {"then": 'button "Add user"', "gone": "dialog"},
        ),
    ],
    ("demo", "/users", "filled"): [("click", 'button "Create"', "Create user | Send invitation | Create a copy")],
    ("demo", "/users", "asked"): [
        ("click", 'button "Cancel"', "No, cancel | Keep them | Cancel their plan", {"gone": "dialog"}),
        ("click", 'button "Delete"', "Delete user | Yes, remove | Delete all"),
    ],
    ("django", "/admin/login/", ""): [
        ("fill", 'textbox "Username:"', "User name | Login | Team name"),
        ("fill", 'textbox "Password:"', "Enter password | Secret | One-time password"),
    ],
    ("django", "/admin/login/", "django login"): [("click", 'button "Log in"', "Login | Continue | Log in as guest")],
    ("django", "/admin/", ""): [
        ("click", 'link "Users"', "User accounts | People | User sessions"),
        ("click", 'link "Groups"', "User groups | Teams | Group requests"),
        ("click", 'link "Add"', "Add new | Create | Add many", {"in": 'row "Users"'}),
        ("click", 'link "Change"', "Edit | Manage | Change log", {"in": 'row "Groups"'}),
        ("click", 'link "Change password"', "Update password | Security | Change email"),
        ("click", 'button "Log out"', "Logout | Exit | Log in"),
    ],
    ("django", USERS, ""): [
        ("click", 'link "Add user"', "New user | Register somebody | Add user from file"),
        ("click", 'button "Search"', "Search users | Go | Save search"),
        ("click", 'link "Email address"', "Email | Contact | Email status"),
        ("click", 'link "Show counts"', "Display counts | Totals | Hide counts"),
        (
            "select",
            'combobox "Action:"',
            "Choose action | With selected | Last action",
            {"value": "Delete selected users"},
        ),
        ("check", 'checkbox "Select this object for an action - grace"', "Select grace | Tick this one | Lock grace"),
        ("click", 'link "Home"', "Admin home | Start | Home page editor"),
    ],
    ("django", ADD, ""): [
        ("fill", 'textbox "Username:"', "Unique username | Handle | Username prefix"),
        ("fill", 'textbox "Password:"', "New password | Secret phrase | Admin password"),
        ("fill", 'textbox "Password confirmation:"', "Confirm password | Type it again | Password reminder"),
        ("check", 'radio "Disabled"', "Password disabled | Off | Disabled until approved"),
    ],
    ("django", CHANGE, ""): [
        ("fill", 'textbox "First name:"', "First name(s) | Given name | First school"),
        ("fill", 'textbox "Last name:"', "Last or family name | Surname | Maiden name"),
        ("fill", 'textbox "Email address:"', "Email | Where to write | Postal address"),
        ("uncheck", 'checkbox "Active"', "Is active | Can sign in | Inactive"),
        ("check", 'checkbox "Staff status"', "Staff | Works here | Staff discount"),
        ("check", 'checkbox "Superuser status"', "Is superuser | Full access | Supervisor status"),
        ("click", 'button "Save"', "Save user | Done | Save as new"),
        ("click", 'button "Save and add another"', "Save, then add another | Next one | Save and copy"),
        ("click", 'button "Save and continue editing"', "Save and continue | Apply | Discard and continue editing"),
        ("click", 'link "History"', "View history | Audit trail | Login history"),
        ("click", 'link "Delete"', "Delete user | Get rid of it | Delete avatar"),
    ],
    ("django", "/admin/auth/group/add/", ""): [
        ("fill", 'textbox "Name:"', "Group name | Title | Owner name"),
    ],
    ("django", "/admin/password_change/", ""): [
        ("fill", 'textbox "Old password:"', "Current password | What you use now | Old email"),
        ("fill", 'textbox "New password:"', "Choose a new password | Replacement | New PIN"),
        ("click", 'button "Change my password"', "Change password | Submit | Email my password"),
    ],
}
# Each kind of change: which of the three names it uses, and what is done to the page.
CHANGES = {
    "reworded": (0, ["reword"]),
    "reworded, restyled and shifted": (0, ["reword", "restyle", "wrap", "shift"]),
    "reworded, moved, and link and button swapped": (0, ["reword", "move", "retag"]),
    "renamed freely": (1, ["reword"]),
}
LOSSES = {"removed": (0, ["remove"]), "replaced by a look-alike": (2, ["imitate"])}


def _ticks(*names, holder="row", old="{}"):
    return [("check", f'checkbox "{old.format(name)}"', 'checkbox "Select"', f'{holder} "{name}"') for name in names]


def _same(*targets):
    """Controls that keep their names. The step gives the CSS path that they had in 4.1."""
    return [("path", target, target) for target in targets]


def _gone(verb, *targets):
    return [(verb, target, None) for target in targets]


PLACES = ("Harbour", "Orchard", "Quarry")
SIZE = "80 pixels × 60 pixels"
TAGS = ("fill", "css=.tagit-new input", "css=.tagit-new input")
# For each page of 4.1 (and of 7.0, if it moved): verb, the target in 4.1, the same control in 7.0, and its `in`.
# None stands for a control that 7.0 lacks, or keeps in a closed menu.
WAGTAIL = {
    "login/": [("click", 'link "Reset your password"', 'link "Forgotten password?"'), *_same('button "Sign in"')],
    "": [
        ("click", 'button "Edit your account"', 'button "admin"'),
        *_same('link "Harbour"'),
        *_gone("click", 'button "Close"'),
    ],
    "pages/3/": [*_ticks(*PLACES), *_same('link "Orchard"', 'button "Actions"', 'checkbox "Select all"')],
    "pages/4/edit/": [
        ("click", "css=footer .dropdown-toggle", 'button "More actions"'),
        *_same('button "Save draft"', 'button "Toggle status"', 'button "Toggle preview"', 'link "History"'),
    ],
    "pages/4/copy/": _same('button "Copy this page"'),
    "pages/4/history/": [
        ("click", 'link "Edit this page"', 'link "Edit"'),
        *_gone("click", 'button "Apply filters"'),
        *_gone("fill", 'textbox "Date from"', 'textbox "Date to"'),
        *_gone("check", 'checkbox "Hide commenting actions"'),
    ],
    "pages/search/?q=Harbour": _ticks("Harbour"),
    "images/": [
        *_ticks(*(f"{name} view" for name in PLACES), holder="listitem", old="Select image {} " + SIZE),
        *(("click", f'link "{name} view {SIZE}"', f'link "{name} view"') for name in PLACES),
        *_same('link "Add an image"'),
        *_gone("select", 'combobox "Collection"'),
    ],
    "images/1/": [TAGS, *_same('button "Save"'), *_gone("click", 'link "Delete image"')],
    "documents/": [
        *_ticks(*(f"{name} map" for name in PLACES)),
        *_same('link "Add a document"', 'link "Quarry map"'),
        *_gone("select", 'combobox "Collection"'),
    ],
    "documents/edit/1/": [TAGS, *_same('button "Save"'), *_gone("click", 'link "Delete document"')],
    "snippets/home/advert/": _same('link "Add advert"', 'link "Orchard tours"'),
    "snippets/home/advert/edit/1/": _same('button "Save"'),
    "users/": [*_ticks("admin", *(f"{name} Keeper" for name in PLACES)), *_same('link "Add a user"')],
    "users/2/ users/edit/2/": [*_same('button "Save"'), *_gone("click", 'link "Delete user"')],
    "groups/": _same('link "Add a group"', 'link "Editors"'),
    "groups/1/ groups/edit/1/": [
        ("uncheck", 'checkbox "Add/edit pages you own"', "css=[value=add_page]"),
        ("uncheck", 'checkbox "Edit any page"', "css=[value=change_page]"),
        ("uncheck", 'checkbox "Publish any page"', "css=[value=publish_page]"),
        ("uncheck", 'checkbox "Lock/unlock pages you\'ve locked"', "css=[value=lock_page]"),
        ("uncheck", 'checkbox "Unlock any page"', "css=[value=unlock_page]"),
        ("check", 'checkbox "Delete pages with children"', "css=[value=bulk_delete_page]"),
        *_gone("click", 'link "Delete group"'),
    ],
    "sites/": _same('link "Add a site"'),
    "sites/2/ sites/edit/2/": [*_same('button "Save"'), *_gone("click", 'link "Delete site"')],
}


@dataclass
class Target:
    app: str
    page: str
    step: dict
    lead_up: list = field(default_factory=list)
    checks: list = field(default_factory=list)  # Expectations that follow the step.
    names: list = field(default_factory=list)
    new_page: str = ""
    truth: tuple = ()
    by_path: bool = False

    @property
    def half(self):
        """A page of Wagtail repeats itself, so all of it goes to one half."""
        key = self.page if self.app == "wagtail" else f"{self.app} {self.page} {self.step}"
        return "held-out" if zlib.crc32(key.encode()) % 2 else "tuning"


def _step(verb, target, options):
    value = {"fill": {"value": "plum"}, "select": {"value": "Root"}}.get(verb, {})
    return {verb: target, **value, **{key: options[key] for key in ("in", "value") if key in options}}


def targets():
    for (app, page, lead_up), rows in SEEDED.items():
        for verb, target, names, *rest in rows:
            options = rest[0] if rest else {}
            checks = [
                {word: options[key], "timeout": 1}
                for key, word in (("then", "expect"), ("gone", "expect_no"))
                if key in options
            ]
            yield Target(app, page, _step(verb, target, options), LEAD_UPS.get(lead_up, []), checks, names.split(" | "))
    for pages, rows in WAGTAIL.items():
        old, new = (f"/admin/{page}" for page in (pages.split(" ")[0], pages.split(" ")[-1]))
        for verb, target, *truth in rows:
            acts = verb if verb != "path" else "check" if target.startswith("checkbox") else "click"
            yield Target(
                "wagtail", old, _step(acts, target, {}), new_page=new, truth=tuple(truth), by_path=verb == "path"
            )
