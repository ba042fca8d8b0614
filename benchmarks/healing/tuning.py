"""The half that the healer is tuned on, in the tables that cases.py describes. It is model-labelled."""

from cases import DJANGO_LOGIN, LOGIN, gone, same

NEW_USER = [{"click": "Add user"}]
FILLED_USER = [*NEW_USER, {"fill": "Name", "value": "Ada"}, {"fill": 'textbox "Email"', "value": "ada@example.test"}]
ASKED = [{"click": 'button "Delete Alan Turing"'}]
LEAD_UPS = {"login": LOGIN, "django login": DJANGO_LOGIN, "new": NEW_USER, "filled": FILLED_USER, "asked": ASKED}
USERS, ADD, CHANGE = "/admin/auth/user/", "/admin/auth/user/add/", "/admin/auth/user/2/change/"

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
            {"then": 'dialog "Delete Alan Turing?"'},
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
            {"then": 'button "Add user"', "gone": 'dialog "New user"'},
        ),
    ],
    ("demo", "/users", "filled"): [("click", 'button "Create"', "Create user | Send invitation | Create a copy")],
    ("demo", "/users", "asked"): [
        (
            "click",
            'button "Cancel"',
            "No, cancel | Keep them | Cancel their plan",
            {"gone": 'dialog "Delete Alan Turing?"'},
        ),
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
    ("7.0", "/admin/pages/3/", ""): [
        ("click", 'link "Quarry"', "Quarry page | The old pit | Quarry tickets"),
        ("click", 'button "Actions"', "Page actions | Tools | Recent actions", {"then": "Move"}),
        ("click", 'link "Title"', "Page title | Name | Title tag"),
    ],
    ("7.0", "/admin/pages/4/edit/", ""): [
        ("click", 'button "Toggle status"', "Show status | Info | Toggle outline", {"then": "Set schedule"}),
        ("click", 'button "More actions"', "More options | Other choices | More help", {"then": 'button "Publish"'}),
    ],
    ("7.0", "/admin/images/1/", ""): [
        ("fill", 'textbox "Description"', "Image description | What it shows | Licence description"),
        ("select", 'combobox "Collection"', "Image collection | Folder | Backup collection"),
        ("click", 'button "Save"', "Save image | Keep changes | Save a copy"),
    ],
    ("7.0", "/admin/users/edit/2/", ""): [
        ("fill", 'textbox "Last Name"', "Family name | Surname | Pet name"),
        ("click", 'tab "Roles"', "User roles | Access | Role history", {"then": 'checkbox "Editors"'}),
    ],
    ("4.1", "/admin/documents/", ""): [
        ("click", 'link "Add a document"', "Upload a document | New file | Add a folder"),
        ("fill", 'textbox "Search term"', "Search documents | Look for | Search the site"),
        ("click", 'link "Created"', "Date created | Added on | Created by"),
    ],
    ("4.1", "/admin/sites/2/", ""): [
        ("fill", 'textbox "Site name"', "Name of the site | Label | Site owner"),
        ("uncheck", 'checkbox "Is default site"', "Default site | Use as fallback | Is staging site"),
    ],
    ("4.1", "/admin/", ""): [
        ("click", 'link "Images"', "Image library | Media | Image settings"),
        ("click", 'button "Reports"', "Site reports | Insights | Report a bug", {"then": 'link "Locked Pages"'}),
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


def _ticks(*names, holder="row", old="{}"):
    return [("check", f'checkbox "{old.format(name)}"', 'checkbox "Select"', f'{holder} "{name}"') for name in names]


PLACES = ("Harbour", "Orchard", "Quarry")
SIZE = "80 pixels × 60 pixels"
TAGS = ("fill", "css=.tagit-new input", "css=.tagit-new input")
WAGTAIL = {
    "login/": [("click", 'link "Reset your password"', 'link "Forgotten password?"'), *same('button "Sign in"')],
    "": [
        ("click", 'button "Edit your account"', 'button "admin"'),
        *same('link "Harbour"'),
        *gone("click", 'button "Close"'),
    ],
    "pages/3/": [*_ticks(*PLACES), *same('link "Orchard"', 'button "Actions"', 'checkbox "Select all"')],
    "pages/4/edit/": [
        ("click", "css=footer .dropdown-toggle", 'button "More actions"'),
        *same('button "Save draft"', 'button "Toggle status"', 'button "Toggle preview"', 'link "History"'),
    ],
    "pages/4/copy/": same('button "Copy this page"'),
    "pages/4/history/": [
        ("click", 'link "Edit this page"', 'link "Edit"'),
        *gone("click", 'button "Apply filters"'),
        *gone("fill", 'textbox "Date from"', 'textbox "Date to"'),
        *gone("check", 'checkbox "Hide commenting actions"'),
    ],
    "pages/search/?q=Harbour": _ticks("Harbour"),
    "images/": [
        *_ticks(*(f"{name} view" for name in PLACES), holder="listitem", old="Select image {} " + SIZE),
        *(("click", f'link "{name} view {SIZE}"', f'link "{name} view"') for name in PLACES),
        *same('link "Add an image"'),
        *gone("select", 'combobox "Collection"'),
    ],
    "images/1/": [TAGS, *same('button "Save"'), *gone("click", 'link "Delete image"')],
    "documents/": [
        *_ticks(*(f"{name} map" for name in PLACES)),
        *same('link "Add a document"', 'link "Quarry map"'),
        *gone("select", 'combobox "Collection"'),
    ],
    "documents/edit/1/": [TAGS, *same('button "Save"'), *gone("click", 'link "Delete document"')],
    "snippets/home/advert/": same('link "Add advert"', 'link "Orchard tours"'),
    "snippets/home/advert/edit/1/": same('button "Save"'),
    "users/": [*_ticks("admin", *(f"{name} Keeper" for name in PLACES)), *same('link "Add a user"')],
    "users/2/ users/edit/2/": [*same('button "Save"'), *gone("click", 'link "Delete user"')],
    "groups/": same('link "Add a group"', 'link "Editors"'),
    "groups/1/ groups/edit/1/": [
        ("uncheck", 'checkbox "Add/edit pages you own"', "css=[value=add_page]"),
        ("uncheck", 'checkbox "Edit any page"', "css=[value=change_page]"),
        ("uncheck", 'checkbox "Publish any page"', "css=[value=publish_page]"),
        ("uncheck", 'checkbox "Lock/unlock pages you\'ve locked"', "css=[value=lock_page]"),
        ("uncheck", 'checkbox "Unlock any page"', "css=[value=unlock_page]"),
        ("check", 'checkbox "Delete pages with children"', "css=[value=bulk_delete_page]"),
        *gone("click", 'link "Delete group"'),
    ],
    "sites/": same('link "Add a site"'),
    "sites/2/ sites/edit/2/": [*same('button "Save"'), *gone("click", 'link "Delete site"')],
}
