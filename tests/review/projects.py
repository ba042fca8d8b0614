"""Repositories to review."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import psutil

APPS = Path(__file__).parent / "apps"
NODE_MODULES = Path(__file__).parents[2] / "node_modules"
PASSWORD = "plum-42-orchard"
QUIET_NODE = {
    "NEXT_TELEMETRY_DISABLED": "1",
    "npm_config_update_notifier": "false",
    "NODE_OPTIONS": f'--require "{APPS / "offline.cjs"}"',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def edit(file, old, new):
    text = file.read_text()
    assert text.count(old) == 1, f"{old!r} must be in {file.name} once"
    file.write_text(text.replace(old, new))


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files=None):
    write(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Work")
    return folder


def node_project(name, folder):
    """A repository with one commit of the app. Its dependencies are inside it, as Turbopack demands."""
    shutil.copytree(APPS / name, folder, dirs_exist_ok=True)
    unused = shutil.ignore_patterns(
        "typescript", "@typescript", "*playwright*", *(["next", "@next"] * (name != "next"))
    )

    def ignore(place, names):
        return unused(place, names) if Path(place) == NODE_MODULES else ()

    shutil.copytree(NODE_MODULES, folder / "node_modules", symlinks=True, ignore=ignore, copy_function=_link)
    return commit(folder, {".env.local": f"TEST_PASSWORD={PASSWORD}\n"})


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def until(condition, seconds=60):
    """Wait for what another process does, which has no event to wait on."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def processes_in(folder):
    """Those that run in the folder: whatever a review started there."""
    found = psutil.process_iter(["cwd"])
    return [one for one in found if Path(one.info["cwd"] or "/").is_relative_to(folder) and not is_gone(one)]


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def failure_with(reply, text):
    """The one failure of a finished review that has the text."""
    found = [failure for failure in reply.data["failures"] if text in failure]
    assert len(found) == 1, f"{text!r} must be in one failure of:\n{reply.text}"
    return found[0]
