def test_without_a_snapshot_it_is_alive_but_not_ready(med, serve):
    client = serve(med)
    assert client.get("/v1/health/live").json() == {"status": "ok"}
    reply = client.get("/v1/health")
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "5")
    assert "med run" in reply.json()["detail"]
    assert client.get("/v1/version").json()["snapshot"] is None
    assert client.get("/fhir/no/such/path/at/all").json()["resourceType"] == "OperationOutcome"
