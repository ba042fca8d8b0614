"""What a part newly puts out, and no label can vouch for: a printed value, a link's address, a mail's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from pagewitness.core.text import one_line, quote
from pagewitness.core.traits import Trait
from pagewitness.review.change.endpoints import Endpoint
from pagewitness.review.verdict.parts import Part
from pagewitness.review.verdict.seen import Seen
from pagewitness.review.verdict.ties import Claim, has_wording, mentions

_EXPRESSION = r"\{\{(.+?)\}\}|<%[=-](.+?)%>|<\?=(.+?)\?>"
_IN_TEXT = re.compile(rf"{_EXPRESSION}|>[^<>{{}}=;]*\{{(?![%#:/@{{])([^{{}}<>]+)\}}[^<>{{}}=;]*</")
_IN_ADDRESS = re.compile(rf"{_EXPRESSION}|\$?\{{[^{{}}]*\}}")
_TAG = re.compile(r"<[a-zA-Z](?:<[%?].*?[%?]>|\{[^{}]*\}|[^<>])*+>")
_ATTRIBUTE = re.compile(r"""[\w-]=(?:"[^"]*"|'[^']*'|\{\{.*?\}\})""")  # Of a tag that has several lines.
_LABEL_OF_BROKEN = re.compile(r"(\w[\w ]{1,60}\w)\W{1,4}(?:nan|undefined|invalid date|object object)\b")
_MAX_LINE = 2000
# A translation is fixed text, and a form, a block or a keyword of Go's templates stands for other markup.
_NO_VALUE = re.compile(
    r"""[\s-]*(["'/#>!]|[\w.$]*(?<![a-z])(_l?|t|Tr|trans\w*|gettext)[( ]|(end|else|if|range|with|template|define)\b)"""
    r"|.*(?<![a-z])(form|field|csrf\w*|super|children|slot|yield|render\w*|include)(?![a-z])"
)
_LINK = re.compile(r"""(?<![:\w-])(?:href|to|action)=\{?(["'`])(?![a-z]+:|[#?{<$]|//)(.+?)\1""")
_HAS_A_LINK = re.compile(r"""<(?:a|form|[\w-]+[Ll]ink|Link)\s|^\s*(?:href|to|action)=\W{1,2}/""")
_ROUTE_WITH_DATA = re.compile(
    r"""href=["']\{[{%]\s*(?:url|url_for|route|path)[( ]\s*(["'])[\w.:-]+\1,? +\w+[.=][^}]*"""
)
_SENTENCE = re.compile(r"""(["'`])((?:(?!\1).)*?\w{2} \w+ \w{2}(?:(?!\1).)*)\1""")


