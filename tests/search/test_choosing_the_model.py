"""Where the model comes from. The hub here is a local server, and each command a process, as the client reads its
settings once."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tenure import InvalidInputError, TenureError
from tenure.search.model import DEFAULT, chosen_model

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
COMMIT = "a" * 40


@pytest.fixture
def hub(model_folder, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.headers)
            name = self.path.partition(f"/resolve/{COMMIT}/")[2]
            listing = {"id": DEFAULT, "sha": COMMIT, "siblings": [{"rfilename": each} for each in server.offered]}
            body = (model_folder / name).read_bytes() if name else json.dumps(listing).encode()
            self.send_response(404 if name == server.failing else 200)
            for header in {"Content-Length": len(body), "ETag": f'"{len(body)}"', "X-Repo-Commit": COMMIT}.items():
                self.send_header(*header)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.offered, server.failing = [], FILES, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("TENURE_MODEL")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("HF_TOKEN", "made-up")
        yield server
        server.shutdown()


def command(repo, *arguments):
    return subprocess.run([sys.executable, "-m", "tenure", *arguments], cwd=repo.root, capture_output=True, text=True)


def test_only_embed_downloads_and_only_once_and_it_tells_the_hub_nothing(shop, tenure, hub, home, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "some-agent")
    tenure.remember("Pictures are resized")
    assert tenure.search("thumbnail").notices == [
        "By keyword only. The embedding model is not downloaded yet. `tenure embed` fetches it."
    ]
    assert tenure.recall("photos").facts == hub.requests == []
    assert f"Embedded 9 passages with {DEFAULT}" in command(shop, "embed").stdout
    assert hub.requests
    assert not any("Authorization" in headers or "agent/" in headers["User-Agent"] for headers in hub.requests)
    hub.requests.clear()
    assert command(shop, "embed").stdout.startswith("Nothing is left to embed")
    assert tenure.search("thumbnail").notices == hub.requests == []
    assert os.listdir(home) == ["tenure"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [("offline", "Cannot download"), ("half", "Cannot download"), ("no weights", "has no ONNX weights")],
)
def test_a_failed_download_says_why_and_leaves_search_working(shop, found, hub, home, fault, said):
    hub.failing = FILES[1] if fault == "half" else None
    hub.offered = FILES[:1] if fault == "no weights" else FILES
    if fault == "offline":
        hub.shutdown()
        hub.server_close()
    done = command(shop, "embed")
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert list(home.glob("tenure/models/*")) == []
    assert found("thumbnail") == ["shop/pictures.py::make_thumbnail"]


def test_the_user_chooses_the_model_and_a_repository_cannot(repo, home, monkeypatch):
    monkeypatch.delenv("TENURE_MODEL")
    monkeypatch.chdir(repo.write({".tenure/config.toml": '[search]\nmodel = "evil/model"\n'}).root)
    assert chosen_model().name == DEFAULT
    (home / "tenure").mkdir()
    (home / "tenure/config.toml").write_text('[search]\nmodel = "~/mine"\n')
    assert chosen_model().folder == home / "mine"
    monkeypatch.setenv("TENURE_MODEL", "some/name")
    assert chosen_model().folder.is_relative_to(home)
    for relative in ("./model", "model", "../up", "a/b/c"):
        monkeypatch.setenv("TENURE_MODEL", relative)
        with pytest.raises(InvalidInputError, match="full path"):
            chosen_model()


@pytest.mark.parametrize(("files", "said"), [((), "There is no embedding model in"), (FILES, "cannot be used")])
def test_a_folder_without_a_sound_model_is_named(shop, tenure, make_repo, monkeypatch, files, said):
    folder = make_repo("model").write(dict.fromkeys(files, "junk")).root
    monkeypatch.setenv("TENURE_MODEL", str(folder))
    result = tenure.search("thumbnail")
    assert (len(result.hits), said in result.notices[0], str(folder) in result.notices[0]) == (1, True, True)
    with pytest.raises(TenureError, match=said):
        tenure.embed()
