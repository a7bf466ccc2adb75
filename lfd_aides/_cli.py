"""Where an `lfd-aides` command that was installed from the first release looks for `main`."""

from lfd_teach.cli import main as main
