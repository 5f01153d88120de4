"""Servers on the loopback interface that stand in for GitHub and for a model's endpoint."""

import json
import threading
import time
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit


class Request(NamedTuple):
    path: str
    query: dict
    headers: object
    body: object


class Server:
    """`answer(request)` gives (status, headers, body). `intercept` may give one first."""

    def __init__(self):
        self.requests = []
        self.intercept = lambda request: None
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
                request = Request(url.path, dict(parse_qsl(url.query)), self.headers, json.loads(sent or "null"))
                outer.requests.append(request)
                status, headers, body = outer.intercept(request) or outer.answer(request)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(data)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request):
        return 404, {}, {"message": "Not Found"}

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class GitHub(Server):
    """One repository, acme/shop, on an Enterprise host. It pages, tags and limits as GitHub's documentation says."""

    HOST = "git.acme.test"
    PREFIX = "/api/v3/repos/acme/shop/"

    def __init__(self):
        super().__init__()
        self.items, self.lists = {}, {}
        self.page_size, self.remaining, self.resets_in = 100, 5_000, 3_600
        self._ticks = 0

    def _now(self):
        self._ticks += 1
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_700_000_000 + 60 * self._ticks))

    def _message(self, body, user, url):
        kind = "Bot" if user.endswith("[bot]") else "User"
        return {"body": body, "user": {"login": user, "type": kind}, "created_at": self._now(), "html_url": url}

    def issue(self, number, title, body=None, *, path="issues"):
        item = self._message(body, "author", f"https://{self.HOST}/acme/shop/{path}/{number}")
        self.items[number] = item | {"number": number, "title": title, "state": "open", "comments": 0}
        self.touch(number)

    def pull(self, number, title, body=None, *, commits=(), files=(), branch="work"):
        self.issue(number, title, body, path="pull")
        self.touch(number, head={"ref": branch}, merged_at=None, closed_at=None, merge_commit_sha="f" * 40)
        self.lists[f"pulls/{number}/commits"] = [{"sha": sha, "commit": {"message": "Work"}} for sha in commits]
        self.lists[f"pulls/{number}/files"] = [{"filename": name} for name in files]

    def touch(self, number, **fields):
        self.items[number] |= {"updated_at": self._now(), **fields}

    def shut(self, number, *, merged_as=None):
        merge = {"merged_at": self._now(), "merge_commit_sha": merged_as} if merged_as else {}
        self.touch(number, state="closed", closed_at=self._now(), **merge)

    def comment(self, number, body, user="reviewer", *, at="issues/{}/comments", **fields):
        message = self._message(body, user, f"{self.items[number]['html_url']}#c{self._ticks}")
        self.lists.setdefault(at.format(number), []).append(message | {"id": self._ticks, **fields})
        self.touch(number, comments=1)
        return self._ticks - 1

    def _listed(self, path, query):
        if path not in ("pulls", "issues"):
            return self.lists.get(path, [])
        items = [each for each in self.items.values() if query.get("state", "open") in ("all", each["state"])]
        order = f"{query.get('sort', 'created')}_at"
        items.sort(key=lambda each: each[order], reverse=query.get("direction", "desc") == "desc")
        if path == "pulls":
            return [each for each in items if "head" in each]
        return [each | {"pull_request": {}} if "head" in each else each for each in items]

    def answer(self, request):
        if not request.path.startswith(self.PREFIX):
            return super().answer(request)
        reset = int(time.time()) + self.resets_in
        if not self.remaining:
            return 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}, {"message": "API rate limit exceeded"}
        items = self._listed(request.path.removeprefix(self.PREFIX), request.query)
        size, page = min(int(request.query.get("per_page", 30)), self.page_size), int(request.query.get("page", 1))
        body = json.dumps(items[(page - 1) * size : page * size]).encode()
        headers = {"etag": f'W/"{sha1(body).hexdigest()}"'}
        if request.headers.get("if-none-match") == headers["etag"]:
            return 304, headers, b""
        if page * size < len(items):
            headers["link"] = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        self.remaining -= 1
        return 200, headers | {"x-ratelimit-remaining": self.remaining, "x-ratelimit-reset": reset}, body


class Model(Server):
    """Gives `facts`, in the form of whichever of the two APIs is called. It counts four characters to a token."""

    def __init__(self):
        super().__init__()
        self.facts = []

    def answer(self, request):
        text = json.dumps({"facts": self.facts})
        sent, received = len(json.dumps(request.body)) // 4, len(text) // 4
        if request.path == "/v1/messages":
            usage = {"input_tokens": sent, "output_tokens": received}
            return 200, {}, {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}
        if request.path == "/v1/chat/completions":
            choice = {"message": {"content": text}, "finish_reason": "stop"}
            return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": sent, "completion_tokens": received}}
        return super().answer(request)
