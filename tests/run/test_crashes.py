"""Crashes and exit statuses, with stand-in tools."""

import pytest

KERNELS = pytest.mark.parametrize("env", [{}, {"PROFCOMPAT_NO_PIDFD": "1"}], ids=["new", "old"])


def under_tool(*actions):
    return ["if-env=TOOL{", *actions, "}"]


def hiding_tool(bench, **keys):
    return bench.tool("setenv=TOOL", "run", "exit=0", **keys)


def functions(result):
    return [frame["function"] or "" for frame in result["stack"]["frames"]]


@KERNELS
@pytest.mark.parametrize("life", ["0", "0.3"])
@pytest.mark.parametrize("ptrace", [True, False])
def test_crash_behind_a_tool_that_exits_0(bench, env, life, ptrace):
    app = bench.workload(f"sleep={life}", *under_tool("segv"))
    run = bench.pair(app, hiding_tool(bench, ptrace=ptrace), env=env)
    cell = run.cell
    assert (run.code, cell["outcome"], cell["verdict"]) == (1, "crash", "regression")
    assert (cell["signal"], cell["phase"], cell["module"]) == ("SIGSEGV", "workload", "misbehave")
    assert cell["signature"] == "tool:crash:SIGSEGV:misbehave:write_through_null"
    assert "main" in functions(cell) and cell["exit_seen"]
    assert "write_through_null" in run.file(cell, "stacks.txt").read_text()
    assert cell["control"]["passes"] == cell["control"]["attempts"] >= 5


@KERNELS
def test_failing_exit_behind_a_tool_that_exits_0(bench, env):
    cell = bench.pair(bench.workload(*under_tool("exit=3")), hiding_tool(bench), env=env).cell
    assert (cell["outcome"], cell["signature"]) == ("wrong-result", "tool:wrong-result:exit-3")


@KERNELS
def test_healthy_program_passes_and_its_exit_is_seen(bench, env):
    run = bench.pair(bench.workload("print=hello"), hiding_tool(bench), env=env)
    assert (run.code, run.cell["outcome"], run.cell["exit_seen"]) == (0, "pass", True)
    assert run.file(run.cell, "output.log").read_text() == "hello\n"


def test_judged_attempt_has_neither_tracer_nor_preload(bench):
    script = 'grep TracerPid /proc/self/status; echo "[$LD_PRELOAD]"; [ -z "$TOOL" ] || kill -SEGV $$'
    run = bench.pair({"name": "sh", "command": ["sh", "-c", script]}, hiding_tool(bench))
    assert run.cell["outcome"] == "crash"
    assert run.file(run.cell, "output.log").read_text() == "TracerPid:\t0\n[]\n"


@KERNELS
def test_program_that_cannot_bear_ptrace_is_no_false_alarm(bench, env):
    script = "grep -q 'TracerPid:.0' /proc/$$/status"
    run = bench.pair({"name": "sh", "command": ["sh", "-c", script]}, hiding_tool(bench), env=env)
    assert run.cell["outcome"] == "pass"


@KERNELS
def test_script_that_passes_on_its_childs_crash(bench, env):
    script = bench.write("app.sh", f"#!/bin/sh\n'{bench.misbehave}' if-env=TOOL{{ abort }}\nexit $?\n", True)
    cell = bench.pair({"name": "app", "command": [script]}, hiding_tool(bench), env=env).cell
    assert (cell["outcome"], cell["signal"], cell["process"]) == ("crash", "SIGABRT", "misbehave")


# coreutils' timeout dies of its child's signal, as nsys-launcher does.
@KERNELS
@pytest.mark.parametrize("outer", [[], ["run", "pass-status"]], ids=["tool", "launcher"])
def test_who_dies_to_pass_a_crash_on_has_not_crashed(bench, env, outer):
    command = [*([bench.misbehave, *outer, "--"] if outer else []), "timeout", "100", "{workload}"]
    tool = {"name": "tool", "command": command, "env": {"TOOL": "1"}}
    cell = bench.pair(bench.workload("sleep=0.3", *under_tool("segv")), tool, env=env).cell
    assert (cell["signature"], cell["later"]) == ("tool:crash:SIGSEGV:misbehave:write_through_null", [])
    cell = bench.pair(bench.workload("segv-on-term", "tick=600", run_for="0.8s"), tool, env=env).cell
    assert cell["outcome"] == "pass", cell["reason"]


