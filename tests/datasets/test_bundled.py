import gzip
import re

import numpy as np
import pytest
from sklearn.datasets import load_wine

from lfd_aides import datasets
from lfd_aides.datasets import _digits
from tests.support.course_digits import course_digits

ROWS = np.column_stack([[3, 7], np.random.default_rng(0).uniform(-1, 1, (2, 256)).round(3)])
TEXT = "".join(" ".join(map(str, row)) + " \n" for row in ROWS)


def test_the_bundled_data():
    X, y = datasets.load_digits()
    assert X.shape == (5000, 256) and (X.min(), X.max()) == (-1, 1)
    assert np.bincount(y).tolist() == [500] * 10
    assert datasets.load_credit()[0].shape == (4039, 9)
    assert datasets.load_penguins()[0].shape == (342, 4)
    for ours, theirs in zip(datasets.load_wine(), load_wine(return_X_y=True), strict=True):
        assert np.array_equal(ours, theirs)


def test_choosing_columns():
    assert np.array_equal(
        datasets.load_credit(["income", "age"])[0], datasets.load_credit()[0][:, [4, 2]]
    )
    with pytest.raises(ValueError, match="no column 'salary'. Choose from"):
        datasets.load_credit(["salary"])


def test_intensity_and_symmetry_by_hand():
    left_half = np.tile(np.repeat([1.0, -1.0], 8), 16)
    features = datasets.intensity_and_symmetry([left_half, -np.ones(256)])
    assert features.tolist() == [[0.5, -8], [0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
        "My digits\n\n" + TEXT,
        TEXT.replace(" \n", "\n").replace(" ", ","),
        TEXT.replace(" ", "\t"),
        TEXT.replace(" ", ";").replace(".", ","),
        TEXT.replace(".", ","),
        TEXT.replace(" \n", "\n").replace(" ", ", "),
        re.sub(r"\S+", r'"\g<0>"', TEXT),
    ],
    ids=["clean", "windows", "title", "commas", "tabs", "; and 0,5", "0,5", "lists", "quoted"],
)
def test_a_digits_file_as_people_save_it(tmp_path, text):
    (tmp_path / "plain").write_bytes(text.encode())
    (tmp_path / "packed.GZ").write_bytes(gzip.compress(text.encode()))
    for path in tmp_path.iterdir():
        X, y = datasets.load_digits(str(path))
        assert np.array_equal(X, ROWS[:, 1:]) and y.tolist() == [3, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no digits"),
        (TEXT.encode("utf-16"), "utf-8"),
        (f"{TEXT}1 2 3".encode(), "from 257 to 3 at row 3[.] Each"),
        (f"{TEXT}oops".encode(), "at row 3"),
        (f"1{TEXT}".encode(), "Row 1 of digits is not a digit"),
        (b"1 0 0", "Row 1 of digits is not a digit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_digits_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "digits").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        datasets.load_digits(tmp_path / "digits")


def test_a_digits_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_digits, "_LARGEST_FILE", 100)
    (tmp_path / "digits").write_text(TEXT, encoding="utf-8")
    with pytest.raises(ValueError, match="over the limit"):
        datasets.load_digits(tmp_path / "digits")


def test_the_courses_test_file():
    X, y = datasets.load_digits(course_digits("test"))
    assert X.shape == (2007, 256) and set(y) == set(range(10))
