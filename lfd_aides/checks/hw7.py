"""Data and checks for homework 7. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among
from lfd_aides.figures import Slider
from lfd_aides.hints import fit_invariant


def my_curve(student_id: str) -> tuple[Array, Array]:
    """(x, y) as in the lesson, with 40 measurements of the student's own."""
    rng = variant(student_id, "hw7 curve")
    while True:
        x = rng.uniform(-1, 1, 40)
        y = np.cos(1.5 * np.pi * x) + rng.normal(0, 0.2, 40)
        E_in, E_hint = _readings(x, y, 20).T
        # The hint must have work to do, and rounding must not decide which stop is meant.
        distinct = np.all(np.diff(E_in)[(E_hint[:-1] > 0.001) & (E_hint[1:] < 0.01)] > 0.00005)
        if E_hint[0] > 0.1 and np.abs(E_hint - 0.01).min() > 0.0002 and distinct:
            return x, y


def my_sensors(student_id: str) -> tuple[float, float, float]:
    """(a, b, s): the weights with no hint, and the mean of (x₁ − x₂)² on the virtual examples."""
    rng = variant(student_id, "hw7 sensors")
    a, b, s = rng.uniform([1.5, 0.1, 2.5], [4, 0.9, 6]).round(2).tolist()
    return a, b, s


@form_check
def check_obedient_error(rng: Generator, answer: Any, student_id: str) -> str:
    error = number(answer)
    x, y = my_curve(student_id)
    if is_among(error, _readings(x, y, 20)[:, 0], 0.000011):
        return "That is one of your figure's readings."
    if error in Slider.log_stops(1e-5, 100, 3):
        raise Mistake("gave_lambda", "That looks like λ. Report E_in at that λ.")
    if is_among(error, _readings(x, y, 15)[:, 0], 0.000011):
        raise Mistake("wrong_size", "That is a reading at N = 15. Move N to 20 first.")
    raise Mistake(
        "wrong", "Your figure shows that E_in at no λ with N = 20. Copy all five decimals."
    )


@form_check
def check_twin_strength(rng: Generator, answer: Any, student_id: str) -> None:
    if not 0 < number(answer) < 1e6:
        raise Mistake("out_of_range", "λ is positive, and a modest one is enough.")


@check
def check_concavity_error(rng: Generator, function: Any) -> str:
    for M, sagging in (10, 3), (21, 8):
        # h is c·x₂², with c = x₁. Over x₂ = m ± 1, its chord passes exactly c above it.
        c = rng.uniform(2, 5)
        curvature = np.where(rng.permutation(M) < sagging, c, -1.0)
        middle = rng.uniform(3, 9, M)
        A, B = (np.column_stack([curvature, middle + side]) for side in (-1, 1))
        error = call(function, lambda X: X[..., 0] * X[..., 1] ** 2, A, B, shape=())
        share = sagging / M
        if alike(error, share * c**2):
            continue
        if alike(error, 1 - share):
            raise Mistake("reversed", "You charge for curving down, which is what the hint wants.")
        if alike(error, share * c**2 + 1 - share):
            raise Mistake("both_ways", "You charge for any bend. Curving down should be free.")
        if alike(error, c**2):
            raise Mistake("only_violations", "Average over all M triples, not only the bad ones.")
        if alike(error, sagging * c**2):
            raise Mistake("sum", "That is a sum, which grows with M. Take the mean.")
        if alike(error, share * c):
            raise Mistake("not_squared", "Square each shortfall before you average.")
        if alike(error, 4 * share * c**2):
            raise Mistake("doubled", "Each shortfall is twice too large. An average divides by 2.")
        raise Mistake(
            "wrong", "Compare two things: h of the average input, and the average of h's values."
        )
    return "It gives the known error on parabolas that curve both ways."


