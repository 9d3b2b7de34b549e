"""A FHIR client's side of a search and an export."""

import json


def get(client, path, **options):
    response = client.get(path if path.startswith("http") else f"/fhir/{path}", **options)
    assert response.status_code == 200, response.text
    return response.json()


def entries(bundle, mode="match"):
    return [entry["resource"] for entry in bundle.get("entry", ()) if entry["search"]["mode"] == mode]


def link(bundle, relation):
    return next((each["url"] for each in bundle["link"] if each["relation"] == relation), None)


def every(client, path, **options):
    found = []
    while path:
        bundle = get(client, path, **options)
        found += entries(bundle)
        path = link(bundle, "next")
    return found


def estimates(resources):
    return sorted(each["statistic"][0]["quantity"]["value"] for each in resources if "statistic" in each)


def bulk(client, query="", headers=None):
    """The manifest, and the resources by `Type/id`."""
    started = client.get(f"/fhir/$export{query}", headers={"Prefer": "respond-async", **(headers or {})})
    assert started.status_code == 202, started.text
    manifest, found = get(client, started.headers["content-location"], headers=headers), {}
    for file in manifest["output"]:
        response = client.get(file["url"], headers=headers)
        assert response.headers["content-type"] == "application/fhir+ndjson"
        lines = [json.loads(line) for line in response.content.splitlines()]
        assert len(lines) == file["count"]
        found |= {f"{file['type']}/{resource['id']}": resource for resource in lines}
    return manifest, found
