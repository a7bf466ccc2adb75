import re

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lfd_aides import NearestNeighbor, datasets
from lfd_aides.explore import selection as explore
from lfd_aides.explore.selection import experiments
from lfd_aides.selection import BackwardSelection, ForwardSelection, greedy_search
from tests.support.notebooks import Lesson, lesson, percents, with_lesson

pytestmark = with_lesson("05")


@pytest.fixture(scope="module")
def page():
    return lesson("05")


class Nearest:
    """1-NN by brute force."""

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return self.y[np.linalg.norm(X[:, None] - self.X, axis=2).argmin(axis=1)]


@pytest.mark.parametrize("seed", range(2))
def test_noise_takes_nearest_neighbor_to_chance(seed):
    page = Lesson(figures={"noise": explore.noise_columns(seed=seed)})
    clean, one, ten, thousand = (page.percents("noise", m=m)[0] for m in (0, 1, 10, 1000))
    assert 3.5 < clean < 5.5 and 1.6 < one / clean < 2.4 and 23 < ten < 29 and 46 < thousand < 51
    assert page.percents("noise", N=25)[0] < page.percents("noise", m=10, N=400)[0] / 2


def test_the_printed_correlations_match_the_formula(page):
    rows = np.array(re.findall(r"measured (\S+), formula (\S+)", page.printed), dtype=float)
    assert rows[:, 1].tolist() == [1, 0.41, 0.14]
    assert rows[:, 0] == pytest.approx(rows[:, 1], abs=0.04)


def test_the_story_of_the_wine_columns(page):
    E_cv, wines, names = page.namespace["E_cv"], page.namespace["wines"], datasets.WINE_COLUMNS
    flavanoids, phenols, magnesium = map(names.index, ["flavanoids", "total_phenols", "magnesium"])
    ranking = sorted(range(13), key=lambda i: E_cv([i]))
    assert ranking[0] == flavanoids and ranking.index(phenols) < 6 and magnesium in ranking[-4:]
    assert E_cv([flavanoids, phenols]) >= E_cv([flavanoids])
    assert round(np.corrcoef(wines.T)[flavanoids, phenols], 2) == 0.86
    assert round(page.percents("greedy_steps")[0]) == 24
    assert 6 < page.percents("greedy_steps", k=2)[0] < 7
    assert page.says("greedy_steps", k=2).endswith(": flavanoids, color intensity.")
    assert "adds magnesium" in page.says("greedy_steps", k=3)
    assert page.says("greedy_steps", k=2, search="backward").endswith(": alcohol, flavanoids.")
    assert sorted(page.namespace["forward"](E_cv, 13, 2)) == [flavanoids, 9]
    assert page.namespace["backward"](E_cv, 13, 2) == [0, flavanoids]


def test_the_pages_score_is_scikit_learns_leave_one_out(page):
    Z, y = page.namespace["Z"][:, [0, 6, 9]], page.namespace["cultivar"]
    guesses = cross_val_predict(KNeighborsClassifier(5), Z, y, cv=LeaveOneOut())
    assert page.namespace["E_cv"]([0, 6, 9]) == np.mean(guesses != y)


@pytest.mark.parametrize(
    ("d", "k", "forward", "count"), [(13, 13, True, 91), (20, 2, True, 39), (20, 2, False, 207)]
)
def test_the_counts_of_candidates(d, k, forward, count):
    steps = list(greedy_search(len, d, forward))
    assert sum(len(step.tried) for step in steps[: k if forward else d - k + 1]) == count


def test_forward_misses_the_pair_and_backward_keeps_it_until_it_drowns(page):
    assert page.percents("hidden_pair") == [100, 100]
    forward, backward = page.percents("hidden_pair", d=4)
    assert 40 < forward < 60 and backward >= 98
    forward, backward = page.percents("hidden_pair", d=20)
    assert 4 < forward < 20 and 65 < backward < 90


def test_selection_wins_on_penguins_and_pca_on_wine(page):
    assert page.percents("against_pca")[:2] == pytest.approx([4, 12], abs=0.6)
    assert page.percents("against_pca_again")[:2] == pytest.approx([9, 4], abs=0.6)
    for figure, d in ("against_pca", 4), ("against_pca_again", 13):
        selected, rotated, _ = page.percents(figure, k=d)
        assert selected == rotated
    honest, _, claimed = page.percents("against_pca_again", k=8)
    assert claimed < 2 and [honest, selected] == pytest.approx([4, 4], abs=0.6)


@pytest.mark.parametrize("seed", range(1, 3))
def test_the_winners_do_not_depend_on_the_shuffle(seed):
    birds = explore.against_pca(*datasets.load_penguins(), datasets.PENGUIN_COLUMNS, 1, seed)
    wines = explore.against_pca(*datasets.load_wine(), datasets.WINE_COLUMNS, 1, seed)
    assert np.subtract(*percents(birds)[:2]) < 0 < np.subtract(*percents(wines)[:2])


