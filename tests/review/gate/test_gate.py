"""Whether the tree as it is has been reviewed, and how each client's stop hook is told."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pagewitness.cli.main import main
from pagewitness.init.clients import CLIENTS
from pagewitness.init.hooks import FILES, declaration
from pagewitness.init.merge import with_hook
from pagewitness.init.plan import plan_edits
from pagewitness.review.change.git import Repository
from pagewitness.review.gate import content
from pagewitness.review.gate.records import Record, add_record
from review.projects import commit, git, write

CHECK = "steps:\n  - open: /\n  - expect: Saved\n  - reload\n  - expect: Bio\n    value: Hello\n"


@pytest.fixture
def gate(project, home, monkeypatch):
    monkeypatch.chdir(commit(project, {"app.js": "1", "checks/a.check.yaml": CHECK, "checks/b.check.yaml": CHECK}))
    git(project, "checkout", "-b", "mine")
    return lambda *arguments, **more: CliRunner().invoke(main, ["gate", *arguments], catch_exceptions=False, **more)


def reviewed(project, verdict="passed", base=None):
    repository = Repository.around(project)
    commit = repository.base(base).commit
    add_record(repository.root, Record(commit, content.of_tree(repository, commit), verdict, "The reason.", ""))


def test_a_review_counts_for_exactly_its_content_whether_or_not_that_is_committed(gate, project):
    write(project, {"README.md": "New", "tests/a.js": "1", "checks/c.check.yaml": CHECK})
    assert gate().exit_code == 0
    write(project, {"app.js": "2", "né w.js": "1"})
    assert gate().exit_code == 1
    reviewed(project)
    commit(project, {"README.md": "Newer"})
    assert gate().exit_code == 0
    write(project, {"né w.js": "2"})
    assert gate().output.startswith("unreviewed: né w.js changed since the last review that passed.")
    write(project, {"né w.js": "1"})
    reviewed(project, "untested")
    assert gate().exit_code == 0
    reviewed(project, "failed")
    assert (gate().exit_code, gate().output.partition(" Fix")[0]) == (1, "failed: The reason.")


@pytest.mark.parametrize(("is_first_reviewed", "code"), [(True, 0), (False, 1)])
def test_a_review_of_the_last_commit_does_not_vouch_for_those_before(gate, project, is_first_reviewed, code):
    write(project, {"app.js": "2"})
    if is_first_reviewed:
        reviewed(project)
    write(commit(project), {"new.js": "1"})
    reviewed(project, base="HEAD")

    assert gate().exit_code == code


def test_with_a_base_it_names_weakened_checks_and_not_moved_ones(gate, project):
    git(project, "mv", "checks/b.check.yaml", "checks/c.check.yaml")
    write(project, {"checks/a.check.yaml": CHECK.replace("    value: Hello\n", "")})
    assert gate("--base", "main").output.splitlines()[1:] == [
        "? checks/a.check.yaml lost 1 expectation: expect: Bio, value: Hello"
    ]
    (project / "checks/c.check.yaml").unlink()
    assert "? checks/b.check.yaml was deleted" in gate("--base", "main").output


@pytest.mark.parametrize(
    ("client", "key", "again"),
    [
        ("claude", "decision", {"stop_hook_active": True}),
        ("codex", "decision", {"stop_hook_active": True}),
        ("cursor", "followup_message", {"loop_count": 1}),
        ("gemini", "decision", {"stop_hook_active": True}),
        ("vscode", "hookSpecificOutput", {"stop_hook_active": True}),
    ],
)
def test_a_hook_holds_an_agent_back_once_and_lets_a_blocked_one_go(gate, project, client, key, again):
    def asked(event):
        done = gate("--hook", client, input=event)
        assert done.exit_code == 0
        return json.loads(done.stdout)

    write(project, {"app.js": "2"})
    assert "review start" in json.dumps(first := asked("{}"))
    assert key in first
    assert asked(json.dumps(again)) == asked("not JSON") == {}
    reviewed(project, "blocked")
    assert (asked("{}"), gate().exit_code) == ({}, 1)


def test_a_commit_on_the_default_branch_does_not_get_past_the_hook(gate, project):
    def asked(event="{}"):
        return gate("--hook", "claude", input=event).stdout

    git(project, "checkout", "-B", "main")
    start = Repository.around(project).base(None).commit
    assert asked() == "{}\n"
    commit(project, {"app.js": "2"})
    assert f"--base {start[:12]}" in asked()
    reviewed(project, base=start)
    assert asked() == "{}\n"
    commit(project, {"app.js": "3"})
    git(project, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert asked() == "{}\n"


@pytest.mark.parametrize(
    "before",
    ["", "{}", '{"model": "x"}', '{"hooks": {}}', '{"hooks": {"Stop": []}}', '{"hooks": {"Stop": [{"a": 1}]}}'],
)
def test_a_hook_is_added_once_beside_what_is_there(before):
    ours = declaration("claude", "pagewitness gate --hook claude")
    had = json.loads(before or "{}")

    after = with_hook(before, ours)

    assert json.loads(after) == had | {"hooks": {"Stop": ours["hooks"]["Stop"] + had.get("hooks", {}).get("Stop", [])}}
    assert with_hook(after, ours) == after


def test_init_writes_hooks_only_when_asked(settings):
    paths = [{edit.path for edit in plan_edits(settings, list(CLIENTS.values()), gate=gate)} for gate in (False, True)]

    assert paths[1] - paths[0] == set(FILES.values()) - {CLIENTS["gemini"].config}


def test_it_imports_nothing_heavy():
    code = "import sys, pagewitness.cli.commands.gate; print({'pydantic', 'asyncio', 'playwright'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