@pytest.mark.parametrize("tool", ["valgrind", "stand-in"])
def test_a_childs_crash_in_the_control_excuses_no_second_one(bench, tool):
    run_child = f"'{bench.misbehave}' sleep=0.2"
    script = bench.write("app.sh", f"#!/bin/sh\n{run_child} segv\n{run_child} if-env=TOOL{{ segv }}\nexit 0\n", True)
    harmless = {"name": tool} if tool == "valgrind" else bench.tool("exec")
    app = {"name": "app", "command": [script], "display": False}
    assert bench.pair(app, harmless).cell["outcome"] == "pass"
    cell = bench.pair(app, {**harmless, "env": {"TOOL": "1"}}).cell
    assert (cell["outcome"], cell["verdict"], cell["phase"]) == ("crash", "regression", "workload")


@pytest.mark.parametrize("life", ["0", "0.1"])
def test_child_with_a_temporary_name_that_crashes_in_the_control_too(bench, life):
    script = f"""p=$(mktemp ./probe.XXXXXX); cp '{bench.misbehave}' $p; chmod +x $p; $p sleep={life} abort 2>&-; rm $p"""
    app = {"name": "app", "command": ["sh", "-c", f"exec 2>/dev/null; {script}"], "display": False}
    assert bench.pair(app, {"name": "strace"}).cell["outcome"] == "pass"


def server(traps):
    """It runs these commands, and then waits for a signal."""
    script = f"{traps}; sleep 600 & wait"
    return {"name": "app", "command": ["sh", "-c", script], "run_for": "1.5s", "display": False,
            "may_outlive": ["sleep"]}


@pytest.mark.parametrize("traps", [
    '[ -z "$TOOL" ] || trap "" TERM',
    'trap "sleep 0.3; exit 0" TERM INT; [ -z "$TOOL" ] || trap "" TERM',
    """trap 'sleep 0.3; [ -z "$TOOL" ] || exec sleep 600; exit 0' TERM""",
], ids=["dies-of-it", "handles-it", "sticks-at-exit"])
def test_program_that_heeds_only_the_second_request_under_the_tool(bench, traps):
    run = bench.pair(server(traps), bench.tool("setenv=TOOL", "exec"), "--blame-budget", "0", stall="4s")
    launches = [run.file(each, "evidence.jsonl").read_text() for each in run.results]
    assert (run.cell["outcome"], run.cell["cause"]) == ("hang", "ignores-stop"), "\n".join(launches)


def test_program_that_waits_for_longer_than_grace_as_it_stops_under_the_tool(bench):
    app = server("""trap '[ -z "$TOOL" ] || sleep 4; exit 0' TERM""")
    assert bench.pair(app, bench.tool("setenv=TOOL", "exec"), grace="2s").cell["outcome"] == "pass"


def test_program_that_is_still_busy_starting_when_it_is_asked_to_stop(bench):
    script = """trap 'asked=1' TERM
        while [ -n "$TOOL" ] && ((SECONDS < 6)); do :; done
        until [ -n "$asked" ]; do :; done"""
    app = {"name": "app", "command": ["bash", "-c", script], "run_for": "1.5s", "display": False}
    assert bench.pair(app, bench.tool("setenv=TOOL", "exec"), grace="0.3s").cell["outcome"] == "pass"


@KERNELS
def test_crash_on_the_request_to_stop_only_under_the_tool(bench, env):
    app = bench.workload(*under_tool("segv-on-term"), "tick=600", run_for="0.3s")
    cell = bench.pair(app, bench.tool("setenv=TOOL", "run", "pass-status", exit_status="same"), env=env).cell
    assert (cell["outcome"], cell["verdict"]) == ("crash", "regression")
    assert "once it was asked to stop" in cell["reason"]


def test_program_that_dies_of_its_childs_signal_names_the_child(bench):
    app = {"name": "app", "command": ["timeout", "100", bench.misbehave, *under_tool("segv")], "display": False}
    cell = bench.pair(app, bench.tool("setenv=TOOL", "exec")).cell
    assert cell["signature"] == "tool:crash:SIGSEGV:misbehave:write_through_null"


def test_exit_status_139_alone_is_no_crash(bench):
    tool = bench.tool("setenv=TOOL", "run", "pass-status", exit_status="same")
    cell = bench.pair(bench.workload(*under_tool("exit=139")), tool).cell
    assert cell["outcome"] == "wrong-result"


@pytest.mark.parametrize("actions, phase", [
    (["abort"], "launch"),
    (["spawn", "sleep=1", "abort"], "workload"),
    (["run", "abort"], "finalize"),
])
def test_phase_of_the_tools_own_crash(bench, actions, phase):
    app = bench.workload("probe", "step=work", "if-env=LONG{", "progress=3", "}", "pass")
    tool = bench.tool(*(["setenv=LONG"] if phase == "workload" else []), *actions)
    cell = bench.pair(app, tool).cell
    assert (cell["outcome"], cell["phase"], cell["signal"]) == ("crash", phase, "SIGABRT")


