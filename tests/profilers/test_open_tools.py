"""The tools that Debian packages, on healthy programs and on those known to break them."""

import pytest

from profilers.tools import (COMPUTE, EGL, ENDLESS_CUBE, GLX, SLEEP, VULKAN, assert_passed, clang,
                             compile_c, counts, packaged)

VALIDATION = {"name": "vulkan-layer", "layer": "VK_LAYER_KHRONOS_validation"}
TWO_FILES = ["int zero(void) { return 0; }\n",
             "int zero(void);\nint main(void) { return zero(); }\n"]
ENDLESS_CALLS = """
#include <stdlib.h>
int main(void) { for (;;) free(malloc(1)); }
"""
CRASHES_IF_TRACED = """
#include <stdlib.h>
int main(void) { return getenv("TRACED") != NULL ? *(volatile int*)NULL : 0; }
"""


def test_apitrace_holds_every_swap_and_draw(bench):
    run = bench.run({"workload": [GLX, EGL], "profiler": [{"name": "apitrace"}]})
    assert len(run.cells) == 2
    for cell in run.cells:
        assert_passed(cell, "counted")
        swaps = "egl_swaps" if "egl" in cell["name"] else "swaps"
        assert counts(cell)[swaps][0] == 10
        assert counts(cell)["draws"] == (20, 20)
        assert cell["profiler"]["version"]


def test_gfxreconstruct_holds_every_present_and_submit(bench):
    run = bench.run({"workload": [VULKAN, COMPUTE], "profiler": [{"name": "gfxreconstruct"}]})
    for cell in run.cells:
        assert_passed(cell, "counted")
        assert counts(cell)["submits"][0] >= 2
        assert cell["profiler"]["version"]
    assert counts(run.find("vk-swapchain"))["presents"] == (10, 10)
    assert "presents" not in counts(run.find("vk-compute"))


def test_gfxreconstruct_owes_no_count_for_a_range_of_frames(bench):
    cell = bench.pair(VULKAN, {"name": "gfxreconstruct", "options": {"capture-frames": "3-4"}}).cell
    assert_passed(cell, "counted")
    assert "presents" not in counts(cell)


def test_mangohud_is_seen_to_hook_each_api(bench):
    run = bench.run({"workload": [VULKAN, GLX, EGL], "profiler": [{"name": "mangohud"}]})
    assert len(run.cells) == 3
    for cell in run.cells:
        assert_passed(cell, "loaded")


@pytest.mark.parametrize("layer", ["VK_LAYER_KHRONOS_validation", "VK_LAYER_MESA_overlay"])
def test_a_layer_is_seen_in_the_program(bench, layer):
    cube = {"name": "vkcube", "command": ["vkcube", "--c", "2"]}
    run = bench.run({"workload": [VULKAN, cube], "profiler": [{**VALIDATION, "layer": layer}]})
    assert len(run.cells) == 2
    for cell in run.cells:
        assert_passed(cell, "loaded")


def test_a_layer_whose_library_is_missing_does_not_pass(bench):
    manifest = bench.write("layers/gone.json", """{"file_format_version": "1.1.0", "layer": {
        "name": "VK_LAYER_TEST_gone", "type": "GLOBAL", "library_path": "libgone.so",
        "api_version": "1.3.0", "implementation_version": "1", "description": "gone"}}""")
    tool = {"name": "vulkan-layer", "layer": "VK_LAYER_TEST_gone", "paths": [manifest]}
    assert bench.pair(VULKAN, tool).cell["verdict"] == "regression"


@pytest.mark.parametrize("tool, checked", [("valgrind", "loaded"), ("heaptrack", "counted"),
                                           ("perf", "counted"), ("ltrace", "counted")])
def test_a_general_tool_passes_a_program_that_only_sleeps(bench, tool, checked):
    cell = bench.pair(SLEEP, {"name": tool}).cell
    assert_passed(cell, checked)
    assert cell["profiler"]["version"]


