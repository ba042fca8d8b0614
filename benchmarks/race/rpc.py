"""A bare JSON-RPC client for MCP servers on stdio."""

import json
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Client:
    def __init__(self, command: list[str], cwd: Path, env: dict[str, str]) -> None:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=null)
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        me = {"name": "race", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me}
        self.request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self.lines.put(line)
        self.lines.put(b"")

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json, timeout: float = 60) -> Json:
        self.last_id += 1
        self._send({"id": self.last_id, "method": method, "params": params})
        deadline = time.monotonic() + timeout
        while True:
            try:
                line = self.lines.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"no reply in {timeout:.0f} s") from None
            if not line:
                raise RuntimeError("the server exited")
            reply = json.loads(line)
            if reply.get("id") == self.last_id and "method" not in reply:
                if "error" in reply:
                    raise RuntimeError(reply["error"]["message"])
                result: Json = reply["result"]
                return result
