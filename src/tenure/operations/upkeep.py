"""What a replica does between requests, about once a minute."""

from pathlib import Path

from tenure.bases.cache import sweep
from tenure.bases.hosted import hosted
from tenure.memory.hosted import keep_checkpoint
from tenure.store.team import requests
from tenure.store.team.bases import all_bases
from tenure.store.team.database import Database


def tend(database: Database, cache: Path) -> None:
    sweep(database, cache)
    requests.expire(database)
    for row in all_bases(database):
        keep_checkpoint(hosted(database, row, cache))
