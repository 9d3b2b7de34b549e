"""Each module in servers/ is a server's installer and its fixture."""

import pkgutil
from importlib import import_module

from tests.cluster import servers

# `pytest_plugins` is allowed only in the top conftest, which must work without the cluster's extras.
for _module in pkgutil.iter_modules(servers.__path__):
    if _fixture := getattr(import_module(f"{servers.__name__}.{_module.name}"), _module.name, None):
        globals()[_module.name] = _fixture
