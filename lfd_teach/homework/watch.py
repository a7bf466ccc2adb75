"""Holds a kernel to its limits, and tells the student's faults from the machine's."""

import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

_TICK, _LONGEST_TICK = 0.1, 0.5  # seconds. In a longer one, the whole machine stood still.
_GRACE = 3  # seconds, for a cell to obey an interrupt
_SLOWEST = 5  # a machine that is this many times slower than the clock has stalled


@dataclass(frozen=True)
class Limits:
    seconds: int
    megabytes: int


class MachineFault(Exception):
    """The notebook could not be judged, through no fault of the student's."""


class Watch(threading.Thread):
    """Counts the time in which a cell computes or chooses to sleep, and not its wait for a core."""

    def __init__(
        self, find: Callable[[], subprocess.Popen | None], megabytes: int, stop: threading.Event
    ) -> None:
        super().__init__(daemon=True)
        self._find, self._megabytes, self._stop_asked = find, megabytes, stop
        self.done = threading.Event()
        self.process: subprocess.Popen | None = None
        self.total = 0.0
        self.verdict = ""  # why we killed the kernel: "time", "memory" or "stall"
        self.allow(float("inf"))

    def allow(self, seconds: float) -> None:
        """Start the clock for the next cell."""
        self._used, self._elapsed, self._allowed, self.interrupted = 0.0, 0.0, seconds, False

    def run(self) -> None:
        then, computed = time.monotonic(), 0.0
        while not self.done.wait(_TICK) and not self.verdict:
            tick, then = min(time.monotonic() - then, _LONGEST_TICK), time.monotonic()
            self.process = self.process or self._find()
            with suppress(psutil.Error):
                if self.process:
                    kernel = psutil.Process(self.process.pid)
                    before, computed = computed, sum(kernel.cpu_times()[:2])
                    # Only Linux says whether a process is asleep or waits for its turn.
                    sleeps = kernel.status() == psutil.STATUS_SLEEPING or not psutil.LINUX
                    self._judge(kernel, tick, tick if sleeps else computed - before)

    def _judge(self, kernel: psutil.Process, elapsed: float, used: float) -> None:
        self._elapsed += elapsed
        self._used += used
        self.total += used
        family = [kernel, *kernel.children(recursive=True)]
        if sum(process.memory_info().rss for process in family) > self._megabytes * 10**6:
            self.verdict = "memory"
        elif self._used > self._allowed + _GRACE * psutil.POSIX:
            self.verdict = "time"
        elif self._used > self._allowed and not self.interrupted:
            self.interrupted = True
            kernel.send_signal(signal.SIGINT)
        elif self._elapsed > _SLOWEST * self._allowed + _GRACE or self._stop_asked.is_set():
            self.verdict = "time" if self.interrupted else "stall"
        for process in family if self.verdict else []:
            process.kill()
