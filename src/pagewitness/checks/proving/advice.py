"""For a fault that a check misses, the expectation that would catch it."""

from __future__ import annotations

from collections.abc import Sequence

from pagewitness.checks.format.templates import references
from pagewitness.checks.proving.faults import InjectedFault
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.rules.secrets import names_a_secret_field


def advice(fault: InjectedFault, steps: Sequence[Step], *, sees_rows: bool = False) -> str:
    """`steps` are the check's, as written."""
    call = fault.call
    request = " ".join(call.label.split()[:2])
    if fault.kind == "empty":
        otherwise = f"If it is beside the point, list `{request}` under `prove_ignores`."
        return f"Expect something that it puts on the page. {otherwise}"
    if fault.kind == "error":
        status = f" {call.answer.status}" if call.answer else ""
        return f"Add `expect_request: {request}{status}` after line {call.line}."
    actions = [index for index, step in enumerate(steps) if step.spec.group == "action"]
    at = actions[call.action - 1] if call.action else 0
    later = steps[at + 1 :]
    load = next((index for index, step in enumerate(later) if step.has(Trait.LOADS_ANEW)), len(later))
    typed = [step for step in steps[: at + 1] if step.has(Trait.OVERWRITES) and step.value]
    typed = [step for step in typed if "secret." not in str(step.value) and not names_a_secret_field(step.subject)]
    varying = [step for step in typed if any(references(step.value or ""))]
    if any(step.spec.group == "expectation" for step in later[load:]) and not varying:
        return "What is expected afterwards is true without it. Put ${unique} in a value, or undo the write in `setup`."
    if request.startswith("DELETE"):
        return "Reload, then `expect_no` what was deleted."
    # What was entered before an earlier press belongs to that one's write.
    pressed = (index for index in reversed(actions) if index < at and not steps[index].has(Trait.ENTERS))
    own = steps[next(pressed, 0) : at + 1]
    typed, varying = ([step for step in each if step in own] for each in (typed, varying))
    if typed and sees_rows:
        return f"Add `expect_stored: {(varying or typed)[-1].value}` after line {call.line}."
    if typed:
        return f"Reload, then expect the value `{(varying or typed)[-1].value}`."
    return "Reload, then expect what it changed."
