"""Data and checks for homework 8. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among
from lfd_aides.cleaning import leverage
from lfd_aides.figures import Slider


def my_line(student_id: str) -> tuple[Array, Array]:
    """(x, y) for ten points of the student's own, near a line."""
    rng = variant(student_id, "hw8 line")
    x = np.linspace(-0.9, 0.9, 10) + rng.uniform(-0.09, 0.09, 10)
    noise = rng.normal(size=10)
    noise -= np.polyval(np.polyfit(x, noise, 1), x)
    return x, rng.uniform(-0.6, 0.6) * x + rng.uniform(0.4, 0.8) * noise / noise.std()


def my_readings(student_id: str) -> Array:
    """Eight measurements of one quantity."""
    rng = variant(student_id, "hw8 readings")
    noise = rng.normal(size=8)
    return (rng.uniform(20, 90) + rng.uniform(2, 6) * noise / noise.std()).round(1)


@form_check
def check_first_score(rng: Generator, answer: Any, student_id: str) -> str:
    score = number(answer)
    x, y = my_line(student_id)
    heights = Slider.linear_stops(0, 4, 0.2)

    def shown_at(place: float) -> bool:
        Z, level = np.vander(np.append(x, place), 2), np.polyval(np.polyfit(x, y, 1), place)
        readings = [leverage(Z, np.append(y, level + height))[-1] for height in heights]
        return is_among(score, readings, 0.00015)

    if shown_at(2):
        return "That is one of your figure's readings."
    if score in heights:
        raise Mistake("gave_height", "That looks like the height. Report the leverage there.")
    if shown_at(0):
        raise Mistake("wrong_place", "That is a reading at x = 0. Move the outlier to x = 2 first.")
    raise Mistake(
        "wrong",
        "Your figure shows that leverage at no height above the line. Keep the outlier alone at "
        "x = 2, and copy all four decimals.",
    )


@form_check
def check_break_even(rng: Generator, answer: Any, student_id: str) -> None:
    if number(answer) <= my_readings(student_id).mean():
        raise Mistake(
            "below_the_mean",
            "That is not above the mean. Is it the lower root, or the distance from the mean? "
            "Give the reading itself.",
        )


@check
def check_noise_left(rng: Generator, function: Any) -> str:
    trials = 200_000
    for k in 3, 1, 5:
        p = rng.uniform(0.27, 0.33)
        flipped, flipped_voters = rng.random(trials) < p, rng.binomial(k, p, trials)
        misled = 2 * flipped_voters > k
        kept = flipped == misled
        share = call(function, p, k, shape=())

        def matches(events: Array, share: Array = share) -> bool:
            rate = events.mean()
            return bool(abs(share - rate) < 5.5 * np.sqrt(rate * (1 - rate) / len(events)))

        if matches(flipped[kept]):
            continue
        if k != 3:
            raise Mistake(
                "ignores_k", f"It is right for k = 3 but not for k = {k}. Use k throughout."
            )
        if matches(misled):
            raise Mistake(
                "vote_error",
                "That is how often the vote is wrong. A flipped point stays only then, but how "
                "many points are flipped, and how many sound ones stay?",
            )
        if matches(flipped & kept):
            raise Mistake(
                "of_all", "That is a share of all the points. We ask about the kept ones."
            )
        if matches(~flipped[kept]):
            raise Mistake("sound_share", "That is the share of sound labels. Give the flipped one.")
        if alike(share, np.mean(flipped & kept) / (1 - p + np.mean(flipped & kept)), 0.05):
            raise Mistake("keeps_all_sound", "A wrong vote also drops a sound point. Count that.")
        raise Mistake(
            "wrong",
            f"A simulation with p = {p:.2f} and k = {k} disagrees. The vote is wrong when more "
            "than half of the k voters are flipped: add up every such count.",
        )
    return "It agrees with a simulation of the votes."


@check
def check_drop_one_at_a_time(rng: Generator, function: Any) -> str:
    for count in 3, 4:
        # Each planted error dwarfs the next. The first lies far out, where it hides its residual.
        N = 30
        Z = np.column_stack([np.ones(N), rng.uniform(-1, 1, (N, 2))])
        planted = np.sort(rng.choice(N, count, replace=False))
        planted[[0, 1]] = planted[[1, 0]]
        Z[planted[0], 1] = 60
        y = Z @ rng.normal(size=3) + rng.normal(0, 0.01, N)
        y[planted] += rng.choice([-1, 1], count) * 100.0 ** np.arange(count, 0, -1)
        rows = call(function, Z, y, count, shape=(count,))
        if alike(rows, planted):
            continue
        scores = leverage(Z, y)
        if alike(rows, np.argsort(-scores)[:count]):
            raise Mistake(
                "all_at_once",
                "You score only once. A gross outlier distorts every other score: score again "
                "after each drop.",
            )
        if alike(rows, [row - np.sum(planted[:n] < row) for n, row in enumerate(planted)]):
            raise Mistake(
                "shifted", "Rows move up when one is deleted. Return their original numbers."
            )
        if alike(np.sort(rows), np.sort(planted)):
            raise Mistake("order", "The right rows. List them in the order in which they go.")
        if rows[0] == scores.argmin():
            raise Mistake(
                "most_helpful", "You drop the lowest score. Harmful is large and positive."
            )
        raise Mistake(
            "wrong",
            "It misses the errors that we planted. Go by `leverage`, and not by the residuals or "
            "by Hₙₙ.",
        )
    return "It finds the planted errors, largest first."


@bug_hunt
def check_validation_error(rng: Generator, function: Any) -> str:
    for _ in range(3):
        # Each held-out row has a twin among the training rows, and some have a nearer decoy, which
        # bears the opposite label. The cleaner drops the decoys, and any hard row that it is shown.
        pairs, decoys, hard = 23, 10, int(rng.integers(2, 8))
        places = np.arange(pairs) * 10.0
        twins = rng.choice([-1, 1], pairs)
        labels = np.where(np.arange(pairs) < pairs - hard, twins, -twins)
        x = np.r_[places, places + 1, places[:decoys] + 0.5]
        order = rng.permutation(len(x))
        X = np.column_stack([x, rng.uniform(0, 0.1, len(x))])[order]
        y, held_out = np.r_[labels, twins, -twins[:decoys]][order], order < pairs
        unwanted = np.r_[places[pairs - hard :], places[:decoys] + 0.5]
        shown: list[float] = []

        def clean(X: Array, y: Array, unwanted: Array = unwanted, shown: Any = shown) -> Array:
            shown.extend(np.asarray(X)[:, 0])
            return ~np.isin(np.asarray(X)[:, 0], unwanted)

        error = call(function, X, y, held_out, clean, shape=())
        if not shown:
            raise Mistake("never_cleans", "Your function never calls `clean`.")
        if np.isin(shown, places).any():
            if alike(error, 0):
                raise Mistake(
                    "cleans_the_exam",
                    "Hard held-out rows vanish before the test. Test on them all.",
                )
            raise Mistake(
                "cleaner_snoops",
                "`clean` still sees held-out rows, so their labels help to decide which training "
                "rows stay.",
            )
        if alike(error, 1 - hard / pairs):
            raise Mistake("accuracy", "That is the share of right answers. Return the error.")
        if alike(error, (hard + decoys) / pairs):
            raise Mistake("mask_unused", "You call `clean`, but 1-NN still learns from every row.")
        if not alike(error, hard / pairs):
            raise Mistake("wrong", "Fit on the kept training rows, and test on all held-out rows.")
    return "The cleaner sees only training rows, and every held-out row is tested."
