"""Runs in mem0's environment: makes the library calls that it is sent, and says how long each took in process."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from mem0 import Memory

port, folder = int(sys.argv[1]), sys.argv[2]
memory = Memory.from_config(
    {
        "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
        "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/vectors", "embedding_model_dims": 384}},
        # It builds an LLM client even though `infer=False` never calls one.
        "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": f"http://127.0.0.1:{port}"}},
        "history_db_path": f"{folder}/history.db",
    }
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply({})

    def do_POST(self):
        arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = {"/add": memory.add, "/search": memory.search}[self.path]
        started = time.perf_counter()
        results = call(**arguments)["results"]
        self.reply({"seconds": time.perf_counter() - started, "ids": [result["id"] for result in results]})

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer.request_queue_size = 64
HTTPServer(("127.0.0.1", port), Handler).serve_forever()
