"""The one way a user's YAML is read: within limits, and with no key that silently replaces another."""

from collections.abc import Iterator
from typing import Any

import yaml

from schemas.limits import YAML_DEPTH, YAML_KILOBYTES, YAML_VALUES

_HINTS = {
    "\t": "indent with spaces, not tabs",
    "\xa0": "it has a no-break space, as text copied from a page does; retype its spaces",
    "```": "remove the lines of ``` around the text",
}


def read_yaml(content: bytes) -> Any:
    """Raises `ValueError` with the line and the cause."""
    if len(content) > YAML_KILOBYTES * 1024:
        raise ValueError(f"it is over the limit of {YAML_KILOBYTES:,} kB")
    try:
        _check_depth(content)
        loader = yaml.SafeLoader(content)
        if (root := loader.get_single_node()) is None:
            return None
        for count, node in enumerate(_nodes(root)):
            if count >= YAML_VALUES:
                raise ValueError(f"it has over {YAML_VALUES:,} values, with its aliases written out")
            _check_node(node)
        return loader.construct_document(root)
    except yaml.reader.ReaderError as error:
        raise ValueError(
            f"it is not UTF-8 text ({error.reason}, at byte {error.position}); save it as UTF-8"
        ) from error
    except yaml.MarkedYAMLError as error:
        raise ValueError(_explained(error, content)) from error
    except (AttributeError, LookupError) as error:  # as PyYAML fails on `!!bool maybe`
        raise ValueError(f"a value does not fit its !! tag: {error}") from error


def _check_depth(content: bytes) -> None:
    depth = 0
    for count, event in enumerate(yaml.parse(content, yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > YAML_DEPTH or count > 2 * YAML_VALUES:
            raise ValueError(f"it is nested over {YAML_DEPTH} deep, or has over {YAML_VALUES:,} values")


def _nodes(root: yaml.Node) -> Iterator[yaml.Node]:
    """Endless where an alias stands inside its own anchor."""
    pending = [iter([root])]
    while pending:
        if (node := next(pending[-1], None)) is None:
            pending.pop()
            continue
        yield node
        if isinstance(node, yaml.MappingNode):
            pending.append(part for pair in node.value for part in pair)
        elif isinstance(node, yaml.SequenceNode):
            pending.append(iter(node.value))
        if len(pending) > 2 * YAML_DEPTH:
            raise ValueError(f"its aliases nest it over {YAML_DEPTH} deep")


def _check_node(node: yaml.Node) -> None:
    if isinstance(node, yaml.ScalarNode) and not node.style and (":\xa0" in node.value or node.value[:1] == "\xa0"):
        raise ValueError(f"line {node.start_mark.line + 1}: {_HINTS[chr(0xA0)]}")
    lines: dict[str, int] = {}
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            line = key.start_mark.line + 1
            if key.value in lines:
                raise ValueError(f"line {line}: `{key.value}` is also on line {lines[key.value]}; join the two")
            lines[key.value] = line


def _explained(error: yaml.MarkedYAMLError, content: bytes) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    near = b"\n".join(content.splitlines()[max(0, number - 1) : number + 1])
    hints = [hint for mark, hint in _HINTS.items() if mark.encode() in near]
    if "escape" in str(error.problem):
        hints = ["put a path with backslashes in single quotes"]
    opened = error.context_mark.line if error.context_mark else number
    within = f", in what begins on line {opened + 1}" if opened != number else ""
    return "; ".join([f"line {number + 1}: {error.problem}{within}", *hints[:1]])
