"""The notebook's five steps, driven through their widgets."""

import gc
import re
import weakref

import nbformat
import numpy as np
import pytest
from matplotlib.text import Text

from lfd_aides.explore.own_data import Project, drawing, final
from lfd_aides.explore.own_data.split import SPLITS, lock_away
from lfd_aides.figures import Figure
from lfd_aides.figures._canvas import Canvas
from lfd_teach.refresh import ROOT
from tests.support.tables import AGE, INCOME, PAID, TOWN, customers, messy_csv, text, upload


def run_all(project):
    steps = project.choose(), project.look(), project.compare(), project.test(), project.script()
    for step in steps:
        step.run()
    return steps


def figures(step):
    return [part for part in step.parts() if isinstance(part, Figure)]


def ends(figure):
    yield figure.state()
    for stop in 0, -1:
        yield figure.state({control.name: control.stops[stop] for control in figure.controls})


@pytest.fixture
def saved(tmp_path):
    def save(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return save


def test_run_all_on_the_penguins_bears_out_the_prose_and_leaves_the_test_set_closed(capsys):
    project = Project()
    _, look, compare, test, script = run_all(project)
    assert "With “body_mass_g” multiplied by 1, it supplies 100.0%" in text(look)
    result = compare.study.comparison
    assert result.gap("raw", "normalized").size > result.gap("raw", "normalized").noise
    gaps = [result.gap(method, "normalized") for method in result.losses]
    assert not any(gap.is_clear and gap.size < 0 for gap in gaps)
    assert "closed" in text(test) and test.button.disabled and "model" not in text(script)
    assert not final.ledger.results(test.study.source)

    project.test("whitened")
    assert "model.fit" in text(script)
    exec(script.study.script("whitened"), {})
    assert capsys.readouterr().out.strip().capitalize() in text(test)


@pytest.mark.parametrize("split, target", list(zip(SPLITS, ["spent", PAID, PAID], strict=True)))
def test_changing_the_test_rows_changes_nothing_before_step_4(saved, split, target):
    def seen(table):
        project = Project(saved(table), target=target, split=split)
        steps = run_all(project)
        pictures = [live.layer.value for step in steps for live in step._lives.values()]
        assert len(pictures) == 4
        before = [text(step) for step in steps], pictures
        return before, steps[3].study.open_test_set("normalized").error

    table = customers(80).assign(flat=1.0)
    _, test = lock_away(table, split, target)
    changed = table.copy()
    changed.loc[test, [AGE, INCOME, "flat"]] = np.random.default_rng(0).normal(1e4, 1e3, (16, 3))
    changed.loc[test[::2], [AGE, "id"]] = np.nan, 7
    changed.loc[test, TOWN] = "unheard of"
    if split != "stratified":  # there the targets decide the split
        changed.loc[test, target] = 0.5 if target == "spent" else "a new class"
        changed.loc[test[0], target] = np.nan
    before, score = seen(table)
    final.ledger = final.Ledger()
    after, changed_score = seen(changed)
    assert before == after
    assert score != changed_score


def test_a_change_leaves_no_stale_result_and_a_rerun_does_not_dodge_the_warning(saved):
    path = saved(customers(60))
    choose, look, compare, test, script = run_all(Project(path))
    test.method.value = "raw"
    test.button.click()
    assert "Test error" in text(test) and "honest" not in text(test) and "model" in text(script)

    choose.features.value = (AGE,)
    assert f"With “{AGE}”" in text(look) and "need two numeric features" in text(look)
    assert "not been compared" in text(compare) and not compare._lives
    assert "Test error" not in text(test) and "model" not in text(script)
    assert "A second look is not a test" in text(test)
    compare.button.click()
    assert "The lowest error" in text(compare)
    compare.menus["learner"].value = "ridge"
    assert "not been compared" in text(compare)
    choose.task.value = "regression"
    assert all("holds text" in text(step) for step in (choose, look, compare, test))

    table = weakref.ref(choose.study.source.table)
    again = Project(path)
    assert all("Run this cell again" in text(step) for step in (choose, look, test, script))
    gc.collect()
    assert table() is None
    assert "honest" not in text(again.test("raw"))
    assert "no longer honest" in text(again.test("PCA"))
    again.script().run()
    assert "optimistic" in text(again.script())


def test_a_file_is_uploaded_or_read_and_its_keywords_are_offered(saved):
    project = Project()
    choose, test = project.choose(), project.test("raw")
    choose.run()
    upload(choose, "mine.csv", messy_csv(customers()).decode("utf-8-sig").encode("cp1252"))
    assert "encoding='cp1252'" in text(choose)
    assert "No table is loaded" in text(test) and "Test error" not in text(test)
    choose.keywords["encoding"].value = "'cp1252'"
    assert "“forty” in row 13" in text(choose) and choose.target.value == PAID
    assert "closed" in text(test) and test.button.disabled
    assert 'load_table("mine.csv", encoding="cp1252")' in choose.study.script("raw")

    choose.path.value = "absent.csv"
    choose.read.click()
    assert "There is no file at" in text(choose)
    choose.path.value = f'"{saved(customers(40))}"'
    choose.read.click()
    assert "has 40 rows" in text(choose) and choose.keywords["encoding"].value == ""
    choose.keywords["header"].value = "None"
    assert choose.target.value == "column 6"


def test_a_mended_upload_keeps_the_choices_and_its_script_runs_in_a_cell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_bytes(b"my other work")
    table = customers().assign(shop=np.arange(150) % 15)
    table.loc[:3, "spent"] = -999
    project = Project()
    choose, *_, script = run_all(project)
    upload(choose, "mine.csv", table.to_csv(index=False).encode())
    choose.target.value, choose.group.value = "spent", "shop"
    choose.features.value = (AGE, TOWN)
    choose.keywords["missing"].value = "{'spent': −999}"
    upload(
        choose, "mine.csv", table[:-1].assign(new=np.arange(149) / 7).to_csv(index=False).encode()
    )
    assert "has 149 rows" in text(choose) and not choose.upload.value
    assert (choose.target.value, choose.group.value) == ("spent", "shop")
    assert choose.features.value == (AGE, TOWN) and choose.study.source.table.spent.hasnans

    project.test("normalized")
    exec(script.study.script("normalized"), ran := {})
    assert ran["error"] == pytest.approx(script.study.score.error)
    assert "mine (2).csv" in text(script) and len(list(tmp_path.iterdir())) == 2
    assert (tmp_path / "mine.csv").read_bytes() == b"my other work"


def test_figures_show_names_as_typed_and_fit_their_sheet(saved):
    wide = np.random.default_rng(0).normal(size=(60, 14))
    table = customers(60).assign(
        **{f"a rather long name for column {n}": wide[:, n] for n in range(14)}
    )
    project = Project(saved(table), target=PAID)
    project.compare().run()
    drawn = set()
    for figure in figures(project.look()) + figures(project.compare()):
        canvas = Canvas(figure)
        assert len({canvas.render(state).image.tobytes() for state in ends(figure)}) > 1
        for label in canvas.sheet.findobj(Text):
            if label.get_visible() and label.get_text():
                drawn.add(label.get_text().strip())
                assert not label.get_parse_math() or "$" not in label.get_text()
                assert canvas.sheet.bbox.padded(1).contains(*label.get_window_extent().p0), label
    assert {INCOME, AGE, "_oui $1$", "<non>"} <= drawn


def test_the_unit_slider_works_on_any_column(saved):
    look = Project(saved(customers(60)), features=[AGE, TOWN]).look()
    look.run()
    for name in look.column.options:
        look.column.value = name
        figure = figures(look)[0]
        canvas = Canvas(figure)
        for factor, share in (1e-6, r"0\.0%"), (1e6, r"(99\.9|100\.0)%"):
            with canvas.drawn(figure.state({"factor": factor})) as (sentence, _):
                assert f"“{name}”" in sentence and re.search(f"supplies {share}", sentence)


def test_long_work_moves_a_progress_bar_and_a_crash_is_shown(saved, monkeypatch):
    compare, shares = Project(saved(customers(40))).compare(), []
    compare._bar.observe(lambda change: shares.append(change.new), "value")
    monkeypatch.setattr(drawing, "contest", lambda comparison: 1 / 0)
    compare.run()
    assert len(shares) > 30 and shares == sorted(shares)
    assert "ZeroDivisionError" in text(compare)


def test_the_committed_notebook_shows_four_pictures_and_no_test_score():
    cells = nbformat.read(ROOT / "notebooks" / "10_your_own_data.ipynb", 4).cells
    outputs = [output.data for cell in cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in outputs) == 4
    assert "The test set is closed" in str(outputs) and "Test error" not in str(outputs)
