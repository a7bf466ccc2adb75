import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lfd_aides._numerics.ridge import hat_factor


def hat(Z, lam=0.0):
    F = hat_factor(Z, lam)
    return F @ F.T


@settings(deadline=None, max_examples=60)
@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([0, 1e-3, 1, 50]), st.integers(0, 999))
def test_it_matches_the_definition_for_tall_and_wide_inputs(N, d, lam, seed):
    N = N if lam else N + d
    Z = np.random.default_rng(seed).normal(size=(N, d))
    Z.flags.writeable = False
    expected = Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(d), Z.T)
    np.testing.assert_allclose(hat(Z, lam), expected, atol=1e-8)
    assert hat_factor(Z, lam).shape == (N, min(N, d))


def test_least_squares_ignores_units_and_an_offset():
    Z = np.column_stack([np.ones(30), np.random.default_rng(0).normal(size=(30, 3))])
    np.testing.assert_allclose(hat(Z * [1, 1e-200, 1e200, 1e9]), hat(Z), atol=1e-12)
    np.testing.assert_allclose(hat(Z + [0, 1e8, 1e8, 1e8]), hat(Z), atol=1e-6)


@pytest.mark.parametrize(
    ("Z", "lam", "message"),
    [
        ([[1, 2, 3], [4, 5, 7]], 0, "2 rows are too few"),
        ([[1, 0], [2, 0], [3, 0]], 0, "column 1 of Z is zero"),
        ([[1, 2], [2, 4], [3, 6]], 0, "use lam > 0"),
        ([[1, 2], [2, 4], [3, 6]], 1e-60, "larger lam"),
        ([[1.0], [np.nan]], 0, "Z has a missing value"),
        *[([[1], [2]], lam, "Give a weight decay") for lam in (-1, np.nan, np.inf, "1", None, [1])],
    ],
)
def test_a_fit_with_no_answer_is_refused(Z, lam, message):
    with pytest.raises(ValueError, match=message):
        hat_factor(Z, lam)
