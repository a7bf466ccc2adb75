"""What each module of checks is held to. A test class inherits it and lists its cases."""

import ast
import inspect
from dataclasses import dataclass, field

import numpy as np
import pytest

from lfd_aides.checks import seeding


@dataclass
class Cases:
    """Answers to one check. `wrong` maps each kind of mistake to one answer or a list."""

    right: list
    wrong: dict
    extra: tuple = field(default=())  # what the check takes after the answer, such as an id
    subtle: list = field(default_factory=list)  # wrong answers that the hidden tests must catch


class CheckContract:
    module = None
    cases = {}
    seeds = range(8)
    tested_apart = set()  # mistakes that no check names, but a wrapper around the answer does

    def every(self):
        return self.cases.items()

    def test_every_check_has_two_right_answers_and_each_named_mistake_a_case(self):
        checks = {getattr(self.module, name) for name in public_names(self.module)}
        assert {check for check in checks if hasattr(check, "__wrapped__")} == set(self.cases)
        assert all(len(cases.right) >= 2 and cases.wrong for _, cases in self.every())
        tested = {kind for _, cases in self.every() for kind in cases.wrong}
        assert named_mistakes(self.module) <= tested | self.tested_apart
        for check, cases in self.cases.items():
            assert named_mistakes(check.__wrapped__) <= cases.wrong.keys(), check.__name__

    def test_verdicts_hold_for_any_seed(self, monkeypatch, pytestconfig):
        for seed in self.seeds if pytestconfig.option.all else self.seeds[:2]:
            monkeypatch.setattr(seeding, "seed", seed)
            for check, cases in self.every():
                for kind, answers in ({"passed": cases.right} | cases.wrong).items():
                    for n, answer in enumerate(answers if isinstance(answers, list) else [answers]):
                        feedback = check(answer, *cases.extra)
                        assert feedback.kind == kind, (check.__name__, kind, n, seed, feedback)

    @pytest.mark.slow
    def test_a_right_answer_passes_on_thousands_of_seeds(self, monkeypatch, pytestconfig):
        for check, cases in self.every():
            for seed in range(pytestconfig.option.seeds if callable(cases.right[0]) else 1):
                monkeypatch.setattr(seeding, "seed", seed)
                feedback = check(cases.right[seed % len(cases.right)], *cases.extra)
                assert feedback, (check.__name__, seed, feedback)

    def test_blank_broken_constant_and_memorized_answers_fail(self, monkeypatch):
        for check, cases in self.every():
            monkeypatch.setattr(seeding, "seed", 0)
            assert check(None, *cases.extra).kind == "not_attempted"
            for junk in "text", np.zeros((2, 3, 4)):
                assert not check(junk, *cases.extra)
            if not callable(cases.right[0]):
                continue
            assert check(blank, *cases.extra).kind == "not_attempted"
            assert check(lambda *_: None, *cases.extra).kind == "no_return"
            assert check(lambda *_: 1 / 0, *cases.extra).kind == "error"
            for junk in "text", np.zeros((2, 3, 4, 5)), 0, [], (np.ones(3), np.ones(5)):
                assert not check(lambda *_, junk=junk: junk, *cases.extra)

            outputs = recorded(check, cases)
            assert not check(lambda *_, outputs=outputs: outputs[0], *cases.extra)
            monkeypatch.setattr(seeding, "seed", 1)
            replay = iter(outputs * 9)
            assert not check(lambda *_, replay=replay: next(replay), *cases.extra), check.__name__


def public_names(module):
    """Its `__all__`, or for a module of checks, what it defines without a leading underscore."""
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    return getattr(module, "__all__", [name for name in own if not name.startswith("_")])


def blank(*_):
    raise NotImplementedError


def recorded(check, cases):
    """Everything that a right answer returns during one passing check."""
    outputs = []

    def recording(*arguments):
        outputs.append(cases.right[0](*arguments))
        return outputs[-1]

    assert check(recording, *cases.extra)
    return outputs


def named_mistakes(code):
    return {
        node.args[0].value
        for node in ast.walk(ast.parse(inspect.getsource(code)))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "Mistake"
        and isinstance(node.args[0], ast.Constant)
    }
