import numpy as np

from lfd_aides.checks import penalties
from tests.support.checking import Cases, CheckContract


def errors(learn, signs):
    return np.array([np.mean(learn(r) != r) for r in signs])


def correlation(learn, signs):
    return np.mean([r * learn(r) for r in signs])


def bracket(H):
    return np.trace(H) - H.sum() / len(H)


def pair_by_pair(H, y):
    N = len(y)
    covariance = np.where(np.eye(N), y.var(), -y.var() / (N - 1))
    return 2 * np.sum(H * covariance) / N


class TestPenalties(CheckContract):
    module = penalties
    cases = {
        penalties.rademacher: Cases(
            right=[
                lambda learn, signs: 0.5 - errors(learn, signs).mean(),
                lambda learn, signs: correlation(learn, signs) / 2,
            ],
            wrong={
                "gave_e_in": lambda learn, signs: errors(learn, signs).mean(),
                "backwards": lambda learn, signs: errors(learn, signs).mean() - 0.5,
                "regression_factor": [correlation, lambda *given: 2 * correlation(*given)],
                "accuracy": lambda learn, signs: 1 - errors(learn, signs).mean(),
                "sum": lambda learn, signs: np.sum(0.5 - errors(learn, signs)),
                "one_draw": [
                    lambda learn, signs: 0.5 - errors(learn, signs)[0],
                    lambda learn, signs: 0.5 - errors(learn, signs)[-1],
                ],
                "shape": lambda learn, signs: 0.5 - errors(learn, signs),
                "nearly_right": lambda learn, signs: 0.5001 - errors(learn, signs).mean(),
                "wrong": lambda learn, signs: 0.5 - np.mean(learn(signs[0]) != signs),
            },
        ),
        penalties.permutation: Cases(
            right=[lambda H, y: 2 * y.var(ddof=1) * bracket(H) / len(y), pair_by_pair],
            wrong={
                "divided_by_n": lambda H, y: 2 * y.var() * bracket(H) / len(y),
                "sigma_for_variance": lambda H, y: 2 * y.std(ddof=1) * bracket(H) / len(y),
                "no_factor_2": lambda H, y: pair_by_pair(H, y) / 2,
                "no_variance": lambda H, y: 2 * bracket(H) / len(y),
                "trace_only": lambda H, y: 2 * y.var() * np.trace(H) / len(y),
                "assumed_constant": lambda H, y: 2 * y.var(ddof=1) * (np.trace(H) - 1) / len(y),
                "mean_of_h": lambda H, y: 2 * y.var(ddof=1) * (np.trace(H) - H.mean()) / len(y),
                "nearly_right": lambda H, y: 1.001 * pair_by_pair(H, y),
                "wrong": lambda H, y: 2 * np.mean(y**2) * bracket(H) / len(y),
            },
        ),
    }
