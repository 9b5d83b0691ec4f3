"""The ASGI application."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import cache, partial

from fastapi import FastAPI
from starlette.middleware import Middleware

from recalld import __version__, shutdown
from recalld.routers import all_routes, openapi, problems
from recalld.routers.observing import Observer
from recalld.scheduler import scheduled
from recalld.services.core.runtime import Runtime, open_runtime
from recalld.settings import load_settings

_SWITCH_SECONDS = 0.0001


def create_app(runtime: Runtime | None = None) -> FastAPI:
    """Build the application. Without a runtime, it opens one from the environment when it starts."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # A query lets go of the interpreter at each statement, and by default waits 5 ms to get it back from a job.
        sys.setswitchinterval(_SWITCH_SECONDS)
        with nullcontext(runtime) if runtime else open_runtime(load_settings()) as opened, scheduled(opened):
            app.state.runtime = opened
            shutdown.watch_signals(opened)
            # For what is opened at its first use, such as the proxy's connections.
            async with AsyncExitStack() as app.state.closing:
                yield

    app = FastAPI(
        title="recalld",
        version=__version__,
        summary="Long-term memory for chatbots",
        lifespan=lifespan,
        middleware=[Middleware(Observer)],
        exception_handlers=dict.fromkeys(problems.HANDLED, problems.respond),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redoc_url=None,
    )
    app.router.routes[:0] = all_routes()
    app.openapi = cache(partial(openapi.document, app))  # type: ignore[method-assign]
    return app