class Outputs:
    def __init__(self, seen: Seen, was_requested: Callable[[Endpoint], bool]) -> None:
        self._seen, self._was_requested = seen, was_requested
        self._files = {file.path: file for file in seen.files}
        self._removed = "\n".join(line for file in seen.files for line in file.removed)
        self._added = "\n".join(line for file in seen.files for line in file.added.values())
        # As many as before is a renaming or a move.
        self._prints_more = len(_values_in(self._added)) > len(_values_in(self._removed))

    def why_unseen(self, part: Part, steps: Collection[int], claims: Sequence[Claim]) -> str:
        """`claims` are those that held after the part ran. Empty if they cover all that it puts out."""
        if self._writes_mail(part, steps, claims) and not any(_reads_mail(claim) for claim in claims):
            return "wrote a mail, but its text was not expected. Give `expect_mail` a `contains`."
        if (value := self.printed_by(part)) and not _values_in("\n".join(self._lines(part))):
            return f"never printed `{one_line(value, 60)}`. Bring up data for it, and expect that value."
        if value and not any(self._may_see_value(part, claim) for claim in claims):
            return f"prints `{one_line(value, 60)}`, but only what is there without it was expected. Expect that value."
        if value and "<td" in "".join(self._lines(part)) and (header := self._empty_column()):
            return f"left the new column {quote(header, 60)} empty in every row. Bring up data for it, and expect that."
        if broken := self._broken_text(part):
            return f"showed {quote(broken, 80)}. Mend that, and repeat the steps."
        for address in self._links_of(part):
            if not self._was_requested(Endpoint(address)):
                return f"leads to {one_line(address, 100)}, which was never reached. Follow it, and expect the outcome."
        if self._computes_a_link(part) and not self._was_followed(part, steps):
            return "computes a new link's address, but it was never followed. Click it, and expect the outcome."
        return ""

    def printed_by(self, part: Part) -> str:
        added = self._files[part.path].added
        if not self._prints_more or part.kind == "style" or part.path.endswith(".py"):
            return ""
        lines = [added.get(number, "") for number in part.lines]
        values = _values_in("\n".join(self._lines(part))) or _values_in("\n".join(lines))
        return next((value for value in values if value not in self._removed), "")

    def _lines(self, part: Part) -> list[str]:
        """Those that never ran are listed as such."""
        added, coverage = self._files[part.path].added, self._seen.coverage.get(part.path)
        ran = (one for one in part.lines if one in added and not (coverage and coverage.ran.get(one) is False))
        return [added[one][:_MAX_LINE] for one in ran]

    def _may_see_value(self, part: Part, claim: Claim) -> bool:
        step, hit, replayed = claim.entry.step, claim.entry.record.hit, self._seen.replayed
        if replayed.false_on_base and any(
            (claim.entry.number, "true") == (one.number, one.outcome) for one in replayed.trials
        ):
            return False
        if step.has(Trait.READS_SERVER | Trait.LOOKS_BACK | Trait.URL_PATTERN) and not _reads_mail(claim):
            return False
        if claim.entry.denies or (hit and hit.role in ("status", "alert") and "<td" in "".join(self._lines(part))):
            return False
        if claim.entry.is_opaque or step.value is not None:
            return True
        own = (step.text or step.contains or (hit.name if hit else "") or "".join(claim.words[:1])).strip("* ")
        return bool(own) and not has_wording(_IN_TEXT.sub("><", self._files[part.path].text), own)

    def _empty_column(self) -> str:
        seen = [entry.columns for entry in self._seen.entries]
        new = (one for columns in seen for one in columns if has_wording(self._added, one) and one not in self._removed)
        return next((header for header in new if not any(columns.get(header) for columns in seen)), "")

    def _broken_text(self, part: Part) -> str:
        """Its own label, followed by what JavaScript prints for a value that it could not work out."""
        current = (one for one in self._seen.entries if not self._seen.version.code_edited_since(one.version))
        texts = {thing.name for entry in current for thing in entry.reading or ()}
        found = filter(None, map(_LABEL_OF_BROKEN.match, sorted(texts)))
        return next((one.string for one in found if mentions("\n".join(self._lines(part)), one[1])), "")

    def _writes_mail(self, part: Part, steps: Collection[int], claims: Sequence[Claim]) -> bool:
        if part.in_browser or not any(one.record.mails and one.record.number in steps for one in self._seen.entries):
            return False
        if part.kind in ("markup", "file"):
            return bool(re.search(r"(?i)mail|\.(txt|mjml)$", part.path))
        texts = (found[2] for line in self._lines(part) for found in _SENTENCE.finditer(line))
        new = (text for text in texts if text not in self._removed)
        return any(not any(mentions(text, word) for claim in claims for word in claim.words) for text in new)

    def _links_of(self, part: Part) -> list[str]:
        """One that the project has elsewhere, as a route or a file, is not misspelt."""
        lines = (line for line in self._lines(part) if _HAS_A_LINK.search(line))
        written = (found[2] for line in lines for found in _LINK.finditer(line) if "{%" not in found[2])
        new = [one for one in written if one not in self._removed and not self._is_known(one, part)]
        return [re.split(r"[?#]", _IN_ADDRESS.sub("{…}", one))[0].lstrip(".") for one in new]

    def _computes_a_link(self, part: Part) -> bool:
        """From data. A route's name alone is checked as the page is made."""
        found = (one[0] for line in self._lines(part) for one in _ROUTE_WITH_DATA.finditer(line))
        others = [text for path, text in self._seen.texts.items() if path != part.path]
        own = self._files[part.path].text
        is_more = len(_ROUTE_WITH_DATA.findall(self._added)) > len(_ROUTE_WITH_DATA.findall(self._removed))
        return is_more and any(own.count(one) == 1 and not any(one in text for text in others) for one in found)

    def _was_followed(self, part: Part, steps: Collection[int]) -> bool:
        later = (one for one in self._seen.entries if one.is_action and one.record.number >= min(steps, default=0))
        links = [hit.name for one in later if (hit := one.record.hit) and hit.role == "link" and not one.record.failure]
        if _values_in(part.text) or not re.search(r">[^<>]*\w", part.text):  # Its text is not written out here.
            return bool(links)
        return any(mentions(part.text, name) for name in links)

    def _is_known(self, address: str, part: Part) -> bool:
        path, file = re.split(r"[?#]", address)[0].strip("./"), self._files[part.path]
        rest = "\n".join(line for number, line in enumerate(file.text.split("\n"), 1) if number not in file.added)
        others = (text for name, text in self._seen.texts.items() if name != part.path)
        quoted = re.compile(rf"""["'`]/?{re.escape(path)}/?["'`]""")
        return (
            not path or any(map(quoted.search, (rest, *others))) or any(one.endswith(path) for one in self._seen.texts)
        )


def _reads_mail(claim: Claim) -> bool:
    return claim.entry.step.verb == "expect_mail" and bool(claim.entry.step.contains)


def _values_in(source: str) -> list[str]:
    source = "\n".join(line for line in source.split("\n") if len(line) <= _MAX_LINE)
    found = (next(filter(None, one.groups())) for one in _IN_TEXT.finditer(_ATTRIBUTE.sub("", _TAG.sub("<>", source))))
    return [value.strip() for value in found if not _NO_VALUE.match(value)]
