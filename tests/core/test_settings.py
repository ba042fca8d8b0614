from pathlib import Path

import pytest

from pagewitness.core.errors import BadInput
from pagewitness.core.settings import load_settings

SAMPLE = Path(__file__).parents[1] / "samples" / "settings-1.toml"


@pytest.fixture(autouse=True)
def own_home(home, monkeypatch):
    home.mkdir()
    monkeypatch.setenv("PAGEWITNESS_HOME", str(home))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_however_it_was_saved_and_from_a_subfolder(project, encoding):
    (project / "pagewitness.toml").write_text(SAMPLE.read_text(), encoding=encoding, newline="\r\n")
    (project / "src").mkdir()

    settings = load_settings(start=project / "src")

    assert (settings.project, settings.timeout, settings.secrets["admin"].env) == (project, 8, "ADMIN_PASSWORD")
    assert settings.folders == [project / "../fixtures"]


def test_flags_beat_variables_which_beat_the_project_which_beats_the_user(project, home, monkeypatch):
    (home / "settings.toml").write_text("timeout = 1\nbudget = 1000\nidle = 1\nload_timeout = 1")
    (project / "pagewitness.toml").write_text("timeout = 2\nbudget = 2000\nidle = 2")
    monkeypatch.setenv("PAGEWITNESS_TIMEOUT", "3")
    monkeypatch.setenv("PAGEWITNESS_BUDGET", "3000")
    monkeypatch.setenv("PAGEWITNESS_APP_HOSTS", "a.test, b.test")

    settings = load_settings({"timeout": 4, "headed": None}, start=project)

    assert (settings.timeout, settings.budget, settings.idle, settings.load_timeout) == (4, 3000, 2, 1)
    assert (settings.app_hosts, settings.source_of("budget")) == (["a.test", "b.test"], "PAGEWITNESS_BUDGET")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("timout = 3", "Did you mean `timeout`?"),
        ("timeout = 'soon'", "`timeout`: Input should be a valid number"),
        ("timeout = ", "line 1"),
        ("format = 2", "newer than ours"),
        ("[secrets.a]\nenv = 'A'", "`secrets.a.origins`"),
    ],
)
def test_a_mistake_names_its_file_and_cause(project, text, cause):
    (project / "pagewitness.toml").write_text(text + "\n")

    with pytest.raises(BadInput, match=r"pagewitness\.toml") as raised:
        load_settings(start=project)

    assert cause in raised.value.message


def test_the_home_folder_is_no_project(monkeypatch, project):
    monkeypatch.setenv("HOME", str(project))

    assert project not in load_settings(start=project).reach.allowed
