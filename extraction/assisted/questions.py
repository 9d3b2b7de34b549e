"""The prompts. Each is a file in `prompts/`, and its version is a digest of its text."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import resources

from msgspec import Struct

from inference.language_model.client import Question
from schemas.assisted import Task
from schemas.identity import digest

_PROMPTS_OF = {"links": ("candidates",), "grounding": ("entities", "candidates")}  # other tasks have one, of their name


def question(
    prompt: str, shape: type[Struct], data: Mapping[str, object], codes: Sequence[str] = (), most: int | None = None
) -> Question:
    instructions = _instructions(prompt)
    return Question(f"{prompt} {digest(instructions)[:8]}", instructions, data, shape, codes, most)


def prompts_version(tasks: Iterable[Task]) -> str:
    """Changes with the set of tasks and with any prompt that they use."""
    used = ((task, _instructions(name)) for task in sorted(set(tasks)) for name in _PROMPTS_OF.get(task, (task,)))
    return digest(*used)[:8]


@cache
def _instructions(prompt: str) -> str:
    folder = resources.files("extraction.assisted").joinpath("prompts")
    return "\n".join(folder.joinpath(f"{name}.md").read_text("utf-8") for name in ("common", prompt))
