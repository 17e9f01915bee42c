"""Reports and signs of loading, with stand-in tools."""

import pytest

COUNT = [{"event": "frames", "pattern": r"^frames (\d+)"}]


def app(bench, **keys):
    return bench.workload("probe", "count=frames,60", "pass", **keys)


def writer(bench, text, **keys):
    keys = {"report": "trace.txt", "reopen": ["cat", "{report}"], "count": COUNT, **keys}
    return bench.tool("run", f"text={{report}},{text}", **keys)


def test_whole_report_is_counted_and_kept(bench):
    run = bench.pair(app(bench), writer(bench, "frames 61"))
    report = run.cell["report"]
    assert (run.cell["outcome"], report["checked"]) == ("pass", "counted")
    assert report["counts"] == [{"event": "frames", "expected": 60, "found": 61}]
    assert (run.out / report["file"]).read_text() == "frames 61\n"


def test_lost_events_give_both_counts(bench):
    cell = bench.pair(app(bench), writer(bench, "frames 59")).cell
    assert cell["outcome"] == "bad-report" and "59 frames" in cell["reason"] and "60" in cell["reason"]


def test_users_program_gives_its_counts_with_expect(bench):
    plain = bench.workload(expect={"frames": 10, "kernels": 1})
    assert bench.pair(plain, writer(bench, "frames 9")).cell["outcome"] == "bad-report"
    run = bench.pair(plain, writer(bench, "frames 10"))
    assert run.cell["outcome"] == "pass" and "expect.kernels was not checked" in run.stdout


@pytest.mark.parametrize("frames, code", [(10, 0), (3, 1), (0, 1)])
def test_a_count_with_no_number_to_reach_is_compared_between_runs(bench, frames, code):
    old, new = (bench.pair(bench.workload(), writer(bench, f"frames {count}")) for count in [10, frames])
    assert (new.cell["outcome"], new.cell["report"]["checked"]) == ("pass", "reopened")
    assert not any("counted events" in line for line in new.cell["basis"])
    assert "tool's count of frames checks nothing within one run" in new.stdout
    diff = bench.call("diff", old.out, new.out)
    assert diff.code == code and (f"holds {frames} frames, and held 10" in diff.stdout) == bool(code)


def test_a_count_of_events_that_a_workload_does_not_make_draws_no_warning(bench):
    tool = writer(bench, "frames 60", count=[*COUNT, {"event": "kernels", "pattern": "^kernel"}])
    assert "checks nothing" not in bench.pair(app(bench), tool).stdout


@pytest.mark.parametrize("actions, detail", [([], "missing"), (["write=0,{report}"], "empty")])
def test_no_report(bench, actions, detail):
    cell = bench.pair(app(bench), bench.tool("run", *actions, report="trace.txt")).cell
    assert cell["signature"] == f"tool:bad-report:{detail}"


@pytest.mark.parametrize("action, outcome", [("exit=1", "bad-report"), ("segv", "crash"), ("deadlock", "hang"),
                                             ("grow=1024,0.01", "memory-blowup")])
def test_reader_is_supervised(bench, action, outcome):
    tool = writer(bench, "frames 60", reopen=["{tool}", action])
    cell = bench.pair(app(bench), tool, stall="1s", memory="200MiB").cell
    assert (cell["outcome"], cell["phase"]) == (outcome, "reopen")
    assert outcome not in ("crash", "hang") or cell["module"] == "misbehave"


def test_missing_reader_never_passes_for_a_full_check(bench):
    def tool(optional):
        return bench.tool("run", "text={report},x", report="r", count=COUNT,
                          reader=[{"command": ["no-such-reader"], "optional": optional}])

    assert bench.pair(app(bench), tool(False)).cell["outcome"] == "skip"
    run = bench.pair(app(bench), tool(True))
    assert "warning: the frames in the report of tool were not counted" in run.stdout
    report = run.cell["report"]
    assert (report["checked"], report["note"]) == ("exists", "no-such-reader is not installed")


def test_reader_that_cannot_be_started_is_no_fault_of_the_tool(bench):
    reader = bench.write("reader", "#!/no/such/interpreter\n", True)
    tool = bench.tool("run", "text={report},x", report="r", count=COUNT, reader=[{"command": [str(reader)]}])
    cell = bench.pair(app(bench), tool).cell
    assert cell["outcome"] == "skip" and "reader could not be started" in cell["reason"]


@pytest.mark.parametrize("probe", [[], ["probe", "pass"]])
@pytest.mark.parametrize("library, outcome", [("libRebelPlugin.so", "pass"), ("libmissing.so", "bad-report")])
def test_tool_with_no_report_must_have_been_loaded(bench, probe, library, outcome):
    tool = {"name": "preload", "command": ["{workload}"], "loaded_library": "libRebelPlugin",
            "env": {"LD_PRELOAD": library, "LD_LIBRARY_PATH": bench.helpers}}
    cell = bench.pair(bench.workload(*probe), tool).cell
    assert cell["outcome"] == outcome
    assert cell["report"]["checked"] == ("loaded" if outcome == "pass" else "nothing")


@pytest.mark.parametrize("failures, outcome", [(2, "pass"), (3, "skip")])
def test_a_writer_that_fails_now_and_then_leaves_no_reader_untested(bench, failures, outcome):
    for version in ["1.0", "2.0"]:
        bench.write(f"tools/{version}/tool", executable=True, content=f"""#!/bin/sh
            [ "$1" = --version ] && echo tool {version} && exit
            echo >> "$(dirname "$0")/launches"
            [ "$(wc -l < "$(dirname "$0")/launches")" -le {failures} ] || echo whole > "$1"
            shift
            exec "$@"
            """)
    tool = {"name": "tool", "paths": ["tools/*/tool"], "command": ["{tool}", "{report}", "{workload}"],
            "exit_status": "same", "report": "out.txt", "reopen": ["grep", "whole", "{report}"], "cross_reopen": True}
    run = bench.pair(bench.workload(), tool, "--filter", "*written_by=1.0")
    assert (run.cell["outcome"], run.cell["launches"]) == (outcome, 3)
