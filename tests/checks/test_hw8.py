import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import NearestNeighbor
from lfd_aides.checks import hw8, seeding
from lfd_aides.cleaning import CleanedClassifier, leverage
from lfd_aides.explore.cleaning import one_outlier
from tests.support.checking import Cases, CheckContract
from tests.support.notebooks import canvas

STUDENTS = [f"s{n}" for n in range(100)]


def scores_by_height(student, place=2):
    x, y = hw8.my_line(student)
    levels = np.polyval(np.polyfit(x, y, 1), place) + np.linspace(0, 4, 21)
    return np.array([leverage(np.vander([*x, place], 2), [*y, level]) for level in levels])


def first_stop(scores):
    return np.flatnonzero(scores.argmax(axis=1) == 10)[0]


def first_score(student):
    scores = scores_by_height(student)
    return scores[first_stop(scores), 10]


def break_even(student, error=None):
    def e_cv(y):
        return np.mean(((y.sum() - y) / (len(y) - 1) - y) ** 2)

    y, error = hw8.my_readings(student), error or e_cv
    return brentq(lambda t: error(np.append(y, t)) - error(y), y.mean(), 1000)


def bad_vote(p, k):
    return binom.sf(k // 2, k, p)


def noise_left(p, k):
    return 1 / (1 + (1 - p) * bad_vote(1 - p, k) / (p * bad_vote(p, k)))


def by_counting(p, k):
    flipped, sound = (
        own * sum(binom.pmf(j, k, own) for j in range(k + 1) if 2 * j > k) for own in (p, 1 - p)
    )
    return flipped / (flipped + sound)


def greedy(Z, y, count, score=leverage, renumber=True):
    rows, gone = np.arange(len(y)), []
    for _ in range(count):
        worst = score(Z[rows], y[rows]).argmax()
        gone.append(rows[worst] if renumber else worst)
        rows = np.delete(rows, worst)
    return gone


def recursive(Z, y, count):
    if count == 0:
        return np.array([], dtype=int)
    worst = leverage(Z, y).argmax()
    rest = recursive(np.delete(Z, worst, axis=0), np.delete(y, worst), count - 1)
    return np.r_[worst, rest + (rest >= worst)]


def error(X, y, train, test):
    return np.mean(NearestNeighbor().fit(X[train], y[train]).predict(X[test]) != y[test])


def survivors(X, y, held, clean):
    return np.flatnonzero(~held)[clean(X[~held], y[~held])]


def with_scikit_learn(X, y, held, clean):
    rows = survivors(X, y, held, clean)
    return 1 - KNeighborsClassifier(1).fit(X[rows], y[rows]).score(X[held], y[held])


def as_printed(X, y, held, clean):
    keep = clean(X, y)
    return error(X, y, keep & ~held, keep & held)


@pytest.mark.slow
def test_every_outlier_takes_the_lead_within_the_slider_and_few_read_alike():
    answers = []
    for student in STUDENTS:
        scores = scores_by_height(student)
        stop = first_stop(scores)
        assert 2 <= stop < 20 and (scores[stop:].argmax(axis=1) == 10).all()
        answers.append(scores[stop, 10])
    assert np.mean(np.abs(np.subtract.outer(answers, answers)) < 0.00015) < 0.015


@pytest.mark.slow
def test_the_figure_shows_the_answer():
    figure, stop = one_outlier(*hw8.my_line("ab1")), first_stop(scores_by_height("ab1"))
    before, at = (
        canvas(figure).render(figure.state({"place": 2, "height": n / 5})).sentence
        for n in (stop - 1, stop)
    )
    assert f"+{first_score('ab1'):.4f}, which ranks 1 of 11" in at and "ranks 1 " not in before


@pytest.mark.slow
def test_every_break_even_is_little_over_one_sigma_out_and_few_are_alike():
    answers = np.array([break_even(student) for student in STUDENTS])
    readings = np.array([hw8.my_readings(student) for student in STUDENTS])
    np.testing.assert_allclose((answers - readings.mean(axis=1)) / readings.std(axis=1), 1.2, 0.01)
    assert np.mean(np.abs(np.subtract.outer(answers, answers)) < 0.02) < 0.015


def test_the_printed_function_reports_a_miracle_on_random_labels():
    def clean(X, y):
        return CleanedClassifier(NearestNeighbor(), rounds=9).fit(X, y).kept_

    rng = np.random.default_rng(0)
    trials = [
        (rng.random((200, 2)), rng.choice([-1, 1], 200), np.arange(200) < 60) for _ in range(8)
    ]
    assert np.mean([as_printed(*trial, clean) for trial in trials]) < 0.3
    assert np.mean([with_scikit_learn(*trial, clean) for trial in trials]) > 0.44


def test_the_checks_that_rest_on_chance_pass_a_right_answer_on_many_seeds(monkeypatch):
    for seed in range(40):
        monkeypatch.setattr(seeding, "seed", seed)
        assert hw8.check_drop_one_at_a_time(greedy), seed
        assert seed % 4 or hw8.check_noise_left(noise_left), seed


class TestHomework8(CheckContract):
    module = hw8
    mean = hw8.my_readings("ab1").mean()
    gap = break_even("ab1") - mean
    cases = {
        hw8.check_first_score: Cases(
            right=[first_score("ab1"), round(first_score("ab1"), 4)],
            wrong={
                "gave_height": 1.4,
                "wrong_place": scores_by_height("ab1", place=0)[12, 10],
                "wrong": first_score("a classmate"),
            },
            extra=("ab1",),
        ),
        hw8.check_break_even: Cases(
            right=[mean + gap, round(mean + gap, 2)],
            wrong={"below_the_mean": [mean - gap, gap]},
            subtle=[mean + gap**2, break_even("ab1", np.var), break_even("a classmate"), 1e300],
            extra=(" AB1 ",),
        ),
        hw8.check_noise_left: Cases(
            right=[noise_left, by_counting],
            wrong={
                "vote_error": bad_vote,
                "of_all": lambda p, k: p * bad_vote(p, k),
                "sound_share": lambda p, k: 1 - noise_left(p, k),
                "keeps_all_sound": lambda p, k: 1 / (1 + (1 - p) / (p * bad_vote(p, k))),
                "ignores_k": lambda p, k: noise_left(p, 3),
                "wrong": lambda p, k: p,
            },
        ),
        hw8.check_drop_one_at_a_time: Cases(
            right=[greedy, recursive],
            wrong={
                "all_at_once": lambda Z, y, count: np.argsort(leverage(Z, y))[::-1][:count],
                "shifted": lambda *a: greedy(*a, renumber=False),
                "order": lambda *a: sorted(greedy(*a)),
                "most_helpful": lambda *a: greedy(*a, lambda Z, y: -leverage(Z, y)),
                "wrong": lambda *a: greedy(*a, lambda Z, y: np.diag(Z @ np.linalg.pinv(Z))),
            },
        ),
        hw8.check_validation_error: Cases(
            right=[lambda X, y, h, c: error(X, y, survivors(X, y, h, c), h), with_scikit_learn],
            wrong={
                "never_cleans": lambda X, y, h, c: error(X, y, ~h, h),
                "cleans_the_exam": as_printed,
                "cleaner_snoops": lambda X, y, h, c: error(X, y, c(X, y) & ~h, h),
                "accuracy": lambda *a: 1 - with_scikit_learn(*a),
                "mask_unused": lambda X, y, h, c: (c(X[~h], y[~h]), error(X, y, ~h, h))[1],
                "wrong": lambda X, y, h, c: error(X, y, survivors(X, y, h, c), ~h),
            },
        ),
    }
