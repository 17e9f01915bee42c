"""Arguments, variables, discovery and the other commands of the Windows build, under Wine."""

import json
import shutil
import subprocess
import zipfile

import pytest

from harness import wait_until
from wine_kit import WINDOWS_BUILD, WINE, WineBench, windows_path

pytestmark = pytest.mark.extended

AWKWARD = ["", "two words", 'a "quote"', "back\\slash", "ends\\", "a b\\\\", '\\"', "tab\there",
           "a&b|c<d>e^f", "(x),;=!PATH!", "%PATH%", "naïve 夏 🎨", "*.*", "line\nbreak"]


def echoed(path):
    return path.read_bytes().decode().split("\0")[:-1]


def test_arguments_arrive_unchanged(windows):
    saved = windows.folder / "mots reçus"
    run = windows.pair(windows.workload(f"echo={windows_path(saved)}", "--", *AWKWARD),
                       windows.tool("run"))
    assert run.cell["outcome"] == "pass"
    assert echoed(saved) == AWKWARD


def test_try_passes_arguments_and_its_rerun_line_works(windows):
    saved = windows.folder / "saved"
    program = windows.helpers / "misbehave"  # With no .exe.
    layer = windows.write("wrap.cmd", "@%*\r\n")
    words = [word for word in AWKWARD if not set(word) & set('"%\n')]
    run = windows.try_("--profiler", layer, "--", program, f"echo={windows_path(saved)}", "--",
                       *words)
    assert (run.cell["name"], run.cell["outcome"]) == ("misbehave/wrap.cmd-unknown", "pass")
    assert echoed(saved) == words

    saved.unlink()
    # A batch file is read in the console's code page, so the line goes by a variable.
    windows.write("again.cmd", "@%LINE%\r\n")
    again = windows.execute([*WINE, "cmd", "/c", "again.cmd"], {"LINE": run.cell["rerun"]})
    assert again.code == 0
    assert echoed(saved) == words


@pytest.mark.parametrize("word", ['a"b', "100%", "a\nb"])
def test_a_batch_file_is_not_given_what_cmd_would_change(windows, word):
    windows.write("app.bat", "@echo ran> ran\r\n")
    run = windows.pair({"name": "app", "command": ["./app", word], "cwd": "."}, windows.tool("run"))
    assert (run.control["outcome"], run.cell["outcome"]) == ("skip", "skip")
    assert "is a batch file" in run.control["reason"]
    assert not (windows.folder / "ran").exists()


@pytest.mark.parametrize("home, outcome", [("private", "pass"), ("read-only", "wrong-result")])
def test_a_cell_has_folders_of_its_own(windows, home, outcome):
    windows.write("app.bat", '@copy nul "%LOCALAPPDATA%\\file"\r\n'
                             '@if not exist "%LOCALAPPDATA%\\file" exit 1\r\n')
    run = windows.pair({"name": "app", "command": ["./app.bat"], "home": home}, windows.tool("run"))
    assert run.control["outcome"] == outcome


def test_variables_are_named_without_regard_to_case(windows):
    names = ["TMP", "TEMP", "USERPROFILE", "PATH", "WORD", "VK_INSTANCE_LAYERS"]
    run = windows.run({
        "workload": [windows.workload(*(f"variable={name}" for name in names), env={
            "path": "C:\\first;${Path}", "WORD": "${accent}", "VK_INSTANCE_LAYERS": "a"})],
        "profiler": [windows.tool("run", env={"VK_INSTANCE_LAYERS": "b"})]}, env={"ACCENT": "é夏"})
    seen = dict(line.split("=", 1) for line in run.file(run.cell, "output.log").read_text().splitlines())
    assert seen["TMP"] == seen["TEMP"] and "\\pc-" in seen["TMP"] and "\\pc-" in seen["USERPROFILE"]
    assert seen["PATH"].lower().startswith("c:\\first;c:\\windows")
    assert (seen["WORD"], seen["VK_INSTANCE_LAYERS"]) == ("é夏", "b;a")


def test_a_program_is_found_on_path(windows):
    folder = windows.mkdir("outils à part")
    shutil.copy(windows.helpers / "misbehave.exe", folder / "Tracer.EXE")
    run = windows.pair(windows.workload(),
                       {"name": "tracer", "command": ["{tool}", "run", "--", "{workload}"]},
                       env={"WINEPATH": "C:\\nowhere;" + windows_path(folder)})
    assert (run.cell["name"], run.cell["outcome"]) == ("app/tracer-1.2.3", "pass")


