"""Judges a review from what was seen. Nothing here touches a browser or a file."""

from __future__ import annotations

from dataclasses import dataclass, field

from pagewitness.audits import layout
from pagewitness.core.errors import Code
from pagewitness.core.facts import Flag
from pagewitness.core.text import count_of, one_line, quote
from pagewitness.core.verdicts import Verdict
from pagewitness.evidence.bundle.model import Problem
from pagewitness.evidence.bundle.records import problem_of
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.live.causes import layout_cause, who_asks, wrong_port
from pagewitness.review.live.faults import ReviewFault, faults_of, held_after_a_fix, is_fixed
from pagewitness.review.live.trail import Entry, page_of
from pagewitness.review.live.views import Sighting, fault_key
from pagewitness.review.live.writes import said_of, why_lost
from pagewitness.review.verdict.evidence import Evidence, weigh
from pagewitness.review.verdict.seen import Seen


@dataclass(slots=True)
class Judgement:
    verdict: Verdict = "passed"
    reason: str = ""
    failures: list[str] = field(default_factory=list)
    at_fault: set[int] = field(default_factory=set)  # The entries in which those came about.
    unblamed: list[str] = field(default_factory=list)  # Faults that nothing ties to the change.
    fixed: list[Problem] = field(default_factory=list)
    known: list[Problem] = field(default_factory=list)  # The base has them too.
    evidence: Evidence = field(default_factory=Evidence)
    lacks_only_evidence: bool = False

    @property
    def needs_base(self) -> bool:
        """Only a comparison can give the missing evidence, or try what was inferred."""
        if self.verdict == "passed":
            return self.evidence.is_inferred and self.evidence.can_be_compared
        return self.verdict == "untested" and self.lacks_only_evidence and self.evidence.base_could_help

    def fail(self, text: str, entry: Entry) -> None:
        self.failures.append(text)
        self.at_fault.add(entry.number)


def judge(seen: Seen) -> Judgement:
    result = Judgement(evidence=weigh(seen))
    for signature, fault in faults_of(seen.entries, seen.files, *seen.places).items():
        _judge_fault(signature, fault, seen, result)
    _judge_steps(seen.entries, seen.files, result)
    _judge_layout(seen, result)
    result.failures += [seen.ended] if seen.ended else []
    if reason := seen.blocked or _why_locked_out(seen) or (_why_unfair(seen) if result.failures else ""):
        result.verdict, result.reason = "blocked", reason
    elif result.failures:
        others = len(result.failures) - 1
        result.verdict, result.reason = "failed", result.failures[0] + (f" (and {others} more)" if others else "")
    elif reason := _why_untested(seen):
        result.verdict, result.reason = "untested", reason
    elif unproven := result.evidence.unproven:
        more = f" (and {len(unproven) - 1:,} more)" if unproven[1:] else ""
        result.verdict, result.reason = "untested", f"No evidence for {unproven[0].where}{more}."
        result.lacks_only_evidence = True
    else:
        held = sum(entry.is_expectation and not entry.record.failure for entry in seen.entries)
        result.reason = f"{count_of(held, 'expectation')} held."
        if seen.replayed.trials and all(trial.outcome == "true" for trial in seen.replayed.trials):
            result.reason += " Nothing seen differs from the base, so this shows a refactoring, and no fix or feature."
        elif result.evidence.is_inferred and seen.replayed.shows_change is None:
            result.reason += " None was tried on the base, so it may hold without the change: `prove` tells."
        if seen.replayed.false_on_base and (unnoticed := seen.replayed.unnoticed):
            result.reason += f" They all hold without {count_of(len(unnoticed), 'hunk')}, so look at {unnoticed[0]}."
    return result


def _judge_fault(signature: str, fault: ReviewFault, seen: Seen, result: Judgement) -> None:
    base, finding = seen.replayed.base, fault.finding
    if is_fixed(fault, seen.entries):
        result.fixed.append(problem_of(finding))
    elif base and signature in base.signatures and not fault.in_changed_code:
        result.known.append(problem_of(finding))
    elif (
        base
        and signature not in base.signatures
        and (signature in base.lacks or any(one.number in base.tried for one in fault.seen))
    ):
        result.fail(f"{_describe(fault, seen)}; the base does not have it", fault.seen[0])
    elif finding.is_problem or fault.in_changed_code:
        result.fail(_describe(fault, seen), fault.seen[0])
    else:
        result.unblamed.append(_describe(fault, seen))


