"""Which repository is meant, where its API is, and which token is for it. Nothing here reads the working tree."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from tenure.model.errors import InvalidInputError
from tenure.repo import outside
from tenure.repo.project import Project
from tenure.repo.user_config import Settings, user_config_path, user_settings
from tenure.sources.web import credential, origin

PUBLIC = "github.com"

_NAME = r"(?P<owner>[\w-][\w.-]*)/(?P<name>(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?/?"
_HOST = r"(?P<host>[\w.-]+(?::\d+)?)"
_TYPED = (rf"(?i:github):(?:{_HOST}/)?{_NAME}", rf"(?i:github:)?(?i:https?)://{_HOST}/{_NAME}(?:/pulls|/issues)?")
_REMOTES = (rf"https?://(?:[^/]*@)?{_HOST}/{_NAME}", rf"(?:ssh://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+/|[:/]){_NAME}")


class Repository(NamedTuple):
    host: str
    owner: str
    name: str

    @property
    def path(self) -> str:
        return f"{self.owner}/{self.name}"

    def __str__(self) -> str:
        return (f"github:{self.path}" if self.host == PUBLIC else f"github:{self.host}/{self.path}").lower()


class Access(NamedTuple):
    api: str
    token: str | None


def repository_for(project: Project, written: str) -> Repository:
    """Plain `github` is the clone's own, if its host is one that the user has set up."""
    if written.lower() in ("github", "github:"):
        known = [each for each in remotes(project) if _is_set_up(each.host)]
        if not known:
            raise InvalidInputError("No remote of this clone is on a known GitHub host.", "Write github:OWNER/NAME.")
        return known[0]
    found = _read(written, _TYPED)
    if not found or (written.lower().startswith("http") and not _is_set_up(found.host)):
        raise InvalidInputError(
            "It does not name a repository on a known GitHub host, and web pages are not fetched.",
            f"Write github:OWNER/NAME or github:HOST/OWNER/NAME; hosts are set up in {user_config_path()}.",
        )
    return found


def repository_at(url: str) -> Repository | None:
    """The one whose page this is, on whatever host."""
    return _read(url, _REMOTES[:1])


def remotes(project: Project) -> list[Repository]:
    """What a fork was made from comes first."""
    urls = outside.remote_urls(project)
    names = sorted(urls, key=lambda name: (name != "upstream", name != "origin"))
    return [found for name in names if (found := _read(urls[name], _REMOTES))]


def access(host: str) -> Access:
    settings = _settings(host)
    stated = settings.get("api_url", str) or (os.environ.get("GITHUB_API_URL") if host == _actions_host() else None)
    has_own_api_host = host == PUBLIC or host.endswith(".ghe.com")
    api = (stated or (f"https://api.{host}" if has_own_api_host else f"https://{host}/api/v3")).rstrip("/")
    origin(api)
    # As for the `gh` command. In Actions, the token is for whichever host runs the job.
    usual = ["GH_TOKEN", "GITHUB_TOKEN"] if host == _actions_host() else []
    if host == os.environ.get("GH_HOST", "").lower() != PUBLIC:
        usual += ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    return Access(api, credential(settings, "token_env", api, *usual))


def _actions_host() -> str:
    """The host that GITHUB_TOKEN and GITHUB_API_URL are for."""
    url = os.environ.get("GITHUB_SERVER_URL") or os.environ.get("GITHUB_API_URL") or ""
    return urlsplit(url).netloc.lower().removeprefix("api.") or PUBLIC


def _default_host() -> str:
    return os.environ.get("GH_HOST", "").lower() or _actions_host()


def _settings(host: str) -> Settings:
    hosts = user_settings("github")
    if any(not isinstance(table, dict) or dict in map(type, table.values()) for table in hosts.values.values()):
        raise hosts.error("each table must be named for a host, in quotes.", 'Write [github."github.example.com"].')
    return hosts.table(next((name for name in hosts.values if name.lower() == host), host)).only("api_url", "token_env")


def _is_set_up(host: str) -> bool:
    return host in (PUBLIC, _default_host(), *map(str.lower, user_settings("github").values))


def _read(written: str, shapes: tuple[str, ...]) -> Repository | None:
    for shape in shapes:
        if match := re.fullmatch(shape, written, re.ASCII):
            host = (match["host"] or _default_host()).lower().removeprefix("www.")
            return Repository(host, match["owner"], match["name"])
    return None
