"""Set up a private environment in .venv, if need be, and then do one job in it.

python run.py lab [DIR]    open JupyterLab on your copy of the notebooks (in my-notebooks)
python run.py lecture      the same, and then run the lecture and show its first slide
python run.py test         run the tests; --all adds the slow ones, and the rest go to pytest
python run.py refresh      rebuild the notebooks from their plain-text sources
python run.py setup        only install all that the other jobs need, before going offline
python run.py homework ... and `site DIR`: the same as the lfd-aides command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
EXTRAS = {"lab": "", "lecture": "", "site": "", "homework": "[grading]"}
EXTRAS |= dict.fromkeys(["test", "refresh", "setup"], "[test]")


def install(extras: str) -> None:
    """Only when the requirements have changed, so that later starts need no network."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()[:12]
    levels = ["", "[grading]", "[test]"]  # each includes those before it
    stamps = [
        ENVIRONMENT / f"installed-{wanted}{level}" for level in levels[levels.index(extras) :]
    ]
    if any(stamp.exists() for stamp in stamps):
        return
    print(f"Setting up {ENVIRONMENT}. This needs the network, once.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        # On a Mac, a copy of uv's Python cannot find its library.
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", f".{extras}"], cwd=ROOT):
        sys.exit("The set-up failed; pip's reason is above. Run the command again to retry.")
    stamps[0].touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must explain itself to an old Python
        sys.exit("These notebooks need Python 3.11 or later. This is " + sys.version.split()[0])
    job, *arguments = sys.argv[1:] or [""]
    if job not in EXTRAS:
        print(__doc__)
        return 0 if job in ("-h", "--help") else 2
    install(EXTRAS[job])
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if job == "setup":
        return 0
    if job == "test":
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start a hundred kernels
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT)
    if job == "refresh":
        return subprocess.call([PYTHON, ROOT / "scripts" / "refresh_notebooks.py", *arguments])
    if job in ("lab", "lecture") and arguments[:1] in ([], ["--"]):
        arguments.insert(0, str(ROOT / "my-notebooks"))
    command = [PYTHON, "-m", "lfd_aides", job, *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(PYTHON, command)  # so that Ctrl-C reaches JupyterLab alone


if __name__ == "__main__":
    sys.exit(main())
