"""What a run shows on a terminal and in a file, and how it ends."""

import io
import os
import subprocess
import sys

import pytest
from support import settings, simulate

import pcreport
from pcreport import console
from pcreport.blocks import rows
from pcreport.processes import cores

COMMAND = [sys.executable, "-m", "pcreport"]


def shown(monkeypatch, work, is_terminal=True, quiet_seconds=0):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(console, "QUIET_SECONDS", quiet_seconds)
    with console.speaking():
        work()
    return stream.getvalue()


def two_builds():
    console.progress("Building", 2, "builds")
    console.advance()
    console.say("a: built")
    console.advance()


def test_a_bar_keeps_its_count_across_a_message(monkeypatch):
    before, after = shown(monkeypatch, two_builds).split("\ra: built\n")
    assert "0/2" in before
    assert "2/2" in after
    assert after.endswith(" \r")


@pytest.mark.parametrize("options", [{"is_terminal": False}, {"quiet_seconds": 600}])
def test_a_log_and_a_short_run_get_the_messages_alone(monkeypatch, options):
    assert shown(monkeypatch, two_builds, **options) == "a: built\n"


def test_passes_over_large_data_are_counted(monkeypatch):
    partitions = rows.Rows(rows.LOCAL, [[[1]], [[2]], [[3]]], [[1]] * 3)

    def work():
        console.progress("Fitting")
        assert [partitions.sum(sum) for _ in range(2)] == [6, 6]

    text = shown(monkeypatch, work)
    assert "Fitting, pass 2" in text
    assert "0/3" in text


def test_a_redirected_stdout_is_utf_8_whatever_the_code_page(tmp_path):
    for seed in (0, 1):
        config = settings(top={"variables": {"a": {"label": "Łódź"}}, "scenarios": [], "curves": []})
        pcreport.build(config, simulate(80, seed), tmp_path / str(seed), formats="tables")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, "diff", "0", "1"], cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0
    assert "Łódź" in done.stdout.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second process")
@pytest.mark.parametrize(("ending", "statuses"), [("InputError('no')", {2}), ("KeyboardInterrupt", {130, 1})])
def test_a_run_ends_though_a_large_task_is_on_its_way_to_the_second_core(ending, statuses):
    script = f"""
import multiprocessing, sys, time
from pcreport import cli, processes
from pcreport.cli.options import workplace
from pcreport.errors import InputError
from pcreport.writers import drawings

def warm_up(*_):
    time.sleep(0.5)

def run(options):
    with workplace(options, ["html"]):
        assert processes.cores() < 2 or multiprocessing.active_children()
        processes.aside(len, bytes(10**7))
        time.sleep(0.1)
        raise {ending}

drawings.preload, cli.schema.run, cli._SECONDS_TO_EXIT, sys.argv = warm_up, run, 1, ["", "schema"]
cli.main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode in statuses
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux" or cores() < 2, reason="only Linux has the second process")
def test_the_early_helper_answers_calls_and_is_not_missed_once_it_ends():
    script = """
import os, sys
from pcreport.processes import by_helper
from pcreport.sniffing import loaded_elsewhere, separator_of

with loaded_elsewhere():
    print(by_helper(separator_of, "a;b\\n1,5;2"), by_helper(os.getppid) == os.getpid())
    try:
        by_helper(int, "x")
    except ValueError:
        print(by_helper(int, "7"))
print("clevercsv" in sys.modules, by_helper(os.getpid) == os.getpid())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", timeout=60)
    assert (done.stdout.split(), done.stderr) == ([";", "True", "7", "False", "True"], "")
