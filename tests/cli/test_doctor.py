import shutil

import pytest
from huggingface_hub import constants

from tests.cluster.servers.processes import free_port
from tests.inference.vllm import Vllm
from tests.records import study


def examined(med):
    result = med("doctor", "--json")
    report = result.json()
    assert (result.code == 0) == report["healthy"] == all(each["state"] != "problem" for each in report["findings"])
    return [f"{each['state']} {each['check']}: {each['detail']} → {each['advice']}" for each in report["findings"]]


def said(med, *words):
    findings = examined(med)
    assert any(all(word in finding for word in words) for finding in findings), findings
    return findings


def configure(med, text, name="medkg.yaml"):
    med.home.mkdir(exist_ok=True)
    (med.home / name).write_text(text)


def test_a_sound_home_has_nothing_to_do_and_is_left_as_it_was(demo):
    before = demo.files()
    assert [each for each in examined(demo) if not each.startswith("ok") and "reranker" not in each] == []
    assert "ok       snapshot        it is current" in demo("doctor").out
    assert demo.files() == before


def test_nothing_is_made_or_downloaded_for_a_new_home(med, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(med.folder / "models"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    said(med, "warning encoder", "will be downloaded")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    said(med, "problem encoder", "HF_HUB_OFFLINE")
    assert list(med.folder.iterdir()) == []


def test_broken_settings_are_a_finding_and_the_disk_is_still_checked(med, monkeypatch):
    configure(med, "limits:\n\trecord_mb: 1\n")
    configure(med, "", "medkg.yml")
    monkeypatch.setenv("MEDKG_RUN_WORKERS", "2")
    findings = "\n".join(said(med, "problem settings", "line 2", "indent with spaces"))
    assert all(
        words in findings for words in ("rename it medkg.yaml", "name it MEDKG__RUN__WORKERS", "ok disk: the home")
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("encoder: {model: /no/such/model}", ["problem encoder", "correct encoder.model"]),
        ("reranker: {model: .}", ["problem reranker", "has no model.safetensors"]),
        ("sparse: {model: naver/splade-v3}", ["problem sparse model", "licences.held"]),
        ("sources: {pubmedd: {}}", ["problem sources", "sources.pubmedd"]),
        ("sources: {openalex: {enabled: true}}", ["warning sources", "sources.openalex.key"]),
        ("sources: {pubmed: {key: hush}}", ["warning settings", "chmod 600"]),
        ("service: {tls_certificate: /no/such.crt}", ["problem service", "service.tls_certificate"]),
        ("run: {workers: 100000}", ["warning memory", "lower run.workers"]),
        ("pdf: {mineru: {command: /no/such/mineru}}", ["problem MinerU", "pdf.mineru.command"]),
        ("require_gpu: true", ["problem GPU", "REQUIRE_GPU=0"]),
    ],
)
def test_settings_that_would_fail_later(med, settings, words):
    configure(med, settings)
    assert "hush" not in str(said(med, *words))


def test_model_servers(med, monkeypatch):
    server = Vllm("served")
    for name, value in server.variables("language_model").items():
        monkeypatch.setenv(name, value)
    try:
        configure(med, "language_model: {model: served}")
        said(med, "ok language model", "serves served")
        configure(
            med, f"language_model: {{model: other}}\nencoder: {{server: {{url: 'http://127.0.0.1:{free_port()}/v1'}}}}"
        )
        assert "encoder.server.url" in str(said(med, "problem language model", "serves served, not other"))
    finally:
        server.close()


def test_a_full_disk(med, monkeypatch):
    full = shutil.disk_usage(med.folder)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    said(med, "problem disk", "1.0 MB free", "--home")


def test_what_is_left_undone_or_damaged_in_a_home(med):
    med.write("a.json", study())
    med.write("bad.json", "{")
    med("run", *(f"--skip={stage}" for stage in ("chunk", "embed", "publish")), med.folder / "input")
    findings = str(said(med, "warning home", "chunk 1", "`med run`"))
    assert "open dead letters: 1" in findings and "med stage publish" in findings
    (med.home / "lakehouse" / "format.json").write_text('{"format_version": 99}')
    said(med, "problem home", "upgrade medkg")
