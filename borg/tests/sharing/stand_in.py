"""A server on loopback that records what it is sent, and answers as a test says or as a real server does."""

import json
import secrets
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from borg.sharing.settings import TeamSettings, write_team

NO_MATCH = {"status": "no_match", "lookup_id": "x", "results": []}


class Request(NamedTuple):
    method: str
    path: str
    body: dict | None
    authorization: str


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, json.loads(data or "null"), self.headers["authorization"])
        self.server.requests.append(request)
        with suppress(OSError):
            if reply := self.server.answer(request, self):
                self.reply(*reply)

    do_GET = do_POST = do_DELETE = handle_any

    def reply(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for header in (("content-length", len(data)), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def agreeable(request, _):
    if request.method == "DELETE":
        return 200, {"status": "forgotten"}
    if request.path == "/v1/traces":
        return 200, {"id": request.body["id"], "status": "created"}
    return 200, NO_MATCH | {"name": "ada", "role": "write", "helpfulness": 0.75}


@contextmanager
def standing_in(home=None):
    """Set `answer(request, handler)` to return (status, body), or None for no reply. `home` gets connected."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.stopping = [], agreeable, threading.Event()
        server.url, server.token = f"http://127.0.0.1:{server.server_port}", secrets.token_urlsafe(24)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        if home:
            write_team(home, TeamSettings(server.url, server.token, "ada"))
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
