"""What every request passes before any route sees it: Host, Origin, token, rate and size, in that order."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from borg.integrations.mcp_server import well_formed
from borg.server.pool import TOKEN_HOLDER, Pool
from borg.server.settings import Settings
from borg.server.throttle import Throttle
from borg.service.admin.tokens import TokenHolder

OPEN_PATHS = ("/", "/health", "/openapi.json")
PAGES = "/ui"
# A client that is cut off while it sends sees a broken pipe instead of the 413.
_DISCARDED_BYTES = 64 * 1024 * 1024
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def host_name(authority: str) -> str:
    """The lower-case name in `name[:port]`, or "" if the value is malformed."""
    try:
        parts = urlsplit(f"//{authority}")
        parts.port  # noqa: B018
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == authority and "@" not in authority else ""


class Guard:
    def __init__(self, app: ASGIApp, pool: Pool, settings: Settings) -> None:
        self._app, self._pool, self._settings = app, pool, settings
        self._public_names = {host_name(name) for name in settings.allowed_hosts}
        self._people, self._strangers, self._browsers = (Throttle(settings.rate_limit) for _ in range(3))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        self._check_host_and_origin(request)
        if request.method in ("GET", "HEAD") and scope["path"] in OPEN_PATHS:
            await self._app(scope, receive, send)
            return
        if f"{scope['path']}/".startswith(f"{PAGES}/"):
            # The pages ask for a token and apply the limit on size themselves, so that they can answer with a page.
            self._spend(self._browsers, _address(request))
            scope["max_body"] = self._settings.max_body
            await self._app(scope, receive, send)
            return
        holder = scope["caller"] = await self._authenticate(request)
        self._spend(self._people, holder.name)
        before = TOKEN_HOLDER.set(holder)
        try:
            await self._pass_on(request, send)
        finally:
            TOKEN_HOLDER.reset(before)

    async def _pass_on(self, request: Request, send: Send) -> None:
        pending: list[Message] = [{"type": "http.request", "body": await self._read_body(request)}]

        async def replay() -> Message:
            return pending.pop() if pending else await request.receive()

        await self._app(request.scope, replay, send)

    def _check_host_and_origin(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        # Always accept the server's own IP address as Host, since DNS rebinding needs a host name.
        arrived_at = (request.scope.get("server") or ("",))[0]
        known = {*_LOOPBACK, *self._public_names, self._settings.host.lower(), arrived_at} - {""}
        if host_name(host) not in known:
            raise HTTPException(
                421, "this server does not answer to that Host; its operator adds one with --allow-host"
            )
        if (origin := request.headers.get("origin")) is not None:
            scheme, _, authority = origin.lower().partition("://")
            # Origin must equal Host, port included, or an allowed host, since a proxy may rewrite Host.
            if scheme not in ("http", "https") or authority not in (
                host,
                *map(str.lower, self._settings.allowed_hosts),
            ):
                raise HTTPException(403, "requests from pages of another origin are refused")

    async def _authenticate(self, request: Request) -> TokenHolder:
        scheme, _, value = request.headers.get("authorization", "").partition(" ")
        token = value.strip() if scheme.lower() == "bearer" else ""
        if token and (holder := await run_in_threadpool(self._pool.authenticate, token)):
            return holder
        self._spend(self._strangers, _address(request))
        problem = "the token is unknown or revoked" if token else "send a token as 'Authorization: Bearer TOKEN'"
        detail = f"{problem}. The server's operator makes one with `borg token create NAME --role write`"
        raise HTTPException(401, detail, {"WWW-Authenticate": 'Bearer realm="Borg"'})

    def _spend(self, throttle: Throttle, key: str) -> None:
        if wait := throttle.spend(key):
            detail = f"the limit is {self._settings.rate_limit:,} requests a minute; try again in {wait} s"
            raise HTTPException(429, detail, {"Retry-After": str(wait)})

    async def _read_body(self, request: Request) -> bytes:
        limit = self._settings.max_body
        received, size = bytearray(), 0
        async for chunk in request.stream():  # Counted as it comes: a chunked body declares no length.
            size += len(chunk)
            if size <= limit:
                received += chunk
            elif size > limit + _DISCARDED_BYTES:
                break
        if size > limit:
            raise HTTPException(413, f"the request's body is over the limit of {limit:,} bytes")
        body = bytes(received)
        if "json" in request.headers.get("content-type", ""):
            body = well_formed(body)
            MutableHeaders(scope=request.scope)["content-length"] = str(len(body))
        return body


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
