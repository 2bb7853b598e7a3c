"""Supervised workers. They are forked from a process that runs no user's code, so a restart is quick and safe."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from multiprocessing.connection import wait
from typing import Any, Self

from . import machine
from .worker import Death, Host, Job, Limits, Worker

_TICK = 0.05  # seconds between looks at the workers' clocks and memory


class Pool:
    def __init__(
        self, size: int, limits: Limits, on_tick: Callable[[], None] = lambda: None, host: Host | None = None
    ) -> None:
        self.size, self.limits, self.on_tick, self._host = size, limits, on_tick, host
        self.rotates_gpus = True
        self.queue: deque[Job] = deque()
        self._workers: dict[int, Worker] = {}
        self._lanes: defaultdict[int, deque[Job]] = defaultdict(deque)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.drop_jobs()

    def drop_jobs(self) -> None:
        self.queue.clear()
        self._lanes.clear()
        for slot in list(self._workers):
            self._retire(slot)

    @property
    def has_workers(self) -> bool:
        return bool(self._workers)

    def _retire(self, slot: int) -> None:
        self._workers.pop(slot).close()

    def _dispatch(self) -> None:
        """Neighbouring jobs with an equal `lane` attribute go to one worker, which has what they share.

        Jobs with another `tenant` attribute never follow each other in one: a library may change its whole process.
        """
        for slot in range(self.size):
            lane = self._lanes[slot]
            if (slot in self._workers and self._workers[slot].job) or not (lane or self.queue):
                continue
            if not lane:
                lane.append(self.queue.popleft())
                name = getattr(lane[0], "lane", None)
                while name is not None and self.queue and getattr(self.queue[0], "lane", None) == name:
                    lane.append(self.queue.popleft())
            tenant = getattr(lane[0], "tenant", "")
            if slot in self._workers and self._workers[slot].tenant != tenant:
                self._retire(slot)
            if slot not in self._workers:
                environment = machine.worker_environment(slot if self.rotates_gpus else 0)
                self._workers[slot] = Worker(self._workers.values(), environment, tenant, self._host)
            self._workers[slot].start(lane.popleft())

    def answers(self, is_tainting: Callable[[Any], bool] = lambda answer: False) -> Iterator[tuple[Any, Any]]:
        """Each queued job with its answer or `Death`. The caller may queue more meanwhile.

        A worker whose answer `is_tainting` is replaced.
        """
        looked = time.monotonic()
        while True:
            self._dispatch()
            busy = {slot: worker for slot, worker in self._workers.items() if worker.job}
            if not busy:
                return
            ready = wait([worker.connection for worker in busy.values()], _TICK)
            if is_due := time.monotonic() - looked >= _TICK:
                looked = time.monotonic()
                self.on_tick()
            for slot, worker in busy.items():
                if worker.connection in ready:
                    answer = worker.receive()
                elif not is_due or (answer := worker.poll(self.limits)) is None:
                    continue
                job, worker.job = worker.job, None
                # A leak or a compiler's cache must not grow until some innocent op meets the limit.
                if isinstance(answer, Death) or is_tainting(answer) or worker.memory() > self.limits.memory / 2:
                    self._retire(slot)
                elif self._lanes[slot] or self.queue:
                    self._dispatch()  # so that it works while the caller deals with its answer
                yield job, answer
