"""Race agent browsers on local pages: time, tokens and calls to act and know the result.

Run benchmarks/setup, and source the env.sh that it names. A full race takes about five minutes;
--only and --cases shorten it.
"""

import argparse
import base64
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fixtures
import psutil
import tiktoken
from contenders import BROWSER, CONTENDERS, PEERS, Contender
from playwright.sync_api import sync_playwright
from targets import OURS, print_ratios
from tiktoken_ext import openai_public

Sample = dict[str, float | str]
Results = dict[str, dict[str, list[Sample]]]  # measure -> contender -> samples
FAILURES = (RuntimeError, TimeoutError, subprocess.TimeoutExpired)


def o200k() -> tiktoken.Encoding:
    """tiktoken's own definition of the encoding, with the ranks read from disk."""
    lines = (PEERS / "ranks/o200k_base.tiktoken").read_text().splitlines()
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(str.split, lines)}
    openai_public.load_tiktoken_bpe = lambda *_, **__: ranks
    return tiktoken.Encoding(**openai_public.o200k_base())


@dataclass
class Run:
    name: str
    agent: Contender
    base: str
    results: Results
    encoding: tiktoken.Encoding
    stale: bool = False

    def record(self, measure: str, sample: Sample) -> None:
        self.results[measure].setdefault(self.name, []).append(sample)

    def size(self, texts: list[str]) -> Sample:
        tokens = sum(len(self.encoding.encode_ordinary(text)) for text in texts)
        return {"tokens": tokens, "chars": sum(map(len, texts)), "calls": len(texts)}

    @contextlib.contextmanager
    def timed(self, measure: str) -> Iterator[None]:
        self.agent.replies.clear()
        self.stale, began = False, time.perf_counter()
        try:
            yield
        except FAILURES as error:
            self.record(measure, {"error": str(error), "after_s": time.perf_counter() - began})
            raise
        ms = (time.perf_counter() - began) * 1000
        self.record(measure, {"ms": ms, "stale": self.stale, **self.size(self.agent.replies)})

    def know(self, view: str, outcome: str) -> str:
        """If the first look missed the outcome, wait for it and look again."""
        if outcome not in view:
            self.stale = True
            view = self.agent.wait(outcome)
        if outcome not in view:
            raise RuntimeError(f"never saw {outcome!r}")
        return view


def clicks(page: str, button: str, outcomes: list[str], measure: str, run: Run) -> None:
    ref = run.agent.ref(run.agent.open(f"{run.base}/{page}"), "button", button)
    for outcome in outcomes:
        with run.timed(measure):
            run.know(run.agent.click(ref), outcome)


def fill(run: Run) -> None:
    ref = run.agent.ref(run.agent.open(f"{run.base}/login"), "textbox", "Email")
    for i in range(3):
        with run.timed("fill"):
            run.know(run.agent.fill(ref, f"ada{i}@example.test"), f"ada{i}@example.test")


def fill_and_submit(run: Run, page: str, fields: list[tuple[str, str, str]], button: str) -> str:
    agent = run.agent
    view = agent.open(f"{run.base}/{page}")
    agent.fill_many([(role, agent.ref(view, role, name), value) for role, name, value in fields])
    return agent.click(agent.ref(view, "button", button))


def login(run: Run) -> None:
    fields = [("textbox", "Email", "ada@example.test"), ("textbox", "Password", "open sesame")]
    with run.timed("login flow"):
        run.know(fill_and_submit(run, "login", fields, "Log in"), "Signed in as ada@example.test")


def form(run: Run) -> None:
    fields = [("textbox", name, f"My {name.lower()}") for name in (*fixtures.TEXT_FIELDS, "Notes")]
    fields += [("combobox", "Country", "Norway"), ("radio", "Pro", "true")]
    fields += [("checkbox", "Accept terms", "true")]
    with run.timed("form flow"):
        run.know(fill_and_submit(run, "form", fields, "Submit"), "Saved 10 fields")


def todo(run: Run) -> None:
    agent, items = run.agent, ["Buy milk", "Walk dog", "Pay rent", "Call Ada", "Fix bug"]
    with run.timed("todo flow"):
        box = agent.ref(agent.open(f"{run.base}/todo"), "textbox", "New todo")
        for item in items[:-1]:
            agent.enter(box, item, look=False)
        view = run.know(agent.enter(box, items[-1]), "0 of 5 done")
        agent.click(agent.ref(view, "checkbox", items[0]), look=False)
        run.know(agent.click(agent.ref(view, "checkbox", items[2])), "2 of 5 done")


