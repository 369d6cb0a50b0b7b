"""Seeded simulations of the two designs: whole conversations, and the paired trial."""

import random

import pytest
from scipy import stats

from borg.experiment import planning, sizing
from borg.experiment.distributions import fair_coin_p_value, t_quantile
from borg.experiment.packet import Packet
from borg.experiment.verdict import evaluate_packet
from borg.tests.experiment.simulation import (
    conversation_calls,
    plan,
    simulate_conversations,
    simulate_trial,
    trial_plan,
)

DAY = 86_400


def ship_rate(simulate, runs, the_plan, **world):
    return sum(evaluate_packet(simulate(the_plan, seed, **world)).verdict == "SHIP" for seed in range(runs)) / runs


def history(conversations=280):
    rng = random.Random("history")
    ages = [28 * DAY * (number + 1) / conversations for number in range(conversations)]
    past = [sizing.PastConversation(-age, conversation_calls(rng), rng.random() < 0.7) for age in ages]
    return sizing.summarise(past, now=0)


def edited(packet, applies, **fields):
    return Packet(packet.plan, [row.model_copy(update=fields) if applies(row) else row for row in packet.rows])


def test_the_distributions_agree_with_scipy():
    for freedom in (1, 2, 3, 9, 40, 1001):
        for probability in (0.05, 0.95, 0.975, 0.9995):
            assert t_quantile(probability, freedom) == pytest.approx(stats.t.ppf(probability, freedom))
    for heads, tosses in ((0, 1), (5, 10), (3, 20), (130, 200), (4900, 10_000)):
        assert fair_coin_p_value(heads, tosses) == pytest.approx(stats.binomtest(heads, tosses).pvalue)


@pytest.mark.slow
def test_conversations_with_no_true_effect_ship_at_most_5_percent_of_the_time():
    # The other conditions are made as easy as can be, so that the interval alone has to hold the rate.
    lax = plan(format=2, unit="conversation", min_effect=1e-9, guardrail=100, sample_size=60, horizon=100)
    assert 0 < ship_rate(simulate_conversations, 400, lax) <= 0.05


@pytest.mark.slow
def test_conversations_planned_from_history_have_the_stated_power():
    past = history()
    planned = planning.make_plan("tool-calls", "conversation", None, None, None, past)
    world = {"saved_calls": 2 * planned.min_effect, "mean_calls": past.mean_calls}
    assert ship_rate(simulate_conversations, 80, planned, **world) >= sizing.POWER


def test_the_forecast_follows_the_teams_pace_and_suggests_the_trial_when_it_is_long():
    past = history()
    planned = planning.make_plan("tool-calls", "conversation", None, None, 1000, past)
    alone, team = (planning.forecast(planned, past, people) for people in (1, 5))
    assert (alone.days, team.days) == (100, 20)
    assert "experiment trial" in alone.in_words() and "experiment trial" not in team.in_words()


@pytest.mark.parametrize(
    ("metric", "world"),
    [("tool-calls", {}), ("tool-calls", {"task_effects": 0.5, "success": 0.7}), ("resolution", {"success": 0.5})],
)
@pytest.mark.slow
def test_a_trial_with_no_true_effect_ships_at_most_5_percent_of_the_time(metric, world):
    lax = trial_plan(pairs=2, metric=metric, min_effect=1e-9, guardrail=100)
    assert 0 < ship_rate(simulate_trial, 1000 if world.get("task_effects") else 300, lax, **world) <= 0.05


@pytest.mark.parametrize(
    ("metric", "margin", "tasks", "world"),
    [
        ("tool-calls", 0.15, 10, {"saved": 0.3}),
        ("tokens", 0.15, 20, {"saved": 0.3}),
        ("resolution", 0.5, 20, {"success": 0.4, "gained": 0.3}),
    ],
)
@pytest.mark.slow
def test_a_trial_has_the_power_that_it_states(metric, margin, tasks, world):
    pairs = sizing.default_pairs(metric, 0.15, margin, tasks)
    stated = sizing.trial_power(metric, 0.15, margin, tasks, pairs)
    planned = trial_plan(tasks, pairs, metric=metric, guardrail=margin)
    assert ship_rate(simulate_trial, 200, planned, **world) >= stated >= sizing.POWER


@pytest.mark.parametrize("ending", [{"cleared": False}, {"ending": "crashed"}, {"ending": "timed-out"}])
def test_a_run_that_stops_early_is_no_saving(ending):
    packet = edited(simulate_trial(trial_plan(), 1), lambda row: row.arm == "treatment", tool_calls=1, **ending)
    assert evaluate_packet(packet).primary.effect == 0


@pytest.mark.parametrize(
    ("the_plan", "fields", "reason"),
    [
        (trial_plan(), {"run": "scripted"}, "scripted model"),
        (trial_plan(), {"repeat": True}, "nothing about new work"),
        (trial_plan(), {"served": "seed"}, "seeds or imported"),
        (trial_plan(starter=True), {}, "starter tasks"),
    ],
)
def test_a_large_saving_that_is_no_evidence_is_shown_and_does_not_ship(the_plan, fields, reason):
    packet = edited(simulate_trial(the_plan, 1, saved=0.6, success=1), bool, **fields)
    assert evaluate_packet(packet).verdict == "KILL", "marked as evidence, it fails the integrity check"
    evaluation = evaluate_packet(edited(packet, bool, evidence=False))
    assert evaluation.verdict == "HOLD" and reason in evaluation.reasons[0]
    [estimates] = evaluation.comparisons.values()
    assert estimates[1].effect == pytest.approx(0.6, abs=0.1)


def test_repeats_do_not_lend_their_saving_to_new_work():
    packet = simulate_trial(trial_plan(tasks=20), 1, success=1)
    repeats = {f"task-{number}" for number in range(10)}
    packet = edited(packet, lambda row: row.unit in repeats, repeat=True, evidence=False)
    evaluation = evaluate_packet(edited(packet, lambda row: row.repeat and row.arm == "treatment", tool_calls=1))
    saved = {kind: estimates[1].effect for kind, estimates in evaluation.comparisons.items()}
    assert evaluation.verdict == "HOLD" and abs(saved["new work"]) < 0.15 and saved["repeated tasks"] > 0.9


def test_a_trial_needs_ten_tasks_every_run_and_its_metric():
    packet = simulate_trial(trial_plan(), 1, saved=0.6, success=1)
    assert evaluate_packet(packet).verdict == "SHIP"
    assert evaluate_packet(Packet(packet.plan, packet.rows[2:])).verdict == "KILL"
    assert evaluate_packet(edited(packet, bool, tool_calls=None)).reasons == ["the agent did not report tool-calls"]
    assert evaluate_packet(simulate_trial(trial_plan(tasks=9), 1, saved=0.6, success=1)).verdict == "HOLD"


def test_tasks_that_lack_the_metric_do_not_make_up_the_ten():
    packet = simulate_trial(trial_plan(), 1, saved=0.6, success=1)
    evaluation = evaluate_packet(edited(packet, lambda row: row.unit > "task-3", tool_calls=None))
    assert evaluation.verdict == "HOLD" and evaluation.reasons[0].endswith("the agent reported them for 4")


def test_a_few_runs_that_all_succeed_do_not_prove_the_guardrail():
    evaluation = evaluate_packet(simulate_trial(trial_plan(pairs=1), 1, saved=0.6, success=1))
    assert evaluation.reasons == ["the guardrail is not shown to hold"]
