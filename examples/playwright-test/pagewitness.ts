// Playwright Test fixtures: `page` is a tab in a browser that pagewitness shares, and `pauseForHuman` calls a person.
// Copy this file beside your tests, and import `test` from it. The `pagewitness` command must be on the PATH.

import { execFile } from "node:child_process";
import { test as base, type BrowserContext } from "@playwright/test";

export { expect } from "@playwright/test";

type PauseForHuman = (reason: string, options?: { timeout?: number }) => Promise<string>;

/** Runs a command, and resolves with its JSON reply. */
function pagewitness(session: string, ...args: string[]): Promise<any> {
  return new Promise((resolve, reject) => {
    execFile("pagewitness", ["--session", session, "--json", ...args], (error, stdout, stderr) => {
      if (error) reject(new Error(`pagewitness ${args[0]}: ${stdout ? JSON.parse(stdout).text : stderr || error.message}`));
      else resolve(JSON.parse(stdout));
    });
  });
}

export const test = base.extend<{ pauseForHuman: PauseForHuman }, { session: string; sharedContext: BrowserContext }>({
  // The running session that PAGEWITNESS_SESSION names, or else one for this worker.
  session: [
    async ({}, use) => {
      const named = process.env.PAGEWITNESS_SESSION;
      const session = named ?? `playwright-${process.pid}`;
      if (!named) await pagewitness(session, "browser", "status", "--share");
      await use(session);
      if (!named) await pagewitness(session, "close");
    },
    { scope: "worker", timeout: 90_000 },
  ],

  sharedContext: [
    async ({ playwright, session }, use) => {
      const { endpoint } = await pagewitness(session, "status");
      if (!endpoint) throw new Error(`The session ${session} is not shared. Start it with --share.`);
      const browser = await playwright.chromium.connect(endpoint);
      await use(browser.contexts()[0]);
      await browser.close(); // This only disconnects.
    },
    { scope: "worker" },
  ],

  context: ({ sharedContext }, use) => use(sharedContext),

  page: async ({ sharedContext, baseURL }, use) => {
    const page = await sharedContext.newPage();
    // The context was made before the configuration was read, so it knows no base URL.
    const goto = page.goto.bind(page);
    if (baseURL) page.goto = (url, options) => goto(new URL(url, baseURL).href, options);
    await use(page);
    await page.close();
  },

  // Resolves with what the person did. The time spent waiting does not count against the test.
  pauseForHuman: async ({ session }, use, testInfo) => {
    await use(async (reason, { timeout = 300_000 } = {}) => {
      const [began, testTimeout] = [Date.now(), testInfo.timeout];
      testInfo.setTimeout(0);
      try {
        const { panel } = await pagewitness(session, "human", "ask", `--reason=${reason}`);
        console.error(`A person is needed: ${reason}\npanel: ${panel}`);
        for (;;) {
          const left = began + timeout - Date.now();
          const reply = await pagewitness(session, "human", "wait", `--timeout=${left > 0 ? Math.min(30, left / 1000) : 5}`);
          if (reply.outcome !== "WAITING") return reply.text;
          if (reply.control === "paused" && Date.now() >= began + timeout) {
            await pagewitness(session, "resume");
            throw new Error(`blocked: nobody came within ${timeout / 1000} s for: ${reason}`);
          }
        }
      } finally {
        testInfo.setTimeout(testTimeout && testTimeout + Date.now() - began);
      }
    });
  },
});
