import json

import pytest

from pagewitness.core.facts import Exchange
from pagewitness.rules.caps import gravest
from pagewitness.rules.downloads import fault_in_download
from pagewitness.rules.notices import Aftermath, Notice, is_logged_bug
from pagewitness.rules.outcomes import Observed, are_twins, decide

TRPC_ERROR = {"error": {"message": "no", "code": -32603, "data": {"httpStatus": 500}}}
SHELL = "<!doctype html><title>App</title><div id=root></div>"


def seen(request="POST /api", status=200, body="", *, operation="", cancelled=False, kind="fetch", **more):
    method, path = request.split()
    sent = Exchange(1, "t1", method, f"http://app{path}", kind, 1, status, cancelled=cancelled, finished=True)
    sent.is_write, sent.operation = method != "GET", operation
    body = body if isinstance(body, str) else json.dumps(body)
    return Observed(sent, **{"page_url": "http://app/profile", "body": body, "digest": "a", **more})


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, {"data": None, "errors": [{"message": "no"}]}),
        (200, [{"data": {"a": 1}}, {"errors": [{"message": "no"}]}]),
        (200, {"data": {"save": {"userErrors": [{"field": "bio", "message": "no"}]}}}),
        (200, {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "no"}}),
        (200, [{"jsonrpc": "2.0", "result": 1}, {"jsonrpc": "2.0", "error": {"code": 1, "message": "no"}}]),
        (207, [{"result": {"data": 1}}, TRPC_ERROR]),
        (207, [{"error": {"json": TRPC_ERROR["error"]}}]),
        (200, '{"0":[[0],[null,0,0]]}\n' + json.dumps([0, 0, [[TRPC_ERROR]]])),
        (207, {"results": [{"status": 201}, {"status": 409, "message": "no"}]}),
        (200, {"ok": False, "error": "no"}),
        (200, "\ufeff" + json.dumps({"success": False, "message": "no"})),
        (200, {"error": "no"}),
        (200, {"status": "error", "message": "no"}),
        (200, "data: fine\n\nevent: error\ndata: no\n\n"),
        (200, {"Success": False, "Message": "no"}),
        (200, {"code": 500, "msg": "no", "data": None}),
        (200, {"code": 50001, "msg": "no", "data": None}),
        (200, {"results": [{"id": 1, "success": True}, {"id": 2, "success": False, "error": "no"}]}),
        (200, {"status": "denied", "error": "no"}),
        (200, {"errcode": 40001, "errmsg": "no"}),
        (200, {"status": False, "message": "no"}),
        (200, {"serverError": "no", "requestId": "a"}),
        (200, {"result": {"data": {"json": {"success": False, "message": "no"}}}}),
        (200, {"data": {"save": {"__typename": "ValidationError", "message": "no"}}}),
        (200, {"component": "Edit", "props": {"errors": {"name": "no"}}, "url": "/"}),
        (200, {"type": "failure", "status": 400, "data": '[{"message":1},"no"]'}),
        (200, [{"_1": 2}, "data", {"_3": 4}, "error", "no"]),
        (200, '0:{"a":"$@1","f":""}\n1:{"success":false,"error":"no"}\n'),
        (200, '0:"Hello"\n3:"no"\n'),
        (200, 'event: response.failed\ndata: {"response":{"id":"r","error":{"message":"no"}}}\n\n'),
        (200, '---\r\n{"incremental":[{"path":["a"],"errors":[{"message":"no"}]}],"hasNext":false}\r\n-----'),
        (200, "\ufffd\x00\x00\x00 grpc-status:9\r\ngrpc-message:no\r\n"),
        (200, '\x00\x00\x00\x00\x02{}\x02\x00\x00\x00\x1a{"error":{"message":"no"}}'),
        (200, "<soap:Fault><faultstring>no</faultstring></soap:Fault>"),
    ],
)
def test_an_error_inside_a_success_is_a_failure(status, body):
    answer = seen(status=status, body=body, operation="Save")

    assert (decide(answer).outcome, answer.envelope.message) == ("failed", "no")


