"""A real server on loopback, for tests."""

import json
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from borg.server.settings import Settings
from borg.service.admin.tokens import Role, create_token
from borg.tests.helpers import new_session
from borg.tests.postgres import unavailable


def token_for(home, name, role="write", database=None):
    with new_session(home, database=database) as session:
        return create_token(session.open(), name, Role(role))[1]


def need_server():
    try:
        import borg.server.app  # noqa: F401
    except ModuleNotFoundError as error:
        unavailable(f"{error.name} is not installed")


@contextmanager
def serving(home, **options):
    """The URL of a server in a thread. `options` are fields of Settings."""
    need_server()
    from borg.server.app import create_app, http_server, listen
    from borg.server.pool import Pool

    settings = Settings(**{"port": 0} | options)
    server = http_server(create_app(Pool(Path(home), settings), settings))
    with listen(settings) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert Client(url).call("GET", "/health").status == 200
            yield url
        finally:
            server.should_exit = True
            thread.join(30)


class Client:
    def __init__(self, url, token=None):
        self.url, self.token = url, token

    def call(self, method, path, body=None, **headers):
        """The response, with `text` and, if it is JSON, `json`. A dict or list is sent as JSON."""
        sent = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        if self.token:
            sent["authorization"] = f"Bearer {self.token}"
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=60)
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict | list) else body, sent | headers
            )
            response = connection.getresponse()
            response.text = response.read().decode()
        finally:
            connection.close()
        is_json = response.text and "json" in response.headers.get("content-type", "")
        response.json = json.loads(response.text) if is_json else None
        return response

    def ok(self, method, path, body=None):
        response = self.call(method, path, body)
        assert response.status == 200, response.text
        return response.json

    def look_up(self, text, **fields):
        return self.ok("POST", "/v1/lookups", {"text": text} | fields)

    def share(self, trace):
        return self.ok("POST", "/v1/traces", trace)

    def rate(self, trace_id, helpful, **fields):
        return self.ok("POST", "/v1/ratings", {"trace_id": trace_id, "helpful": helpful} | fields)

    def mcp(self, method, **params):
        return self.ok("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

    def tool(self, name, **arguments):
        return self.mcp("tools/call", name=name, arguments=arguments)

    def tool_names(self):
        return {tool["name"] for tool in self.mcp("tools/list")["tools"]}
