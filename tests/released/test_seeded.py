"""An upgrade in mid-term changes nobody's homework. seeded.json is what version 0.2.0 gave."""

import importlib
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from lfd_aides import datasets
from lfd_aides.checks import homework
from tests.support.notebooks import code_of, run, says

GOLDEN = json.loads(Path(__file__).with_name("seeded.json").read_bytes())
# Where the question about its figure puts the controls other than the main one.
SETTINGS = {"hw2": {"stage": 3}, "hw5": {"search": "backward"}, "hw7": {"N": 20}}
SETTINGS |= {"hw8": {"place": 2}, "hw9": {"draws": 5}}
# Today's masters ask something else of these data. A course keeps the master that it was made with.
NO_LONGER_ASKED = {"shares_lost", "winners_error"}


@pytest.mark.slow
@pytest.mark.parametrize("name", GOLDEN)
def test_each_student_keeps_their_data_their_answers_and_their_figures_readings(name):
    for student, then in GOLDEN[name].items():
        now = version(name, code_of(name), student)
        for part in "data", "answers":
            for key, numbers in then[part].items():
                if key not in NO_LONGER_ASKED:
                    assert now[part][key] == list(map(nearly, numbers)), (student, key)
        # A sentence may be reworded, but it must still give each number, at the same stops.
        assert list(now["readings"]) == list(then["readings"])
        for stop, numbers in then["readings"].items():
            lost = Counter(numbers.split()) - Counter(now["readings"][stop].split())
            assert not lost, (student, stop)


def test_each_student_keeps_their_order_of_the_digits():
    """The data of `shares_lost`, held to its answer: 100 digits, and the share that k = 2 loses."""
    for student, then in GOLDEN["hw3"].items():
        X, _ = homework.my_rows(student, *datasets.load_digits())
        variances = np.linalg.eigvalsh(np.cov(X[:100].T))
        assert variances[:-2].sum() / variances.sum() == nearly(then["answers"]["shares_lost"][2])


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
            for function in module.__all__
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
