"""Servers that a developer has started, and small apps to start."""

import http.client
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil

from pagewitness.app.services.tree import ports_of
from review.projects import until

PYTHON = f'"{sys.executable}"'
# It shows TEXT, and what the port in API says. A POST logs an error.
SERVER = """
import http.server, os, sys, urllib.request
TEXT = "Total 40"
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        text = os.environ.get("TEXT", TEXT)
        if "API" in os.environ and self.path == "/api":
            try:
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                text = direct.open(os.environ["API"]).read().decode()
            except OSError:
                print("Error: connect ECONNREFUSED", os.environ["API"][7:], file=sys.stderr, flush=True)
        if self.path == "/broken":
            print("ValueError: the cart is empty", file=sys.stderr, flush=True)
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f'<link rel="icon" href="data:,"><h1>{text}</h1>'.encode())
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def answers(port):
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection("localhost", port, 5)) as link,
    ):
        link.request("OPTIONS", "/")
        return bool(link.getresponse().status)
    return False


@contextmanager
def running(folder, command, log=subprocess.DEVNULL):
    """As from the developer's terminal. Yields its port."""
    with subprocess.Popen(command, shell=True, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log) as shell:
        top = psutil.Process(shell.pid)
        try:
            # Vite listens once only to see whether the port is free.
            until(lambda: any(map(answers, ports_of([top, *top.children(recursive=True)]))))
            yield min(ports_of([top, *top.children(recursive=True)]))
        finally:
            for process in [*top.children(recursive=True), top]:
                with suppress(psutil.Error):
                    process.kill()


def backdate(*files):
    """So that no reload is waited for, and a process that starts now is plainly newer."""
    for file in files:
        os.utime(file, (time.time() - 60,) * 2)
