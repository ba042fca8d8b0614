"""Saved checks on other people's apps: `python benchmarks/real_apps/run.py [--replays N] [FLOW…]`.

Each flow of `flows/` is played live, one step a call, and saved with no `--verify` and no edit. The file is then
run N times, each in a new process, against the same server.
Exits 1 on a false alarm in a reply, or on a replay that does not pass.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import servers
from ruamel.yaml import YAML

from pagewitness import client
from pagewitness.core.steps import parse_step

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "widgets"))
import pages  # noqa: E402


@contextmanager
def serving(app, folder, flows):
    if app != "widgets":
        with servers.serving(app, folder) as url:
            yield url
        return
    pages.install()
    for library in set(re.findall(r"/([\w-]+)\.html", str(flows))):
        pages.build(library)
    folder.mkdir()
    yield pages.serve()


def record(name, flow, url, folder):
    """The lines of the replies that raise an alarm. The flows are sound, so each is a false one."""
    session = client.start_session(name, {"project": str(folder), "base_url": url})
    saving = {"action": "save", "path": f"{name}.check.yaml", "unique": flow.get("unique", [])}
    alarms = []
    try:
        for tool, arguments in [*(("act", {"steps": [step]}) for step in flow["steps"]), ("checks", saving)]:
            reply = client.send(session, tool, arguments)
            alarms += re.findall(r"(?m)^(?:FAILED|PROBLEM|(?:earlier: )?[!?] ).*", reply.text)
            if reply.exit_code:
                break
    finally:
        client.send(session, "browser", {"action": "close"})
    return alarms


def passes(check):
    # Gitea's and Django's are passwords, and Jupyter's is a token in the address.
    secrets = {
        "CHECK_PASSWORD": servers.PASSWORD,
        "CHECK_TOKEN": servers.PASSWORD,
        "CHECK_PASSWORD_2": "quince-harbour-7",
    }
    command = [sys.executable, "-m", "pagewitness", "run", check.name]
    done = subprocess.run(command, cwd=check.parent, env=os.environ | secrets, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr, sep="", flush=True)
    return done.returncode == 0


def measure(name, flow, url, folder, replays):
    alarms = record(name, flow, url, folder)
    check = folder / f"{name}.check.yaml"
    text = check.read_text(encoding="utf-8") if check.exists() else ""
    passed = sum(passes(check) for _ in range(replays if text else 0))
    actions = sum(parse_step(step).spec.group == "action" for step in flow["steps"])
    counts = f"{actions} actions, {len(alarms)} alarms, {text.count('# suggested')} suggestions"
    print(f"{name}: {counts}, {passed} of {replays} replays passed", *alarms, sep="\n  ", flush=True)
    if passed < replays or not replays:
        print(text, flush=True)
    return passed == replays and not alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flows", nargs="*", help="The start of a flow's name. Default: all.")
    parser.add_argument("--replays", type=int, default=10, help="With 0, the saved files are printed.")
    given = parser.parse_args()
    files = [file for file in sorted(HERE.glob("flows/*.yaml")) if file.stem.startswith(tuple(given.flows) or "")]
    if not files:
        parser.error("no flow has such a name")
    flows = [(file.stem, YAML(typ="safe").load(file.read_text(encoding="utf-8"))) for file in files]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # For Gitea's own user.
        os.environ["PAGEWITNESS_HOME"] = str(Path(scratch, "home"))
        for app, group in groupby(flows, lambda pair: pair[1]["app"]):
            own, folder = list(group), Path(scratch, app)
            with serving(app, folder, own) as url:
                results += [measure(name, flow, url, folder, given.replays) for name, flow in own]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
