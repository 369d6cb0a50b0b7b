"""Made-up packets. They claim to be live so that the verdict can be tested, and are never evidence."""

import random
from datetime import date, timedelta

from borg.experiment.packet import Packet
from borg.experiment.plan import Plan, Row


def plan(**fields):
    defaults = {
        "salt": "s",
        "metric": "tool-calls",
        "min_effect": 2,
        "guardrail": 0.1,
        "sample_size": 200,
        "unit": "project-day",
    }
    return Plan(**defaults | fields)


def simulate(the_plan, seed, saved_calls=0.0, gained_rate=0.0, units=None, most_episodes=6, clear_rate=0.85):
    """A unit's episodes are alike, so an interval that ignored the units would be too narrow."""
    rng, rows = random.Random(seed), []
    for number in range(units or the_plan.sample_size):
        arms = ["control", "treatment"] if the_plan.unit == "pair" else [rng.choice(["control", "treatment"])]
        difficulty, luck = rng.expovariate(1 / 5), rng.choice([-0.1, 0.1])
        for arm in arms:
            treated = arm == "treatment"
            for episode in range(rng.randint(1, most_episodes)):
                rows.append(
                    Row(
                        id=f"{number}-{arm}-{episode}",
                        unit=f"u{number}",
                        conversation=f"c{number}-{arm}",
                        arm=arm,
                        day=date(2026, 1, 1) + timedelta(days=number // 10),
                        cleared=rng.random() < clear_rate + luck + gained_rate * treated,
                        tool_calls=max(round(10 + difficulty + rng.gauss(0, 2) - saved_calls * treated), 1),
                        run="live",
                        served="organic",
                        evidence=True,
                    )
                )
    return Packet(the_plan, rows)


def _row(name, unit, arm, **outcome):
    live = {"run": "live", "served": "organic", "evidence": True, "day": date(2026, 1, 1)}
    return Row(id=name, unit=unit, conversation=name, arm=arm, **live | outcome)


def conversation_calls(rng):
    """Skewed as real conversations are: most are short, and a few are very long."""
    return max(round(rng.lognormvariate(3, 1)), 1)


def simulate_conversations(the_plan, seed, saved_calls=0.0, mean_calls=1.0):
    """Borg shortens each conversation by the same share, and the cap on long ones is applied to what is left."""
    rng, rows = random.Random(seed), []
    for number in range(the_plan.sample_size):
        arm, calls = rng.choice(["control", "treatment"]), min(conversation_calls(rng), the_plan.horizon)
        if arm == "treatment":
            calls = int(calls * (1 - saved_calls / mean_calls) + rng.random())
        rows.append(_row(f"c{number}", f"c{number}", arm, cleared=rng.random() < 0.7, tool_calls=calls))
    return Packet(the_plan, rows)


def trial_plan(tasks=10, pairs=4, starter=False, **fields):
    trial = {"agent": "command", "knowledge": "store", "repeated_tasks": 0, "starter_tasks": starter}
    defaults = {"format": 2, "unit": "pair", "sample_size": tasks, "min_effect": 0.15, "guardrail": 0.15}
    return plan(**defaults | fields, trial=trial | {"pairs_per_task": pairs})


def simulate_trial(the_plan, seed, saved=0.0, success=0.95, gained=0.0, task_effects=0.0):
    """Tasks differ in size, and runs of one task by 30%. `task_effects` helps some tasks and harms others."""
    rng, rows = random.Random(seed), []
    for task in range(the_plan.sample_size):
        size, share = rng.lognormvariate(3, 0.5), saved + rng.uniform(-task_effects, task_effects)
        for pair in range(the_plan.trial.pairs_per_task):
            for treated, arm in enumerate(["control", "treatment"]):
                cost = size * rng.lognormvariate(0, 0.3) * (1 - share * treated)
                costs = {"tool_calls": round(cost), "seconds": 9 * cost, "tokens": round(4000 * cost)}
                outcome = {"cleared": rng.random() < success + gained * treated, "ending": "finished", "repeat": False}
                rows.append(_row(f"{task}-{pair}-{arm}", f"task-{task}", arm, pair=pair, **costs, **outcome))
    return Packet(the_plan, rows)
