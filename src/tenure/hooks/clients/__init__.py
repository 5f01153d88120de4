"""Each client's payloads and answers. A new client is one module here, named in `NAMES`."""

from tenure.hooks.clients.client import Client

NAMES = ("claude", "codex", "cursor", "copilot", "windsurf", "gemini")


def load(name: str) -> Client:
    client: Client = __import__(f"{__name__}.{name}", fromlist=["CLIENT"]).CLIENT
    return client
