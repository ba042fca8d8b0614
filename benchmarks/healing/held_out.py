"""The half that is reported, in the tables that cases.py describes. It is model-labelled.

Whoever tunes the healer must not read this file, nor the lines that a run of it prints for each case. It was written
without sight of the healer or of its answers. A Wagtail widget that the tuning half has word for word is left out, and
so is a control that went while another with the same effect stayed, as either label could be argued.
"""

from cases import gone, same


def _clicks(*targets):
    return [{"click": target} for target in targets]


def _filter(name):
    return _clicks('button "Show filters"', f'button "{name}"')


def _radios(*names):
    return [("click", f'button "{name}"', f'radio "{name}"') for name in names]


def _to_do(title):
    return [{"fill": "css=#new-todo", "value": title}, {"press": "Enter"}]


TO_DOS = [*_to_do("Buy milk"), *_to_do("Walk the dog"), {"check": "checkbox", "in": 'listitem "Buy milk"'}]
LEAD_UPS = {
    "to-dos": TO_DOS,
    "active to-dos": [*TO_DOS, *_clicks('link "Active"')],
    "actions": _clicks('button "Actions"'),
    "more actions": _clicks('button "More actions"'),
    "old more actions": _clicks("css=footer .dropdown-toggle"),
    "account menu": _clicks('button "admin"'),
    "old account menu": _clicks('button "Edit your account"'),
    "settings menu": _clicks('button "Settings"'),
    "promote": _clicks('tab "Promote"'),
    "notifications": _clicks('tab "Notifications"'),
    "status": _clicks('button "Toggle status"'),
    "privacy": _clicks('button "Toggle status"', 'button "Change privacy"'),
    "collection privacy": _clicks('button "Set collection privacy. Current status: Public"'),
    "over home": [{"hover": 'link "Home"'}],
    "all ticked": [{"check": 'checkbox "Select all"'}],
    "live filter": _filter("Live"),
}

VANILLA = "/examples/vanillajs/"
REACT = "/examples/react/"
BACKBONE = "/examples/backbone/"
SEEDED = {
    ("django", "/admin/auth/user/", ""): [("click", 'link "Last name"', "Family name | Surname | Last login")],
    ("django", "/admin/auth/user/3/delete/", ""): [
        ("click", 'link "No, take me back"', "No, go back | Keep this user | No, deactivate instead")
    ],
    ("django", "/admin/auth/group/", ""): [
        ("click", 'link "Add group"', "Create group | Set up a team | Import groups")
    ],
    ("django", "/admin/auth/group/add/", ""): [("click", 'button "Save"', "Save group | Finish | Save as template")],
    ("django", "/admin/password_change/", ""): [
        ("fill", 'textbox "New password confirmation:"', "Confirm new password | Once more | New password hint")
    ],
    ("todomvc", VANILLA, "to-dos"): [
        (
            "click",
            'button "Clear completed (1)"',
            "Clear 1 completed | Tidy up | Restore completed (1)",
            {"gone": "Buy milk"},
        )
    ],
    ("todomvc", REACT, "active to-dos"): [
        ("click", 'link "All"', "All tasks | Everything | All lists", {"then": "Buy milk"})
    ],
    ("todomvc", REACT, "to-dos"): [
        (
            "click",
            'button "Clear completed (1)"',
            "Remove completed (1) | Delete finished tasks | Clear all (2)",
            {"gone": "Buy milk"},
        )
    ],
    ("todomvc", BACKBONE, "to-dos"): [
        ("click", 'link "Completed"', "Completed tasks | Done | Deleted", {"gone": "Walk the dog"})
    ],
    ("7.0", "/admin/redirects/", ""): [
        ("fill", 'textbox "Search term*"', "Search redirects | Find a path | Exclude term")
    ],
    ("7.0", "/admin/redirects/add/", ""): [
        ("fill", 'textbox "Redirect from*"', "From path | Old address | Redirect note"),
        ("uncheck", 'checkbox "Permanent"', "Permanent redirect | Use status 301 | Enabled"),
        (
            "click",
            'button "Choose a page"',
            "Select a page | Browse | Choose a document",
            {"then": 'textbox "Search term*"'},
        ),
    ],
    ("7.0", "/admin/account/", ""): [
        ("select", 'combobox "Admin theme*"', "Theme | Appearance | Editor theme", {"value": "Dark"})
    ],
    ("7.0", "/admin/account/", "notifications"): [
        (
            "uncheck",
            'checkbox "Rejected notifications"',
            "Rejection notifications | Tell me when changes are requested | Expired notifications",
        )
    ],
    ("7.0", "/admin/pages/5/edit/", "promote"): [("fill", 'textbox "Slug*"', "URL slug | Web address | Parent slug")],
    ("7.0", "/admin/pages/5/edit/", "more actions"): [
        ("click", 'button "Publish"', "Publish now | Go live | Publish later")
    ],
    ("7.0", "/admin/pages/5/", "actions"): [
        ("click", "link \"Copy page 'Orchard'\"", "Copy 'Orchard' | Duplicate | Copy link to 'Orchard'")
    ],
    ("7.0", "/admin/pages/3/", ""): [
        (
            "click",
            "button \"More options for 'Quarry'\"",
            "More actions for 'Quarry' | Manage Quarry | Sharing options for 'Quarry'",
            {"then": "link \"Move page 'Quarry'\""},
        )
    ],
    ("7.0", "/admin/pages/5/unpublish/", ""): [
        ("click", 'button "Yes, unpublish it"', "Unpublish | Take offline | Yes, archive it")
    ],
    ("4.1", "/admin/pages/5/", "settings menu"): [
        ("click", 'link "Redirects"', "URL redirects | Forwarding | Referrers")
    ],
    ("4.1", "/admin/pages/6/copy/", ""): [
        ("fill", 'textbox "New title*"', "Title of the copy | Page name | New subtitle")
    ],
    ("4.1", "/admin/reports/site-history/", ""): [
        ("select", 'combobox "User"', "By user | Who | User group", {"value": "admin"}),
        ("click", 'button "Apply filters"', "Apply | Show results | Clear filters"),
    ],
    ("4.1", "/admin/collections/", ""): [
        ("click", 'link "Quarry files"', "Quarry files (0) | Stone works | Quarry photos")
    ],
}

