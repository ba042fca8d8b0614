from dataclasses import replace

import pytest

from pagewitness.checks.format.loader import Loader
from pagewitness.checks.format.lock import Effects
from pagewitness.checks.healing.choice import choose
from pagewitness.checks.healing.effects import Signal, Standing, difference
from pagewitness.checks.healing.rewrite import StepRewrite, rewrite
from pagewitness.checks.healing.traits import Traits
from pagewitness.core.errors import Refused

NAMED, RENAMED = Standing(is_known=True), Standing()


def control(name, **own):
    shared = {"role": "button", "tag": "button", "attributes": {"id": "go"}, "position": (10, 10, 80, 30)}
    return Traits(name=name, **{**shared, **own})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Save", "Save changes"),
        ("Log in", "Sign in"),
        ("Create", "Save"),
        ("Cancel", "No, cancel"),
        ("Inbox (2)", "Inbox (3)"),
        ("Export CSV", "Export as CSV"),
        ("Show counts", "Show filter counts"),
        ("Add block", "Add a text block"),
        ("Cancel", "Cancel deletion"),
        ("保存", "保存更改"),
    ],
)
def test_a_reworded_control_is_chosen(before, after):
    assert choose(control(before), [control("Help", attributes={}), control(after)]).doubt == ""


@pytest.mark.parametrize(
    ("before", "after", "doubt"),
    [
        ("Save", "Cancel", "another action"),
        ("Log in", "Log out", "opposite"),
        ("Cancel", "Yes, cancel", "another action"),
        ("Save", "Save and publish", "another action"),
        ("Follow", "Unfollow", "opposite"),
        ("Save", "Don't save", "another action"),
        ("Cancel", "Don't save", "destructive"),
        ("Save", "Save without notifying", '"without"'),
        ("Save", "Save draft", '"draft"'),
        ("Save", "Save as copy", '"as"'),
        ("Add user", "Add and block", "destructive"),
        ("Show", "Show and purge", "destructive"),
        ("Import users", "Users", "not the action"),
        ("Page 2", "Page 3", "another number"),
        ("Keep user", "Delete user", "destructive"),
        ("Search history", "Clear search history", "destructive"),
        ("Selection", "Remove selection", "destructive"),
        ("Delete", "Remove", "a person must confirm"),
        ("保存", "删除", "destructive"),
    ],
)
def test_an_opposite_or_destructive_control_is_not_even_in_the_same_place(before, after, doubt):
    own = {"attributes": {}} if doubt == "not the action" else {}

    assert doubt in choose(control(before, **own), [control(after, **own)], Signal.EFFECTS).doubt


@pytest.mark.parametrize(("href", "doubt"), [("/uses?explain_delete=1", False), ("/uses?action=delete", True)])
def test_an_address_is_destructive_by_what_it_asks_for(href, doubt):
    old, new = (control(name, role="link", attributes={"href": href}) for name in ("Uses", "Its uses"))

    assert bool(choose(old, [new]).doubt) is doubt


@pytest.mark.parametrize(
    ("before", "after", "own"),
    [
        ("Enable sync", "Disable sync", {"role": "link", "attributes": {"href": "/toggle"}}),
        ("Turn sync on", "Turn sync off", {"role": "checkbox", "attributes": {"name": "sync"}, "key": "sync"}),
        *(
            ("Newsletter", after, {"role": "checkbox", "attributes": {"name": "news"}, "key": "news"})
            for after in ("No newsletter", "Stop newsletter", "Opt out of newsletter")
        ),
    ],
)
def test_a_control_that_was_turned_round_is_not_chosen_for_its_address_or_field(before, after, own):
    assert "opposite" in choose(control(before, **own), [control(after, **own)], Signal.ADDRESS).doubt


def test_a_button_may_become_a_radio_of_the_same_name_only():
    same, other = (control(name, role="radio", tag="input") for name in ("Approved", "Approved today"))

    assert choose(control("Approved"), [same]).doubt == ""
    assert "another kind" in choose(control("Approved"), [other]).doubt


@pytest.mark.parametrize(
    ("after", "proof", "doubt"),
    [
        ("Send invitation", Signal.EFFECTS, ""),
        ("Send invitation", Signal.NONE, "another action"),
        ("Publish", Signal.EFFECTS, "another action"),
        ("Cancel", Signal.EFFECTS, "another action"),
        ("Create and send", Signal.EFFECTS, "another action"),
    ],
)
def test_one_everyday_verb_may_replace_another_when_a_mistake_would_show(after, proof, doubt):
    place = {"attributes": {}, "between": ["Role", "Help"]}
    said = choose(control("Create", **place), [control(after, **place)], proof).doubt

    assert doubt in said if doubt else not said


