import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from borg import InvalidInput
from borg.search.query import parse
from borg.service.admin import editing
from borg.service.core.search import Filters, search, who
from borg.tests.helpers import borg_json, bytes_under, run_borg, trace, write_traces

TRACES = [
    trace("pg", "psql: connection refused on port 5432", "Start the PostgreSQL service.", technology="PostgreSQL"),
    trace(
        "k8s",
        "Pod is in CrashLoopBackOff: connection refused",
        "Fix the Kubernetes readiness probe in deploy/app.yaml.",
        borg={"author": "first", "project": {"id": "p1", "name": "Shop"}},
    ),
    trace(
        "npm",
        "npm ERR! ERESOLVE unable to resolve",
        "Run npm install --legacy-peer-deps; refused nothing, no connection.",
        created_at="2024-01-01T00:00:00Z",
        borg={"author": "second"},
    ),
    trace("fa", "خطا: فایل‌های پیکربندی خوانده نمی‌شود (کد ۴۰۴)", "مسیر را درست کنید"),
    trace("zh", "错误：无法连接到数据库服务器", "重新启动数据库"),
    trace("de", "Fehler: Größe des Café-Puffers", "C++ Puffer vergrößern"),
    trace("seed", "connection reset by peer", "Retry.", source="curated"),
]


@pytest.fixture
def find(each_database, borg, session, tmp_path):
    borg.import_file(write_traces(tmp_path / "t.jsonl", *TRACES))
    return lambda query, filters=None, **options: [
        r["id"] for r in search(session.open(), query, filters, **options)["results"]
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("connection refused probe", ["k8s", "pg", "npm", "seed"]),
        ("(psql 5432 port) probe pod", ["k8s", "pg"]),
        ("+probe connection", ["k8s"]),
        ("refused -(probe npm)", ["pg"]),
        ('"connection refused" -pod', ["pg"]),
        ('"5432 start"', []),
        ("resolving", ["npm"]),
        ('"crash loop"', ["k8s"]),
        ("crashloopbackoff", ["k8s"]),
        ("+crashloop +backoff", ["k8s"]),
        ("(psql OR probe) pod", ["k8s", "pg"]),
        ("(psql|probe) pod", ["k8s", "pg"]),
        ("فایل‌ها", ["fa"]),
        ('"فایلهای پیکربندی خوانده نمیشود"', ["fa"]),
        ("数据库连接", ["zh"]),
        ("数据结构", []),
        ("--legacy-peer-deps", ["npm"]),
        ("k8s", ["k8s"]),
        ('"k8s"', []),
        ("how to start the postgres +service", ["pg"]),
        ("پيكربندي", ["fa"]),
        ("نمیشود", ["fa"]),
        ('"نمی شود"', ["fa"]),
        ("فایل", ["fa"]),
        ("404", ["fa"]),
        ("٤٠٤", ["fa"]),
        ("数据库", ["zh"]),
        ("库", ["zh"]),
        ("+cafe +GRÖSSE +c++", ["de"]),
    ],
)
def test_queries(find, query, expected):
    assert find(query) == expected


def test_words_that_match_nothing_are_reported_and_typos_are_optional(find, session):
    strict, lenient = (search(session.open(), "kuberntes zzzqq", typos=typos) for typos in (False, True))
    assert (strict["results"], strict["unmatched"]) == ([], ["kuberntes", "zzzqq"])
    assert (lenient["results"][0]["id"], lenient["corrected"], lenient["unmatched"]) == (
        "k8s",
        ["kuberntes"],
        ["zzzqq"],
    )


@pytest.mark.parametrize("query", ["(a b", "a b)", '"a b', "a - b", "+", "()", "(a (b c))", "(a -b)", "***"])
def test_a_malformed_query_is_told_what_to_write(query):
    with pytest.raises(InvalidInput, match=r"write|put"):
        parse(query)


@given(st.text(alphabet='ab "()+-*:\0\u200cی数', max_size=20))
def test_a_query_gives_only_plain_tokens_or_a_clear_refusal(query):
    with suppress(InvalidInput):
        tokens = [
            token for idea in parse(query) for one in idea.spellings for phrase in one.literal for token in phrase
        ]
        assert all(token.isalnum() for token in tokens)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(project="shop"), ["k8s"]),
        (Filters(technology="postgresql"), ["pg"]),
        (Filters(author="Second"), ["npm"]),
        (Filters(tier="synthetic"), ["seed"]),
        (Filters(until="2024-01-01"), ["npm"]),
        (Filters(since="2025-01-01", tier="real"), ["k8s", "pg"]),
    ],
)
def test_filters(find, filters, expected):
    assert find("connection", filters) == expected


