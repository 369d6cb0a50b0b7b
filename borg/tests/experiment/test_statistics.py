import pytest

from borg.errors import InvalidInput
from borg.experiment.estimate import estimate
from borg.experiment.packet import Packet, read_packets, write_packet
from borg.experiment.sizing import POWER, sample_size
from borg.experiment.verdict import evaluate, evaluate_packet
from borg.tests.experiment.simulation import plan, simulate


def share(verdict, runs, the_plan, **world):
    return sum(evaluate_packet(simulate(the_plan, seed, **world)).verdict == verdict for seed in range(runs)) / runs


def changed(packet, every, **fields):
    return Packet(
        packet.plan, [row.model_copy(update=fields) if n % every == 0 else row for n, row in enumerate(packet.rows)]
    )


@pytest.mark.parametrize(
    ("metric", "unit"), [("tool-calls", "project-day"), ("resolution", "conversation"), ("tool-calls", "pair")]
)
@pytest.mark.slow
def test_with_no_true_effect_ship_comes_at_most_5_percent_of_the_time(metric, unit):
    # The other conditions are made as easy as can be, so that the interval alone has to hold the rate.
    lax = plan(metric=metric, unit=unit, min_effect=1e-9, guardrail=100, sample_size=40)
    assert 0 < share("SHIP", 400, lax) <= 0.05


@pytest.mark.slow
def test_twice_the_smallest_effect_in_calls_ships_at_the_stated_power():
    planned = plan(sample_size=sample_size("tool-calls", 2, 0.1))
    # One episode a unit and 4 in 5 cleared give the assumed spreads. Only cleared episodes can save calls.
    assert share("SHIP", 150, planned, saved_calls=4 / 0.8, most_episodes=1, clear_rate=0.8) >= POWER


@pytest.mark.slow
def test_twice_the_smallest_effect_in_resolution_ships_at_the_stated_power():
    planned = plan(metric="resolution", min_effect=0.05, guardrail=4, sample_size=sample_size("resolution", 0.05, 4))
    assert share("SHIP", 150, planned, gained_rate=0.1, most_episodes=1, clear_rate=0.75) >= POWER


def test_repeating_every_episode_does_not_narrow_the_interval():
    rows = simulate(plan(), 1).rows
    once, tenfold = (estimate(sample, "tool-calls", plan()) for sample in (rows, rows * 10))
    assert tenfold.standard_error == pytest.approx(once.standard_error)


def test_giving_up_early_is_harm_and_not_a_saving():
    packet = simulate(plan(), 1)
    rows = [
        r.model_copy(update={"cleared": False, "tool_calls": 1}) if r.arm == "treatment" else r for r in packet.rows
    ]
    assert evaluate_packet(Packet(packet.plan, rows)).reasons == ["harm: tool-calls is worse with Borg"]


@pytest.mark.parametrize(
    ("fields", "world", "verdict", "reason"),
    [
        ({}, {"saved_calls": 9}, "SHIP", "guardrail holds"),
        ({}, {"saved_calls": 9, "units": 199}, "HOLD", "199 of the 200"),
        ({"min_effect": 20}, {"saved_calls": 9}, "HOLD", "below the planned effect"),
        ({"guardrail": 0.001}, {"saved_calls": 9, "gained_rate": -0.02}, "HOLD", "guardrail is not shown"),
        ({}, {"saved_calls": 12, "gained_rate": -0.2}, "KILL", "more than the guardrail"),
    ],
)
def test_each_condition_decides_the_verdict(fields, world, verdict, reason):
    evaluation = evaluate_packet(simulate(plan(**fields), 3, **world))
    assert evaluation.verdict == verdict
    assert reason in " ".join(evaluation.reasons)


def test_running_on_past_the_planned_sample_changes_nothing():
    at_the_plan, later = (evaluate_packet(simulate(plan(), 5, units=units)) for units in (200, 400))
    assert later.primary == at_the_plan.primary


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("sample ratio", lambda p: Packet(p.plan, [r for r in p.rows if r.arm == "treatment" or r.unit[-1] in "012"])),
        (
            "separate arms",
            lambda p: Packet(p.plan, [r.model_copy(update={"conversation": r.unit[-1]}) for r in p.rows]),
        ),
        ("duplicates", lambda p: Packet(p.plan, [*p.rows, p.rows[0]])),
        ("organic evidence", lambda p: changed(p, 100, served="seed")),
        ("organic evidence", lambda p: changed(p, 100, served="imported")),
        ("organic evidence", lambda p: changed(p, 100, run="scripted")),
        ("organic evidence", lambda p: changed(p, 100, run="synthetic")),
    ],
)
def test_failed_integrity_kills_a_good_result(check, damage):
    evaluation = evaluate_packet(damage(simulate(plan(), 3, saved_calls=9)))
    assert (evaluation.verdict, [found.name for found in evaluation.integrity if not found.passed]) == ("KILL", [check])


def test_rows_that_are_honestly_not_evidence_are_left_out():
    evaluation = evaluate_packet(changed(simulate(plan(), 3, saved_calls=9), 1, served="seed", evidence=False))
    assert (evaluation.verdict, evaluation.counts["units"]) == ("HOLD", 0)


def test_packets_merge_and_a_tampered_one_is_killed(tmp_path):
    whole = simulate(plan(), 3, saved_calls=9)
    folders = [tmp_path / "one", tmp_path / "two"]
    for start, folder in enumerate(folders):
        write_packet(folder, Packet(whole.plan, whole.rows[start::2]))
    assert evaluate(folders).verdict == "SHIP"
    write_packet(tmp_path / "other", Packet(plan(min_effect=1), []))
    with pytest.raises(InvalidInput, match="another plan"):
        read_packets([*folders, tmp_path / "other"])
    rows = folders[1] / "rows.jsonl"
    rows.write_text(rows.read_text().replace('"cleared":false', '"cleared":true', 1))
    assert [(check.name, check.passed) for check in evaluate(folders).integrity] == [("manifest", False)]
    assert evaluate(folders).verdict == "KILL"
