"""Schemathesis over the whole API: no server error, no reply off the schema, and no slow request."""

import argparse
import subprocess
import sys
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
    with TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", default="250", help="for each operation, beside the cases that cover its schema")
    parser.add_argument("--slow", default="2", help="the seconds after which a reply is a fault")
    parser.add_argument("--seed", default="0")
    add_postgres_option(parser)
    arguments = parser.parse_args()
    options = ["--max-examples", arguments.examples, "--max-response-time", arguments.slow, "--seed", arguments.seed]
    with database_settings(arguments.postgres) as settings, serve(**settings) as service:
        result = run(service.url, KEY, *options, "--continue-on-failure", "--request-timeout", "120")
        requests, errors = service.output().count('"status":'), service.logged_errors()
    print("\n".join(line[:LONGEST_LINE] for line in result.stdout.splitlines()))
    print_table("Schemathesis", [{"requests in the server's log": requests}])
    exit_with_faults(errors + (["Schemathesis reported failures."] if result.returncode else []))


if __name__ == "__main__":
    main()