def test_an_empty_query_pages_through_the_newest_within_a_budget(find, session):
    seen, offset = [], 0
    while offset is not None:
        page = search(session.open(), "", offset=offset, detail="full", budget=1000)
        assert len(json.dumps(page)) <= 1000
        seen, offset = seen + [result["id"] for result in page["results"]], page["next_offset"]
    assert seen == ["de", "zh", "fa", "k8s", "pg", "npm", "seed"]
    assert "fix" not in search(session.open(), "", detail="headline")["results"][0]


def test_search_follows_edits_retirements_and_forgetting(find, borg, session, empty_home):
    assert find("readiness") == ["k8s"]
    editing.edit(session.open(), "k8s", {"approach_summary": "Raise the wombatlimit."}, drop_history=True)
    assert b"eadi" not in bytes_under(empty_home)
    assert (find("readiness"), find("wombatlimit")) == ([], ["k8s"])
    borg.forget("k8s")
    assert (find("wombatlimit"), b"batlimit" in bytes_under(empty_home)) == ([], False)
    borg.save_trace(trace("old", "LedgerError: closed", "numbatfix"))
    borg.record("LedgerError: closed", "open it", supersedes="old")
    assert find("numbatfix") == []


def test_an_agent_does_not_find_another_projects_own_traces(find, borg):
    borg.save_trace(trace("own", fix="numbatfix", borg={"project": {"id": "p1"}, "scope": "project"}))
    assert [find("numbatfix", Filters(asking_from=project)) for project in ("p1", "p2", None)] == [["own"], [], ["own"]]


def test_errors_in_other_languages_can_be_looked_up(find, borg):
    for item in TRACES[3:6]:
        assert borg.observe(item["errors_encountered"][0]).results[0].id == item["id"]


def test_who_covers_a_topic_or_a_path(find, session, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "deploy").mkdir()
    (tmp_path / "deploy" / "app.yaml").touch()
    assert [found["author"] for found in who(session.open(), "app.yaml", folder=str(tmp_path / "deploy"))] == ["first"]
    assert {found["author"] for found in who(session.open(), "connection refused")} == {"first", "second", "unknown"}
    assert run_borg("who", "eresolve").stdout.startswith("second: 1 trace,")


def test_the_command_takes_exclusions_as_words(find):
    assert [result["id"] for result in borg_json("search", "refused", "-npm", "-helm", "-pod")["results"]] == ["pg"]
    assert "Nothing has: zzzqq" in run_borg("search", "refused zzzqq").stdout


def test_a_name_of_several_words_finds_its_synonyms(borg, session):
    saved = borg.record("Error: connect ECONNREFUSED 127.0.0.1:6379", "Start Redis.")
    answer = search(session.open(), "connection refused refusing")
    assert [(result["id"], result["ideas_covered"]) for result in answer["results"]] == [(saved.id, 2)]
    assert answer["ideas"] == 2


def test_the_budget_holds_when_long_words_match_nothing(session):
    query = " ".join(letter * 40 for letter in "бвгджзклмн")
    assert len(json.dumps(search(session.open(), query, budget=1000))) <= 1000


def test_private_data_in_a_query_finds_nothing(borg, session):
    borg.record("550 no mailbox for ann@mail.test here", "Create the mailbox.")
    answer = search(session.open(), "bob@other.test")
    assert (answer["results"], answer["unmatched"]) == ([], ["[REDACTED:email]"])
    assert search(session.open(), '"mailbox for bob@other.test"')["total"] == 1


def test_a_correction_names_the_word_that_was_found(find, session):
    assert search(session.open(), "kuberntes readyness", typos=True)["corrections"] == {
        "kuberntes": ["kubernetes"],
        "readyness": ["readiness"],
    }
    assert "Read kuberntes as kubernetes" in run_borg("search", "--typos", "kuberntes").stdout


@pytest.mark.parametrize(
    ("filters", "notice"),
    [
        (Filters(project="shpo"), "No trace at all passes the project filter"),
        (Filters(project="shop"), "this project filter"),
    ],
)
def test_a_filter_that_leaves_nothing_is_blamed_and_the_words_are_not(find, session, filters, notice):
    answer = search(session.open(), "eresolve", filters, typos=True)
    assert (answer["results"], answer["unmatched"], answer["corrected"]) == ([], [], [])
    assert notice in answer["notices"][0]


def test_a_negative_number_is_a_word_and_not_an_exclusion(find, borg):
    borg.save_trace(trace("errno", "npm ERR! code -4058", "Install git."))
    assert find("npm ERR! code -4058")[0] == "errno"
    assert find('npm -"4058"') == ["npm"]
