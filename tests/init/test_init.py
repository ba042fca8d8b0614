"""`pagewitness init`."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from pagewitness.init.clients import CLIENTS
from pagewitness.init.skill_files import current_skill, is_edited
from review.projects import write


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "shop", {".git/HEAD": ""})


def init(project, *arguments):
    env = {**os.environ, "HOME": str(project.parent), "PATH": ""}
    command = [sys.executable, "-m", "pagewitness", "init", *arguments]
    return subprocess.run(command, cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_sets_up_the_clients_that_it_finds_keeps_what_was_there_and_can_be_run_twice(project):
    theirs = {
        ".mcp.json": '{\n    "mcpServers": {\n        "db": {"command": "db"}\n    }\n}\n',
        ".vscode/mcp.json": '\ufeff{\r\n  // "servers": {} is ours\r\n  "inputs": [],\r\n}\r\n',
        "CLAUDE.md": "Be brief.",
        "AGENTS.md": "# Shop\n",
    }
    write(project, theirs)
    write(project.parent, {".codex/config.toml": "model = 'x'"})

    first = init(project, "--yes")
    written = files_of(project)
    second = init(project, "--yes")

    assert "For Claude Code, Codex, VS Code" in first.stdout
    assert json.loads(written[".mcp.json"])["mcpServers"].keys() == {"db", "pagewitness"}
    assert tomllib.loads(written[".codex/config.toml"].decode())["mcp_servers"]["pagewitness"]["args"] == ["mcp"]
    assert written[".vscode/mcp.json"].endswith(b'},\r\n  // "servers": {} is ours\r\n  "inputs": [],\r\n}\r\n')
    assert written[".vscode/mcp.json"].startswith('\ufeff{\r\n  "servers": {\r\n    "pagewitness"'.encode())
    assert written["CLAUDE.md"] == b"Be brief.\n\n@AGENTS.md\n"
    assert written["AGENTS.md"].startswith(b"# Shop\n")
    assert b"unfinished until it is verified in the running app" in written["AGENTS.md"]
    assert {name for name in written if name.endswith("SKILL.md")} == {
        f"{folder}/skills/pagewitness-{skill}/SKILL.md"
        for folder in (".claude", ".agents")
        for skill in ("browser", "review")
    }
    assert second.stdout.startswith("Already set up")
    assert files_of(project) == written


def test_unless_told_it_only_shows_what_it_would_write(project):
    done = init(project, "--client", "cursor")

    assert ".cursor/mcp.json (new)" in done.stdout
    assert (done.returncode, list(files_of(project))) == (2, [".git/HEAD"])


def test_a_broken_file_stops_it_before_anything_is_written(project):
    before = files_of(write(project, {".cursor/mcp.json": '{"mcpServers": '}))

    done = init(project, "--yes", "--client", "claude", "--client", "cursor")

    assert "Could not add to .cursor/mcp.json" in done.stdout + done.stderr
    assert (done.returncode, files_of(project)) == (2, before)


def test_a_file_of_comments_gains_the_entry_and_an_inline_table_is_named_as_the_cause(project):
    write(project, {".cursor/mcp.json": "// mine\n", ".codex/config.toml": 'mcp_servers = { x = { command = "x" } }'})

    refused, done = (init(project, "--yes", "--client", name) for name in ("codex", "cursor"))

    assert "is an inline table" in refused.stdout + refused.stderr
    assert done.returncode == 0
    assert (project / ".cursor/mcp.json").read_text().startswith('// mine\n\n{\n  "mcpServers"')


SECRET = '[secrets.{0}]\nenv = "{0}_PASSWORD"\norigins = ["*"]\n'
EVERY_CLIENT = [word for name in CLIENTS for word in ("--client", name)]


def entries(project):
    def entry(client):
        read = tomllib.loads if client.has_toml else json.loads
        return read((project / client.config).read_text())[client.table]["pagewitness"]

    return {name: entry(client) for name, client in CLIENTS.items()}


def test_each_entry_names_the_variables_that_the_settings_need_and_gains_later_ones(project, monkeypatch):
    monkeypatch.setenv("ADMIN_PASSWORD", "plum-42-orchard")
    monkeypatch.setenv("PAGEWITNESS_BASE_URL", "http://localhost:1")
    write(project, {"pagewitness.toml": 'model = "openai:m"\n' + SECRET.format("ADMIN")})
    first = init(project, "--yes", "--gate", *EVERY_CLIENT)
    write(project, {"pagewitness.toml": SECRET.format("GUEST")})
    init(project, "--yes", *EVERY_CLIENT)

    found, names = entries(project), {"ADMIN_PASSWORD", "GUEST_PASSWORD", "OPENAI_API_KEY", "PAGEWITNESS_BASE_URL"}
    assert names | {"PAGEWITNESS_HOME"} <= set(found["codex"]["env_vars"])
    assert all(names <= found[name]["env"].keys() for name in ("cursor", "gemini", "vscode"))
    assert found["gemini"]["env"]["GUEST_PASSWORD"] == "${GUEST_PASSWORD}"
    assert found["cursor"]["args"] == found["vscode"]["args"] == ["mcp", "--project", "${workspaceFolder}"]
    assert "AfterAgent" in json.loads((project / ".gemini/settings.json").read_text())["hooks"]
    assert (project / "GEMINI.md").read_text() == "@AGENTS.md\n"
    assert b"plum-42" not in b"".join(files_of(project).values())
    assert "Codex reads this only once you trust the project" in first.stdout


def test_an_entry_from_before_keeps_what_its_user_gave_it(project):
    toml = '[mcp_servers.pagewitness] # mine\ncommand = "mine"\n[mcp_servers.db]\nenv_vars = ["DB"]\n'
    servers = {"pagewitness": {"command": "mine"}, "db": {"env": {"DB": "1"}}}
    files = {".codex/config.toml": toml, ".cursor/mcp.json": json.dumps({"mcpServers": servers})}
    write(project, {**files, "pagewitness.toml": SECRET.format("ADMIN")})

    init(project, "--yes", *EVERY_CLIENT)

    found = entries(project)
    assert (found["codex"]["command"], found["codex"]["env_vars"][0]) == ("mine", "ADMIN_PASSWORD")
    assert (found["cursor"]["command"], found["cursor"]["env"]["ADMIN_PASSWORD"]) == ("mine", "${env:ADMIN_PASSWORD}")
    assert (project / ".codex/config.toml").read_text().endswith('[mcp_servers.db]\nenv_vars = ["DB"]\n')
    assert json.loads((project / ".cursor/mcp.json").read_text())["mcpServers"]["db"] == servers["db"]


def test_an_old_skill_is_brought_up_to_date_unless_it_was_edited(project):
    old = current_skill("An older text.\n", "")
    browser, review = (f".agents/skills/pagewitness-{name}/SKILL.md" for name in ("browser", "review"))
    write(project, {browser: old.replace("\n", "\r\n"), review: old.replace("older", "edited")})

    done = init(project, "--yes", "--client", "codex")

    assert "# Use the browser" in (project / browser).read_text()
    assert "An edited text." in (project / review).read_text()
    assert [line.split()[0] for line in done.stdout.splitlines() if "has your edits" in line] == [review]


def test_the_first_released_skill_counts_as_unedited():
    released = (Path(__file__).parent / "first_review_skill.txt").read_text(encoding="utf-8")

    assert (is_edited("New", released), is_edited("New", released + "Mine.")) == (False, True)


def test_the_preview_has_none_of_the_users_own_text(project):
    write(project, {".gemini/settings.json": '{"mcpServers": {"db": {"args": ["plum-42"]}}, "hooks": {}}'})

    shown = init(project, "--client", "gemini", "--gate").stdout

    assert '"pagewitness": {' in shown and "AfterAgent" in shown and "plum" not in shown


def test_an_entry_whose_program_is_gone_is_not_called_set_up(project):
    write(project, {".mcp.json": json.dumps({"mcpServers": {"pagewitness": {"command": str(project / "gone")}}})})

    done = init(project, "--yes", "--client", "claude")

    assert done.returncode and "gone, which is not there" in done.stderr
