"""Prometheus metrics of one replica. No label names a base or a token, so any token may read them."""

from collections.abc import Iterable
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from tenure.model.version import __version__
from tenure.server.lanes import Lane

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, lanes: Iterable[Lane]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("tenure", "The release.", registry=registry).info({"version": __version__})
        self._requests = Counter("tenure_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "tenure_request_seconds",
            "Time to answer, waiting included.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.failed_chores = Counter("tenure_failed_chores", "Background chores that failed.", registry=registry)
        jobs = Gauge("tenure_jobs", "Jobs that run or wait, in each pool of threads.", ["pool"], registry=registry)
        for lane in lanes:
            jobs.labels(lane.name).set_function(partial(getattr, lane, "load"))

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
