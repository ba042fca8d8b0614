"""Lets pytest collect and run check files. Every pytest run imports this, so the rest is imported on first use."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pagewitness.core.errors import PagewitnessError

if TYPE_CHECKING:
    from pagewitness.checks.embedded import Embedded
    from pagewitness.checks.running.plan import Job

_SUFFIXES = (".check.yaml", ".check.yml", ".check.json")
_SHARED = "pagewitness_shared"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pagewitness", "pagewitness checks")
    group.addoption(
        "--checks-base-url", metavar="URL", help="Where the app is. Default: --base-url, then the settings."
    )
    group.addoption("--checks-out", metavar="DIR", type=Path, help="The folder for the evidence bundle.")
    group.addoption("--checks-var", metavar="NAME=VALUE", action="append", default=[], help="Set a check's variable.")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Checks(config), "pagewitness-checks")


def _is_check_file(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


class _Checks:
    """Under pytest-xdist the controller leads: it starts the app, runs the setup and merges its workers' parts."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker: dict[str, Any] | None = getattr(config, "workerinput", None)
        self._files: list[Path] = []  # One for each check that is to run.
        self._begun = False
        self._summary: list[str] = []

    @cached_property
    def _shared(self) -> Path:
        return Path(self._worker[_SHARED] if self._worker else tempfile.mkdtemp(prefix="pagewitness-pytest-"))

    @cached_property
    def run(self) -> Embedded:
        from pagewitness.agent.driver import AgentRunner
        from pagewitness.checks.embedded import Embedded
        from pagewitness.checks.running.options import Options
        from pagewitness.checks.running.plan import parse_variables
        from pagewitness.core.settings import load_settings
        from pagewitness.host.entrance import open_entrance

        option = self._config.getoption
        base_url = option("checks_base_url") or option("base_url", None) or None
        settings = load_settings({"base_url": base_url}, start=self._config.invocation_params.dir)
        workers = self._worker["workercount"] if self._worker else 1
        options = Options(variables=parse_variables(option("checks_var")), entrance=open_entrance, workers=workers)
        part = self._shared / (self._worker["workerid"] if self._worker else "main")
        return Embedded(settings, options, part, AgentRunner)

    @property
    def _out(self) -> Path:
        from pagewitness.core.output_files import report_folder

        settings = self.run.settings
        given: Path | None = self._config.getoption("checks_out")
        default = report_folder(settings, "pytest")
        return self._config.invocation_params.dir / given if given else default

    def begin(self) -> None:
        if not self._worker and not self._begun:
            try:
                self.run.begin(self._out, dict.fromkeys(self._files))
            except PagewitnessError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
            self._begun = True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CheckFile | None:
        return CheckFile.from_parent(parent, path=file_path, checks=self) if _is_check_file(file_path.name) else None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._files = [item.path for item in session.items if isinstance(item, CheckItem)]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_SHARED] = str(self._shared)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        names = (name.partition("::")[0] for name in ids)
        self._files = [self._config.rootpath / name for name in names if _is_check_file(name)]
        if self._files:
            self.begin()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if "run" not in vars(self):
            return
        try:
            if self._begun:
                self._summary, passed = self.run.finish(self._out, len(self._files))
                session.exitstatus = session.exitstatus or (0 if passed else pytest.ExitCode.TESTS_FAILED)
        finally:
            self.run.close()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary:
            terminalreporter.write_sep("-", "pagewitness")
            terminalreporter.write_line("\n".join(self._summary))

    def pytest_unconfigure(self) -> None:
        if not self._worker and "_shared" in vars(self):
            shutil.rmtree(self._shared, ignore_errors=True)


class CheckFile(pytest.File):
    def __init__(self, *, checks: _Checks, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.checks = checks

    def collect(self) -> Iterator[CheckItem]:
        try:
            jobs = self.checks.run.jobs_in(self.path)
        except PagewitnessError as error:
            raise self.CollectError(str(error)) from None
        for job in jobs:
            yield CheckItem.from_parent(self, name=job.result().title, job=job, checks=self.checks)


class CheckItem(pytest.Item):
    def __init__(self, *, job: Job, checks: _Checks, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._job, self._checks = job, checks
        # Keywords and not marks, since a tag such as `skip` or `timeout` would mean something to pytest.
        self.extra_keyword_matches.update(job.check.tags)

    def runtest(self) -> None:
        self._checks.begin()
        if why_not := self._checks.run.run(self._job):
            pytest.fail(why_not, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
