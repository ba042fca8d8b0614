"""The half that is reported, in the tables that cases.py describes. It is model-labelled.

Whoever tunes the healer must not read this file, nor the lines that a run of it prints for each case. It was written
without sight of the healer or of its answers. No target is on a page where the tuning half has it, though some Wagtail
widgets are in both halves, on different pages. A control that went while another with the same effect stayed is left
out, as either label could be argued.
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


def _choose(button, choice):
    return _clicks(f'button "{button}"', f'link "{choice}"')


def _over(field):
    return {"hover": f"css=#id_{field}-chooser .chosen"}


def _insert(place):
    """The button that adds a block, in 4.1 and in 7.0."""
    path = "css=#panel-child-content-story-content > div > div > div:nth-of-type({}) > div > div > div:nth-of-type({})"
    return [f"{path.format(holder, place)} > button" for holder in (2, 3)]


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
    "old block menu": _clicks(_insert(5)[0]),
    "block menu": _clicks(_insert(5)[1]),
    "image": _choose("Choose an image", "Orchard view*"),
    "document": _choose("Choose a document", "Orchard map"),
    "advert": _choose("Choose advert", "Orchard tours"),
    "image upload": _clicks('button "Choose an image"', 'tab "Upload"'),
    "document chooser": _clicks('button "Choose a document"'),
    "advert chooser": _clicks('button "Choose advert"'),
    "over image": [*_choose("Choose an image", "Orchard view*"), _over("poster")],
    "over document": [*_choose("Choose a document", "Orchard map"), _over("programme")],
    "over advert": [*_choose("Choose advert", "Orchard tours"), _over("sponsor")],
    "over destination": [_over("chooser")],
    "popular terms": _clicks('button "Choose from popular search terms"'),
    "ticked submission": [{"check": "css=tbody tr:first-child input"}],
}

VANILLA = "/examples/vanillajs/"
REACT = "/examples/react/"
BACKBONE = "/examples/backbone/"
ANGULAR = "/examples/angularjs/"
KNOCKOUT = "/examples/knockoutjs/"
SEEDED = {
    ("django", "/admin/auth/user/", ""): [("click", 'link "Last name"', "Family name | Surname | Last login")],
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
    ("4.1", "/admin/collections/", ""): [
        ("click", 'link "Quarry files"', "Quarry files (0) | Stone works | Quarry photos")
    ],
    ("demo", "/profile", ""): [("click", 'button "Log out"', "Log off | End session | Log out other devices")],
    ("django", "/admin/auth/", ""): [
        ("click", 'link "Add"', "Add one | New | Add from template", {"in": 'row "Groups"'})
    ],
    ("django", "/admin/auth/user/3/delete/", ""): [
        ("click", 'link "No, take me back"', "No, go back | Keep this user | No, deactivate instead"),
    ],
    ("django", "/admin/auth/user/3/change/", ""): [
        ("fill", 'textbox "Username:"', "Account username | Sign-in ID | Former username"),
    ],
    ("django", "/admin/auth/user/3/password/", ""): [
        ("fill", 'textbox "Password confirmation:"', "Repeat password | Same again | Password (temporary)"),
    ],
    ("django", "/admin/auth/user/?q=grace", ""): [("click", 'link "grace"', "grace (user) | Open profile | grace.h")],
    ("todomvc", ANGULAR, "to-dos"): [
        ("click", 'link "Active"', "Active tasks | Open | Active lists", {"gone": "Buy milk"}),
    ],
    ("todomvc", KNOCKOUT, ""): [
        (
            "fill",
            'textbox "What needs to be done?"',
            "What needs to get done? | Type a task | What needs to be bought?",
        ),
    ],
    ("7.0", "/admin/pages/7/edit/", ""): [
        ("click", 'button "Add speaker"', "Add another speaker | New presenter | Add sponsor", {"then": "Speaker 3"}),
        (
            "click",
            'button "Choose an image"',
            "Select an image | Open the library | Choose a video",
            {"then": 'tab "Upload"'},
        ),
    ],
    ("7.0", "/admin/pages/7/edit/", "document chooser"): [
        ("click", 'link "Harbour map"', "Harbour map (TXT) | Mooring plan | Harbour rules", {"gone": 'tab "Upload"'}),
    ],
    ("7.0", "/admin/pages/8/edit/", ""): [
        ("select", 'combobox "Field type*"', "Type of field | Answer format | Field width", {"value": "Email"}),
        ("uncheck", 'checkbox "Required"', "Required field | Must be answered | Read-only"),
    ],
    ("7.0", "/admin/searchpicks/1/", ""): [
        ("fill", 'textbox "Description"', "Result description | Teaser | Internal description"),
    ],
    ("7.0", "/admin/bulk/wagtailcore/page/publish/?id=4&id=5", ""): [
        ("click", 'button "Yes, publish"', "Yes, publish them | Make live | Yes, schedule"),
    ],
    ("7.0", "/admin/forms/", ""): [("click", 'link "Enquiries"', "Enquiries form | Contact us | Enquiries archive")],
    ("4.1", "/admin/pages/add/home/homepage/3/", ""): [
        ("fill", 'textbox "Title*"', "Page title | Headline | Short title"),
    ],
    ("4.1", "/admin/pages/8/edit/", ""): [
        ("click", 'button "Save draft"', "Save as draft | Keep for later | Discard draft"),
        ("fill", 'textbox "Help text"', "Help text for visitors | Hint | Error text"),
    ],
    ("4.1", "/admin/workflows/tasks/add/wagtailcore/groupapprovaltask/", ""): [
        ("check", 'checkbox "Moderators"', "Site moderators | Reviewers | Comment moderators"),
    ],
    ("4.1", "/admin/bulk/auth/user/assign_role/?id=2&id=3", ""): [
        ("select", r'combobox "Role\*"', "New role | Group | Role to remove", {"value": "Editors"}),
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
    ("pages/5/edit/", "privacy", "privacy"): PRIVACY,
    "pages/5/revisions/2/revert/": same('button "Replace current draft"'),
    "pages/5/unpublish/": same('button "Yes, unpublish it"'),
    "pages/5/delete/": same('button "Yes, delete it"'),
    "images/add/": [("click", 'button "Save"', 'button "Upload"')],
    "documents/add/": same('button "Upload"'),
    "pages/6/workflow_history/": [("click", 'link "Edit page"', 'link "Edit"')],
    "pages/usage/home/homepage/": [*same('link "Orchard"'), *gone("click", "link \"Explore child pages of 'Home'\"")],
    ("bulk/wagtailcore/page/move/?id=4&id=5", "over destination", ""): [
        ("click", 'button "Choose another page"', 'button "Choose a page"', {"then": 'textbox "Search term*"'}),
    ],
    "groups/2/users/ users/?group=2": [("fill", 'textbox "Search term*"', 'textbox "Search term"')],
    "pages/7/edit/": [
        *(("click", *_insert(place), {"then": 'option "Quote"'}) for place in (1, 3, 5)),
        ("path", 'button "Choose a document"', 'button "Choose a document"', {"then": 'link "Orchard map"'}),
    ],
    ("pages/7/edit/", "old block menu", "block menu"): [
        ("click", 'button "Heading"', 'option "Heading"', {"then": "css=input#story-2-value"}),
        ("click", 'button "Quote"', 'option "Quote"', {"then": "css=textarea#story-2-value"}),
    ],
    ("pages/7/edit/", "image upload", "image upload"): [("fill", "css=.tagit-new input", "css=.tagit-new input")],
    ("pages/7/edit/", "over image", "image"): gone(
        "click", 'button "Change image"', 'link "Edit this image"', 'button "Clear choice"'
    ),
    ("pages/7/edit/", "over document", "document"): gone(
        "click", 'button "Choose another document"', 'link "Edit this document"'
    ),
    ("pages/7/edit/", "over advert", "advert"): gone(
        "click", 'button "Choose another advert"', 'link "Edit this advert"'
    ),
    "pages/8/edit/": same('checkbox "Required"'),
    "forms/": same('link "Enquiries"'),
    "forms/submissions/8/": [
        *same('link "Submission date"'),
        *EXPORT,
        *APPLY,
        *(("fill", f'textbox "Date {end}"', None, {"value": "2030-01-01"}) for end in ("from", "to")),
    ],
    ("forms/submissions/8/", "ticked submission", "ticked submission"): same('button "Delete selected submissions"'),
    "searchpicks/": [
        *same('link "Add new promoted result"', 'link "boats"'),
        ("fill", 'textbox "Search term*"', 'textbox "Search term"'),
        ("click", 'link "Order by search term reverse alphabetically"', 'link "Search term(s)"'),
        ("click", 'link "Order by views (lowest first)"', 'link "Views"'),
    ],
    "searchpicks/add/": [
        (
            "click",
            'button "Add recommended page"',
            'button "Add a recommended result"',
            {"then": 'button "Choose a page"'},
        ),
        ("click", 'button "Save"', 'button "Create"'),
    ],
    ("searchpicks/add/", "popular terms", "popular terms"): [
        ("fill", "css=.modal #id_q", "css=.modal #id_q"),
    ],
    "searchpicks/1/": [
        (
            "click",
            'button "Add recommended page"',
            'button "Add a recommended result"',
            {"then": 'button "Choose a page"'},
        ),
        *same('button "Save"'),
        *gone("click", 'link "Delete"'),
    ],
    ("pages/7/edit/", "document chooser", "document chooser"): [
        ("path", 'link "Orchard map"', 'link "Orchard map"', {"gone": 'tab "Upload"'})
    ],
    ("pages/7/edit/", "advert chooser", "advert chooser"): [
        ("path", 'link "Quarry tours"', 'link "Quarry tours"', {"gone": 'link "Harbour tours"'}),
    ],
    "bulk/wagtailcore/page/delete/?id=4&id=5": same('button "Yes, delete"'),
}
