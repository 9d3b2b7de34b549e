"""One JSON object a line, from our own code and from libraries alike."""

import logging
import os
import sys
from logging.handlers import WatchedFileHandler
from pathlib import Path
from traceback import walk_tb

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from schemas.errors import UsageError

AUDIT = "audit"  # the logger's name


def logger(name: str) -> structlog.stdlib.BoundLogger:
    """Not from structlog's global configuration, whose default prints local variables."""
    processors = [*_processors(), structlog.stdlib.ProcessorFormatter.wrap_for_formatter]
    return structlog.stdlib.BoundLogger(logging.getLogger(name), processors, {})


def start_logging(audit_file: str | None = None) -> None:
    formatter = structlog.stdlib.ProcessorFormatter(
        processor=structlog.processors.JSONRenderer(), foreign_pre_chain=_processors()
    )
    to_stderr = logging.StreamHandler(sys.stderr)
    to_stderr.setFormatter(formatter)
    # Below warnings, libraries log addresses with their query strings.
    logging.basicConfig(handlers=[to_stderr], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("api", AUDIT):
        logging.getLogger(name).setLevel(logging.INFO)
    if audit_file:
        try:
            to_file = WatchedFileHandler(Path(audit_file).expanduser(), encoding="utf-8")  # follows a rotation
        except OSError as error:
            raise UsageError(f"service.audit_log: {audit_file} cannot be written ({error.strerror})") from error
        to_file.setFormatter(formatter)
        audit = logging.getLogger(AUDIT)
        audit.handlers, audit.propagate = [to_file], False


def _processors() -> list[Processor]:
    stamp = structlog.processors.TimeStamper("iso", key="time")
    return [stamp, structlog.stdlib.add_log_level, structlog.stdlib.add_logger_name, _with_pid, _without_messages]


def _with_pid(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    return {**event, "pid": os.getpid()}


def _without_messages(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    """An exception's message often quotes the input, so only its type and its place are kept."""
    given = event.pop("exc_info", None)
    error = given[1] if isinstance(given, tuple) else given
    chain: list[BaseException] = []
    while isinstance(error, BaseException) and error not in chain:
        chain.append(error)
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    if chain:
        event["exceptions"] = [{"type": type(error).__qualname__, "stack": _stack(error)} for error in chain]
    return event


def _stack(error: BaseException) -> list[str]:
    frames = walk_tb(error.__traceback__)
    return [f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}" for frame, line in frames]
