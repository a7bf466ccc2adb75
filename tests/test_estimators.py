"""What the five core estimators have in common."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from lfd_aides import PCA, Center, NearestNeighbor, Normalize, Whiten, datasets

X = np.random.default_rng(0).normal(size=(12, 3)) + 5
y = np.arange(12) % 2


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


def test_the_mathematics_imports_no_plotting_or_widgets():
    code = """import sys, lfd_aides
for name in dir(lfd_aides): getattr(lfd_aides, name)
print(sorted({"matplotlib", "ipywidgets", "IPython"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
