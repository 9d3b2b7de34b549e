"""How a request can fail. No message holds a key."""

from schemas.errors import MedkgError


class SourceError(MedkgError):
    """Asking again now would not help."""


class TransientError(SourceError):
    """Asking again may help. Once the attempts are used up it counts as any other failure."""


class RefusedError(SourceError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_absent(self) -> bool:
        return self.status in (404, 410)


class ThrottledError(TransientError):
    """The service asks for fewer requests."""


class AllowanceError(SourceError):
    """The service will take no more requests for a long while, whatever they ask for."""
