import json

import pytest

from pagewitness.rules.secrets import Redactor, is_secret, is_secret_name
from pagewitness.rules.secrets.learning import in_cookie, in_headers, named_in

RANDOM = "4f9a1c7e2b8d6035"
# In parts, so that no scanner takes this file for a leak.
GITHUB = "ghp" + "_R7dK2mQ9xT4vB8nL1cZ6sW3yH5jF0gA2eU9p"
STRIPE = "sk_" + "live_51Hq8ZkL2mN4pR7tV9xB3dF6"
JWT = "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0NTY3ODkwIn0" + ".dBjftJeZ4CVPmB92K27uhbUJU1p1r_wW1gFWFOEjXk"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"


def knowing(*secrets):
    redactor = Redactor()
    for secret in secrets:
        redactor.add(secret)
    return redactor


@pytest.mark.parametrize(
    "name",
    [
        *("password", "user[password_confirmation]", "password2", "password_hash", "apiKey", "X-API-Key"),
        *("APIKey", "jwt", "accessToken", "DB_PASS", "csrfmiddlewaretoken", "SECRET_KEY_BASE"),
        *("client_secret", "Set-Cookie", "cardNumber", "cc-csc", "cvv", "密码", "private_key"),
        *("API key (optional)", "Card number *", "Password for admin", "Confirm your password:"),
    ],
)
def test_names_of_secrets(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("token_count", "max_tokens", "token_type", "nextPageToken", "sort_key", "key", "id"),
        *("password_changed_at", "secretary", "passenger", "compass", "author", "shipping", "PWD"),
        *("showPassword", "api_key_id", "keyboard", "Access-Control-Allow-Origin", "Token name"),
        *("Name of the secret", "Boarding pass", "Name on card"),
    ],
)
def test_ordinary_names(name):
    assert not is_secret_name(name)