def _describe(fault: ReviewFault, seen: Seen) -> str:
    finding, entry = fault.finding, fault.seen[0]
    label = "" if finding.kind == "request" else f"{finding.kind}: "
    parts = [one_line(f"{label}{finding.summary} {finding.detail}")]
    if finding.source:
        parts.append(f"at {finding.source}{f' ({finding.mark})' if finding.mark else ''}")
    parts.append(f"{'during' if finding.background else 'in'} {entry}")
    text = " ".join(parts)
    if exchange := finding.exchange:
        if exchange.is_steps_write and (said := said_of(exchange, seen.entries)):
            text += f", while the page said {quote(said, 60)}"
        cause = wrong_port(exchange, seen.app_url, seen.texts)
        if cause := cause or ("" if finding.source else who_asks(exchange, seen.files)):
            text += f"; {cause}"
        if exchange.outcome == "refused":
            text += "; if that answer is meant, say so with `expect_request`"
    return text


def _judge_steps(entries: list[Entry], files: list[ChangedFile], result: Judgement) -> None:
    # A refused action is a slip of the hand if the review went on to show something; at the end, it is the outcome.
    last_held = max((one.number for one in entries if one.is_expectation and not one.record.failure), default=0)
    for entry in entries:
        if not entry.record.failure:
            continue
        text = f"{entry} failed: {one_line(entry.record.failure).rstrip('.')}"
        if not entry.is_expectation:
            done_later = any(
                not one.record.failure and one.record.step.verb == entry.record.step.verb
                for one in entries[entry.number :]
            )
            if entry.is_action and entry.number > last_held and not done_later:
                result.fail(text, entry)
        elif _was_put_right(entry, entries):
            continue
        elif held_after_a_fix(entry, entries):
            result.fixed.append(Problem(text))
        else:
            result.fail(f"{text}; {lost}" if (lost := why_lost(entries, entry, files)) else text, entry)


def _was_put_right(entry: Entry, entries: list[Entry]) -> bool:
    """It could not be tried as it was written, and the same thing was then expected, and held."""
    asked = entry.step.verb, entry.step.subject
    return entry.record.code in (Code.NO_SUCH_PLACE, Code.UNAVAILABLE) and any(
        not one.record.failure and (one.step.verb, one.step.subject) == asked for one in entries[entry.number :]
    )


def _judge_layout(seen: Seen, result: Judgement) -> None:
    judged: set[tuple[str, ...]] = set()
    for sighting in sorted(seen.sightings, key=lambda one: one.width):
        on_base = _faults_in(base.sightings, sighting) if (base := seen.replayed.base) else None
        for fault in sighting.faults:
            if (key := fault_key(fault)) in judged:
                continue
            text = f"{fault}, on {sighting.view.page} at {sighting.width} px"
            cause = layout_cause(fault, seen.files)
            # One that the change made much worse is the change's.
            old = next((one for one in on_base or () if fault_key(one) == key and fault.pixels <= one.pixels + 8), None)
            if old:
                result.known.append(Problem(text))
            elif cause or on_base is not None:
                result.failures.append(f"{text}; {cause or 'the base does not have it'}")
            else:
                result.unblamed.append(text)
            judged.add(key)
    for sighting in seen.earlier_sightings:
        for fault in sighting.faults:
            if fault_key(fault) not in judged:
                judged.add(fault_key(fault))
                result.fixed.append(Problem(f"{fault}, on {sighting.view.page} at {sighting.width} px"))


def _faults_in(sightings: list[Sighting], like: Sighting) -> tuple[layout.LayoutFault, ...] | None:
    return next((one.faults for one in sightings if (one.view, one.width) == (like.view, like.width)), None)


def _why_locked_out(seen: Seen) -> str:
    """A review that saw nothing but a login has not failed, and has not passed, unless the login is the change."""
    page, entries = seen.login_page, [one for one in seen.entries if one.record.url.startswith("http")]
    if not page or page in seen.routes or any(entry.page != page for entry in entries):
        return ""
    was_sent_there = any(
        one.kind == "document" and page_of(one.url) != page for entry in entries for one in entry.record.exchanges
    )
    in_change = any(Flag.CHANGED in finding.flags for entry in entries for finding in entry.findings)
    if in_change or not (was_sent_there or any(entry.record.secret for entry in entries)):
        return ""
    return f"The review never got past the login at {page}. Use the project's test account, or ask for one."


def _why_unfair(seen: Seen) -> str:
    """Why what failed may be no fault of the change."""
    return "" if seen.ended else seen.missing_service or seen.old_code


def _why_untested(seen: Seen) -> str:
    held = [entry for entry in seen.entries if entry.is_expectation and not entry.record.failure]
    if not held:
        return "Nothing was expected. State the change's outcome with an `expect` step."
    if seen.old_code:
        return seen.old_code
    if edited := seen.version.code_edited_since(held[-1].version) or seen.edited_meanwhile:
        return f"{', '.join(edited[:3])} was edited after the last expectation, so the code as it is now was not tried."
    return ""
