import pytest

from lfd_aides._own import final


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(final, "ledger", final.Ledger())
