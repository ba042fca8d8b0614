"""More of the half that the healer is tuned on, in the tables that cases.py describes. It is model-labelled.

These targets were once held out, and were moved here by a checksum of their page, or of their page and step.
"""

from cases import gone, same


def _clicks(*targets):
    return [{"click": target} for target in targets]


def _fills(values):
    return [{"fill": target, "value": value} for target, value in values.items()]


def _filter(name):
    return _clicks('button "Show filters"', f'button "{name}"')


def _radios(*names):
    return [("click", f'button "{name}"', f'radio "{name}"') for name in names]


def _to_do(title):
    return [{"fill": "css=#new-todo", "value": title}, {"press": "Enter"}]


TO_DOS = [*_to_do("Buy milk"), *_to_do("Walk the dog"), {"check": "checkbox", "in": 'listitem "Buy milk"'}]
LEAD_UPS = {
    "to-dos": TO_DOS,
    "ticked user": [
        {"check": 'checkbox "Select this object for an action - alan"'},
        {"select": 'combobox "Action:"', "value": "Delete selected users"},
    ],
    "header actions": _clicks("css=#w-slim-header-buttons button"),
    "more actions": _clicks('button "More actions"'),
    "old more actions": _clicks("css=footer .dropdown-toggle"),
    "promote": _clicks('tab "Promote"'),
    "roles": _clicks('tab "Roles"'),
    "privacy": _clicks('button "Toggle status"', 'button "Change privacy"'),
    "schedule": _clicks('button "Toggle status"', 'button "Set schedule"'),
    "page chooser": _clicks('button "Choose a page"'),
    "over chooser": [{"hover": "css=.chooser .chosen"}],
    "redirect": _fills(
        {'textbox "Redirect from*"': "/offers", 'textbox "Redirect to any URL"': "https://example.test/"}
    ),
    "collection": _fills({'textbox "Name*"': "Press kit"}),
    "status filter": _filter("Status"),
    "show filter": _filter("Show"),
    "live filter": _filter("Live"),
}

VANILLA = "/examples/vanillajs/"
VUE = "/examples/vue/"
BACKBONE = "/examples/backbone/"
SEEDED = {
    ("demo", "/users", ""): [
        (
            "click",
            'button "Delete Grace Hopper"',
            "Delete user Grace Hopper | Revoke Grace's access | Suspend Grace Hopper",
            {"then": 'dialog "Delete Grace Hopper?"'},
        )
    ],
    ("django", "/admin/auth/user/", ""): [
        ("fill", 'textbox "Search"', "Search by name | Look someone up | Search filters")
    ],
    ("django", "/admin/auth/user/", "ticked user"): [("click", 'button "Go"', "Go ahead | Run | Go back")],
    ("django", "/admin/auth/user/1/change/", ""): [
        ("click", 'link "Reset password"', "Reset this password | Set new credentials | Reset two-factor")
    ],
    ("todomvc", VANILLA, ""): [
        ("fill", 'textbox "What needs to be done?"', "What needs doing? | Add a task | What are you looking for?")
    ],
    ("todomvc", VUE, "to-dos"): [("click", 'link "Active"', "Active only | To do | Archived", {"gone": "Buy milk"})],
    ("todomvc", BACKBONE, "to-dos"): [
        ("fill", 'textbox "What needs to be done?"', "What else needs to be done? | New to-do | Name this list")
    ],
    ("7.0", "/admin/redirects/", ""): [
        ("click", 'link "Add redirect"', "Add a redirect | Forward a URL | Test redirect")
    ],
    ("7.0", "/admin/redirects/add/", "redirect"): [
        ("click", 'button "Create"', "Create redirect | Save | Create draft")
    ],
    ("7.0", "/admin/account/", ""): [
        (
            "click",
            'tab "Notifications"',
            "Email notifications | Alerts | Integrations",
            {"then": 'checkbox "Approved notifications"'},
        )
    ],
    ("7.0", "/admin/pages/5/edit/", "promote"): [
        ("fill", 'textbox "Meta description"', "Search description | Summary for Google | Meta keywords")
    ],
    ("7.0", "/admin/pages/5/edit/", "privacy"): [("click", 'button "Save"', "Save privacy | Apply | Save as default")],
    ("7.0", "/admin/sites/new/", ""): [("fill", 'textbox "Hostname*"', "Host name | Domain | Alternative hostnames")],
    ("7.0", "/admin/images/add/", ""): [
        (
            "select",
            'combobox "Collection*"',
            "Add to collection | Folder | Thumbnail collection",
            {"value": "Root"},
        )
    ],
    ("4.1", "/admin/pages/6/edit/", ""): [
        ("click", 'tab "Promote"', "Promotion | SEO | Translate", {"then": 'textbox "Slug*"'})
    ],
    ("4.1", "/admin/pages/6/edit/", "promote"): [
        ("check", 'checkbox "Show in menus"', "Show in site menus | Include in navigation | Show in search")
    ],
    ("4.1", "/admin/pages/6/edit/", "schedule"): [
        (
            "click",
            'button "Close dialog"',
            "Close | Dismiss | Expand dialog",
            {"gone": 'textbox "Go live date/time"'},
        )
    ],
    ("4.1", "/admin/pages/6/delete/", ""): [
        ("click", 'button "Yes, delete it"', "Yes, delete this page | Remove for good | Yes, delete its drafts")
    ],
    ("4.1", "/admin/users/add/", ""): [("fill", 'textbox "Email*"', "Work email | How to reach them | Backup email")],
    ("4.1", "/admin/users/add/", "roles"): [
        ("check", 'checkbox "Editors"', "Content editors | Authors | Guest editors")
    ],
    ("4.1", "/admin/workflows/list/", ""): [
        ("click", 'link "Add a workflow"', "New workflow | Set up approvals | Add a workflow task")
    ],
}

