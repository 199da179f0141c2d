"""Prometheus metrics. Those about work come from the ledger, so any one gateway reports the whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from palmforge.errors import UnavailableError
from palmforge.ledger import Ledger
from palmforge.resources import Status
from palmforge_workers.kinds import KINDS
from palmforge_workers.runtime.kind import QUEUES


class Metrics(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._fleet = ledger.fleet
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self.requests = Histogram(
            "palmforge_http_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
            registry=self._registry,
        )

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        fleet, states = self._fleet, ("ready", "running")
        try:
            gauges = [
                _gauge(
                    "jobs", "Jobs in the ledger.", fleet.count_jobs(), kind=KINDS, status=get_args(Status)
                ),
                _gauge(
                    "completed", "Units of work done, such as images.", fleet.count_completed(), kind=KINDS
                ),
                _gauge("tasks", "Tasks that wait or run.", fleet.count_tasks(), queue=QUEUES, state=states),
                _gauge("workers", "Live workers.", fleet.count_workers(), queue=QUEUES),
            ]
        except UnavailableError:
            gauges = []  # Absent, not zero: a zero would have an autoscaler remove busy workers.
        yield from gauges
        yield GaugeMetricFamily("palmforge_ledger_up", "Whether the ledger answered.", value=bool(gauges))


def _gauge(
    name: str, meaning: str, rows: Iterable[Sequence[Any]], **labels: Iterable[str]
) -> GaugeMetricFamily:
    counts = {tuple(row[:-1]): row[-1] for row in rows}
    gauge = GaugeMetricFamily(f"palmforge_{name}", meaning, labels=list(labels))
    for values in product(*labels.values()):
        gauge.add_metric(values, float(counts.get(values, 0)))
    return gauge