def test_the_third_component_is_bill_length_against_size_and_parts_the_two_species(page):
    birds, species = datasets.load_penguins()
    pca = make_pipeline(StandardScaler(), PCA()).fit(birds)
    bill, *others = pca[1].components_[2]
    assert np.all(bill * np.array(others) < 0)
    adelie, chinstrap = (pca.transform(birds[species == s]) for s in ("Adelie", "Chinstrap"))
    gaps = abs(adelie.mean(axis=0) - chinstrap.mean(axis=0)) / adelie.std(axis=0)
    assert gaps.argmax() == 2 and page.percents("against_pca", k=3)[1] < 2


def test_a_search_on_noise_flatters_itself_and_a_nested_one_does_not(page):
    assert page.percents("lucky_columns") == pytest.approx([50, 50, 50], abs=4)
    assert page.percents("lucky_columns", d=100)[0] == pytest.approx(15, abs=2)
    assert page.percents("lucky_columns", d=100, k=1)[0] < 30
    assert all(46 < page.percents("lucky_columns", d=d)[1] < 55 for d in (10, 30, 100))


def test_the_pipeline_agrees_with_the_figure(page):
    assert 2.5 < float(re.search(r"honest error: (\S+)%", page.printed)[1]) < 6
    assert page.namespace["selection"].columns_.tolist() == [0, 2]


def test_the_filter_rescues_nearest_neighbor_until_noise_gets_lucky(page):
    none, some, most = (page.percents("your_filter", m=m) for m in (0, 30, 1000))
    assert none[0] == none[1] and some[0] < some[1] / 2 and some[0] + 5 < most[0] < most[1] - 10


def test_the_filter_figure_waits_for_a_function_and_gives_equal_scores_no_credit():
    def says(relevance):
        return explore.your_filter(relevance, trials=2).render().sentence

    assert "waiting" in says(None) and "waiting" in says(lambda X, y: X)
    assert "in 0 of 2" in says(lambda X, y: np.ones(X.shape[1]))


def test_the_figures_refuse_what_they_cannot_show():
    with pytest.raises(ValueError, match="room for 2 to 13"):
        explore.greedy_steps(len, ["a"] * 14)
    with pytest.raises(ValueError, match="share of mistakes"):
        explore.greedy_steps(len, ["a", "b"])
    with pytest.raises(ValueError, match="4 columns, but there are 2 names"):
        explore.against_pca(*datasets.load_penguins(), ["a", "b"])
    with pytest.raises(ValueError, match="not 4,039 in 2. Give it a sample"):
        explore.against_pca(*datasets.load_credit(), datasets.CREDIT_COLUMNS)


@pytest.mark.parametrize("seed", range(2))
class TestTheShortcutsEqualTheSlowWay:
    def test_neighbors_as_noise_joins(self, seed):
        X, _, queries, _ = experiments.buried_target(np.random.default_rng(seed), 30)
        found = experiments.nearest_by_noise(queries, X, [10, 30])
        for stop, m in enumerate(experiments.NOISE):
            gaps = np.subtract(queries[:, None, : m + 2], X[:, : m + 2], dtype=float)
            distances = (gaps**2).sum(axis=2)
            for N, nearest in zip([10, 30], found[:, stop], strict=True):
                least = distances[:, :N].min(axis=1)
                assert distances[np.arange(100), nearest] == pytest.approx(least, 1e-5, 1e-6)

    def testgreedy_searches_and_nested_validation(self, seed):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(15, 5)), rng.random(15) < 0.5
        forward = ForwardSelection(Nearest(), 2, cv=LeaveOneOut()).fit(X, y)
        backward = BackwardSelection(Nearest(), 2, cv=LeaveOneOut()).fit(X, y)
        assert (
            sorted(experiments.forward(experiments.gaps_to_others(X), y, 2)[0])
            == forward.subsets_[2]
        )
        assert experiments.backward(experiments.gaps_to_others(X), y, 2) == backward.subsets_[2]
        model = make_pipeline(forward, NearestNeighbor())
        guesses = cross_val_predict(model, X, y, cv=PredefinedSplit(np.arange(15) % 5))
        claimed, nested = experiments.claimed_and_nested(X, y, (3, 5), 2)
        assert claimed[1].tolist() == list(forward.errors_.values())
        assert nested[1, 1] == np.mean(guesses != y)

    def test_one_fold_of_selection_against_pca(self, seed):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(50, [1, 5, 20], (40, 3)), rng.integers(3, size=40)
        held = np.arange(40) >= 20
        mistakes, _ = experiments.one_fold(X, y, held)
        steps = ForwardSelection(NearestNeighbor(5), 2, cv=LeaveOneOut()), PCA(2)
        for step, wrong in zip(steps, mistakes[:, 1], strict=True):
            g = make_pipeline(StandardScaler(), step, NearestNeighbor(5)).fit(X[~held], y[~held])
            assert wrong.tolist() == (g.predict(X[held]) != y[held]).tolist()
