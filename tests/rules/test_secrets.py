import base64
import io

import pytest
from PIL import Image

from pagewitness.evidence.scrub.trace import TraceScrubber
from pagewitness.rules.secrets import Redactor

PASSWORD = "plum & <42>é"
LOGIN = """<form method=post action=/login><label>Password <input type=password name=p id=p></label></form>
<button onclick="p.type = 'text'; echo.textContent = p.value;
console.log(btoa(encodeURIComponent(p.value)), p.value)">Show</button>
<p id=echo style="position:fixed;top:100px;left:0;width:200px;height:40px;margin:0"></p>"""


async def test_a_typed_password_shows_nowhere_even_when_the_page_reveals_it(agent, site, home):
    site.route("POST /login", lambda request: (500, b"bad " + request.body))
    await agent.show(LOGIN)

    replies = [await agent.reply("act", steps=[{"fill": "Password", "value": PASSWORD}, {"click": "Show"}])]
    picture = (await agent.reply("screenshot")).images[0]["base64"]
    for format in ("outline", "text", "html"):
        replies += [await agent.reply("look", format=format), await agent.reply("look", format=format, file=format)]
    replies += [await agent.reply("inspect", target="Password"), await agent.reply("evaluate", function="p.value")]
    replies += [await agent.reply("act", steps=[{"press": "Enter", "into": "Password"}])]
    replies += [
        await agent.reply("logs"),
        await agent.reply("logs", kind="network", id=agent.session.browser.network.count),
    ]

    written = [path.read_text() for path in (home / "output").iterdir()]
    assert len(written) == 3
    assert "plum" not in "".join([*written, *(f"{reply.text}{reply.data}" for reply in replies)])
    echo = Image.open(io.BytesIO(base64.b64decode(picture))).crop((0, 100, 200, 140))
    assert len(echo.getcolors()) == 1


async def test_a_password_too_short_to_search_for_is_still_not_echoed(agent):
    await agent.show(LOGIN)

    reply = await agent.reply("act", steps=[{"type": "q7z", "into": "Password"}])

    assert reply.text.startswith("OK")
    assert "q7z" not in f"{reply.text}{reply.data}"


async def test_a_password_is_not_echoed_when_its_field_is_missing(agent):
    await agent.show("<p>Nothing</p>")

    reply = await agent.reply("act", steps=[{"fill": "Password", "value": "plum-42", "timeout": 0}])

    assert "plum" not in f"{reply.text}{reply.data}"


async def test_a_declared_secret_goes_only_to_its_origins(agent_with, site, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "key-90210")
    agent = agent_with(secrets={"key": {"env": "TEST_KEY", "origins": [site.url]}})
    site.serve("<input aria-label=Framed>", "/frame")
    await agent.show(f"<input aria-label=Key id=k><iframe src={site.other_origin}/frame></iframe>")

    reply = await agent.act({"fill": "Key", "value": "${secret.key}"}, {"expect_js": "k.value.endsWith('210')"})
    assert reply.startswith("OK")
    assert "90210" not in reply
    assert f'is not for "{site.other_origin}"' in await agent.act({"fill": "Framed", "value": "${secret.key}"})
    assert "is not for" in await agent.act({"request": f"POST {site.other_origin}/x", "body": "${secret.key}"})
    assert "can only be filled" in await agent.act({"open": "/?k=${secret.key}"})
    assert "Did you mean `key`" in await agent.act({"fill": "Key", "value": "${secret.keys}"})


@pytest.mark.parametrize("name", ["密码", "Passcode", "Client secret"])
def test_a_trace_knows_a_password_field_by_the_same_names(name):
    params = {"selector": f"internal:label={name}", "value": "plum-42"}
    typing = {"type": "before", "callId": "1", "method": "fill", "params": params}

    assert "plum-42" not in TraceScrubber(Redactor(), [typing]).text("It holds plum-42")


async def test_a_signed_token_and_an_unlabelled_value_beside_a_secrets_name_are_masked(agent):
    await agent.show("""<li><input aria-label=Name value=DB_PASSWORD><input hidden><button>as</button><input id=v></li>
        <p>password:<input value=Zq7-horse-Battery9>
        <p>/trip/share/WyJ0cmlwIl0.2pB9j-txeFLAprb9a8VLCtJft4M.xml<p>eyebrow.component-with-a-long-name1""")

    reply = await agent.act({"fill": "css=#v", "value": "Maple-Otter-4417"}, {"look": True})

    assert "Zq7" not in reply
    assert "Maple" not in reply and "2pB9j" not in reply and "eyebrow.component-with-a-long-name1" in reply


def test_a_password_is_known_as_btoa_and_escape_write_it():
    (redactor := Redactor()).add("grün wald Käse9")

    assert redactor.text("gr%FCn%20wald%20K%E4se9 Z3L8biB3YWxkIEvkc2U5") == "••• •••"
