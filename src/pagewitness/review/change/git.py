"""Reads a git repository. Nothing here writes to it, not even to refresh the index."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pagewitness.core.errors import BadInput, Unavailable
from pagewitness.core.text import one_line, quote
from pagewitness.evidence.bundle.manifest import ARTIFACTS, NAME, REPORTS

_OPTIONS = ("core.quotePath=false", "core.splitIndex=false", "diff.suppressBlankEmpty=false")
_MAIN_BRANCHES = ("main", "master")
_REMOTES = ("origin", "upstream")


@dataclass(frozen=True, slots=True)
class Base:
    commit: str  # The empty tree, in a repository without commits.
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.commit[:7]})"


@dataclass(frozen=True, slots=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> Repository:
        done = cls(folder)._call("rev-parse", "--show-toplevel")
        if done.returncode:
            raise BadInput(
                f"A review needs a git repository, and git says of {folder}: {_complaint(done)}",
                hint="Start from the project's folder.",
            )
        return cls(Path(os.fsdecode(done.stdout.rstrip(b"\r\n"))).resolve())

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> bytes:
        done = self._call(*arguments, env=env)
        if done.returncode:
            raise Unavailable(f"`git {arguments[0]}` failed in {self.root}: {_complaint(done)}")
        return done.stdout

    def paths(self, *arguments: str) -> list[str]:
        """What `git ls-files` lists."""
        return [os.fsdecode(path) for path in self.run("ls-files", "-z", *arguments).split(b"\0") if path]

    def untracked(self) -> list[str]:
        """Without the bundles that were written into the repository, which are no part of a change."""
        paths = self.paths("--others", "--exclude-standard")
        listed = set(paths)
        folders = (path.removesuffix(NAME) for path in paths if path.endswith(NAME))
        bundles = [folder for folder in folders if all(folder + name in listed for name in REPORTS)]
        own = tuple(folder + name for folder in bundles for name in (NAME, f"{ARTIFACTS}/", *REPORTS))
        return [path for path in paths if not path.startswith(own)]

    def changed_paths(self, base: Base) -> list[str]:
        """Quickly, so a file that was only touched may be among them."""
        names = self.run("diff-index", "--name-only", "-z", base.commit, "--").split(b"\0")
        return [*(os.fsdecode(name) for name in names if name), *self.untracked()]

    def status(self) -> frozenset[str]:
        entries = self.run("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames").split(b"\0")
        return frozenset(entry.decode(errors="replace") for entry in entries if entry)

    def base(self, name: str | None) -> Base:
        """Where HEAD left `name`, so that what others added to it since is not taken for part of the change."""
        if name:
            if name.startswith("-") or not (commit := self._ask("rev-parse", "--verify", "-q", f"{name}^{{commit}}")):
                raise BadInput(
                    f"The base {quote(name, 80)} is not a commit in {self.root}.",
                    hint="Name a branch, tag or commit, such as main or HEAD~1.",
                    key="base",
                )
            return Base(self._ask("merge-base", commit, "HEAD") or commit, name)
        if not (head := self._ask("rev-parse", "--verify", "-q", "HEAD")):
            return Base(self._ask("hash-object", "-t", "tree", "--stdin"), "an empty repository")
        newest = None
        for branch in self._default_branches():
            fork = self._ask("merge-base", branch, "HEAD")
            if fork and (not newest or (fork != newest.commit and self.is_ancestor(newest.commit, fork))):
                newest = Base(fork, branch)
        return newest if newest and newest.commit != head else Base(head, "HEAD")

    def _default_branches(self) -> list[str]:
        """The local one and its namesakes on remotes, since any of them may be behind."""
        listed = self._ask("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
        refs = {ref: target for ref, _, target in (line.partition(" ") for line in listed.splitlines())}
        named = [target.split("/", 3)[-1] for ref, target in refs.items() if ref.endswith("/HEAD") and target]
        places = ("heads/", *(f"remotes/{remote}/" for remote in _REMOTES))
        found = ((place, name) for name in dict.fromkeys((*_MAIN_BRANCHES, *named)) for place in places)
        return [f"{place}{name}".partition("/")[2] for place, name in found if f"refs/{place}{name}" in refs]

    def before_own_commits(self, since: str) -> str:
        """The parent of the first commit after `since` that no remote has. Empty if there is none."""
        if not self.is_ancestor(since, "HEAD"):
            return ""
        own = self._ask("rev-list", "--first-parent", "HEAD", "--not", since, "--remotes").split()
        return self._ask("rev-parse", "--verify", "-q", f"{own[-1]}^") if own else ""

    def is_ancestor(self, commit: str, of: str) -> bool:
        return not self._call("merge-base", "--is-ancestor", commit, of).returncode

    def _ask(self, *arguments: str) -> str:
        done = self._call(*arguments)
        return "" if done.returncode else done.stdout.decode().strip()

    def _call(self, *arguments: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *(part for option in _OPTIONS for part in ("-c", option)), *arguments],
                cwd=self.root,
                env={**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=120,
                check=False,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise Unavailable(f"Could not run git: {error}.", hint="A review needs git on the PATH.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return one_line(done.stderr.decode(errors="replace"))
