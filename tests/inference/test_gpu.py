import subprocess

import pytest

from inference import gpu
from tests.conftest import ROOT
from tests.replay.server import Response

NOTE = ROOT / "examples" / "notes" / "questions.md"


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """`driver(script)` is the only nvidia-smi on PATH; there is none until it is called."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(script, mode=0o755):
        (folder / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "nvidia-smi").chmod(mode)

    return install


@pytest.mark.parametrize(
    ("script", "mode", "diagnosis"),
    [
        (None, None, "nvidia-smi is not on PATH"),
        ("echo 'No devices were found'; exit 6", 0o755, "nvidia-smi exited 6 (No devices were found)"),
        ("exit 0", 0o755, "nvidia-smi lists no GPU"),
        ("exit 0", 0o644, "nvidia-smi cannot be run (Permission denied)"),
        ("echo 'NVIDIA L4'; echo 'NVIDIA L4'", 0o755, "this machine has NVIDIA L4, but the encoder"),
    ],
)
def test_a_required_gpu_is_never_replaced_by_the_cpu(med, driver, monkeypatch, script, mode, diagnosis):
    assert med("run", NOTE, *(f"--skip={stage}" for stage in ("link", "embed", "publish"))).code == 0
    if script:
        driver(script, mode)
    before = med.files()
    monkeypatch.setenv("REQUIRE_GPU", "1")
    result = med("stage", "embed")
    assert (result.code, result.out) == (99, "")
    assert diagnosis in result.err
    assert "REQUIRE_GPU=0" in result.err
    assert med.files() == before


def test_a_driver_that_hangs_is_diagnosed(med, monkeypatch):
    def hang(command, timeout, **_):
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(gpu.subprocess, "run", hang)
    monkeypatch.setenv("REQUIRE_GPU", "1")
    result = med("stage", "embed")
    assert (result.code, "did not answer" in result.err) == (99, True)


@pytest.mark.parametrize("command", [("run", NOTE), ("ingest", "ctgov", "NCT03036124", "--auto"), ("stage", "embed")])
def test_a_run_is_refused_before_anything_is_stored(med, driver, monkeypatch, command):
    monkeypatch.setenv("REQUIRE_GPU", "1")
    assert med(*command).code == 99
    assert med.files() == {}


def test_the_other_stages_need_no_gpu_and_the_cpu_may_be_chosen(med, driver, monkeypatch):
    monkeypatch.setenv("REQUIRE_GPU", "1")
    assert med("run", NOTE, *(f"--skip={stage}" for stage in ("link", "embed", "publish"))).code == 0
    monkeypatch.setenv("REQUIRE_GPU", "0")
    assert med("stage", "embed").code == 0
    (model,) = med.column("SELECT model FROM activities WHERE stage = 'embed'")
    assert "granite-embedding" in model


def test_a_served_encoder_meets_the_requirement_only_with_a_gpu_and_the_right_model(med, driver, serve, monkeypatch):
    vllm = serve()
    monkeypatch.setenv("REQUIRE_GPU", "1")

    def refusal():
        result = med("run", NOTE)
        assert (result.code, med.files()) == (99, {})
        return result.err

    assert "nvidia-smi is not on PATH" in refusal()  # the server is on this machine
    driver("echo 'NVIDIA L4'")
    vllm.fault = lambda request, answer: Response("", 503)
    assert "replied 503" in refusal()
    vllm.fault, model, vllm.model = lambda request, answer: answer(), vllm.model, "another"
    assert "serves another" in refusal()
    vllm.model = model
    assert med("run", NOTE, "--skip=link", "--skip=publish").code == 0
    assert vllm.texts


@pytest.mark.parametrize(
    ("required", "choice", "diagnosis"),
    [
        ("1", {}, "nvidia-smi is not on PATH"),
        ("0", {"RUNTIME": "torch"}, "nvidia-smi is not on PATH"),
        ("1", {"RUNTIME": "onnx"}, "put example/sparse on the CPU"),
        ("1", {"DEVICE": "cpu"}, "put example/sparse on the CPU"),
    ],
)
def test_splade_never_falls_back_to_the_cpu(med, driver, monkeypatch, required, choice, diagnosis):
    monkeypatch.setenv("REQUIRE_GPU", required)
    for name, value in {"MODEL": "example/sparse", **choice}.items():
        monkeypatch.setenv(f"MEDKG__SPARSE__{name}", value)
    result = med("stage", "embed")
    assert (result.code, diagnosis in result.err, med.files()) == (99, True, {})


@pytest.mark.parametrize(("stage", "setting"), [("chunk", "CHUNKING__COHERENCE"), ("link", "LINKING__NEAR_NAMES")])
def test_any_stage_that_uses_the_encoder_is_guarded(med, driver, monkeypatch, stage, setting):
    monkeypatch.setenv("REQUIRE_GPU", "1")
    monkeypatch.setenv(f"MEDKG__{setting}", "true")
    assert med("stage", stage).code == 99
