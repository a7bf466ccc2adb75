"""The bundled data, and readers for your own. Nothing here uses the network.

CREDITS.md says where each data set comes from.
"""

from lfd_aides.datasets._bundled import (
    CREDIT_COLUMNS,
    PENGUIN_COLUMNS,
    WINE_COLUMNS,
    load_credit,
    load_penguins,
    load_wine,
)
from lfd_aides.datasets._digits import intensity_and_symmetry, load_digits
from lfd_aides.datasets.table import load_table

__all__ = [
    "CREDIT_COLUMNS",
    "PENGUIN_COLUMNS",
    "WINE_COLUMNS",
    "intensity_and_symmetry",
    "load_credit",
    "load_digits",
    "load_penguins",
    "load_table",
    "load_wine",
]
