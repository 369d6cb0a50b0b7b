import pytest

from borg.bench import datasets, overlap
from borg.tests.bench.samples import FAMILIES, family, write_rows

LONG_LOG = "error: " + " ".join(f"step{chr(97 + n)}" for n in range(26))
KEPT_BACK = [
    family(
        "a", "KeyError: 'inkwell'", queries=[{"kind": "log", "text": "x", "source": "https://example.org/pull/7#a"}]
    ),
    family("b", "src/a.c:3:1: error: unknown type name 'nib'"),
    family("c", LONG_LOG),
]


@pytest.mark.slow
def test_the_training_data_shares_nothing_with_the_held_out_data():
    assert overlap.main([]) == 0


@pytest.mark.parametrize(
    "trace",
    [
        {"error": "ValueError: no ink", "source": "http://www.example.org/issues/7/"},
        {"error": "/x/b.c:9:9: error: unknown type name 'nib'"},
        {"error": f"{LONG_LOG} again"},
    ],
    ids=["address", "key", "text"],
)
def test_an_overlap_is_counted_and_removed_without_showing_it(tmp_path, capsys, trace):
    write_rows(tmp_path / "wild200.jsonl", KEPT_BACK)
    shared = family("shared", "y") | {"trace": trace | {"fix": "Refill."}}
    path = write_rows(tmp_path / "dev.jsonl", [*FAMILIES, shared])
    assert overlap.main(["--data", str(tmp_path)]) == 1
    assert capsys.readouterr().out == (
        "wild200.jsonl: of 3 families, 1 overlap training and 0 a seed\n"
        "dev.jsonl: 1 families overlap the held-out data\n"
    )
    assert overlap.main(["--data", str(tmp_path), "--remove"]) == 0
    assert path.read_text() == write_rows(tmp_path / "clean", FAMILIES).read_text()


def test_a_family_whose_report_a_seed_cites_cannot_test_a_cold_start(tmp_path):
    cited = {"kind": "log", "text": "x", "source": f"https://{overlap.seed_reports()[0].address}"}
    families = datasets.load(
        write_rows(tmp_path / "a.jsonl", [*FAMILIES, family("cited", "y", queries=[cited])])
    ).families
    assert overlap.without_seed_reports(families) == families[:3]
