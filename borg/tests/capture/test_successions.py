from borg.tests.capture.scripts import INSTALL, MISSING, fails, passes, play


def test_an_error_that_followed_a_fix_is_mentioned_next_time(borg):
    second = MISSING.replace("quuxlib", "zorblib")
    play([*INSTALL[:2], fails("python app.py", second), passes("pip install zorblib"), INSTALL[2]], "first")
    assert [link.error for link in borg.observe(MISSING).comes_next] == [second.splitlines()[-1]]
    assert borg.observe(second).comes_next == []
