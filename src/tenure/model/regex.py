"""Regular expressions that are compiled when they are first used.

A short command uses few of those in the modules that it imports, and should not wait for the rest.
"""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use it through its own methods: the functions of `re` do not accept it, and it is not a match's `re`."""
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))
