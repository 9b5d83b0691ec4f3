import os

from fastapi.responses import PlainTextResponse
from prometheus_client import REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.services.upkeep.gauges import gauges

router = api_router("operations")


class _Gauges(Collector):
    def __init__(self, gauges: dict[str, tuple[str, float]]) -> None:
        self._gauges = gauges

    def collect(self) -> list[GaugeMetricFamily]:
        return [GaugeMetricFamily(name, meaning, value) for name, (meaning, value) in self._gauges.items()]


@router.get("/metrics", response_class=PlainTextResponse)
@options(for_metrics=True)
def get_metrics(runtime: TheRuntime, caller: TheCaller) -> str:
    """Prometheus metrics of the whole service. It takes the admin key or a `metrics_only` key."""
    stored = _Gauges(gauges(runtime, caller))
    several_workers = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    counted = MultiProcessCollector(None) if several_workers else REGISTRY  # type: ignore[no-untyped-call]
    return (generate_latest(counted) + generate_latest(stored)).decode()
