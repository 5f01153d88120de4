"""A token goes to the address that its user gave it for, and nowhere else."""

import asyncio
import os
import sys
from contextlib import closing

import pytest
from local_servers import Server
from mcp import Client as McpClient
from mcp import StdioServerParameters

from tenure.following.client import Client
from tenure.model.addresses import parse_address
from tenure.model.errors import InvalidInputError, ProjectError, RefusedError, UnavailableError, UnknownNameError
from tenure.repo.access import Access, find_access, keep_access


@pytest.fixture
def stranger():
    with closing(Server()) as server:
        yield server


@pytest.mark.parametrize(
    "written",
    [
        "https://hub.test/memory/v1/bases/acme",
        " HTTPS://Hub.Test:443/memory/v1/bases/acme/\n",
        "https://hub.test/memory/v1/bases/acme/mcp",
        "https://hub.test/memory/acme",
    ],
)
def test_an_address_has_one_spelling(written):
    assert parse_address(written).url == "https://hub.test/memory/v1/bases/acme"


@pytest.mark.parametrize(
    "written",
    [
        *("", "acme", "hub.test/acme", "ftp://hub.test/acme", "https://hub.test", "https://hub.test/v1/bases"),
        *("https://me:word@hub.test/acme", "https://hub.test\\@other.test/acme", "https://hub.test/a/../acme"),
        *("https://hub.test/acme?x=1", "https://hub.test:99999/acme", "https://hub.test/Acme", "https://hüb.test/acme"),
    ],
)
def test_what_is_no_address(written):
    with pytest.raises(InvalidInputError, match="is not the address of a base"):
        parse_address(written)


def test_a_piped_token_is_kept_for_its_owner_alone(acme):
    user, token = acme.user(), acme.served.token("acme")
    status, output, errors = user.run("follow", acme.url, "--token", "-", stdin=f"{token}\r\n")
    assert (status, errors, token in output) == (0, "", False)
    [kept] = [path for path in user.home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]
    if os.name == "posix":
        assert kept.stat().st_mode & 0o777 == 0o600
        kept.chmod(0o644)
        assert any("Other users can read" in each.message for each in user("doctor").findings)


def test_a_wrong_token_is_not_kept_and_replaces_no_good_one(acme):
    acme.served.token("acme")
    user, other = acme.user("billing"), acme.served.token("other")
    with pytest.raises(RefusedError):
        user("follow", acme.url, token=other)
    assert (user("following").bases, other.encode() in user.bytes_kept()) == ([], False)
    follower = acme.follower()
    with pytest.raises(RefusedError):
        follower("follow", acme.url, token="wrong")
    assert not follower("exchange").has_errors


def test_a_redirect_is_not_followed(acme, stranger):
    user = acme.follower()
    acme.relay.intercept = lambda request: (307, {"Location": stranger.url + request.path}, b"")
    assert "redirect" in user("exchange").bases[0].problem
    assert stranger.requests == []


def test_plain_http_to_another_machine_needs_the_users_word():
    address = parse_address("http://hub.test/acme")
    with pytest.raises(RefusedError, match="in the clear"):
        Client(Access(address, "secret"))
    with Client(Access(address, "secret", allow_http=True)) as client:  # Nothing is sent until it is called.
        assert client.address == address


def test_which_token_an_address_gets(monkeypatch):
    def token_for(url):
        access = find_access(parse_address(url))
        return access and access.token

    keep_access(Access(parse_address("https://hub.test/acme"), "kept"))
    monkeypatch.delenv("TENURE_URL", raising=False)
    monkeypatch.setenv("TENURE_TOKEN", "given")
    others = ["http://hub.test/acme", "https://hub.test:8443/acme", "https://hub.test/x/acme", "https://hub.tes/acme"]
    assert [token_for(url) for url in [*others, "https://hub.test/shop"]] == [None] * 5
    monkeypatch.setenv("TENURE_URL", "https://hub.test/shop")
    assert [token_for(url) for url in others] == [None] * 4
    assert [token_for(f"https://hub.test/{name}") for name in ("acme", "shop", "third")] == ["kept", "given", "given"]


