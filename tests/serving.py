"""A real server on loopback, in a thread of the test's own process."""

import json
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx2

from tenure.server import management
from tenure.server.access import COMMAND_LINE
from tenure.server.running import Replica
from tenure.server.settings import Settings
from tenure.server.site import open_project_site, open_site
from tenure.store.team.bases import create_base, find_base


class Served:
    """Serves the URL `database`, or else `project` as the base `local`: with `is_own`, as `tenure ui` does."""

    def __init__(self, database=None, project=None, is_own=False, **settings):
        with ExitStack() as stack:
            opening = open_site(database) if database else open_project_site(replace(project, is_served=not is_own))
            self.site = stack.enter_context(opening)
            self.replica = Replica(self.site, Settings(**{"port": 0, "grace": 2} | settings))
            self.service, self.database, self.url = self.replica.service, self.site.database, self.replica.url
            thread = threading.Thread(target=self.replica.run, daemon=True)
            thread.start()
            stack.callback(thread.join, 20)
            stack.callback(self.replica.stop)
            self.http = stack.enter_context(httpx2.Client(base_url=self.url, timeout=60, trust_env=False, verify=False))
            self.operator = self.new_token(operator=True, name="operator").token
            self._stack = stack.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def new_token(self, **request):
        return management.create_token(self.site, COMMAND_LINE, management.NewTokenRequest(**request))

    def token(self, base, role="write", **request):
        """A new token's secret. The base is made if it is not there."""
        self._ensure(base)
        return self.new_token(bases=[base], role=role, **request).token

    def request(self, method, path, token, headers=(), **options):
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, path, headers=bearer | dict(headers), **options)

    def get(self, path, token, **options):
        return self.request("GET", path, token, **options)

    def post(self, path, token, json=None, **options):
        return self.request("POST", path, token, json=json, **options)

    def call(self, base, operation, /, **arguments):
        """As the operator, and it must succeed. Gives the JSON result, or an export's list of records."""
        self._ensure(base)
        reply = self.post(f"/v1/bases/{base}/{operation.replace(' ', '/')}", self.operator, arguments)
        assert reply.status_code == 200, reply.text
        is_export = "ndjson" in reply.headers["content-type"]
        return [json.loads(line) for line in reply.text.splitlines()] if is_export else reply.json()

    def _ensure(self, base):
        if not find_base(self.database, base):
            create_base(self.database, base)
