"""Walks the OpenAPI document, so that a new route is held to the same rules without anyone remembering to add it."""

import pytest

from recalld.main import create_app
from scripts.generate import generated

SPEC = create_app().openapi()
OPERATIONS = [(method, path) for path, operations in SPEC["paths"].items() for method in operations]
GUARDED = [operation for operation in OPERATIONS if operation != ("get", "/healthz")]
ADMIN_ONLY = {
    ("post", "/v1/keys"),
    ("get", "/v1/keys"),
    ("delete", "/v1/keys/{id}"),
    ("get", "/metrics"),
    ("get", "/v1/tenants"),
}
READING_POSTS = {"/v1/queries", "/v1/context"}
# Without an upstream these answer 404 to every valid key; the proxy's own tests bind keys with one.
PROXY = {"/v1/chat/completions", "/v1/responses", "/v1/embeddings", "/v1/models", "/v1/models/{model}"}
MARK = "Zanzibar"


class Victim:
    """The user `ann`, with one of everything."""

    def __init__(self, api):
        self.api = api
        memory = api.remember(f"My sister lives in {MARK}.", user_id="ann", pinned=True)
        [event] = api.say(f"We flew to {MARK}.", user_id="ann", session_id="s", capture=False)
        document = api.post("/v1/documents", user_id="ann", name="trip.md", text=f"Notes on {MARK}.")
        api.post("/v1/consolidations", user_id="ann")
        self.ids = {
            "memories": memory["id"],
            "events": event["id"],
            "documents": document["id"],
            "entities": api.get("/v1/entities", user_id="ann")["items"][0]["id"],
            "keys": api.with_key().get("/v1/keys/current")["id"],
        }
        self.exported = self.export()

    def export(self):
        return self.api.http.get("/v1/export", params={"user_id": "ann"}).text

    def is_untouched(self):
        # The first line holds the time of the export.
        return self.export().splitlines()[1:] == self.exported.splitlines()[1:]

    def call(self, client, method, path, **options):
        operation = SPEC["paths"][path][method]
        given = {each["name"]: each for each in operation.get("parameters", []) if each["in"] == "query"}
        parameters = {name: "s" for name, each in given.items() if each.get("required")}
        parameters |= {"user_id": "ann"} if "user_id" in given else {}
        parameters |= {"from_tenant": self.api.tenant} if "from_tenant" in given else {}
        parameters |= {"status": "all"} if (method, path) == ("delete", "/v1/memories") else {}
        url = path.format(id=self.ids[path.split("/")[2]]) if "{id}" in path else path
        return client.http.request(method, url, params=parameters, **self._body(operation), **options)

    def _body(self, operation):
        content = operation.get("requestBody", {}).get("content", {})
        if "application/json" not in content:
            return {"content": self.exported} if content else {}
        return {"json": self._aimed(example(content["application/json"]["schema"]))}

    def _aimed(self, value):
        if isinstance(value, list):
            return [self._aimed(item) for item in value]
        if not isinstance(value, dict):
            return value
        aimed = {name: self._aimed(item) for name, item in value.items() if name != "space_id"}
        aimed |= {"user_id": "ann"} if value.keys() & {"user_id", "space_id"} else {}
        ids = {"id": self.ids["memories"], "source_ids": [self.ids["memories"]]}
        return aimed | {name: ids[name] for name in ids.keys() & value.keys()}


def example(schema):
    if "$ref" in schema:
        schema = SPEC["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema["examples"][0]


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_a_route_gives_nothing_to_a_key_without_the_right(api, service, method, path):
    victim = Victim(api)
    assert victim.call(api, method, path, headers={"Authorization": ""}).status_code == 401
    assert (victim.call(api.with_key(metrics_only=True), method, path).status_code == 403) == (path != "/metrics")
    if path in PROXY:
        return

    stranger = victim.call(service.tenant(), method, path)
    neighbour = victim.call(api.with_key(user_id="bob", space_ids=["ann"]), method, path)
    reader = victim.call(api.with_key(read_only=True), method, path)

    assert MARK not in stranger.text + neighbour.text
    assert stranger.status_code in ((403, 404) if "{id}" in path else (200, 201, 202, 403, 404))
    assert neighbour.status_code in (403, 404) or path in ("/v1/owners", "/v1/keys/current")
    assert '"user_id":"ann"' not in neighbour.text
    writes = method != "get" and path not in READING_POSTS
    assert (reader.status_code == 403) == (writes or (method, path) in ADMIN_ONLY)
    assert victim.is_untouched()
    # The same request with the right key gets past every check, so the refusals above were for the key.
    allowed = victim.call(service.admin if (method, path) in ADMIN_ONLY else api, method, path)
    assert allowed.is_success or allowed.status_code == 409, allowed.text


def test_a_query_id_is_of_no_use_to_another_key(api, service):
    memory = api.remember("The retro is on Fridays.", space_id="team")
    asked = api.with_key(user_id="ann", space_ids=["team"]).ask("When is the retro?", user_id="ann", space_ids=["team"])
    feedback = {"id": memory["id"], "signal": 1, "query_id": asked["id"]}
    for client in (api.with_key(user_id="bob", space_ids=["team"]), service.tenant()):
        assert client.http.post("/v1/feedback", json=feedback).is_client_error


@pytest.mark.parametrize("path", generated(), ids=lambda path: path.name)
def test_the_generated_files_are_current(path):
    assert path.read_text(encoding="utf-8") == generated()[path], "Run `python scripts/generate.py`."
