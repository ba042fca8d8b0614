"""What `export` writes is run by the real pytest-playwright and Playwright Test."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from export_cases import NODE, NODE_MODULES, file_name, run_exported, write_checks
from pagewitness.checks.export import dialects
from pagewitness.checks.export.dialects import Python, TypeScript
from pagewitness.checks.export.playwright_test import export_check
from pagewitness.checks.format.loader import Loader
from pagewitness.checks.format.lock import Lock, Recorded, RecordedElement
from pagewitness.core.errors import BadInput

TOUR = Path(__file__).parents[1] / "tour"
FALSE = {
    "part": "{expect: Ad, timeout: 0.2}",
    "there": "{expect_no: Ad, timeout: 0.2}",
    "number": "{expect: css=#fee, contains: 500 €, timeout: 0.2}",
    "word": "{expect: css=#fee, contains: refundable, timeout: 0.2}",
    "problem": "{click: Break}, {expect: Ada}",
}


def exported(file, language, folder):
    return export_check(Loader().load(file), Lock(), language, folder, str)


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_it_passes_the_tour_and_fails_what_is_false(tmp_path, site, language):
    """`benchmarks/exports.py` runs all of the cases, and the checks themselves too."""
    site.route("/index.html", (TOUR / "index.html").read_bytes(), type="text/html")
    for name, steps in FALSE.items():
        (tmp_path / f"{name}.check.yaml").write_text(f"steps: [{{open: /index.html}}, {steps}]")
    write_checks(site, tmp_path, ["bad_error_toast", "bad_debounce", "people"])
    for file in (TOUR / "tour.check.yaml", *tmp_path.glob("*.check.yaml")):
        test = tmp_path / file_name(file.name.split(".")[0], language)
        test.write_text(exported(file, language, tmp_path), "utf-8")

    failed = run_exported(tmp_path, language, site.url)

    expected = {"tour": False, "people": False, **dict.fromkeys([*FALSE, "bad_error_toast", "bad_debounce"], True)}
    assert failed == expected, (tmp_path / f"{language}.log").read_text(encoding="utf-8")


def test_a_do_step_is_exported_as_its_recorded_actions(tmp_path):
    file = tmp_path / "a.check.yaml"
    file.write_text("- open: /\n- do: Add Ada\n- expect_request: POST /users\n- expect: Added")
    actions = [Recorded(step={"fill": "Name", "value": "Ada"}), Recorded(step={"click": 'button "Add"'})]
    lock = Lock(steps=[Recorded(step={"do": "Add Ada"}, actions=actions)])

    code = export_check(Loader().load(file), lock, "python", tmp_path, str)

    inside = code.partition("with page.expect_response")[2].partition("watch.expect_seen")[0]
    assert '\n        fill(field(page, whole("Name")), "Ada")' in inside and 'whole("Add")).click()' in inside


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("- open: /", "expects nothing"),
        ("- do: Log in\n- expect: Hi", ":1:3: A `do` step needs a model or a recording"),
        ("- open: /\n- expect_stored: Hi", ":2:3: `expect_stored` cannot be exported"),
        ("- as: guest\n- clock: +1h\n- expect: Hi", ":2:3: `clock` cannot be exported together with `as`"),
        ("- emulate: slow-4g\n- expect: Hi", ":1:3: Playwright cannot set `slow-4g`"),
    ],
)
def test_what_has_no_equal_is_refused_and_not_left_out(tmp_path, steps, message):
    (tmp_path / "a.check.yaml").write_text(steps)

    with pytest.raises(BadInput, match=message):
        exported(tmp_path / "a.check.yaml", "python", tmp_path)


def test_each_helper_comes_with_all_that_it_needs(tmp_path):
    for dialect, suffix in ((Python(), "py"), (TypeScript(), "ts")):
        source = (Path(dialects.__file__).parent / dialect.helper_file).read_text(encoding="utf-8")
        for name in re.findall(r"(?m)^(?:async )?(?:def|function|class) (\w+)", source):
            (tmp_path / f"{name}.{suffix}").write_text(dialect.file("a", "a", [f"{name}()"], []), encoding="utf-8")

    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "--output-format=concise"]
    tsc = [NODE, NODE_MODULES / "typescript/bin/tsc", "--noEmit", *tmp_path.glob("*.ts")]
    said = [subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout for command in (ruff, tsc)]

    assert said[0] == "All checks passed!\n"
    assert "Cannot find module '@playwright/test'" in said[1]  # It did check them.
    assert set(re.findall(r"Cannot find name '(\w+)'", said[1])) <= {"process"}


def test_a_summary_is_not_looked_for_as_a_button(tmp_path):
    file = tmp_path / "a.check.yaml"
    file.write_text("- click: Hours\n- expect: Open")
    element = RecordedElement(target='button "Hours"', role="button", name="Hours", fingerprint={"tag": "summary"})
    lock = Lock(steps=[Recorded(step={"click": "Hours"}, target=element)])

    code = export_check(Loader().load(file), lock, "python", tmp_path, str)

    assert 'page.locator("summary").filter(has_text=whole("Hours")).click()' in code


def test_a_field_with_no_label_of_its_own_is_found_by_its_recorded_name(tmp_path):
    (file := tmp_path / "a.check.yaml").write_text("- fill: Title\n  value: Ferns\n- expect: Saved")
    facts = {"tag": "input", "attributes": {"name": "title"}}
    element = RecordedElement(role="textbox", name="", fingerprint=facts)
    lock = Lock(steps=[Recorded(step={"fill": "Title", "value": "Ferns"}, target=element)])

    assert re.search(
        r"""locator\(.input\[name=\W+title""", export_check(Loader().load(file), lock, "python", tmp_path, str)
    )
