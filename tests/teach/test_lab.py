import json
from pathlib import Path

import pytest

from lfd_teach import lab
from lfd_teach.cli import main
from lfd_teach.files import digest
from tests.support.site import hosted


def test_copies_are_added_and_updated_but_never_over_an_edit(tmp_path, monkeypatch):
    shipped = [tmp_path / f"{name}.ipynb" for name in ("edited", "untouched", "deleted", "own")]
    monkeypatch.setattr(lab, "shipped_notebooks", lambda: shipped)
    folder = tmp_path / "my notebooks"
    folder.mkdir()
    (folder / "own.ipynb").write_bytes(b"here first")
    for notebook in shipped:
        notebook.write_bytes(b"old")
    assert lab.copy_notebooks(folder) == ["own.ipynb"]

    (folder / "edited.ipynb").write_bytes(b"my work")
    (folder / "deleted.ipynb").unlink()
    for notebook in shipped:
        notebook.write_bytes(b"new")
    assert lab.copy_notebooks(folder) == ["edited.ipynb", "own.ipynb"]
    now = [(folder / notebook.name).read_bytes() for notebook in shipped]
    assert now == [b"my work", b"new", b"new", b"here first"]


def publish(site, **files):
    (site / "notebooks").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (site / "notebooks" / name).write_bytes(content)
    listed = {name: digest(content) for name, content in files.items()}
    (site / "course.json").write_text(json.dumps({"files": listed}), encoding="utf-8")


def test_a_correction_replaces_an_untouched_copy_and_goes_beside_an_edited_one(tmp_path):
    site, folder = tmp_path / "site", tmp_path / "mine"

    def fetched(**files):
        publish(site, **files)
        lab.fetch_notebooks(folder, url)
        return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}

    with hosted(site) as url:
        fetched(a=b"1", b=b"1")
        (folder / "a").write_bytes(b"my work")
        assert fetched(a=b"1", b=b"1") == {"a": b"my work", "b": b"1"}
        assert fetched(a=b"2", b=b"2") == {"a": b"my work", "a (update 1)": b"2", "b": b"2"}
        (folder / "a (update 1)").write_bytes(b"more work")
        assert len(fetched(a=b"2", b=b"2")) == 3
        now = fetched(a=b"3", b=b"1")
        assert (now["a (update 1)"], now["a (update 2)"], now["b"]) == (b"more work", b"3", b"1")
        with pytest.raises(ValueError, match="not a file that a course may hold"):
            fetched(**{"../outside": b"x"})


def test_with_no_network_the_course_opens_as_it_is(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab.os, "environ", {})
    monkeypatch.setattr(lab.os, "execv", lambda *_: print("JupyterLab"))
    publish(tmp_path / "site", a=b"1")
    with hosted(tmp_path / "site") as url:
        lab.lab(tmp_path / "mine", [], url)
    lab.lab(tmp_path / "mine", [])
    assert capsys.readouterr().out.split("Opening what you have")[1].endswith("JupyterLab\n")
    assert [path.name for path in (tmp_path / "mine").glob("[!.]*")] == ["a"]
    with pytest.raises(OSError, match="Could not get a course"):
        lab.lab(tmp_path / "new", [], url)


def test_the_lecture_opens_presented_and_nbgrader_shows_only_in_a_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr(lab.os, "execv", lambda _, command: started.append(command))

    def settings(*words):
        monkeypatch.setattr(lab.os, "environ", {"JUPYTER_CONFIG_PATH": "theirs"})
        assert main([*words, str(tmp_path), "--", "--port=1"]) == 0
        return [Path(p).name for p in lab.os.environ["JUPYTER_CONFIG_PATH"].split(lab.os.pathsep)]

    assert settings("lecture") == ["outside_a_course", "jupyter", "theirs"]
    assert started[0][3:] == ["--LabApp.default_url=/lab/tree/lecture.ipynb?present", "--port=1"]
    assert (tmp_path / "lecture.ipynb").exists()
    (tmp_path / "nbgrader_config.py").touch()
    assert settings("lab") == ["jupyter", "theirs"] and started[1][3:] == ["--port=1"]
