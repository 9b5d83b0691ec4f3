import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from recalld.settings import Settings
from recalld.store.migrate import known_formats
from tests.formats import FOLDER
from tests.service import running


def fill(api):
    api.remember("I live in Oslo.", occurred_at="2021-01-01", metadata={"app": "notes"})
    lyon = api.remember("I live in Lyon.", occurred_at="2024-01-01", pinned=True)
    api.remember("12 Mill Lane", key="shipping", keywords=["address"], links=[lyon["id"]], expires_at="2999-01-01")
    api.say("My sister is called Maya.", "Maya works at the observatory.", session_id="s1")
    api.post("/v1/feedback", id=lyon["id"], signal=1, query_id=api.ask("Where is home?", touch=False)["id"])
    api.remember("We deploy with Nomad.", scope="shop-api", metadata={"tags": ["ops"], "year": 2024})
    api.patch("/v1/owners", space_id="novel", narrative=True)
    for age in (40, 52):
        api.remember(f"Queen Ysolde is {age}.", space_id="novel", author="u")
    for days in (30, 14):
        api.post("/v1/documents", space_id="shop", name="returns.md", text=f"# Returns\n\nWe refund for {days} days.")
    api.finish_jobs()


with TemporaryDirectory() as folder, running(Settings(data_dir=folder, database_url=None)) as service:
    fill(service.admin)
    name, copy = known_formats()[-1], Path(folder, "copy.db")
    (FOLDER / f"{name}.jsonl").write_bytes(service.admin.http.get("/v1/export", params={"all": True}).content)
    service.runtime.database.copy_to(copy)
    (FOLDER / f"{name}.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
