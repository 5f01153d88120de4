"""A language model at the endpoint in the user's own config, under a cap on tokens."""

import re
from typing import Any

from tenure.model.errors import InvalidInputError
from tenure.model.facts import quoted
from tenure.model.resources import Spent
from tenure.repo.user_config import Settings
from tenure.sources.formats.fields import at, objects_at, parsed, text_at
from tenure.sources.web import EndpointError, Reply, Server, credential, origin

DEFAULT_CAP = 20_000

_PATIENCE = 120
_LONGEST_ANSWER, _SHORTEST_ANSWER = 2_000, 200
_BYTES_PER_TOKEN = 3
"""Fewer than is usual, so that a request that is let through does not overrun the cap."""
_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
}


class Endpoint:
    def __init__(self, settings: Settings, cap: int | None) -> None:
        settings.only("provider", "url", "model", "key_env", "max_tokens", "timeout")
        url, model = (settings.get("url", str) or "").rstrip("/"), settings.get("model", str)
        is_anthropic = bool(url) and origin(url) == origin(_PROVIDERS["anthropic"][0])
        # With no url, a guess would send the text to a company that the user never named.
        provider = (settings.get("provider", str) or ("anthropic" if is_anthropic else url and "openai")).lower()
        if provider not in _PROVIDERS or not model:
            raise settings.error('an endpoint needs a model, and a url or a provider: "openai" or "anthropic".')
        home, usual = _PROVIDERS[provider]
        url = re.sub(r"/(?:chat/completions|messages)$", "", url) or home
        is_home = origin(url) == origin(home)
        key = credential(settings, "key_env", url, *([usual] if is_home else []))
        self._is_anthropic = provider == "anthropic"
        if self._is_anthropic:
            self._url = f"{url.removesuffix('/v1')}/v1/messages"
            headers = {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        else:
            self._url = f"{url}/chat/completions"
            headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._limit_field = "max_completion_tokens" if is_home else "max_tokens"
        self._server = Server(url, headers, key, settings.get("timeout", int) or _PATIENCE)
        stated = settings.get("max_tokens", int)
        self.spent = Spent(model, cap or (DEFAULT_CAP if stated is None else stated))

    def close(self) -> None:
        self._server.close()

    def room(self, instructions: str, schema: dict[str, Any]) -> int:
        """The most bytes of text that the cap still allows in a request."""
        answer = min(max(self._left() // 4, _SHORTEST_ANSWER), _LONGEST_ANSWER)
        return (self._left() - answer - _tokens(f"{instructions}{schema}")) * _BYTES_PER_TOKEN

    def ask(self, instructions: str, text: str, schema: dict[str, Any]) -> Any:
        """The model's answer, as JSON. The text must fit in the `room`."""
        sent = _tokens(f"{instructions}{schema}{text}")
        longest = min(self._left() - sent, _LONGEST_ANSWER)
        reply = self._send(instructions, text, schema, longest)
        if reply.status == 400 and "max_completion_tokens" in reply.summary and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"
            reply = self._send(instructions, text, schema, longest)
        if reply.status != 200:
            raise EndpointError(f"{self._server.host} answered {reply.summary}.")
        choice = next(iter(objects_at(reply.json, "choices")), {})
        blocks = (text_at(block, "text") for block in objects_at(reply.json, "content"))
        answer = "".join(blocks) or text_at(choice, "message", "content")
        self._count(at(reply.json, "usage"), sent, _tokens(answer))
        ending = text_at(reply.json, "stop_reason") or text_at(choice, "finish_reason")
        if ending in ("max_tokens", "length"):
            raise EndpointError(f"The model's answer was cut off at {longest:,} tokens.")
        if ending in ("refusal", "content_filter") or text_at(choice, "message", "refusal"):
            raise EndpointError("The model refused to answer.")
        try:
            # A server that does not enforce the schema lets the model wrap its JSON in a fence.
            return parsed(answer[answer.find("{") : answer.rfind("}") + 1])
        except InvalidInputError:
            raise EndpointError(f"{self._server.host} did not answer with JSON: {quoted(answer, 80)}.") from None

    def _left(self) -> int:
        return self.spent.cap - self.spent.input_tokens - self.spent.output_tokens

    def _send(self, instructions: str, text: str, schema: dict[str, Any], longest: int) -> Reply:
        said = {"role": "user", "content": text}
        body: dict[str, Any]
        if self._is_anthropic:
            shape = {"format": {"type": "json_schema", "schema": schema}}
            body = {"max_tokens": longest, "system": instructions, "messages": [said], "output_config": shape}
        else:
            named = {"type": "json_schema", "json_schema": {"name": "facts", "strict": True, "schema": schema}}
            messages = [{"role": "system", "content": instructions}, said]
            body = {self._limit_field: longest, "messages": messages, "response_format": named}
        self.spent.requests += 1
        return self._server.ask(self._url, body={"model": self.spent.model, **body})

    def _count(self, usage: Any, sent: int, received: int) -> None:
        names = ("input_tokens", "output_tokens") if self._is_anthropic else ("prompt_tokens", "completion_tokens")
        reported = [at(usage, name) for name in names]
        if all(type(each) is int and each > 0 for each in reported):
            sent, received = reported
        else:
            self.spent.is_estimate = True
        self.spent.input_tokens += sent
        self.spent.output_tokens += received


def _tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)