def test_a_doubtful_name_is_decided_by_its_value():
    assert is_secret("PAYMENT_KEY", RANDOM)
    assert not is_secret("key", "settings.profile.title2")
    assert not is_secret("cache_key", RANDOM)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("GET /a?token=@@&page=2 -> 500", "t-1"),
        ("/a?x=1&amp;api_key=@@#top", "abc"),
        ("/cb#access_token=@@&token_type=bearer", "abc"),
        ("/f.png?X-Amz-Signature=@@&X-Amz-Expires=60", RANDOM * 4),
        ("/map?key=@@", RANDOM),
        ("/ws?ticket=@@", RANDOM),
        ("/cb?code=@@&state=1", RANDOM),
        ("/login?next=%2Fa%3Ftoken%3D@@%26page%3D2", "abc"),
        ("/reset/MQ/@@/", f"c1x2-{RANDOM}"),
        ("user%5Bpassword%5D=@@&x=1", "plum"),
        ('{"jwt": "@@", "id": 7}', "abc"),
        ('{"apiKey":"@@"}', 'a \\" b'),
        ('log "{\\"apiKey\\":\\"@@\\",\\"id\\":7}"', "abc"),
        ("{'secret': '@@'}", "abc"),
        ("{apiKey: @@, id: 7}", "abc123"),
        ("const apiKey = '@@';", "abc"),
        ("level=info password=@@ user=ada", "plum"),
        ("export STRIPE_KEY=@@", RANDOM),
        ("+  POSTGRES_PASSWORD: @@\n+  port: 1", "plumtree"),
        ("Cookie: @@\nHost: a", "a=1; b=2"),
        ("sent Bearer @@ to it", RANDOM),
        ("redis://:@@@localhost/0", "p@ss"),
        ('<meta name="csrf-token" content="@@">', "abc"),
        ('[{"name": "authToken", "value": "@@"}]', "abc"),
        ('name="password"\r\n\r\n@@\r\n--x', "plum 42"),
        ("<Password>@@</Password>", "plum"),
        ('{"api_keys": [{"id": "k-12345", "created_at": "2026-01-01", "value": "@@"}], "next": "a1b2c3d4"}', RANDOM),
        ('log "{\\"recovery_codes\\": [\\"@@\\"]}"', "8fj3-k2m9"),
        ('{"credentials": {"a": {"b": "@@"}}}', RANDOM),
        ('{"refresh": "@@"}', RANDOM),
        ('[["X-Api-Key", "@@"], ["Accept", "text/x-1234567"]]', RANDOM),
        ("Your new API key is @@.", RANDOM),
        ('status "Password for ada@example.test has been reset to @@"', "Xk7pQ2vLm9Rt4wZb"),
        ('+ heading "Signing secret"\n+ "Use it to verify our webhooks."\n+ "@@"', "9fB3kQ7zLm2Xv8RtYw4NcP6d"),
        ('{"error":"Key (api_token)=(@@) already exists."}', "Pg6Hs1Jd9Qw4Ze7Xc2Vb"),
        ("mysql -h db.test -u app -p@@ shop", "plum-42"),
        ("redis-cli -a @@ ping", "plum-42"),
        ("/socket.io/?sid=@@", "pGkfANVWhWlLcDJZAAAG"),
        ("curl -X POST \\\n -u api:@@ https://a.test", "plum-42"),
        ('{"errors": {"a": "Too short"}, "password": "@@"}', "plum tree"),
        ("pushed with @@.", GITHUB),
        ("/a?q=@@&b=1", STRIPE),
        ("<p>@@</p>", JWT),
        ('text "@@…"', JWT[:40]),
        ('text "@@…"', GITHUB[:30]),
        (PEM + "\n@@\n-----END", "MIIEow+/AB\nCDef=="),
        ('{"name":"Sec-WebSocket-Protocol","value":"@@"}', "bearer, plum-42"),
        ("sec-websocket-protocol: @@\nHost: a", f"chat, {RANDOM}"),
        ("CONNECT\nlogin:ada\npasscode:@@\n\n", "plum-42"),
        ('["CONNECT\\nlogin:ada\\npasscode:@@\\n\\n"]', "plumtree"),
        ("#2 sent /ws CONNECT login:ada passcode:@@", "plum-42"),
        ('<w:Password Type=\\"t\\">@@</w:Password>', "plum-42"),
        ("<apiKey>\n  <![CDATA[@@]]></apiKey>", "plum 42"),
        ("fetch(a,{headers:{Authorization:'@@'}})", f"Token {RANDOM}"),
    ],
)
def test_a_secret_is_masked_by_name_or_shape_and_nothing_else_is(text, secret):
    masked = text.replace("@@", "•••", 1)

    assert Redactor().text(text.replace("@@", secret, 1)) == masked
    assert Redactor().text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        f"/a?key=color&order=o-{RANDOM}&sort_key=name&token_count=12&code=SUMMER2024&ticket=INC0012345",
        f'{{"id": "{RANDOM}", "sha": "{RANDOM * 2}abcdef12", "token_count": 1234, "token": null}}',
        '{"key": "3f2b8c1e-9d4a-4b7e-8f21-6c5d0a9e7b13", "code": "ERR_BAD_REQUEST_2"}',
        '{"fields": {"password": "Wrong email or password."}}',
        f"/orders/{RANDOM * 2}/assets/index-{RANDOM}.js",
        "Password: required. Token: expired. Basic information. Log in with Password: demo1234",
        'text "Password:" [e3] button "Show"',
        'login(password=password, token=user.token); log("Token: " + token + "!"); password: string;',
        "/a?token=${secret.KEY}&api_key=${env.KEY}&jwt=*",
        "go(`/?token=${token}x`);\n  password: SecretStr\n  secret: required",
        '{"errors":{"password":"Must have at least 8 characters"}}',
        "Your password was changed. Request ID: Xk7pQ2vLm9Rt4wZb",
        '{"note": "Change your password", "slug": "Xk7pQ2vLm9Rt4wZb"}',
        'link "Password"\nlink "Home"\nheading "Video"\n"Xk7pQ2vLm9Rt4wZb"',
        "mysql -u app -p shop; mysql -p$PASSWORD",
        "docker run -u 1000:1000 a; curl -u api:$KEY https://a.test",
        "http://localhost:3000/@vite/client",
        "Tracking code: 1Z999AA10123456784. Design token: color-primary-500",
        f'{{"tokens": ["Hello", "worlds"], "sha": "{RANDOM}"}} Your order is {RANDOM}',
        '{"name":"Sec-WebSocket-Protocol","value":"graphql-transport-ws, v12.stomp"}',
        f'<code class="hash">{RANDOM}</code> <app-password id="a">Password</app-password>',
        "login({ user:name, password:entered, token:this.token })",
        "data:image/png;base64,iVBOR/EAAAx7Kq2mVb9Lp4Zs8Tn1Wc6Yh3/AAAA",
    ],
)
def test_ordinary_text_stays_as_it_is(text):
    assert Redactor().text(text) == text


