"""Small made-up tables, and ways to drive the steps as a student would."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd

from lfd_aides.datasets.table.body import Report
from lfd_aides.explore.own_data.source import File, Source
from lfd_aides.explore.own_data.study import Study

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


def messy_csv(table):
    """As a European Excel saves it, with a title, money, an empty row and a stray word."""
    shown = table.astype(object)
    shown[INCOME] = [f"${v:,.0f}" if v == v else "?" for v in table[INCOME]]
    for name in AGE, "spent":
        shown[name] = [f" {v} ".replace(".", ",") for v in table[name]]
    shown.loc[9, AGE] = "forty"
    lines = shown.to_csv(sep=";", index=False, na_rep="NA").splitlines()
    lines = ["Our customers;;;;;", "", *lines[:31], ";;;;;", *lines[31:], ""]
    return "\r\n".join(lines).encode("utf-8-sig")


def study_of(table, name="made-up.csv", **choices):
    return Study(Source(File(Path(name)), {}, table, Report()), **choices)


def text(step):
    """All that a step shows as text, its figures' sentences included."""

    def walk(widget):
        if isinstance(value := getattr(widget, "value", None), str) and value.startswith("<"):
            yield "" if value.startswith("<style>") else value
        for child in getattr(widget, "children", ()):
            yield from walk(child)

    marked = re.sub("</?span>", "", " ".join(walk(step.box)))
    return html.unescape(re.sub("<[^>]*>", " ", marked))


def upload(step, name, content):
    """Send what the browser sends, in either version of ipywidgets."""
    about = {"name": name, "type": "text/csv", "size": len(content)}
    if step.upload.has_trait("_counter"):
        count = step.upload._counter + 1
        state = {"metadata": [about], "data": [memoryview(content)], "_counter": count}
    else:
        state = {"value": [about | {"content": memoryview(content), "last_modified": 0}]}
    step.upload.set_state(state)
