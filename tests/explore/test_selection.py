import re
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.spatial import KDTree
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from lfd_aides import NearestNeighbor, datasets
from lfd_aides.explore import selection as explore
from lfd_aides.selection import BackwardSelection, ForwardSelection, greedy_search
from tests.support.notebooks import canvas, lesson, percents, says, with_lesson

pytestmark = with_lesson("05")


@pytest.fixture(scope="module")
def page():
    return lesson("05")


@pytest.fixture(scope="module")
def experiments(page):
    return SimpleNamespace(**page.namespace)


class Nearest:
    """1-NN by brute force."""

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return self.y[np.linalg.norm(X[:, None] - self.X, axis=2).argmin(axis=1)]


def test_noise_takes_nearest_neighbor_to_chance(page):
    assert page.percents("noise_columns", m=2)[0] > 2 * page.percents("noise_columns")[0]
    clean, one, ten, thousand = (page.percents("noise_columns", m=m)[0] for m in (0, 1, 10, 1000))
    assert 4 < clean < 5.5 and 1.6 < one / clean < 2.4 and 23 < ten < 29 and 46 < thousand < 51
    assert ten > 25 and page.percents("noise_columns", m=2)[0] == pytest.approx(13, abs=0.5)
    few, many = (page.percents("noise_columns", m=m, N=N)[0] for m, N in [(0, 25), (10, 400)])
    assert few < many / 2


@pytest.mark.slow
def test_faint_copies_hurt_and_then_hurt_less(page):
    figure, _ = page.answer_to("**Change the experiment.**")
    errors = [percents(figure, m=m)[0] for m in figure.controls[0].stops]
    assert max(errors) > 25 and errors[-1] == pytest.approx(15, abs=1.5)
    assert errors[0] == min(errors)


@pytest.mark.slow
def test_the_conclusions_hold_on_other_seeds_in_the_mean_and_the_median(experiments):
    rng = np.random.default_rng(1)

    def both(trial, *settings):
        results = [[trial(*setting) for setting in settings] for _ in range(200)]
        return np.mean(results, axis=0), np.median(results, axis=0)

    for errors in both(lambda m: experiments.buried(rng, m, 100)[3], [0], [1], [10]):
        assert errors == pytest.approx([0.045, 0.09, 0.26], abs=0.015)
    for (errors,) in both(lambda: experiments.search_on_noise(rng, 100, 4), []):
        assert errors == pytest.approx([0.15, 0.5], abs=0.025)
    found = [[max(pair) == 1 for pair in experiments.staircase(rng, 4)[2:]] for _ in range(300)]
    assert np.mean(found, axis=0) == pytest.approx([0.5, 1], abs=0.06)
    found = [[max(pair) == 1 for pair in experiments.staircase(rng, 20)[2:]] for _ in range(300)]
    forward, backward = np.mean(found, axis=0)
    assert forward == pytest.approx(2 / 20, abs=0.06) and 0.75 < backward < 0.85


def at_other_seeds(experiments, X, y, seeds, *sizes):
    """The figure's three errors, by [k, error, seed]."""
    given = X, y, list(map(str, range(X.shape[1]))), experiments.select_or_rotate
    figures = (explore.against_pca(*given, seed=seed) for seed in range(1, seeds + 1))
    return np.moveaxis([[percents(figure, k=k) for k in sizes] for figure in figures], 0, -1)


@pytest.mark.slow
def test_selection_wins_on_penguins_on_other_seeds(experiments):
    ((selected, rotated, _),) = at_other_seeds(experiments, *datasets.load_penguins(), 4, 2)
    assert np.all(selected < rotated / 2) and len(set(rotated)) > 1


@pytest.mark.slow
def test_on_ten_seeds_pca_wins_on_wine_and_eight_columns_only_equal_thirteen(experiments):
    two, eight, everything = at_other_seeds(experiments, *datasets.load_wine(), 10, 2, 8, 13)
    assert np.all(two[1] < 7) and 7 < two[0].mean() < 13
    assert np.all(two[1] < two[0]) and two[1].mean() < 2 / 3 * two[0].mean()
    means = np.mean([eight[0], everything[0], eight[2]], axis=1)
    assert means == pytest.approx([4, 4, 2], abs=0.4)


def test_the_printed_correlations_match_the_formula(page):
    rows = np.array(re.findall(r"measured (\S+), formula (\S+)", page.printed), dtype=float)
    assert rows[:, 1].tolist() == [1, 0.41, 0.14]
    assert rows[:, 0] == pytest.approx(rows[:, 1], abs=0.04)


