"""A real local dashboard on loopback, a real Chromium, and a plain client that keeps cookies."""

import re
import shutil
import socket
import threading
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.parse import urlencode

import httpx2

from borg.tests.helpers import new_session
from borg.tests.postgres import unavailable

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def need(*modules):
    for name in modules:
        if not find_spec(name):
            unavailable(f"{name} is not installed")


def launch_chromium(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        unavailable("chromium is not on PATH")
    return playwright.chromium.launch(executable_path=path, args=_QUIET)


@contextmanager
def local_dashboard(home):
    """The address that `borg ui` would print, served from a thread."""
    import uvicorn

    from borg.web.local_access import HOST, LocalAccess

    with new_session(home, entry_point="ui") as session, socket.create_server((HOST, 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        access = LocalAccess(session)
        server = uvicorn.Server(uvicorn.Config(access.app(), log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield access.address(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join(30)


class Visitor:
    """Someone who has come in by opening `address`, or by signing in there with a token."""

    def __init__(self, address, token=None):
        self.http = httpx2.Client(follow_redirects=True, trust_env=False, timeout=60)
        self.arrival = self.http.post(f"{address}/sign-in", data={"token": token}) if token else self.http.get(address)
        assert self.arrival.status_code == 200, self.arrival.text
        self.base = str(self.arrival.url).rstrip("/")
        page = self.arrival if token else self.get("/explain")
        self.csrf = re.search(r'name="csrf" value="(\w+)"', page.text)[1]

    def get(self, path, **query):
        return self.http.get(f"{self.base}{path}", params=query)

    def post(self, path, id="", headers=None, **fields):
        address = f"{self.base}{path}?{urlencode({'id': id})}"
        return self.http.post(address, data={"csrf": self.csrf} | fields, headers=headers)


def shown(page):
    """The page's text, once it is clear that none of it became an element."""
    page.wait_for_load_state()
    assert page.locator("[data-planted], script, main img, [onclick], a[href*='javascript:']").count() == 0
    return page.inner_text("main")


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()
    return shown(page)
