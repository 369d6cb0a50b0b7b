"""Search by meaning, with the real model and a real pgvector. The model is downloaded once, into pytest's cache."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from borg.bench import semantic as benchmark
from borg.bench.datasets import Dataset, Family
from borg.bench.scratch_postgres import scratch_database
from borg.errors import InvalidInput
from borg.search import semantic as vectors
from borg.search.encoder import DEFAULT_MODEL, SemanticUnavailable, download_model, load_encoder
from borg.service.admin import editing, semantic
from borg.service.core import lookup as lookups
from borg.service.core.caller import EntryPoint
from borg.service.core.search import Filters, search
from borg.service.core.semantic import model_folder
from borg.store.postgres_url import open_postgres
from borg.tests.helpers import borg_json, new_session, run_borg, trace
from borg.tests.postgres import start_scratch, unavailable

pytestmark = pytest.mark.slow

# Where .ci/install-system puts a PostgreSQL with pgvector. Without it, the usual one may have the extension.
PGVECTOR_INITDB = "/opt/borg-postgres/bin/initdb"
DISK = "ran out of storage capacity"  # Shares no word with its trace.
TRACES = [
    trace("disk", "ENOSPC: no space left on device", "Delete old build caches.", root_cause="The disk is full."),
    trace("tls", "SSL: CERTIFICATE_VERIFY_FAILED", "Install the proxy's root certificate.", technology="python"),
    trace("port", "Error: listen EADDRINUSE :::3000", "Stop the other server, whose log ran on."),
]


def quiet(*_):
    pass


@pytest.fixture(scope="module")
def model(request):
    folder = request.config.cache.mkdir("model")
    try:
        load_encoder(folder)
    except SemanticUnavailable:
        try:
            download_model(DEFAULT_MODEL, folder)
        except SemanticUnavailable as error:
            unavailable(str(error))
    return folder


@pytest.fixture(scope="module")
def pgvector_server():
    """The URLs of a server on which pgvector is installed, and of a migrated database that does not use it yet."""
    with ExitStack() as stack:
        server = start_scratch(stack, PGVECTOR_INITDB if os.path.exists(PGVECTOR_INITDB) else None).url
        template = stack.enter_context(scratch_database(server))
        database = open_postgres(template, 10)
        has_pgvector = database.rows("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
        database.close()
        if not has_pgvector:
            unavailable("pgvector is not installed; run .ci/install-system")
        yield server, template


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, empty_home, monkeypatch):
    with ExitStack() as stack:
        if request.param == "postgresql":
            url = stack.enter_context(scratch_database(*request.getfixturevalue("pgvector_server")))
            monkeypatch.setenv("BORG_DATABASE", url)
        yield request.param


@pytest.fixture
def stored(session):
    for item in TRACES:
        session.save_trace(item)
    return session


@pytest.fixture
def enabled(stored, model):
    semantic.enable(stored.open(), str(model), quiet)
    return stored


def found(session, query, filters=None):
    return [result["id"] for result in search(session.open(), query, filters)["results"]]


def vector_count(session):
    return session.open().database.value("SELECT count(*) FROM semantic_index")


def set_model(session, value):
    (session.home.path / "config.toml").write_text(f"[semantic]\nmodel = {json.dumps(str(value))}\n")


def test_other_words_find_a_trace_only_while_it_is_switched_on(each_database, stored, model):
    assert found(stored, DISK) == ["port"]
    reports = []
    status = semantic.enable(stored.open(), str(model), lambda *report: reports.append(report))
    assert (status.indexed, status.waiting, reports) == (3, 0, [(0, 3)])
    assert set(found(stored, DISK)) == {"port", "disk"}
    assert found(stored, "banana bread recipe") == []
    semantic.disable(stored.open())
    assert (found(stored, DISK), vector_count(stored), model.exists()) == (["port"], 0, True)


def test_filters_signs_and_project_scope_hold_for_what_is_found_by_meaning(each_database, enabled):
    assert "disk" not in found(enabled, f"{DISK} -caches")
    assert found(enabled, f"{DISK} +server") == ["port"]
    assert found(enabled, f'"{DISK}"') == []
    assert found(enabled, DISK, Filters(technology="python")) == []
    enabled.save_trace(
        TRACES[0]
        | {"id": "own", "approach_summary": "Prune images.", "borg": {"project": {"id": "p1"}, "scope": "project"}}
    )
    assert ["own" in found(enabled, DISK, Filters(asking_from=project)) for project in ("p1", "p2")] == [True, False]


def test_vectors_follow_edits_and_forgetting(each_database, enabled):
    query = "hard drive volume exhausted"
    assert "port" not in found(enabled, query)
    editing.edit(
        enabled.open(), "port", {"root_cause": "The disk is full.", "approach_summary": "Free some disk space."}
    )
    assert vector_count(enabled) == 2
    assert ("port" in found(enabled, query), vector_count(enabled)) == (True, 3)
    enabled.forget(["tls"])
    assert vector_count(enabled) == 2


def test_a_trace_that_is_forgotten_while_it_is_encoded_gets_no_vector(stored, model, monkeypatch):
    encoder = load_encoder(model)
    encode = encoder.encode

    def encode_and_forget(text):
        if "ENOSPC" in text:
            stored.forget(["disk"])
        return encode(text)

    monkeypatch.setattr(encoder, "encode", encode_and_forget)
    vectors.index_missing(stored.open().database, encoder, 60, quiet)
    assert vector_count(stored) == 2


def test_another_model_gets_its_own_vectors_and_the_old_ones_go(each_database, enabled, model, tmp_path):
    (tmp_path / "model.onnx").symlink_to(model / "onnx/model.onnx")
    (tmp_path / "tokenizer.json").write_bytes((model / "tokenizer.json").read_bytes() + b"\n")
    set_model(enabled, tmp_path)
    assert semantic.status(enabled.open()).waiting == 3
    assert ("disk" in found(enabled, DISK), vector_count(enabled)) == (True, 6)
    assert (semantic.index(enabled.open(), quiet).indexed, vector_count(enabled)) == (3, 3)


@pytest.mark.parametrize(("content", "cause"), [(None, "the model is missing"), (b"junk", "the model is damaged")])
def test_without_a_working_model_words_are_used_with_a_notice(stored, tmp_path, content, cause):
    for name in ("model.onnx", "tokenizer.json") if content else ():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SemanticUnavailable, match=cause):
        semantic.enable(stored.open(), str(tmp_path), quiet)
    assert semantic.status(stored.open()).model == ""
    set_model(stored, tmp_path)
    answer = search(stored.open(), "proxy certificate")
    assert (answer["results"][0]["id"], cause in answer["notices"][0]) == ("tls", True)
    assert cause in stored.lookup("My build has run out of storage capacity.").notices[0]


def test_without_pgvector_words_are_used_with_a_notice(each_database, stored, model):
    set_model(stored, model)
    notices = search(stored.open(), DISK)["notices"]
    assert any("pgvector" in notice for notice in notices) == (each_database == "postgresql")


def test_a_description_gets_candidates_but_a_hook_or_a_log_does_not(enabled, monkeypatch):
    offered = []
    find = lookups.matching.find
    monkeypatch.setattr(
        lookups.matching, "find", lambda *given: offered.append([s.id for s in given[4]]) or find(*given)
    )
    description = "My laptop has run short of storage capacity."
    assert enabled.lookup(description).status != "match"  # Too vague for the judge, however close in meaning.
    enabled.lookup("OSError: [Errno 28] No space left on device: '/tmp/x'")
    enabled.caller = enabled.caller._replace(entry_point=EntryPoint.HOOK)
    enabled.lookup(description)
    assert offered == [["disk"], [], []]


def test_the_commands_use_a_downloaded_model_and_keep_the_other_settings(stored, model):
    settings = "# mine\n[scrub]\npatterns = ['ACME-[0-9]+']\n"
    config, download = stored.home.path / "config.toml", model_folder(stored.home.path, DEFAULT_MODEL)
    config.write_text(settings)
    shutil.copytree(model, download, copy_function=os.symlink)
    assert borg_json("semantic", "enable") == {"model": DEFAULT_MODEL, "indexed": 3, "waiting": 0, "problem": ""}
    assert "similar in meaning" in run_borg("search", DISK).stdout
    semantic.disable(stored.open())
    assert (config.read_text().strip(), download.exists()) == (settings.strip(), False)


def test_a_model_that_is_neither_a_name_nor_a_folder_is_refused(stored):
    with pytest.raises(InvalidInput, match="neither a folder nor"):
        semantic.enable(stored.open(), "/no/such/folder", quiet)


def test_the_command_line_starts_without_the_extra():
    program = "import sys, borg.cli; borg.cli.build_app(); print({'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_fusion_favours_what_both_rankings_have():
    assert vectors.fuse([1, 2, 3], [4, 3]) == [3, 1, 4, 2]


def test_a_few_everyday_words_find_a_terse_trace(enabled):
    enabled.forget(["disk"])
    terse = enabled.record("ENOSPC: no space left on device", "docker system prune")
    assert found(enabled, "ran out of room on the drive")[0] == terse.id


def test_the_benchmark_sets_meaning_beside_words_alone(model, monkeypatch):
    monkeypatch.setattr(benchmark, "download_model", lambda _: model)
    families = [
        Family(
            family=item["id"],
            group=item["id"],
            trace={"error": item["errors_encountered"][0], "fix": item["approach_summary"]},
            queries=[{"kind": "prose", "text": text}],
        )
        for item, text in zip(TRACES, ["storage exhausted", "proxy certificate", "other server"], strict=True)
    ]
    figure = benchmark.semantic(Dataset([families], {}, in_sample=False), seed=0).figures["search_first"]
    assert (figure.value, figure.baselines) == (1, {"words": 0.667})


def test_a_locked_store_is_searched_with_the_vectors_that_it_has(enabled):
    enabled.record("LedgerError: no open period", "make seed-periods")
    with enabled.open().database.transaction(), new_session(lock_timeout=0.05) as reader:
        assert "disk" in found(reader, DISK)
