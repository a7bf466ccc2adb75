"""What the estimators have in common."""

import inspect
import pickle
import re
import textwrap

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from lfd_aides import PCA, Center, NearestNeighbor, Normalize, Whiten, datasets, hints, penalties
from lfd_aides.cleaning import CleanedClassifier, CleanedRegressor, leverage
from lfd_aides.nonlinear import KernelPCA, Polar
from lfd_aides.selection import ForwardSelection

X = np.random.default_rng(0).normal(size=(12, 3)) + 5
y = np.arange(12) % 2
WITH_NAT = np.where(X[4, 1] == X, np.timedelta64("NaT", "s"), (100 * X).astype("m8[s]"))


@pytest.fixture(params=[Center(), Normalize(), Whiten(), PCA(2), NearestNeighbor()], ids=repr)
def estimator(request):
    return clone(request.param)


def use(estimator, X):
    return estimator.predict(X) if hasattr(estimator, "predict") else estimator.transform(X)


def test_lists_frames_and_read_only_arrays_give_the_same(estimator):
    frozen = X.copy()
    frozen.flags.writeable = False
    expected = use(estimator.fit(frozen, y), frozen)
    for data in X.tolist(), pd.DataFrame(X, columns=list("abc")):
        assert np.allclose(use(estimator.fit(data, pd.Series(y)), data), expected)


def test_changing_the_training_array_later_changes_nothing(estimator):
    data = X.copy()
    before = use(estimator.fit(data, y), X)
    data[:] = data[::-1]
    assert np.array_equal(use(estimator, X), before)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.where(X[4, 1] == X, np.nan, X), r"NaN\) in row 4, column 1. Drop"),
        (np.where(X[4, 1] == X, np.inf, X), "infinity in row 4, column 1"),
        (np.ma.masked_equal(X, X[4, 1]), "missing value .* row 4, column 1"),
        (list(np.ma.masked_equal(X, X[4, 1])), "missing value .* row 4, column 1"),
        (WITH_NAT, "missing value .* row 4, column 1"),
        (pd.DataFrame(WITH_NAT), "missing value .* row 4, column 1"),
        (np.where(X[4, 1] == X, pd.NaT, X.astype(object)), "missing value .* row 4, column 1"),
        (pd.DataFrame(X, dtype="Float64").mask(X[4, 1] == X), "missing value .* row 4, column 1"),
        (X + 1j, "real numbers"),
        (X[:, :0], "0 feature"),
        (X[:0], "no rows"),
        ([], "no rows"),
        (X[0], "two dimensions"),
        ([["a", 1, 2]], "Drop text columns"),
        ([[1, 2, 3], [1]], "rows of equal length"),
    ],
)
def test_bad_input_names_its_cause(estimator, bad, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(bad, y)
    with pytest.raises(ValueError, match=message):
        use(estimator.fit(X, y), bad)


def test_use_before_fit_and_with_other_columns(estimator):
    with pytest.raises(NotFittedError, match="Call fit"):
        use(estimator, X)
    with pytest.raises(ValueError, match="Give it 3 columns"):
        use(estimator.fit(X, y), X[:, :2])
    frame = pd.DataFrame(X, columns=list("abc"))
    with pytest.raises(ValueError, match="same order"):
        use(estimator.fit(frame, y), frame[list("cba")])


@pytest.mark.parametrize("kind", [PCA, NearestNeighbor])
@pytest.mark.parametrize("k", [0, -1, 13, 1.5, "2", None, True])
def test_k_out_of_range(kind, k):
    with pytest.raises(ValueError, match="Choose a whole number from 1 to"):
        kind(k).fit(X, y)


def test_they_work_in_scikit_learns_tools():
    wine = datasets.load_wine()
    pipeline = make_pipeline(Center(), Normalize(), PCA(1), Whiten(), NearestNeighbor())
    search = GridSearchCV(pipeline, {"pca__k": [1, 3], "nearestneighbor__k": [1, 5]}).fit(*wine)
    assert search.best_params_["pca__k"] == 3
    assert search.best_score_ > 0.9 > cross_val_score(NearestNeighbor(5), *wine).mean()


@pytest.mark.parametrize(
    "gapped", [np.ma.masked_array(y, np.arange(12) == 4), WITH_NAT[:, 1], pd.Series(WITH_NAT[:, 1])]
)
def test_a_masked_or_nat_target_is_missing(gapped):
    for use_it in (
        lambda: NearestNeighbor().fit(X, gapped),
        lambda: leverage(X, gapped),
        lambda: hints.fit_invariant(X, gapped, X),
        lambda: penalties.permutation_penalty(NearestNeighbor(), X, gapped),
    ):
        with pytest.raises(ValueError, match="missing .* row 4"):
            use_it()


def test_a_mask_never_reaches_a_learner_that_would_ignore_it():
    with pytest.raises(ValueError, match="under a mask"):
        penalties.permutation_penalty(Ridge(), np.ma.masked_equal(X, X[4, 1]), y)


@pytest.mark.parametrize(
    ("model", "refused"),
    [
        (Whiten(), (X[:, [0, 0]] + 100, y)),
        (PCA(2), (X[:, :1], y)),
        (NearestNeighbor(5), (X[:3], y[:3])),
        (Polar(), (X, y)),
        (ForwardSelection(Ridge(), 2, cv=2), (X[:, :1], y)),
        (KernelPCA(2), (np.ones((12, 3)), y)),
        (hints.LabelledCopies(NearestNeighbor(), [np.negative]), (X, y[:5])),
        (CleanedClassifier(NearestNeighbor(9), rounds=2), (X[:5], y[:5])),
        (CleanedRegressor(NearestNeighbor(6)), (X[:5], y[:5])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_refused_fit_leaves_an_estimator_as_it_was(model, refused):
    with pytest.raises(ValueError):
        model.fit(*refused)
    with pytest.raises(NotFittedError):
        use(model, X[:, :2])
    before = pickle.dumps(model.fit(X[:, :2], np.ones(12)))
    with pytest.raises(ValueError):
        model.fit(*refused)
    assert pickle.dumps(model) == before


def as_its_docstring_says(kind, **names):
    (code,) = re.findall(r"In plain NumPy:\n\n(.*?)\n\n", inspect.getdoc(kind), re.S)
    exec(textwrap.dedent(code), names := names | {"np": np})
    return names


def test_the_plain_numpy_that_opens_each_class_gives_its_results():
    assert np.allclose(as_its_docstring_says(Whiten, X=X)["Z"], Whiten().fit_transform(X))
    assert np.allclose(abs(as_its_docstring_says(PCA, X=X, k=2)["Z"]), abs(PCA(2).fit_transform(X)))
    queries = X[::-1] * [1, 0.9, 1.1]
    expected = [as_its_docstring_says(NearestNeighbor, X=X, y=y, x=x, k=4)["g"] for x in queries]
    assert NearestNeighbor(4).fit(X, y).predict(queries).tolist() == expected
