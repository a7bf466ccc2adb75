"""Monotonicity on real credit data: a bank's policy that a raise never lowers the score."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.explore._hints_strength import Strength, plain
from lfd_aides.hints import fit_invariant, fit_monotone

_STRENGTH = Strength(0.1, 10_000, 5)
_SIZES, _DRAWS, _DECAY = [100, 200, 400], 6, 1e-4
_RAISE = np.array([1, 1.25])
_NOTICED = 0.01  # a penalty leaves tiny falls, so only a larger one counts as breaking the policy
_AGES = {25: (look.BLUE, "-"), 40: (look.RED, "--"), 55: (look.PURPLE, ":")}
_INCOMES = np.geomspace(30, 500, 60)


@dataclass(frozen=True)
class _Outcome:
    """For each strength: the first draw's weights, and two means over all the draws."""

    weights: Array
    punished: Array
    auc: Array


def credit_policy(X: ArrayLike, y: ArrayLike) -> Figure:
    """A score on (age, income), fitted to N applicants and tested on 1,500 others, over 6 draws.

    y is +1 for a good loan and −1 for a bad one.
    """
    X = as_matrix(X)
    y = as_targets(y, len(X))
    if len(X) < 2000 or X.shape[1] != 2 or X.min() <= 0 or set(y) != {-1, 1}:
        raise ValueError(
            "Give at least 2,000 rows of positive (age, income), with outcomes of +1 and −1. "
            'datasets.load_credit(["age", "income"]) does.'
        )
    Z, Z_raised = _features(X), _features(X * _RAISE)
    virtual = _table(np.linspace(18, 68, 11), np.geomspace(30, 450, 15))
    D = _features(virtual) - _features(virtual * _RAISE)
    rng = np.random.default_rng(0)
    draws = [rng.permutation(len(X)) for _ in range(_DRAWS)]

    def with_hint(rows: Array) -> list[Array]:
        path: list[Array] = []
        for lam in _STRENGTH.stops:
            path.append(fit_monotone(Z[rows], y[rows], D, lam, _DECAY, path[-1] if path else None))
        return path

    def with_decay(rows: Array) -> list[Array]:
        return [fit_invariant(Z[rows], y[rows], D[:1], 0, mu) for mu in log_stops(0.001, 1, 2)]

    def judge(weights: list[list[Array]]) -> _Outcome:
        punished, auc = [], []
        for w, order in zip(np.array(weights), draws, strict=True):
            new = order[-1500:]
            scores = w @ Z[new].T
            punished.append(np.mean(w @ Z_raised[new].T < scores - _NOTICED, axis=1))
            auc.append([_auc(score, y[new]) for score in scores])
        return _Outcome(np.array(weights[0]), np.mean(punished, axis=0), np.mean(auc, axis=0))

    hinted, decayed = (
        {N: judge([fit(order[:N]) for order in draws]) for N in _SIZES}
        for fit in (with_hint, with_decay)
    )
    along = {age: _features(_table([age], _INCOMES)) for age in _AGES}

    def draw(scores: Axes, policy: Axes, ranking: Axes, lam: float, N: int) -> str:
        hint, decay = hinted[N], decayed[N]
        at, best = _STRENGTH.stops.index(lam), decay.auc.argmax()
        for age, (color, line) in _AGES.items():
            scores.plot(_INCOMES, along[age] @ hint.weights[at], color=color, ls=line, lw=2.5)
        for ax, own, rival in (
            (policy, hint.punished, decay.punished),
            (ranking, hint.auc, decay.auc),
        ):
            ax.axhline(rival[best], color=look.GREEN, ls="-.")
            _STRENGTH.curve(ax, own)
            _STRENGTH.here(ax, lam, own)
        return (
            f"With {N} past customers and λ = {plain(lam)}, a 25% raise lowers the score by more "
            f"than {_NOTICED} for {hint.punished[at]:.1%} of new applicants, and the AUC is "
            f"{hint.auc[at]:.3f}. With the best weight decay and no hint it is "
            f"{decay.punished[best]:.1%}, and the AUC is {decay.auc[best]:.3f}. These are means "
            f"of {_DRAWS} draws; the left panel shows one."
        )

    ages = [look.key(f"age {age}", color, line=line) for age, (color, line) in _AGES.items()]
    keys = [look.key("hint", line="-"), look.key("best decay", look.GREEN, line="-.")]
    return Figure(
        "A bank's policy as a hint",
        [_STRENGTH.slider(), Slider("N", "Past customers N", _SIZES, 100)],
        [
            Panel(
                "One bank's score", "income (recorded unit)", "credit score h",
                (30, 500), (-2.3, 1.8), xlog=True, xticks=[30, 100, 300],
                legend=ages,
            ),
            _STRENGTH.panel(
                "Punished for a raise", "share of applicants", (-0.02, 0.45), yformat="{x:.0%}",
                legend=keys,
            ),
            _STRENGTH.panel("Ranking quality", "AUC (0.5 is chance)", (0.5, 0.67), legend=keys),
        ],
        draw,
        presets={"λ = 10,000": {"lam": 10_000}, "N = 400": {"N": 400}},
    )  # fmt: skip


def _table(ages: ArrayLike, incomes: ArrayLike) -> Array:
    """Every age with every income."""
    return np.stack(np.meshgrid(ages, incomes), axis=2).reshape(-1, 2)


def _features(X: Array) -> Array:
    """A constant, and 35 bumps on a grid of age and log income."""
    centers = _table(np.linspace(20, 65, 5), np.geomspace(30, 500, 7))
    # Capped, because bumps fade far from the grid, and a score that must never fall could not rise.
    age, income = X[:, :1], X[:, 1:].clip(30, 500)
    squared = ((age - centers[:, 0]) / 15) ** 2 + (np.log(income / centers[:, 1]) / 0.7) ** 2
    return np.column_stack([np.ones(len(X)), np.exp(-squared / 2)])


def _auc(score: Array, y: Array) -> float:
    """The chance that a good customer outscores a bad one. A tie counts as half."""
    good, bad = np.sort(score[y > 0]), np.sort(score[y < 0])
    beaten = bad.searchsorted(good, "left") + bad.searchsorted(good, "right")
    return float(beaten.mean() / (2 * len(bad)))
