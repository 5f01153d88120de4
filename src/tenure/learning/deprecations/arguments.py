"""What a call's arguments say about which parameter, or which overload, it uses."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tenure.languages.markers.signs import Arguments, Definition


def has_own(definition: "Definition", name: str) -> bool:
    return name in definition.parameters and name not in definition.keys


def passed_for(arguments: "Arguments", parameter: str, definitions: Sequence["Definition"]) -> str | None:
    """What a call gives for a parameter, as it is written."""
    if parameter in arguments.named:
        return arguments.named[parameter]
    taken = definitions[-1].parameters if definitions else ()
    if parameter in taken and not any(each.startswith("*") for each in taken[: taken.index(parameter)]):
        return next(iter(arguments.positional[taken.index(parameter) :]), None)
    return None


def picks_overload(arguments: "Arguments", usage: str, definitions: Sequence["Definition"]) -> bool:
    """Only if the number and the names of the arguments fit no other overload: types are not checked."""
    labelled = [each for each in definitions if arguments.named and set(arguments.named) <= set(each.parameters)]
    if labelled and not arguments.is_open:
        count = len(arguments.positional) + len(arguments.named)
        return [each.overload for each in labelled if each.fits(count)] == [usage]
    fitting = [each.overload for each in definitions if each.fits(len(arguments.positional))]
    is_plain = not arguments.is_open and not (arguments.named and not arguments.positional)
    return is_plain and fitting == [usage]