def table(rows: int, run: Run) -> None:
    agent = run.agent
    with run.timed(f"table {rows} view"):
        agent.focus = "Add user"
        ref = agent.ref(agent.open(f"{run.base}/table?rows={rows}"), "button", "Add user")
    with run.timed(f"table {rows} modal"):
        agent.focus = "Invite a colleague"
        run.know(agent.click(ref), "Invite a colleague")
    agent.focus = ""


def huge_table(run: Run) -> None:
    """Every peer times out here, so we are compared with the page's load in a browser with nothing added."""
    if run.name != OURS:
        return
    table(20000, run)
    run.agent.open(f"{run.base}/quiet")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=BROWSER) as browser:
        page = browser.new_page()
        page.goto(f"{run.base}/quiet")
        with run.timed("table 20000 bare"):
            page.goto(f"{run.base}/table?rows=20000", timeout=120_000)
            page.evaluate("document.body.offsetHeight")


def click_by_cli(run: Run) -> None:
    if run.name != OURS:
        return
    ref = run.agent.ref(run.agent.open(f"{run.base}/quiet"), "button", "Bump")
    for outcome in BUMPS:
        with run.timed("click, CLI"):
            command = ["pagewitness", "click", ref]
            done = subprocess.run(command, cwd=run.agent.home, env=run.agent.env, capture_output=True, text=True)
            run.know(done.stdout, outcome)


BUMPS = [f"Bumped {n} times" for n in range(1, 8)]
CASES: dict[str, Callable[[Run], None]] = {
    "click": partial(clicks, "quiet", "Bump", BUMPS, "click"),
    "fill": fill,
    "login": login,
    "todo": todo,
    "form": form,
    "slow": partial(clicks, "slow", "Run", ["Found 42 results"], "click, 700 ms outcome"),
    "busy": partial(clicks, "busy", "Bump", BUMPS, "click, never idle"),
    **{f"table{rows}": partial(table, rows) for rows in (200, 2000)},
    "cli": click_by_cli,
    "table20000": huge_table,
}


def warm_up(run: Run) -> None:
    began = time.perf_counter()
    tools = run.agent.start()
    listed = time.perf_counter()
    run.agent.ref(run.agent.open(f"{run.base}/login"), "button", "Log in")
    run.record("spawn to first page", {"ms": (time.perf_counter() - began) * 1000})
    run.record("tool list (calls = tools)", {"ms": (listed - began) * 1000, **run.size(tools)})
    server = total = 0.0
    for process in run.agent.processes():
        with contextlib.suppress(psutil.Error):
            megabytes = process.memory_full_info().pss / 2**20
            total += megabytes
            server += 0 if "chromium" in process.exe() else megabytes
    run.record("memory, server", {"MB": server})
    run.record("memory, with browser", {"MB": total})


def cell(samples: list[Sample]) -> str:
    good = [sample for sample in samples if "error" not in sample]
    units = {"ms": " ms", "tokens": "t", "chars": "ch", "calls": "c", "MB": " MB"}
    parts = [
        f"{statistics.median(float(sample[key]) for sample in good):,.0f}{unit}"
        for key, unit in units.items()
        if good and key in good[0]
    ]
    if stale := sum(bool(sample.get("stale")) for sample in good):
        parts.append(f"STALE {stale}/{len(good)}")
    if len(good) < len(samples):
        parts.append(f"FAILED {len(samples) - len(good)}/{len(samples)}")
    return " ".join(parts) or "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(CONTENDERS), help="default: %(default)s")
    parser.add_argument("--cases", default=",".join(CASES), help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="write every sample here")
    options = parser.parse_args()
    names, cases = options.only.split(","), [CASES[case] for case in options.cases.split(",")]
    base, encoding = fixtures.serve(), o200k()
    results: Results = defaultdict(dict)
    for name in names * options.rounds:  # Interleaved, with one browser alive at a time.
        with tempfile.TemporaryDirectory(prefix="race", ignore_cleanup_errors=True) as home:
            run = Run(name, CONTENDERS[name](Path(home)), base, results, encoding)
            try:
                for case in (warm_up, *cases):
                    case(run)
            except FAILURES as error:
                print(f"{name} gave up its round: {error}", file=sys.stderr)
            finally:
                run.agent.close()
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))
    rows = [["measure", *names]]
    rows += [[key, *(cell(row.get(name, [])) for name in names)] for key, row in results.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(" | ".join(map(str.ljust, row, widths)).rstrip())
    print("Medians. t: o200k tokens read, ch: characters, c: calls. STALE: the first look missed")
    print(f"the outcome. Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")
    print_ratios(results)


if __name__ == "__main__":
    main()
