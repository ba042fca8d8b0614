"""Calls from models that send every field of the schema."""

import pytest

from pagewitness.core.errors import BadInput
from pagewitness.core.padding import may_ask_less
from pagewitness.core.steps import parse_step
from pagewitness.core.verbs import VERBS
from pagewitness.tools import all_tools, tool_named

BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def padding_of(schema):
    return {name: field.get("enum", [BLANKS[field["type"]]])[0] for name, field in schema["properties"].items()}


PADDING = padding_of(tool_named("act").schema()["properties"]["steps"]["items"])


@pytest.mark.parametrize(
    "step",
    [
        *(verb.example for verb in VERBS.values()),
        {"fill": "Name", "value": ""},
        {"fill": "Quantity", "value": 0},
        {"select": "Tags", "values": ["a", "b"]},
        {"expect": "row", "count": 3, "soft": True},
        {"look": "true"},
    ],
    ids=str,
)
def test_a_padded_step_is_the_plain_one(step):
    assert parse_step(PADDING | step) == parse_step(step)


def test_a_blank_is_meant_when_no_unused_field_has_it():
    assert parse_step({"expect": "row", "count": 0, "click": "", "open": ""}).count == 0
    assert parse_step({"expect": "Name", "value": "", "reload": False, "by": 0, "status": 0}).value == ""


@pytest.mark.parametrize(
    "step",
    [
        PADDING,
        PADDING | {"click": "Save", "open": "/"},
        PADDING | {"click": "Save", "contains": "a"},
        PADDING | {"click": "Save", "valeu": 0},
        {"expect_request": "POST /pay", "count": 0},
        {"expect_request": "POST /pay", "count": 0, "click": ""},
    ],
)
def test_what_is_not_padding_is_still_refused(step):
    with pytest.raises(BadInput):
        parse_step(step)


def test_a_reply_warns_only_where_a_dropped_blank_could_have_been_meant():
    assert may_ask_less(PADDING | {"expect": "row"}) and may_ask_less(PADDING | {"dialog": "accept"})
    assert not any(map(may_ask_less, [PADDING | {"click": "Save"}, {"expect": "row", "count": 0}, "reload"]))


@pytest.mark.parametrize("tool", all_tools(), ids=lambda tool: tool.name)
def test_a_padded_call_has_no_argument_that_the_plain_one_lacks(tool):
    padded = tool.read_arguments(padding_of(tool.schema()) | tool.example, from_cli=False)

    assert {name: value for name, value in padded.items() if value != []}.items() <= tool.example.items()
