"""An instructor's own small lessons, and a web server on loopback for a site."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_teach.refresh import pairs
from tests.support.notebooks import SOURCES

NOTEBOOK = pairs()[SOURCES["01"]]


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def text(source, slide=""):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": slide}})


def code(source, slide=""):
    return new_code_cell(source, metadata={"slideshow": {"slide_type": slide}})


def write_lesson(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path