def test_the_story_of_the_wine_columns(page):
    E_cv, wines, names = page.namespace["E_cv"], page.namespace["wines"], datasets.WINE_COLUMNS
    flavanoids, phenols, magnesium = map(names.index, ["flavanoids", "total_phenols", "magnesium"])
    ranking = sorted(range(13), key=lambda i: E_cv([i]))
    assert ranking[0] == flavanoids and ranking.index(phenols) < 6 and magnesium in ranking[-4:]
    assert E_cv([flavanoids, phenols]) == E_cv([flavanoids]) and round(E_cv([phenols]), 2) == 0.35
    assert round(np.corrcoef(wines.T)[flavanoids, phenols], 2) == 0.86
    assert round(page.percents("greedy_steps")[0]) == 24
    assert 6 < page.percents("greedy_steps", k=2)[0] < 7
    assert page.says("greedy_steps", k=2).endswith(": flavanoids, color intensity.")
    assert [round(100 * E_cv([flavanoids, i])) for i in (magnesium, phenols)] == [15, 24]
    assert "adds magnesium, the first of 2 that tie" in page.says("greedy_steps", k=3)
    assert E_cv([flavanoids, 9, magnesium]) == E_cv([flavanoids, 9, names.index("proline")])
    closest = np.argsort(-abs(np.corrcoef(wines.T)[flavanoids]))[1:3]
    assert closest.tolist() == [phenols, 11] and ranking.index(11) < 6
    later = [step.error for step in greedy_search(E_cv, 13, True)][2:]
    assert max(-np.diff(later)) * 178 < 3
    assert page.says("greedy_steps", k=2, search="backward").endswith(": alcohol, flavanoids.")
    assert sorted(page.namespace["forward"](E_cv, 13, 2)) == [flavanoids, 9]
    assert page.namespace["backward"](E_cv, 13, 2) == [0, flavanoids]
    assert page.percents("greedy_steps", k=2, search="backward") == [7.9]
    assert min(combinations(range(13), 2), key=E_cv) == (flavanoids, 9)
    assert min(later) < later[-1]


def test_the_plane_of_selection_shows_the_pair_that_forward_selection_found(page):
    figure = page.figures["against_pca_again"]
    with canvas(figure).drawn(figure.state()) as (_, artists):
        texts = [artist.get_text() for artist in artists if isinstance(artist, Text)]
    assert "flavanoids across, color intensity up" in texts


@pytest.mark.slow
def test_the_pages_score_normalizes_without_the_wine_that_is_left_out(page):
    X, y = page.namespace["wines"][:, [0, 6, 9]], page.namespace["cultivar"]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    guesses = cross_val_predict(model, X, y, cv=LeaveOneOut())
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
    assert forward < 20 and 75 < backward < 85


def test_selection_wins_on_penguins_and_pca_on_wine(page):
    assert page.percents("against_pca", k=2)[:2] == pytest.approx([4, 12], abs=0.6)
    assert page.percents("against_pca_again", k=2)[:2] == pytest.approx([10, 4.5], abs=0.45)
    for figure, d in ("against_pca", 4), ("against_pca_again", 13):
        selected, rotated, _ = page.percents(figure, k=d)
        assert selected == rotated
    assert page.percents("against_pca_again", k=8)[2] == pytest.approx(2, abs=0.3)


def test_the_plane_of_the_cultivars_means_is_nearly_that_of_pca(page):
    wines, cultivar = datasets.load_wine()
    Z = StandardScaler().fit_transform(wines)
    pca, means = PCA(2).fit(Z), np.array([Z[cultivar == c].mean(axis=0) for c in cultivar])
    between = means.var(axis=0).sum()
    assert f"only {pca.explained_variance_ratio_.sum():.0%} of the variance" in page.text
    assert f"Of the total variance, {between / 13:.0%} comes from gaps" in page.text
    assert pca.transform(means).var(axis=0).sum() > 0.95 * between


def test_the_third_component_is_bill_length_against_size_and_parts_the_two_species(page):
    birds, species = datasets.load_penguins()
    pca = make_pipeline(StandardScaler(), PCA()).fit(birds)
    bill, *others = pca[1].components_[2]
    assert round(pca[1].explained_variance_ratio_[:2].sum(), 2) == 0.88
    assert np.all(bill * np.array(others) < 0)
    adelie, chinstrap = (pca.transform(birds[species == s]) for s in ("Adelie", "Chinstrap"))
    gaps = abs(adelie.mean(axis=0) - chinstrap.mean(axis=0)) / adelie.std(axis=0)
    assert gaps.argmax() == 2 and page.percents("against_pca", k=3)[1] < 2


