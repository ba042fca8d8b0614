"""How often a changed target is healed, and how often a wrong element is taken for it. See docs/heal.md.

The totals go to stdout. The line for each case goes to stderr, which for the held-out half is not for a tuner's eyes.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import todomvc
import wagtails
from cases import CHANGES, DJANGO_LOGIN, LOGIN, LOSSES, UPGRADES, targets

from pagewitness.browser.launch.engine import Engine
from pagewitness.browser.page.document import Element
from pagewitness.browser.page.locate import find_one, hit_of
from pagewitness.browser.witness import calls
from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import recorded
from pagewitness.checks.healing.choice import CONFIRM
from pagewitness.checks.healing.guard import WriteGuard
from pagewitness.checks.healing.proposal import propose
from pagewitness.checks.healing.trial import Trial
from pagewitness.core.errors import Refused
from pagewitness.core.settings import load_settings
from pagewitness.core.steps import parse_step
from pagewitness.demo.app import DemoApp
from pagewitness.session.session import Session

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent.parent / "tests" / "support"))
import django_admin  # noqa: E402

REDESIGN = (HERE / "redesign.js").read_text().strip().removesuffix(";")
NEVER_ASK_TO_STAY = 'addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true)'
FORGET = "if (location.host) for (const storage of [localStorage, sessionStorage]) storage.clear()"
# A click on a label is a click on its field.
IS_TRUTH = "(handle) => [window.truth, window.truth?.control].includes(__pagewitness.elementOf(handle))"
WAGTAIL_LOGIN = [
    {"fill": "css=#id_username", "value": wagtails.USER},
    {"fill": "css=#id_password", "value": wagtails.PASSWORD},
]
OUTCOMES = ("healed", "left to a person", "not healed", "wrong, and stopped", "wrong, and passed")
APPS = ("demo", "django", "todomvc", *wagtails.RELEASES, *UPGRADES)


@dataclass
class App:
    session: Session
    login: list
    reset: object

    async def do(self, step):
        record = await self.session.perform(parse_step(step))
        if record.failure:
            raise Refused(f"{step}: {record.failure}")
        return record

    async def show(self, page, lead_up=()):
        self.reset()
        self.session.feature(WriteGuard).is_wary = False  # Each case is a check of its own.
        if tab := self.session.browser.current:
            if tab.dialog:  # It would hold up the script for good.
                await self.do({"dialog": "dismiss"})
            await tab.page.evaluate(FORGET)  # To-dos and open panels are kept in storage.
        if "login" in page and self.session.browser.context:
            await self.session.browser.context.clear_cookies()
        if "login" in (await self.do({"open": page})).url and "login" not in page:
            for step in (*self.login, {"press": "Enter"}, {"open": page}):
                await self.do(step)
        for step in lead_up:
            await self.do(step)
        return self.session.browser.current


async def record(app, target):
    tab = await app.show(target.page, target.lead_up)
    step = parse_step(target.step)
    if target.by_path:
        element, _ = await find_one(tab, step.subject, "click", step.within)
        step = replace(step, subject=f"css={(await element.call(calls.Inspect()))['selector']}", within=None)
    elif target.app in UPGRADES:  # As `save` would write it.
        element, _ = await find_one(tab, step.subject, "click", step.within)
        hit = await hit_of(element)
        step = replace(step, subject=hit.target, within=hit.within)
    done = await app.do(step.to_data())
    recording = recorded({}, done, Generaliser(app.session.redactor))
    for check in target.checks if target.app not in UPGRADES else ():
        await app.do(check)
    return step, recording


async def is_broken(app, target, step):
    try:
        await find_one(
            app.session.browser.current, step.subject, "any" if target.app in UPGRADES else "click", step.within
        )
    except Refused:
        return True
    return False


async def try_truth(app, target, step, _):
    """In place of `heal`: shows that the step and its expectations hold on the true element, if there is one."""
    tab, element = app.session.browser.current, None
    if found := await tab.page.evaluate("window.truth && __pagewitness.adopt(window.truth)"):
        element = Element(tab.main, await tab.main.call(calls.Facts(handle=json.loads(found)["handle"])))
        for each in (replace(step, subject=element.ref, within=None).to_data(), *target.checks):
            await app.do(each)
    return "broken", f"{step.subject} -> {element}"


async def heal(app, target, step, recording):
    """The outcome and why, by the functions that `run --heal` calls."""
    session, tab = app.session, app.session.browser.current
    proposal = await propose(tab, step, recording)
    if proposal is None:
        return "not healed", "no candidate"
    _, handle = session.browser.refs.look_up(proposal.hit.ref)
    is_right = await tab.page.evaluate(IS_TRUTH, handle)
    said = f"{'right' if is_right else 'wrong'} {proposal.hit.target} {proposal.score:.2f}"
    if proposal.doubt:
        return (
            "left to a person" if is_right and proposal.doubt == CONFIRM else "not healed",
            f"{said}: {proposal.doubt}",
        )
    trial = Trial(session, proposal, recording.effects, Generaliser(session.redactor))
    async with trial.guarded():
        why_not = trial.why_not(await session.perform(proposal.applied_to(step, str)))
    for check in target.checks:
        why_not = why_not or (await session.perform(parse_step(check))).failure
    if is_right:
        return "not healed" if why_not else "healed", f"{said}: {why_not}"
    return "wrong, and stopped" if why_not else "wrong, and passed", f"{said}: {why_not}"


async def seeded(app, target, judge):
    step, recording = await record(app, target)
    for kind, (name, changes) in (CHANGES | LOSSES).items():
        if "quieten" in changes and step.verb != "click":
            continue
        tab = await app.show(target.page, target.lead_up)
        element, _ = await find_one(tab, step.subject, "click", step.within)
        seed = zlib.crc32(f"{target.step}{kind}".encode()) % 2147483646 + 1
        redesign = {"handle": element.handle, "changes": changes, "name": target.names[name], "seed": seed}
        if handle := await tab.page.evaluate(REDESIGN, redesign):
            shown = (await tab.main.call(calls.Facts(handle=handle)))["name"]
            if shown != redesign["name"] or not await tab.main.call(calls.IsVisible(handle=handle)):
                raise Refused(f"{kind}: the change did not apply; the element is hidden, or is named {shown!r}")
        yield kind, kind in LOSSES, await is_broken(app, target, step) and await judge(app, target, step, recording)


async def upgraded(apps, target, judge):
    title, *releases = UPGRADES[target.app]
    old, new = (apps[release] for release in releases)
    step, recording = await record(old, target)
    tab = await new.show(target.new_page, target.new_lead_up)
    truth, *within = target.truth
    if truth:
        element, _ = await find_one(tab, truth, "click", *within)
        await tab.page.evaluate("(handle) => void (window.truth = __pagewitness.elementOf(handle))", element.handle)
    kind = "gone" if not truth else "by CSS path" if target.by_path else "as saved"
    result = await is_broken(new, target, step) and await judge(new, target, step, recording)
    yield f"{title}, {kind}", not truth, result


def start_apps(held, names, work, settings, engine):
    def app(url, login, reset):
        session = Session(settings, engine=engine, base_url=url)
        session.browser.on_context.append(lambda: session.browser.add_init_script(NEVER_ASK_TO_STAY))
        return App(session, login, reset)

    apps = {}
    if "demo" in names:
        demo = held.enter_context(DemoApp())
        apps["demo"] = app(demo.url, LOGIN, demo.reset)
    if "django" in names:
        folder = django_admin.make_project(Path(held.enter_context(tempfile.TemporaryDirectory())))
        more = "from django.contrib.auth.models import User; [*map(User.objects.create_user, ['grace', 'alan'])]"
        subprocess.run([sys.executable, "manage.py", "shell", "-v0", "-c", more], cwd=folder, check=True)
        apps["django"] = app(held.enter_context(django_admin.serving(folder)), DJANGO_LOGIN, lambda: None)
    if "todomvc" in names:
        apps["todomvc"] = app(held.enter_context(todomvc.serving(work)), [], lambda: None)
    needed = names.union(*(releases for name, (_, *releases) in UPGRADES.items() if name in names))
    for release in (each for each in wagtails.RELEASES if each in needed):
        url, reset = held.enter_context(wagtails.serving(work, release))
        apps[release] = app(url, WAGTAIL_LOGIN, reset)
    return apps


async def measure(arguments):
    chosen = [
        each
        for each in targets(arguments.half)
        if each.app in arguments.apps and re.search(arguments.only, f"{each.page} {each.step}")
    ]
    judge = try_truth if arguments.check_cases else heal
    settings = load_settings({"home": arguments.work / "home"})
    engine, rows, failures = Engine(settings), [], 0
    with ExitStack() as held:
        apps = start_apps(held, {each.app for each in chosen}, arguments.work, settings, engine)
        try:
            for target in chosen:
                is_real = target.app in UPGRADES
                cases = upgraded(apps, target, judge) if is_real else seeded(apps[target.app], target, judge)
                try:
                    async for kind, is_lost, result in cases:
                        outcome, why = result or ("not broken", "")
                        rows.append({"kind": kind, "lost": is_lost, "outcome": outcome})
                        print(
                            json.dumps({**rows[-1], "page": target.page, "step": target.step, "why": why}),
                            file=sys.stderr,
                        )
                except Refused as refusal:
                    failures += 1
                    print(f"could not be set up: {target.page} {target.step}: {refusal.message}", file=sys.stderr)
        finally:
            await engine.close()
    return rows, failures


def report(rows, outcomes):
    counts = defaultdict(Counter)
    for row in sorted(rows, key=lambda row: (row["lost"], row["kind"])):
        counts[row["kind"]][row["outcome"]] += 1
    for name, is_lost in (("all changed", False), ("all lost", True)):
        counts[name] = Counter(row["outcome"] for row in rows if row["lost"] == is_lost)
    print(" | ".join(["change", "cases", *outcomes]))
    for kind, count in counts.items():
        print(" | ".join(map(str, [kind, count.total(), *(count[outcome] for outcome in outcomes)])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument(
        "--apps",
        nargs="+",
        choices=APPS,
        default=APPS,
        help="`wagtail` and `wagtail-older` are upgrades; a release is its seeded changes.",
    )
    parser.add_argument("--only", default="", metavar="PATTERN", help="Only targets whose page or step matches.")
    parser.add_argument("--check-cases", action="store_true", help="Set each case up and count it, but heal nothing.")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "pagewitness-healing"),
        help="Keeps the installed apps.",
    )
    arguments = parser.parse_args()
    results, failures = asyncio.run(measure(arguments))
    if arguments.check_cases:
        report(results, ("broken", "not broken"))
    else:
        report([row for row in results if row["outcome"] != "not broken"], OUTCOMES)
    print(f"targets that could not be set up: {failures}")
    sys.exit(failures > 0 or any(row["outcome"] == "wrong, and passed" for row in results))
