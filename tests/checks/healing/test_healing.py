import json

import pytest

pytestmark = pytest.mark.anyio

SCRIPT = """<p role=status></p><script>
const send = async (path, said) => {
  await fetch(path, {method: "POST"});
  document.querySelector("[role=status]").textContent = said;
};
</script>"""
SAVE = """<button type=button onclick="send('/save', 'Saved')">Save</button>"""
CHECK = """\
# Why this matters.
steps:
  - open: /form
  - fill: '"Name"'  # The first field.
    value: Ada ${unique}
    timeout: 0
  - {click: button "Save", timeout: 0}
  - expect: Saved
    timeout: 0
"""


def form(label="Name", button=SAVE):
    return (
        f"<form id=profile><label>{label} <input name=name></label>{button}<button type=button>Cancel</button></form>"
    )


@pytest.fixture
def change(site, write, replay):
    """Records a check on one page, then serves another in its place."""

    async def change(before, after, check=CHECK):
        for path in ("/save", "/other"):
            site.route(f"POST {path}", {})
        site.serve(before + SCRIPT, "/form")
        write(a=check)
        assert (await replay(record=True)).verdict == "passed"
        site.serve(after + SCRIPT, "/form")
        site.received.clear()

    return change


def hint_of(report):
    return report.checks[0].failing_step.hint


async def test_a_redesign_is_suggested_then_healed_then_written_down(change, replay, project, site):
    await change(form(), form("Full name", SAVE.replace(">Save<", ">Save changes<")))
    file, lock = project / "a.check.yaml", project / "a.lock.json"
    recorded = lock.read_text()

    assert 'It may now be textbox "Full name"' in hint_of(await replay())
    assert not site.requests_to("/save")

    [healed] = (await replay(heal=True, record=True)).checks
    assert healed.verdict == "passed"
    assert [(one.line, one.before, one.after, one.updated) for one in healed.healed] == [
        (4, '"Name"', 'textbox "Full name"', False),
        (7, 'button "Save"', 'button "Save changes"', False),
    ]
    assert (file.read_text(), lock.read_text()) == (CHECK, recorded)

    assert all(one.updated for one in (await replay(update=True)).checks[0].healed)
    expected = CHECK.replace("""'"Name"'""", 'textbox "Full name"')
    assert file.read_text() == expected.replace('button "Save"', r'"button \"Save changes\""')
    assert json.loads(lock.read_text())["steps"][2]["step"]["click"] == 'button "Save changes"'
    [after] = (await replay()).checks
    assert (after.verdict, after.healed) == ("passed", [])


async def test_a_heal_counts_only_with_the_recorded_effects(change, replay, project):
    await change(form(), form(button="<button type=button>Save it</button>"))

    report = await replay(update=True)

    assert (report.verdict, report.checks[0].healed) == ("failed", [])
    assert hint_of(report) == "It did not send POST /save 200."
    assert (project / "a.check.yaml").read_text() == CHECK


@pytest.mark.parametrize(
    "button",
    [
        SAVE.replace(">Save<", ">Save it<").replace("/save", "/other"),
        "<button formmethod=post formaction=/other>Save it</button>",
    ],
)
async def test_a_write_that_was_not_recorded_never_reaches_the_server(change, replay, site, button):
    await change(form(), form(button=button))

    report = await replay(heal=True)

    assert "tried to send POST /other" in hint_of(report)
    assert not site.requests_to("/other")


def opener(label, heading, field):
    panel = f"<h2>{heading}</h2><input aria-label={field}><button>Save</button><button>Close</button>"
    return f"<button onclick='nextElementSibling.hidden = false'>{label}</button><div hidden>{panel}</div>"


async def test_a_click_that_only_changes_the_page_is_held_to_what_it_brought_up(change, replay, site):
    check = 'steps:\n- open: /form\n- {click: button "Add user", timeout: 0}\n- expect: button "Save"\n'
    await change(opener("Add user", "New user", "Email"), opener("Add user group", "Teams", "Title"), check)
    assert hint_of(await replay(heal=True)) == 'It did not show "New user".'

    site.serve(opener("Add a member", "New member", "E-mail") + SCRIPT, "/form")
    assert (await replay(heal=True)).verdict == "passed"


async def test_a_link_that_became_a_button_must_keep_its_query(change, replay, site):
    def button(query):
        return f"""<button onclick="location = '/list?{query}'">All open orders</button>"""

    site.serve("<h1>Orders</h1>", "/list")
    check = 'steps:\n- open: /form\n- {click: link "Open orders", timeout: 0}\n- expect: heading "Orders"\n'
    await change("<a href='/list?state=open'>Open orders</a>", button("state=open&owner=any"), check)
    assert hint_of(await replay(heal=True)) == "It did not go to /list?state=open."

    site.serve(button("state=open"), "/form")
    assert (await replay(heal=True)).verdict == "passed"


async def test_what_stood_beside_a_removed_button_is_not_pressed(change, replay, site):
    twin = SAVE.replace(">Save<", ">Save settings<")
    await change(form(button=SAVE + twin), form(button=twin))

    report = await replay(heal=True)

    assert "it was there, beside the target" in hint_of(report)
    assert not site.requests_to("/save")


