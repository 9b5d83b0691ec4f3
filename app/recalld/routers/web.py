"""The memory page's static files. They need no key: all that the page shows comes through the API."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

_FILES = StaticFiles(directory=Path(__file__).parents[1] / "web")
# `mimetypes` reads the Windows registry, which often calls scripts plain text, and browsers then refuse them.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # Each file is revalidated, so that an upgrade never mixes old modules with new ones.
    "Cache-Control": "no-cache",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def get_page(request: Request) -> Response:
    return await _serve("index.html", request)


@router.api_route("/web/{folder}/{name}", methods=["GET", "HEAD"])
async def get_page_file(folder: str, name: str, request: Request) -> Response:
    return await _serve(f"{folder}/{name}", request)


async def _serve(path: str, request: Request) -> Response:
    if not (media_type := _TYPES.get(Path(path).suffix)):
        raise HTTPException(404)
    response = await _FILES.get_response(path, request.scope)
    response.headers.update({**_HEADERS, "Content-Type": f"{media_type}; charset=utf-8"})
    return response
