"""Small made-up tables, and what a step of notebook 10 shows of them."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from lfd_aides.explore.own_data import page

INCOME, AGE, TOWN, PAID = "cost $ in $US", "_âge <ans>", 'the "town\'s"', "<b>payé</b> $_$"


def customers(N=150, seed=0):
    """Age decides who pays. Income is noise in a far larger unit."""
    rng = np.random.default_rng(seed)
    age = rng.normal(40, 10, N).round(1)
    table = pd.DataFrame(
        {
            "id": np.arange(N),
            INCOME: rng.integers(20, 99, N) * 1000.0,
            AGE: age,
            TOWN: rng.choice(["Zürich", "<none>", "$a$"], N),
            "spent": (3 * age + rng.normal(0, 5, N)).round(2),
            PAID: np.where(age > 40, "_oui $1$", "<non>"),
        }
    )
    table.loc[[3, 17], INCOME] = np.nan
    table.loc[[5], TOWN] = np.nan
    return table


def visits(seed=0):
    """The notebook's twenty patients: only knowing which one it is helps."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(20), 15)
    age, illness = rng.uniform(40, 90, 20).round(1), rng.normal(30, 10, 20)
    score = illness[who] + rng.normal(0, 0.5, 300)
    names = [f"p{n}" for n in who]
    return pd.DataFrame({"who": names, "age": age[who], "pitch": rng.random(300), "score": score})


def outputs(step, *arguments):
    """What the step displays: a dict of formats for text, an Image, or a live Figure."""
    with patch.object(page, "display") as display:
        step(*arguments)
    return [call.args[0] for call in display.call_args_list]


def text(step, *arguments):
    """The step's tables and sentences. Nothing is drawn."""
    with patch("lfd_aides.explore.own_data.show_figure"):
        return "\n".join(output["text/plain"] for output in outputs(step, *arguments))
