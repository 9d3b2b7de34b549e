"""The settings of the language-model tier, which is off until a server is named."""

from typing import Annotated, get_args

from msgspec import Meta, Struct

from schemas.assisted import Task
from schemas.model_server import ServerSettings


class LanguageModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    server: ServerSettings = ServerSettings()
    model: str | None = None  # the name that the server answers with
    tasks: tuple[Task, ...] = get_args(Task)
    token_budget: Annotated[int, Meta(ge=0)] = 2_000_000  # for one run, prompts and replies together
    reply_tokens: Annotated[int, Meta(ge=16)] = 4000

    def __post_init__(self) -> None:
        if self.server.url and not self.model:
            raise ValueError("language_model.model must name the model that the server runs")

    @property
    def is_on(self) -> bool:
        return bool(self.server.url and self.tasks)
