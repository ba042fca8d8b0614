from types import SimpleNamespace

import pytest

from pagewitness.checks.proving.advice import advice
from pagewitness.core.steps import parse_steps

STEPS = parse_steps([{"open": "/"}, {"fill": "Title", "value": "${title}"}, {"click": "Save"}, {"click": "Delete"}])


@pytest.mark.parametrize(
    ("action", "told"),
    [(3, "Add `expect_stored: ${title}` after line 9."), (4, "Reload, then expect what it changed.")],
)
def test_a_value_is_expected_only_of_the_write_that_sent_it(action, told):
    fault = SimpleNamespace(kind="lost", call=SimpleNamespace(label="POST /bills", action=action, line=9))

    assert advice(fault, STEPS, sees_rows=True) == told
