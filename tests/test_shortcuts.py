"""The command line takes short cuts that the Python API does not, and must write the same files."""

import json
import subprocess
import sys

import pypdfium2
import pytest
from support import settings, simulate

import pcreport
from pcreport.processes import cores

pytestmark = pytest.mark.skipif(sys.platform != "linux" or cores() < 2, reason="there is no second process")

TEXT = dict.fromkeys(("purpose", "limitations"), "It is a test.")
LEFT_OUT = ["data", "dictionary", "components", "coefficients", "validation", "sensitivity", "equation"]


@pytest.fixture
def config(tmp_path):
    simulate(120).to_csv(tmp_path / "rows.csv", index=False)
    report = {"status": "final", "text": TEXT, "style": {"omit": LEFT_OUT}}
    top = {"data": "rows.csv", "scenarios": [], "curves": [], "report": report}
    (path := tmp_path / "final.yaml").write_text(json.dumps(settings("poisson", top=top)), "utf-8")
    return path


def test_a_final_report_is_the_same_bytes_and_its_pdf_is_typeset_once(pango, config, tmp_path):
    assert built_by_command(config, tmp_path / "command").count("typeset") == 1
    pcreport.build(config, out=tmp_path / "api")
    ours, theirs = ((tmp_path / name / "manifest.json").read_text("utf-8") for name in ("command", "api"))
    assert "report.pdf" in ours
    assert ours == theirs
    assert "Every coefficient agrees" in text_of(tmp_path / "api/report.pdf")


def test_a_pdf_that_hoped_for_agreement_is_dropped_if_statsmodels_disagrees(pango, config, tmp_path):
    disagree = "Replication.theirs = property(lambda own: own.ours + 1)"
    assert built_by_command(config, tmp_path / "out", disagree).count("typeset") == 2
    text = text_of(tmp_path / "out/report.pdf")
    assert "agrees" not in text
    assert "A refit with statsmodels differs" in text
    assert "The largest difference in any coefficient is 1.0." in text


def test_the_exit_handlers_of_a_program_that_wraps_the_command_still_run():
    script = "import atexit; atexit.register(print, 'last'); from pcreport import cli; cli.main()"
    assert subprocess.check_output([sys.executable, "-c", script, "--version"]).endswith(b"last\n")


def built_by_command(config, out, change="pass"):
    """Prints a word for each PDF. The change waits for the second process, which must come before NumPy."""
    script = f"""
from pcreport import cli

def changed(defer=cli.options.defer_numpy_tools):
    defer()
    from pcreport import outputs
    from pcreport.validation.crosschecks import Replication
    outputs.aside = lambda *call, aside=outputs.aside: print("typeset") or aside(*call)
    {change}

cli.options.defer_numpy_tools = changed
cli.main()
"""
    command = [sys.executable, "-c", script, "build", config, "--out", out]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def text_of(pdf):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split()
    )
