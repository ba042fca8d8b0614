"""Whole hand-overs, in which the automation has a browser and a process of its own."""

import asyncio
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from doors import COMMAND, mcp_client, text_of
from people import CODE, code_site, panel_url_in

ROOT = Path(__file__).parents[2]


async def test_an_mcp_client_asks_for_a_code_and_goes_on_without_knowing_it(project, environment, site, person, cli):
    async with mcp_client(project, environment, "--session", "shop") as client:
        assert "Check your phone" in text_of(await client.call_tool("act", {"steps": [{"open": code_site(site)}]}))
        asked = text_of(await client.call_tool("human", {"action": "ask", "reason": "Enter the code from your phone"}))
    assert json.loads(cli("status", "--json").stdout)["control"] == "paused"
    assert cli("panel").stdout.strip() == panel_url_in(asked)

    async with mcp_client(project, environment, "--session", "shop") as client:
        assert (await client.call_tool("act", {"steps": [{"click": "Verify"}]})).is_error
        resources = {each.name: each.uri for each in (await client.list_resources()).resources}
        read = {name: (await client.read_resource(uri)).contents[0] for name, uri in resources.items()}
        assert json.loads(read["control"].text)["reason"] == "Enter the code from your phone"
        assert "Check your phone" in read["outline"].text
        assert read["screenshot"].blob.startswith("iVBOR")

        waiting = asyncio.ensure_future(client.call_tool("human", {"action": "wait"}))
        await person.enters_the_code(panel_url_in(asked))
        told = text_of(await waiting)
        after = text_of(await client.call_tool("act", {"steps": [{"click": "Inbox"}, {"expect": "Opened"}]}))

    assert told.startswith('OK A person had control and did 2 steps:\n  fill textbox "Six digits" = "•••"')
    assert all(part in told for part in ("url: /login -> /home", "cookies set: sid", "Welcome, Ada"))
    assert after.startswith("OK")
    assert CODE not in told + after
    assert [cli(command).returncode for command in ("resume", "take", "take", "close")] == [1, 0, 1, 0]


async def run_with_a_person(person, command, folder, environment):
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env=environment, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    output = ""
    try:
        async with asyncio.timeout(240):
            async for line in process.stdout:
                output += line.decode()
                if "panel: http" in line.decode():
                    await person.enters_the_code(panel_url_in(line.decode()))
            assert await process.wait() == 0, output
    finally:
        if process.returncode is None:
            process.kill()
    assert "panel: http" in output
    assert CODE not in output
    return output


async def test_a_pytest_script_pauses_for_a_person(project, environment, site, person):
    (project / "test_login.py").write_text(f"""
from playwright.sync_api import expect

def test_login(shared_page, pause_for_human):
    shared_page.goto("{code_site(site)}")
    told = pause_for_human("Enter the code")
    assert 'fill textbox "Six digits"' in told and "{CODE}" not in told
    shared_page.get_by_role("button", name="Inbox").click()
    expect(shared_page.get_by_role("button")).to_have_text("Opened")
""")
    command = [sys.executable, "-m", "pytest", "-p", "pagewitness.pytest_handover", "-p", "no:cacheprovider"]

    assert "1 passed" in await run_with_a_person(
        person, command, project, {**environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_a_playwright_test_script_pauses_for_a_person(project, environment, site, person):
    shutil.copy(ROOT / "examples/playwright-test/pagewitness.ts", project)
    (project / "node_modules").symlink_to(ROOT / "node_modules")
    code_site(site)
    (project / "playwright.config.ts").write_text(f"export default {{ use: {{ baseURL: '{site.url}' }} }};")
    (project / "login.spec.ts").write_text("""
import { test, expect } from "./pagewitness";

test("login", async ({ page, pauseForHuman }) => {
  await page.goto("/login");
  console.log(await pauseForHuman("Enter the code"));
  await page.getByRole("button", { name: "Inbox" }).click();
  await expect(page.getByRole("button")).toHaveText("Opened");
});
""")
    path = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    command = ["node", "node_modules/@playwright/test/cli.js", "test", "--reporter=list"]

    output = await run_with_a_person(person, command, project, {**environment, "PATH": path})

    assert 'fill textbox "Six digits" = "•••"' in output
    assert "1 passed" in output


async def test_a_check_waits_for_a_person_and_is_blocked_when_nobody_comes(project, environment, site, person, cli):
    steps = f"steps:\n  - open: {code_site(site)}\n  - human: Enter the code\n  - expect: Welcome, Ada\n"
    (project / "login.check.yaml").write_text(steps)

    await run_with_a_person(person, [*COMMAND, "run", "login.check.yaml", "--out", "came"], project, environment)
    alone = cli("run", "login.check.yaml", "--out", "alone", PAGEWITNESS_HUMAN_TIMEOUT="0.1")

    assert alone.returncode == 3
    assert json.loads((project / "alone/report.json").read_text())["verdict"] == "blocked"
    texts = [path.read_bytes() for path in (project / "came").rglob("*") if path.is_file()]
    with zipfile.ZipFile(next((project / "came").rglob("*.zip"))) as trace:
        texts += map(trace.read, trace.namelist())
    assert not any(CODE.encode() in text or b'"key":"9"' in text for text in texts)
