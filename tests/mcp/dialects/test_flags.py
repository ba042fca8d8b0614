import json
import shlex

import pytest

from pagewitness.core.errors import BadInput
from pagewitness.mcp.dialects.server import Translator


@pytest.fixture
def start(project, home, monkeypatch):
    monkeypatch.chdir(project)
    return lambda name, line, **ours: Translator(name, {"project": project, "home": home, **ours}, shlex.split(line))


@pytest.mark.parametrize(
    ("name", "line", "setting", "value"),
    [
        ("playwright", "--headless", "headed", False),
        ("playwright", "--isolated", "profile", ""),
        ("playwright", "--device 'iPhone 15'", "viewport", "iPhone 15"),
        ("playwright", "--viewport-size=800,600", "viewport", "800,600"),
        ("playwright", "--cdp-endpoint http://127.0.0.1:1", "cdp_url", "http://127.0.0.1:1"),
        ("playwright", "--proxy-server socks5://127.0.0.1:1", "proxy", "socks5://127.0.0.1:1"),
        ("playwright", "--no-sandbox", "browser_args", ["--no-sandbox"]),
        ("playwright", "--timeout-action 2500", "timeout", 2.5),
        ("devtools", "--headless=false", "headed", True),
        ("devtools", "--headless true -e /opt/chrome", "browser", "/opt/chrome"),
        ("devtools", "--browser-url=http://127.0.0.1:1", "cdp_url", "http://127.0.0.1:1"),
        ("devtools", "--chrome-arg=--a --chromeArg=--b=c", "browser_args", ["--a", "--b=c"]),
        ("devtools", "--no-javascript-evaluation", "disabled", ["scripts"]),
        ("devtools", "--blockedUrlPattern *://a.test/*", "blocked_origins", ["http://a.test", "https://a.test"]),
    ],
)
def test_a_flag_in_their_spelling_becomes_our_setting(start, name, line, setting, value):
    translator = start(name, line)

    assert getattr(translator.host.settings, setting) == value and translator.setup.notes == []


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("playwright", "--redact-url-params token", "--redact-url-params cannot be honoured"),
        ("playwright", "--block-downloads", "may be a restriction"),
        ("playwright", "--block-service-workers --cdp-endpoint http://127.0.0.1:1", "already running"),
        ("playwright", "--executable-path", "missing or wrong value"),
        ("playwright", "@playwright/mcp@latest", "belongs to no flag"),
        ("devtools", "--allowedUrlPattern https://a.test/docs/*", "not a whole origin"),
        ("devtools", "--blockedUrlPattern https://a.test/* -u http://127.0.0.1:1", "cannot be enforced"),
        ("devtools", "--autoConnect --userDataDir .", "found no Chrome"),
        ("cdp", "--isolated", "no option --isolated"),
    ],
)
def test_a_restriction_that_cannot_be_honoured_stops_the_start(start, name, line, cause):
    with pytest.raises(BadInput, match=cause):
        start(name, line)


def test_any_other_flag_that_cannot_be_honoured_is_named_on_stderr(cli):
    ran = cli("mcp", "--tools", "playwright", "--save-session", "--browser", "chrome", "--caps=devtools", input="")

    assert (ran.returncode, ran.stdout) == (0, "")
    assert [line.split()[1] for line in ran.stderr.splitlines()] == ["--save-session", "--caps"]


def test_a_config_file_and_variables_count_and_never_loosen_the_projects_blocks(start, project, monkeypatch):
    config = {"browser": {"contextOptions": {"viewport": {"width": 800, "height": 600}}}, "capabilities": ["vision"]}
    (project / "mcp.json").write_text(json.dumps({**config, "network": {"blockedOrigins": ["b.test"]}}))
    (project / "pagewitness.toml").write_text('blocked_origins = ["a.test"]')
    monkeypatch.setenv("PLAYWRIGHT_MCP_ALLOWED_ORIGINS", "c.test;d.test")

    translator = start("playwright", "--config mcp.json", browser="firefox")

    settings = translator.host.settings
    assert (settings.viewport, settings.engine) == ("800x600", "firefox") and settings.browser != "firefox"
    assert (settings.blocked_origins, settings.allowed_origins) == (["a.test", "b.test"], ["c.test", "d.test"])
    assert settings.profile and "browser_mouse_wheel" in [tool.name for tool in translator.offered()]


@pytest.mark.parametrize("options", [{"javaScriptEnabled": False}, {"offline": True}, {"acceptDownloads": False}])
def test_a_restriction_in_a_config_file_stops_the_start(start, project, options):
    (project / "mcp.json").write_text(json.dumps({"browser": {"contextOptions": options}}))

    with pytest.raises(BadInput, match="may be a restriction"):
        start("playwright", "--config mcp.json")


def test_a_proxy_in_a_config_file_keeps_its_login(start, project):
    proxy = {"server": "127.0.0.1:1", "username": "ada", "password": "p@ss"}
    (project / "mcp.json").write_text(json.dumps({"browser": {"launchOptions": {"proxy": proxy}}}))

    assert start("playwright", "--config mcp.json").host.settings.proxy == "http://ada:p%40ss@127.0.0.1:1"


def test_switches_choose_the_groups_of_tools(start):
    def names(line):
        return {tool.name for tool in start("devtools", line).offered()}

    assert names("--slim") == {"navigate", "evaluate", "screenshot"}
    assert names("") - names("--no-category-network") == {"list_network_requests", "get_network_request"}
    assert names("") - names("--categoryEmulation=false") == {"emulate", "resize_page"}
    assert names("--experimentalVision") - names("") == {"click_at"}
