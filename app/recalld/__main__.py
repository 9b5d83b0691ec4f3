"""The start of the `recalld` command."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        # It runs before each of an agent's prompts, and importing click would take a third of its time.
        gc.disable()
        from recalld.integrations.agents.command import run

        run(sys.argv[2:])
        gc.freeze()  # Spares the collection at exit.
    else:
        from recalld import cli

        cli.main(prog_name="recalld")


if __name__ == "__main__":
    main()