INSTALLS = {
    "nsys": ["NVIDIA Corporation/Nsight Systems 2021.3.1/target-windows-x64/nsys.exe",
             "NVIDIA Corporation/Nsight Systems 2025.3.2/target-windows-x64/nsys.exe"],
    "ncu": ["NVIDIA Corporation/Nsight Compute 2025.1.1/target/windows-desktop-win7-x64/ncu.exe"],
    "ngfx": ["NVIDIA Corporation/Nsight Graphics 2025.2.0/host/windows-desktop-nomad-x64/ngfx.exe"],
    "nvprof": ["NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin/nvprof.exe"],
    "compute-sanitizer":
        ["NVIDIA GPU Computing Toolkit/CUDA/v12.4/compute-sanitizer/compute-sanitizer.exe"],
    "renderdoc": ["RenderDoc/renderdoccmd.exe"],
}


def test_tools_are_found_under_program_files(windows):
    files = windows.drive / "Program Files"
    for path in sum(INSTALLS.values(), []):
        (files / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(windows.helpers / "misbehave.exe", files / path)
    # The launchers that installers put on PATH are not further installs.
    launchers = [files / "NVIDIA Corporation/Nsight Compute 2025.1.1/ncu.bat",
                 files / "NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin/compute-sanitizer.bat"]
    for launcher in launchers:
        launcher.write_text("@exit 1\r\n")
    path = ";".join("C:\\" + str(launcher.parent.relative_to(windows.drive)).replace("/", "\\")
                    for launcher in launchers)
    found = json.loads(windows.call("doctor", "--json", env={"WINEPATH": path}).stdout)["installs"]
    assert sorted((install["name"], install["path"]) for install in found) == sorted(
        (name, "C:\\Program Files\\" + path.replace("/", "\\"))
        for name, paths in INSTALLS.items() for path in paths)
    assert {install["name"] for install in found if "first on PATH" in install["notes"]} == {
        "ncu", "nvprof", "compute-sanitizer"}

    run = windows.pair(windows.workload(), {"name": "ncu"})
    assert (run.cell["outcome"], run.code) == ("skip", 3)
    assert "there is no CUDA driver" in run.cell["reason"]


def test_what_needs_linux_says_so(windows):
    run = windows.pair(windows.workload(), {"name": "valgrind"})
    assert (run.cell["outcome"], run.code) == ("skip", 3)
    assert "works only on Linux" in run.cell["reason"]
    for words in [["bundle", run.out, run.cell["id"], "--out", "b.tar"], ["replay", "b.tar"],
                  ["fetch", "--package", "valgrind=3.20.0"]]:
        refused = windows.call(*words)
        assert refused.code == 2 and "Linux" in refused.stderr


def test_doctor_reads_the_registry(windows):
    def layer(name, **more):
        return windows_path(windows.write(f"{name}.json", json.dumps({"layer": {
            "name": name, "library_path": ".\\layer.dll", "api_version": "1.3.0", **more}})))

    khronos = "\\SOFTWARE\\Khronos\\Vulkan\\"
    adapter = ("HKLM\\SYSTEM\\CurrentControlSet\\Control\\Class\\"
               "{4d36e968-e325-11ce-bfc1-08002be10318}\\0017")
    driver = windows.write("driver.json", json.dumps(
        {"ICD": {"library_path": ".\\nvoglv64.dll", "api_version": "1.3.277"}}))
    for key, manifest, off in [
            ("HKLM" + khronos + "ImplicitLayers", layer("VK_LAYER_overlay"), "0"),
            ("HKCU" + khronos + "ImplicitLayers",
             layer("VK_LAYER_asleep", enable_environment={"WAKE": "1"}), "0"),
            ("HKLM" + khronos + "ImplicitLayers", layer("VK_LAYER_disabled"), "1"),
            ("HKLM" + khronos + "ExplicitLayers", layer("VK_LAYER_asked_for"), "0")]:
        windows.register(key, manifest, off, "REG_DWORD")
    try:
        windows.register(adapter, "DriverDesc", "Stand-in GPU")
        windows.register(adapter, "DriverVersion", "32.0.15.6094")
        windows.register(adapter, "MatchingDeviceId", "PCI\\VEN_10DE&DEV_2520")
        windows.register(adapter, "VulkanDriverName", windows_path(driver))
        windows.register(adapter, "VulkanImplicitLayers", layer("VK_LAYER_of_driver"))
        checkup = json.loads(windows.call("doctor", "--json").stdout)
    finally:
        windows.execute([*WINE, "reg", "delete", adapter, "/f"])
    assert sorted(checkup["vulkan"]["implicit_layers"]) == [
        "VK_LAYER_asleep (off)", "VK_LAYER_of_driver (on)", "VK_LAYER_overlay (on)"]
    assert "nvoglv64.dll (Vulkan 1.3.277)" in checkup["vulkan"]["drivers"]
    assert ("Stand-in GPU", "32.0.15.6094") in [(g["name"], g["driver"]) for g in checkup["gpus"]]
    assert "Wine" in checkup["machine"]["os"]
    assert not [w for w in checkup["warnings"] if "not-writable" in w["kind"]]

    listed = windows.call("list", windows.matrix({
        "workload": [windows.workload()],
        "profiler": [{"name": "vulkan-layer", "layer": "VK_LAYER_asked_for"}]}))
    assert "app/VK_LAYER_asked_for-1.3.0\n" in listed.stdout


def test_minimize_finds_the_option_that_matters(windows):
    tool = {"name": "tool", "paths": [windows.misbehave], "option_format": ["{name}={value}"],
            "command": ["{tool}", "{options}", "run", "--", "{workload}"],
            "options": {"setenv": "TOOL", "print": "hello"}}
    run = windows.pair(windows.workload("sleep=0.2", "if-env=TOOL{", "segv", "}"), tool)
    smallest = windows.call("minimize", run.out, run.cell["id"])
    assert smallest.code == 0
    assert "setenv=TOOL" in smallest.stdout


def test_the_catalog_passes_as_controls_from_the_zip_as_unpacked(windows, wine):
    subprocess.run(["cpack", "--config", WINDOWS_BUILD / "CPackConfig.cmake",
                    "-B", windows.folder / "packed"], check=True)
    (archive,) = windows.folder.glob("packed/*.zip")
    zipfile.ZipFile(archive).extractall(windows.folder / "déballé")
    (program,) = windows.folder.glob("déballé/**/bin/profcompat.exe")
    unpacked = WineBench(program.parent.parent, windows.folder, wine)
    run = unpacked.run({"workload": [{"name": "vk-swapchain"}, {"name": "gl-multi-context"}],
                        "profiler": [windows.tool("run")]})
    assert [result["outcome"] for result in run.results] == ["pass"] * 4
    assert all(result["driver"]["name"] for result in run.results)


def test_results_merge_and_diff_with_those_of_linux(windows, bench):
    def run_on(system, machine, action):
        workload = machine.workload("sleep=0.2", "if-env=TOOL{", action, "}", "print={size}",
                                    name="café", params={"size": [1, 2]})
        return machine.pair(workload, machine.tool("setenv=TOOL", "run", label="1"),
                            "--label", f"os={system}")

    on_linux, on_windows = run_on("linux", bench, "sleep=0"), run_on("windows", windows, "segv")
    names = [sorted((r["name"], r["id"], r["key"]) for r in run.results)
             for run in (on_linux, on_windows)]
    assert names[0] == names[1] and len(names[0]) == 4

    for machine in bench, windows:
        out = machine.new_out()
        merged = machine.call("merge", on_linux.out, on_windows.out, "--out", out, out=out)
        assert sorted((cell["labels"]["os"], cell["outcome"]) for cell in merged.cells) == [
            ("linux", "pass")] * 2 + [("windows", "crash")] * 2
        assert len(list(out.glob("**/stacks.txt"))) == 2
        diff = machine.call("diff", on_linux.out, on_windows.out)
        assert diff.code == 1
        assert "café[size=2]/tool" in diff.stdout and "crash" in diff.stdout


def test_a_killed_run_is_resumed(windows):
    out, mark = windows.new_out(), windows.folder / "reached"
    matrix = windows.matrix({
        "workload": [windows.workload(name="first"),
                     windows.workload("if-env=STOP{", f"text={windows_path(mark)},here",
                                      "deadlock", "}", name="second")],
        "profiler": [windows.tool("run")]})
    harness = windows.start(windows.words("run", matrix, "--out", out), {"STOP": "1"})
    try:
        wait_until(mark.exists, 120)
        busy = windows.call("run", matrix, "--out", out, "--resume")
        assert busy.code == 2
    finally:
        harness.kill()
        harness.communicate()
    before = (out / "results.jsonl").read_text().splitlines()
    run = windows.call("run", matrix, "--out", out, "--resume", "--retry-incomplete", out=out)
    assert (run.code, [result["outcome"] for result in run.results]) == (0, ["pass"] * 4)
    assert before and set(before) <= set((out / "results.jsonl").read_text().splitlines())
