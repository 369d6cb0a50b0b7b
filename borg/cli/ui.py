"""The local dashboard: `ui`."""

import socket
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from borg.cli.output import fail
from borg.service.core.caller import Caller, EntryPoint
from borg.service.session import Session

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on loopback; 0 picks a free one.")] = 0,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open a browser, when run in a terminal.")
    ] = True,
) -> None:
    """Open the dashboard: what agents were told, each project's lessons, conflicts and the review queue."""
    import uvicorn

    from borg.web.local_access import HOST, LocalAccess

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            listener = stack.enter_context(socket.create_server((HOST, port)))
        except OSError as error:
            fail(f"cannot listen on port {port}: {error.strerror}. Leave --port out to get a free one")
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body is delayed by 40 ms.
        session = stack.enter_context(Session(Caller(EntryPoint.UI)))
        session.open()  # A fault in the home is better told here than on a page.
        access = LocalAccess(session)
        address = access.address(listener.getsockname()[1])
        print(f"Borg's dashboard is at\n\n  {address}\n\nKeep the address to yourself. Ctrl+C stops it.", flush=True)
        if open_browser and sys.stdout.isatty():
            launch(address, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="borg-ui-"))))
        # The access log would hold the key.
        options = uvicorn.Config(access.app(), access_log=False, log_level="error", ws="none", server_header=False)
        uvicorn.Server(options).run([listener])


def launch(address: str, private_folder: Path) -> None:
    """Through a file, as every user of the machine can read a browser's arguments."""
    import webbrowser

    page = private_folder / "open.html"
    page.write_text(f'<!doctype html><title>Borg</title><meta http-equiv="refresh" content="0;url={address}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
