"""The time that a reader names: a date, or a git ref."""

from tenure.memory.base import FILE, Base
from tenure.memory.dates import exact_time, parse_time
from tenure.model.errors import InvalidInputError
from tenure.model.times import shifted
from tenure.repo import refs


def moment(base: Base, written: str, field: str) -> str:
    assert base.project and base.files
    if exact := exact_time(written):
        return exact
    found = refs.find_commit(base.project, written.strip())
    if not found:
        try:
            return parse_time(written, field)
        except InvalidInputError as error:
            raise InvalidInputError(error.problem, f"{error.remedy} A git ref will do too.") from None
    # Git keeps whole seconds. Within that second, the commit's own files tell what came before it.
    commit, second = found
    end = shifted(second, microseconds=999_999)
    close = [row for row in base.view.events_between(second, end) if row.source == FILE]
    held = base.files.in_commit(commit) if close else set()
    last_held = max((row.recorded_at for row in close if row.id in held), default="")
    later = [row.recorded_at for row in close if row.recorded_at > last_held]
    return shifted(later[0], microseconds=-1) if later else end
