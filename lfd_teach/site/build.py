"""lfd-aides site: run the lessons side by side, then write their pages."""

import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.resources import files
from pathlib import Path

from pygments.formatters import HtmlFormatter
from tqdm import tqdm

from lfd_teach.execute import kernels_at_once
from lfd_teach.site import pages
from lfd_teach.site.folder import install, require_ours
from lfd_teach.site.lessons import Lesson, find_lessons, run


def build(folder: Path, source: Path | None = None, jobs: int | None = None) -> None:
    require_ours(folder)
    lessons = find_lessons(source)
    parent = folder.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    # On the folder's own disk, so that the files can be moved. A failed build changes nothing.
    beside = folder if folder.exists() and any(folder.iterdir()) else parent
    with tempfile.TemporaryDirectory(dir=beside, prefix=".lfd-aides-building") as scratch:
        built = Path(scratch)
        _run_all(lessons, built / "pictures", kernels_at_once(jobs))
        _write_pages(lessons, built)
        install(built, folder)
    print(f"Open {folder / 'index.html'}, or copy the whole folder to a web host or a stick.")


def _run_all(lessons: list[Lesson], pictures: Path, jobs: int) -> None:
    stop = threading.Event()
    cells = sum(c.cell_type == "code" for lesson in lessons for c in lesson.notebook.cells)
    with tqdm(desc="Drawing", total=cells, unit=" cells") as bar, ThreadPoolExecutor(jobs) as pool:

        def after_cell(cell_index: int, **_: object) -> None:
            if stop.is_set():
                raise InterruptedError
            bar.update(cell_index > 0)

        try:
            runs = [pool.submit(run, each, pictures / each.name, after_cell) for each in lessons]
            for finished in as_completed(runs):
                finished.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _write_pages(lessons: list[Lesson], site: Path) -> None:
    shutil.copytree(Path(__file__).with_name("static"), site / "static")
    notice = files("lfd_aides.datasets") / "data" / "NOTICE.txt"
    (site / "static" / notice.name).write_bytes(notice.read_bytes())
    colors = HtmlFormatter(style="xcode").get_token_style_defs(".highlight")
    (site / "static" / "code.css").write_text("\n".join(colors), encoding="utf-8")
    (site / "index.html").write_text(pages.index_page(lessons), encoding="utf-8")
    (site / "notebooks").mkdir()
    for lesson in lessons:
        page = pages.lesson_page(lesson, lessons)
        (site / f"{lesson.name}.html").write_text(page, encoding="utf-8")
        shutil.copyfile(lesson.path, site / "notebooks" / f"{lesson.name}.ipynb")
