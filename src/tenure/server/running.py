"""Listen, serve until told to stop, and let what is in flight finish."""

import gc
import hashlib
import os
import secrets
import signal
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import uvicorn

from tenure.model.errors import InvalidInputError, StorageError
from tenure.repo.project import user_folder
from tenure.server.app import build_app
from tenure.server.chores import do_chores, save_use, start_chores
from tenure.server.logs import log, logging_to_standard_error
from tenure.server.service import Service
from tenure.server.settings import Settings
from tenure.server.site import Site

_KEEP_ALIVE = 75
"""Seconds. Longer than a load balancer keeps an idle connection, or it would now and then send on a closed one."""


class Replica:
    """Once it is made it has its port, and connections wait until `run` answers them."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self.service = Service(site, settings, _cache_folder(site, settings))
        config = uvicorn.Config(
            build_app(self.service),
            http="h11",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=settings.grace,
        )
        self._server = uvicorn.Server(config)
        self._socket = _listen(settings.host, settings.port)
        host, port = self._socket.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def one_time_link(self, token: str) -> str:
        """To the page, which trades the code for the token. A browser sends no fragment, so no log can hold it."""
        code = secrets.token_urlsafe(24)
        self.service.codes[code] = token
        return f"{self.url}/#code={code}"

    def run(self) -> None:
        chores = start_chores(self.service)
        try:
            with closing(self._socket):
                self._server.run([self._socket])
        finally:
            self.service.stopping.set()
            for lane in self.service.lanes.all:
                lane.close()
            for thread in chores:
                thread.join(1)
            do_chores(self.service, [save_use])

    def stop(self) -> None:
        self._server.should_exit = True

    def run_as_process(self, announce: Callable[[], None], log_level: str = "info") -> None:
        """Until SIGTERM or Ctrl-C, which are the ordinary way to end."""
        # Uvicorn raises the signal again when it has finished, for the handler that was there before.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: self.stop())
        gc.freeze()
        gc.set_threshold(50_000)
        with logging_to_standard_error(log_level):
            announce()
            log("started", url=self.url, database=self.service.database.shown, cache=str(self.service.cache))
            self.run()
            log("stopped")
        # Python waits for its threads. Work that is still going has had its time, and its transaction is undone.
        leave = threading.Timer(2, os._exit, [0])
        leave.daemon = True
        leave.start()


def _cache_folder(site: Site, settings: Settings) -> Path:
    """Each database has its own, since a sweep drops whatever its database does not know."""
    parent = Path(os.path.expanduser(settings.cache or user_folder() / "server-cache")).absolute()
    folder = parent / hashlib.sha256(site.database.shown.encode()).hexdigest()[:16]
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # Otherwise the replica would pass its health check, and fail its requests.
        with tempfile.TemporaryFile(buffering=0, dir=folder) as trial:
            trial.write(b"x")
    except OSError as error:
        raise StorageError(f"Cannot write in {folder}: {error.strerror}.", "Give `cache` another folder.") from None
    return folder


def _listen(host: str, port: int) -> socket.socket:
    try:
        places = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(places, key=lambda place: place[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=2_048)
    except (OSError, UnicodeError) as error:
        cause = os.strerror(error.errno) if type(error) is OSError and error.errno else str(error)
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: {cause}.", "Choose another `host` or `port`."
        ) from None
    # Connections inherit it. Without it, a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