def test_json_stays_json_when_a_number_is_masked():
    assert json.loads(Redactor().text('{"cvc": 123, "n": 456}')) == {"cvc": "•••", "n": 456}


def test_data_is_masked_by_its_keys():
    data = {"jwt": "a", "headers": [{"name": "Cookie", "value": "a=1"}, {"name": "Accept", "value": "b"}], "key": "Tab"}

    assert json.dumps(Redactor().data(data), ensure_ascii=False) == json.dumps(data).replace('"a"', '"•••"').replace(
        "a=1", "•••"
    )


def test_a_password_that_is_a_word_is_masked_only_where_it_stands_alone():
    assert (
        knowing("sword", "1234").text("sword, swordfish, a%20sword, 1234, 51234")
        == "•••, swordfish, a%20•••, •••, 51234"
    )


def test_a_password_that_is_in_the_open_is_masked_only_beside_its_name():
    redactor = knowing("admin", "grace")
    redactor.add_public("grace")

    assert redactor.text("/admin/ Hello grace ?password=admin") == "/admin/ Hello grace ?password=•••"


def test_a_password_that_is_meant_to_be_wrong_leaves_the_pages_answer_whole():
    assert knowing("wrong").text("Something went wrong ?password=wrong") == "Something went wrong ?password=•••"


def test_a_card_is_masked_however_it_is_grouped():
    assert knowing("4242424242424242").text("4242 4242 4242 4242 ends in 4242") == "••• ends in 4242"


