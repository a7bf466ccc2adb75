"""No rule about the wording of the options answers the predictions much better than chance."""

import re
from pathlib import Path

import numpy as np
import pytest

from lfd_aides import explore
from lfd_aides.figures import Question

FILES = sorted(Path(explore.__file__).parent.glob("*/questions.toml"))
LESSONS = {path.parent.name: list(Question.read(path).values()) for path in FILES}
GROUPS = {
    "all": sum(LESSONS.values(), []),
    "the lecture": sum((LESSONS[name] for name in ("scaling", "whitening", "pca", "snooping")), []),
}
DRAMATIC = (
    r"\b(all|every|never|always|far|much|most|only|worse|over|huge|vanish\w*|doubles?|\w+ times)\b"
)
DULL = r"\b(no|not|none|nothing|stays?|same|barely|hardly|unchanged|still|alike)\b"
HEDGED = r"\b(about|nearly|almost|roughly|some|little|slightly|may|often|usually)\b"


def words(option):
    return set(re.findall(r"\w+", option.lower()))


def gives_a_reason(option):
    return bool(re.search(r":|\b(because|since|so that)\b", option))


def count(pattern):
    return lambda option, _: len(re.findall(pattern, option, re.I))


def size(option, _):
    numbers = re.findall(r"\d+(?:\.\d+)?", option.replace(",", ""))
    return float(numbers[0]) if numbers else 0


# Each scores an option. A student might then pick the highest, the lowest or the middle one.
SCORES = {
    "length": lambda option, _: len(option),
    "letter": lambda option, q: [answer for answer, _ in q.answers].index(option),
    "drama": count(DRAMATIC),
    "dullness": count(DULL),
    "hedging": count(HEDGED),
    "number": size,
    "echo of the question": lambda option, q: len(words(option) & words(q.text)),
    "likeness to the others": lambda option, q: sum(
        len(words(option) & words(other)) for other, _ in q.answers if other != option
    ),
}
PICKS = {"highest": np.max, "lowest": np.min, "middle": lambda s: np.sort(s)[len(s) // 2]}


def gain_over_chance(score, pick, questions):
    """In questions answered, for a student who breaks ties at random."""
    gain = 0
    for question in questions:
        scores = np.array([score(answer, question) for answer, _ in question.answers])
        picked = scores == pick(scores)
        gain += picked["ABCD".index(question.right)] / picked.sum() - 1 / len(scores)
    return gain


def best_rules(questions):
    gains = {
        f"{how} {name}": gain_over_chance(score, pick, questions)
        for name, score in SCORES.items()
        for how, pick in PICKS.items()
    }
    return sorted(gains.items(), key=lambda rule: -rule[1])


@pytest.mark.parametrize("group", GROUPS)
def test_no_rule_gains_more_than_one_question_in_seven(group):
    assert best_rules(GROUPS[group])[0][1] <= len(GROUPS[group]) / 7, best_rules(GROUPS[group])[:3]


@pytest.mark.parametrize("lesson", LESSONS)
def test_in_one_lesson_no_rule_gains_more_than_a_question_or_two(lesson):
    assert best_rules(LESSONS[lesson])[0][1] < 1.7, best_rules(LESSONS[lesson])[:3]


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_options_are_alike_in_form_and_fit_the_screen(lesson):
    for question in LESSONS[lesson]:
        options, reasons = zip(*question.answers, strict=True)
        lengths = list(map(len, options))
        assert len(options) >= 3 and len(set(map(gives_a_reason, options))) == 1, options
        assert max(lengths) <= min(64, max(min(lengths) + 10, 1.3 * min(lengths))), options
        assert len(question.text) <= 200 and max(map(len, reasons)) <= 170, question.text
