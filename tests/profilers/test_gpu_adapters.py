"""Adapters of tools that need a GPU, against stand-ins that say what the real tools say.

This checks the adapters as they are written. It cannot show that the real tools agree.
"""

import sqlite3
from pathlib import Path

import pytest

from profilers.tools import SLEEP, assert_passed, counts

# Each stand-in gives its version, reopens its report, and leaves one.
STAND_INS = {
    "ncu": ("Copyright (c) 2018-2025 NVIDIA Corporation\nVersion 2025.2.1.0 (build 1)",
            "2025.2.1.0", '--import) exec cat "$2" ;;',
            """printf '"ID","Process ID","x"\\n"0","7","a"\\n"1","7","a"\\n' >"$3.ncu-rep" """),
    "nvprof": ("Copyright (c) 2012 - 2018 NVIDIA Corporation\nRelease version 9.2.88 (21)",
               "9.2.88", "--import-profile) exit 0 ;;", 'cp "$(dirname "$0")/saved.nvvp" "$3"'),
    "compute-sanitizer": ("Copyright (c) 2020-2023 NVIDIA Corporation\nVersion 2023.1.1",
                          "2023.1.1", "", "echo '========= ERROR SUMMARY: 0 errors'"),
    "ngfx": ("NVIDIA Nsight Graphics 2025.2.0", "2025.2.0", "",
             'echo trace >"$(printf %s "$5" | cut -d= -f2)/app_2025_01_01.ngfx-gputrace"'),
    "rocprofv3": ("     version: 1.1.0\nrocm_version: 7.2.1", "7.2.1", "",
                  """printf '"Kind"\\n"KERNEL_DISPATCH",1\\n"KERNEL_DISPATCH",2\\n' """
                  '>"$5/report_kernel_trace.csv"'),
}


RUN_THE_PROGRAM = '(until [ -f "$1" ] && [ -x "$1" ]; do shift; done; exec "$@")'


def stand_in(bench, name, says="", profiles=True, does="/bin/sleep 0", **keys):
    version, _, reopen, finish = STAND_INS[name]
    bench.write("tool/version", version + "\n")
    bench.write("tool/says", says + "\n")
    script = bench.write(f"tool/{name}", f"""#!/bin/sh
case $1 in --version) exec cat "$(dirname "$0")/version" ;; {reopen} esac
{does}
cat "$(dirname "$0")/says"
{finish if profiles else ""}
""", executable=True)
    with sqlite3.connect(bench.folder / "tool/saved.nvvp") as report:
        for kind, rows in [("RUNTIME", 5), ("DRIVER", 0), ("KERNEL", 1), ("CONCURRENT_KERNEL", 1),
                           ("MEMSET", 0), ("MEMCPY", 0)]:
            report.execute(f"CREATE TABLE CUPTI_ACTIVITY_KIND_{kind} (id)")
            report.executemany(f"INSERT INTO CUPTI_ACTIVITY_KIND_{kind} VALUES (0)", [()] * rows)
    return {"name": name, "paths": [script], "needs": [], "listens": False, **keys}


@pytest.fixture(autouse=True)
def own_tmp(bench):
    """So that no test touches the machine's own lock of ncu."""
    bench.environment["TMPDIR"] = str(bench.mkdir("tmp"))


APP = {**SLEEP, "command": ["/bin/sleep", "0"], "apis": ["cuda", "hip", "vulkan"], "expect": {"kernels": 2}}
STARTED_LATE = "CUDA initialized before the Sanitizer. The Sanitizer will be disabled"


@pytest.mark.parametrize("name, checked, words", [
    ("ncu", "counted", ["--clock-control=none", "--config-file=off", "--target-processes=all",
                        "--pipeline-boost-state=dynamic"]),
    ("nvprof", "counted", ["--export-profile"]),
    ("compute-sanitizer", "loaded", ["--target-processes=all"]),
    ("ngfx", "exists", ["--activity=GPU Trace Profiler", "--set-gpu-clocks=unaltered",
                        "--exe=/bin/sleep", "--args= 0", "--start-after-submits=5"]),
    ("rocprofv3", "counted", ["--kernel-trace"]),
])
def test_a_healthy_run(bench, name, checked, words):
    cell = bench.pair(APP, stand_in(bench, name)).cell
    assert_passed(cell, checked)
    assert cell["profiler"]["version"] == STAND_INS[name][1]
    assert set(words) <= set(cell["command"])
    if checked == "counted":
        assert counts(cell)["kernels"] == (2, 2)