def field(label, **attributes):
    return control(
        label, role="textbox", tag="input", attributes=attributes, title="New user", between=["Back", "Save"]
    )


@pytest.mark.parametrize(
    ("before", "after", "is_healed"),
    [
        (field("Name"), field("Full name"), True),
        (field("Name"), field("Name of the user"), True),
        (field("Name"), field("Company name"), False),
        (field("Name"), field("Who"), False),
        (field("Name", name="name"), field("Who", name="name"), True),
        (field("Name", id="name"), field("Full name", id="f-k3x9qa"), True),
        (field("Phone", id="phone"), field("Mobile", id="mobile"), False),
        (field("Phone", name="phone"), field("Mobile", name="mobile"), False),
        (field("Role", name="rows-0-role_type"), field("User role", name="rows-0-role"), True),
        (field("Role", name="rows-0-role_type"), field("User role", name="rows-1-role_type"), False),
    ],
)
def test_a_field_needs_more_than_its_place_since_a_mistake_would_not_show(before, after, is_healed):
    assert (choose(before, [after]).doubt == "") is is_healed


@pytest.mark.parametrize(
    ("before", "after", "is_healed"),
    [
        ("/users/add/", "/users/new/", True),
        ("/users/7/", "/users/edit/7/?next=/", True),
        ("/users/7/", "/users/8/", False),
        ("/users/7/view", "/users/7/edit", False),
        ("/users/add/", "/groups/add/", False),
        ("/users/?role=admin", "/users/?role=guest", False),
    ],
)
def test_a_reworded_link_may_have_a_new_route_and_not_another_destination(before, after, is_healed):
    old, new = (
        control(name, role="link", attributes={"href": href})
        for name, href in (("Team", before), ("Whole team", after))
    )

    assert (choose(old, [new], Signal.EFFECTS).doubt == "") is is_healed


@pytest.mark.parametrize(
    ("name", "query", "is_healed"),
    [("The team", "compact=1", True), ("Former team", "left=1", False), ("Team guests", "role=guest", False)],
)
def test_a_link_may_gain_a_query_that_is_no_filter(name, query, is_healed):
    old = control("View team", role="link", attributes={"href": "/team"}, neighbours=["Guests"])
    new = control(name, role="link", attributes={"href": f"/team?{query}"})

    assert (choose(old, [new], Signal.ADDRESS).doubt == "") is is_healed


@pytest.mark.parametrize(("after", "is_healed"), [("Send me reminders", True), ("Skip reminders", False)])
def test_a_tick_box_that_sends_the_same_may_be_reworded_and_not_turned_round(after, is_healed):
    own = {"role": "checkbox", "attributes": {"name": "remind"}, "key": "remind"}

    assert (choose(control("Allow reminders", **own), [control(after, **own)]).doubt == "") is is_healed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Reply", "Reply all"),
        ("Send test email", "Send email"),
        ("Preview post", "Send post"),
        ("Upgrade", "Downgrade"),
    ],
)
def test_opening_the_same_dialog_does_not_make_two_actions_one(before, after):
    assert choose(control(before), [control(after)], Signal.PANEL).doubt


@pytest.mark.parametrize(("before", "after"), [("Save draft", "Publish"), ("Save", "Save draft")])
def test_submit_inputs_that_share_a_name_go_by_their_labels(before, after):
    own = {"tag": "input", "attributes": {"name": "commit"}, "key": "commit"}

    assert choose(control(before, **own), [control(after, **own)], Signal.EFFECTS).doubt


def test_a_link_that_sends_a_delete_is_destructive():
    old = control("Team", role="link", attributes={"href": "/teams/7"})
    new = control("Disband team", role="link", attributes={"href": "/teams/7", "data-turbo-method": "delete"})

    assert "destructive" in choose(old, [new], Signal.ADDRESS).doubt


def test_a_row_that_only_laid_the_page_out_may_go_and_one_that_told_twins_apart_may_not():
    own = {"attributes": {}, "row": ["Ada"]}
    moved = [control("Edit", attributes={})]

    assert choose(control("Edit", **own), moved).doubt == ""
    assert "not in its row" in choose(control("Edit", others=[("Edit", "")], **own), moved).doubt


def test_a_control_of_another_form_is_not_chosen():
    before = control("Send", form="login", fields=["user", "password"])

    assert "same form" in choose(before, [control("Send it", form="letter", fields=["email"])]).doubt


def test_a_malformed_fingerprint_is_left_out():
    assert Traits.of({"role": "link", "name": "A", "fingerprint": {"row": 7}}) == Traits(role="link", name="A")


