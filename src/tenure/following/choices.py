"""Start and stop following a base."""

import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path

from tenure.following.client import PATIENCE, Client
from tenure.following.exchange import Exchanged, exchange, join
from tenure.memory.followed import FollowedBase
from tenure.model.errors import AlreadyExistsError, InvalidInputError, ProjectError, StorageError
from tenure.model.nouns import counted
from tenure.model.progress import Progress
from tenure.repo.access import Access, address_in_environment, drop_access, keep_access
from tenure.repo.config import URL_VARIABLE
from tenure.repo.follows import MOST_FOLLOWED, Follow, chosen_follows, save_follows
from tenure.repo.project import Project, user_folder
from tenure.store.turns import in_turn


def with_follow(project: Project, follow: Follow) -> list[Follow]:
    """The project's list once it has this one too. Following an address again renames it."""
    chosen = chosen_follows(project.clone_folder)
    others = [each for each in chosen if each.address != follow.address]
    for other in others:
        if other.name == follow.name:
            raise AlreadyExistsError(
                f"This project already calls {other.address.url} {other.name}.", "Give this one another `name`."
            )
    if len(others) >= MOST_FOLLOWED:
        raise InvalidInputError(f"A project can follow at most {MOST_FOLLOWED} bases.", "Unfollow one first.")
    return [follow if each not in others else each for each in chosen] if others != chosen else [*chosen, follow]


def start(
    project: Project, follow: Follow, access: Access, warn: Callable[[str], None], progress: Progress, *, is_new: bool
) -> Exchanged:
    """Nothing is kept unless the server accepts the token. A new token is given the refused writes to try again."""
    with Client(access) as client:
        client.call("events list", {"limit": 1})
    with closing(FollowedBase(follow, warn, progress)) as base:
        with _alone():
            chosen = with_follow(project, follow)
            if is_new:
                keep_access(access)
            save_follows(project, chosen)
            join(base, project)
        if is_new and base.copy.refused():
            base.copy.release()
        return exchange(base, project, PATIENCE)


def stop(project: Project, follow: Follow, warn: Callable[[str], None], *, discard: bool) -> bool:
    """True if the copy and the token went too, because no other project of the user's follows the base."""
    with _alone():
        return _stop(project, follow, warn, discard=discard)


def _alone() -> AbstractContextManager[None]:
    """One lock for all the user's projects, since they share copies and tokens."""
    user_folder().mkdir(parents=True, exist_ok=True)
    return in_turn(user_folder() / "following.lock")


def _stop(project: Project, follow: Follow, warn: Callable[[str], None], *, discard: bool) -> bool:
    chosen = chosen_follows(project.clone_folder)
    if all(each.address != follow.address for each in chosen) and follow.address == address_in_environment():
        raise InvalidInputError(f"{follow.name} is followed because {URL_VARIABLE} names it.", "Unset that.")
    is_last = True
    # A copy that is damaged can still be discarded.
    with suppress(StorageError) if discard else nullcontext(), closing(FollowedBase(follow, warn)) as base:
        folders = {Path(os.fsdecode(each)) for each in base.copy.followers()} - {project.clone_folder}
        is_last = not any(_follows(folder, follow) for folder in folders)
        if is_last and not discard:
            if base.copy.waiting():
                exchange(base, project, PATIENCE)
            if count := len(base.copy.waiting()) + len(base.copy.refused()):
                raise InvalidInputError(
                    f"That would lose {counted(count, 'write')} that {follow.name} does not have.",
                    "See `tenure following`, or give `discard`.",
                )
    save_follows(project, [each for each in chosen if each.address != follow.address])
    if is_last:
        drop_access(follow.address)
        if follow.folder.exists():
            shutil.rmtree(follow.folder)
    return is_last


def _follows(clone_folder: Path, follow: Follow) -> bool:
    try:
        return any(each.address == follow.address for each in chosen_follows(clone_folder))
    except (ProjectError, OSError):
        return True  # It may.