@pytest.mark.parametrize("name", STAND_INS)
def test_a_run_that_profiled_nothing(bench, name):
    assert bench.pair(APP, stand_in(bench, name, profiles=False)).cell["outcome"] == "bad-report"


@pytest.mark.parametrize("name", ["ncu", "nvprof", "rocprofv3"])
def test_a_report_that_lacks_a_kernel(bench, name):
    cell = bench.pair({**APP, "expect": {"kernels": 3}}, stand_in(bench, name)).cell
    assert (cell["outcome"], counts(cell)["kernels"]) == ("bad-report", (3, 2))


@pytest.mark.parametrize("capture_at, word", [(9, "--start-after-frames=9"),
                                              ("2s", "--start-after-ms=2000")])
def test_ngfx_traces_one_frame_of_a_program_with_a_window(bench, capture_at, word):
    app = {**APP, "display": True, "capture_at": capture_at}
    command = bench.pair(app, stand_in(bench, "ngfx")).cell["command"]
    assert [w for w in command if w.startswith(("--start", "--limit"))] == [
        word, "--limit-to-frames=1"]


@pytest.mark.parametrize("name, outcome, line", [
    ("ncu", "skip", "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission to access"),
    ("ncu", "skip", "==ERROR== Profiling failed because a driver resource was unavailable."),
    ("ncu", "skip", "==ERROR== Error: Failed to open/create lock file (path)."),
    ("ncu", "skip", "==ERROR== Cuda driver is not compatible with Nsight Compute."),
    ("ncu", "skip", "==ERROR== Profiling is not supported on device 0."),
    ("ncu", "skip", "==ERROR== Profiling is not supported with Multi-Process Server (MPS) enabled "
                    "on device 0."),
    ("ncu", "skip", "==ERROR== Profiling is not supported for this driver mode."),
    ("ncu", "skip", "==ERROR== Profiling not allowed on VGpu"),
    ("ncu", "skip", "==ERROR== Failed to initialize the profiler: LibraryNotLoaded."),
    ("ncu", "skip", "==ERROR== Insufficient driver version to profile on device 0."),
    ("ncu", "skip", "==ERROR== Confidential computing mode detected on device 0."),
    ("ncu", "skip", "==ERROR== The user does not have permission to access NVIDIA GPU Performance Counters "
                    "on the target vGPU device 0."),
    ("compute-sanitizer", "tool-error", "========= Error: Sanitizer injection library failed to initialize"),
    ("compute-sanitizer", "tool-error", "========= Error: Target application terminated before first "
                                        "instrumented kernel launch"),
    ("ncu", "tool-error", "==ERROR== Failed to add rules search path /x."),
    ("ncu", "tool-error", "==ERROR== LaunchFailed"),
    ("ncu", "pass", '==WARNING== Could not deploy stock section files to "/dev/null/Documents".'),
    ("nvprof", "skip", "======== Warning: nvprof is not supported on devices with compute "
                       "capability 8.0 and higher."),
    ("nvprof", "skip", "======== Warning: unable to locate profiling library"),
    ("nvprof", "tool-error", "======== Error: unified memory profiling failed."),
    ("compute-sanitizer", "skip", "========= Error: Device not supported. Please refer to"),
    ("compute-sanitizer", "skip", f"========= Error: {STARTED_LATE}"),
    ("compute-sanitizer", "skip", "========= Error: Confidential compute mode detected."),
    ("compute-sanitizer", "skip", "========= Error: Protected memory mode detected."),
    ("compute-sanitizer", "skip", "========= Error: Detected an unsupported driver version."),
    ("compute-sanitizer", "pass", "========= Confidential compute developer mode detected."),
    ("compute-sanitizer", "pass", "========= ERROR SUMMARY: 3 errors"),
    ("compute-sanitizer", "tool-error", "========= Error: No attachable process found."),
    ("compute-sanitizer", "tool-error", "========= Internal Sanitizer Error: Failed to patch"),
    ("compute-sanitizer", "pass", "========= Invalid __global__ write of size 4 bytes"),
    ("ngfx", "skip", "TARGET ERROR: GPU Performance Counters unavailable."),
    ("ngfx", "tool-error", "TARGET ERROR: Failed to start the trace"),
    ("ngfx", "pass", "WARNING: Multiple GPU usage detected"),
    ("rocprofv3", "tool-error", "[rocprofv3] Fatal error: Output path is not a directory"),
    ("rocprofv3", "pass", "E20250101 10:00:00.000000 1 output_stream.cpp:105] Opened result file"),
], ids=lambda value: value[-24:])
def test_what_a_line_means(bench, name, outcome, line):
    cell = bench.pair(APP, stand_in(bench, name, says=line)).cell
    assert cell["outcome"] == outcome
    assert outcome != "skip" or cell["remedy"]