@pytest.mark.parametrize(
    ("request_line", "body"),
    [
        ("POST /api", {"success": True, "error": None, "last_build": {"success": False, "error": "tests failed"}}),
        ("POST /api", {"data": {"save": {"errors": []}}, "errors": []}),
        ("POST /api", {"jsonrpc": "2.0", "result": {"ok": False}, "error": None}),
        ("POST /api", {"id": 7, "title": "A bug report", "error": "TypeError"}),
        ("POST /api", "[" * 5000),
        ("POST /api", {"code": 20000, "msg": "Fine", "data": None}),
        ("POST /api", {"results": [{"id": 2, "name": "CI", "took": 3, "success": False, "error": "tests failed"}]}),
        ("POST /api", {"code": 0, "msg": "ok", "errors": {"name": []}, "errorCode": 0, "status": "NO_ERROR"}),
        ("POST /api", {"data": {"id": 7, "status": "failed", "code": 404}}),
        ("POST /api", {"message": "I can't come"}),
        ("POST /api", {"component": "Edit", "props": {"errors": {}, "status": "failed"}}),
        ("POST /api", '0:{"a":"$@1"}\n3:"$Sreact.fragment"\n2:{"error":"$4"}\n1:{"success":true}\n'),
        ("POST /api", '0:{"a":"$@1"}\n1:E{"digest":"NEXT_REDIRECT;push;/"}\n'),
        ("POST /api", "\ufffd\x00\x00\x00 grpc-status:0\r\n"),
        ("POST /api", "<li>Error: a note about one</li>"),
        ("GET /builds", [{"id": 1, "success": False, "error": "tests failed"}]),
        ("GET /jobs/7", {"status": "error", "message": "out of memory"}),
        ("GET /feed", 'data: {"service":"mail","status":"failed"}\n\n'),
        ("GET /errors", {"errors": [{"message": "A user's crash"}]}),
        ("GET /is-free", {"ok": False}),
    ],
)
def test_data_that_speaks_of_errors_is_none(request_line, body):
    assert decide(seen(request_line, body=body)).outcome == "done"


def test_a_stream_that_was_read_can_fail_in_its_own_name():
    assert decide(seen("GET /answer", body='data: {"status":"error","message":"no"}\n\n')).outcome == "failed"


