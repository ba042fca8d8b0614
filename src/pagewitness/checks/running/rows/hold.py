"""Holds a replayed step to what it did in the database when it was recorded."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import Effects
from pagewitness.checks.running.rows.cells import other_cells
from pagewitness.checks.running.rows.comparison import Comparison
from pagewitness.checks.running.rows.extra import extra_rows
from pagewitness.checks.running.rows.missing import missing_rows, no_row, states_to_look_up
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.rules.allow import is_excused
from pagewitness.rules.rows.mistaken import is_about_a_record
from pagewitness.session.session import Session

_PAUSE = 0.1
_MAX_TOLD = 3


async def hold_to_recorded_rows(record: StepRecord, recorded: Effects, session: Session, general: Generaliser) -> None:
    """A warning that the recording did not draw is a problem now, and so is a difference that data cannot explain."""
    if record.failure:
        return
    found = await _differences(record, recorded, session, general)
    # An update may find its value already there, and so leave no row.
    is_due = found or record.rows or any(row.kind == "deleted" for row in recorded.written)
    if not any(one.kind == "rows" for one in record.findings):
        record.findings += found[:_MAX_TOLD]
    kinds = ["rows"] * bool(is_due) + ["data"] * recorded.keeps_values
    record.findings = [replace(one, severity="problem") if one.kind in kinds else one for one in record.findings]


async def _differences(record: StepRecord, recorded: Effects, session: Session, general: Generaliser) -> list[Finding]:
    """A row that is missing is waited for, as an expectation would be."""
    server = session.server
    end = time.monotonic() + session.settings.timeout * (record.outcome == "OK")
    is_of_one = is_about_a_record(list(session.journal)) or any(row.own.named_by for row in recorded.written)

    def problems(texts: list[str]) -> list[Finding]:
        found = (Finding("problem", "rows", session.redactor.text(text)) for text in dict.fromkeys(texts))
        return [one for one in found if not is_excused(one, session.noise.allow)]

    while tables := await server.tables_in_view(record):
        written = [row for row in recorded.written if row.table in tables]
        seen, earlier = await server.traced_around(record)
        comparison = Comparison(written, seen, server.new_rows(), general, is_of_one)
        unset = [
            table for table, cells in states_to_look_up(comparison) if not await server.has_cells(record, table, cells)
        ]
        missing = problems([*missing_rows(comparison, earlier), *(no_row("written", table) for table in unset)])
        if not missing or time.monotonic() >= end:
            return [*missing, *problems([*other_cells(comparison), *extra_rows(comparison)])]
        await asyncio.sleep(_PAUSE)
        await server.read(record)
    return []
