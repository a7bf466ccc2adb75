"""Time and peak memory of load_table and of each step of notebook 10, beside pandas.read_csv.

    python -m benchmarks.own_data             10,000 and 100,000 rows by 100 columns
    python -m benchmarks.own_data --xlsx      the same tables as workbooks too, which takes minutes
    python -m benchmarks.own_data --noise 50  how often pure noise is said to beat the baseline

Each job has a fresh process. Time is CPU time, of all threads. Memory is how far the process's peak
rises above what it held when the job began, so the steps of one project include the table.
"""

import argparse
import io
import os
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from lfd_teach.execute import ONE_THREAD

SIZES = (10_000, 100_000)


def write_tables(folder, rows, xlsx):
    """90 columns of decimals with gaps, 4 of whole numbers, 4 of text, and two targets."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 90))
    amount = X[:, :5].sum(axis=1) + rng.normal(size=rows)
    X[rng.random(X.shape) < 0.01] = np.nan
    table = pd.DataFrame((X * 10.0 ** rng.integers(0, 4, 90)).round(4)).add_prefix("x")
    extra = {f"count{n}": rng.integers(1000, 200_000, rows) for n in range(4)}
    extra |= {f"kind{n}": np.char.add("k", rng.integers(0, 30, rows).astype(str)) for n in range(4)}
    table = table.assign(**extra, amount=amount.round(3), label=np.where(amount > 0, "yes", "no"))
    table.to_csv(folder / "clean.csv", index=False)
    if xlsx:
        table.to_excel(folder / "clean.xlsx", index=False)
    money = table.assign(**{f"count{n}": table[f"count{n}"].map("${:,}".format) for n in range(4)})
    with open(folder / "messy.csv", "w", encoding="utf-8-sig", newline="") as file:
        file.write("A title\r\n\r\n")
        money.to_csv(file, sep=";", decimal=",", na_rep="?", index=False, lineterminator="\r\n")


def measured(jobs):
    """(name, seconds, megabytes) for each of some functions, run in turn."""
    process, finished = psutil.Process(), threading.Event()
    start = process.memory_info().rss
    peak, watching = [start], [0.0]

    def watch():
        while not finished.wait(0.002):
            peak[0] = max(peak[0], process.memory_info().rss)
            watching[0] = time.thread_time()

    def clock():
        return time.process_time() - watching[0]  # pandas may read on several threads

    threading.Thread(target=watch, daemon=True).start()
    results = []
    for name, job in jobs.items():
        peak[0], began = process.memory_info().rss, clock()
        job()
        results.append((name, clock() - began, (peak[0] - start) / 1e6))
    finished.set()
    return results


def reading(name, path):
    from lfd_aides.datasets import load_table

    plain = {"pandas.read_csv": pd.read_csv, "pandas.read_excel": pd.read_excel}
    return measured({name: lambda: plain.get(name, load_table)(path)})


def notebook(path, target, learner):
    from lfd_aides.explore.own_data import Project

    projects = []

    def choose():
        other = {"amount", "label"} - {target}
        projects.append(Project(path, target=target, without=other, learner=learner))
        projects[0].choose()

    steps = {
        "1 read and lock away": choose,
        "2 look": lambda: projects[0].look(),
        "3 compare": lambda: projects[0].compare(),
        "4 test whitened": lambda: projects[0].test("whitened"),
        "4 test cleaned": lambda: projects[0].test("cleaned"),
        "5 script": lambda: projects[0].script(),
    }
    task = "classes" if target == "label" else "regression"
    with redirect_stdout(io.StringIO()):
        return measured({f"{task}, {learner}: {name}": step for name, step in steps.items()})


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def speed(xlsx):
    print("| Job | Rows | Seconds | × read_csv | Peak MB | × read_csv |\n|---|--:|--:|--:|--:|--:|")
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            apart(write_tables, folder, rows, xlsx)
            clean = folder / "clean.csv"
            jobs = [
                (reading, "pandas.read_csv", clean),
                (reading, "load_table, clean CSV", clean),
                (reading, "load_table, messy CSV", folder / "messy.csv"),
                *[(reading, "pandas.read_excel", folder / "clean.xlsx")] * xlsx,
                *[(reading, "load_table, xlsx", folder / "clean.xlsx")] * xlsx,
                (notebook, clean, "label", "k-NN"),
                (notebook, clean, "amount", "ridge"),
            ]
            floor = None
            for job in jobs:
                for label, seconds, megabytes in apart(*job):
                    floor = floor or (seconds, megabytes)
                    print(
                        f"| {label} | {rows:,} | {seconds:.2f} | {seconds / floor[0]:.1f} "
                        f"| {megabytes:.0f} | {megabytes / floor[1]:.1f} |",
                        flush=True,
                    )


def false_claims(seeds):
    from lfd_aides.explore.own_data import Project

    for task in "classification", "regression":
        wins = doubts = 0
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            y = rng.integers(2, size=150) if task == "classification" else rng.normal(size=150)
            table = pd.DataFrame(rng.normal(size=(150, 20))).add_prefix("x").assign(y=y)
            split, learner = ("random", "stratified", "time")[seed % 3], ("k-NN", "ridge")[seed % 2]
            with tempfile.TemporaryDirectory() as folder:
                table.to_csv(path := Path(folder, "noise.csv"), index=False)
                project = Project(path, split=split, learner=learner)
            usual = project._usual
            wins += any(usual.beats(method, "baseline") for method in usual.methods)
            doubts += any(project._doubts(usual.best, "normalized"))
        print(f"{task}, {seeds} tables of noise: {wins} beat the baseline, {doubts} seem dependent")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--xlsx", action="store_true")
    parser.add_argument("--noise", type=int, metavar="SEEDS")
    arguments = parser.parse_args()
    os.environ.update(ONE_THREAD)
    if arguments.noise:
        apart(false_claims, arguments.noise)
    else:
        speed(arguments.xlsx)


if __name__ == "__main__":
    main()