@pytest.mark.parametrize(
    ("status", "body", "notice", "outcome"),
    [
        (400, {"email": ["Diese Adresse gibt es schon."]}, Notice("Diese Adresse gibt es schon"), "refused"),
        (404, {"error": "No such coupon"}, Notice("No such coupon"), "refused"),
        (409, "", Notice("That name is already taken"), "refused"),
        (404, {"detail": "Not Found"}, Notice("Not Found", is_alert=True), "failed"),
        (422, {"input": "Hello world"}, Notice("Hello world"), "failed"),
        (403, "", Notice("Profile saved", is_alert=True), "failed"),
        (400, "", Notice("Something went wrong", is_alert=True), "failed"),
        (401, "", Notice("Failed"), "failed"),
        (400, {"detail": "x"}, Notice("Oops! Please try again later.", True, "bad"), "failed"),
        (400, {"detail": "x"}, Notice("Unable to process your request at this time.", True), "failed"),
        (400, {"code": "BAD"}, Notice("We'll be in touch shortly.", True), "failed"),
        (422, {"errors": {"profile": [1]}}, Notice("Failed to save profile", True, "bad"), "failed"),
        (422, {"errors": {"coupon": [1]}}, Notice("That coupon won't work here", True, "bad"), "refused"),
        (402, "", Notice("Your card was declined", True), "refused"),
        (402, {"error": {"code": "card_declined"}}, Notice("Your card was declined."), "refused"),
        (402, {"error": {"code": "card_declined"}}, Notice("Your card will be charged today."), "failed"),
        (429, {"error": "rate_limited"}, Notice("Slow down! You can post again in 30 seconds."), "refused"),
        (429, {"error": "rate_limited"}, Notice("Please try again later."), "failed"),
        (401, {"mfa_required": True}, Notice("Enter the 6-digit code from your app"), "refused"),
        (422, {"errors": {"phone": [1]}}, Notice("Enter the 6-digit code from your app"), "failed"),
        (200, {"errors": [{"line": 3, "rule": "semi"}]}, Notice("1 issue found on line 3 (semi)"), "refused"),
        (403, {"code": "x"}, Notice("Only owners can edit this note."), "refused"),
        (409, {"code": "x"}, Notice("Your table is booked"), "failed"),
        (409, "", Notice("Dieser Name ist vergeben", tone="bad"), "refused"),
        (404, {"code": "coupon_not_found"}, Notice("We couldn't find that coupon", True), "refused"),
        (404, {"message": "Cannot POST /api/coupon"}, Notice("We couldn't find that coupon", True), "failed"),
        (404, {"detail": "Not Found"}, Notice("Coupon not found", True), "failed"),
        (415, {"title": "Unsupported Media Type"}, Notice("Invalid email or password", True), "failed"),
        (200, {"success": False, "attemptsLeft": 2}, Notice("Not quite. 2 attempts left."), "refused"),
        (200, {"success": False, "items": 2}, Notice("2 items saved"), "failed"),
        (200, {"imported": 8, "errors": [3, 7]}, Notice("8 contacts imported, 2 rows skipped"), "refused"),
        (200, {"imported": 2, "errors": [3, 7]}, Notice("2 contacts imported"), "failed"),
        (409, "", Notice("Etwas ist schiefgelaufen", tone="bad"), "failed"),
        (500, {"error": "It is locked"}, Notice("It is locked", is_alert=True), "failed"),
        (207, [TRPC_ERROR], Notice("Invalid name", is_alert=True), "failed"),
    ],
)
def test_a_refusal_needs_the_page_to_say_what_is_wrong(status, body, notice, outcome):
    assert decide(seen(status=status, body=body), page=Aftermath((notice,))).outcome == outcome


@pytest.mark.parametrize(
    ("retry", "outcome"),
    [
        (seen(began=2), "refused"),
        (seen(began=0.5), "failed"),
        (seen(began=2, digest="b"), "failed"),
        (seen("POST /other", began=2), "failed"),
        (seen(began=2, body={"ok": False}), "failed"),
    ],
)
def test_only_the_same_request_sent_again_with_success_makes_good(retry, outcome):
    assert decide(seen(status=503, answered=1), [retry]).outcome == outcome


@pytest.mark.parametrize(
    ("request_line", "page", "target", "outcome"),
    [
        ("POST /api/bio", "/profile", "/users/sign_in", "failed"),
        ("POST /authors/7", "/authors/7", "/login", "failed"),
        ("POST /api/bio", "/settings/password", "/login?next=/api/bio", "failed"),
        ("POST /api/bio", "/help/login", "/login", "failed"),
        ("POST /logout", "/profile", "/login", "done"),
        ("POST /users", "/register", "/login", "done"),
        ("DELETE /api/account", "/profile", "/login", "done"),
        ("POST /posts", "/posts/new", "/posts/how-to-log-in/edit", "done"),
    ],
)
def test_a_write_is_not_done_if_it_is_turned_away_to_the_login(request_line, page, target, outcome):
    answer = seen(request_line, 302, page_url=f"http://app{page}", sent_on_to=(f"http://app{target}",))

    assert decide(answer).outcome == outcome


@pytest.mark.parametrize(
    ("request_line", "by_input", "outcome"),
    [
        ("POST /auth/refresh", False, "ignored"),
        ("GET /api/me", True, "ignored"),
        ("GET /api/orders", False, "refused"),
        ("POST /api/drafts", False, "failed"),
        ("PUT /api/me", True, "failed"),
    ],
)
def test_a_401_is_nothing_only_for_a_login_probe(request_line, by_input, outcome):
    assert decide(seen(request_line, 401, by_input=by_input)).outcome == outcome


def test_a_persisted_query_may_be_asked_for_in_full():
    unknown = seen(body={"errors": [{"message": "PersistedQueryNotFound"}]})

    assert [decide(unknown, later).outcome for later in ([seen(digest="b")], [])] == ["ignored", "failed"]


