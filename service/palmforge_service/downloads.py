"""Answering with a stored file, whole or by Range."""

import re
from pathlib import PurePosixPath
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from palmforge_service.problems import problem, problems
from palmforge_workers.operations.handouts import Handout

# No type here can run as a page, whatever a user got into the file.
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".json": "application/json",
    ".md": "text/plain",
    ".tar": "application/x-tar",
}
_FILE = {"description": "The file.", "content": {"*/*": {}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: _FILE,
    206: {**_FILE, "description": "The range that was asked for."},
    **problems(404, 410, 416),
}


def download(request: Request, file: Handout) -> Response:
    media_type = MEDIA_TYPES.get(PurePosixPath(file.name).suffix, "application/octet-stream")
    etag = f'"{file.version}"'
    headers = {"Accept-Ranges": "bytes", "ETag": etag, "Cache-Control": "private, no-cache"}
    unchanged = request.headers.get("if-range", etag) == etag
    part = _wanted(request.headers.get("range", ""), file.bytes) if unchanged else None
    if part is None:
        status, part = 200, range(file.bytes)
    elif part:
        status, headers["Content-Range"] = 206, f"bytes {part[0]}-{part[-1]}/{file.bytes}"
    else:
        size = {"Content-Range": f"bytes */{file.bytes}"}
        return problem(416, "range_not_satisfiable", f"The file has {file.bytes} bytes.", size)
    headers["Content-Length"] = str(len(part))
    if request.method == "HEAD":
        return Response(None, status, headers, media_type)
    return StreamingResponse(file.stream(part.start, len(part)), status, headers, media_type)


def _wanted(header: str, size: int) -> range | None:
    """One range. Any other form of the header is ignored, as RFC 9110 allows."""
    match = re.fullmatch(r"bytes=([0-9]{0,19})-([0-9]{0,19})", header.strip())
    if match is None or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    return range(int(first), min(int(last) + 1, size) if last else size)
