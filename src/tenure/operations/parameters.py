"""The parameters of an operation, and the checks that every surface applies to a request."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from tenure.model.errors import InvalidInputError
from tenure.operations.declare import LARGEST_NUMBER, Described, Reach, Role

LONGEST_TEXT = 100_000
LONGEST_LIST = 1_000

_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
# SQLite cannot store half a surrogate pair, and neither a path nor a git argument can hold NUL.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Parameter(NamedTuple):
    """One field of a request."""

    field: str
    """Its name in Python."""
    name: str
    """Its name in JSON."""
    help: str
    kind: type
    """str, int, float or bool."""
    choices: tuple[str, ...]
    many: type | None
    """list or tuple, if it takes several values."""
    default: Any
    positional: bool
    flag: str
    metavar: str
    bare: str
    in_tool: bool
    minimum: int
    maximum: int
    longest: int
    reach: Reach = "everywhere"
    role: Role | None = None

    @property
    def required(self) -> bool:
        return self.default is MISSING


def parameters_of(operation: Described) -> list[Parameter]:
    """The parameters, in the order of their declaration."""
    return list(_parameters(operation.request))


@cache
def _parameters(request: Any) -> list[Parameter]:
    hints = get_type_hints(request)
    return [_parameter(field, hints[field.name]) for field in fields(request)]


def _parameter(field: Field[Any], hint: Any) -> Parameter:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (member for member in get_args(hint) if member is not NoneType)
    many = {list: list, tuple: tuple, Sequence: tuple}.get(get_origin(hint))
    if many:
        hint = get_args(hint)[0]
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    kind = str if choices else hint
    if kind not in _KINDS:
        raise TypeError(f"The field {field.name} has the type {hint}, which no surface can carry.")
    declared = field.metadata
    name = declared.get("name") or field.name.rstrip("_")
    return Parameter(
        field=field.name,
        name=name,
        help=declared["help"],
        kind=kind,
        choices=choices,
        many=many,
        default=field.default,
        positional=declared["positional"],
        flag="--" + (declared.get("flag") or name.replace("_", "-")).lstrip("-"),
        metavar=declared["metavar"],
        bare=declared.get("bare", ""),
        in_tool=declared.get("tool", True),
        minimum=declared.get("minimum", 0),
        maximum=declared.get("maximum", LARGEST_NUMBER),
        longest=declared.get("longest") or LONGEST_TEXT,
        reach=declared.get("reach", "everywhere"),
        role=declared.get("role"),
    )


def build_request(operation: Described, arguments: Mapping[str, Any]) -> Any:
    """The request for arguments under their JSON names. None stands for an argument that was not given."""
    parameters = parameters_of(operation)
    refuse_unknown(operation.name, arguments, [parameter.name for parameter in parameters])
    values = {}
    for parameter in parameters:
        value = arguments.get(parameter.name)
        if value is not None and parameter.many:
            value = _checked_list(parameter, value) or None
        elif value is not None:
            value = _checked(parameter, value)
        if value is not None:
            values[parameter.field] = value
        elif parameter.required:
            raise InvalidInputError(f"{operation.name} needs `{parameter.name}`:", parameter.help)
    return operation.request(**values)


def refuse_unknown(command: str, given: Iterable[str], known: Sequence[str]) -> None:
    """Raise for a misspelt argument, since ignoring it would answer another question."""
    for name in given:
        if name not in known:
            remedy = f"It takes: {', '.join(known)}." if known else "It takes none."
            raise InvalidInputError(f"{command} has no argument {reprlib.repr(name)}.", remedy)


def _checked_list(parameter: Parameter, value: Any) -> Any:
    assert parameter.many
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > LONGEST_LIST:
        raise InvalidInputError(f"`{parameter.name}` has {len(items):,} items.", f"Give at most {LONGEST_LIST:,}.")
    return parameter.many(_checked(parameter, item) for item in items)


def _checked(parameter: Parameter, value: Any) -> Any:
    name, kind = f"`{parameter.name}`", parameter.kind
    # JSON does not tell 3 from 3.0.
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int | float if kind is float else kind) or (isinstance(value, bool) and kind is not bool):
        raise InvalidInputError(f"{name} cannot be {reprlib.repr(value)}.", f"Give {_KINDS[kind]}.")
    if parameter.choices and value not in parameter.choices:
        raise InvalidInputError(f"{name} cannot be {reprlib.repr(value)}.", f"Choose: {', '.join(parameter.choices)}.")
    if isinstance(value, str):
        if len(value) > parameter.longest:
            raise InvalidInputError(f"{name} has {len(value):,} characters.", f"Give at most {parameter.longest:,}.")
        if bad := _NOT_TEXT.search(value):
            raise InvalidInputError(f"{name} is not text at character {bad.start() + 1}.", "Give UTF-8 without NUL.")
    elif isinstance(value, int | float) and not parameter.minimum <= value <= parameter.maximum:
        limit = f"at least {parameter.minimum:,}" if value < parameter.minimum else f"at most {parameter.maximum:,}"
        raise InvalidInputError(f"{name} cannot be {reprlib.repr(value)}.", f"Give {limit}.")
    return float(value) if kind is float and isinstance(value, int) else value