def test_writes_are_twins_only_if_their_bodies_are_known_and_equal():
    pairs = [("a", "a"), ("a", "b"), (None, None)]

    assert [are_twins(seen(digest=one), seen(digest=other)) for one, other in pairs] == [True, False, False]


def test_a_cap_drops_repeats_and_then_the_lightest():
    assert gravest(["x9", "a1", "b5", "x9", "c1"], 3, lambda item: int(item[1]), str) == ["b5", "x9", "c1"]


def test_a_write_that_we_held_back_is_not_blamed_on_the_page():
    given_up, held = seen(status=None, cancelled=True), seen(status=None, cancelled=True)
    held.exchange.held_back = True

    assert [decide(each).outcome for each in (given_up, held)] == ["failed", "ignored"]


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ('430[{"error":"no"}]', "failed"),
        ('43/chat,12[{"ok":true}]', "done"),
        ('42["exception",{"message":"no"}]', "failed"),
        ('42["message",{"id":1,"text":"error"}]', "done"),
        ("41", "failed"),
        ("3", "done"),
        ('["1","2","room","phx_reply",{"status":"error","response":{}}]', "failed"),
        ('["1","2","room","phx_reply",{"status":"ok","response":{}}]', "done"),
        ('{"type":3,"invocationId":"0","error":"no"}\x1e', "failed"),
        ('{"type":3,"invocationId":"0","result":null}\x1e', "done"),
        ('{"identifier":"a","type":"reject_subscription"}', "failed"),
        ('{"identifier":"a","message":{"error":"no"}}', "failed"),
        ('{"t":"d","d":{"r":2,"b":{"s":"permission_denied","d":"no"}}}', "failed"),
        ('{"t":"d","d":{"r":2,"b":{"s":"ok","d":""}}}', "done"),
        ('a["ERROR\\nmessage:no\\n\\n"]', "failed"),
        ("[]", "done"),
    ],
)
def test_a_socket_librarys_error_is_a_failure(message, outcome):
    assert decide(seen(status=101, body=message, kind="websocket")).outcome == outcome


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ({"saved": False}, "saved: false"),
        ({"updated": 0}, "updated: 0"),
        ({"status": "denied"}, 'status: "denied"'),
        ('<div class="alert alert-danger"><b>Disk</b> is full</div>', '"Disk is full"'),
        ({"html": "<p role=alert>Disk is full</p>"}, '"Disk is full"'),
        ("<p>Couldn't save the note</p>", '"Couldn\'t save the note"'),
        ('<div role=alert class="alert-success">Done</div><p class=error></p><a class=text-danger>Remove</a>', ""),
        ({"status": "rejected", "reason": "Over quota"}, 'status: "rejected", reason: "Over quota"'),
        ({"id": 7, "error": "last run timed out"}, 'error: "last run timed out"'),
        ({"ok": True, "failed": [3, 4]}, "failed: 2"),
        ({"components": [{"snapshot": '{"memo":{"errors":{"a":["Too long"]}}}'}]}, 'errors: "Too long"'),
        ({"message": "Use code 739201 now"}, 'message: "Use code … now"'),
        ([], "[]"),
        ("Not allowed", '"Not allowed"'),
        ("<!doctype html><title>Maintenance</title>Back soon", 'a page "Maintenance"'),
        *((body, "") for body in ("", "OK", "17", {}, {"status": "ok"}, {"message": "Saved"}, {"code": 0}, "<li>a")),
        ({"id": 7, "done": False, "status": "open", "note": "private words"}, ""),
        ({"access": "4f9a1c7e2b8d6035"}, ""),
        ({"success": True, "error": None, "last_build": {"success": False, "error": "tests failed"}}, ""),
        ({"success": True, "results": [{"success": False}]}, "success: false"),
    ],
)
def test_an_answer_that_is_not_plainly_a_success_is_told(body, doubt):
    decision = decide(seen("PATCH /api", body=body))

    assert (decision.outcome, decision.doubt) == ("done", doubt)


