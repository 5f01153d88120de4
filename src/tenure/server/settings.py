"""What an operator chooses about a server, and the limits that are fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenure.operations.declare import option

LOCAL = "local"
"""The base that stands for the working tree, when there is no `--database`."""

LARGEST_BODY = 1_000_000
LARGEST_UPLOAD = 64_000_000
"""In bytes: any request, and one of an operation that takes content."""
DEEPEST_NESTING = 32
MOST_VALUES = 20_000
BODY_PATIENCE = 30
"""Seconds that a client may pause while it sends."""
FAILURES_A_SECOND, FAILURES_AT_ONCE = 5, 300
"""Failed authentications, from one address."""


@dataclass(frozen=True)
class Settings:
    """Serve bases over REST and MCP, with a page to see them.

    With --database it serves the bases in that database, and any number of replicas may share a PostgreSQL. Without,
    it serves this project as the base `local`. Requests need a token: see `tenure token create`.
    """

    host: str = option("The address to listen on.", "127.0.0.1", metavar="HOST")
    port: int = option("The port; 0 takes a free one.", 8377, maximum=65_535)
    allowed_hosts: Sequence[str] = option(
        "A name that clients or a proxy use for this server.", (), flag="--allow-host", metavar="NAME"
    )
    cache: str | None = option("This replica's disposable files, if not under TENURE_HOME.", metavar="DIR")
    rate: int = option("Requests a second for each token, on this replica; 0 for no limit.", 500)
    grace: int = option("Seconds that requests in flight are given to finish at shutdown.", 25, maximum=3_600)


@dataclass(frozen=True)
class PageSettings:
    """See this project's facts, inbox, migrations and modules in a browser.

    It listens on loopback only, and prints a link that works once. Unlike `serve`, it shows your personal and followed
    facts too.
    """

    port: int = option("The port, if not a free one.", 0, maximum=65_535)
    no_browser: bool = option("Only print the link.", False)
