"""Who may call, and for which project: by API key, by signed URL, or by being on this machine."""

import hashlib
import hmac
import ipaddress
import time
from functools import cached_property
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from palmforge.errors import ForbiddenError, SettingsError, UnauthorizedError
from palmforge.settings import DEFAULT_PROJECT
from palmforge_workers.runtime.backend import Backend


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Access:
    def __init__(self, backend: Backend, listening_on: str) -> None:
        self._backend = backend
        # Looked up by digest, so that the time taken says nothing about a key.
        self._projects = {_digest(key): name for key, name in backend.settings.projects_by_key().items()}
        self._local = is_loopback(listening_on)
        self._public = urlsplit((backend.settings.public_url or "").lower())
        if not self._local and not self._projects:
            raise SettingsError(
                f"Refusing to listen on {listening_on or 'every address'} with no API key. "
                "Set PALMFORGE_API_KEYS to project:key, or listen on 127.0.0.1."
            )

    def refuse_foreign(self, request: Request) -> None:
        """Keep web pages from reaching a loopback gateway, directly or by rebinding a name of theirs."""
        if not self._local:
            return
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not is_loopback(name) and (not host or host != self._public.netloc):
            raise ForbiddenError(
                "This gateway answers to localhost and to PALMFORGE_PUBLIC_URL only.", code="foreign_host"
            )
        public = f"{self._public.scheme}://{self._public.netloc}"
        if origin is not None and origin.lower() not in (f"http://{host}", public):
            raise ForbiddenError(
                "Pages from another origin may not call this gateway.", code="foreign_origin"
            )

    async def project_of(self, request: Request) -> str:
        if b"signature=" in request.scope["query_string"] and request.method in ("GET", "HEAD"):
            return await run_in_threadpool(self._signed_project, request)
        if not self._projects:
            return DEFAULT_PROJECT
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (project := self._projects.get(_digest(key.strip()))):
            return project
        raise UnauthorizedError("Send a valid API key, in the header Authorization: Bearer <key>.")

    def signed_url(self, request: Request, path: str, expires: int) -> str:
        """A URL that can GET this one path, with no header, until the given time."""
        project = request.state.project
        query = {"project": project, "expires": expires, "signature": self._sign(project, path, str(expires))}
        base = self._backend.settings.public_url or str(request.base_url)
        return f"{base.rstrip('/')}{quote(path)}?{urlencode(query)}"

    def _signed_project(self, request: Request) -> str:
        project, expires, given = (
            request.query_params.get(n, "") for n in ("project", "expires", "signature")
        )
        genuine = hmac.compare_digest(
            given.encode(), self._sign(project, request.scope["path"], expires).encode()
        )
        if not genuine or project not in (self._projects.values() or [DEFAULT_PROJECT]):
            raise ForbiddenError("The URL's signature is not valid.", code="bad_signature")
        if int(expires) < time.time():
            raise ForbiddenError("The URL has expired. Ask for a new one.", code="url_expired")
        return project

    def _sign(self, project: str, path: str, expires: str) -> str:
        return hmac.new(self._signing_key, repr((project, path, expires)).encode(), "sha256").hexdigest()

    @cached_property
    def _signing_key(self) -> bytes:
        given = self._backend.settings.signing_key
        return (given.get_secret_value() if given else self._backend.ledger.fleet.secret("signing")).encode()


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
