"""The half that is reported, in the tables that cases.py describes. It is model-labelled.

Whoever tunes the healer must not read this file, nor the lines that a run of it prints for each case.
"""

LEAD_UPS = {}
SEEDED = {}
WAGTAIL = {}
