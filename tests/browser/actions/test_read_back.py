import pytest

from pagewitness.browser.actions.read_back import is_reformatted


@pytest.mark.parametrize(
    ("wanted", "shown", "is_same"),
    [
        ("mary-jane+x@example.test", "maryjanex@example.test", False),
        ("O'Brien", "OBrien", False),
        ("Mary-Jane@Example.test", "mary-jane@example.test", True),
        ("ab-12-cd", "AB12CD", True),
        ("2026-03-14", "March 14, 2026", True),
        ("2026-03-04", "3 Apr 2026", False),
        ("555-0100", "5550100", True),
    ],
)
def test_words_that_lose_the_mark_between_them_are_not_just_reformatted(wanted, shown, is_same):
    assert is_reformatted(wanted, shown) == is_same
