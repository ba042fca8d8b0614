from pagewitness.browser.page.tables import merged
from pagewitness.rules.secrets import Redactor


def test_two_tables_stay_apart_once_their_readings_are_masked():
    common = {"name": "", "declared": 0, "isVirtual": False, "isPlaced": False}
    readings = [
        {"identity": f"1x9k2b71q4z8m3.{number}", "rows": [{"place": 0, "cells": [[1, text]]}], **common}
        for number, text in ((10, "Ada"), (11, "Bob"))
    ]

    assert [table.rows for table in merged(Redactor().data(readings), is_whole=False)] == [[["Ada"]], [["Bob"]]]
