"""One question and its reply, which the server is told to keep to a JSON Schema."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from inference.server import ServerDownError, open_server
from schemas.identity import digest
from schemas.language_model import LanguageModelSettings

# Servers read <|im_end|>, </s> or [INST] in a message as the chat's own markers, by which a document could pose as us.
_OPENS_A_MARKER = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")
_TEMPLATE_TOKENS = 200  # that a chat template may put around the messages


class Question(NamedTuple):
    prompt: str  # its name and version
    instructions: str
    data: Mapping[str, object]  # all that comes from a document
    shape: type[Struct]
    codes: Sequence[str] = ()  # the values that the reply's `code` may take
    most: int | None = None  # items in the reply's one list; without a limit a weak model repeats itself to no end


class Reply(NamedTuple):
    text: str
    tokens: int
    is_cut: bool


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int
    completion_tokens: int


class _Completion(Struct):
    model: str
    choices: list[_Choice]
    usage: _Usage | None = None


class Request:
    def __init__(self, settings: LanguageModelSettings, question: Question, fault: str | None = None) -> None:
        """`fault` is what was wrong with an earlier reply to the question."""
        self._settings, self.question, self.fault = settings, question, fault
        data = _OPENS_A_MARKER.sub(_escaped, msgspec.json.encode(question.data).decode())
        schema = _schema(question)
        # The schema steers decoding, but most servers do not show it to the model.
        instructions = f"{question.instructions}\nThe reply's JSON Schema: {msgspec.json.encode(schema).decode()}"
        self.call_id = digest(settings.model, instructions, data)
        if fault:
            instructions += f"\nAn earlier reply could not be used: {fault}"
        self._body = {
            "model": settings.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": data}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
            "temperature": 0,
            "max_tokens": settings.reply_tokens,
        }
        # No tokenizer makes more than a token of a byte.
        self.most_tokens = len(f"{instructions}{data}".encode()) + _TEMPLATE_TOKENS + settings.reply_tokens

    def send(self) -> Reply:
        server = open_server(self._settings.server, "language_model.server")
        completion = server.post("/chat/completions", self._body, _Completion)
        # llama.cpp answers to any name, and provenance must have the model that ran.
        if completion.model != self._settings.model:
            raise ServerDownError(
                f"the model server at {self._settings.server.url} answered as {completion.model[:200]}, not as "
                f"{self._settings.model}; set language_model.model to the model that it runs"
            )
        if not completion.choices:
            raise server.fault("gave a completion with no reply in it")
        choice, usage = completion.choices[0], completion.usage
        tokens = usage.prompt_tokens + usage.completion_tokens if usage else 0
        return Reply(choice.message.content or "", max(tokens, 0) or self.most_tokens, choice.finish_reason == "length")


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _schema(question: Question) -> dict[str, Any]:
    whole = msgspec.json.schema(question.shape)
    schema: dict[str, Any] = _inlined(whole, whole["$defs"])
    if question.most:
        next(iter(schema["properties"].values()))["maxItems"] = question.most
    if question.codes:
        schema["properties"]["code"] = {"anyOf": [{"type": "string", "enum": list(question.codes)}, {"type": "null"}]}
    return schema


def _inlined(part: Any, definitions: Mapping[str, Any]) -> Any:
    """Not every server follows references, and OpenAI's takes none at the root."""
    if isinstance(part, list):
        return [_inlined(each, definitions) for each in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(definitions[part["$ref"].rpartition("/")[2]], definitions)
    typed = {"type": "string"} if "enum" in part else {}
    return typed | {key: _inlined(value, definitions) for key, value in part.items() if key != "title"}
