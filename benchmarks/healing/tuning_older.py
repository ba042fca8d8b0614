"""Real changes from Wagtail 2.16 to 4.1, for the half that the healer is tuned on. It is model-labelled.

The tables are those that cases.py describes.
"""

from cases import gone, same

UPGRADE = "wagtail-older"


def _clicks(*targets):
    return [{"click": target} for target in targets]


def _tab(name, then):
    return ("click", f'link "{name}"', f'tab "{name}"', {"then": then})


def _field(verb, name, **options):
    """A field, by the name that it has in its form."""
    return (verb, f"css=#id_{name}", f"css=#id_{name}", options)


def _in_block(number, title):
    return f"css=[data-streamfield-stream-container] > :nth-child({2 * number}) button[title='{title}']"


TEXT = "css=.public-DraftEditor-content"
ARROW = "css=footer .dropdown-toggle"
FIRST_PLUS = "css=[data-streamfield-stream-container] > :first-child .c-sf-add-button"
SELECTED = [{"fill": TEXT, "value": "plum"}, {"press": "Control+a"}]
LEAD_UPS = {
    "old explorer": _clicks('link "Pages"'),
    "explorer": _clicks('button "Pages"'),
    "old more": _clicks("link \"View more options for 'Home'\""),
    "actions": _clicks('button "Actions"'),
    "status": _clicks('button "Toggle status"'),
    "breadcrumbs": _clicks('button "Toggle breadcrumbs"'),
    "old privacy": _clicks('button "Set page privacy. Current status: Public"'),
    "privacy": _clicks('button "Toggle status"', 'button "Change privacy"'),
    "old settings": _clicks('tab "Settings"'),
    "promote": _clicks('tab "Promote"'),
    "footer menu": _clicks(ARROW),
    "old comments": _clicks("css=.comment-notifications-toggle-button"),
    "comments": _clicks('button "Toggle comments"'),
    "selected text": SELECTED,
    "block menu": _clicks(TEXT, 'button "Insert a block"'),
    "external link": [*SELECTED, *_clicks('button "Link Ctrl + K"', 'link "External link"')],
    "new block": _clicks(FIRST_PLUS),
    "image chooser": _clicks('button "Choose an image"'),
    "document chooser": _clicks('button "Choose a document"'),
    "ticked snippet": [{"check": "checkbox", "in": 'row "Orchard tours"'}],
}
SEEDED = {}

