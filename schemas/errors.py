"""Failures that a person can act on. Each message names the input, the cause and the next step."""


class MedkgError(Exception):
    """Ends a command with its message and `exit_code`, without a traceback."""

    exit_code = 1


class UsageError(MedkgError):
    exit_code = 2


class BadInputError(MedkgError):
    """One file or record cannot be read. A run records it as a dead letter and goes on."""


class GpuRequiredError(MedkgError):
    """A scheduler should not try again: the same machine and settings would fail the same way."""

    exit_code = 99