@pytest.mark.parametrize(
    ("status", "body", "target", "outcome"),
    [
        (200, "<b>Fatal error</b>: Uncaught PDOException", None, "failed"),
        (200, "<!doctype html><title>App</title><div id=root></div><script>a<b</script>", None, "failed"),
        (200, "<!doctype html><title>App</title><div id=root></div>Thanks", None, "done"),
        (302, "<!doctype html><input name=user><input type=password>", "/anmelden", "failed"),
        (302, "<!doctype html><input type=password><input type=password>", "/settings", "done"),
        (301, "[]", "/api/", "failed"),
        (301, "<h1>Posts</h1>", "/posts", "done"),
        (409, "", "/billing", "done"),
    ],
)
def test_a_write_that_never_reached_its_handler_is_a_failure(status, body, target, outcome):
    sent_on_to = (f"http://app{target}",) if target else ()

    assert decide(seen(status=status, body=body, sent_on_to=sent_on_to)).outcome == outcome


@pytest.mark.parametrize(
    ("waited", "by_edit", "digest", "outcome"),
    [(400, False, "b", "failed"), (400, False, "a", "ignored"), (400, True, "b", "ignored"), (5, False, "b", "unseen")],
)
def test_a_write_that_was_given_up_is_replaced_only_by_one_about_the_same_thing(waited, by_edit, digest, outcome):
    given_up = seen(status=None, cancelled=True, by_edit=by_edit, root=1)
    given_up.exchange.milliseconds = waited

    assert decide(given_up, [seen(digest=digest, by_edit=by_edit, root=2)]).outcome == outcome


@pytest.mark.parametrize(
    ("sent_text", "notices", "outcome"),
    [
        ("", ["We are out of milk"], "refused"),
        ('{"note":"We are out of milk"}', ["We are out of milk"], "failed"),
        ("", ["We are out of milk", "Saved"], "failed"),
    ],
)
def test_an_echo_explains_nothing_and_neither_does_plain_text_beside_a_claim_of_success(sent_text, notices, outcome):
    page = Aftermath(tuple(map(Notice, notices)))

    assert decide(seen(status=409, sent_text=sent_text), page=page).outcome == outcome


@pytest.mark.parametrize(
    ("path", "body", "doubt"),
    [
        ("/jobs/7", {"id": 7, "status": "failed", "error": "disk full"}, 'status: "failed", error: "disk full"'),
        ("/jobs/7", {"data": {"job": {"state": "FAILURE"}}}, 'state: "FAILURE"'),
        ("/jobs/7", {"id": 7, "status": "done", "error": None}, ""),
        ("/jobs", {"jobs": [{"id": 7, "status": "failed"}]}, ""),
        ("/projects/1", {"id": 1, "build": {"status": "failed"}}, ""),
        ("/en.json", {"error": "Error"}, ""),
        ("/is-free", {"ok": False}, ""),
    ],
)
def test_a_read_that_says_that_its_subject_failed_is_quoted(path, body, doubt):
    decision = decide(seen(f"GET {path}", body=body))

    assert (decision.outcome, decision.doubt) == ("done", doubt)


@pytest.mark.parametrize(
    ("message", "doubt"), [('430["database is locked",null]', '"database is locked"'), ('430[null,{"id":1}]', "")]
)
def test_each_argument_of_an_acknowledgement_is_read(message, doubt):
    answer = seen(status=101, body=message, kind="websocket")

    assert decide(answer).doubt == doubt


@pytest.mark.parametrize(("asks_for_password", "outcome"), [(False, "refused"), (True, "ignored")])
def test_a_socket_that_is_turned_away_at_the_start_is_told_except_on_a_login_page(asks_for_password, outcome):
    answer = seen("GET /socket.io/", 101, '44{"message":"no"}', kind="websocket", by_input=False)

    assert decide(answer, page=Aftermath(asks_for_password=asks_for_password)).outcome == outcome