HOME, HARBOUR, EVENT, FORM = "pages/3/", "pages/4/edit/", "pages/7/edit/", "pages/8/edit/"
LIVE = 'link "Visible to all. Visit the live page"'
MOVE = "link \"Move page '{}'\""
WAGTAIL = {
    "login/": same('button "Sign in"'),
    "": [("click", 'link "Pages"', 'button "Pages"', {"then": "link \"Edit 'Regatta'\""}), *same('link "Orchard"')],
    ("", "old explorer", "explorer"): [
        ("click", 'link "Pages"', 'link "Pages"', {"in": 'navigation "Page explorer"'}),
        *same("link \"Edit 'Regatta'\""),
    ],
    "pages/": [
        ("click", "link \"View more options for 'Root'\"", 'button "Actions"'),
        *gone("click", "link \"Add a child page to 'Root'\""),
    ],
    HOME: [
        ("click", "link \"View more options for 'Home'\"", 'button "Actions"', {"then": MOVE.format("Home")}),
        ("click", "link \"View live version of 'Home'\"", LIVE),
        *same('link "Updated"'),
        *gone("click", "link \"Edit 'Home'\"", 'button "Set page privacy. Current status: Public"', 'link "Root"'),
    ],
    (HOME, "", "actions"): [
        ("click", "link \"Add a child page to 'Home'\"", 'link "Add child page"'),
        ("click", 'link "Home"', "link \"Edit 'Home'\"", {"in": 'row "Privacy Public"'}),
    ],
    (HOME, "", "status"): [
        (
            "click",
            'button "Set page privacy. Current status: Public"',
            'button "Change privacy"',
            {"then": 'radio "Public"'},
        )
    ],
    (HOME, "", "breadcrumbs"): same('link "Root"'),
    (HOME, "old more", "actions"): [
        *same("link \"Copy page 'Home'\""),
        *gone("click", "link \"View page history for 'Home'\""),
    ],
    (HOME, "old more", "status"): [("click", "link \"View page history for 'Home'\"", 'link "View history"')],
    (HOME, "old privacy", "privacy"): [
        ("click", 'button "Close"', 'button "Close dialog"', {"gone": 'radio "Public"'}),
        *same('button "Save"'),
    ],
    "pages/search/?q=Harbour": [_field("fill", "q"), *gone("click", 'link "Page (1)"')],
    "pages/4/copy/": [*gone("click", 'link "Edit this page"')],
    "pages/4/history/": [_field("fill", "timestamp_0", value="2020-01-01")],
    HARBOUR: [
        ("click", 'link "Secondary actions menu"', 'button "Actions"', {"then": MOVE.format("Harbour")}),
        ("click", 'link "Live"', LIVE),
        _tab("Promote", 'textbox "Slug*"'),
        ("click", 'checkbox "Show comments"', 'button "Toggle comments"'),
        _field("fill", "title"),
        ("fill", TEXT, TEXT),
        *same('link "History"'),
        *gone("click", 'tab "Settings"', 'link "Home"', 'button "Bold Ctrl + B"', 'button "Undo Ctrl + Z"'),
    ],
    (HARBOUR, "promote", "promote"): [_field("fill", "slug")],
    (HARBOUR, "old settings", ""): [
        *gone("click", 'button "Set page privacy"'),
        ("fill", 'textbox "Expiry date/time:"', None, {"value": "2040-01-01 12:00"}),
    ],
    (HARBOUR, "old settings", "status"): [
        ("click", 'button "Set page privacy"', 'button "Change privacy"', {"then": 'radio "Public"'})
    ],
    (HARBOUR, "footer menu", "footer menu"): gone("click", 'link "Delete"', 'button "Apply editor lock"'),
    (HARBOUR, "footer menu", "actions"): [("click", 'link "Delete"', "link \"Delete page 'Harbour'\"")],
    (HARBOUR, "footer menu", "status"): [("click", 'button "Apply editor lock"', 'button "Lock"')],
    (HARBOUR, "old comments", "comments"): [
        ("path", "css=.comment-notifications-toggle label", "css=label:has(#id_comment_notifications)")
    ],
    (HARBOUR, "old comments", ""): gone("uncheck", 'checkbox "Comment notifications"'),
    (HARBOUR, "selected text", "selected text"): [*gone("click", 'button "Line break ⇧ + ↵"', 'button "Image"')],
    (HARBOUR, "", "block menu"): [
        ("click", 'button "Heading 3 ###"', 'option "Heading 3"', {"then": "css=.Draftail-block--header-three"}),
        ("click", 'button "Horizontal line - - -"', 'option "― Horizontal line"'),
        ("click", 'button "Image"', 'option "Image"', {"then": 'tab "Upload"'}),
    ],
    (HARBOUR, "external link", "external link"): [
        _field("fill", "external-link-chooser-url", value="https://example.test/")
    ],
    EVENT: [
        ("click", _in_block(1, "Move down"), _in_block(1, "Move down")),
        ("click", _in_block(1, "Duplicate"), _in_block(1, "Duplicate"), {"then": "css=#story-2-value"}),
        ("click", _in_block(2, "Delete"), _in_block(2, "Delete"), {"gone": "css=#story-1-value"}),
        ("click", FIRST_PLUS, FIRST_PLUS, {"then": 'button "Quote"'}),
        ("click", "css=#speakers-0-move-down", 'button "Move down"', 'region "Speaker 1"'),
        ("click", "css=#speakers-1-move-up", 'button "Move up"', 'region "Speaker 2"'),
        _field("click", "speakers-1-DELETE-button"),
    ],
    (EVENT, "new block", "new block"): same('button "Quote"'),
    (EVENT, "image chooser", "image chooser"): same('link "Orchard view Orchard view"'),
    (EVENT, "document chooser", "document chooser"): [_tab("Upload", "css=#id_document-chooser-upload-title")],
    FORM: [_field("select", "form_fields-0-field_type", value="Email")],
    "forms/submissions/8/": [
        ("click", 'button "Filter"', 'button "Apply filters"'),
        ("click", "css=.dropdown-toggle", "css=.dropdown-toggle", {"then": 'link "Download CSV"'}),
    ],
    "images/1/": [("fill", "css=.tagit-new input", "css=.tagit-new input")],
    "documents/edit/1/": [_field("select", "collection")],
    "snippets/": same('link "Adverts"'),
    "snippets/home/advert/": [
        ("check", 'checkbox "Select all adverts"', 'checkbox "Select all"'),
        ("check", 'checkbox "Select Harbour tours"', "checkbox", 'row "Harbour tours"'),
        ("check", 'checkbox "Select Orchard tours"', "checkbox", 'row "Orchard tours"'),
    ],
    ("snippets/home/advert/", "ticked snippet", "ticked snippet"): [
        ("click", 'link "Delete adverts"', 'link "Delete selected snippets"')
    ],
    "snippets/home/advert/edit/1/": [("click", ARROW, ARROW, {"then": 'link "Delete"'})],
    "bulk/wagtailcore/page/move/?id=4": gone("click", 'button "Choose another page"'),
    "bulk/auth/user/assign_role/?id=2": [_field("select", "role", value="Editors")],
    "account/": [
        _tab("Notifications", 'checkbox "Approved notifications"'),
        *same('button "Save account details"'),
    ],
    "users/2/": [_tab("Roles", 'checkbox "Editors"')],
    "groups/1/": [_field("click", "page_permissions-ADD", then="css=#id_page_permissions-1-DELETE-button")],
    "sites/2/": [_field("fill", "port", value="8080"), *gone("click", 'button "Choose a different root page"')],
    "searchpicks/1/": [_field("click", "editors_picks-ADD", then="css=#id_editors_picks-1-description")],
    "workflows/edit/1/": [
        ("click", 'button "Add"', 'button "Add task"', {"then": 'button "Choose a task"'}),
        _field("click", "pages-ADD"),
        _field("click", "workflow_tasks-0-DELETE-button"),
    ],
    "reports/workflow/": [_field("fill", "created_at_0", value="2020-01-01")],
    "reports/locked/": [_field("fill", "locked_at_0", value="2020-01-01")],
}
