"""Sliders in real JupyterLab, the kernel's memory, and the mathematics. See docs/performance.md.

python -m benchmarks [sliders] [drag] [memory] [mathematics] [--lessons 01 03]
"""

import argparse

from benchmarks import common, mathematics, memory, sliders
from tests.support.notebooks import LESSONS

PARTS = {
    "drag": lambda options: sliders.income_drag(),
    "sliders": lambda options: sliders.every_figure(options.lessons, options.steps),
    "memory": lambda options: memory.report(options.lessons),
    "mathematics": lambda options: mathematics.report(),
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--lessons", nargs="+", choices=LESSONS, default=LESSONS)
parser.add_argument("--steps", type=int, default=8)
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no part is called {unknown.pop()}")
common.machine("numpy", "matplotlib", "scikit-learn", "jupyterlab", "ipywidgets")
for part in options.parts or PARTS:
    PARTS[part](options)
