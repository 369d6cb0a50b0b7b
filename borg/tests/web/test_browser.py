"""Walks through the dashboard in Chromium, with markup in the traces."""

import re

import pytest

from borg.errors import NotFound
from borg.tests.helpers import bytes_under, trace
from borg.tests.server.running import serving, token_for
from borg.tests.web.examples import MARKUP, ODD_ID, WIDGET_ERROR, hold, marked_up, open_conflict, save_as
from borg.tests.web.running import press, shown

# The lowest WCAG contrast ratio of any text on the page, against the nearest background that is painted.
LOWEST_CONTRAST = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const light = colour => channels(colour).slice(0, 3).map(c => c / 255)
    .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = e => (c => channels(c)[3] === 0 ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
  return Math.min(...[...document.querySelectorAll("body *")]
    .filter(e => [...e.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
    .map(e => light(getComputedStyle(e).color) / light(behind(e))).map(ratio => Math.max(ratio, 1 / ratio)));
}"""
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), textarea, select")]
  .filter(e => !e.labels.length && !e.ariaLabel).map(e => e.name)"""


def test_searching_rating_resolving_and_forgetting(store, address, page):
    save_as(store.home.path, "", marked_up())
    open_conflict(store.home.path, suffix=f" {MARKUP}")
    page.goto(address)
    assert "key=" not in page.url

    press(page, "Search", "link")
    page.get_by_label("Words").fill("sprocket -lockfile")
    assert "1 trace" in press(page, "Search")
    assert MARKUP in press(page, re.compile("WidgetError"), "link")
    assert page.inner_text("del") == f"- old {MARKUP}"
    assert page.inner_text("ins") == f"+ new {MARKUP}"

    page.get_by_label("Comment").fill(MARKUP)
    assert "Helpfulness 67%" in press(page, "Helpful")
    assert page.inner_text(".history q") == MARKUP
    assert "Helpfulness 33% from 1 vote" in press(page, "Not helpful")
    trace_page = page.url

    assert MARKUP in press(page, "Conflicts 1", "link")
    assert "No open conflicts" in press(page, "Replace with the challenger")
    assert [store.get(name)["status"] for name in ("old", "new")] == ["superseded", "active"]

    page.goto(trace_page)
    press(page, "Forget", "link")
    press(page, "Keep it", "link")
    assert "cannot be undone" in press(page, "Forget", "link")
    assert store.get(ODD_ID)
    assert "The trace is forgotten" in press(page, "Forget for good")
    with pytest.raises(NotFound):
        store.get(ODD_ID)
    assert page.goto(trace_page).status == 404
    assert b"sprocket" not in bytes_under(store.home.path)


def test_editing_changes_only_what_was_typed_and_the_log_reads_in_pages(session, address, page):
    save_as(session.home.path, "", marked_up())
    before = session.get(ODD_ID)
    page.goto(address)
    press(page, "Paste an error", "link")
    page.get_by_label("An error").fill(WIDGET_ERROR)
    assert "the same error" in press(page, "Explain")
    press(page, re.compile("WidgetError"), "link")

    press(page, "Edit", "link")
    page.get_by_label("Another dead end").fill("Two\nlines")
    assert "The trace is saved" in press(page, "Save")
    after = session.get(ODD_ID)
    assert after["dead_ends"] == [*before["dead_ends"], "Two\nlines"]
    assert all(after[name] == before[name] for name in ("fix", "root_cause", "verify", "technology"))

    assert "line 0 " in press(page, "Read the whole log", "link")
    assert f"line 99 {MARKUP}" in press(page, "Last", "link")


def test_the_keyboard_skips_to_the_content_and_searches(session, address, page):
    save_as(session.home.path, "", marked_up())
    page.goto(address)
    press(page, "Search", "link")
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "Skip to content"
    assert page.locator(":focus").bounding_box()["width"] > 50
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.type("absentword")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "Nothing here has: absentword" in shown(page)


def test_every_page_is_escaped_labelled_readable_and_fits_a_phone(session, address, page):
    save_as(session.home.path, "", marked_up("t"))
    open_conflict(session.home.path, suffix=f" {MARKUP}")
    hold(session.home.path, suffix=MARKUP)
    for error in (WIDGET_ERROR, WIDGET_ERROR, f"OtherFault: {MARKUP}{'x' * 200}", "GearError: <b data-planted> jammed"):
        session.lookup(error)
    session.rate(True, trace_id="t", comment=MARKUP)
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(address)
    base = page.url
    links = page.locator("header nav a").evaluate_all("links => links.map(link => link.href)")
    traces = [f"{base}trace{path}?id=t" for path in ("", "/edit", "/forget", "/log", "/share")]
    unanswered = page.get_by_role("link", name="Record the fix").first.evaluate("link => link.href")
    assert len(links) == 9
    for link in (*links, *traces, f"{base}activity?show=all", f"{base}project?id=p1", unanswered):
        assert page.goto(link).status == 200
        shown(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, link
        assert page.evaluate(UNLABELLED) == [], link
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, (link, scheme)


def test_a_command_keeps_its_order_in_right_to_left_prose(session, address, page):
    save_as(session.home.path, "", trace(fix="دستور `./run -e .` را اجرا کنید"))
    page.goto(address)
    page.goto(f"{page.url}trace?id=t-1")
    lefts = page.locator(".text code").evaluate(
        """code => [...code.firstChild.data].map((_, n) => {
          const range = new Range();
          range.setStart(code.firstChild, n), range.setEnd(code.firstChild, n + 1);
          return range.getBoundingClientRect().left;
        })"""
    )
    assert lefts == sorted(lefts)


def test_a_team_member_signs_in_reviews_and_signs_out(store, page):
    hold(store.home.path, suffix=MARKUP)
    token = token_for(store.home.path, "maintainer", "admin")
    with serving(store.home.path) as url:
        assert page.goto(f"{url}/ui/review").status == 401
        page.get_by_label("Your token").fill(token)
        assert "It runs a download" in press(page, "Sign in")
        assert token not in str(page.context.cookies())
        assert "Nothing to review" in press(page, "Approve")
        assert "Your token" in press(page, "Sign out")
        assert page.goto(f"{url}/ui/search").status == 401
    assert store.get("held")["status"] == "active"


def test_the_launch_file_lets_the_browser_in(address, page, tmp_path, monkeypatch):
    from queue import Queue

    from borg.cli.ui import launch

    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    launch(address, tmp_path)
    argument = opened.get(timeout=30)
    assert address.partition("key=")[2] not in argument
    page.goto(argument, wait_until="commit")
    page.get_by_role("heading", name="Overview").wait_for()
