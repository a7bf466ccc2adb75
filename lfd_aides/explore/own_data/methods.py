"""The pipelines that are compared. Each takes the raw columns, so all of it is fitted in a fold."""

from dataclasses import dataclass
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lfd_aides.cleaning import CleanedClassifier, CleanedRegressor
from lfd_aides.explore.own_data.split import Problem

METHODS = ("baseline", "raw", "normalized", "whitened", "PCA", "selected", "cleaned")
LEARNERS = ("k-NN", "ridge")
MOST_CATEGORIES = 10
COMPARED_ROWS = 2_000
_CLEANING_ROUNDS = 9
_SOLVER = "covariance_eigh"  # never random, and accurate enough on normalized columns


@dataclass(frozen=True)
class Settings:
    learner: str = "k-NN"
    k: int = 5
    lam: float = 1.0
    keep: int = 0  # by PCA and by selection; 0 stands for half, and at most 10

    def __str__(self) -> str:
        return f"{self.k}-NN" if self.learner == "k-NN" else f"ridge with λ = {self.lam:g}"


def encoder(problem: Problem, *number_steps: tuple[str, Any]) -> ColumnTransformer:
    """Numbers are filled in and sent through the steps. Text becomes 0/1 columns, left as such."""
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    parts = [
        ("numbers", Pipeline([("fill", fill), *number_steps]), problem.numbers),
        ("text", one_hot, problem.texts),
    ]
    return ColumnTransformer([part for part in parts if part[2]])


def kept(settings: Settings, columns: int) -> int:
    return min(settings.keep or min((columns + 1) // 2, 10), columns)


def why_not(problem: Problem, method: str) -> str | None:
    if method in ("normalized", "whitened", "PCA") and not problem.numbers:
        return "It changes only numeric columns, and none is chosen."
    return None


def pipeline(problem: Problem, settings: Settings, method: str) -> Pipeline:
    if method == "baseline":
        return Pipeline([("learn", DummyClassifier() if problem.classifies else DummyRegressor())])
    steps: list[tuple[str, Any]] = [] if method == "raw" else [("normalize", StandardScaler())]
    if method == "whitened":
        # The same neighbors as under Σ^(−1/2), and a singular Σ just loses its empty directions.
        steps.append(("whiten", PCA(0.999999, whiten=True, svd_solver=_SOLVER)))
    if method == "PCA":
        steps.append(("reduce", PCA(kept(settings, len(problem.numbers)), svd_solver=_SOLVER)))
    model: list[tuple[str, Any]] = [("prepare", encoder(problem, *steps))]
    if method == "selected":
        score = f_classif if problem.classifies else f_regression
        model.append(("select", SelectKBest(score, k=kept(settings, len(problem.features)))))
    learner = _learner(problem, settings)
    if method == "cleaned" and problem.classifies:
        learner = CleanedClassifier(learner, rounds=_CLEANING_ROUNDS)
    elif method == "cleaned":
        learner = CleanedRegressor(learner)
    return Pipeline([*model, ("learn", learner)])


def describe(problem: Problem, settings: Settings, method: str) -> str:
    d, features = len(problem.numbers), len(problem.features)
    return {
        "baseline": "ignores the inputs, and always says the "
        + ("commonest class" if problem.classifies else "mean"),
        "raw": "numbers in the units of the file",
        "normalized": "each numeric column in its own standard deviations",
        "whitened": "normalized, and with the correlations removed",
        "PCA": f"normalized, then the top {kept(settings, d)} of {d} numeric directions",
        "selected": f"normalized, then the {kept(settings, features)} columns that each say most "
        "about the target",
        "cleaned": "normalized, then fitted without the rows "
        + ("that 15-NN gets wrong" if problem.classifies else "of large leverage"),
    }[method]


def _learner(problem: Problem, settings: Settings) -> Any:
    if settings.learner == "k-NN":
        kind = KNeighborsClassifier if problem.classifies else KNeighborsRegressor
        return kind(n_neighbors=settings.k)
    # Raw columns can differ in scale by more than the normal equations could bear.
    return (RidgeClassifier if problem.classifies else Ridge)(alpha=settings.lam, solver="svd")
