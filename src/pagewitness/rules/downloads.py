"""Whether a download holds something other than the file that its name promises."""

from __future__ import annotations

from collections.abc import Mapping

from pagewitness.rules.markup import is_empty_shell, is_whole_page

# Not `.xls` or `.doc`, which many apps write as HTML on purpose.
_NEVER_HTML = (".pdf", ".csv", ".json", ".zip", ".xlsx", ".docx", ".png", ".jpg")


def fault_in_download(name: str, content: str, errors: Mapping[str, str]) -> str:
    """`errors` has the body of each request that failed meanwhile, with how to name that request."""
    if not content:
        return "is empty"
    if content in errors:
        return f"holds the error of {errors[content]}"
    if content in ("[object Object]", "[object Promise]", "[object Response]", "undefined"):
        return f"holds only {content}"
    if is_empty_shell(content) and not name.lower().endswith((".html", ".htm")):
        return "holds the app's empty page"
    return "holds a web page" if is_whole_page(content) and name.lower().endswith(_NEVER_HTML) else ""
