"""The team server's client. `http.client` is quick to import, follows no redirect and uses no proxy."""

import json
import socket
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote, urlsplit

from borg.errors import BorgError, InvalidInput

MAX_REPLY_BYTES = 8_000_000
_PASSING = {
    401: "does not accept the token; run `borg connect` again",
    408: "timed out",
    421: "does not answer to this host name; its operator adds it with --allow-host",
    429: "is limiting requests",
}
NOT_BORG = "gave an answer that is not Borg's"
_LATE = "did not answer in time"


class Unreachable(BorgError):
    """The request may succeed later. The message holds nothing that the server wrote."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(f"the team server {cause}")
        self.status = status


class Refused(BorgError):
    """The server rejected the request, and retrying is useless. `detail` is its text, not yet scrubbed or screened."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"the team server refused the request (HTTP {status})")
        self.status, self.detail = status, detail


def server_url(address: str, *, allow_http: bool) -> str:
    """The address in canonical form. Messages do not quote it, as it may hold a password."""
    try:
        parts = urlsplit(address.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not address.isascii() or not address.strip().isprintable() or " " in address.strip():
        raise InvalidInput("the server's address must look like https://borg.example.org")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InvalidInput("the server's address cannot hold a user, a password or a query; give the token apart")
    if parts.scheme == "http" and not allow_http and not _is_loopback(parts.hostname or ""):
        raise InvalidInput("plain http would show your token to the network; use https, or pass --allow-http")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/mcp')}"


def trace_path(trace_id: str) -> str:
    return f"/v1/traces/{quote(trace_id, safe='').replace('.', '%2E')}"


class Server:
    """`seconds` is the limit for each request or, with `overall`, for all of them together."""

    def __init__(self, url: str, token: str, seconds: float, *, overall: bool = False) -> None:
        self._url, self._token, self._seconds, self._overall = urlsplit(url), token, seconds, overall

    def call(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        status, data = self._exchange(method, path, None if body is None else json.dumps(body).encode())
        try:
            reply = json.loads(data.replace(self._token.encode(), b"[REDACTED:token]"))
        except (ValueError, RecursionError):
            reply = None
        if 300 <= status < 400:
            raise Unreachable("answered with a redirect, which Borg does not follow", status)
        if status >= 500 or status in _PASSING:
            raise Unreachable(_PASSING.get(status, f"failed (HTTP {status})"), status)
        # An error that is not JSON comes from a proxy and may be temporary, unless it says that the body is too large.
        if status >= 400 and (isinstance(reply, dict) or status == 413):
            raise Refused(status, str(reply.get("detail", "")) if isinstance(reply, dict) else "")
        if not isinstance(reply, dict) or len(data) > MAX_REPLY_BYTES:
            raise Unreachable(f"{NOT_BORG} (HTTP {status})", status)
        return reply

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        """Runs in a thread, as a socket's timeout limits neither name resolution nor a reply that arrives slowly."""
        if self._seconds <= 0:
            raise Unreachable(_LATE)
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        connection = kind(self._url.netloc, timeout=self._seconds)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        outcome: list[tuple[int, bytes] | Exception] = []
        sockets: list[socket.socket] = []
        abandoned = threading.Event()

        def run() -> None:
            try:
                connection.connect()
                sockets.append(connection.sock)
                if not abandoned.is_set():  # A late request could overtake the next one.
                    # A server that refuses a large body answers before it has all been sent.
                    with suppress(BrokenPipeError, ConnectionResetError):
                        connection.request(method, self._url.path + path, body, headers)
                    with connection.getresponse() as response:
                        outcome.append((response.status, response.read(MAX_REPLY_BYTES + 1)))
            except (OSError, HTTPException, ValueError) as error:
                outcome.append(error)
            finally:
                connection.close()

        started, thread = time.monotonic(), threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(self._seconds)
        if self._overall:
            self._seconds -= time.monotonic() - started
        if not outcome:
            abandoned.set()
            with suppress(OSError, IndexError):
                sockets[0].shutdown(socket.SHUT_RDWR)
            raise Unreachable(_LATE)
        if isinstance(result := outcome[0], Exception):
            cause = getattr(result, "verify_message", "") or getattr(result, "strerror", "") or type(result).__name__
            raise Unreachable(_LATE if isinstance(result, TimeoutError) else f"cannot be reached ({cause})")
        return result


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