PRIVACY = [
    (
        "check",
        'radio "Private, accessible to logged-in users"',
        'radio "Private, accessible to any logged-in users"',
    ),
    (
        "check",
        'radio "Private, accessible with the following password"',
        'radio "Private, accessible with a shared password"',
    ),
]
EXPORT = gone("click", 'link "Download XLSX"')
APPLY = gone("click", 'button "Apply filters"')
TASK_CELL = "css=tbody td:nth-of-type({}) a"
WAGTAIL = {
    "redirects/1/delete/": same('button "Yes, delete"'),
    "collections/": same('link "Add a collection"', 'link "Orchard files"'),
    "collections/2/": [*same('button "Save"'), *gone("click", 'link "Delete collection"')],
    ("collections/2/", "", "actions"): [("click", 'link "Delete collection"', 'link "Delete"')],
    ("collections/2/", "collection privacy", "collection privacy"): PRIVACY,
    "workflows/add/": same('button "Create"'),
    "workflows/usage/1/": [("click", 'css=a[href$="/3/edit/"]', 'link "Home"', 'row "Root"')],
    "workflows/tasks/index/": [
        ("click", TASK_CELL.format(1), TASK_CELL.format(1)),
        ("click", TASK_CELL.format(3), TASK_CELL.format(3)),
        *same('link "New workflow task"'),
        *gone("click", 'link "Show disabled tasks"'),
    ],
    "reports/locked/": [*EXPORT, *APPLY, *gone("click", 'button "Yes"')],
    ("reports/locked/", "", "live filter"): _radios("Yes", "No"),
    "account/": [
        ("click", 'button "Save account details"', 'button "Save"'),
        ("path", 'tab "Notifications"', 'tab "Notifications"', {"then": 'checkbox "Approved notifications"'}),
    ],
    "users/3/delete/ users/delete/3/": same('button "Yes, delete"'),
    "snippets/": same('link "Adverts"'),
    "snippets/home/advert/history/2/": [("click", 'link "Edit this snippet"', 'link "Edit"')],
    ("pages/", "over home", ""): [
        (
            "click",
            "link \"View more options for 'Home'\"",
            "button \"More options for 'Home'\"",
            {"then": "link \"Move page 'Home'\""},
        ),
        *gone("click", "link \"Add a child page to 'Home'\""),
    ],
    ("pages/", "all ticked", "all ticked"): same('link "Unpublish selected pages"'),
    ("pages/5/", "old account menu", "account menu"): [
        ("click", 'link "Log out"', 'button "Log out"'),
        *same('link "Account"'),
    ],
    ("pages/5/", "settings menu", "settings menu"): same('link "Collections"'),
    ("pages/5/", "actions", "actions"): same("link \"Move page 'Orchard'\"", "link \"Delete page 'Orchard'\""),
    ("pages/5/edit/", "actions", "actions"): [
        ("click", 'link "Add child page"', "link \"Add a child page to 'Orchard'\""),
    ],
    ("pages/5/edit/", "old more actions", "more actions"): same(
        'button "Publish"', 'button "Submit to Moderators approval"'
    ),
    ("pages/5/edit/", "status", "status"): [
        ("click", 'button "Lock"', 'checkbox "Lock"'),
        ("path", 'button "Set schedule"', 'button "Set schedule"', {"then": 'textbox "Go live date/time"'}),
    ],
    ("pages/5/edit/", "privacy", "privacy"): [*PRIVACY, *same('button "Save"')],
    "pages/5/revisions/2/revert/": same('button "Replace current draft"'),
    "pages/5/unpublish/": same('button "Yes, unpublish it"'),
    "pages/5/delete/": same('button "Yes, delete it"'),
    "images/add/": [("click", 'button "Save"', 'button "Upload"')],
    "documents/add/": same('button "Upload"'),
}
