"""Which of the mixes that a search evaluated are proposed: the best, a front, or trials."""

import numpy as np
from scipy.special import ndtr

from betonflow.design.problem import YIELD, Problem
from betonflow.design.search import Candidates, Search, distinct_indices, joined
from betonflow.errors import UserError
from betonflow.reading.text import listed, quoted

ALTERNATIVES, MOST_TRIALS = 4, 50
# In SDs of the tested amounts.
_DISTINCT = 0.6
_FRONT_EFFORT = 0.2
# Trials are proposed only if one of them has this chance of reaching the strength.
_LEAST_CHANCE = 0.05
# Trials are also sought among mixes that are sure of only this share of the strength. A test can
# remove about that much of the margin for the model's uncertainty.
_TRIAL_SHARE = 0.88


def best_mixes(search: Search) -> Candidates:
    problem = search.problem
    if not len((found := search.run(problem.required)).amounts):
        raise UserError(obstacle(problem, search.found))
    return found.take(distinct_indices(problem.scaled(found.amounts), 1 + ALTERNATIVES, _DISTINCT))


def round_strengths(results: np.ndarray) -> np.ndarray:
    """Return about ten round strengths between the 5th and 95th percentiles of the results."""
    low, high = np.quantile(results, [0.05, 0.95])
    unit = 10 ** np.floor(np.log10(rough := max(high - low, high / 10) / 10))
    step = unit * min((1, 2, 5, 10), key=lambda k: abs(np.log(k * unit / rough)))
    return (step * np.arange(max(1, np.ceil(low / step)), high // step + 1)).round(9)


def front(problem: Problem, strengths: np.ndarray) -> tuple[Search, np.ndarray, Candidates]:
    """Return the search, the strengths that can be reached, and the best mix for each."""
    search = Search(problem, _FRONT_EFFORT)
    asked = [np.append(problem.required[:-1], strength) for strength in strengths]
    for required in asked:
        if not len(search.run(required).amounts):
            break
    best = [
        search.found.meeting(required).take(np.arange(1))
        for required in asked
        if len(search.found.meeting(required).amounts)
    ]
    if not best:
        raise UserError(obstacle(problem, search.found, asked[0]))
    return search, strengths[: len(best)], joined(*best)


def trial_mixes(search: Search, count: int) -> Candidates:
    """Choose trials by their expected improvement.

    That is the saving on today's best mix, times the chance that the mix qualifies once it is
    tested. Mixes near one that is already chosen are given less weight.
    """
    if not 1 <= count <= MOST_TRIALS:
        raise UserError(f"The number of trials is from 1 to {MOST_TRIALS}.")
    problem = search.problem
    best = search.run(problem.required).objective[:1]
    search.run(_TRIAL_SHARE * problem.required)
    pool = search.found.take(np.flatnonzero(search.found.allowed))
    if not len(pool.amounts):
        raise UserError(obstacle(problem, search.found))
    chance = np.ones(len(pool.amounts))
    for k, (age, strength) in enumerate(problem.strengths.items()):
        posterior_sd = np.maximum(problem.forecast(pool.amounts, age)[1], 1e-9)
        # A trial would remove about one SD of the margin that is kept for the model's uncertainty.
        # The posterior is of the square root of the strength.
        scores = (np.sqrt(pool.characteristic[:, k]) - strength**0.5) / posterior_sd + 1
        chance *= ndtr(scores)
    if chance.max() < _LEAST_CHANCE:
        raise UserError(obstacle(problem, search.found))
    ceiling = best[0] if len(best) else 2 * pool.objective.max()
    worth = chance * np.maximum(ceiling - pool.objective, 1e-6 * ceiling / (1 + pool.objective))
    points, chosen = problem.scaled(pool.amounts), list[int]()
    while len(chosen) < count and worth.any():
        chosen.append(int(worth.argmax()))
        gaps = np.linalg.norm(points - points[chosen[-1]], axis=1)
        worth *= (1 - np.exp(-(gaps**2))) * (gaps > _DISTINCT)
    return pool.take(np.array(chosen))


def obstacle(problem: Problem, found: Candidates, required: np.ndarray | None = None) -> str:
    """Which requirement is in the way, and what can be reached."""
    card, within = problem.model.card, found.violation == 0
    if not within.any():
        each = problem.excess(found.amounts) > 0
        broken = each[each.sum(axis=1) == each.sum(axis=1).min()].any(axis=0)
        given = dict.fromkeys(
            limit.text for limit, b in zip(problem.inequalities, broken, strict=True) if b
        )
        named = listed([text if text == YIELD else quoted(text) for text in given])
        return f"No blend of tested mixes meets the limits. In the way: {named}. {_spans(problem)}"
    if not (near := within & (found.penalties[:, 0] == 0)).any():
        return "Every mix within the limits, with these settings, is far from all tested mixes."
    for k, other in enumerate(problem.requirements, 1):
        if not (met := near & (found.penalties[:, k] == 0)).any():
            lower, upper = other.span(problem.cases(found.amounts[near], max(problem.strengths)))
            amount, middle = other.model.card.amount, (lower + upper) / 2
            return (
                f"No mix has a {quoted(other.model.card.target.name)} from {other.low:g} to "
                f"{other.high:g}. Within the limits it runs from {amount(middle.min())} to "
                f"{amount(middle.max())}, and its model's error needs at least "
                f"{amount((upper - middle).min())} to spare at each end. A higher --require-risk "
                "needs less."
            )
        near = met
    required = problem.required if required is None else required
    closest = found.characteristic[near][
        (found.characteristic[near] / required).min(axis=1).argmax()
    ]
    k, age = max(
        enumerate(problem.strengths),
        key=lambda pair: required[pair[0]] / max(closest[pair[0]], 1e-9),
    )
    reached = np.floor(closest[k] * 10**card.places) / 10**card.places
    said = (
        f"No mix has {card.amount(required[k])}{f' at age {age:g}' * bool(card.age)} at a risk of "
        f"{100 * problem.risk:g}%. The most that can be reached is about {card.amount(reached)}"
        f", or more with a higher --risk{' or a later --age' * bool(card.age)}."
    )
    strong = (found.characteristic >= required).all(axis=1)
    broken = problem.excess(found.amounts[strong]) > 0
    texts = [
        quoted(limit.text)
        for limit, rows in zip(problem.inequalities, broken.T, strict=True)
        if rows.any() and limit.text != YIELD
    ]
    texts += [
        f"the range for {quoted(other.model.card.target.name)}"
        for other, rows in zip(problem.requirements, found.penalties[strong, 1:].T, strict=True)
        if rows.any()
    ]
    return f"{said} Stronger mixes break {listed(list(dict.fromkeys(texts)))}." if texts else said


def _spans(problem: Problem) -> str:
    ingredients, tested = problem.ingredients, problem.tested
    spans = {"w/b": ingredients.ratios(tested).round(2)} | dict(
        zip(map(quoted, ingredients.names), tested.T, strict=True)
    )
    said = [f"{name} {values.min():.4g} to {values.max():.4g}" for name, values in spans.items()]
    return f"The tested ones have {listed(said, 20)}."
