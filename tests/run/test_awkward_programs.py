"""Ordinary habits of programs and tools that could mislead the harness."""

import pytest


def script_tool(bench, body, **keys):
    path = bench.write("tool.sh", f'#!/bin/sh\n[ "$1" = --version ] && exit\n{body}\n', True)
    return {"name": "tool", "command": [path, "{report}", "{workload}"], "report": "out", **keys}


def test_tool_and_program_under_one_interpreter(bench):
    tool = script_tool(bench, 'out=$1; shift; TOOL=1 "$@"; echo done > "$out"')
    failing = bench.write("failing.sh", '#!/bin/sh\nsleep 0.2; [ -z "$TOOL" ]\n', True)
    assert bench.pair({"name": "a", "command": [failing]}, tool).cell["outcome"] == "wrong-result"
    server = bench.write("server.sh", "#!/bin/sh\nwhile :; do sleep 0.1; done\n", True)
    assert bench.pair({"name": "a", "command": [server], "run_for": "0.5s"}, tool).cell["outcome"] == "pass"


def test_tool_that_holds_output_back(bench):
    tool = script_tool(bench, 'out=$1; shift; "$@" > "$out"')
    assert bench.pair(bench.workload("tick=3"), {**tool, "passes_output": "none"}, stall="1.5s").cell["outcome"] == "pass"
    assert "set passes_output" in bench.pair(bench.workload("print=hello"), tool).cell["remedy"]


@pytest.mark.parametrize("habit", [["fork{", "sleep=0.1", "abort", "}", "wait"], ["print=ERROR"], ["sleep=1"]],
                         ids=["death", "line", "silence"])
def test_habit_that_only_later_controls_show(bench, habit):
    seen = bench.folder / "seen"
    app = bench.workload(f"if-file={seen}{{", *habit, "}", "if-env=TOOL{", f"save={seen}", *habit, "}")
    tool = bench.tool("setenv=TOOL", "exec", in_process=True, diagnostic=[{"pattern": "ERROR"}])
    assert bench.pair(app, tool, stall="0.6s").cell["outcome"] == "pass"


def test_controls_line_in_the_middle_of_a_long_log(bench):
    app = bench.workload("flood=1", "print=ERROR", "flood=1")
    assert bench.pair(app, bench.tool("exec", diagnostic=[{"pattern": "ERROR"}])).cell["outcome"] == "pass"


def test_cells_of_a_program_with_a_lock_take_turns(bench):
    app = {"name": "a", "command": ["flock", "-n", bench.folder / "lock", "sleep", "0.3"], "display": False}
    run = bench.run({"workload": [app], "profiler": [bench.tool("exec", name=name) for name in "abc"]}, "-j", "3")
    assert [cell["outcome"] for cell in run.cells] == ["pass"] * 3


def test_normal_death_does_not_excuse_another_childs(bench):
    other = bench.folder / "other"
    other.symlink_to(bench.misbehave)
    script = '"$0" sleep=0.1 segv; [ -z "$TOOL" ] || "$1" sleep=0.3 segv; true'
    app = {"name": "a", "command": ["sh", "-c", script, bench.misbehave, other], "display": False}
    cell = bench.pair(app, bench.tool("setenv=TOOL", "exec", in_process=True)).cell
    assert (cell["outcome"], cell["process"]) == ("crash", "other")


def test_tool_that_waits_for_the_programs_daemon(bench):
    app = {"name": "a", "command": ["sh", "-c", "sleep 600 & sleep 0.1"], "display": False}
    tool = script_tool(bench, 'out=$1; shift; "$@" | cat; echo done > "$out"')
    assert bench.pair(app, tool, stall="2s", grace="0.5s").cell["outcome"] == "pass"


def test_child_that_the_tool_only_slows(bench):
    app = bench.workload("fork{", "if-env=TOOL{", "spin=2.5", "}", "}", "sleep=0.3")
    assert bench.pair(app, bench.tool("setenv=TOOL", "exec"), grace="1s").cell["outcome"] == "pass"


@pytest.mark.parametrize("app, tool, outcome", [
    (["exit=0"], ["run", "sleep=1"], "tool-error"),
    (["ignore-term", "deadlock"], ["thread{", "tick=600", "}", "run"], "hang"),
    ([], ["run", "raise=9"], "tool-error"),
], ids=["quits", "deaf", "killed"])
def test_run_for_is_no_excuse(bench, app, tool, outcome):
    app = bench.workload("if-env=TOOL{", *app, "}", "tick=600", run_for="0.8s")
    run = bench.pair(app, bench.tool("setenv=TOOL", *tool, slowdown=1, limits={"grace": "0.3s"}))
    assert run.cell["outcome"] == outcome


def test_launcher_that_puts_the_program_in_the_background(bench):
    app = bench.workload("fork{", "if-env=TOOL{", "sleep=0.5", "segv", "}", "deadlock", "}", "sleep=0.1", run_for="1.5s")
    run = bench.pair(app, bench.tool("setenv=TOOL", "exec"), grace="0.3s")
    assert run.cell["outcome"] == "crash" and "ended before run_for" in run.stdout


def test_report_that_the_harnesss_signal_left_empty(bench):
    tool = bench.tool("run", "text={report},header", report="r", reopen=["cat", "{report}"],
                      count=[{"event": "samples", "pattern": "^sample", "at_least": 1}])
    assert bench.pair(bench.workload("deadlock", run_for="0.3s"), tool).cell["outcome"] == "skip"
    assert bench.pair(bench.workload(), tool).cell["outcome"] == "bad-report"


def test_tool_with_nothing_to_check_warns(bench):
    assert "nothing shows that env profiled anything" in bench.try_("--profiler", "env", "--", "true").stdout
