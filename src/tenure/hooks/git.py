"""Git's hooks: learn from new commits as they arrive. What does not fit in the time is left to the next read."""

from tenure.model.errors import InvalidInputError
from tenure.repo.place import Place

_EVENTS = ("commit", "merge", "checkout", "rewrite")
_MOST_COMMITS = 50


def learn(place: Place, event: str, arguments: list[str], until: float) -> None:
    event = event.removeprefix("post-")
    if event not in _EVENTS:
        raise InvalidInputError("There is no such git hook.", "See `tenure-hook --help`.")
    if _is_needless(place, event, arguments):
        return
    from tenure.graph import open_graph
    from tenure.hooks.patience import impatient
    from tenure.learning.learn import catch_up

    project, progress = place.project(), impatient(until)
    with open_graph(project, progress) as graph:
        catch_up(project, graph, progress=progress, most=_MOST_COMMITS)


def _is_needless(place: Place, event: str, arguments: list[str]) -> bool:
    if event == "rewrite":
        return arguments == ["amend"]  # which has just fired post-commit
    if event == "checkout" and len(arguments) == 3 and (arguments[0] == arguments[1] or arguments[2] == "0"):
        return True
    # A rebase fires for each of its commits, and once more when it is done.
    return place.is_rebasing()
