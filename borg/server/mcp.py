"""MCP over stateless streamable HTTP. Each role has its own server, which lists only the tools that it may call."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from borg.integrations.mcp_tools import Tools, build_server
from borg.server.pool import TOKEN_HOLDER, Pool
from borg.server.settings import WRITES, Operation, Settings
from borg.service.admin.tokens import Role
from borg.service.core.caller import EntryPoint

TOOLS = {
    "borg_observe": Operation.LOOKUP,
    "error_lookup": Operation.LOOKUP,
    "borg_get": Operation.GET,
    "borg_search": Operation.SEARCH,
    "borg_record": Operation.RECORD,
    "borg_rate": Operation.RATE,
}


def _tools(pool: Pool) -> Tools:
    tools, writing = (Tools(partial(pool.lend, EntryPoint.MCP, writing=writes)) for writes in (False, True))
    for name, operation in TOOLS.items():
        if operation in WRITES:
            setattr(tools, name, getattr(writing, name))
    return tools


class McpEndpoint:
    def __init__(self, pool: Pool, settings: Settings) -> None:
        self._settings = settings
        self._servers = {role: build_server(_tools(pool)) for role in Role}
        for server in self._servers.values():
            server.streamable_http_app(
                stateless_http=True,
                json_response=True,
                # Our guard checks size, Host and Origin. The SDK's own check would accept only loopback names.
                max_request_body_size=settings.max_body * 2,
                transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for role, server in self._servers.items():
                for tool in await server.list_tools():
                    # A tool that is not listed above is offered to nobody.
                    if tool.name not in TOOLS or not self._settings.allows(role, TOOLS[tool.name]):
                        server.remove_tool(tool.name)
                await stack.enter_async_context(server.session_manager.run())
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._servers[TOKEN_HOLDER.get().role].session_manager.handle_request(scope, receive, send)
