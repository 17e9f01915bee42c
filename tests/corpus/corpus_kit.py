"""Runs a program under every tool, and holds each cell to what is true with no harness."""

import re
import shlex
import traceback
from pathlib import Path

from failures import failure_of
from kept_reports import check_pass
from profilers.tools import OFFLINE, WITH_DISPLAY, lost_its_agent, nsight_folder
from programs import LICENCES

OPEN_TOOLS = ["apitrace", "gfxreconstruct", "renderdoc", "mangohud", "VK_LAYER_KHRONOS_validation", "valgrind",
              "heaptrack", "perf", "ltrace"]


def nsys():
    return nsight_folder("2026.1") / "host/target-linux-x64/nsys"


def has_nothing_to_profile(program, tool):
    return {
        "apitrace": program.api != "opengl",
        "gfxreconstruct": program.api != "vulkan",
        "vulkan-layer": program.api != "vulkan",
        "renderdoc": not program.frames,
        "mangohud": not program.frames,
        "heaptrack": bool(program.starts),
    }.get(tool, False)


def confirm(bench, program, failure):
    done = bench.execute([*OFFLINE, *WITH_DISPLAY, "sh", "-c", failure.script, "sh", *program.words],
                         {"NSYS": str(nsys()), "HELPERS": str(bench.helpers)})
    assert re.search(failure.shows, done.stdout + done.stderr), "it does not fail so with no harness"


def ltrace_broke_a_thread(run, cell):
    """ltrace's own report must bear the crash out."""
    report = cell["report"]["file"]
    return (cell["signal"] == "SIGSEGV" and report is not None
            and b"+++ killed by SIGSEGV +++" in (run.out / report).read_bytes())


def met_a_rare_crash(run, cell):
    """On a busy machine, nsys and ltrace now and then crash. See docs/findings.md."""
    if cell["outcome"] not in ["crash", "tool-error"]:
        return False
    output = run.file(cell, "output.log").read_text(errors="replace")
    if cell["profiler"]["name"] == "ltrace" and cell["outcome"] == "crash":
        return "Couldn't read return value: No such process" in output or ltrace_broke_a_thread(run, cell)
    return cell["profiler"]["name"] == "nsys" and lost_its_agent(output)


def check_cell(bench, program, run, cell):
    tool = cell["profiler"]["name"]
    if has_nothing_to_profile(program, tool):
        assert cell["outcome"] == "skip" and cell["remedy"]
    elif met_a_rare_crash(run, cell):
        pass
    elif failure := failure_of(program, tool):
        confirm(bench, program, failure)
        assert re.fullmatch(f"{tool}:{failure.signature}", cell["signature"] or ""), cell["signature"]
        assert (cell["verdict"], cell["confirmed"]) == ("regression", True)
    else:
        assert cell["outcome"] == "pass"
        check_pass(bench, program, run, cell)


def assert_true_verdicts(bench, program):
    bench.write("text", Path(LICENCES, "GPL-3").read_text())
    tools = [word for tool in [*OPEN_TOOLS, nsys()] for word in ["--profiler", tool]]
    out = bench.new_out()
    run = bench.execute([*(OFFLINE if program.listens else []), bench.program, "try", "--out", out, "--keep-reports",
                         *tools, *shlex.split(program.flags), "--", *program.words], out=out)
    assert run.control["outcome"] == "pass" and len(run.cells) == len(OPEN_TOOLS) + 1
    wrong = []
    for cell in run.cells:  # All are checked, since a run takes long.
        try:
            check_cell(bench, program, run, cell)
        except AssertionError:
            wrong.append(f"{cell['name']}: {cell['outcome']}: {cell['reason']}\n{traceback.format_exc(limit=-1)}")
    assert not wrong, "\n".join(wrong)
    assert run.code == any(cell["verdict"] == "regression" for cell in run.cells)
