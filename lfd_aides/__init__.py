"""The mathematics, data and figures behind the Learning Aides notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lfd_aides import datasets
    from lfd_aides.neighbors import NearestNeighbor
    from lfd_aides.pca import PCA
    from lfd_aides.preprocessing import Center, Normalize, Whiten

__all__ = ["PCA", "Center", "NearestNeighbor", "Normalize", "Whiten", "datasets"]

# Imported on first use, because scikit-learn takes a second that the command line need not wait.
_MODULE_OF = {
    "Center": "preprocessing",
    "Normalize": "preprocessing",
    "Whiten": "preprocessing",
    "PCA": "pca",
    "NearestNeighbor": "neighbors",
}


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(f"lfd_aides.{_MODULE_OF[name]}"), name)
    if name in ("datasets", "selection", "nonlinear", "hints", "cleaning", "penalties"):
        return import_module(f"lfd_aides.{name}")
    raise AttributeError(f"module 'lfd_aides' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
