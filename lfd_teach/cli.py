"""The lfd-aides command."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from datetime import date, datetime, time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from lfd_teach.errors import Refusal


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    opens_jupyter = words[:1] in (["lab"], ["lecture"])
    split = words.index("--") if opens_jupyter and "--" in words else len(words)
    options = parser().parse_args(words[:split])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if opens_jupyter:
            from lfd_teach.lab import lab

            lab(options.folder, words[split + 1 :], options.url, options.command == "lecture")
        elif options.command == "site":
            from lfd_teach.site.build import build

            build(options.folder, options.notebooks, options.jobs, options.url, options.course)
        else:
            _homework(options)
    except (Refusal, OSError) as error:
        print(f"lfd-aides: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to go on.", file=sys.stderr)
        return 130
    return 0


def _homework(options: argparse.Namespace) -> None:
    if not all(map(find_spec, ["nbgrader", "latex2mathml", "filelock"])):
        raise Refusal(
            'homework needs more packages. In the project\'s folder: pip install ".[grading]"'
        )
    from lfd_teach.homework import course, credit, grade, release, report, solutions, watch

    if options.step == "init":
        return course.init(options.course, options.masters, options.variant)
    if options.step in ("questions", "new"):
        from lfd_teach.homework import bank

        sources = course.sources_of(options.course)
        if options.step == "questions":
            return bank.list_questions(sources)
        target = sources / options.assignment / f"{options.assignment}.ipynb"
        return bank.new(sources, target, options.questions, options.variant)
    assignment = course.Assignment(options.course, options.assignment)
    limits = watch.Limits(getattr(options, "timeout", 0), getattr(options, "memory", 0))
    with assignment.opened():
        if options.step == "release":
            release.release(assignment, options.due, limits)
        elif options.step == "grade":
            grade.grade(
                assignment, options.submissions, options.roster, options.due, limits, options.jobs
            )
        elif options.step == "credit":
            credit.credit(assignment, options.file, options.students, options.as_typed, limits)
        elif options.step == "solutions":
            solutions.write_solutions(assignment)
        else:
            report.Report(assignment).export()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="lfd-aides", description="Interactive notebooks on the Learning Aides lecture."
    )
    top.add_argument("--version", action="version", version=version("lfd-aides"))
    commands = top.add_subparsers(dest="command", required=True)

    epilog = "An edited notebook is never replaced. Arguments after -- go to JupyterLab."
    for name, does in {
        "lab": "copy the notebooks to a folder and open JupyterLab there",
        "lecture": "the same, and then run the lecture and show its first slide",
    }.items():
        lab = commands.add_parser(name, help=does, epilog=epilog)
        lab.add_argument(
            "folder", metavar="DIR", type=_path, nargs="?", default="lfd-notebooks",
            help="default: %(default)s",
        )  # fmt: skip
        lab.add_argument(
            "--from", dest="url", metavar="URL", type=_url,
            help="a class's site, whose notebooks and updates DIR gets from now on",
        )  # fmt: skip

    site = commands.add_parser("site", help="build the lessons into a web site")
    site.add_argument("folder", metavar="DIR", type=_path)
    site.add_argument(
        "--from", dest="notebooks", metavar="NOTEBOOKS", type=_path,
        help="a folder with all your lessons, or one to add or update (default: those shipped)",
    )  # fmt: skip
    site.add_argument(
        "--url", type=_url, help="where DIR will appear; adds all that students need to run it"
    )
    site.add_argument(
        "--homework", dest="course", metavar="COURSE", type=_path,
        help="add the assignments that have been released in this course folder",
    )  # fmt: skip

    homework = commands.add_parser("homework", help="hand out and grade assignments")
    steps = homework.add_subparsers(dest="step", required=True)
    init = steps.add_parser("init", help="start a course folder, with editable masters")
    release = steps.add_parser("release", help="make the students' copy of an assignment")
    grade = steps.add_parser("grade", help="grade what was handed in")
    export = steps.add_parser("export", help="write the grades and the feedback, ready to upload")
    solutions = steps.add_parser("solutions", help="write a page of worked answers, to print")
    credit = steps.add_parser("credit", help="say whose a file is, for good, with its marks")
    new = steps.add_parser("new", help="make a master from questions of other masters")
    questions = steps.add_parser("questions", help="list the questions that `new` can take")
    questions.add_argument("course", metavar="COURSE", type=_path, nargs="?")
    for step in init, new, release, grade, credit, export, solutions:
        step.add_argument("course", metavar="COURSE", type=_path)
    for step in release, grade, credit, export, solutions:
        step.add_argument("assignment", metavar="ASSIGNMENT", help="such as hw1")
    new.add_argument("assignment", metavar="NAME", type=_word)
    new.add_argument("questions", metavar="QUESTION", nargs="+", help="such as hw1:2")
    credit.add_argument("file", metavar="FILE", help="as in the table's column `file`, or its path")
    credit.add_argument(
        "students", metavar="STUDENT", nargs="+", help="a name, id or login; several for a group"
    )
    credit.add_argument("--as-typed", action="store_true", help="grade it on the id that it bears")
    init.add_argument(
        "--from", dest="masters", metavar="MASTERS", type=_path, default="assignments",
        help="a folder that holds hw1/hw1.ipynb and so on (default: %(default)s)",
    )  # fmt: skip
    for step in init, new:
        step.add_argument(
            "--variant", metavar="WORD", type=_word,
            help="such as spring27: other data for each student, and other numbers in questions",
        )  # fmt: skip
    grade.add_argument(
        "submissions", metavar="SUBMISSIONS", type=_path,
        help="a folder or a zip: STUDENT.ipynb files, or a course system's download",
    )  # fmt: skip
    grade.add_argument(
        "--roster", type=_path, help="a CSV with student and id, or Canvas's or Moodle's own"
    )
    for step in release, grade, credit:
        step.add_argument(
            "--timeout", metavar="SECONDS", type=_count, default=30,
            help="for one cell (default: %(default)s)",
        )  # fmt: skip
        step.add_argument(
            "--memory", metavar="MB", type=_count, default=2000,
            help="for one student (default: %(default)s)",
        )  # fmt: skip
    for step in release, grade:
        step.add_argument("--due", type=_deadline, help='local time, as "2027-01-31 23:59"')
    for step in site, grade:
        step.add_argument("--jobs", type=_count, help="notebooks at once (default: one per core)")
    return top


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _url(text: str) -> str:
    """It goes into a line that students paste, so it may hold nothing that a shell would read."""
    if not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%+@=/-]*)?", text, re.ASCII):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a plain address, such as https://example.edu/~me/aides"
        )
    return text.removesuffix("/index.html").rstrip("/")


def _word(text: str) -> str:
    if not re.fullmatch(r"[\w-]+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not one word of letters, digits and dashes")
    return text


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _deadline(text: str) -> datetime:
    try:
        if len(text) <= len("2027-01-31"):
            return datetime.combine(date.fromisoformat(text), time.max).astimezone()
        return datetime.fromisoformat(text).astimezone()
    except ValueError:
        raise argparse.ArgumentTypeError(
            f'write {text!r} with the year first, as "2027-01-31 23:59"'
        ) from None
