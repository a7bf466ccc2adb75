"""The lecture keeps to its minutes and its words, and what its notes promise is so."""

import re
from itertools import pairwise

import numpy as np
import pytest

from lfd_aides import PCA
from lfd_aides.explore.lecture import QUESTIONS
from lfd_teach.refresh import read_source
from lfd_teach.site.cues import CUE
from lfd_teach.site.lessons import slide_type
from tests.support.notebooks import SOURCES, percents, run_cell, says

CELLS = read_source(SOURCES["lecture"]).cells
NOTES = [cell.source for cell in CELLS if slide_type(cell) == "notes"]
pytestmark = pytest.mark.xdist_group("lecture-claims")


def test_each_slide_has_notes_whose_minutes_fill_a_class_of_75_or_of_50():
    assert len(NOTES) == sum(slide_type(cell) == "slide" for cell in CELLS)
    timed = [re.match(r"\*\*(\d) min\.( Drop for 50\.)?\*\*", note) for note in NOTES]
    assert sum(int(found[1]) for found in timed) == 75
    assert sum(int(found[1]) for found in timed if not found[2]) == 50


def test_the_notes_announce_each_jump_before_its_slide_is_on_the_screen():
    kept = [n for n, note in enumerate(NOTES, 1) if "Drop for 50" not in note]
    for here, following in pairwise(kept):
        jumps = re.findall(r"go next to slide (\d+)", NOTES[here - 1])
        assert jumps == [str(following)] * (following > here + 1)
    listed = re.findall(r"\d+", NOTES[0].partition("leave out slides")[2])
    assert [int(n) for n in listed] == [*sorted({*range(1, kept[-1])} - {*kept}), kept[-1]]


def test_no_press_brings_many_words():
    for cell in CELLS:
        if cell.cell_type == "markdown" and slide_type(cell) not in ("notes", "skip"):
            prose = re.sub(
                r"\$\$.*?\$\$|^[#|].*|<!--.*?-->|\(\w+\.ipynb\)", "", cell.source, flags=re.M
            )
            assert len(re.findall(r"[A-Za-z']{2,}", prose)) <= 40, cell.source


@pytest.fixture(scope="module")
def figure():
    """Returns the figure of the cell that has those words, after a what-if's edit."""
    namespace = {}
    made = {cell.id: run_cell(cell.source, namespace) for cell in CELLS if "outputs" in cell}

    def figure(words, edited=None):
        cell = next(cell for cell in CELLS if cell.id in made and words in cell.source)
        if edited is None:
            return made[cell.id]
        return run_cell(cell.source.replace(words, edited), dict(namespace))

    figure.made, figure.names = made, namespace
    return figure


@pytest.mark.slow
def test_every_question_gives_its_verdict_and_every_cue_finds_its_figure(figure):
    above = []
    for cell in CELLS:
        above += filter(None, [figure.made.get(cell.id)])
        assert all(any(n.strip() in f.presets for f in above) for n in CUE.findall(cell.source))
    asked = [each for each in above if each.question]
    assert {each.question for each in asked} == set(QUESTIONS.values())
    for each in asked:
        now = [says(each), says(each, **each.values(each.settled_state))]
        advice = f"if the answer is still right, give it in questions.toml: shows = {now}"
        assert each.question.shows and each.question.is_about(now), advice


@pytest.mark.slow
def test_the_what_ifs_on_scaling_come_out_as_the_notes_say(figure):
    blocks = figure("np.sqrt(((X - x) ** 2).sum(axis=1))", "np.abs(X - x).sum(axis=1)")
    assert "approve" in says(blocks, unit=100) and "deny" in says(blocks, unit=125)
    clerks = figure("First clerk")
    assert all("deny" in says(clerks, inputs="normalized", unit=n) for n in (1, 100, 1000))
    assert "Weight decay: 0." in says(figure("lam=10", "lam=0"), unit=1000)
    cloud = figure('QUESTIONS["normalized"]')
    assert "the covariance 0.00" in says(cloud, stage=2, correlation=0)
    assert "0.616 from the mean" in says(cloud, stage=3, correlation=-0.9)
    normalized, whitened = percents(figure("def trial"), noise=0.01, d=8)
    assert whitened > 10 * normalized


@pytest.mark.slow
def test_the_other_what_ifs_and_numbers_come_out_as_the_notes_say(figure):
    signal = figure("    groups =", "    X[:, :10] += y[:, None]\n    groups =")
    assert int(re.search(r"(\d+) of 100 new", says(signal, d=5000))[1]) < 15

    def variances(shown, **values):
        return [float(n) for n in re.findall(r"(?:variance|has) (\d+\.\d+)", says(shown, **values))]

    rotation = figure("pca.rotation")
    wide, thin = variances(rotation, **rotation.values(rotation.settled_state))
    assert round(100 * thin / (wide + thin)) == 12
    (best,) = (
        s for s in figure("exams = ", "marks[:, 0] *= 10\nexams = ").controls[0].stops if s % 5
    )
    assert best < 10
    unsquared = figure("(X - X_hat) ** 2", "np.abs(X - X_hat)")
    assert len({says(unsquared, angle=angle).split()[-1] for angle in (0, 60)}) == 2
    raw = figure("birds = (birds - birds.mean(axis=0)) / birds.std(axis=0)", "")
    assert percents(raw, turn=0, tilt=0)[0] > 85 > percents(raw, turn=90, tilt=0)[0] * 4
    assert abs(raw.presets["PCA's view"]["tilt"]) > 75  # down the axis of the bill's depth

    drawn, cross = figure("draw_a_digit"), [[(2, 2), (8, 8)], [(2, 8), (8, 2)]]
    assert "names your drawing 4" in says(drawn, k=20)
    assert percents(drawn, k=20, strokes=cross)[0] > 1.5 * percents(drawn, k=20)[0]
    odd = figure("np.cos(1.5", "np.sin(1.5")
    errors = [
        float(re.search(r"E_out (?:= |is )([\d.]+\d)", says(odd, lam=n))[1]) for n in (0, 100)
    ]
    assert errors[1] > errors[0], says(odd, lam=100)
    hinted, plain = re.findall(r"(?:is|against) ([\d.]+\d)", says(odd, lam=100, N=40))
    assert float(hinted) > 10 * float(plain)
    hinted, plain = re.findall(r"(?:is|against) ([\d.]+\d)", says(odd, lam=100, N=15))
    assert float(hinted) < float(plain)


@pytest.mark.slow
def test_two_components_find_only_0_and_1_and_twenty_find_the_8s(figure):
    errors = [percents(figure("def vote_error"), digit=digit) for digit in range(10)]
    assert [n for n, (found, _, no) in enumerate(errors) if found < 0.8 * no] == [0, 1], errors
    digits, y = figure.names["digits"], np.where(figure.names["labels"] == 8, 1, -1)
    for seed in range(5):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), 2)
        Z = PCA(20).fit(digits[train]).transform(digits)
        assert 0.02 < figure.names["vote_error"](Z[train], y[train], Z[test], y[test]) < 0.04
