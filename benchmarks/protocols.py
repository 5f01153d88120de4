"""Run two outside test suites against a server that this script starts on loopback.

    python benchmarks/protocols.py --schemathesis st [--database URL] [--base shop|local] [--examples N]
    python benchmarks/protocols.py --conformance "npx @modelcontextprotocol/conformance@0.2.0-alpha.12"

The conformance suite needs Node 22. The exit status is 1 after a server error, or if a check that applies fails.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

CHECKS = """not_a_server_error status_code_conformance content_type_conformance response_headers_conformance
response_schema_conformance unsupported_method ignored_auth"""
# The others call tools that only the suite's own example server has, or need features that this one does not declare.
SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "server-stateless",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
)
NOT_APPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability": "calls the example server's tool that needs sampling",
    "sep-2575-missing-capability-http-400": "calls the same tool",
    "sep-2549-prompts-list-caching-hints": "a base declares no prompts",
    "sep-2549-resources-list-caching-hints": "a base declares no resources",
    "sep-2549-resources-templates-list-caching-hints": "a base declares no resources",
}
FACTS = (
    {"text": "Use requests for HTTP", "topic": "http.client", "value": "requests"},
    {"text": "We moved from requests to httpx because of HTTP/2"},
    {"text": "Prices are in cents", "about": ["shop.py"]},
)


class Server:
    """`tenure serve` in a scratch project, with a home of its own."""

    def __init__(self, folder: Path, database: str | None) -> None:
        self.folder, self.project, self.log = folder, folder / "project", folder / "log"
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("TENURE_", "GIT_"))}
        self.environment = kept | {"TENURE_HOME": str(folder / "home"), "TENURE_MODEL": "none", "DO_NOT_TRACK": "1"}
        self.environment |= {"TENURE_DATABASE": database} if database else {}
        self.project.mkdir()
        (self.project / "shop.py").write_text("def price():\n    return cents()\n\ndef cents(): ...\n")
        for words in ("init -q", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm Start"):
            subprocess.run(["git", *words.split()], cwd=self.project, check=True)

    def token(self, *words: str) -> str:
        line = [sys.executable, "-m", "tenure", *words, "--json"]
        return json.loads(subprocess.check_output(line, cwd=self.project, env=self.environment))["token"]

    @contextmanager
    def running(self):
        line = [sys.executable, "-m", "tenure", "serve", "--port", "0", "--json"]
        with (
            self.log.open("w") as log,
            subprocess.Popen(line, cwd=self.project, env=self.environment, stdout=subprocess.PIPE, stderr=log) as run,
        ):
            try:
                yield json.loads(run.stdout.readline())["url"]
            finally:
                run.terminate()


def schemathesis(command: list[str], server: Server, url: str, token: str, options: argparse.Namespace) -> bool:
    """The operations on one base; then the management, which may well delete that base or revoke its own token."""
    with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http:
        for fact in FACTS:
            http.post(f"/v1/bases/{options.base}/remember", json=fact).raise_for_status()
        document = http.get("/openapi.json").json()
    # It draws the same idempotency keys again and again, which would end most writes before they began.
    for path, methods in document["paths"].items():
        if "{base}/" in path and not path.endswith("/remember"):
            methods["post"]["parameters"] = [each for each in methods["post"]["parameters"] if each["in"] != "header"]
    (server.folder / "openapi.json").write_text(json.dumps(document))
    shared = ["openapi.json", "--url", url, "-H", f"Authorization: Bearer {token}", "-c", ",".join(CHECKS.split())]
    shared += ["--seed", str(options.seed), "--max-examples", str(options.examples), "--suppress-health-check", "all"]
    shared += ["--warnings", "off", "--generation-database", "none", "--continue-on-failure"]
    passed = True
    for config, choice in ((f'[parameters]\n"path.base" = "{options.base}"\n', "--include-tag"), ("", "--exclude-tag")):
        (server.folder / "schemathesis.toml").write_text(config)
        line = [*command, "run", *shared, choice, "operations"]
        passed &= subprocess.run(line, cwd=server.folder, env=server.environment, check=False).returncode == 0
    return passed


def conformance(command: list[str], server: Server, url: str, token: str, options: argparse.Namespace) -> bool:
    passed = True
    with relay(url, token) as relayed:
        for scenario in options.scenario or SCENARIOS:
            line = [*command, "server", "--url", f"{relayed}/v1/bases/{options.base}/mcp", "--scenario", scenario]
            output = server.folder / scenario
            subprocess.run([*line, "-o", output], env=server.environment, stdout=subprocess.DEVNULL, check=False)
            checks = [check for file in output.rglob("checks.json") for check in json.loads(file.read_text())]
            failed = [check["id"] for check in checks if check["status"] == "FAILURE"]
            succeeded = sum(check["status"] == "SUCCESS" for check in checks)
            print(f"{scenario}: {succeeded} of {succeeded + len(failed)} checks passed")
            for name in failed:
                print(f"  {name}: {NOT_APPLICABLE.get(name, 'FAILED')}")
            passed &= succeeded > 0 and NOT_APPLICABLE.keys() >= set(failed)
    return passed


@contextmanager
def relay(url: str, token: str):
    """The suite cannot send a token. This adds one, and leaves every other header as it came, Host included."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            with closing(HTTPConnection(urlsplit(url).netloc)) as onward:
                onward.putrequest(self.command, self.path, skip_host=True, skip_accept_encoding=True)
                for name, value in [*self.headers.items(), ("Authorization", f"Bearer {token}")]:
                    onward.putheader(name, value)
                onward.endheaders(self.rfile.read(int(self.headers.get("Content-Length", 0))))
                reply = onward.getresponse()
                self.send_response_only(reply.status)
                for name, value in reply.getheaders():
                    if name.lower() not in ("transfer-encoding", "connection"):
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_DELETE = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--schemathesis", metavar="COMMAND", type=shlex.split)
    parser.add_argument("--conformance", metavar="COMMAND", type=shlex.split)
    parser.add_argument("--database", metavar="URL", help="an empty one; by default SQLite")
    parser.add_argument("--base", choices=("shop", "local"), default="shop", help="a hosted base, or a working tree")
    parser.add_argument("--examples", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scenario", action="append")
    options = parser.parse_args()
    if not (options.schemathesis or options.conformance):
        parser.error("give --schemathesis, --conformance or both")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), options.database)
        if options.base != "local":
            server.token("base", "create", options.base)
        token = server.token("token", "create", "--operator")
        with server.running() as url:
            suites = ((conformance, options.conformance), (schemathesis, options.schemathesis))
            results = [suite(command, server, url, token, options) for suite, command in suites if command]
        lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    statuses = Counter(line["status"] for line in lines if line["event"] == "request")
    print(f"{statuses.total():,} requests, by status: {dict(sorted(statuses.items()))}")
    faults = Counter(json.dumps([x.get("route"), x["fault"], x.get("trace", [])[-3:]]) for x in lines if "fault" in x)
    for fault, times in faults.items():
        print(f"Server error, {times} times: {fault}")
    return 0 if all(results) and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