@pytest.mark.parametrize("line, outcome", [
    ("ERROR SUMMARY: 0 errors", "pass"),
    ("ERROR SUMMARY: 10 errors", "tool-error"),
    ("RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)", "tool-error"),
    (f"Error: {STARTED_LATE}", "tool-error"),
])
def test_the_sanitizer_must_find_nothing_in_the_catalog(bench, line, outcome):
    tool = stand_in(bench, "compute-sanitizer", f"========= {line}", does=RUN_THE_PROGRAM,
                    covers=["cpu"])
    life = {"name": "process-life", "params": {"mode": "plain", "cuda": False}}
    assert bench.pair(life, tool).cell["outcome"] == outcome


@pytest.mark.parametrize("name", ["ncu", "nvprof", "compute-sanitizer"])
def test_process_life_with_no_gpu_owes_no_kernels(bench, name):
    tool = stand_in(bench, name, profiles=False, does=RUN_THE_PROGRAM)
    run = bench.pair({"name": "process-life"}, tool, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (run.control["outcome"], run.cell["outcome"]) == ("pass", "skip")
    assert "no GPU work" in run.cell["reason"]


@pytest.mark.parametrize("name, option, value, due", [
    ("ncu", "launch-skip-before-match", "1", False),
    ("ncu", "launch-skip-before-match", "0", True),
    ("ncu", "devices", "0", False),
    ("ncu", "range-filter", ":1:", False),
    ("ncu", "graph-profiling", "graph", False),
    ("ncu", "graph-profiling", "node", True),
    ("ncu", "profile-from-start", "off", False),
    ("ncu", "profile-from-start", "on", True),
    ("ncu", "target-processes", "application-only", False),
    ("ncu", "-k", "advance", False),
    ("ncu", "set", "full", True),
    ("nvprof", "profile-from-start", "off", False),
    ("nvprof", "profile-child-processes", "", False),
    ("nvprof", "trace", "api,gpu", True),
])
def test_kernels_are_due_unless_an_option_picks_among_them(bench, name, option, value, due):
    tool = stand_in(bench, name, options={option: value})
    cell = bench.pair({**APP, "expect": {"kernels": 3}}, tool).cell
    assert (cell["outcome"], "kernels" in counts(cell)) == ("bad-report" if due else "pass", due)


@pytest.mark.parametrize("limit, due", [(1, 1), (2, 2), (3, 3), (50, 50), (1000, 500), (0, 500)])
def test_ncu_owes_as_many_kernels_as_its_launch_count_allows(bench, limit, due):
    tool = stand_in(bench, "ncu", options={"launch-count": limit})
    cell = bench.pair({**APP, "expect": {"kernels": 500}}, tool).cell
    assert (cell["outcome"], counts(cell)["kernels"]) == ("pass" if due <= 2 else "bad-report", (due, 2))


@pytest.mark.parametrize("name, option, value, outcome", [
    ("compute-sanitizer", "log-file", "said.log", "skip"),
    ("compute-sanitizer", "prefix", ">", "skip"),
    ("compute-sanitizer", "-q", "", "skip"),
    ("ncu", "quiet", "", "skip"),
    ("ncu", "log-file", "said.log", "skip"),
    ("ncu", "log-file", "stderr", "pass"),
    ("nvprof", "log-file", "said.log", "skip"),
    ("nvprof", "log-file", "%1", "pass"),
])
def test_a_tool_whose_messages_are_hidden_is_not_judged(bench, name, option, value, outcome):
    cell = bench.pair(APP, stand_in(bench, name, options={option: value})).cell
    assert cell["outcome"] == outcome
    assert outcome == "pass" or f"the option {option} hides" in cell["reason"]


@pytest.mark.parametrize("errors, status, outcome", [(0, 0, "pass"), (2, 7, "skip"), (0, 7, "tool-error")])
def test_the_sanitizer_is_not_blamed_for_an_exit_status_that_was_asked_for(bench, errors, status, outcome):
    tool = stand_in(bench, "compute-sanitizer", options={"error-exitcode": 7},
                    does=f"/bin/sleep 0; echo '========= ERROR SUMMARY: {errors} errors'; exit {status}")
    assert bench.pair(APP, tool).cell["outcome"] == outcome


@pytest.mark.parametrize("options, outcome", [({}, "bad-report"), ({"launch-skip": 9}, "skip")])
def test_ncu_may_profile_nothing_only_under_a_filter(bench, options, outcome):
    tool = stand_in(bench, "ncu", "==WARNING== No kernels were profiled.", False, options=options)
    assert bench.pair(APP, tool).cell["outcome"] == outcome


def test_ncu_takes_the_machines_own_locks(bench):
    locks = ["nvidia/nsight_compute/lock.GPU-1", "nsight-compute-lock"]
    tool = stand_in(bench, "ncu", does="; ".join(
        ["/bin/sleep 0", 'touch "$TMPDIR/nvidia/other"',
         *(f'echo taken >"$TMPDIR/{lock}"' for lock in locks)]))
    assert_passed(bench.pair(APP, tool).cell, "counted")
    real = bench.folder / "tmp"
    assert [(real / lock).read_text() for lock in locks] == ["taken\n"] * 2
    assert not (real / "nvidia/other").exists()
    for folder in ["nvidia", "nvidia/nsight_compute"]:
        assert (real / folder).stat().st_mode & 0o7777 == 0o777, "other users must get in too"


def test_a_lock_that_cannot_be_shared_gives_a_warning(bench):
    bench.write("tmp/nvidia", "not a folder")
    run = bench.pair(APP, stand_in(bench, "ncu"))
    assert run.cell["outcome"] == "pass"
    assert "nvidia/nsight_compute cannot be shared" in run.stdout + run.stderr


def test_shared_tmp_stays_within_the_temporary_folder(bench):
    run = bench.pair(APP, stand_in(bench, "ncu", shared_tmp=["../lock"]))
    assert run.code == 2 and "within the temporary folder" in run.stderr


def test_nvprof_with_no_sqlite3_is_no_pass(bench):
    tool = stand_in(bench, "nvprof")
    for name in ["cat", "cp", "dirname"]:
        (bench.mkdir("few") / name).symlink_to(f"/usr/bin/{name}")
    cell = bench.pair(APP, tool, env={"PATH": str(bench.folder / "few")}).cell
    assert cell["outcome"] == "skip" and "sqlite3 is not installed" in cell["reason"]


def test_rocprofv3_becomes_the_program(bench):
    tool = stand_in(bench, "rocprofv3", does='until [ "$1" = -- ]; do shift; done; shift; exec "$@"')
    cell = bench.pair({**APP, "command": ["/bin/sleep", "600"], "run_for": "1s"}, tool).cell
    # The signal that stops the program ends the tool too, before it has written anything.
    assert cell["outcome"] == "skip" and "run_for" in cell["reason"]


def test_only_the_newest_install(bench):
    paths = [bench.write(f"{version}/ncu", f"#!/bin/sh\necho Version {version}\n", executable=True)
             for version in ["2025.10", "2025.9"]]
    tool = {"name": "ncu", "paths": paths, "newest": True}
    assert bench.pair(APP, tool).cell["profiler"]["version"] == "2025.10"


@pytest.mark.parametrize("status, outcome, remedy", [
    ("An unknown error occurred", "tool-error", "libdw"),
    ("The importer binary and its dependencies were not found", "skip", "host folder"),
])
def test_nsys_without_its_importer_gives_the_remedy(bench, status, outcome, remedy):
    nsys = bench.write("bin/nsys", f"""#!/bin/sh
/bin/sleep 0
echo 'Importer error status: {status}.'
echo 'Unable to retrieve the importer version: skipping importation of the QDSTRM file.'
""", executable=True)
    cell = bench.pair(APP, {"name": "nsys", "paths": [nsys]}).cell
    assert cell["outcome"] == outcome and remedy in cell["remedy"]
    assert "lacks its QdstrmImporter" in bench.call("doctor", env={"PATH": f"{nsys.parent}:/usr/bin:/bin"}).stdout


def test_ncu_owes_the_kernels_of_a_graph(bench):
    cell = bench.pair({**APP, "expect": {"graph_kernels": 3}}, stand_in(bench, "ncu")).cell
    assert (cell["outcome"], counts(cell)["graph_kernels"]) == ("bad-report", (3, 2))


def test_an_internal_error_of_nvprof_is_signed_with_its_code(bench):
    says = ("==2731== Error: Internal profiling error 4182:999.\n"
            "======== Error: CUDA profiling error.")
    cell = bench.pair(APP, stand_in(bench, "nvprof", says=says)).cell
    assert cell["outcome"] == "tool-error"
    assert cell["signature"].endswith(":4182:999")


@pytest.mark.parametrize("gui, outcome", [
    ('"$0.bin" -f "$1"', "pass"),
    ('sleep 1.5; "$0.bin" -f "$1"', "pass"),
    ('"$0.bin" -f "$0"', "tool-error"),
    ("exit 0", "tool-error"),
    (None, "skip"),
    ('echo "libxcb-icccm.so.4: cannot open shared object file"; kill -ABRT $$', "skip"),
    ('echo "libQt6Core.so.6: cannot open shared object file"; exit 127', "tool-error"),
], ids=["opens", "slow", "never-opens", "exits", "absent", "lacks-desktop", "lacks-its-own"])
def test_the_gui_of_nsys(bench, gui, outcome):
    nsys = bench.write("nsys/target-linux-x64/nsys",
                       "#!/bin/sh\necho NVIDIA Nsight Systems version 2022.1.3.3-1c7b5f7\n",
                       executable=True)
    if gui:
        bench.write("nsys/host-linux-x64/nsys-ui", f"#!/bin/sh\n{gui}\n", executable=True)
        bench.write("nsys/host-linux-x64/nsys-ui.bin", Path("/usr/bin/tail").read_bytes(),
                    executable=True)
    bench.write("saved.nsys-rep", "report")
    tool = {"name": "nsys", "paths": [nsys], "check_gui": True, "gui_for": "1s"}
    run = bench.pair({"name": "saved", "reports": ["saved.nsys-rep"]}, tool)
    (cell,) = [c for c in run.cells if c["axes"].get("check") == "gui"]
    assert (cell["outcome"], cell["profiler"]["version"]) == (outcome, "2022.1.3.3")


@pytest.mark.parametrize("line, place", [
    ("[boost::errinfo_api_function_*] = sem_open", "sem_open"),
    ("POSIX/ProcessWaiterImpl.cpp(516): Throw in function void "
     "QuadDCommon::ProcessWaiter::ProcessWaiterImpl::GetUnnamedSemaphore(bool)", "GetUnnamedSemaphore"),
], ids=["busy-machine", "stale-semaphore"])
def test_bad_luck_at_the_launch_of_nsys_is_tried_again(bench, line, place):
    """Real lines of 2023.1 and 2026.1. What it says afterwards shows that it got another try."""
    nsys = bench.write("bin/nsys", f"""#!/bin/sh
        [ "$1" = profile ] || {{ echo "NVIDIA Nsight Systems version 2023.1.1.0"; exit; }}
        mkdir "{bench.folder}/tried" || {{ echo ERR_NVGPUCTRPERM; exit 1; }}
        setsid sleep 60 &
        echo '[boost::errinfo_errno_*] = 2, "No such file or directory"'
        echo '{line}'
        exit 1""", executable=True)
    cell = bench.pair(APP, {"name": "nsys", "paths": [nsys]}, grace="1s").cell
    assert [attempt["signature"] for attempt in cell["set_aside"]] == [f"nsys:tool-error:{place}"]
    assert (cell["outcome"], cell["failures"]) == ("skip", 0)
