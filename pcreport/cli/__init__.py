"""The command line. A command's module imports the heavy libraries only when the command runs."""

import argparse
import errno
import faulthandler
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NoReturn

from pcreport import console
from pcreport.cli import build, diff, handoff, init, overview, rate, review, schema, score, verify
from pcreport.errors import ReportError
from pcreport.shortcuts import skip_teardown

_COMMANDS = (init, build, score, rate, review, overview, handoff, verify, diff, schema)
_INTERRUPTED = 130
_SECONDS_TO_EXIT = 5


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="pcreport",
        description="Principal component regression reports from one declarative config.",
        epilog="Exit status: 0 done; 2 the config or data is wrong; 3 a check failed; 1 anything else.",
    )
    top.add_argument("--version", action="store_true", help="print the version")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for command in _COMMANDS:
        command.register(commands.add_parser)
    return top


def run(arguments: Sequence[str]) -> int:
    """Returns the exit status."""
    top = parser()
    options = top.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"pcreport {version('pcreport')}")
        return 0
    if "run" not in options:
        top.print_help(sys.stderr)
        return 2
    from pcreport.sniffing import loaded_elsewhere

    reads_data = options.run not in (overview.run, diff.run, schema.run)
    with console.speaking():
        try:
            with loaded_elsewhere() if reads_data else nullcontext():
                return int(options.run(options))
        except ReportError as error:
            for message in error.args:
                console.say(f"error: {message}")
            return error.exit_status
        except MemoryError:
            console.say(
                "error: the machine ran out of memory. Use fewer columns or levels, or a larger machine."
            )
            return 1
        except KeyboardInterrupt:
            console.say("Interrupted. Earlier output is intact.")
            return _INTERRUPTED


def _is_closed_pipe(error: Exception) -> bool:
    closed = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
    return isinstance(error, OSError) and error.errno in closed and error.filename is None


def main() -> NoReturn:
    # A run is short and mostly imports: collecting garbage early and at the end, and starting BLAS threads
    # that are never used, would together cost a quarter of it.
    gc.set_threshold(200_000, 20, 20)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):  # Windows gives a redirected stream a narrow code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    nowhere, status = os.open(os.devnull, os.O_WRONLY), None
    skip_teardown(lambda: status == 0)
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except Exception as error:
        if _is_closed_pipe(error):  # The reader, such as head, has seen enough.
            os.dup2(nowhere, sys.stdout.fileno())
        else:
            traceback.print_exc()
        status = 1
    if status in (1, _INTERRUPTED):  # Python waits for a pool whose workers were killed, at times for ever.
        faulthandler.dump_traceback_later(_SECONDS_TO_EXIT, file=nowhere, exit=True)
    gc.freeze()
    sys.exit(status)
