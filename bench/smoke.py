"""Check that an installed `recalld` command serves from outside the checkout: store, query, give feedback."""

import argparse
import os
import tempfile
from contextlib import chdir
from pathlib import Path

from bench.client import Client
from bench.service import KEY, environment, free_port, run_server


def use(client: Client) -> None:
    memory = client.post("/v1/memories", {"user_id": "u1", "text": "I am allergic to peanuts."})
    client.post("/v1/events", {"user_id": "u1", "messages": [{"role": "user", "content": "The train was late."}]})
    answer = client.post("/v1/queries", {"user_id": "u1", "text": "What can't I eat?"})
    assert answer["results"][0]["id"] == memory["id"], answer
    confirmed = client.post("/v1/feedback", {"id": memory["id"], "signal": 1, "query_id": answer["id"]})
    assert confirmed["weight"] > memory["weight"], confirmed
    assert b"<html" in client.send("GET", "/").lower(), "The memory page is missing from the package."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program, port = parser.parse_args().program.absolute(), free_port()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        command = [str(program), "serve", "--port", str(port)]
        with run_server(command, environment(Path(folder)), Client(port, KEY), "/healthz") as service:
            use(service.client)
    print(f"{program} works.")


if __name__ == "__main__":
    main()
