"""Offer the kit's prompts. They are read anew for each request, so an edit needs no restart."""

import asyncio
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from tenure.mcp.calls import Calls
from tenure.model.errors import TenureError
from tenure.operations.execute import execute
from tenure.operations.kit import prompt
from tenure.operations.results import printable
from tenure.operations.workspace import Workspace

_TASK = "task"


class Prompts:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    async def list(self, context: ServerRequestContext[Any], params: object) -> types.ListPromptsResult:
        try:
            found = await asyncio.to_thread(lambda: execute(prompt, Workspace(self._calls.locate()), {}).prompts)
        except TenureError:
            found = []  # the server's instructions say why there is no project
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=each.name,
                    description=printable(each.description),
                    arguments=[types.PromptArgument(name=_TASK, description=printable(each.argument) or "What to do")],
                )
                for each in found
            ]
        )

    async def get(
        self, context: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if not params.name.strip():
            raise MCPError(types.INVALID_PARAMS, "The prompt's name is empty.")
        arguments = {"name": params.name, "task": (params.arguments or {}).get(_TASK, "")}
        reply = await self._calls.answer(prompt, arguments, context.session.report_progress)
        if reply.is_error:
            raise MCPError(types.INVALID_PARAMS, reply.text)
        content = types.TextContent(type="text", text=reply.text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])
