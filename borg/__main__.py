"""The `borg` command."""

import gc
import os
import sys


def main() -> None:
    # A hook runs on every agent command, so it is dispatched before the CLI framework loads.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        _run_hook(sys.argv[2:])

    from borg import cli

    cli.main()


def _run_hook(arguments: list[str]) -> None:
    """The process is so short that collecting garbage and shutting the interpreter down would show in its time."""
    gc.disable()
    from borg import regex_cache

    regex_cache.use_saved()
    from borg.integrations import hooks

    status = hooks.main(arguments)  # It closes whatever it writes to.
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
