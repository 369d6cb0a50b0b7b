import re

import pytest

from borg.tests.helpers import new_session
from borg.tests.postgres import each_database  # noqa: F401
from borg.tests.web.running import Visitor, launch_chromium, local_dashboard, need


@pytest.fixture
def store(each_database, empty_home):  # noqa: F811
    """A session on each database in turn."""
    with new_session(empty_home) as opened:
        yield opened


@pytest.fixture
def address(empty_home):
    """List it after `store`, which chooses the database."""
    with local_dashboard(empty_home) as printed:
        yield printed


@pytest.fixture
def owner(address):
    visitor = Visitor(address)
    yield visitor
    visitor.http.close()


@pytest.fixture(scope="package")
def browser():
    need("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    """Fails the test if a script runs, the policy blocks anything or a request leaves loopback."""
    faults = []
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on(
            "request", lambda request: re.match(r"https?://127\.0\.0\.1:|file:", request.url) or faults.append(request)
        )
        yield page
    assert not faults
