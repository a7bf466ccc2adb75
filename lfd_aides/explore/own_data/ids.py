"""Tells a number that names an example from one that measures it."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

_WHO = (
    "subject|subj|patient|participant|person|individual|student|customer|client|user|account|"
    "member|employee|household|speaker|writer|animal"
)
_ID_NAME = re.compile(rf"(.* )?(id|uid|key)|id .*|({_WHO})(id| no| nr| number| code)?")
_HINT_OF_AN_ID = re.compile(r"(.* )?(index|code|no|nr|num|number|serial|ref|record|case|sample)")
_MEASUREMENT = re.compile(
    r"price|cost|income|salary|wage|pay|amount|value|sales|revenue|profit|budget|balance|total|"
    r"pop|area|weight|wgt|mass|count|volume|size|length|distance|mile|views|gdp|rate|number of"
)


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(words_of(name)))


def is_id(name: str, known: pd.Series, distinct: int, training: pd.DataFrame) -> bool:
    if distinct < 8 or not ((known.head(50) % 1 == 0).all() and (known % 1 == 0).all()):
        return False
    if is_named_as_id(name):
        return True
    if distinct < 0.8 * len(known):
        return False
    span, repeats = float(known.max()) - float(known.min()) + 1, len(known) - distinct
    # A measurement that is crowded into so few values would repeat far more often.
    by_chance = len(known) + span * np.expm1(-len(known) / span)
    if span <= 2 * len(known) and repeats <= by_chance / 4 - 1:
        return True
    if _MEASUREMENT.search(words_of(name)) or known.min() < 0 or (known % 10 == 0).mean() > 0.3:
        return False
    if known.median() < 10_000:
        return False
    return bool(_HINT_OF_AN_ID.fullmatch(words_of(name))) or _is_unrelated(name, training.tail(500))


def _is_unrelated(name: str, rows: pd.DataFrame) -> bool:
    """A measurement nearly always rises or falls with some other column. An id does not."""
    others = rows.drop(columns=name)
    usable = [n for n in others if is_numeric_dtype(others[n]) or others[n].nunique() <= 10]
    if not usable:
        return False
    with np.errstate(all="ignore"):
        r = pd.get_dummies(others[usable], dummy_na=True).rank().corrwith(rows[name].rank())
    return not (r.abs() > max(0.2, 3 / np.sqrt(len(rows)))).any()
