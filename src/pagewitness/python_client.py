"""A session's tools as Python methods."""

from __future__ import annotations

import base64
import sys
import time
from collections.abc import Mapping
from typing import Any, Literal, Self

from pagewitness import client
from pagewitness.core.errors import BadInput, Refused, Unavailable
from pagewitness.core.reply import Reply

_ERRORS = {error.exit_code: error for error in (Refused, BadInput, Unavailable)}


def _checked(reply: Reply) -> Reply:
    if reply.exit_code:
        raise _ERRORS[reply.exit_code](reply.text)
    return reply


class Client:
    """Joins the named session, or the project's only one, and starts it if it does not run.

    `settings` are those of `pagewitness.toml`. A call that fails raises Refused, BadInput or Unavailable. Leaving a
    `with` block closes the session only if this client started it.
    """

    def __init__(self, session: str | None = None, **settings: Any) -> None:
        self._settings = settings
        running = client.choose_session(session, settings.get("project"))
        self._has_started = running is None
        self._listing = running or client.start_session(session, settings)

    @property
    def session(self) -> str:
        return self._listing.name

    def call(self, tool: str, /, **arguments: object) -> Reply:
        """Any tool, with its arguments."""
        return _checked(client.send(self._listing, tool, arguments, flags=self._settings))

    def act(self, *steps: Mapping[str, object] | str, allow_problems: bool = False) -> Reply:
        """Run steps. Unless `allow_problems`, it raises also when they were done but the app misbehaved."""
        reply = self.call("act", steps=list(steps))
        if reply.data["outcome"] == "PROBLEM" and not allow_problems:
            raise Refused(reply.text)
        return reply

    def look(
        self, find: str = "", *, within: str = "", format: Literal["outline", "text", "html", "table"] = "outline"
    ) -> str:
        return self.call("look", find=find, format=format, **{"in": within}).text

    def evaluate(self, function: str, target: str = "") -> Any:
        return self.call("evaluate", function=function, target=target).data["value"]

    def screenshot(self, target: str = "", *, full_page: bool = False) -> bytes:
        """A PNG, scaled as for a model. `call("screenshot", file=…)` keeps the full size."""
        return base64.b64decode(self.call("screenshot", target=target, full_page=full_page).images[0]["base64"])

    def pause_for_human(self, reason: str, timeout: float = 600) -> Reply:
        """Hand the browser to a person, and return what they did. The panel's URL is printed on stderr."""
        end = time.monotonic() + timeout
        print(f"{reason}: {self.call('human', action='ask', reason=reason).data['panel']}", file=sys.stderr)
        while (left := end - time.monotonic()) > 0:
            # Only the terminal's side may choose how long to wait.
            reply = client.send(self._listing, "human", {"action": "wait", "timeout": left}, cli=True)
            if _checked(reply).data["outcome"] != "WAITING":
                return reply
        raise Unavailable(f"Nobody handed back within {timeout:g} s.", hint="The session is still paused.")

    def status(self) -> dict[str, Any]:
        return self.call("browser", action="status").data

    def close(self) -> None:
        """End the session and its browser."""
        self._has_started = False
        self.call("browser", action="close")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._has_started and client.choose_session(self.session):
            self.close()
