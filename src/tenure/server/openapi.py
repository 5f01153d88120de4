"""The OpenAPI document, derived from the same declarations as the routes."""

from typing import Any, get_type_hints

from tenure.model.addresses import BASE_NAME
from tenure.model.sentence_ends import split_sentences
from tenure.model.version import __version__
from tenure.operations.declare import Described
from tenure.operations.parameters import parameters_of
from tenure.server.access import Standing
from tenure.server.management import ACTIONS, WEBHOOK_PATH, Action
from tenure.server.operations import Offered, all_offered
from tenure.server.repeats import KEY_FORM
from tenure.server.rest import JSON, JSON_LINES
from tenure.server.schemas import Components, Schema, camel, request_schema, value_schema
from tenure.server.webhook import FORM
from tenure.sources.github.receiving import Receipt
from tenure.store.team.tokens import ID_FORM

ERRORS = {
    400: "The request is malformed, or past a limit on one of its fields.",
    401: "No token came, or it is unknown, revoked or expired.",
    403: "The token's role is too weak, the base is not its own, or the request came from another site's page.",
    404: "There is no such base, route, token, fact or symbol.",
    408: "The body stopped arriving.",
    409: "It is already there, the name is ambiguous, or the write was made and its reply is not kept.",
    413: "The body is too large.",
    421: "The server does not answer to this Host.",
    422: "The Idempotency-Key was used for another request.",
    429: "Too many requests. Wait for Retry-After seconds.",
    503: "The database cannot be reached, or the replica is busy or stopping. Wait for Retry-After seconds.",
}

_TEXT: Schema = {"type": "string"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_ERROR = {
    "type": "object",
    "properties": {
        "error": {
            "type": "object",
            "properties": {"type": _TEXT, "message": _TEXT, "candidates": _TEXTS},
            "required": ["type", "message"],
        }
    },
    "required": ["error"],
}
_BASE_NAME = _TEXT | {"pattern": f"^{BASE_NAME}$"}
_TOKEN_ID = _TEXT | {"pattern": f"^{ID_FORM}$"}
_IN_A_URL = {"base": _BASE_NAME, "id": _TOKEN_ID, "token": _TOKEN_ID}
_BASE = {"name": "base", "in": "path", "required": True, "schema": _BASE_NAME}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A write that is repeated with the same key is made once, and gets its first reply.",
    "schema": _TEXT | {"pattern": f"^{KEY_FORM}$"},
}
_SIGNATURE = {
    "type": "apiKey",
    "in": "header",
    "name": "X-Hub-Signature-256",
    "description": "sha256= and the body's HMAC in hexadecimal, made with the secret from `webhook create`.",
}
_REFUSALS = {str(status): {"$ref": f"#/components/responses/{status}"} for status in ERRORS}


def document(has_tree: bool) -> Schema:
    """Without a working tree, what needs one is left out."""
    standing, components = Standing("admin", has_tree), Components()
    error = {JSON: {"schema": components.add("Error", _ERROR)}}
    paths: dict[str, Schema] = {}
    for offered in all_offered():
        if standing.offers(offered.operation):
            paths[f"/v1/bases/{{base}}/{offered.path}"] = {"post": _operation(offered, standing, components)}
    for action in ACTIONS.values():
        paths.setdefault(action.path, {})[action.method.lower()] = _action(action, components)
    paths[WEBHOOK_PATH] = {"post": _delivery(components)}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Tenure",
            "version": __version__,
            "description": "Persistent codebase memory. Each base is also an MCP server, at /v1/bases/{base}/mcp.",
        },
        "security": [{"token": []}],
        "paths": paths | _about_the_server(),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}, "signature": _SIGNATURE},
            "responses": {str(status): {"description": text, "content": error} for status, text in ERRORS.items()},
            "schemas": dict(sorted(components.schemas.items())),
        },
    }


def _operation(offered: Offered, standing: Standing, components: Components) -> Schema:
    operation = offered.operation
    if offered.is_export:
        warnings = {"Tenure-Warnings": {"description": "A JSON list, if there are any.", "schema": _TEXT}}
        done = _reply("JSON Lines: one record a line.", JSON_LINES, _TEXT) | {"headers": warnings}
    else:
        result = components.shape(get_type_hints(operation.run)["return"])
        result["properties"].setdefault("warnings", _TEXTS | {"description": "Only if there are any."})
        done = _reply("The result.", JSON, components.add(f"{camel(operation.name)}Reply", result))
    request = request_schema(list(filter(standing.offers, parameters_of(operation))))
    needs = f"Needs the role {operation.role}." + " Only on the base `local`." * (operation.reach == "tree")
    return _described(operation, "operations", needs) | {
        "x-role": operation.role,
        "parameters": [_BASE, *([] if operation.effect == "reads" else [_KEY])],
        "requestBody": _body(operation, request, components),
        "responses": {"200": done, **_REFUSALS},
    }


def _action(action: Action[Any], components: Components) -> Schema:
    done = _reply("The result.", JSON, components.of(get_type_hints(action.run)["return"]))
    described = _described(action, "management", f"Token: {action.needs}.")
    if action.method == "POST":
        body = _body(action, request_schema(parameters_of(action)), components)
        return described | {"requestBody": body, "responses": {"201": done, **_REFUSALS}}
    parameters = [
        {"name": each.name, "in": "path" if each.required else "query", "required": each.required}
        | {"description": each.help, "schema": _IN_A_URL.get(each.name) or value_schema(each)}
        for each in parameters_of(action)
    ]
    return described | {"parameters": parameters, "responses": {"200": done, **_REFUSALS}}


def _delivery(components: Components) -> Schema:
    form = {"type": "object", "properties": {"payload": _TEXT}, "required": ["payload"]}
    return {
        "operationId": "webhook_deliver",
        "summary": "Take a delivery from GitHub's webhook",
        "tags": ["management"],
        "security": [{"signature": []}],
        "parameters": [_BASE, {"name": "X-GitHub-Event", "in": "header", "required": True, "schema": _TEXT}],
        "requestBody": {"required": True, "content": {JSON: {"schema": {"type": "object"}}, FORM: {"schema": form}}},
        "responses": {"200": _reply("What became of it.", JSON, components.of(Receipt)), **_REFUSALS},
    }


def _about_the_server() -> Schema:
    def get(name: str, summary: str, media_type: str, schema: Schema, **more: Any) -> Schema:
        responses = {"200": _reply(summary, media_type, schema), **_REFUSALS}
        return {"get": {"operationId": name, "summary": summary, "tags": ["server"], "responses": responses, **more}}

    healthy = {"type": "object", "properties": {"status": {"const": "ok"}}, "required": ["status"]}
    return {
        "/healthz": get("health", "Whether this replica can reach its database.", JSON, healthy, security=[]),
        "/metrics": get("metrics", "This replica's metrics, for Prometheus.", "text/plain", _TEXT),
        "/openapi.json": get("openapi", "This document.", JSON, {"type": "object"}),
    }


def _described(declared: Described, tag: str, needs: str) -> Schema:
    return {
        "operationId": declared.name.replace(" ", "_"),
        "summary": split_sentences(declared.summary)[0].rstrip("."),
        "description": f"{declared.description}\n\n{needs}",
        "tags": [tag],
    }


def _body(declared: Described, schema: Schema, components: Components) -> Schema:
    named = components.add(f"{camel(declared.name)}Request", schema)
    return {"required": "required" in schema, "content": {JSON: {"schema": named}}}


def _reply(description: str, media_type: str, schema: Schema) -> Schema:
    return {"description": description, "content": {media_type: {"schema": schema}}}
