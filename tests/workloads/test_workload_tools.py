"""The workloads under real tools: their counts hold, and they set off the tools' known faults."""

import signal
import sqlite3
import subprocess

import pytest
from profilers.tools import lost_its_agent
from workload_kit import package, run

# RenderDoc listens on every interface. The X server is still reached through its socket file.
RENDERDOC = ["unshare", "--map-root-user", "--net", "renderdoccmd"]


def renderdoc(folder):
    return [*RENDERDOC, "capture", "-w", "-d", folder, "-c", folder / "capture"]


def nsys(version, folder, trace):
    tool = next(package("nsight-compute", version).glob("nsight-compute*/host/target-linux-*/nsys"))
    quiet = ["--sample=none", "--cpuctxsw=none"]
    return [tool, "profile", *quiet, "--trace", trace, "--export=sqlite", "-o", folder / "report"]


def traced_calls(folder, table):
    query = f"SELECT value, COUNT(*) FROM {table} JOIN StringIds s ON s.id = nameId GROUP BY value"
    return dict(sqlite3.connect(folder / "report.sqlite").execute(query))


@pytest.mark.parametrize(
    "name, params, call, times",
    [
        ("vk-swapchain", {"frames": 3}, "vkCmdDraw", 1),
        ("vk-compute", {"submits": 3, "mebibytes": 1}, "vkCmdDispatch", 3),
        ("gl-multi-context", {"frames": 3, "threads": False}, "glDrawArrays", 2),
        ("gl-multi-context", {"frames": 9, "contexts": 1, "api": "egl-device"}, "glDrawArrays", 2),
    ],
)
def test_renderdoc_captures_one_frame_when_asked(x11, tmp_path, name, params, call, times):
    env = {**x11, "HOME": tmp_path, "TMPDIR": tmp_path, "PROFCOMPAT_CAPTURE_FRAME": 5}
    run(name, env=env, under=renderdoc(tmp_path), **params).passed()
    (capture,) = tmp_path.glob("*.rdc")
    convert = [*RENDERDOC, "convert", "-f", capture, "-o", tmp_path / "calls.xml", "-c", "xml"]
    subprocess.run(convert, env={"HOME": tmp_path, "PATH": "/usr/bin"}, check=True)
    assert (tmp_path / "calls.xml").read_text().count(f'name="{call}"') == times


def test_renderdoc_captures_nothing_unless_asked(tmp_path):
    env = {"HOME": tmp_path, "TMPDIR": tmp_path}
    run("vk-compute", env=env, under=renderdoc(tmp_path), mebibytes=1).passed()
    assert not list(tmp_path.glob("*.rdc"))


def test_apitrace_sees_at_least_what_is_counted(x11, tmp_path):
    trace = tmp_path / "gl.trace"
    under = ["apitrace", "trace", "-o", trace]
    counts = run("gl-multi-context", env=x11, under=under).passed().counts
    calls = subprocess.check_output(["apitrace", "dump", trace], text=True)
    assert calls.count(" glDrawArrays(") == counts["draws"] == 120
    assert calls.count(" glXSwapBuffers(") >= counts["swaps"] == 60


@pytest.mark.parametrize("mode", ["fork", "signals", "dlopen"])
def test_process_life_is_clean_under_valgrind(mode):
    valgrind = ["valgrind", "--quiet", "--error-exitcode=9"]
    run("process-life", under=valgrind, mode=mode, rounds=1, cuda=False).passed()


def run_connected(*arguments, **settings):
    for _ in range(10):
        result = run(*arguments, **settings)
        if not lost_its_agent(result.output):
            break
    return result


@pytest.mark.full
def test_nsys_sees_exactly_the_vulkan_events_that_are_counted(x11, tmp_path):
    under = nsys("2025.4.1.2", tmp_path, "vulkan")
    env = {**x11, "HOME": tmp_path}
    counts = run_connected("vk-swapchain", env=env, under=under).passed().counts
    calls = traced_calls(tmp_path, "VULKAN_API")
    assert counts == {
        "presents": calls["vkQueuePresentKHR"],
        "submits": calls["vkQueueSubmit"],
        "acquires": calls["vkAcquireNextImageKHR"],
        "fence_waits": calls["vkWaitForFences"],
        "recordings": calls["vkBeginCommandBuffer"],
        "pipeline_binds": calls["vkCmdBindPipeline"],
    }


@pytest.mark.full
def test_nsys_2026_1_alone_breaks_gles(x11, tmp_path):
    def profile(version):
        (folder := tmp_path / version).mkdir()
        under = nsys(version, folder, "opengl")
        return run_connected("gl-multi-context", env=x11, under=under, api="egl", profile="gles")

    profile("2026.1.0.9").failed("glGetError gives 0x500")
    counts = profile("2025.4.1.2").passed().counts
    calls = traced_calls(tmp_path / "2025.4.1.2", "OPENGL_API")
    assert calls["eglSwapBuffers"] >= counts["egl_swaps"]
    assert calls["glDrawArrays"] == counts["draws"]


@pytest.mark.full
def test_mangohud_0_6_8_crashes_on_eight_contexts(x11):
    def crashes():
        under = ["mangohud", "--dlsym"]
        result = run("gl-multi-context", env=x11, under=under, contexts=8, frames=300)
        return result.status in [-signal.SIGABRT, -signal.SIGSEGV]

    run("gl-multi-context", env=x11, contexts=8, frames=300).passed()
    assert any(crashes() for _ in range(20))


@pytest.mark.full
def test_renderdoc_1_24_grows_with_each_submit(tmp_path):
    def peak_mebibytes(submits):
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
        )
        env = {"HOME": tmp_path, "TMPDIR": tmp_path, "PROFCOMPAT_CAPTURE_FRAME": 1}
        under = ["prlimit", f"--data={3 << 30}", "python3", "-c", measure, *renderdoc(tmp_path)]
        result = run("vk-compute", env=env, under=under, submits=submits).passed()
        return int(result.output.split()[-1])

    assert peak_mebibytes(22) - peak_mebibytes(2) > 20 * 16 * 0.8


@pytest.mark.extended
@pytest.mark.parametrize("name", ["gl-multi-context", "vk-swapchain", "vk-compute"])
def test_graphics_workloads_pass_under_valgrind(x11, name):
    run(name, env=x11, under=["valgrind", "--quiet"]).passed()