def test_a_search_on_noise_flatters_itself_and_a_nested_one_does_not(page):
    assert page.percents("lucky_columns") == pytest.approx([50, 50, 50], abs=4)
    assert page.percents("lucky_columns", d=100)[0] == pytest.approx(15, abs=2)
    assert page.percents("lucky_columns", d=100, k=1)[0] < 30
    assert all(46 < page.percents("lucky_columns", d=d)[1] < 55 for d in (10, 20, 100))


def test_the_pipeline_agrees_with_the_figure(page):
    assert 2.5 < float(re.search(r"honest error: (\S+)%", page.printed)[1]) < 6
    assert page.namespace["selection"].columns_.tolist() == [0, 2]


def test_the_filter_rescues_nearest_neighbor_until_noise_gets_lucky(page):
    none, some, most = (page.percents("your_filter", m=m) for m in (0, 30, 1000))
    assert none[0] == none[1] and some[0] < some[1] / 2 and some[0] + 5 < most[0] < most[1] - 10


def test_the_filter_figure_waits_for_a_function_and_gives_equal_scores_no_credit():
    for unsolved in None, lambda X, y: X:
        assert "waiting" in explore.your_filter(unsolved).render().sentence
    assert "in 0 of 20" in says(explore.your_filter(lambda X, y: np.ones(X.shape[1])))


def test_the_filter_figure_returns_to_the_first_problem(page, experiments):
    errors = [experiments.buried(np.random.default_rng([0, n]), 30, 40)[3] for n in range(20)]
    assert page.percents("your_filter", m=30)[1] == pytest.approx(100 * np.mean(errors), abs=0.06)


@pytest.mark.parametrize("seed", range(2))
class TestTheExperimentsEqualTheSlowWay:
    def test_the_neighbors_among_noise(self, experiments, seed):
        X, _, nearest, _ = experiments.buried(np.random.default_rng(seed), 20, 30)
        assert np.array_equal(nearest, KDTree(X[:30]).query(X[30:])[1])

    def test_both_searches(self, experiments, seed):
        X, y, *pairs = experiments.staircase(np.random.default_rng(seed), 3)
        backward = BackwardSelection(Nearest(), 2, cv=LeaveOneOut()).fit(X, y)
        assert sorted(pairs[1]) == backward.subsets_[2]
        forward = ForwardSelection(Nearest(), 2, cv=LeaveOneOut()).fit(X, y)
        kept, error = experiments.quick_forward(X, y, 2)
        assert (sorted(kept), error) == (forward.subsets_[2], forward.errors_[2])

    def test_nested_validation(self, experiments, seed):
        rng = np.random.default_rng(seed)
        y, X = rng.choice([-1, 1], 30), rng.normal(size=(4, 30)).T
        model = make_pipeline(ForwardSelection(Nearest(), 2, cv=LeaveOneOut()), NearestNeighbor())
        guesses = cross_val_predict(model, X, y, cv=PredefinedSplit(np.arange(30) % 5))
        _, inside = experiments.search_on_noise(np.random.default_rng(seed), 4, 2)
        assert inside == pytest.approx(np.mean(guesses != y))

    def test_one_fold_of_selection_against_pca(self, experiments, seed):
        rng = np.random.default_rng(seed)
        (X, new), y = rng.normal(50, [1, 5, 20], (2, 30, 3)), rng.integers(3, size=30)
        *guesses, own_scores = experiments.select_or_rotate(X, y, new)
        learner = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
        assert guesses[0][2].tolist() == guesses[1][2].tolist()
        pair = experiments.forward(experiments.leave_one_out(X, y), 3, 2)
        left_out = cross_val_predict(learner, X[:, pair], y, cv=LeaveOneOut())
        assert own_scores[1] == np.mean(left_out != y)
        steps = FunctionTransformer(lambda Z: Z[:, pair]), PCA(2)
        for step, ours in zip(steps, guesses, strict=True):
            g = make_pipeline(StandardScaler(), step, NearestNeighbor(5)).fit(X, y)
            assert np.array_equal(ours[1], g.predict(new))
