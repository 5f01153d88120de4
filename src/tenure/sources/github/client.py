"""GitHub's REST API: one request at a time, with its paging, ETags and rate limits."""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

from tenure.sources.formats.fields import objects_at, text_at
from tenure.sources.github.hosts import Access
from tenure.sources.web import EndpointError, Reply, Server

_PATIENCE = 60
_MOST_REDIRECTS = 5
_MOST_WAITS = 5
_RETRY_AFTER = (1, 3)
"""Seconds, for a server's own fault."""
_SECONDARY_LIMIT = 60
_RESUME = "Run it again to go on from here."


class RefusedError(EndpointError):
    """GitHub answered one request with an error. Others may still work."""

    def __init__(self, reply: Reply, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.status = reply.status


class Page(NamedTuple):
    items: list[dict[str, Any]]
    etag: str | None


class Client:
    def __init__(self, access: Access, path: str, longest_wait: int, warn: Callable[[str], None]) -> None:
        # Later versions leave out `merge_commit_sha`.
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if access.token:
            headers["Authorization"] = f"Bearer {access.token}"
        self._server = Server(access.api, headers, access.token, _PATIENCE)
        self._base = f"{access.api}/repos/{path}"
        self._has_token = bool(access.token)
        self._longest_wait, self._warn = longest_wait, warn
        self._free_at = 0.0

    def close(self) -> None:
        self._server.close()

    def items(self, path: str) -> list[dict[str, Any]]:
        return [item for page in self.pages(path) for item in page.items]

    def pages(self, path: str, etag: str | None = None) -> Iterator[Page]:
        """A list, as it is asked for. There are no pages if the first still has this ETag."""
        url: str | None = f"{self._base}/{path}{'&' if '?' in path else '?'}per_page=100"
        asked = set()
        while url:
            if url in asked:
                raise EndpointError(f"The pages of {path} at {self._server.host} go round in a circle.")
            asked.add(url)
            reply, etag = self._get(url, etag), None
            if reply.status == 304:
                return
            if not isinstance(reply.json, list):
                raise EndpointError(f"{self._server.host} did not answer with a JSON list.", "Check its api_url.")
            yield Page(objects_at(reply.json), reply.headers.get("etag"))
            url = urljoin(url, reply.links["next"]["url"]) if "next" in reply.links else None

    def _get(self, url: str, etag: str | None) -> Reply:
        retries, waits, redirects = iter(_RETRY_AFTER), 0, 0
        while True:
            self._wait()
            reply = self._server.ask(url, headers={"If-None-Match": etag} if etag else None)
            is_spent = reply.headers.get("x-ratelimit-remaining") == "0"
            until_reset = _seconds_to_reset(reply) if is_spent else None
            self._free_at = time.time() + (until_reset or 0)
            if reply.status in (200, 304):
                return reply
            after = reply.headers.get("retry-after", "")
            says_so = "rate limit" in text_at(reply.json, "message").lower()
            if reply.status == 429 or (reply.status == 403 and (is_spent or after or says_so)):
                if (waits := waits + 1) > _MOST_WAITS:
                    raise EndpointError(f"{self._server.host} still reports a rate limit: {reply.summary}.", _RESUME)
                pause = int(after[:9]) if after.isdecimal() else until_reset or _SECONDARY_LIMIT * 2 ** (waits - 1)
                self._free_at = time.time() + pause
            elif reply.status in (301, 302, 307, 308) and (redirects := redirects + 1) <= _MOST_REDIRECTS:
                url = urljoin(url, reply.headers.get("location", ""))
            elif reply.status >= 500 and (delay := next(retries, None)) is not None:
                time.sleep(delay)
            else:
                raise RefusedError(reply, f"{self._server.host} answered {reply.summary}.", self._remedy(reply.status))

    def _wait(self) -> None:
        seconds = self._free_at - time.time()
        if seconds > self._longest_wait:
            more = "" if self._has_token else " A token raises the limit."
            raise EndpointError(
                f"The rate limit of {self._server.host} is used up until"
                f" {datetime.fromtimestamp(self._free_at, UTC):%Y-%m-%dT%H:%M:%SZ}.",
                f"Run it again then, to go on from here, or raise `wait`.{more}",
            )
        if seconds > 0:
            self._warn(f"Waiting {seconds:.0f} s for the rate limit of {self._server.host}.")
            time.sleep(seconds)

    def _remedy(self, status: int) -> str:
        if status not in (401, 403, 404):
            return _RESUME
        if self._has_token:
            return "Check the name, and that the token is valid and may read pull requests and issues."
        return "Check the name. A private repository needs a token: GITHUB_TOKEN, or the host's token_env."


def _seconds_to_reset(reply: Reply) -> float | None:
    reset = reply.headers.get("x-ratelimit-reset", "")
    return max(int(reset[:10]) - time.time(), 0) + 1 if reset.isdecimal() else None
