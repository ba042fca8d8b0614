"""TodoMVC's examples, from npm."""

import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(work):
    """Yields the site's URL. The apps are under /examples/."""
    folder = work / "node_modules" / "todomvc"
    if not folder.exists():
        subprocess.run(["npm", "i", "--silent", "--ignore-scripts", "--prefix", work, "todomvc@0.1.1"], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
