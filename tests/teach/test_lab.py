from lfd_teach import lab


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
