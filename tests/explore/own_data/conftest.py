import pytest

from lfd_aides.explore.own_data import Project, final


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(final, "opened", [])


@pytest.fixture
def project_of(tmp_path):
    def project(table, name="table.csv", **choices):
        table.to_csv(tmp_path / name, index=False)
        return Project(tmp_path / name, **choices)

    return project
