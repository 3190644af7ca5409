"""Sending requests for one model to a server, many at once, through its limits and faults."""

import re
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import httpx2
import tenacity

from ...errors import ModelError, Notify
from . import faults
from .address import Address
from .faults import PassingError, RateLimitError, RejectedError, StalledError

NO_PENALTIES: Mapping[str, float] = {
    "repetition_penalty": 1.0,  # vLLM's name
    "repeat_penalty": 1.0,  # llama.cpp's and Ollama's
    "dry_multiplier": 0,
    "frequency_penalty": 0,
    "presence_penalty": 0,
}
"""We measure repetition, so a server's default penalty on it would change the result itself."""
TIMEOUT_SECONDS = 120.0
"""For one request. A server may take them in turn, so each also gets this for those ahead of it."""
PATIENCE_SECONDS = 180.0
"""How long a rate limit may hold up every request before the run stops."""
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=10)

Work = TypeVar("Work")
Answer = TypeVar("Answer")


class Connection:
    """It is safe to share between threads."""

    def __init__(self, address: Address, model: str, notify: Notify) -> None:
        self.address, self.model, self.notify = address, model, notify
        self.replying_model = ""
        """The model that the server's answers say they come from, if they say."""
        self.is_settled = False
        """Whether our requests are known to suit it. An odd answer is then a passing fault."""
        self._key = address.key
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._http = httpx2.Client(headers=headers, follow_redirects=True)
        weakref.finalize(self, self._http.close)
        self._lock, self._thread = threading.Lock(), threading.local()
        self._waiting = self._answers = 0
        self._has_met_a_limit = False

    def get(self, route: str, read: Callable[[Any], Answer]) -> Answer:
        return self._retrying()(lambda: self._send(route, None, read))

    def post(self, route: str, body: Mapping[str, Any], read: Callable[[Any], Answer]) -> Answer:
        """Ask about the model. `read` gets the answer's JSON, and may raise a `PassingError`."""
        return self._retrying()(lambda: self._send(route, {"model": self.model, **body}, read))

    def map(self, do: Callable[[Work], Answer], work: Sequence[Work], at_once: int) -> list[Answer]:
        """Do the work on several threads. The first error, or Ctrl-C, ends it at once."""
        stopped = threading.Event()
        # Unlike an executor's threads, a pool's do not hold up the end of the program.
        with ThreadPool(at_once, setattr, (self._thread, "stopped", stopped)) as pool:
            try:
                done = dict(pool.imap_unordered(lambda at: (at, do(work[at])), range(len(work))))
            finally:
                stopped.set()
        return [done[at] for at in range(len(work))]

    def quoted(self, body: object) -> str:
        """The server's own words, as a sentence, without the key or a masked copy of it."""
        said = faults.explanation(body)
        if self._key:
            start, end = re.escape(self._key[:6]), re.escape(self._key[-4:])
            said = re.sub(rf"\S*(?:{start}|[*.…]{end})\S*", "…", said.replace(self._key, "…"))
        return f"It said: “{said[:300]}”" if said else "It gave no reason."

    def _retrying(self) -> tenacity.Retrying:
        failures, answers, idle_before = Counter[type](), self._answers, 0.0

        def pause(state: tenacity.RetryCallState) -> float:
            return _error_of(state).retry_after or _BACK_OFF(state)

        def is_hopeless(state: tenacity.RetryCallState) -> bool:
            nonlocal answers, idle_before
            error = _error_of(state)
            if isinstance(error, RateLimitError) and answers != self._answers:
                # Others got through, so the limit does lift.
                answers, idle_before, failures[RateLimitError] = self._answers, state.idle_for, 0
            failures[type(error)] += 1
            waited = state.idle_for - idle_before + state.upcoming_sleep
            return failures[type(error)] >= error.tries or waited > PATIENCE_SECONDS

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            wait=pause,
            stop=is_hopeless,
            before_sleep=self._notice_a_limit,
            sleep=self._sleep,
            reraise=True,
        )

    def _sleep(self, seconds: float) -> None:
        if getattr(self._thread, "stopped", threading.Event()).wait(seconds):
            raise ModelError("The run has stopped.")

    def _notice_a_limit(self, state: tenacity.RetryCallState) -> None:
        with self._lock:
            if isinstance(_error_of(state), RateLimitError) and not self._has_met_a_limit:
                self._has_met_a_limit = True
                self.notify(
                    f"waiting for the server's rate limit, up to {PATIENCE_SECONDS / 60:.0f} "
                    "minutes at a time."
                )

    def _send(self, route: str, request: Any, read: Callable[[Any], Answer]) -> Answer:
        response = self._exchange(route, request)
        try:
            body = response.json()
        except ValueError:
            body = response.text
        self._check_status(response, body)
        self._check_model(body)
        try:
            answer = read(body)
        except (AttributeError, LookupError, TypeError, ValueError):
            fault = f"The server's answer is not what was asked for. {self.quoted(body)}"
            if self.is_settled:  # some gateways report a passing fault with HTTP 200
                raise PassingError(fault, faults.retry_after(response.headers)) from None
            raise RejectedError(f"{fault} Check --server.") from None
        self._answers += 1
        return answer

    def _exchange(self, route: str, request: Any) -> httpx2.Response:
        with self._lock:
            self._waiting += 1
            timeout = httpx2.Timeout(TIMEOUT_SECONDS * self._waiting, connect=5)
        try:
            method, url = "POST" if request else "GET", self.address.url(route)
            return self._http.request(method, url, json=request, timeout=timeout)
        except httpx2.ReadTimeout:
            raise StalledError("The server did not answer in time.") from None
        except (httpx2.RequestError, httpx2.InvalidURL):
            raise PassingError(
                "Cannot reach the server. Check that it runs, and the host and port in --server."
            ) from None
        finally:
            with self._lock:
                self._waiting -= 1

    def _check_status(self, response: httpx2.Response, body: object) -> None:
        status = response.status_code
        if status == 402 or faults.is_out_of_credit(body):
            raise ModelError(f"The account's credit is used up. {self.quoted(body)}")
        if response.is_success:
            return
        said, wait = self.quoted(body), faults.retry_after(response.headers)
        if status == 429:
            how_long = f"{wait:,.0f} seconds" if wait and wait > PATIENCE_SECONDS else "a while"
            raise RateLimitError(
                f"The server's rate limit has not lifted. {said} "
                f"Wait {how_long}, and the same command resumes.",
                wait,
            )
        fault = f"The server failed on '{self.model}' (HTTP {status}). {said}"
        if status in (408, 409) or (status >= 500 and status != 501):
            raise PassingError(fault, wait)
        if status == 401 or (status == 403 and not self.is_settled):
            advice = "Check" if self._key else "Put its key in"
            fault = f"The server refused the key (HTTP {status}). {said} "
            fault += f"{advice} {self.address.key_variable}."
        raise RejectedError(fault, status, faults.explanation(body))

    def _check_model(self, body: object) -> None:
        """Someone may restart a server with another model in the middle of a run."""
        match body:
            case {"model": str(model)} if model:
                self.replying_model = self.replying_model or model
                if model != self.replying_model:
                    raise ModelError(
                        f"The server now answers as '{model}', and not '{self.replying_model}'."
                    )


def _error_of(state: tenacity.RetryCallState) -> PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, PassingError)
    return error
