"""Tells what pages ask of the browser itself, and saves the PDFs that it shows."""

from __future__ import annotations

import base64
from email.message import Message
from urllib.parse import unquote, urlsplit

from pagewitness.browser.logs.downloads import Downloads
from pagewitness.browser.logs.network import Entry, Network
from pagewitness.browser.logs.reports import SurfaceReport
from pagewitness.browser.page.document import Document
from pagewitness.browser.page.tabs import Tabs
from pagewitness.browser.witness import entries
from pagewitness.core.errors import Refused
from pagewitness.replies import surface as words
from pagewitness.rules.addresses import is_local_https

MAX_PDF_BYTES = 50_000_000


class Surface:
    def __init__(self, browser: Tabs, network: Network, downloads: Downloads) -> None:
        self._browser, self._network, self._downloads = browser, network, downloads

    def note(self, document: Document, report: SurfaceReport) -> None:
        text = self._browser.redactor.text(report.text)
        match report.what:
            case "permission":
                line = words.describe_permission(report.name)
            case "dialog":
                line = words.describe_browser_dialog(report.name)
            case "print":
                line = words.PRINTS
            case "copy":
                line = words.describe_copy(text, report.length)
                if not self._browser.has_window:  # There it is the user's.
                    self._browser.clipboard.note_copy(report.text)
            case "save":
                line = words.describe_save(text)
            case "pdf" if document.parent:
                # Not saved: a preview must not satisfy `expect_download`.
                line = words.describe_framed_pdf(document.own_url)
            case "pdf":
                line, document.pdf_id = words.describe_pdf(document.tab.id), report.text
                self._save_pdf(document)
        if line not in self._browser.news:
            self._browser.tell(line)

    def _save_pdf(self, document: Document) -> None:
        url = document.own_url
        if url.startswith(("http", "blob:")):
            pages = (each for each in reversed(self._network.entries) if each.exchange.kind == "document")
            # A frame may have asked for the same address since. A pop-up's first request is of no tab.
            own = (each for each in pages if not each.exchange.tab or each.request.frame == document.frame)
            entry = next((each for each in own if each.exchange.url == url.partition("#")[0]), None)
            self._downloads.keep(_name_of(url, entry), self._read_pdf(document, url, entry))

    async def _read_pdf(self, document: Document, url: str, entry: Entry | None) -> bytes:
        """The browser gives the body to its viewer alone, so it is asked for again."""
        too_large = Refused(f"it is over the limit of {MAX_PDF_BYTES:,} bytes")
        if url.startswith("blob:"):
            text = await document.frame.evaluate(entries.applied(entries.READ_BLOB, url, MAX_PDF_BYTES))
            if text is None:
                raise too_large
            return base64.b64decode(text)
        if entry is None or entry.exchange.method != "GET":
            raise Refused("the request that made it is not sent twice")
        length = entry.response.headers.get("content-length", "") if entry.response else ""
        if length.isdigit() and int(length) > MAX_PDF_BYTES:
            raise too_large
        response = await document.frame.page.context.request.get(
            url,
            timeout=self._browser.settings.load_timeout * 1000,
            max_redirects=0,
            ignore_https_errors=is_local_https(url) or None,
        )
        content = await response.body()
        await response.dispose()
        if not response.ok or b"%PDF-" not in content[:1024]:
            raise Refused(f"asked for again, it was answered {response.status} with no PDF")
        return content


def _name_of(url: str, entry: Entry | None) -> str:
    headers = Message()
    if entry and entry.response:
        headers["content-disposition"] = entry.response.headers.get("content-disposition", "")
    name = headers.get_filename() or (unquote(urlsplit(url).path.rpartition("/")[2]) if entry else "") or "document"
    return name if name.lower().endswith(".pdf") else f"{name}.pdf"
