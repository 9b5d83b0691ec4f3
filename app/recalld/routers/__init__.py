"""HTTP routes. They translate requests and leave the work to services."""

from importlib import import_module
from pkgutil import iter_modules

from starlette.routing import BaseRoute


def all_routes() -> list[BaseRoute]:
    """Return the routes of each module here that has a `router`."""
    # Routes are tried in order, so the busiest come first.
    names = dict.fromkeys(["queries", "events", "memories", *(module.name for module in iter_modules(__path__))])
    modules = [import_module(f"{__name__}.{name}") for name in names]
    return [route for module in modules if hasattr(module, "router") for route in module.router.routes]