@check
def check_symmetrized(rng: Generator, function: Any) -> str:
    for k in 4, 3:
        X, w = rng.normal(1, 1, (7, 2 * k)), rng.normal(size=2 * k)

        def move(X: Array) -> Array:
            return np.roll(X, 2, axis=-1)

        def g(h: Any, X: Array = X, k: int = k) -> Array:
            return call(function, h, X, move, k, shape=(7,))

        def bumpy(X: Array, w: Array = w) -> Array:
            return np.sin(X @ w)

        def size(X: Array) -> Array:
            return (X**2).sum(axis=-1)

        if not alike(g(bumpy), g(bumpy, move(X))):
            raise Mistake(
                "not_invariant",
                "Your g changes when its input is moved. Which inputs does g(x) consult, and "
                "which does g(move(x))? They must be the same ones, each as often.",
            )
        if alike(g(size), k * size(X)):
            raise Mistake("sum", "If h already obeys the hint, g should be h. Yours is k times h.")
        if alike(g(size), (X.reshape(7, k, 2).mean(axis=1) ** 2).sum(axis=1) * k):
            raise Mistake(
                "averaged_inputs",
                "You average the inputs, which smears them. If h already obeys the hint, is g = h?",
            )
        if not alike(g(size), size(X)):
            raise Mistake("wrong", "If h already obeys the hint, g should be h. Yours is not.")
        if not alike(g(lambda X: bumpy(X) ** 2 + bumpy(X)), g(lambda X: bumpy(X) ** 2) + g(bumpy)):
            raise Mistake("not_nearest", "g is invariant, but is not the nearest in squared error.")
    return "Your g ignores the move, and leaves alone an h that already did."


@bug_hunt
def check_split_with_copies(rng: Generator, function: Any) -> str:
    for N, count in (12, 4), (17, 5):
        # Each row has a label of its own, so every returned row can be traced.
        X, y = rng.uniform(1, 9, (N, 3)), 100.0 + rng.permutation(N)
        parts = call(function, X, y, lambda X: -X, count, shape=None)
        if not isinstance(parts, tuple | list) or len(parts) != 4:
            raise Mistake("shape", "Return four things: X_train, y_train, X_val, y_val.")
        rows = [len(part) if isinstance(part, list) or np.ndim(part) else 0 for part in parts[::2]]
        X_train, y_train, X_val, y_val = call(
            function, X, y, lambda X: -X, count,
            shape=[(rows[0], 3), (rows[0],), (rows[1], 3), (rows[1],)],
        )  # fmt: skip
        given = np.vstack([X_train, X_val])
        distances = np.abs(np.abs(given)[:, None] - X).sum(axis=2)
        if not len(given) or distances.min(axis=1).max() > 1e-6:
            raise Mistake("wrong", "Some of your rows are neither a row of X nor a moved one.")
        origin = distances.argmin(axis=1)
        trained, held = np.split(origin, rows[:1])
        if set(trained) & set(held):
            raise Mistake("leak", "A validation row, or its twin, is among the training rows.")
        if not alike(np.r_[y_train, y_val], y[origin]):
            raise Mistake("labels", "Some rows have another row's label. Print a small case.")
        if X_val.min(initial=1) < 0:
            raise Mistake("moved_validation", "Validate on inputs as they really come: no copies.")
        if sorted(held) != list(range(count)):
            raise Mistake("wrong_rows", "The validation set should be the first `count` rows.")
        kinds = sorted(zip(trained, X_train[:, 0] > 0, strict=True))
        if kinds != [(n, original) for n in range(count, N) for original in (False, True)]:
            raise Mistake("no_copies", "Train on each remaining row, and on one copy of each.")
    return "No validation row has a twin in training, and every copy has its own label."


def _readings(x: Array, y: Array, N: int) -> Array:
    """(E_in, E_hint) at each stop of the slider in the lesson's first figure."""
    Z, at = legvander(x[:N], 8), np.arange(1, 21) / 20
    D = legvander(at, 8) - legvander(-at, 8)
    fits = [fit_invariant(Z, y[:N], D, lam) for lam in [0, *Slider.log_stops(1e-5, 100, 3)]]
    return np.array([[np.mean((Z @ w - y[:N]) ** 2), np.mean((D @ w) ** 2)] for w in fits])
