"""Opens this course in JupyterLab, in the folder lfd-notebooks in your home.

With a network, it first fetches what is new. It never overwrites a notebook that you changed.
"""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from urllib.request import urlopen

FOLDER = Path.home() / "lfd-notebooks"
ENVIRONMENT = FOLDER / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
INSTALLED = ENVIRONMENT / "installed-wheel"


def update(url: str) -> None:
    course = json.load(urlopen(f"{url}/course.json", timeout=15))
    wheel = f"{url}/{course['wheel']}"
    if not INSTALLED.exists() or INSTALLED.read_text(encoding="utf-8") != course["wheel_sha256"]:
        print("Installing the course's package. The first time takes a few minutes.", flush=True)
        if not any(PYTHON.parent.glob("pip*")):
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        install = [str(PYTHON), "-m", "pip", "install", "--quiet", wheel]
        subprocess.check_call(install)
        subprocess.check_call([*install, "--force-reinstall", "--no-deps", "--no-cache-dir"])
        INSTALLED.write_text(course["wheel_sha256"], encoding="utf-8")
    (FOLDER / "lfd-start.py").write_bytes(urlopen(f"{url}/start.py", timeout=15).read())
    print(f'With no network, start by: "{sys.executable}" "{FOLDER / "lfd-start.py"}"', flush=True)


def start(url: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must explain itself to an old Python
        sys.exit("These notebooks need Python 3.11 or later. This is " + sys.version.split()[0])
    if sys.platform == "darwin":  # python.org's Python comes with no certificates of its own
        os.environ.setdefault("SSL_CERT_FILE", "/etc/ssl/cert.pem")
    try:
        update(url)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        if not INSTALLED.exists():
            sys.exit(f"Could not install the course from {url}: {error}")
    command = [str(PYTHON), "-m", "lfd_aides", "lab", str(FOLDER), "--from", url, *sys.argv[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that Ctrl-C reaches JupyterLab alone
