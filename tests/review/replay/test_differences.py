from pathlib import Path

import pytest

from pagewitness.review.live.reading import Thing
from pagewitness.review.replay.differences import difference, outcome_of


def runs(pages):
    """A page is its texts between bars, and then its links."""
    parts = (page.partition(" @") for page in pages)
    return [
        outcome_of(tuple(Thing("text", text) for text in texts.split("|")), links.split(), [], Path("/project"))
        for texts, _, links in parts
    ]


@pytest.mark.parametrize(
    ("changed", "base", "told"),
    [
        (["98 online, worth $47", "12 online, worth $47"], ["5 online, worth $86", "7 online, worth $86"], "$47"),
        (["dune|yes|emma|no"] * 2, ["dune|no|emma|yes"], '"yes", where the base has "no"'),
        (["mail @mailto:ada"] * 2, ["mail @mailto:ada@example.test"], "a link to"),
        (["total"] * 2, ["total|tax"], 'only the base has the text "tax"'),
        (["total|tax"] * 2, ["total"], 'only the change has the text "tax"'),
    ],
)
def test_what_every_run_of_one_side_has_and_none_of_the_other_is_a_difference(changed, base, told):
    assert told in difference(runs(changed), runs(base))


@pytest.mark.parametrize(
    ("changed", "base"),
    [
        (["total:|9"] * 2, ["total: 9"]),
        (["as of 10:01:02"] * 2, ["as of 10:01:09"]),
        (["98 online", "12 online"], ["5 online"]),
        (["tip: rest"] * 2, ["tip: walk", "tip: read"]),
    ],
)
def test_markup_times_and_chance_are_none(changed, base):
    assert difference(runs(changed), runs(base)) == ""
