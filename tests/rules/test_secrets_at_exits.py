"""Secrets of many kinds are planted in one small app, and everything that leaves is searched for them."""

import json
import subprocess
import zipfile

import pytest

from pagewitness.agent.model import Answer, Meter, Question
from pagewitness.core.settings import Settings
from pagewitness.evidence.scrub.known import ProjectRedactor
from pagewitness.evidence.scrub.trace import TraceScrubber
from pagewitness.review.brief import write_brief
from pagewitness.rules.secrets import Redactor

KEY, CARD = "plum-key-42", "4242424242424242"
FORM = """<label>Company <input></label><label>API key <small>From your settings</small><input></label>
<input aria-label=Number autocomplete=cc-number oninput="value = value.match(/[0-9]{1,4}/g).join(' ')">
<button onclick="out.textContent = 'Saved'">Save</button>
<p role=status id=out></p>"""
LEAKY = """<h1>Map</h1><a href="/f.png?sig=LEAK4f9a1c7e2b8d6035&w=2">File</a><button onclick="load()">Load</button>
<script>const leak = (n) => "LE" + "AK" + n
function load() {
  console.error(JSON.stringify({apiKey: leak(1)}), {jwt: leak(22)})
  fetch(`/api?token=${leak(3)}&page=2`, {method: "POST", headers: {"X-Api-Key": leak(4)}, body: `pwd=${leak(5)}&a=1`})
}</script>"""


def written_in(folder):
    texts = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                texts += map(archive.read, archive.namelist())
        else:
            texts.append(path.read_bytes())
    return b"\n".join(texts).decode(errors="replace")


async def test_tokens_that_nobody_typed_are_in_no_reply_or_file(agent, site, home):
    site.route("POST /api", lambda request: (500, json.dumps({"jwt": "LEAK6", "token_count": 1234}).encode()))
    await agent.show(LEAKY)

    replies = [await agent.reply("act", steps=[{"click": "Load"}])]
    replies += [await agent.reply("logs", kind=kind) for kind in ("console", "network")]
    replies += [await agent.reply("logs", kind="network", id=agent.session.browser.network.count)]
    replies += [await agent.reply("inspect", target="File"), await agent.reply("look", format="html", file="page")]
    replies += [await agent.reply("evaluate", function="({accessToken: leak(7)})")]
    replies += [await agent.reply("browser", action="har", path="a.har")]

    told, written = "".join(f"{reply.text}{reply.data}" for reply in replies), written_in(home / "output")
    assert "LEAK" not in told + written
    assert all(plain in told and plain in written for plain in ("page=2", "1234", "w=2"))


async def test_a_typed_key_and_card_become_variables_of_a_check_that_replays(agent):
    await agent.show(FORM)
    typed = {"Company": "Initech", "API key": KEY, "Number": CARD}

    told = await agent.act(*({"fill": name, "value": value} for name, value in typed.items()), {"click": "Save"})
    told += (await agent.reply("checks", action="save", path="got/a.check.yaml")).text
    run = await agent.reply("checks", action="run", path="got/a.check.yaml")

    written = written_in(agent.session.settings.project / "got")
    assert run.exit_code == 0, run.text
    assert told.startswith("OK")
    assert "Initech" in written
    assert "${env.CHECK_" in written
    assert not [secret for secret in (KEY, CARD) if secret in told + written + run.text]


@pytest.mark.parametrize(
    ("user", "password", "heading", "told"),
    [
        ("admin", "admin", "Site administration for admin", "Site administration for admin"),
        ("grace", "grace", "Hello grace", "Hello grace"),
        ("ada", "sword", "A swordfish and a sword", "A swordfish and a •••"),
        ("admin", "k7Qx2mVb9", "Debug pwk7Qx2mVb9end", "Debug pw•••end"),
    ],
)
async def test_a_password_is_masked_without_misquoting_the_page(agent, user, password, heading, told):
    await agent.show(f"""<input aria-label=User><input type=password aria-label=Password><h1 id=h></h1>
        <button onclick="h.textContent = '{heading}'">Go</button>""")

    reply = await agent.act({"fill": "User", "value": user}, {"fill": "Password", "value": password}, {"click": "Go"})

    assert told in reply


@pytest.mark.parametrize(
    ("field", "is_secret"),
    [
        ("aria-label=City role=combobox autocomplete=new-password", False),
        ("aria-label=Street autocomplete=new-password", False),
        ("aria-label='Token name'", False),
        ("aria-label='New password' autocomplete=new-password", True),
        ("aria-label=Other name=client_secret", True),
    ],
)
async def test_a_field_is_secret_by_its_name_and_not_by_how_it_keeps_autofill_away(agent, field, is_secret):
    await agent.show(f"<input {field} oninput='out.textContent = `To ${{value}}`'><p id=out></p>")

    reply = await agent.act({"fill": "css=input", "value": "Lisbon"})

    assert ("To •••" if is_secret else "To Lisbon") in reply


async def test_a_key_that_the_app_shows_can_be_used_without_being_seen(agent):
    await agent.show(f"<input aria-label='API key' readonly value={KEY}><input aria-label=Paste id=p>")

    reply = await agent.act(
        {"remember": "API key", "name": "made"},
        {"fill": "Paste", "value": "${made}"},
        {"expect_js": "p.value.endsWith('y-42')"},
    )

    assert reply.startswith("OK")
    assert KEY not in reply