def test_an_environment_gives_its_secrets_and_not_its_settings():
    redactor = Redactor()
    variables = {"MAILER": RANDOM, "DATABASE_URL": "postgres://a:plum-42@db/a", "DB_NAME": "shop", "DB_PASS": "shop"}
    redactor.add_variables({**variables, "PORT": "3000", "APP_ID": RANDOM[::-1]}, private=True)

    assert redactor.text(f"{RANDOM} plum-42 /shop 3000 {RANDOM[::-1]}") == f"••• ••• /shop 3000 {RANDOM[::-1]}"


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "A2",
        "password ",
        "2fa A ",
        "token: ",
        "ey",
        "token=",
        "key=",
        'key:"',
        "\\",
        "://a:",
        PEM,
        'name="ab"',
        "%26ab%3D",
    ],
)
def test_a_text_made_to_stall_a_pattern_is_got_through(piece):
    assert Redactor().text(piece * (20_000 // len(piece)) + " ?token=abc").endswith("•••")


def test_data_under_a_name_for_secrets_is_masked():
    data = {"tokens": {"a": [RANDOM], "type": "oauth2-x"}, "ids": [RANDOM]}

    assert Redactor().data(data) == {"tokens": {"a": ["•••"], "type": "oauth2-x"}, "ids": [RANDOM]}


@pytest.mark.parametrize(("url", "shown"), [("/api/keys", "•••"), ("/api/files", RANDOM)])
def test_a_key_that_a_server_hands_out_is_masked_where_it_has_no_name(url, shown):
    redactor = Redactor()
    redactor.learn(json.dumps({"key": RANDOM}), url)

    assert redactor.text(f"Copy {RANDOM}") == f"Copy {shown}"


@pytest.mark.parametrize(
    ("value", "shown", "is_masked"),
    [
        ("pp9IShqZM7", "pp9IShqZM7", True),
        ("blue-tiger-42", "blue-tiger-42", True),
        ("KRSXGACTMVRXEZLU", "KRSX GACT MVRX EZLU", True),
        ("KRSXG5CTMVRXEZLU", "krsx-g5ct-mvrx-ezlu", True),
        ("739201", "17392015", False),
        ("required", "required", False),
        ("tooShort", "tooShort", False),
    ],
)
def test_a_secret_in_an_answer_is_masked_on_the_page_unless_it_is_words(value, shown, is_masked):
    redactor = Redactor()
    redactor.learn(json.dumps({"tempPassword": value}), "/users")

    assert redactor.text(f"Use {shown} now") == f"Use {'•••' if is_masked else shown} now"


def test_what_is_masked_in_one_place_is_learned_unless_it_may_be_an_id():
    learned = [
        *named_in(f'heading "Signing secret"\n"a{RANDOM}" /a?code=b{RANDOM}'),
        *in_headers({"x-auth": f"c{RANDOM}", "authorization": f"Bearer d{RANDOM}", "x-session-id": f"e{RANDOM}"}),
        *in_cookie(f"shop=f{RANDOM}; Path=/"),
        *in_cookie(f"cart_id=g{RANDOM}"),
        *in_cookie("theme=dark"),
    ]

    assert learned == [letter + RANDOM for letter in "acdf"]


def test_the_beginnings_of_a_typed_secret_are_masked_unless_they_are_a_short_word():
    redactor = Redactor()
    redactor.add_keystrokes("Password!Quilt8")

    text = 'Password {"value":"Password!Qu"} ?v=Password%21Q&a=1 Password!Quiet'
    assert redactor.text(text) == 'Password {"value":"•••"} ?v=•••&a=1 Password!Quiet'


def test_a_complaint_about_a_password_is_no_password():
    data = {"errors": {"password": "Is too short", "token": "abc"}}

    assert Redactor().data(data) == {"errors": {"password": "Is too short", "token": "•••"}}


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('"Enter this code instead:"\n"{}"', "N5XW4ZDFOJTHK3DQ" + "MFZXG53POJSDEMRT"),
        ("Scan it, or type {}.", "N5XW 4ZDF OJTH K3DQ MFZX G53P OJSD EMRT"),
        ('alert "Password for bob@example.test has been reset to {}"', "r7Kp2mXw9QzL"),
        ('"Send these credentials to her:"\n"grace@example.test / {}"', "Vq7mTz2xKp9w"),
        ('"Enter this code in your authenticator app:"\n"{}"', "KZXW6YTBOI5DQ3LM"),
        ('alert "Token created. Copy it now, it will not be shown again: {}"', RANDOM * 2),
        ("Temporary password for Bob is <b>{}</b>. Change it.", "k#7Tq2!vB9"),
    ],
)
def test_a_seed_and_a_made_up_password_are_masked(text, secret):
    assert Redactor().text(text.format(secret)) == text.format("•••")


@pytest.mark.parametrize(
    "text",
    [
        "Password changed for JohnDoe1985 on Windows11",
        "Password reset failed. Request id: r7Kp2mXw9QzL",
        "Checksum 2A3B4C5D6E7F2A3B4C5D6E7F7F6E5D4C",
        f"Fix the token refresh in commit: {RANDOM * 2}",
        f"Built from: {RANDOM * 2}",
        "Voucher KZXW6YTBOI5DQ3LM",
        "Order 01ARZ3NDEKTSV4RRFFQ69G5FAV",
    ],
)
def test_names_and_ids_are_no_seeds_or_passwords(text):
    assert Redactor().text(text) == text