def test_crash_of_the_tools_daemon(bench):
    tool = bench.tool("daemon{", "segv", "}", "sleep=0.3", "run")
    assert bench.pair(bench.workload(), tool).cell["outcome"] == "crash"


@pytest.mark.parametrize("actions", [["relay-faults", "segv"], ["survive-fault", "segv"],
                                     ["thread{", "segv", "}", "sleep=30"]])
def test_stack_starts_at_the_fault(bench, actions):
    cell = bench.pair(bench.workload(*under_tool(*actions)), hiding_tool(bench)).cell
    assert functions(cell)[0].startswith("write_through_null")


@pytest.mark.parametrize("action, function", [("overflow", "recurse"), ("null-call", "operator()")])
def test_stack_of_a_crash_with_broken_registers(bench, action, function):
    cell = bench.pair(bench.workload(*under_tool(action)), hiding_tool(bench)).cell
    assert cell["module"] == "misbehave" and function in functions(cell)[0]


@KERNELS
def test_fault_that_the_program_survives_is_no_crash(bench, env):
    run = bench.pair(bench.workload("survive-fault"), hiding_tool(bench), env=env)
    assert run.cell["outcome"] == "pass"


def test_death_that_the_control_has_too_does_not_count(bench):
    # The control's child lives too briefly to be seen; the tool stretches its life.
    app = bench.workload("fork{", *under_tool("sleep=0.3"), "abort", "}", "wait")
    assert bench.pair(app, hiding_tool(bench)).cell["outcome"] == "pass"


def test_declared_death_does_not_count(bench):
    actions = ["fork{", *under_tool("sleep=0.5", "abort"), "}", "sleep=1", "wait"]
    assert bench.pair(bench.workload(*actions), hiding_tool(bench)).cell["outcome"] == "crash"
    app = bench.workload(*actions, may_die=["misbe*"])
    assert bench.pair(app, hiding_tool(bench)).cell["outcome"] == "pass"


def test_first_thing_that_went_wrong_is_the_outcome(bench):
    app = bench.workload("probe", "step=check", *under_tool("fail=wrong pixel: 7", "sleep=0.5", "abort"), "pass")
    cell = bench.pair(app, hiding_tool(bench)).cell
    assert (cell["outcome"], cell["step"]) == ("wrong-result", "check")
    assert cell["signature"] == "tool:wrong-result:wrong pixel"
    assert [later["outcome"] for later in cell["later"]] == ["crash"]


@KERNELS
@pytest.mark.parametrize("app", [[], ["probe", "pass"]])
def test_tool_that_never_starts_the_program(bench, env, app):
    cell = bench.pair(bench.workload(*app), bench.tool("exit=0"), env=env).cell
    assert (cell["outcome"], cell["phase"]) == ("tool-error", "launch")


@pytest.mark.parametrize("app", [under_tool("exit=77"), ["probe", *under_tool("skip=no device", "exit=77"), "pass"]])
def test_skip_under_the_tool_alone_is_its_error(bench, app):
    assert bench.pair(bench.workload(*app), hiding_tool(bench)).cell["outcome"] == "tool-error"


def test_workload_that_ends_without_its_verdict(bench):
    cell = bench.pair(bench.workload("probe", *under_tool("exit=0"), "pass"), hiding_tool(bench)).cell
    assert cell["signature"] == "tool:tool-error:no-verdict"


def test_tool_that_fails_after_a_good_run(bench):
    tool = bench.tool("run", "print=cannot finish", "exit=9")
    cell = bench.pair(bench.workload("probe", "pass"), tool).cell
    assert (cell["outcome"], cell["phase"]) == ("tool-error", "finalize")
    assert "status 9" in cell["reason"] and "cannot finish" in cell["reason"]


@KERNELS
def test_tool_may_add_arguments(bench, env):
    tool = {"name": "tool", "command": ["sh", "-c", '"$@" print=more; true', "sh", "{workload}"]}
    cell = bench.pair(bench.workload("print=own"), tool, env=env).cell
    assert (cell["outcome"], cell["exit_seen"]) == ("pass", True)


def test_tool_that_ends_the_program_by_design(bench):
    app = bench.workload("probe", *under_tool("raise=9"), "pass")
    assert bench.pair(app, hiding_tool(bench)).cell["outcome"] == "tool-error"
    assert bench.pair(app, hiding_tool(bench, ends_program=True)).cell["outcome"] == "pass"
    failing = bench.workload(*under_tool("exit=1"))
    assert bench.pair(failing, hiding_tool(bench, ends_program=True)).cell["outcome"] == "wrong-result"
