"""LibreOffice, as an independent reader of the Word and Excel files."""

import shutil
import subprocess

import pytest

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def convert(paths, format, folder):
    """Converts the files in one run, with a profile of its own so that runs can overlap."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return [folder / path.with_suffix(f".{format}").name for path in paths]
