"""The bases that a clone follows. The list is outside git, and holds addresses but no token."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from tenure.model.addresses import BASE_NAME, EXAMPLE, Address, parse_address
from tenure.model.errors import InvalidInputError, ProjectError, UnknownNameError
from tenure.model.facts import plain
from tenure.repo.access import address_in_environment, folder_name
from tenure.repo.config import CONFIG, FOLLOWS, URL_VARIABLE, read_config
from tenure.repo.project import Project, make_private_folder, user_folder

MOST_FOLLOWED = 20


class Follow(NamedTuple):
    name: str
    """What this project calls the base."""
    address: Address

    @property
    def folder(self) -> Path:
        """Holds the copy and the outbox. It is the user's, so that no repository can bring writes to be sent."""
        return user_folder() / "followed" / folder_name(self.address)


def follows(project: Project) -> list[Follow]:
    """Those that the user chose for this clone, and the one that the environment names."""
    if project.is_served:
        return []
    chosen, named = chosen_follows(project.clone_folder), address_in_environment()
    if not named or any(each.address == named for each in chosen):
        return chosen
    # Two bases must not share a name, or a write could go to the wrong one.
    is_taken = any(each.name == named.base for each in chosen)
    return [*chosen, Follow(URL_VARIABLE if is_taken else named.base, named)]


def chosen_follows(clone_folder: Path) -> list[Follow]:
    path = clone_folder / FOLLOWS
    if not os.path.isfile(path):
        return []
    try:
        with path.open("rb") as file:
            listed = json.loads(file.read(100_000))["bases"][:MOST_FOLLOWED]
        return [Follow(checked_name(each["name"]), parse_address(each["url"])) for each in listed]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InvalidInputError):
        raise ProjectError(f"{path} is damaged.", "Delete it, and follow its bases again.") from None


def save_follows(project: Project, chosen: list[Follow]) -> None:
    from tenure.repo.edits import write_exactly

    path = make_private_folder(project.clone_folder) / FOLLOWS
    if chosen:
        listed = [{"name": each.name, "url": each.address.url} for each in chosen]
        write_exactly(path, json.dumps({"bases": listed}, indent=2) + "\n")
    else:
        path.unlink(missing_ok=True)


def checked_name(name: str) -> str:
    if not re.fullmatch(BASE_NAME, name):
        raise InvalidInputError(
            f"A base cannot be called {plain(name[:80])}.", "Use small letters, digits, dots, hyphens and underscores."
        )
    return name


def find_follow(project: Project, written: str) -> Follow:
    """The followed base with this name or address."""
    followed, address = follows(project), parse_address(written) if "://" in written else None
    for each in followed:
        if each.address == address or each.name.lower() == written.strip().lower():
            return each
    remedy = "It follows:" if followed else "Follow one with `tenure follow URL`."
    raise UnknownNameError(
        f"This project follows no base called {plain(written[:200])}.", remedy, [each.name for each in followed]
    )


def unaccepted(project: Project) -> list[Address]:
    """What the repository's config would like followed, and is not. Only the user can make these more than words."""
    followed = {each.address for each in follows(project)}
    return [address for address in _suggested(project) if address not in followed]


def _suggested(project: Project) -> list[Address]:
    table = read_config(project).get("following", {})
    listed = table.get("suggested", []) if isinstance(table, dict) and table.keys() <= {"suggested"} else None
    listed = [listed] if isinstance(listed, str) else listed
    remedy = f'Write, for example: suggested = ["{EXAMPLE}"]'
    if not isinstance(listed, list) or len(listed) > MOST_FOLLOWED or not all(isinstance(each, str) for each in listed):
        problem = f"[following] in {CONFIG} takes only `suggested`, a list of at most {MOST_FOLLOWED} addresses."
        raise ProjectError(problem, remedy)
    try:
        return list(dict.fromkeys(map(parse_address, listed)))
    except InvalidInputError as error:
        raise ProjectError(f"In [following] of {CONFIG}, {error.problem}", remedy) from None
