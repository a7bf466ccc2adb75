import gc
import os
import re

# Tests run side by side, and the arrays are small: more threads would only fight each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # matplotlib makes so many objects that the collector never rests

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="add the tests marked slow")
    parser.addoption("--seeds", type=int, default=2000, help="for each check, with --all")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.suffix == ".ipynb":  # a notebook's cells share one kernel
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        # nbval runs every lesson. To run one again, and try all of its settings, is slow.
        groups = "".join(mark.args[0] for mark in item.iter_markers("xdist_group"))
        if "assignments/" in item.nodeid or re.fullmatch("lesson0[2-9]", groups):
            item.add_marker(pytest.mark.slow)
    if not config.getoption("--all"):
        left_out = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]
