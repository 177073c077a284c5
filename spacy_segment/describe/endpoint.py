"""A language model behind a server that has OpenAI's chat API."""

import os
import re
import time
import warnings
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests
from spacy.util import registry
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ..checks import check_count, check_number
from .language_model import LanguageModel, NoAnswerError, PromptTooLongError, without_thoughts

KEY_VARIABLE = "SPACY_SEGMENT_API_KEY"
TIMEOUT, CONCURRENCY = 120.0, 4

_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_CONNECT_TIMEOUT = 10.0
_RETRY_PAUSES = (0.5, 2.0, 4.0)  # seconds, unless the server names its own
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_FAILURES_IN_A_ROW = 8
_LONGEST_REASON = 300
# llama.cpp and vLLM know the first way to ask a model not to think, and Ollama the second.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large|many tokens)", re.I)
_SMALLEST_CONTEXT = 1000


class EndpointWarning(UserWarning):
    """Says where a pipeline will send text."""


class _RefusedError(NoAnswerError):
    """The server objects to this request, perhaps only to its optional settings."""


class _UnavailableError(NoAnswerError):
    """The server is slow or failing."""


class _UnusableError(_UnavailableError):
    """The URL, the key or the model's name is wrong, unless they have worked before."""


class Endpoint(LanguageModel):
    """The model `name` on the server at `url`. The key is read from the environment when needed."""

    def __init__(
        self, url: str, name: str, *, timeout: float = TIMEOUT, concurrency: int = CONCURRENCY
    ) -> None:
        if not isinstance(name, str) or not name:
            raise ValueError(f"`name` must be a model that the server has, but is {name!r}.")
        self.url, self.name = _check_url(url), name
        self.timeout = check_number("timeout", timeout, least=0.001, most=86_400)
        self.concurrency = check_count("concurrency", concurrency)
        self._has_answered = self._needs_plain_requests = False
        self._n_failures = 0
        self._given_up_until, self._last_failure = 0.0, ""

    def answer(self, prompts: list[str], max_tokens: int) -> list[str | NoAnswerError]:
        # Unlike an executor's, its threads do not hold up an exit after Ctrl-C.
        from multiprocessing.pool import ThreadPool

        attempt = partial(self._attempt, max_tokens=max_tokens)
        # The first goes alone, so that a wrong key or name costs one request.
        answers = [] if self._has_answered else list(map(attempt, prompts[:1]))
        with ThreadPool(self.concurrency) as pool:
            return answers + pool.map(attempt, prompts[len(answers) :], chunksize=1)

    def _attempt(self, prompt: str, max_tokens: int) -> str | NoAnswerError:
        """A server that keeps failing is left alone for a while, so that the run still ends."""
        if time.time() < self._given_up_until:
            return NoAnswerError(self._last_failure)
        try:
            text = self._complete(prompt, max_tokens)
        except _UnavailableError as error:
            if isinstance(error, _UnusableError) and not self._has_answered:
                raise ConnectionError(f"Cannot use {self.name!r} at {self.url}: {error}") from None
            self._n_failures, self._last_failure = self._n_failures + 1, str(error)
            if self._n_failures >= _FAILURES_IN_A_ROW:
                self._given_up_until = max(self._given_up_until, time.time() + self.timeout)
            return error
        except NoAnswerError as error:
            return error
        self._has_answered, self._n_failures = True, 0
        return text

    def _complete(self, prompt: str, max_tokens: int) -> str:
        """Servers differ in the settings that they allow, so the second try has none."""
        plain = {"model": self.name, "messages": [{"role": "user", "content": prompt}]}
        if not self._needs_plain_requests:
            settings = {"temperature": 0, "max_tokens": max_tokens, **_NO_THINKING}
            try:
                return _read_answer(self._post(plain | settings), prompt)
            except _RefusedError:
                pass
        try:
            text = _read_answer(self._post(plain), prompt)
        except _RefusedError as error:
            # Some servers give a wrong key or model the same status as a text that they refuse.
            if re.search(r"\bmodel\b|api.key", str(error), re.IGNORECASE):
                raise _UnusableError(error) from None
            raise
        self._needs_plain_requests = True
        return text

    def _post(self, body: dict[str, Any]) -> requests.Response:
        """A successful response, after any retries."""
        for pause in (*_RETRY_PAUSES, None):
            asked = 0.0
            try:
                response = self._send(body)
            except requests.ReadTimeout:
                raise _UnavailableError(f"no answer within {self.timeout:g} seconds") from None
            except requests.RequestException as error:
                reason = f"no connection ({_first_cause(error)})"
                was_reached = "aborted" in str(error) or "broken" in str(error)
                if not was_reached and not self._has_answered:
                    raise _UnusableError(f"{reason}. Is the server running?") from None
            else:
                # Some servers answer a wrong path with 200, and an error or their home page.
                if response.status_code == 200 and b'"choices"' in response.content:
                    return response
                reason = self._reason(response)
                _raise_unless_transient(response, reason)
                asked = _retry_after(response)
            if asked > self.timeout:
                self._given_up_until = time.time() + asked
                raise _UnavailableError(f"{reason}, and asks for a pause of {asked:.0f} seconds")
            if pause:
                time.sleep(asked or pause)
        raise _UnavailableError(reason)

    def _send(self, body: dict[str, Any]) -> requests.Response:
        with requests.Session() as session:
            # Text for this computer must not leave it by way of a proxy.
            session.trust_env = urlsplit(self.url).hostname not in _THIS_COMPUTER
            return session.post(
                f"{self.url}/chat/completions",
                json=body,
                auth=self._authorize,
                timeout=(min(_CONNECT_TIMEOUT, self.timeout), self.timeout),
                allow_redirects=False,
            )

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if key := self._key():
            request.headers["Authorization"] = f"Bearer {key}"
        return request

    def _key(self) -> str:
        # Many people have OpenAI's key set for other programs, and no other company may get it.
        may_have_it = urlsplit(self.url).hostname in ("api.openai.com", *_THIS_COMPUTER)
        variable = "OPENAI_API_KEY" if may_have_it and not os.getenv(KEY_VARIABLE) else KEY_VARIABLE
        key = os.getenv(variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise _UnusableError(f"{variable} has a character that no key has. Set it again.")
        return key

    def _reason(self, response: requests.Response) -> str:
        """The server's own words, on one line, without the key that some servers quote."""
        try:
            said = response.json()
        except ValueError:
            said = response.reason if "<html" in response.text.lower() else response.text
        while isinstance(said, dict) and (keys := said.keys() & {"error", "message", "detail"}):
            said = said[max(keys)]
        if response.is_redirect:
            said = f"redirects are not followed. It points to {response.headers['Location']}"
        said = str(said).replace(key, "[key]") if (key := self._key()) else str(said)
        words = "".join(c if c.isprintable() else " " for c in said[:_LONGEST_REASON]).split()
        return f"the server answered {response.status_code}: {' '.join(words).rstrip('.')}"


def _check_url(url: Any) -> str:
    """The messages leave the URL out, since a wrong one may hold a secret."""
    parts = urlsplit(url if isinstance(url, str) and url.isprintable() else "")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("The endpoint must be a URL such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or "\\" in url or parts.query or parts.fragment:
        raise ValueError(
            "The endpoint's URL is shown and saved, so it cannot have a password or a query. Put "
            f"a key in the environment variable {KEY_VARIABLE}."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def _raise_unless_transient(response: requests.Response, reason: str) -> None:
    status = response.status_code
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(reason)):
        raise PromptTooLongError
    if status in (400, 422):
        raise _RefusedError(reason)
    if status not in _TRANSIENT_STATUSES:
        advice = {
            200: " That is no chat completion. Check that the URL ends in /v1 or the like.",
            401: f" The key is read from {KEY_VARIABLE}.",
            404: " Check the model's name, and that the URL ends in /v1 or the like.",
        }
        raise _UnusableError(f"{reason}.{advice.get(status, '')}")


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except InvalidHeader:
        return 0.0


def _read_answer(response: requests.Response, prompt: str) -> str:
    try:
        completion = response.json()
        choice = completion["choices"][0]
        text = without_thoughts(choice["message"].get("content") or "")
        n_read = int((completion.get("usage") or {}).get("prompt_tokens") or 0)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _UnavailableError("the server's answer is no chat completion") from None
    # Ollama cuts a long prompt short without an error. Every word is at least one token.
    if _SMALLEST_CONTEXT <= n_read < len(prompt.split()):
        raise PromptTooLongError(n_read / len(prompt.split()) / 2)
    is_cut_off = choice.get("finish_reason") == "length"
    if is_cut_off and not text:
        raise _RefusedError("the whole answer was spent on thinking")
    # Half a sentence can say the opposite of the whole.
    return text.rpartition("\n")[0] if is_cut_off else text


def _first_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__


@registry.misc("spacy_segment.Endpoint.v1")
def make_endpoint(
    url: str, name: str, timeout: float = TIMEOUT, concurrency: int = CONCURRENCY
) -> Endpoint:
    endpoint = Endpoint(url, name, timeout=timeout, concurrency=concurrency)
    # Whoever loads a pipeline may not have written its config.
    warnings.warn(
        f"This pipeline sends the text of documents to {endpoint.url}, for the model {name!r}.",
        EndpointWarning,
        stacklevel=2,
    )
    return endpoint