async def test_a_target_that_got_a_twin_is_told_from_it_by_its_form(change, replay, site):
    twin = f"<form id=letter><input name=email>{SAVE.replace('/save', '/other')}</form>"
    await change(form(), twin + form())

    [result] = (await replay(heal=True)).checks

    assert (result.verdict, len(result.healed)) == ("passed", 1)
    assert (len(site.requests_to("/save")), site.requests_to("/other")) == (1, [])


async def test_an_expectation_is_never_healed(change, replay):
    check = 'steps:\n- open: /form\n- {expect: button "Save", timeout: 0}\n'
    await change(form(), form(button=SAVE.replace(">Save<", ">Save changes<")), check)

    [result] = (await replay(heal=True)).checks

    assert (result.verdict, result.healed) == ("failed", [])


async def test_a_heal_stays_in_its_row(change, replay, site):
    def table(label, *names):
        button = SAVE.replace(">Save<", f">{label}<")
        return "<table>" + "".join(f"<tr><td>{name}<td>Member<td>{button}" for name in names) + "</table>"

    check = 'steps:\n- open: /form\n- {click: button "Invite", in: row "Ada", timeout: 0}\n- expect: Saved\n'
    await change(table("Invite", "Grace", "Ada"), table("Invite user", "Grace", "Alan"), check)
    assert "it is in another row" in hint_of(await replay(heal=True))
    assert not site.requests_to("/save")

    site.serve(table("Invite user", "Ada", "Grace", "Alan") + SCRIPT, "/form")
    assert (await replay(heal=True)).checks[0].healed[0].after == 'button "Invite user" in row "Ada"'


async def test_a_heal_keeps_an_in_that_still_works(change, replay):
    def rows(label):
        button = SAVE.replace(">Save<", f">{label}<")
        return "<ul>" + "".join(f"<li><b>{name}</b> owes 30 EUR {button}" for name in ("Ada", "Bob")) + "</ul>"

    check = 'steps:\n- open: /form\n- {click: button "Remind", in: listitem "Bob", timeout: 0}\n- expect: Saved\n'
    await change(rows("Remind"), rows("Remind them"), check)

    assert (await replay(heal=True)).checks[0].healed[0].after == 'button "Remind them" in listitem "Bob"'


async def test_an_update_serves_the_later_viewports_too(change, replay):
    await change(form(), form("Full name"), f"viewport: [800x600, 400x600]\n{CHECK}")

    first, second = (await replay(update=True)).checks

    assert (first.healed[0].updated, second.verdict, second.healed) == (True, "passed", [])


async def test_a_target_that_is_only_hidden_is_not_healed_but_a_namesake_elsewhere_is_no_bar(change, replay, site):
    renamed = SAVE.replace(">Save<", ">Save changes<")
    await change(form(), form(button=f"{renamed}<span hidden>{SAVE}</span>"))
    assert "still there, but hidden" in hint_of(await replay(heal=True))

    site.serve(f"{form(button=renamed)}<dialog><form><input name=other>{SAVE}</form></dialog>{SCRIPT}", "/form")
    assert (await replay(heal=True)).verdict == "passed"


async def test_a_button_of_a_repeated_form_is_known_by_the_fields_of_its_part(change, replay):
    def parts(label, id, heading=""):
        part = "<div>{heading}<button type=button id={id}{n} onclick=\"send('/save', 'Moved {n}')\">{label}</button>"
        part += "<input name=stop-{n}-town aria-label=Town></div>"
        return f"<form>{''.join(part.format(n=n, id=id, label=label, heading=heading) for n in range(3))}</form>"

    check = 'steps:\n- open: /form\n- {click: "css=#up1", timeout: 0}\n- expect: Moved 1\n'
    await change(parts("Earlier", "up"), parts("Earlier", "x", "<h3>Stop</h3>"), check)

    assert (await replay(heal=True)).verdict == "passed"


async def test_an_update_leaves_the_steps_that_were_not_healed(change, replay, project):
    check = CHECK.replace("""'"Name"'""", "Name")
    await change(form(), form(button=SAVE.replace(">Save<", ">Save changes<")), check)

    assert (await replay(update=True)).verdict == "passed"
    assert (project / "a.check.yaml").read_text() == check.replace('button "Save"', r'"button \"Save changes\""')


@pytest.mark.parametrize(("first", "verdict"), [("- click: Save\n", "passed"), ("", "failed")])
async def test_a_link_in_a_row_may_have_a_new_id_once_the_check_has_written(change, replay, site, first, verdict):
    def page(label, id):
        site.serve("<h1>Editor</h1>", f"/users/{id}/edit")
        rows = (f"<tr><td>{name}<td><a href=/users/{n}/edit>{label}</a>" for name, n in (("Bo", 1), ("Ada", id)))
        return f"{form()}<table>{''.join(rows)}</table>"

    check = f'- open: /form\n{first}- {{click: link "Edit", in: row "Ada", timeout: 0}}\n- expect: Editor\n'
    await change(page("Edit", 7), page("Edit user", 8), check)

    assert (await replay(heal=True)).verdict == verdict
