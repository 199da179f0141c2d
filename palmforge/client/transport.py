"""HTTP to one gateway: the key, retries, and problem details turned back into errors."""

import logging
import re
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential, wait_random

from palmforge.errors import InvalidRequestError, PalmforgeError, UnavailableError

_ERRORS = {error.status: error for error in PalmforgeError.__subclasses__() if error.status != 500}
_ERRORS |= {400: InvalidRequestError, 502: UnavailableError, 504: UnavailableError}


def _hide_signatures(record: logging.LogRecord) -> bool:
    """httpx logs every URL, and a signed one opens its file to whoever reads the log."""
    return "signature=" not in record.getMessage().lower()


logging.getLogger("httpx").addFilter(_hide_signatures)


pause = time.sleep
_BACK_OFF = wait_exponential(multiplier=0.125, max=10) + wait_random(0, 0.25)


class Transport:
    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?", url, re.ASCII):
            raise InvalidRequestError("The server's URL must look like http://host:8000 or https://host.")
        if api_key and not re.fullmatch(r"[!-~]+", api_key):
            raise InvalidRequestError("The API key holds a space, or a character that is not ASCII.")
        self.url, self.retries = url.rstrip("/"), retries
        # Sent request by request, so that it never goes to an object store.
        self._key = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(timeout=httpx.Timeout(timeout, connect=min(timeout, 10)))

    def close(self) -> None:
        self._http.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        json: Any = None,
        body: Callable[[], Iterable[bytes]] | None = None,
        idempotency_key: str | None = None,
        headers: dict[str, str] | None = None,
        **query: Any,
    ) -> httpx.Response:
        """Every try of a POST carries one idempotency key, so a lost answer cannot make a second job."""
        headers = {**self._key, **(headers or {})}
        if method == "POST":
            headers["Idempotency-Key"] = idempotency_key or uuid.uuid4().hex
        params = {name: value for name, value in query.items() if value is not None}

        def send() -> httpx.Response:
            with _reaching(self.url):
                content = body() if body else None
                response = self._http.request(
                    method, self.url + path, params=params, json=json, content=content, headers=headers
                )
                return _checked(response)

        return self._retrying()(send)

    def stream(self, target: str, offset: int = 0) -> Iterator[bytes]:
        """A path of the gateway, or a signed URL, from `offset` on. A broken connection is resumed."""
        url, key = (self.url + target, self._key) if target.startswith("/") else (target, {})
        for attempt in self._retrying():
            with attempt:
                for chunk in self._stream_once(url, key, offset):
                    yield chunk
                    offset += len(chunk)
                    attempt.retry_state.attempt_number = 1  # Only tries that bring nothing add up.

    def _stream_once(self, url: str, key: dict[str, str], offset: int) -> Iterator[bytes]:
        headers = {**key, "Accept-Encoding": "identity", **({"Range": f"bytes={offset}-"} if offset else {})}
        with _reaching(url), self._http.stream("GET", url, headers=headers) as response:
            # A proxy may ignore the range, and send the whole file.
            skip = 0 if _checked(response).status_code == 206 else offset
            for chunk in response.iter_bytes():
                if skip < len(chunk):
                    yield chunk[skip:]
                skip = max(0, skip - len(chunk))

    def _retrying(self) -> Retrying:
        return Retrying(
            retry=retry_if_exception_type(UnavailableError),
            stop=stop_after_attempt(self.retries + 1),
            wait=_BACK_OFF,
            sleep=pause,
            reraise=True,
        )


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        cause = str(error) or type(error).__name__
        raise UnavailableError(f"No answer from {httpx.URL(url).netloc.decode()}: {cause}") from None


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    error = _ERRORS.get(response.status_code, PalmforgeError)
    if response.headers.get("content-type", "").startswith("application/problem+json"):
        response.read()
        problem = response.json()
        raise error(problem.get("detail", response.reason_phrase), code=problem.get("code"))
    raise error(f"{response.url.netloc.decode()} answered {response.status_code} {response.reason_phrase}.")