@pytest.mark.parametrize(
    ("events", "is_whole", "outcome", "is_quoted"),
    [
        (["start", "text-start", "text-delta"], True, "failed", False),
        (["start", "text-start", "text-delta"], False, "done", False),
        (["start", "text-start", "text-end", "finish"], True, "done", False),
        (["message_start", "content_block_stop"], True, "failed", False),
        (["message_start", "message_stop"], True, "done", False),
        (["export.started", "row"], True, "done", True),
        (["export.started", "export.done"], True, "done", False),
        (["row", "row"], True, "done", False),
    ],
)
def test_a_stream_must_end_as_its_start_promised(events, is_whole, outcome, is_quoted):
    body = "".join(f"data: {json.dumps({'type': each})}\n\n" for each in events)

    decision = decide(seen(body=body, is_stream=True, is_whole=is_whole))

    assert (decision.outcome, bool(decision.doubt)) == (outcome, is_quoted)


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ({"name": ["This field must be unique."]}, 'name: "This field must be unique."'),
        ([{"message": "Name is required"}, 400], 'message: "Name is required"'),
        ({"name": "error", "severity": "ERROR"}, 'name: "error"'),
        ({"requestId": 7, "why": "Over quota"}, 'why: "Over quota"'),
        ([0], "[0]"),
        ("null", "null"),
        ('data: {"text":"Hi"}\n\ndata: [ERROR] rate limit\n\n', '"[ERROR] rate limit"'),
        ('data: {"text":"Hi there"}\n\ndata: [DONE]\n\n', ""),
        ("data: Hi there\n\ndata: my friend\n\n", ""),
        ({"name": "Grace", "bio": "Likes ships"}, ""),
        ({"user": {"userId": 7, "bio": "Likes ships"}}, ""),
        ({"code": 0, "tip": "Likes ships"}, ""),
        ({"likes": 3}, ""),
        ([1], ""),
    ],
)
def test_an_answer_of_any_shape_is_quoted_unless_it_has_an_id_an_echo_or_an_ok(body, doubt):
    assert decide(seen(body=body, sent_text='{"name":"Grace"}')).doubt == doubt


@pytest.mark.parametrize(
    ("answer", "doubt"),
    [
        (seen(status=302, sent_on_to=("http://app/denied",)), "to /denied"),
        (seen(status=302, sent_on_to=("http://app/posts",), kind="document"), ""),
        (seen(sent_text="[object Object]"), 'to a body of "[object Object]"'),
        (seen(sent_text='{"note":"It shows [object Object]"}'), ""),
        (seen("GET /orders", body=SHELL, wants_json=True), "with the app's empty page, not JSON"),
        (seen("GET /orders", body=SHELL), ""),
        (seen("GET /index.html", body=SHELL, wants_json=True), ""),
        (seen("GET /delete.php", body="Error deleting record"), '"Error deleting record"'),
        (seen("GET /delete.php", body="Record deleted"), ""),
    ],
)
def test_what_a_status_hides_is_told(answer, doubt):
    assert (decide(answer).outcome, decide(answer).doubt) == ("done", doubt)


@pytest.mark.parametrize(
    ("status", "page", "digest", "outcome"),
    [
        (403, Aftermath(marks_field=True), "a", "refused"),
        (403, Aftermath((Notice("Saved"),), marks_field=True), "a", "failed"),
        (409, Aftermath((Notice("A file named Grace is in this folder. Replace it?"),)), "a", "refused"),
        (409, Aftermath((Notice("How do you like the new editor?"),)), "a", "failed"),
        (415, Aftermath((Notice("That kind of file is not allowed"),)), None, "refused"),
    ],
)
def test_an_explanation_must_fit_what_was_sent(status, page, digest, outcome):
    assert decide(seen(status=status, sent_text='{"name":"Grace"}', digest=digest), page=page).outcome == outcome


