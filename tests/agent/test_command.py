"""`pagewitness agent`, as a process, with a model behind an OpenAI-compatible URL."""

import json
import re
import shutil
from pathlib import Path

import pytest

from agent_models import ModelServer
from pagewitness.demo.app import EMAIL, PASSWORD, DemoApp

CARD = Path(__file__).parents[2] / "examples" / "admin-task.check.yaml"


def admin(text):
    task = text.splitlines()[1]
    if "STEPS SO FAR\nnone" not in text:
        return "done", {"reason": "It worked."}
    ways = {
        "Log in": [
            {"fill": "Email", "value": EMAIL},
            {"fill": "Password", "value": "${password}"},
            {"click": "Log in"},
        ],
        "Try to": [
            {"click": "Add user"},
            {"fill": "Name", "value": "Ada"},
            {"fill": "Email", "value": "ada@"},
            {"click": "Create"},
        ],
        "Correc": [{"fill": "Email", "value": "".join(re.findall(r"\S+@[\w.]+", task))}, {"click": "Create"}],
        "Log ou": [{"click": "".join(re.findall(r'"Log out" \[(e\d+)', text))}],
    }
    return "act", {"reason": f"Because: {task[:6]}", "steps": ways[task[:6]]}


def test_the_admin_scenario_runs_from_a_card_and_then_replays_with_no_model_call(cli, project):
    shutil.copy(CARD, project)
    with DemoApp() as app, ModelServer(admin) as server:
        flags = ("--base-url", app.url, "--model", "m", "--model-url", server.url, "--json")
        found = cli("agent", CARD.name, "--record", *flags, DEMO_PASSWORD=PASSWORD)
        calls = len(server.requests)
        replayed = cli("run", "--no-trace", "--no-screenshots", *flags, DEMO_PASSWORD=PASSWORD)

    assert (found.returncode, replayed.returncode) == (0, 0), found.stderr + replayed.stderr
    assert json.loads(found.stdout)["checks"][0]["tokens"] == 100 * calls
    assert len(server.requests) == calls == 8
    lock = (project / "admin-task.lock.json").read_text(encoding="utf-8")
    assert PASSWORD not in str(server.requests) + lock + found.stdout


def test_a_lie_about_a_sentence_fails_and_a_person_can_pause_the_model(cli, project, site):
    paused = []

    def liar(text):
        if not paused:
            paused.extend([cli("pause"), cli("resume")])
        return ("done", {"reason": "Ada was added."}) if text.startswith("TASK") else "Nothing was clicked."

    with ModelServer(liar) as server:
        flags = ("--base-url", site.serve("<button>Add</button>"), "--model", "m", "--model-url", server.url)
        result = cli(
            "agent", "Add Ada", "--expect", "Ada", "--save", "ada.check.yaml", *flags, PAGEWITNESS_TIMEOUT="0.2"
        )

    assert result.returncode == 1, result.stdout + result.stderr
    assert result.stdout.startswith("failed")
    assert [each.returncode for each in paused] == [0, 0]
    assert "A person had control" in str(server.requests[1])
    assert [file.name for file in project.iterdir()] == ["ada.check.yaml"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (("Add Ada", "--base-url", "http://127.0.0.1:1"), 3, "--model PROVIDER:NAME"),
        (("prose.yaml",), 2, "prose.yaml:2:14: `acceptance` is judged by code"),
    ],
)
def test_what_is_missing_is_said_before_anything_runs(cli, project, arguments, code, said):
    (project / "prose.yaml").write_text("goal: Add Ada\nacceptance: [Ada is listed]", encoding="utf-8")

    result = cli("agent", *arguments)

    assert result.returncode == code
    assert said in result.stderr