@pytest.mark.full
@pytest.mark.parametrize("tool", ["heaptrack", "perf"])
def test_a_general_tool_passes_graphics_workloads(bench, tool):
    run = bench.run({"workload": [VULKAN, GLX], "profiler": [{"name": tool}]})
    assert len(run.cells) == 2
    for cell in run.cells:
        assert_passed(cell, "counted")


@pytest.mark.full
def test_valgrind_passes_a_graphics_workload(bench):
    workload = {"name": "vk-swapchain", "params": {"frames": 2}}
    assert_passed(bench.pair(workload, {"name": "valgrind"}).cell, "loaded")


@pytest.mark.parametrize("body, options, outcome", [
    ("free(malloc(1));", {"error-exitcode": 9}, "pass"),
    ("((volatile char*)malloc(1))[1] = 0;", {}, "pass"),
    ("((volatile char*)malloc(1))[1] = 0;", {"error-exitcode": 9}, "skip"),
    ("((volatile char*)malloc(1))[1] = 0;", {"error-exitcode": 9, "-q": ""}, "skip"),
    ('if (getenv("TRACED")) return *(volatile int*)NULL;', {"error-exitcode": 9}, "crash"),
])
def test_valgrind_is_not_blamed_for_an_exit_status_that_was_asked_for(bench, body, options, outcome):
    program = compile_c(bench, "app", [f"#include <stdlib.h>\nint main(void) {{ {body} return 0; }}\n"])
    tool = {"name": "valgrind", "options": options, "env": {"TRACED": "1"}}
    assert bench.pair({**SLEEP, "command": [program]}, tool).cell["outcome"] == outcome


def test_ltrace_passes_a_graphics_program(bench):
    # Not from the catalog: ltrace 0.7.3 crashes it in a build that is linked by mold.
    cube = {"name": "vkcube", "command": ["vkcube", "--c", "2"]}
    assert_passed(bench.pair(cube, {"name": "ltrace"}).cell, "counted")


def test_a_tool_that_profiled_nothing_does_not_pass(bench):
    names = ["apitrace", "gfxreconstruct", "mangohud", "renderdoc"]
    tools = [{"name": n} for n in names] + [VALIDATION]
    run = bench.run({"workload": [SLEEP], "profiler": tools})
    assert [cell["outcome"] for cell in run.cells] == ["skip"] * 5
    run = bench.run({"workload": [{**SLEEP, "apis": ["opengl", "vulkan"]}], "profiler": tools})
    assert [cell["outcome"] for cell in run.cells] == ["bad-report", "bad-report", "skip", "skip", "bad-report"]


@pytest.mark.full
def test_a_program_that_never_exits_passes_with_run_for(bench):
    names = ["gfxreconstruct", "mangohud", "heaptrack", "perf", "valgrind"]
    run = bench.run({"workload": [ENDLESS_CUBE],
                     "profiler": [{"name": n} for n in names] + [VALIDATION]})
    assert [cell["outcome"] for cell in run.cells] == ["pass"] * 6


def test_ltrace_passes_a_program_that_is_stopped(bench):
    # It has one thread: ltrace 0.7.3 really crashes now and then when a signal ends one with several.
    program = compile_c(bench, "endless", [ENDLESS_CALLS], "-fno-builtin")
    assert_passed(bench.pair({**SLEEP, "command": [program], "run_for": "1s"}, {"name": "ltrace"}).cell, "counted")


@pytest.mark.full
def test_apitrace_passes_a_program_that_is_stopped(bench):
    endless = {**GLX, "params": {"contexts": 1, "frames": 1000000}, "run_for": "2s"}
    assert bench.pair(endless, {"name": "apitrace"}).cell["outcome"] == "pass"


@pytest.mark.parametrize("old_kernel", [{}, {"PROFCOMPAT_NO_PIDFD": "1"}], ids=["pidfd", "without"])
@pytest.mark.parametrize("tool", ["renderdoc", "ltrace"])
def test_a_crash_behind_a_tool_that_exits_0(bench, tool, old_kernel):
    workload = {**SLEEP, "command": [compile_c(bench, "crashes", [CRASHES_IF_TRACED])]}
    cell = bench.pair(workload, {"name": tool, "env": {"TRACED": "1"}, "covers": [], "needs": []}, env=old_kernel).cell
    assert (cell["outcome"], cell["signal"]) == ("crash", "SIGSEGV")


