"""Works out which files `pagewitness init` would write, without writing any."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pagewitness.core.errors import BadInput
from pagewitness.core.settings import Settings
from pagewitness.init import hooks
from pagewitness.init.clients import CLIENTS, Client, needed_variables
from pagewitness.init.merge import with_hook, with_import, with_json_entry, with_rule, with_toml_entry
from pagewitness.init.skill_files import current_skill, is_edited

Change = Callable[[str], str]
_HERE = Path(__file__).parent
_MAX_BYTES = 2_000_000


@dataclass(frozen=True, slots=True)
class Edit:
    path: str
    before: str
    after: str
    added: str  # Only this is shown: the user's own lines may hold keys.

    def preview(self) -> str:
        if self.path.endswith("SKILL.md"):
            return f"{self.path} ({'updated' if self.before else 'new'}, {len(self.after.splitlines())} lines)"
        lines = (f"  + {line}".rstrip() for line in self.added.splitlines() if line.strip())
        return "\n".join([self.path if self.before else f"{self.path} (new)", *lines])


def plan_edits(settings: Settings, clients: Sequence[Client], *, gate: bool = False) -> list[Edit]:
    """The files that would change. One that cannot be read stops it all, before anything is written."""
    by_file: dict[str, tuple[str, list[Change]]] = {}
    for path, change in [*_changes(settings, clients), *(_hooks(clients) if gate else ())]:
        # By real path: skill folders are often links to one another.
        by_file.setdefault(os.path.realpath(settings.project / path), (path, []))[1].append(change)
    edits = (_edit(settings.project, path, changes) for path, changes in by_file.values())
    return [edit for edit in edits if edit.after != edit.before]


def edited_skills(project: Path, clients: Sequence[Client]) -> list[str]:
    """Those that are left as they are."""
    there = ((path, ours) for path, ours in _skills(clients) if (project / path).is_file())
    return [path for path, ours in there if is_edited(ours, (project / path).read_text(encoding="utf-8-sig"))]


def _changes(settings: Settings, clients: Sequence[Client]) -> Iterator[tuple[str, Change]]:
    project, variables = settings.project, needed_variables(settings)
    for client in clients:
        merge = with_toml_entry if client.has_toml else with_json_entry
        yield client.config, partial(merge, table=client.table, entry=client.server(_program(), variables))
    yield "AGENTS.md", partial(with_rule, rule=(_HERE / "rule.md").read_text(encoding="utf-8"))
    for client in clients:
        if client.own_rules and (project / client.own_rules).resolve() != (project / "AGENTS.md").resolve():
            yield client.own_rules, partial(with_import, path="AGENTS.md")
    for path, ours in _skills(clients):
        yield path, partial(current_skill, ours)


def _skills(clients: Sequence[Client]) -> Iterator[tuple[str, str]]:
    for folder in dict.fromkeys(client.skills for client in clients):
        for skill in sorted(_HERE.glob("skills/*/SKILL.md")):
            yield f"{folder}/{skill.parent.name}/SKILL.md", skill.read_text(encoding="utf-8")


def _hooks(clients: Sequence[Client]) -> Iterator[tuple[str, Change]]:
    program = _program()
    for name in (name for name, client in CLIENTS.items() if client in clients):
        command = (
            f"{subprocess.list2cmdline([program]) if os.name == 'nt' else shlex.quote(program)} gate --hook {name}"
        )
        yield hooks.FILES[name], partial(with_hook, whole=hooks.declaration(name, command))


def _program() -> str:
    """The bare name where a client will find it too; a virtual environment is on this shell's PATH alone."""
    found = shutil.which("pagewitness")
    if found and not (Path(found).parent.parent / "pyvenv.cfg").exists():
        return "pagewitness"
    beside = shutil.which("pagewitness", path=str(Path(sys.executable).parent))
    return beside or found or "pagewitness"


def _edit(project: Path, path: str, changes: Sequence[Change]) -> Edit:
    file = project / path
    try:
        if file.exists() and file.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        before = file.read_bytes().decode() if file.exists() else ""
        mark = "\ufeff" if before.startswith("\ufeff") else ""
        is_crlf = before.count("\r\n") == before.count("\n") > 0
        text = before.removeprefix(mark)
        text = text.replace("\r\n", "\n") if is_crlf else text
        added = []
        for change in changes:
            added.append(_inserted(text, text := change(text)))
        after = text.replace("\n", "\r\n") if is_crlf else text
    except (OSError, ValueError) as error:
        raise BadInput(f"Could not add to {path}: {error}.", hint="Mend that file. Nothing was written.") from None
    return Edit(path, before, mark + after, "\n".join(added))


def _inserted(before: str, after: str) -> str:
    """A change inserts text in one place."""
    end = len(after) - len(os.path.commonprefix([before[::-1], after[::-1]]))  # noqa: RUF071 - these are no paths.
    return after[end - (len(after) - len(before)) : end]
