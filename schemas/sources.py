from msgspec import Struct


class SourcesSettings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
