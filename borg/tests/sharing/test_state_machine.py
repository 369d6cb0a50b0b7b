"""Two homes and a server, in a seeded random order. No record is lost, and no forgotten or private text remains."""

import os
import random
from contextlib import ExitStack
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest

from borg.service.admin import editing
from borg.service.team import share, sync
from borg.service.team.settings import connect
from borg.tests.capture.scripts import PROJECT, fails, hook, passes, play
from borg.tests.helpers import bytes_under, new_session
from borg.tests.server.running import serving, token_for

pytestmark = pytest.mark.slow

STEPS = 60
# Few problems, so that the two people often record the same fix and their records merge on the server.
PROBLEMS = {
    "LedgerError: no open period for the ledger": "make seed-periods",
    "GearError: the flywheel is jammed": "loosen the flywheel bolt",
    "QuotaExceeded: too many widgets in the basket": "raise basket_limit",
}


@dataclass
class Record:
    id: str
    word: str  # Only this record's cause has it.
    earlier_words: list[str] = field(default_factory=list)
    comment_words: list[str] = field(default_factory=list)
    shared: bool = False


class World:
    def __init__(self, seed, make_home, monkeypatch, stack):
        self.random, self.monkeypatch, self.stack = random.Random(seed), monkeypatch, stack
        self.server_home, self.server = make_home(), stack.enter_context(ExitStack())
        self.url, self.is_up = self.server.enter_context(serving(self.server_home)), True
        self.people = {name: stack.enter_context(new_session(make_home())) for name in ("ada", "ben")}
        self.records = {name: {} for name in self.people}  # By person, then by error.
        self.forgotten_words, self.private_words = [], []
        for name, session in self.people.items():
            connect(session.open(), self.url, token_for(self.server_home, name))
            share.set_project(session.open(), PROJECT, shares=True)

    def step(self):
        name, error = self.random.choice(list(self.people)), self.random.choice(list(PROBLEMS))
        anywhere = [self.sync, self.restart_home, self.stop_or_start_server, self.work_in_private]
        on_a_record = [self.rate, self.edit, self.share, self.share, self.forget]
        self.random.choice(anywhere + (on_a_record if error in self.records[name] else [self.record] * 4))(name, error)

    def record(self, name, error):
        word = self.new_word()
        saved = self.people[name].record(error, PROBLEMS[error], root_cause=f"Because of {word}.")
        self.records[name][error] = Record(saved.id, word)

    def rate(self, name, error):
        record = self.records[name][error]
        self.people[name].rate(True, trace_id=record.id, comment=f"As {self.comment_word(record)} says.")

    def edit(self, name, error):
        record = self.records[name][error]
        record.earlier_words.append(record.word)
        record.word = self.new_word()
        editing.edit(self.people[name].open(), record.id, {"root_cause": f"Because of {record.word}."})

    def share(self, name, error):
        record = self.records[name][error]
        share.share(self.people[name].open(), record.id)
        record.shared = True

    def forget(self, name, error):
        record = self.records[name].pop(error)
        self.people[name].forget([record.id])
        self.forgotten_words += [record.word, *record.earlier_words, *record.comment_words]
        assert record.word.encode() not in bytes_under(self.people[name].home.path)

    def sync(self, name, _):
        report = sync.sync(self.people[name].open())
        assert not self.is_up or (report.waiting, report.failures) == (0, [])

    def restart_home(self, name, _):
        self.people[name].close()
        self.people[name] = self.stack.enter_context(new_session(self.people[name].home.path))

    def stop_or_start_server(self, *_):
        if self.is_up:
            self.server.close()
        else:
            self.server.enter_context(serving(self.server_home, port=urlsplit(self.url).port))
        self.is_up = not self.is_up

    def work_in_private(self, name, _):
        word = self.new_word()
        self.private_words.append(word)
        self.monkeypatch.setenv("BORG_HOME", str(self.people[name].home.path))
        event = {"session_id": f"conversation {len(self.private_words)}", "cwd": PROJECT}
        hook("claude-code", event | {"hook_event_name": "UserPromptSubmit", "prompt": "#private fix the build"})
        failure = fails("python app.py", f"ModuleNotFoundError: No module named '{word}'")
        play([failure, passes(f"pip install {word}"), passes("python app.py", "started")], event["session_id"])
        hook("claude-code", event | {"hook_event_name": "SessionEnd"})

    def comment_word(self, record):
        """A comment outlives an edit, and goes only with its trace."""
        record.comment_words.append(self.new_word())
        return record.comment_words[-1]

    def new_word(self):
        return "".join(self.random.choice("bdfgklmnprstvz") + self.random.choice("aeiou") for _ in range(5))

    def check_homes(self):
        for name, session in self.people.items():
            stored = {trace["id"]: trace["root_cause"] for trace in session.export()}
            assert stored == {record.id: f"Because of {record.word}." for record in self.records[name].values()}

    def check_team(self):
        if not self.is_up:
            self.stop_or_start_server()
        for name in self.people:
            self.sync(name, None)
        with new_session(self.server_home) as server:
            on_server = {trace["approach_summary"] for trace in server.export()}
        shared = {error for records in self.records.values() for error, record in records.items() if record.shared}
        assert on_server == {PROBLEMS[error] for error in shared}
        homes = [self.server_home, *(session.home.path for session in self.people.values())]
        edited_out = [word for own in self.records.values() for record in own.values() for word in record.earlier_words]
        everything = b"".join(map(bytes_under, homes))
        assert [
            word for word in self.forgotten_words + self.private_words + edited_out if word.encode() in everything
        ] == []


# BORG_TEST_SEEDS=200 runs more of them.
@pytest.mark.parametrize("seed", range(int(os.environ.get("BORG_TEST_SEEDS", 3))))
def test_nothing_is_lost_and_nothing_forgotten_remains(seed, make_home, monkeypatch):
    with ExitStack() as stack:
        world = World(seed, make_home, monkeypatch, stack)
        for step in range(1, STEPS + 1):
            world.step()
            world.check_homes()
            if step % 20 == 0:
                world.check_team()
