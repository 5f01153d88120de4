"""What a rule's headings say of where it holds."""

import posixpath
import re
from collections.abc import Sequence

from tenure.languages.manifests import manifest_language
from tenure.learning.rule_files.rules import Rule, tidy

_PATH = re.compile(r"`([^`\s]+)`|([\w.@-]+/[\w.@/*-]*)")
_CONDITION = re.compile(
    r"(?i)(?:when|whenever|if|while|before|after|inside|only (?:in|for|when))\s|(?:in|for) (?!\w+$)"
)
_PLAIN_WORDS = re.compile(r"(?i)\b(?:the|rules|conventions|guidelines|package|app|service|code|style)\b|[:()]")


class Headings:
    def __init__(self, paths: Sequence[str]) -> None:
        self._folders = {path[:at] for path in paths for at, letter in enumerate(path) if letter == "/"}
        self._packages = {posixpath.dirname(path) for path in paths if manifest_language(path)} - {""}

    def scope(self, rule: Rule, home: str) -> list[str]:
        """The folders that the nearest such heading names. `home` is the folder that the rule file speaks of."""
        for heading in rule.headings:
            written = [(code or path).removeprefix("./").rstrip("/*") for code, path in _PATH.findall(heading)]
            found = [folder for each in written if (folder := posixpath.join(home, each)) in self._folders and each]
            # "Tests" is a topic even where there is a folder of that name, but "Frontend" is the package.
            name = posixpath.join(home, _PLAIN_WORDS.sub("", tidy(heading)).strip().lower())
            if found := found or [name] * (name in self._packages):
                return [f"{folder}/**" for folder in found]
        return []


def with_condition(rule: Rule) -> str:
    """Its text, after a heading such as "When you write a migration", without which it would hold everywhere."""
    condition = next((words for each in rule.headings if _CONDITION.match(words := tidy(each).rstrip(":"))), "")
    return f"{condition}: {rule.text}" if condition and not rule.text.startswith(condition) else rule.text
