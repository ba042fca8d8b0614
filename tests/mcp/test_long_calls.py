"""Which call joins which work. The host's calls end when the test says."""

import asyncio
import os

import pytest

from pagewitness.core.reply import Reply
from pagewitness.host.host import Host
from pagewitness.mcp.long_calls import LongCalls

START, STATUS, FINISH = (("review", {"action": action}) for action in ("start", "status", "finish"))
RUN, AUDIT = ("checks", {"action": "run", "path": "checks"}), ("audit", {"kind": "a11y"})
ACT, LOOK, CLOSE = ("act", {"steps": [{"reload": True}]}), ("look", {}), ("browser", {"action": "close"})


class HeldHost(Host):
    """Its first call waits for `end`. Each answers with its number."""

    def __init__(self, settings):
        super().__init__(settings.model_copy(update={"answer_within": 0.01}))
        self.calls, self.first, self.data, self._gate = 0, None, {}, asyncio.Event()

    async def call(self, tool, arguments):
        number = self.calls = self.calls + 1
        if number == 1:
            self.first = asyncio.current_task()
            await self._gate.wait()
        return Reply(f"answer {number}", self.data)

    async def end(self):
        self._gate.set()
        self.settings = self.settings.model_copy(update={"answer_within": 60})
        await asyncio.wait([self.first])


@pytest.fixture
def host(settings):
    return HeldHost(settings)


@pytest.mark.parametrize(
    ("first", "between", "again", "joins"),
    [
        *((call, [LOOK], call, True) for call in (START, FINISH, RUN, AUDIT)),
        (RUN, [], ("checks", {"path": "checks", "action": "run", "name": "", "last": 0, "unique": []}), True),
        (RUN, [], ("checks", {"action": "run", "path": "./checks/"}), True),
        (FINISH, [ACT, CLOSE], FINISH, True),
        (FINISH, [], STATUS, True),
        (FINISH, [], ("review", {"action": "finish", "compare": True}), True),
        (START, [ACT, STATUS], START, True),
        (FINISH, [START], FINISH, False),
        (START, [FINISH], START, False),
        (START, [CLOSE], START, False),
        (STATUS, [ACT], STATUS, False),
        (STATUS, [], FINISH, False),
        (AUDIT, [ACT], AUDIT, False),
        (RUN, [ACT], RUN, False),
        (RUN, [RUN], RUN, False),
        (RUN, [], ("checks", {"action": "run", "path": "others"}), False),
        (FINISH, [], ("review", {"action": "finish", "session": "other"}), False),
    ],
)
async def test_an_answer_is_kept_for_its_call_until_it_is_told_or_out_of_date(host, first, between, again, joins):
    calls = LongCalls(host)
    assert [(await calls.call(*first)).text[:7] for _ in range(2)] == ["WAITING"] * 2
    await host.end()
    for call in between:
        await calls.call(*call)

    answer, *note = (await calls.call(*again)).text.splitlines()

    assert (answer == "answer 1", bool(note)) == (joins, joins)


async def test_a_refusal_does_not_answer_a_mended_call(host):
    calls, host.data = LongCalls(host), {"error": "No such ref."}
    await calls.call("review", {"action": "start", "base": "mian"})
    await host.end()

    assert (await calls.call("review", {"action": "start", "base": "main"})).text == "answer 2"


@pytest.mark.parametrize("by_host", [False, True])
async def test_closing_stops_the_work(host, by_host):
    calls = LongCalls(host)
    await calls.call(*RUN)

    await (host.close() if by_host else calls.call(*CLOSE))
    await asyncio.wait([host.first])

    assert host.first.cancelled()


def edit_later(file):
    file.parent.mkdir(exist_ok=True)
    file.touch()
    os.utime(file, (2**31, 2**31))


@pytest.mark.parametrize(
    ("call", "file", "has_ended", "answer"),
    [
        (RUN, "a.check.yaml", False, "answer 2"),
        (RUN, "app.js", True, "answer 2"),
        (RUN, "node_modules/a.js", True, "answer 1"),
        (RUN, "app.db", True, "answer 1"),
        (FINISH, "app.js", True, "untested: app.js was edited"),
        (FINISH, "a.check.yaml", True, "answer 1"),
    ],
)
async def test_no_pass_is_given_for_what_was_edited_between_two_calls(host, project, call, file, has_ended, answer):
    calls = LongCalls(host)
    await calls.call(*call)
    edit_later(project / file)
    host.settings = host.settings.model_copy(update={"answer_within": 60})
    if has_ended:
        await host.end()

    assert (await calls.call(*call)).text.startswith(answer)


@pytest.mark.parametrize(("first", "then"), [(RUN, START), (START, FINISH)])
async def test_a_review_goes_on_only_once_the_work_before_it_has_ended(host, first, then):
    calls = LongCalls(host)
    await calls.call(*first)

    assert (await calls.call(*then)).text.startswith("WAITING")
    assert host.calls == 1
    await host.end()
    assert (await calls.call(*then)).text.startswith("answer 2")