@pytest.mark.parametrize(("name", "is_bug"), [("TypeError", True), ("AbortError", False)])
def test_a_logged_error_is_a_bug_by_its_class(name, is_bug):
    assert is_logged_bug(f"{name}: no\n    at save (http://app/a.js:1:1)") == is_bug


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("a.csv", "Unauthorized", "holds the error of GET /a -> 401"),
        ("a", SHELL, "holds the app's empty page"),
        ("a.pdf", "<html>Log in</html>", "holds a web page"),
        ("a.xls", "<html><table><td>1</table></html>", ""),
        ("a.html", SHELL, ""),
        ("a.csv", "", "is empty"),
    ],
)
def test_a_download_must_hold_what_its_name_promises(name, content, fault):
    assert fault_in_download(name, content, {"Unauthorized": "GET /a -> 401", "": "GET /b -> 404"}) == fault


@pytest.mark.parametrize(("sent_text", "outcome"), [('{"status": "failed"}', "done"), ('{"status": "paid"}', "failed")])
def test_a_failure_that_only_repeats_what_was_sent_is_none(sent_text, outcome):
    assert decide(seen("PATCH /runs/4", body={"status": "failed"}, sent_text=sent_text)).outcome == outcome


@pytest.mark.parametrize(("error", "outcome"), [("authorization_pending", "refused"), ("invalid_client", "failed")])
def test_a_device_login_may_wait_for_approval(error, outcome):
    assert decide(seen("POST /token", 400, {"error": error})).outcome == outcome


@pytest.mark.parametrize(
    ("request_line", "body", "doubt"),
    [
        ("POST /invite", [{"status": "fulfilled", "value": {"id": 4}}, {"status": "rejected"}], 'status: "rejected"'),
        ("GET /tasks/9", {"task_id": "9", "ready": True, "successful": False}, "successful: false"),
    ],
)
def test_a_part_or_a_job_that_did_not_work_is_quoted(request_line, body, doubt):
    assert decide(seen(request_line, body=body)).doubt == doubt


def test_a_download_of_an_object_that_was_not_serialized_is_faulty():
    assert fault_in_download("users.csv", "[object Object]", {}) == "holds only [object Object]"


@pytest.mark.parametrize(
    ("sent", "answer", "doubt"),
    [
        ({"name": "Grace"}, {"id": 1, "name": "Ada"}, 'name: "Ada", not "Grace"'),
        ({"user": {"bio": "Hello"}}, {"data": {"id": 1, "bio": None}, "ok": True}, 'bio: null, not "Hello"'),
        ({"name": " grace & co"}, {"id": 1, "name": "Grace &amp; Co."}, ""),
        ({"version": 1, "etag": "a1b2c3d4e5", "due": "1/2/27"}, {"id": 1, "version": 2, "etag": "f", "due": "x"}, ""),
        ({"password": "hunter", "name": "Ada"}, {"id": 1, "password": None}, ""),
    ],
)
def test_a_field_that_comes_back_with_other_words_is_told(sent, answer, doubt):
    assert decide(seen(body=answer, sent_text=json.dumps(sent))).doubt == doubt


@pytest.mark.parametrize(
    ("answer", "text", "outcome"),
    [
        ({"code": "COUPON_NOT_FOUND"}, "That promo code isn't valid.", "refused"),
        ({"code": "COUPON_NOT_FOUND"}, "Something went wrong", "failed"),
        ({"message": "Cannot POST /api/coupons"}, "That promo code isn't valid.", "failed"),
        ({"error": "Unknown address"}, "That promo code isn't valid.", "failed"),
    ],
)
def test_a_404_that_names_its_routes_subject_is_explained_in_any_words(answer, text, outcome):
    page = Aftermath((Notice(text, tone="bad"),))

    assert decide(seen("POST /api/coupons", 404, answer), page=page).outcome == outcome


@pytest.mark.parametrize(
    ("path", "body", "doubt"),
    [
        ("/report", '{"rows": [{"mean": NaN}]}', "with what looks like JSON, and is not"),
        ("/report", "{'id': 2}", "with what looks like JSON, and is not"),
        ("/report", '{"rows": [{"note": "a, NaN, b"}]}', ""),
        ("/jobs/7", '{"ready": true, "successful": false}', "successful: false"),
        ("/names/free", '{"ok": false}', ""),
    ],
)
def test_false_json_and_a_failed_job_are_told(path, body, doubt):
    assert decide(seen(f"GET {path}", body=body)).doubt == doubt
