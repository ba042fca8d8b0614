"""The demo app's data and API, as they work with no bug planted."""

from __future__ import annotations

import csv
import html
import io
import re
import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass

from pagewitness.demo.messages import Request, Response, as_json, error

EMAIL = "admin@example.test"
PASSWORD = "orchard-lantern-42"
ROLES = ("Admin", "Editor", "Viewer")
LONGEST_NAME = 60
LONGEST_BIO = 160

_EMAIL_SHAPE = re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+")
_SEED = (
    ("Demo Admin", EMAIL, "Admin", "Active"),
    ("Grace Hopper", "grace@example.test", "Admin", "Active"),
    ("Alan Turing", "alan@example.test", "Editor", "Active"),
    ("Katherine Johnson", "katherine@example.test", "Editor", "Active"),
    ("华罗庚", "hua@example.test", "Viewer", "Active"),
    ("Edsger Dijkstra", "edsger@example.test", "Viewer", "Invited"),
)


@dataclass(slots=True)
class User:
    id: int
    name: str
    email: str
    role: str
    status: str = "Invited"
    bio: str = ""
    digest: bool = False


class Backend:
    def __init__(self) -> None:
        self.tokens: set[str] = set()
        self.seed()

    def seed(self) -> None:
        self.users = {number: User(number, *row) for number, row in enumerate(_SEED, 1)}
        self.me = self.users[1]
        self.last_id = len(self.users)

    def reset(self, request: Request) -> Response:
        """Logins stay, so that a teardown does not end the next check's session."""
        self.seed()
        return as_json(200, {})

    def log_in(self, request: Request) -> Response:
        if (request.text("email").lower(), request.text("password")) != (EMAIL, PASSWORD):
            return as_json(401, {"fields": {"password": "Wrong email or password."}})
        return self.start_session()

    def start_session(self) -> Response:
        token = secrets.token_urlsafe(18)
        self.tokens.add(token)
        return as_json(200, {}, token=token)

    def log_out(self, request: Request) -> Response:
        self.tokens.discard(request.token)
        return as_json(200, {}, token="")

    def list_users(self, request: Request) -> Response:
        return as_json(200, [asdict(user) for user in self.users.values()])

    def create_user(self, request: Request) -> Response:
        faults = _name_faults(request) | self._email_faults(request.text("email"))
        if request.text("role") not in ("", *ROLES):
            faults["role"] = f"Choose one of {', '.join(ROLES)}."
        return as_json(422, {"fields": faults}) if faults else self.add(request)

    def add(self, request: Request) -> Response:
        self.last_id += 1
        user = User(self.last_id, request.text("name"), request.text("email"), request.text("role") or "Viewer")
        self.users[user.id] = user
        return as_json(201, asdict(user))

    def delete_user(self, request: Request) -> Response:
        if request.id == self.me.id:
            return error(403, "You cannot delete your own account.")
        return as_json(200, {}) if self.users.pop(request.id, None) else error(404, "No such user.")

    def delete_by_email(self, request: Request) -> Response:
        """For teardowns, so a user who is already gone is no error."""
        email = request.query.get("email", "").lower()
        found = [user for user in self.users.values() if user.email.lower() == email and user is not self.me]
        for user in found:
            del self.users[user.id]
        return as_json(200, {"deleted": len(found)})

    def export_users(self, request: Request) -> Response:
        text = io.StringIO()
        rows = [(user.name, user.email, user.role) for user in self.users.values()]
        csv.writer(text).writerows([("name", "email", "role"), *rows])
        return Response(200, text.getvalue(), "text/csv", {"Content-Disposition": 'attachment; filename="users.csv"'})

    def get_profile(self, request: Request) -> Response:
        return as_json(200, asdict(self.me))

    def save_profile(self, request: Request) -> Response:
        faults = _name_faults(request)
        if len(request.text("bio")) > LONGEST_BIO:
            faults["bio"] = f"Keep your bio to {LONGEST_BIO} characters."
        if faults:
            return as_json(422, {"fields": faults})
        self.me.name, self.me.bio = request.text("name"), request.text("bio")
        self.me.digest = bool(request.body.get("digest"))
        return self.get_profile(request)

    def avatar(self, request: Request) -> Response:
        user = self.users.get(request.id)
        initials = "".join(word[0] for word in user.name.split()[:2]).upper() if user else ""
        hue = (200 + request.id * 67) % 360
        picture = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40"><circle cx="20" cy="20" r="20" '
            f'fill="hsl({hue} 75% 88%)"/><text x="20" y="25" text-anchor="middle" fill="hsl({hue} 60% 26%)" '
            f'font-family="system-ui,sans-serif" font-size="14" font-weight="600">{html.escape(initials)}</text></svg>'
        )
        return Response(200, picture, "image/svg+xml")

    def _email_faults(self, email: str) -> dict[str, str]:
        if len(email) > 254 or not _EMAIL_SHAPE.fullmatch(email):
            return {"email": "Enter a valid email address."}
        if any(user.email.lower() == email.lower() for user in self.users.values()):
            return {"email": "That email is already in use."}
        return {}


def _name_faults(request: Request) -> dict[str, str]:
    if not request.text("name"):
        return {"name": "Enter a name."}
    return {"name": f"Keep the name to {LONGEST_NAME} characters."} if len(request.text("name")) > LONGEST_NAME else {}


Handler = Callable[[Backend, Request], Response]

OPEN_ROUTES: dict[str, Handler] = {
    "POST /api/login": Backend.log_in,
    "POST /api/logout": Backend.log_out,
    "POST /api/reset": Backend.reset,
}
ROUTES: dict[str, Handler] = {
    **OPEN_ROUTES,
    "GET /api/users": Backend.list_users,
    "POST /api/users": Backend.create_user,
    "DELETE /api/users": Backend.delete_by_email,
    "DELETE /api/users/{id}": Backend.delete_user,
    "GET /api/users.csv": Backend.export_users,
    "GET /api/profile": Backend.get_profile,
    "PUT /api/profile": Backend.save_profile,
    "GET /avatars/{id}.svg": Backend.avatar,
}