@pytest.mark.parametrize(
    ("seen", "said"),
    [
        ({"requests": ["POST /a 200", "GET /new 200"]}, ""),
        ({"requests": ["POST /a 200", "DELETE /b 200"]}, "it sent DELETE /b 200, which the recorded step did not"),
        ({"url": "/away"}, "it went to /away, and the recorded step stayed on the page"),
        ({"messages": ["Draft kept"]}, 'the page did not say "Published"'),
        ({"refused": ["POST /b"]}, "it sent POST /b, which failed"),
        ({"dialog": "confirm"}, "it opened a confirm dialog"),
    ],
)
def test_effects_must_agree(seen, said):
    recorded = Effects(requests=["POST /a 200", "GET /old 200"], messages=["Published"])

    assert difference(recorded, recorded.model_copy(update=seen), RENAMED) == said


def test_only_an_element_that_has_kept_its_name_may_have_new_routes():
    recorded = Effects(url="/users/", requests=["POST /users/*/ 302"], messages=["User Ada was saved"])
    moved = Effects(url="/users/", requests=["POST /users/edit/*/ 302"], messages=["User Ada saved"])

    assert difference(recorded, moved, NAMED) == ""
    assert "did not send" in difference(recorded, moved, RENAMED)
    for change in ({"requests": ["POST /groups/*/ 302"]}, {"requests": []}, {"messages": ["User Ada was not saved"]}):
        assert difference(recorded, moved.model_copy(update=change), NAMED)


@pytest.mark.parametrize(
    ("recorded", "seen", "said"),
    [
        (["Move", "Copy", "History"], ["Edit", "Move page", "Copy page", "Translate"], ""),
        (["New user", "Email", "Save", "Close"], ["Teams", "Save", "Close"], 'it did not show "New user"'),
        ([], ["Help"], 'it showed "Help", which the recorded step did not'),
        (None, ["Help"], ""),
    ],
)
def test_a_click_must_bring_up_most_of_what_it_did(recorded, seen, said):
    assert difference(Effects(shown=recorded), Effects(shown=seen), RENAMED) == said


def test_a_message_of_failure_is_no_rewording_of_one_of_success():
    recorded, seen = (
        Effects(requests=["PUT /a 200"], messages=[text]) for text in ("Upload done", "Upload done: error")
    )

    assert "did not say" in difference(recorded, seen, NAMED)


def test_what_the_next_page_sends_is_no_effect_of_the_step():
    recorded = Effects(url="/next", requests=["GET /next 200"])

    assert difference(recorded, Effects(url="/next", requests=["GET /next 200", "POST /ping 200"]), RENAMED) == ""
    reloads = ["POST /lock 302", "GET /page 200"]
    assert difference(Effects(requests=reloads), Effects(requests=[*reloads, "POST /ping 200"]), RENAMED) == ""
    assert "POST /buy" in difference(
        recorded, Effects(url="/next", requests=["POST /buy 302", "GET /next 200"]), RENAMED
    )


def retarget(file, text, **changes):
    file.write_bytes(text.encode())
    line = Loader().load(file).steps[-1]
    rewrite(file, [StepRewrite(line.place, line.step, replace(line.step, **changes))])
    assert Loader().load(file).steps[-1].step == replace(line.step, **changes)
    return file.read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "within", "after"),
    [
        ("- click: A  # why\n", None, "- click: 'B: é'  # why\n"),
        ("- click: A # why\r\n", "C", "- click: 'B: é' # why\r\n  in: C\r\n"),
        ("- click: A\n  in: X\n# end\n", None, "- click: 'B: é'\n# end\n"),
        ("- click: A\n  in: X # why\n", None, "- click: 'B: é'\n  # why\n"),
        ("- in: X\n  click: A\n", None, "- click: 'B: é'\n"),
        ("- {click: A, in: X}\n", None, '- {click: "B: é"}\n'),
        ("- {click: A}\n", "C", '- {click: "B: é", "in": "C"}\n'),
    ],
)
def test_an_update_changes_nothing_but_the_target(tmp_path, before, within, after):
    head = "\ufeff# 😀\nsteps:\n"

    assert retarget(tmp_path / "a.check.yaml", head + before, subject="B: é", within=within) == head + after


def test_a_json_check_stays_json(tmp_path):
    after = retarget(tmp_path / "a.check.json", '{"steps": [{"click": "A"}]}', subject='link "B"')

    assert after == '{"steps": [{"click": "link \\"B\\""}]}'


@pytest.mark.parametrize("steps", ["- hover: &a A\n- click: *a\n", "- click: &a A\n", "- &a {click: A}\n- *a\n"])
def test_text_that_other_steps_share_is_left_alone(tmp_path, steps):
    with pytest.raises(Refused):
        retarget(tmp_path / "a.check.yaml", f"steps:\n{steps}", subject="B")

    assert (tmp_path / "a.check.yaml").read_text() == f"steps:\n{steps}"
