"""What kind of work a task is, as far as its words tell."""

import re

_HANDLER = r"endpoints?|routes?|handlers?|views?|controllers?|api"
_AUTH = r"auth\w*|log(?:ged)?[- ]?in|sign(?:ed)?[- ]?in|jwt|bearer|permissions?|protect\w*|secure\w*|guards?"
_TOPICS = {
    "auth": rf"{_AUTH}|{_HANDLER}|sessions?|tokens?",
    "errors": rf"errors?|exceptions?|rais\w+|throw\w*|fail\w*|invalid|reject\w*|{_HANDLER}",
    "http.client": r"https?|fetch\w*|download\w*|upload\w*|webhooks?|external|upstream|third[- ]party|client",
    "logging": r"logs?(?![- ]?(?:in|out)\b)|logg(?:ing|er)|trac(?:e|ing)|audit\w*",
    "orm": r"database|db|orm|sql|quer(?:y|ies)|models?|tables?|columns?|migrations?|persist\w*|store|save",
    "tests.location": r"tests?|testing|specs?|coverage",
    "naming.files": r"components?|modules?|pages?|files?",
}
_MAKES = r"add\w*|creat\w+|new|implement\w*|writ\w+|build\w*|expos\w+"
_LONGEST = 2_000


def topics_of(task: str) -> list[str]:
    """The topics of the patterns that such work has to follow."""
    return [topic for topic, words in _TOPICS.items() if _has(words, task)]


def adds_a_handler(task: str) -> bool:
    return _has(_MAKES, task) and _has(_HANDLER, task)


def subject_of(task: str) -> str:
    """A task that adds a handler, without the words that any such task has."""
    return re.sub(rf"(?i)\b(?:{_HANDLER}|{_AUTH}|{_MAKES}|requir\w+|needs?)\b", " ", task[:_LONGEST])


def _has(words: str, task: str) -> bool:
    return bool(task) and re.search(rf"(?i)\b(?:{words})\b", task[:_LONGEST]) is not None
