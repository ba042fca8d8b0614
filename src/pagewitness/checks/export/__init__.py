"""A check as a Playwright test, in Python or TypeScript."""
