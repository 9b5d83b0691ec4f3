"""Schemathesis over the whole API: no server error, no reply off the schema, and no slow request."""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.postgres import add_postgres_option, database_settings
from bench.report import exit_with_faults, print_table
from bench.service import KEY, serve

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
LONGEST_LINE = 600


def run(url: str, key: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = [str(Path(sys.executable).with_name("schemathesis")), "run", f"{url}/openapi.json", *options]
    command += ["--header", f"Authorization: Bearer {key}", "--checks", CHECKS, "--max-redirects", "0"]
    command += ["--suppress-health-check", "all", "--warnings", "off", "--no-color"]
    env = os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("conformance_hooks.py"))}
    with TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def statuses_by_route(log: str) -> list[dict[str, object]]:
    """Shows which routes were reached with input that they took, and which only ever refused."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in (json.loads(line) for line in log.splitlines() if '"message": "request"' in line):
        counts[f"{entry['route']} {entry['method']}"][f"{entry['status'] // 100}xx"] += 1
    routes = {route: statuses for route, statuses in sorted(counts.items()) if statuses.total() > 20}
    return [
        {"route": route, **statuses} for route, statuses in (routes | {"all": sum(counts.values(), Counter())}).items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", default="550", help="for each operation, beside the cases that cover its schema")
    parser.add_argument("--slow", default="2", help="the seconds after which a reply is a fault")
    parser.add_argument("--seed", default="0")
    add_postgres_option(parser)
    arguments = parser.parse_args()
    options = ["--max-examples", arguments.examples, "--max-response-time", arguments.slow, "--seed", arguments.seed]
    with database_settings(arguments.postgres) as settings, serve(**settings) as service:
        result = run(service.url, KEY, *options, "--continue-on-failure", "--request-timeout", "120")
        requests, errors = statuses_by_route(service.output()), service.logged_errors()
    print("\n".join(line[:LONGEST_LINE] for line in result.stdout.splitlines()))
    print_table("Requests in the server's log", requests)
    exit_with_faults(errors + (["Schemathesis reported failures."] if result.returncode else []))


if __name__ == "__main__":
    main()