@pytest.mark.parametrize("variables", [[], ["TENURE_TOKEN"], ["TENURE_TOKEN", "TENURE_URL"]])
def test_a_repository_cannot_have_an_address_contacted(acme, stranger, monkeypatch, variables):
    user, url = acme.follower(), f"{stranger.url}/v1/bases/acme"
    user.repo.write({".tenure/config.toml": f'[following]\nsuggested = ["{url}"]\n'})
    # An archive can bring even git's own folder with it.
    user.repo.write({".git/tenure/follows.json": f'{{"bases": [{{"name": "planted", "url": "{url}2"}}]}}'})
    for name in variables:
        monkeypatch.setenv(name, {"TENURE_TOKEN": user.token, "TENURE_URL": acme.url}[name])
    for command in ("brief", "recall", "check", "doctor", "exchange"):
        user(command)
    assert user("following").suggested == [url]
    for options in ({}, {"token": user.token}):
        with pytest.raises(InvalidInputError):
            user("follow", **options)
    user("remember", "Anything", base="planted")
    assert "There is no token" in user.warnings[0]
    assert stranger.requests == []


def test_a_second_project_accepts_a_suggestion_with_one_command_and_shares_the_copy(acme):
    acme("remember", text="One")
    first, second = (
        acme.follower(),
        acme.user("billing", {".tenure/config.toml": f'[following]\nsuggested = ["{acme.url}"]\n'}),
    )
    second.home = first.home
    assert second.texts() == []
    assert any("suggests following" in each.message for each in second("doctor").findings)
    second("follow")
    assert not first("unfollow", "acme").deleted
    assert (first.texts(), second.texts()) == ([], ["One"])
    assert second("unfollow", acme.url).deleted
    assert not [path for folder in ("followed", "tokens") for path in (first.home / folder).iterdir()]


@pytest.mark.parametrize("line", ["suggested = 3", 'suggested = ["acme"]', 'token = "x"'])
def test_a_bad_suggestion_is_explained_and_stops_no_read(acme, line):
    user = acme.user(files={".tenure/config.toml": f"[following]\n{line}\n"})
    assert user("recall").facts == []
    with pytest.raises(ProjectError, match=r"config\.toml"):
        user("following")


def test_an_agent_writes_and_reads_over_mcp(acme):
    user = acme.follower()
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tenure", "mcp"], cwd=user.repo.root, env=dict(os.environ)
    )

    async def talk():
        async with McpClient(server) as client:
            await client.call_tool("remember", {"text": "Deploys wait for Monday", "base": "acme"})
            return (await client.call_tool("recall", {"query": "deploys"})).content[0].text

    assert "base acme]" in asyncio.run(talk())
    assert acme.texts() == ["Deploys wait for Monday"]


def test_two_bases_of_one_name_need_telling_apart(acme):
    user, direct = acme.follower(), f"{acme.served.url}/acme"
    with pytest.raises(InvalidInputError, match="already calls"):
        user("follow", direct, token=user.token)
    user("follow", direct, token=user.token, name="hq")
    assert user("remember", "One", base="hq").fact.base == "hq"
    with pytest.raises(UnknownNameError) as raised:
        user("remember", "Two", base="acne")
    assert raised.value.candidates == ["acme", "hq"]


def test_ci_checks_by_the_base_that_its_environment_names(acme, monkeypatch):
    acme("remember", text="We moved from requests to httpx")
    job, token = acme.user(), acme.served.token("acme", "read")
    job.repo.write({"app.py": "import requests\n"})
    monkeypatch.setenv("TENURE_TOKEN", token)
    assert not job("check").has_errors
    assert "TENURE_TOKEN is not used" in job.warnings[0]
    monkeypatch.setenv("TENURE_URL", acme.url)
    monkeypatch.setenv("TENURE_TOKEN", "")
    with pytest.raises(UnavailableError, match="There is no token"):
        job("check")
    monkeypatch.setenv("TENURE_TOKEN", token)
    acme.relay.go_down()
    with pytest.raises(UnavailableError, match="could not be fetched"):
        job("check")
    acme.relay.come_back()
    assert job("check").has_errors
    assert token.encode() not in job.bytes_kept()


def test_a_wrong_token_gets_one_remedy_which_is_a_command(acme):
    with pytest.raises(RefusedError, match=r"expired\. Give another token with `tenure follow"):
        acme.user()("follow", acme.url, token="tnr_" + "0" * 48)
