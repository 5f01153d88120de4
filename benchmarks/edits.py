"""Find a Python file's functions, and edit them in place."""

import ast
import copy
import sys
from collections.abc import Iterator
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef


def functions(root: Path, path: str) -> dict[str, Function]:
    """The file's functions and methods by symbol, except one-liners and those with nothing in them."""
    lines = (root / path).read_bytes().splitlines()

    def visit(node: ast.AST, prefix: str) -> Iterator[tuple[str, Function]]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.ClassDef):
                yield from visit(child, f"{prefix}{child.name}.")
            elif not isinstance(child, Function):
                yield from visit(child, prefix)
            elif _statements(child) and not lines[child.body[0].lineno - 1][: child.body[0].col_offset].strip():
                yield prefix + child.name, child

    return dict(visit(ast.parse(b"\n".join(lines)), f"{path}::"))


def start_body_with(root: Path, symbol: str, statement: str) -> None:
    file, lines, function = _open(root, symbol)
    at = _first_line(_statements(function)[0]) - 1
    lines.insert(at, _indented(statement, like=lines[at]))
    file.write_bytes(b"".join(lines))


def widen_interface(root: Path, symbol: str, name: str) -> str:
    """Give the function a parameter and a neighbour, both called `name`. Returns the neighbour's symbol."""
    file, lines, function = _open(root, symbol)
    header = copy.deepcopy(function)
    header.args.kwonlyargs.append(ast.arg(name))
    header.args.kw_defaults.append(ast.Constant(None))
    header.decorator_list, header.body = [], []
    old = lines[function.lineno - 1]
    lines[function.lineno - 1 : _first_line(function.body[0]) - 1] = [_indented(ast.unparse(header), like=old)]
    lines.insert(_first_line(function) - 1, _indented(f"def {name}(value): return value", like=old))
    file.write_bytes(b"".join(lines))
    return symbol.removesuffix(function.name) + name


def rebind_first_import(root: Path, path: str, value: str) -> None:
    """At the end of the file, the first name that it imports and uses may be given another value."""
    source = (root / path).read_bytes()
    tree = ast.parse(source)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imports = (node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
    name = next(name for node in imports for each in node.names if (name := each.asname or each.name) in used)
    (root / path).write_bytes(source + f"\nif __debug__:\n    {name} = other_{value}\n".encode())


def _open(root: Path, symbol: str) -> tuple[Path, list[bytes], Function]:
    path = symbol.partition("::")[0]
    function = functions(root, path).get(symbol) or sys.exit(f"{symbol} is not a function with a body to edit.")
    return root / path, (root / path).read_bytes().splitlines(keepends=True), function


def _statements(function: Function) -> list[ast.stmt]:
    """The body without its docstring or `...`."""
    return [node for node in function.body if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _indented(code: str, like: bytes) -> bytes:
    return like[: len(like) - len(like.lstrip())] + code.encode() + b"\n"
