"""A scripted agent in a real git repository."""

import subprocess

from borg.capture.cleaning import cleaner
from borg.capture.edits import difference
from borg.capture.engine import Engine
from borg.capture.events import Command, Edit
from borg.scrub import Scrubber
from borg.tests.capture.scripts import taught_by

REWRITE = "python - <<EOF\nopen(path, 'w').write(text)\nEOF"
GREEN = "9 passed in 0.10s"


class Work:
    """An agent in a repository. Each call writes the given files, and then reports a command."""

    def __init__(self, root, files):
        self._root, self._closed = root, []
        root.mkdir()
        self._write(files)
        commit = "git -c user.name=dev -c user.email=dev@example.org commit -qm start"
        subprocess.run(f"git init -q && git add . && {commit}", shell=True, cwd=root, check=True)
        self._engine = Engine({}, str(root), cleaner(Scrubber(), ()), is_live=True)

    def run(self, command, output, status=0, files=None):
        self._write(files or {})
        self._closed += self._engine.feed(Command(command, output, status, cwd=str(self._root))).closed

    def edit(self, name, old, new):
        path = self._root / name
        path.write_text(path.read_text().replace(old, new))
        self._closed += self._engine.feed(Edit(str(path), difference(old, new))).closed

    def lessons(self):
        found = [taught_by(episode) for episode in (*self._closed, *self._engine.finish())]
        return [lesson if isinstance(lesson, str) else lesson["approach_summary"] for lesson in found]

    def _write(self, files):
        for name, text in files.items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_text(text)
