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
from lfd_teach.lab import PRESENTER
from lfd_teach.site.folder import install, require_ours, written_names
from lfd_teach.site.handout import published_at, write_handout
from lfd_teach.site.lessons import Lesson, find_homework, find_lessons, read, require_own_names, run
from lfd_teach.site.pages import Pages

_COMPONENT = "figure.js", "handles.js", "figure.css"


def build(
    folder: Path,
    source: Path | None = None,
    jobs: int | None = None,
    url: str | None = None,
    course: Path | None = None,
) -> None:
    require_ours(folder)
    lessons, homework = find_lessons(source), find_homework(course) if course else []
    url = url or published_at(folder)
    parent = folder.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    # On the folder's own disk, so that the files can be moved. A failed build changes nothing.
    beside = folder if folder.exists() and any(folder.iterdir()) else parent
    with tempfile.TemporaryDirectory(dir=beside, prefix=".lfd-aides-building") as scratch:
        built, before = Path(scratch, "site"), _published(folder, Path(scratch))
        homework = homework or [each for each in before if each.is_homework]
        if source and source.is_file():
            others = [each for each in before if each.name.lower() != lessons[0].name.lower()]
            lessons += [each for each in others if not each.is_homework]
            lessons.sort(key=lambda lesson: lesson.name)
        require_own_names([*lessons, *homework])
        _run_all(lessons, built / "pictures", kernels_at_once(jobs))
        carried = _write_pages(lessons, homework, url, built)
        write_handout(built, [*lessons, *homework], carried, url)
        install(built, folder)
    for name in sorted({each.name for each in before} - {e.name for e in [*lessons, *homework]}):
        print(f"Removed {name}: it is not among the notebooks that you gave.")
    for name in sorted(carried):
        print(f"Published {name} beside the notebooks.")
    for warning in dict.fromkeys(warning for lesson in lessons for warning in lesson.warnings):
        print(warning)
    where = f"so that it appears at {url}/" if url else "to a web host or a stick."
    print(f"Open {folder / 'index.html'}, or copy the whole folder {where}")


def _published(folder: Path, scratch: Path) -> list[Lesson]:
    """The notebooks that are on the site now. They are copies, since running one may write."""
    for name in written_names(folder):
        if name.startswith("notebooks/"):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, scratch / name)
    return [read(path, kept=True) for path in scratch.glob("notebooks/*.ipynb")]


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


def _write_pages(
    lessons: list[Lesson], homework: list[Lesson], url: str | None, site: Path
) -> dict[str, Path]:
    """Returns the files that they link to."""
    shutil.copytree(Path(__file__).with_name("static"), site / "static")
    component = (files("lfd_aides.figures") / "web" / name for name in _COMPONENT)
    notice = files("lfd_aides.datasets") / "data" / "NOTICE.txt"
    for shared in *component, *PRESENTER.glob("presenter.*"), notice:
        (site / "static" / shared.name).write_bytes(shared.read_bytes())
    (site / ".nojekyll").touch()  # or GitHub Pages would leave out some files, and alter others
    colors = HtmlFormatter(style="xcode").get_token_style_defs(".highlight")
    (site / "static" / "code.css").write_text("\n".join(colors), encoding="utf-8")
    pages = Pages(lessons, homework, url)
    texts = {lesson.name: pages.lesson(lesson) for lesson in lessons}
    texts["index"] = pages.render("contents.html.j2")
    if url:
        texts["run-it-yourself"] = pages.render("run.html.j2", carried=sorted(pages.links.carried))
    for name, text in texts.items():
        (site / f"{name}.html").write_text(text, encoding="utf-8")
    return pages.links.carried