def test_ltrace_cannot_launch_a_script(bench):
    script = bench.write("app.sh", "#!/bin/sh\n", executable=True)
    cell = bench.pair({**SLEEP, "command": [script]}, {"name": "ltrace"}).cell
    assert (cell["outcome"], cell["phase"]) == ("tool-error", "launch")


def test_perf_without_permission_is_a_skip(bench):
    if int(open("/proc/sys/kernel/perf_event_paranoid").read()) < 1:
        pytest.skip("this machine lets every user profile the whole system")
    cell = bench.pair(SLEEP, {"name": "perf", "options": {"all-cpus": ""}}).cell
    assert cell["outcome"] == "skip"
    assert "perf_event_paranoid" in cell["remedy"]


def test_heaptrack_does_not_open_its_gui(bench):
    script = open("/usr/bin/heaptrack").read()
    tool = bench.install.parent / f"heaptrack-{bench.folder.name[-8:]}"  # It needs a plain path.
    (tool / "bin").mkdir(parents=True)
    (tool / "lib").symlink_to("/usr/lib")
    (tool / "bin/heaptrack_print").symlink_to("/usr/bin/heaptrack_print")
    opened = bench.folder / "opened"
    for name, text in [("heaptrack", script), ("heaptrack_gui", f'#!/bin/sh\ntouch "{opened}"\n')]:
        (tool / "bin" / name).write_text(text)
        (tool / "bin" / name).chmod(0o755)
    run = bench.pair(SLEEP, {"name": "heaptrack", "paths": [tool / "bin/heaptrack"]})
    assert_passed(run.cell, "counted")
    assert not opened.exists()


@pytest.mark.full
def test_mangohud_0_6_8_crashes_on_contexts_in_threads(bench):
    workload = {"name": "gl-multi-context", "params": {"contexts": 8, "frames": 100}}
    run = bench.pair(workload, {"name": "mangohud", "versions": "=0.6.8"}, "--repeat", "20")
    crashes = [a for a in run.cell["attempt_results"] if a["outcome"] == "crash"]
    assert run.control["outcome"] == "pass"
    assert run.cell["outcome"] == "crash"
    assert any(crash["module"] == "libMangoHud.so" for crash in crashes)
    # One signature for each place of death, whatever the addresses were.
    sites = {(c["signal"], c["module"], c["reason"].split(" at step")[0].split(";")[0])
             for c in crashes}
    assert len({crash["signature"] for crash in crashes}) <= len(sites)


@pytest.mark.full
def test_heaptrack_hangs_on_a_static_program(bench):
    program = compile_c(bench, "static", TWO_FILES, "-static")
    tool = packaged("heaptrack", "heaptrack=1.5.0")
    run = bench.run({"limits": {"stall": "3s"}, "profiler": [tool],
                     "workload": [SLEEP, {**SLEEP, "name": "static", "command": [program]}]})
    assert_passed(run.find("sleep"), "counted")
    assert run.find("static")["outcome"] == "hang"
    assert run.find("static")["stack"]["frames"]


@pytest.mark.full
def test_valgrind_before_3_20_gives_up_on_dwarf_5(bench):
    program = compile_c(bench, "dwarf5", TWO_FILES, "-gdwarf-5", compiler=clang())
    tool = packaged("valgrind", "valgrind=3.18.1", "valgrind=3.20.0")
    run = bench.pair({**SLEEP, "command": [program]}, tool)
    old = run.find("3.18.1")
    assert (old["outcome"], old["phase"]) == ("tool-error", "launch")
    assert "Possibly corrupted debuginfo file" in old["signature"]
    assert_passed(run.find("3.20.0"), "loaded")
