"""The resident memory of each lesson's kernel, fresh and after long use."""

from concurrent.futures import ThreadPoolExecutor

import psutil
from jupyter_client.manager import start_new_kernel

from benchmarks.common import header, row, solved
from tests.support.notebooks import shows_a_figure

MOVES = """
def _move(count, rng=__import__("random").Random({seed})):
    shown = __import__("sys").modules["lfd_aides.figures._showing"].shown
    figures = [entry.live.subject for entry in shown if hasattr(entry.live.subject, "controls")]
    for _ in range(count // 50):
        figure = rng.choice(figures)
        for _ in range(50):
            figure.frame(tuple(rng.randrange(len(control.stops)) for control in figure.controls))
_move(1000)
"""


def measure(number):
    manager, client = start_new_kernel()
    kernel = psutil.Process(manager.provisioner.pid)

    def run(source, cell_id):
        content = {"code": source, "silent": False, "stop_on_error": False}
        request = client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        client.shell_channel.send(request)
        while (reply := client.get_shell_msg(timeout=600))["msg_type"] != "execute_reply":
            pass  # a late answer to the greeting
        assert reply["content"]["status"] == "ok", reply
        while client.iopub_channel.msg_ready():
            client.get_iopub_msg()
        return kernel.memory_info().rss / 1e6

    try:
        cells = [cell for cell in solved(number).cells if cell.cell_type == "code"]
        sizes = [max(run(cell.source, cell.id) for cell in cells)]
        figures = [cell for cell in cells if shows_a_figure(cell.source)]
        for seed in range(3):
            for _ in range(10):
                run(figures[0].source, figures[0].id)
            sizes.append(run(MOVES.format(seed=seed), "moves"))
        return sizes
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def report(lessons):
    header("Lesson", "Run All, MB", "1,000 moves, 10 reruns", "2,000 and 20", "3,000 and 30")
    with ThreadPoolExecutor(2) as pool:
        for number, sizes in zip(lessons, pool.map(measure, lessons), strict=True):
            row(number, *map(round, sizes))
