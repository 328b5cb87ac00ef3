"""pcreport build"""

import argparse
from pathlib import Path

from pcreport.cli.options import AddCommand, add_formats, add_outside_files
from pcreport.config.formats import parse_formats


def register(add_command: AddCommand) -> None:
    command = add_command("build", help="fit a config and write its report")
    command.add_argument("config", type=Path, metavar="CONFIG")
    command.add_argument("--out", type=Path, metavar="DIR", help="default: output/<config name>/")
    add_formats(command)
    add_outside_files(command)
    command.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from pcreport.config.loader import load_config

    formats, config = parse_formats(options.formats), load_config(options.config, options.allow_outside_files)
    from pcreport.pipeline import build

    build(config, out=options.out, formats=formats)
    return 0
