import pytest

from lfd_aides.explore.own_data import final


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(final, "ledger", final.Ledger())