EXPORT = gone("click", 'link "Download XLSX"')
APPLY = gone("click", 'button "Apply filters"')
WAGTAIL = {
    "redirects/": [*same('link "Add redirect"', 'link "/old-orchard"'), *gone("click", 'link "Import redirects"')],
    "redirects/add/": [
        ("click", 'button "Save"', 'button "Create"'),
        ("path", 'button "Choose a page"', 'button "Choose a page"', {"then": 'textbox "Search term*"'}),
    ],
    ("redirects/add/", "page chooser", "page chooser"): same('link "Explore"'),
    "redirects/1/": [*same('button "Save"'), *gone("click", 'link "Delete redirect"')],
    ("redirects/1/", "", "header actions"): [("click", 'link "Delete redirect"', 'link "Delete"')],
    ("redirects/1/", "over chooser", ""): gone("click", 'button "Choose another page"', 'button "Clear choice"'),
    ("collections/add/", "collection", "collection"): same('button "Create"'),
    "workflows/list/": [
        *same('link "Add a workflow"', 'link "Moderators approval"'),
        *gone("click", 'link "Show disabled workflows"'),
    ],
    "workflows/edit/1/": same('button "Save"'),
    ("workflows/edit/1/", "old more actions", "more actions"): same('link "Disable"'),
    "workflows/disable/1/": same('button "Yes, disable"'),
    "workflows/tasks/edit/1/": [("click", 'link "Moderators approval"', "css=#w-editor-form > div > a")],
    "reports/workflow/": [
        *same('link "By Task"'),
        *EXPORT,
        *APPLY,
        ("select", 'combobox "Workflow"', None, {"value": "Moderators approval"}),
        *gone("click", 'button "Awaiting my review"'),
    ],
    ("reports/workflow/", "", "show filter"): _radios("Awaiting my review"),
    ("reports/workflow/", "", "status filter"): _radios("In progress", "Approved", "Needs changes", "Cancelled"),
    "reports/workflow_tasks/": [
        *EXPORT,
        ("select", 'combobox "Task"', None, {"value": "Moderators approval"}),
    ],
    ("reports/workflow_tasks/", "", "status filter"): _radios(
        "In progress", "Approved", "Rejected", "Skipped", "Cancelled"
    ),
    ("reports/workflow_tasks/", "", "show filter"): _radios("Awaiting my review"),
    ("reports/aging-pages/", "", "live filter"): _radios("Yes", "No"),
    "reports/site-history/": [
        ("click", "css=tbody tr:first-child td:first-child a", "css=tbody tr:first-child td:first-child a"),
        *EXPORT,
        *APPLY,
        *gone("fill", 'textbox "Name"'),
        ("select", 'combobox "Type"', None, {"value": "Page"}),
        ("select", 'combobox "User"', None, {"value": "admin"}),
    ],
    "reports/aging-pages/": [
        *same('link "Quarry"'),
        *EXPORT,
        ("fill", 'textbox "Last published before"', None, {"value": "2030-01-01"}),
    ],
    ("users/add/ users/new/", "roles", "roles"): [("click", 'button "Add user"', 'button "Create"')],
    "groups/new/": [("click", 'button "Add group"', 'button "Create"'), *gone("check", 'checkbox "Can view"')],
    "sites/new/": same('button "Create"'),
    "snippets/home/advert/add/": same('button "Save"'),
    "snippets/home/advert/delete/2/": [
        ("click", 'link "Used 0 times"', 'link "This advert is referenced 0 times."'),
        *same('link "No, don\'t delete"'),
    ],
    "pages/5/move/": same('button "Confirm"'),
    ("pages/5/move/", "over chooser", ""): gone("click", 'button "Choose another page"'),
    "images/2/delete/": [("click", 'link "Used 0 times"', 'link "This image is referenced 0 times."')],
    "documents/delete/2/": [("click", 'link "Used 0 times"', 'link "This document is referenced 0 times."')],
    "password_reset/": same('button "Reset password"'),
}
