"""`--update`: what was healed in a check that passed goes into its file and its lock."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from pagewitness.checks.format.lock import Lock, write_lock
from pagewitness.checks.format.model import Item, Line
from pagewitness.checks.healing.rewrite import StepRewrite, rewrite
from pagewitness.checks.running.attempt import CheckAttempt
from pagewitness.checks.running.plan import Job
from pagewitness.core.errors import Refused


class Updates:
    def __init__(self) -> None:
        self._steps: dict[Path, tuple[Item, ...]] = {}

    def current(self, job: Job) -> Job:
        """A check's later viewports were read before its file was rewritten."""
        steps = self._steps.get(job.check.file)
        return job if steps is None else replace(job, check=replace(job.check, steps=steps))

    def apply(self, attempt: CheckAttempt, fresh: Lock) -> None:
        """`fresh` is the attempt's own recording, which starts with an entry for each line that it played."""
        file, result = attempt.check.file, attempt.result
        played = [one for one in attempt.played if one.phase == "steps" and isinstance(one.item, Line)]
        changes = {
            index: StepRewrite(one.item.place, one.item.step, one.line.step)
            for index, one in enumerate(played)
            if isinstance(one.item, Line) and one.line and one.is_healed
        }
        try:
            if shared := next((each.place for each in changes.values() if each.place.file != file), None):
                raise Refused(f"{shared} is in a file that other checks may use")
            if changes:
                rewrite(file, list(changes.values()))
        except Refused as refusal:
            result.notes.append(f"It was not updated: {refusal.message.removesuffix('.')}. Change the target by hand.")
            return
        for index, change in changes.items():
            fresh.steps[index].step = change.after.to_data()
        fresh.noise = sorted({*fresh.noise, *attempt.lock.noise})
        write_lock(file, fresh)
        healed = {one.item: one.line for one in played if one.line and one.is_healed}
        self._steps[file] = tuple(healed.get(item, item) for item in attempt.check.steps)
        for shown in result.healed:
            shown.updated = True
