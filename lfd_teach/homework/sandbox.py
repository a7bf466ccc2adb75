"""A kernel's own folders, and on Linux its confinement to them, by Landlock.

Run as a program, with its folder and the course's, this confines itself and becomes the kernel.
"""

import os
import re
import runpy
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import lfd_aides

WORK = Path("parent", "work")  # so that even `..` is the student's own
_SYSTEM = "/bin", "/etc", "/lib", "/lib64", "/nix", "/proc", "/sys", "/usr", "/dev/urandom"
# What Python needs. Any other variable may hold a token, which an error could carry into feedback.
_INHERITED = re.compile(
    r"PATH|PYTHON\w+|(DY)?LD_\w+|LANG|LC_\w+|TZ|CONDA_PREFIX|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT"
)


def can_confine() -> bool:
    try:
        import landlock

        return landlock.landlock_abi_version() > 0
    except (ImportError, OSError):
        return False


def furnish(folder: Path, files: Path) -> dict[str, str]:
    """Fill an empty folder with the assignment's files. Return all of the kernel's variables."""
    import matplotlib.font_manager

    shutil.copytree(files, folder / WORK, ignore=shutil.ignore_patterns("*.ipynb", ".*"))
    home, temporary = folder / "home", folder / "tmp"
    home.mkdir()
    temporary.mkdir()
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):  # slow to build again
        shutil.copy(fonts, home)
    homes = "HOME USERPROFILE IPYTHONDIR MPLCONFIGDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME"
    return {
        **{name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)},
        **dict.fromkeys(homes.split(), str(home)),
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(temporary)),
        **dict.fromkeys(["PIP_DRY_RUN", "PIP_NO_INDEX"], "1"),
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
    }


def confine(folder: Path, private: list[Path]) -> None:
    """From now on, write only in `folder`, and read only what Python needs outside `private`."""
    from landlock import FSAccess, Ruleset

    packages = [Path(lfd_aides.__file__).parent, Path(__file__).parents[1]]
    if (packages[0].parent / "pyproject.toml").exists():  # a clone holds the masters
        private = [*private, packages[0].parent]
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    needed = [*_SYSTEM, sys.prefix, sys.base_prefix, *sys.path, *libraries, *map(str, packages)]
    rules, read = Ruleset(), FSAccess.READ_FILE | FSAccess.EXECUTE
    for place in {Path(path).resolve() for path in needed if path}:
        for path in _without(place, [secret.resolve() for secret in private]):
            rules.allow(path, rules=read | FSAccess.READ_DIR if path.is_dir() else read)
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(folder)
    rules.apply()


def _without(path: Path, private: list[Path]) -> Iterator[Path]:
    """Yield the path or, if something private lies in it, all of its other parts."""
    if path in private or not path.exists() or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in private):
        for part in path.iterdir():
            yield from _without(part, private)
    else:
        yield path


if __name__ == "__main__":
    own, course, home, *arguments = sys.argv[1:]
    if can_confine():
        confine(Path(own), [Path(course), Path(home)])
    sys.argv[1:] = arguments
    runpy.run_module("ipykernel_launcher", run_name="__main__")
