"""The two distributions that the verdict needs. They are short enough to spare every install SciPy."""

import math
from functools import cache


def t_probability(value: float, degrees_of_freedom: int) -> float:
    """The probability that Student's t is at most `value`, by the finite series for whole degrees of freedom."""
    angle = math.atan(value / math.sqrt(degrees_of_freedom))
    sine, cosine = math.sin(angle), math.cos(angle)
    is_odd = degrees_of_freedom % 2
    total, term = 0.0, cosine if is_odd else 1.0
    for power in range(is_odd, degrees_of_freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return 0.5 + ((angle + sine * total) / math.pi if is_odd else sine * total / 2)


@cache
def t_quantile(probability: float, degrees_of_freedom: int) -> float:
    """The inverse of `t_probability`, by bisection."""
    low, high = -math.pi / 2, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        if t_probability(math.tan(middle), degrees_of_freedom) < probability:
            low = middle
        else:
            high = middle
    return math.tan(low)


def fair_coin_p_value(heads: int, tosses: int) -> float:
    """The two-sided binomial test: how often a fair coin splits at least this unevenly."""
    common = math.lgamma(tosses + 1) - tosses * math.log(2)
    tail = range(min(heads, tosses - heads) + 1)
    return min(2 * sum(math.exp(common - math.lgamma(k + 1) - math.lgamma(tosses - k + 1)) for k in tail), 1.0)
