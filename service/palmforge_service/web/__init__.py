"""Serves the web page: static files that call the same API as any client."""

from dataclasses import asdict
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse

from palmforge.errors import NotFoundError
from palmforge_models.methods import METHODS
from palmforge_models.training.presets import BACKBONES, DEFAULT_BACKBONE

_STATIC = Path(__file__).parent / "static"
# Named here because the system's table maps `.js` to text on some machines.
_MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def mount(app: FastAPI) -> None:
    """Add `/` and `/static/*`, which hold no data and so need no key."""
    files = {
        path.relative_to(_STATIC).as_posix(): path
        for path in _STATIC.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }

    async def serve(request: Request) -> Response:
        path = files.get(request.path_params.get("name", "index.html"))
        if path is None:
            raise NotFoundError("The page has no such file.")
        return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], headers=_HEADERS)

    app.add_route("/static/choices.json", _choices, include_in_schema=False)
    for route in ("/", "/static/{name:path}"):
        app.add_route(route, serve, include_in_schema=False)


async def _choices(request: Request) -> Response:
    """In the API's schema, a method or a backbone is any name, and `options` any object."""
    methods = {
        name: {
            "options": method.Options.model_json_schema(),
            "starter": method.starter,
            "takes_donors": method.takes_donors,
            "recipes": {recipe: asdict(training) for recipe, training in method.recipes.items()},
        }
        for name, method in METHODS.items()
    }
    backbones = {name: {"whitens": backbone.loss != "centres"} for name, backbone in BACKBONES.items()}
    choices = {"methods": methods, "backbones": backbones, "default_backbone": DEFAULT_BACKBONE}
    return JSONResponse(choices, headers=_HEADERS)
