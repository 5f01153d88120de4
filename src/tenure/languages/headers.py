"""Read the bases out of a class's stored signature."""

import re


def without_type_arguments(signature: str) -> str:
    return _without(r"\[[^][]*\]|<[^<>]*>", signature)


def bases_after_name(signature: str) -> list[str]:
    """Those after `extends`, `implements`, `:` or `<`. What is in brackets, such as a record's fields, is no base."""
    header = re.split(r" (?:where|permits) ", _without(r"\([^()]*\)", without_type_arguments(signature)))[0]
    _, *lists = re.split(r" (?:extends|implements|<) |(?<!:):(?!:)", header)
    return [base for listed in lists for base in map(str.strip, listed.split(",")) if base]


def _without(innermost: str, text: str) -> str:
    nested = 1
    while nested:
        text, nested = re.subn(innermost, "", text)
    return text
