"""Curves that come to lie on each other, where names beside them would too."""

from typing import Any

from lfd_aides.figures import Panel, look


class Listed(look.Curves):
    """Curves that are named in their panel's legend."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, named=False, **options)

    def panel(self, *arguments: Any, **options: Any) -> Panel:
        keys = [look.key(name, color, line=line) for name, (color, line) in self._styles.items()]
        return super().panel(*arguments, legend=keys, **options)
