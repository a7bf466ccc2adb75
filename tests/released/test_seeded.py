"""An upgrade in mid-term changes nobody's homework. seeded.json has each number as released."""

import importlib
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.support.checking import public_names
from tests.support.notebooks import code_of, run, says

GOLDEN = json.loads(Path(__file__).with_name("seeded.json").read_bytes())
# Where the question about its figure puts the controls other than the main one.
SETTINGS = {"hw2": {"stage": 3, "sigma_2": 1.5}, "hw5": {"search": "backward"}, "hw7": {"N": 20}}
SETTINGS |= {"hw8": {"place": 2}, "hw9": {"draws": 5}}
# Today's masters ask something else of these data. A course keeps the master that it was made with.
# So these are 0.2.0's solutions, which run after today's cells.
ASKED_THEN = {
    "hw3": """shares_lost = None
shares_lost, pcas = np.zeros((2, 4)), [PCA(k).fit(digits[:100]) for k in (2, 10, 25, 50)]
for row, rows in enumerate([digits[:100], digits[-1000:]]):
    for column, pca in enumerate(pcas):
        lost = np.sum((rows - pca.inverse_transform(pca.transform(rows))) ** 2)
        shares_lost[row, column] = lost / np.sum((rows - digits[:100].mean(axis=0)) ** 2)
homework.check_numbers(shares_lost, STUDENT_ID, (2, 4), shares=True).require()""",
    "hw4": """winners_error = None
public_mistakes = contest[:, :50].sum(axis=1)
for entries in reversed(peeking(contest, trials=1).controls[0].stops):
    if public_mistakes[:entries].min() <= 15:
        winners_error = contest[public_mistakes[:entries].argmin(), 200:].sum() / 10
hw4.check_winners_error(winners_error, STUDENT_ID).require()""",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GOLDEN)
def test_each_student_keeps_their_data_their_answers_and_their_figures_readings(name):
    for student, then in GOLDEN[name].items():
        now = version(name, (*code_of(name), (ASKED_THEN.get(name, ""), "")), student)
        for part in "data", "answers":
            assert now[part].keys() == then[part].keys(), "pin each new question in seeded.json"
            for key, numbers in then[part].items():
                assert now[part][key] == list(map(nearly, numbers)), (student, key)
        # A sentence may be reworded, but it must still give each number, at the same stops.
        assert list(now["readings"]) == list(then["readings"])
        for stop, numbers in then["readings"].items():
            lost = Counter(numbers.split()) - Counter(now["readings"][stop].split())
            assert not lost, (student, stop)


def nearly(entry):
    return entry if isinstance(entry, str) else pytest.approx(entry, rel=1e-9, abs=1e-9)


def version(name, code, student):
    """Runs the master, hidden tests included, with the student's id typed in."""
    master = run(((f"STUDENT_ID = {student!r}", ""), *code[1:]))
    module = importlib.import_module(f"lfd_aides.checks.{name}")
    asked = [found[1] for source, _ in code if (found := re.match(r"(\w+) = None", source))]
    (figure,) = master.figures.values()
    setting = SETTINGS.get(name, {})
    dragged = next(control for control in figure.controls if control.name not in setting)
    return {
        "data": {
            function: plain(getattr(module, function)(student))
            for function in public_names(module)
            if function.startswith("my_")
        },
        "answers": {re.sub(r"\w+_bugs", "bugs", a): plain(master.namespace[a]) for a in asked},
        "readings": {
            text: " ".join(numbers_in(says(figure, **setting, **{dragged.name: stop})))
            for stop, text in zip(dragged.stops, dragged.texts, strict=True)
        },
    }


def numbers_in(sentence):
    """What a student could copy: the numbers, the letters of assays, and the bank's verdict."""
    return re.findall(r"[−+-]?\d(?:[\d,.]*\d)?|(?<=assay )[A-J]|approve|deny", sentence)


def plain(value):
    """A flat list. A large array is stood for by its shape and some random sums of its entries."""
    if callable(value):  # an error for each subset of columns
        return [value(range(start, stop)) for stop in range(1, 11) for start in range(stop)]
    if isinstance(value, dict):
        return plain(list(value.items()))
    if isinstance(value, tuple | list):
        return [entry for part in value for entry in plain(part)]
    entries = np.ravel(value)
    if entries.size > 12:
        entries = np.array([np.cos(n * np.arange(entries.size)) @ entries for n in range(6)])
    return [*np.shape(value), *entries.tolist()]
