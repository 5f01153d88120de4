import json
import os
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest
from local_servers import Server
from serving import Served

from tenure import Tenure


class Relay(Server):
    """Stands between followers and a real server, so that a test can see each request, and spoil it or its reply."""

    def __init__(self, served):
        super().__init__()
        self.served = served
        self.after = lambda request: None
        self._http = httpx2.Client(trust_env=False, verify=False, timeout=60)

    def answer(self, request):
        headers = {"Authorization": request.headers["Authorization"]}
        reply = self._http.post(self.served.url + request.path, json=request.body, headers=headers)
        return self.after(request) or (reply.status_code, {}, reply.content)

    def go_down(self):
        self.intercept = lambda request: (502, {}, b"Bad Gateway")

    def come_back(self):
        self.intercept = self.after = lambda request: None

    def close(self):
        super().close()
        self._http.close()


class User:
    """One person's clone, and their own folder. Calling it runs a method of the Python API."""

    def __init__(self, repo, home, monkeypatch):
        self.repo, self.home, self.warnings = repo, home, []
        self._monkeypatch = monkeypatch

    def __call__(self, command, /, *arguments, **options):
        self._monkeypatch.setenv("TENURE_HOME", str(self.home))
        self.warnings.clear()
        return getattr(Tenure(self.repo.root, warn=self.warnings.append), command)(*arguments, **options)

    def texts(self, *arguments, **options):
        return sorted(fact.text for fact in self("recall", *arguments, **options).facts if fact.base)

    def status(self):
        [base] = self("following").bases
        return base

    def configure(self, seconds):
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(f"[following]\nrefresh_seconds = {seconds}\n")

    def start(self, *arguments, **variables):
        environment = os.environ | {"TENURE_HOME": str(self.home), **variables}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([sys.executable, *arguments], cwd=self.repo.root, env=environment, text=True, **pipes)

    def run(self, *arguments, stdin="", **variables):
        """The status, output and errors of a command."""
        process = self.start("-m", "tenure", *arguments, **variables)
        output, errors = process.communicate(stdin, timeout=60)
        return process.returncode, output, errors

    def hook(self, event, **payload):
        payload = {"session_id": "one", "cwd": str(self.repo.root), **payload}
        process = self.start("-c", "from tenure.hooks import main; main()", "claude", event)
        return process.communicate(json.dumps(payload), timeout=60)[0]

    def bytes_kept(self):
        files = (path for folder in (self.home, self.repo.root) for path in folder.rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)


class Organisation:
    """The base `acme` on a real server, behind a relay."""

    def __init__(self, folder, make_repo, monkeypatch, stack):
        self.folder, self._make_repo, self._monkeypatch = folder, make_repo, monkeypatch
        self.database = folder / "server.db"
        self._running = stack.enter_context(ExitStack())
        self.relay = Relay(None)
        stack.callback(self.relay.close)
        self.start()
        self.url = f"{self.relay.url}/v1/bases/acme"

    def start(self):
        self._monkeypatch.setenv("TENURE_HOME", str(self.folder / "home-of-the-server"))
        self.served = self.relay.served = self._running.enter_context(Served(database=f"sqlite:///{self.database}"))

    def stop(self):
        self._running.close()

    def __call__(self, operation, /, **arguments):
        return self.served.call("acme", operation, **arguments)

    def texts(self):
        """Of every fact that was ever written, repeats included."""
        return sorted(event["text"] for event in self("export events") if event["type"] == "remember")

    def user(self, name="shop", files=None):
        repo = self._make_repo(name).write(files or {"app.py": "def main():\n    pass\n"})
        repo.commit()
        return User(repo, self.folder / f"home-of-{name}", self._monkeypatch)

    def follower(self, name="shop", files=None, role="write"):
        user = self.user(name, files)
        user.token = self.served.token("acme", role)
        user("follow", self.url, token=user.token)
        return user


@pytest.fixture
def acme(tmp_path, make_repo, monkeypatch):
    for name in ("TENURE_URL", "TENURE_TOKEN", "TENURE_ALLOW_HTTP"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:
        yield Organisation(tmp_path, make_repo, monkeypatch, stack)
