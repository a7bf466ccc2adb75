import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import NearestNeighbor, datasets
from lfd_aides._numerics.search import _Search, nearest_rows
from tests.support.course_digits import course_digits


def by_the_stated_rule(X, y, query, k):
    nearest = sorted(range(len(X)), key=lambda n: ((X[n] - query) ** 2).sum())[:k]
    return Counter(y[n] for n in nearest).most_common(1)[0][0]  # a tie goes to the first seen


@given(st.integers(0, 10**6), st.integers(1, 9), st.sampled_from([0, 1e8]))
def test_agrees_with_brute_force_on_a_lattice_full_of_ties(seed, k, offset):
    rng = np.random.default_rng(seed)
    X, queries = rng.integers(0, 4, (2, 25, 3)) + offset
    y = rng.integers(0, 4, 25)
    expected = [by_the_stated_rule(X, y, query, k) for query in queries]
    assert NearestNeighbor(k).fit(X, y).predict(queries).tolist() == expected


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 7]))
def test_agrees_with_scikit_learn(seed, k):
    rng = np.random.default_rng(seed)
    (X, queries), y = rng.normal(size=(2, 80, 6)), rng.choice(["a", "b"], 80)
    ours, theirs = (
        g(k).fit(X, y).predict(queries) for g in (NearestNeighbor, KNeighborsClassifier)
    )
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("rows", [300, 6000])  # the second is searched in groups and in batches
def test_many_rows_with_ties_give_the_neighbors_of_a_full_sort(rows, k):
    rng = np.random.default_rng(0)
    X, queries = (rng.integers(0, 12, (n, 3)).astype(float) for n in (rows, 100))
    distances = ((queries[:, None] - X) ** 2).sum(axis=2)
    assert np.array_equal(nearest_rows(queries, X, k), distances.argsort(kind="stable")[:, :k])


@pytest.mark.parametrize("wild", [1e9, -1e15])
@pytest.mark.parametrize("row", [0, 7])
def test_one_wild_cell_costs_neither_work_nor_accuracy(wild, row):
    X, queries = np.random.default_rng(0).normal(size=(2, 500, 8))
    X[row, 3], queries[0] = wild, X[row] + [0, 0, 0, wild, 0, 0, 0, 0]
    measured_exactly, _ = _Search(X).shortlist(queries[1:], 1)
    assert len(measured_exactly) < 1.01 * len(queries)
    expected = [by_the_stated_rule(X, range(500), query, 1) for query in queries[:20]]
    assert NearestNeighbor().fit(X, range(500)).predict(queries[:20]).tolist() == expected


def test_small_gaps_count_beside_a_far_cluster():
    X = np.array([[0], [1e-3], [1e8], [1e8 + 1e-3]])
    assert NearestNeighbor().fit(X, list("abcd")).predict(X + 4e-4).tolist() == list("abcd")


@pytest.mark.parametrize(
    "labels", [["good", "bad"], [True, False], [0.5, 1.5], [1, "one"], [(1, 2), (3, 4)], [None, 2]]
)
def test_labels_of_any_type_come_back_as_given(labels):
    assert NearestNeighbor().fit([[0], [1]], labels).predict([[0.1], [0.9]]).tolist() == labels


def test_memory_does_not_grow_with_the_number_of_distances():
    rng = np.random.default_rng(0)
    g = NearestNeighbor(3).fit(rng.normal(size=(2000, 2)), rng.integers(0, 2, 2000))
    peaks = []
    for queries in rng.normal(size=(2000, 2)), rng.normal(size=(20_000, 2)):
        tracemalloc.start()
        g.predict(queries)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_the_courses_digits_give_the_known_error():
    train, test = (datasets.load_digits(course_digits(part)) for part in ("train", "test"))
    assert 1 - NearestNeighbor().fit(*train).score(*test) == pytest.approx(0.0563, abs=5e-5)
