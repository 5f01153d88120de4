"""The operations and the management actions as routes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from difflib import get_close_matches
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tenure.bases.cache import sweep
from tenure.model.errors import InvalidInputError
from tenure.operations.parameters import build_request, parameters_of
from tenure.operations.results import Export, dump, to_json
from tenure.server.access import Caller
from tenure.server.bodies import declared_size, parse_arguments
from tenure.server.errors import SEE_ROUTES, MethodNotAllowedError, NotFoundError
from tenure.server.gate import Gate
from tenure.server.management import Action, DeletedBase
from tenure.server.operations import all_offered, perform, standing_of
from tenure.server.repeats import Replayed
from tenure.server.service import Service
from tenure.server.settings import LARGEST_BODY

JSON, JSON_LINES = "application/json", "application/x-ndjson"
_CHUNK = 262_144
_LONGEST_WARNINGS = 3_000
"""Characters in a header. A proxy refuses a reply whose headers outgrow its buffer."""


class Rest:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._offered = {each.path: each for each in all_offered()}

    async def operate(self, request: Request) -> Response:
        service, offered = self._service, self._offered.get(request.path_params["operation"])
        if not offered or request.method != "POST":
            await Gate(service, request, "other").enter(service.lanes.reads, Caller.enter)
            if offered:
                raise MethodNotAllowedError(request.method, "POST")
            raise NotFoundError("There is no such operation.", self._meant(request.path_params["operation"]))
        operation, lane = offered.operation, offered.lane(service.lanes)
        gate = Gate(service, request, operation.name)

        def admit(caller: Caller) -> None:
            standing_of(service, caller).admit(operation)

        def work(caller: Caller) -> Any:
            admit(caller)
            _refuse_query(request)
            present = self._spooled if offered.is_export else _as_json
            key = request.headers.get("idempotency-key")
            return perform(service, caller, operation, parse_arguments(body), present, key)

        await gate.screen(admit, always=lane is service.lanes.bulk)
        size = declared_size(request)
        is_large = LARGEST_BODY < (offered.largest_body if size is None else size) <= offered.largest_body
        async with service.lanes.uploads if is_large else nullcontext():
            body = await gate.body(offered.largest_body)
            reply = await gate.enter(lane, work)
        if isinstance(reply, Replayed):
            return Response(reply.reply, 200, {"Idempotent-Replayed": "true"}, JSON)
        return reply if isinstance(reply, Response) else Response(reply, media_type=JSON)

    async def manage(self, actions: dict[str, Action[Any]], request: Request) -> Response:
        """`actions` are those of one path, by method."""
        service, action = self._service, actions.get(request.method)
        gate = Gate(service, request, action.name if action else "other")
        if not action:
            await gate.enter(service.lanes.reads, id)
            raise MethodNotAllowedError(request.method, ", ".join(actions))
        await gate.screen()
        body = await gate.body() if action.method == "POST" else b""

        def work(caller: Caller) -> str:
            if action.method == "POST":
                _refuse_query(request)
            arguments = parse_arguments(body) | _from_query(action, request) | request.path_params
            result = action.run(service.site, caller, build_request(action, arguments))
            if isinstance(result, DeletedBase):
                sweep(service.database, service.cache)
            return dump(to_json(result))

        reply = await gate.enter(service.lanes.reads if action.method == "GET" else service.lanes.writes, work)
        return Response(reply, 201 if action.method == "POST" else 200, media_type=JSON)

    def _meant(self, asked: str) -> str:
        """The operations behind the MCP tool of that name, or else those that are spelt most like it."""
        served = {path: each.operation for path, each in self._offered.items() if each.operation.reach != "local"}
        paths = [path for path, each in served.items() if each.tool == asked or path.startswith(f"{asked}/")]
        paths = paths or get_close_matches(asked[:100].lower(), served, 1)
        return f"Did you mean {' or '.join(paths)}?" if paths else SEE_ROUTES

    def _spooled(self, export: Export, warnings: Callable[[], list[str]]) -> Response:
        """Written out first, so that a fault still gets its status, and a slow reader holds no thread or lock."""
        with ExitStack() as on_failure:
            spool = on_failure.enter_context(SpooledTemporaryFile(4 * _CHUNK))
            for line in export.lines():
                spool.write(f"{line}\n".encode())
            on_failure.pop_all()
        headers = {"Content-Length": str(spool.tell())}
        if said := [warning[: _LONGEST_WARNINGS // 6 - 1] for warning in warnings()[:100]]:
            while len(dump(said)) > _LONGEST_WARNINGS and len(said) > 1:
                said.pop()
            headers["Tenure-Warnings"] = dump(said)
        return StreamingResponse(_chunks(spool), 200, headers, JSON_LINES)


def _as_json(result: Any, warnings: Callable[[], list[str]]) -> str:
    plain = to_json(result)
    if said := warnings():
        plain["warnings"] = said
    return dump(plain)


def _chunks(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        yield from iter(lambda: spool.read(_CHUNK), b"")


def _refuse_query(request: Request) -> None:
    """Ignoring it would answer another question."""
    if request.scope["query_string"]:
        raise InvalidInputError("This route reads no query string.", "Send the arguments as a JSON object.")


def _from_query(action: Action[Any], request: Request) -> dict[str, Any]:
    arguments: dict[str, Any] = dict(request.query_params)
    for parameter in parameters_of(action):
        given = arguments.get(parameter.name, "")
        if parameter.kind is int and given.isascii() and given.isdigit() and len(given) < 20:
            arguments[parameter.name] = int(given)
        elif parameter.kind is bool and given.lower() in ("true", "false"):
            arguments[parameter.name] = given.lower() == "true"
    return arguments
