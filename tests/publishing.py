"""Publish a scratch repository to a hosted base, without HTTP."""

from base64 import b64encode

from tenure import Tenure


def packed(repo):
    file = repo.root.with_suffix(".gz")
    Tenure(repo.root).publish(output=str(file))
    return file.read_bytes()


def send(replica, base, content, **options):
    return replica(base, "publish", graph=b64encode(content).decode(), **options)


def publish(replica, base, repo, **options):
    return send(replica, base, packed(repo), **options)
