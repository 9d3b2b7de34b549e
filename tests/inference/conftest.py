import pytest

from inference import server
from schemas.models import SERVED_ENCODER
from tests.inference.vllm import Vllm


@pytest.fixture
def serve(monkeypatch):
    """`serve(section, model)` starts a scripted vLLM, and points that section of the settings at it."""
    monkeypatch.setattr(server, "REST", 0)
    started = []

    def start(section="encoder", model=SERVED_ENCODER, **options):
        started.append(service := Vllm(model, **options))
        for name, value in service.variables(section).items():
            monkeypatch.setenv(name, value)
        return service

    yield start
    for service in started:
        service.close()
        assert service.mistakes == []