async def test_a_masked_address_is_refused_with_the_way_on(agent, site):
    assert "stands for a secret that was masked" in await agent.act({"open": f"{site.url}/?token=•••"})


async def test_a_model_is_told_no_secret_but_one_that_the_task_spells_out(tmp_path):
    class Echo:
        async def ask(self, question):
            return Answer(question.text)

    settings, task = Settings(project=tmp_path), "Open /?token=mine"
    question = Question("", f"{task} from /?token=theirs", given=task)

    assert (await Meter(Echo(), settings).ask(question, ProjectRedactor(settings))).text == f"{task} from /?token=•••"


def test_environment_files_are_learnt_as_they_come(tmp_path):
    (api := tmp_path / "apps" / "api").mkdir(parents=True)
    redactor = ProjectRedactor(Settings(project=tmp_path))

    (api / ".env.local").write_text("\ufeffexport PAYMENT_KEY='plum 42 x' # live\r\nTITLE=Orchard\r\n", "utf-8")
    (api / ".env.example").write_text("PAYMENT_KEY=your-key-here\n", "utf-8")
    redactor.refresh()

    assert redactor.text("Orchard uses plum 42 x, not your-key-here") == "Orchard uses •••, not your-key-here"


def test_a_trace_masks_the_arguments_of_a_console_line_too():
    event = {"type": "console", "text": "token: plum-42", "args": [{"value": "token:"}, {"value": "plum-42"}]}

    assert TraceScrubber(Redactor(), [event]).event(event)["args"] == [{"value": "token:"}, {"value": "redacted"}]


def test_a_brief_shows_the_change_without_its_keys(tmp_path):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
    for words in (["init", "-qb", "main"], [*who, "commit", "-q", "--allow-empty", "-m", "base"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True)
    files = dict.fromkeys((".envrc", ".dev.vars", "prod.env", "id_ed25519"), "A=LEAK")
    files["deploy"] = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nLEAK"
    files["shop-1.json"] = '{"private_key": "x", "client_id": "LEAK"}'
    files |= {"app.js": 'start({apiKey: "LEAK", theme: "dark"})', ".env.example": "PORT=3000"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    brief = write_brief(tmp_path, "Add payments", "HEAD", Redactor())

    assert "LEAK" not in brief
    assert 'theme: "dark"' in brief
    assert "PORT=3000" in brief


async def test_secrets_that_only_their_place_on_the_page_gives_away_are_masked(agent):
    told = await agent.show("""<h2>Recovery codes</h2><p>Download</p><ul><li>LEAKa-4f243<li>LEAKb-abcde</ul>
        <h2>Orders</h2><p>order-10001<p>order-10002
        <div><div>API key</div><div><input readonly value=LEAK4f9a1c7e2b8d6035></div></div>
        <table><tr><td>DB_PASSWORD<td>LEAK5f9a1c7e2b8d6035<tr><td>COMMIT<td>6f9a1c7e2b8d6035</table>
        <p><input aria-label=Key value=SMTP_PASSWORD><input aria-label=Value>
        <p><input aria-label=Name value=SMTP_HOST><input aria-label="Second value" value=mail.test>""")

    told += await agent.act({"fill": 'textbox "Value"', "value": "LEAK-plum"})
    told += (await agent.reply("look", format="html")).text

    assert "LEAK" not in told
    assert all(plain in told for plain in ("Download", "order-10002", "6f9a1c7e2b8d6035", "mail.test"))


async def test_a_cookie_and_a_password_half_typed_are_masked_in_the_console(agent, site):
    site.route("POST /in", headers={"set-cookie": "shop=LEAK4f9a1c7e2b8d6035"})
    await agent.show("""<input type=password aria-label=Password oninput="console.log(value)">
        <button onclick="fetch('/in', {method: 'POST'}).then(() => console.log('has', document.cookie))">Go</button>""")

    await agent.act({"type": "LEAK-7q!", "into": "Password"}, {"click": "Go"})

    logged = (await agent.reply("logs", kind="console")).text
    assert "has shop=•••" in logged
    assert "LEAK-" not in logged


async def test_a_random_header_is_masked_whatever_its_name(agent, site):
    site.route("/", lambda request: f"<p>Came with {request.headers['x-bypass']}", type="text/html")

    reply = await agent.act({"emulate": "header=X-Bypass: k8Zq2mXv7Lp4Rt9Wb3Nc"}, {"open": site.url})

    assert "Came with •••" in reply
    assert "k8Zq2mXv7Lp4Rt9Wb3Nc" not in reply


async def test_a_password_that_only_the_words_before_it_give_away_is_not_in_a_runs_trace(agent, site, project, home):
    url = site.serve("<p>Send these credentials to her:</p><p>grace@example.test / <code>Vq7mTz2xKp9w</code></p>")
    (project / "a.check.yaml").write_text(f"- open: {url}\n- expect: Gone\n  timeout: 0")

    run = await agent.reply("checks", action="run", path="a.check.yaml")

    written = written_in(home / "output")
    assert run.exit_code == 1
    assert list(home.rglob("trace.zip"))
    assert "grace@example.test" in written
    assert "Vq7mTz2xKp9w" not in written
