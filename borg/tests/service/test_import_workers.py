from borg import Borg
from borg.service.admin import importing
from borg.tests.helpers import trace, write_traces


def test_workers_import_what_one_process_would(borg, session, make_home, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 4)
    traces = [trace(f"t{n}", f"Fault{n}Error: in /home/kavoruna/app", f"mend zanzibar {n}") for n in range(30)]
    file = write_traces(tmp_path / "t.jsonl", *traces, trace("bad", outcome="maybe"), trace("t3", fix="other"))
    other_home = make_home()
    for home in (session.home.path, other_home):
        (home / "config.toml").write_text("[scrub]\npatterns = ['zanzibar']\n")
    report = importing.import_files(session.open(), [file], workers=2)
    with Borg(other_home) as alone:
        assert (alone.import_file(file), list(alone.export())) == (report, list(borg.export()))
    assert (report.organic, report.rejected) == (30, 2)
    assert "zanzibar" not in borg.get("t29")["fix"]
