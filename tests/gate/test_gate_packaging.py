"""profcompat as others take it: installed, packed, and as part of their CMake project."""

import os
import re
import shutil

import pytest

from gate.gate_kit import check, commit_all, install_into
from harness import BUILD, SOURCE, fetch

MATRIX = """
[[workload]]
name = "vk-swapchain"

[[workload]]
name = "process-life"

[[profiler]]
name = "heaptrack"
"""


def run_main_job(bench, prefix):
    program, out = prefix / "bin/profcompat", bench.new_out()
    run = bench.execute([program, "run", "default", "--out", out, "--filter", "vk-swapchain/mango*",
                         "--filter", "gl-multi-context[threads=false]/apitrace*"], out=out)
    assert run.code == 0 and [cell["outcome"] for cell in run.cells] == ["pass", "pass"]
    assert all(control["command"][0].startswith(str(prefix)) for control in run.controls)
    assert (out / "report.html").exists()


def test_an_install_can_be_moved(bench):
    prefix = install_into(bench.folder / "first").rename(bench.folder / "déplacé")
    run_main_job(bench, prefix)
    names = {path.name for path in prefix.rglob("*")}
    assert {"libprofcompat_witness.so", "result.schema.json", "copyright"} <= names
    assert not [name for name in names if re.search("misbehave|catch2_user|stand.in|cupti", name)]
    for path in (prefix / "share/cmake").rglob("*.cmake"):
        assert str(SOURCE) not in path.read_text() and str(BUILD) not in path.read_text()


def write_own_workload(bench):
    bench.write("mine/workload.toml", 'format = 1\napis = ["cpu"]\n')
    bench.write("mine/main.cpp", """#include <profcompat/probe.hpp>
        int main(int argc, char** argv) {
            profcompat::Probe probe(argc, argv, "");
            probe.step("work");
            return probe.finish();
        }""")


def test_a_workload_of_ones_own_needs_only_the_probe(bench):
    prefix = install_into(bench.folder / "prefix")
    write_own_workload(bench)
    bench.matrix({"workload": [{"name": "mine"}], "profiler": [bench.tool("exec")]})
    bench.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.22)
        project(user CXX)
        set(CMAKE_DISABLE_FIND_PACKAGE_fmt ON)
        find_package(profcompat 0.1 REQUIRED COMPONENTS probe cli)
        enable_testing()
        profcompat_add_workload(mine)
        profcompat_add_matrix(matrix.toml REQUIRE mine)
        """)
    for command in [["cmake", "-GNinja", "-S.", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}"],
                    ["cmake", "--build", "build"], ["ctest", "--test-dir", "build"]]:
        run = bench.execute(command, out=bench.folder / "build/profcompat-results/matrix")
        assert run.code == 0
    assert run.cell["outcome"] == "pass"


@pytest.mark.full
def test_the_archive(bench):
    check("cpack", "-G", "TGZ", "-B", bench.folder, "--config", BUILD / "CPackConfig.cmake")
    (archive,) = bench.folder.glob("*.tar.gz")
    assert bench.execute(["tar", "-xf", archive]).code == 0
    run_main_job(bench, bench.folder / archive.name.removesuffix(".tar.gz"))


@pytest.mark.full
def test_the_deb(bench):
    check("cpack", "-G", "DEB", "-B", bench.folder, "--config", BUILD / "CPackConfig.cmake")
    (package,) = bench.folder.glob("*.deb")
    depends = check("dpkg-deb", "--field", package, "Depends")
    assert "libglfw3" in depends and "libvulkan1" in depends and "cuda" not in depends
    check("apt-get", "install", "--simulate", "--no-install-recommends", package)
    assert bench.execute(["dpkg-deb", "--extract", package, "root"]).code == 0
    run_main_job(bench, bench.folder / "root/usr")


OWN_WORKLOAD_TEST = r"""
TEST_CASE("the project's own workload") {
    const Result result = run({.name = "mine"}, GENERATE(installs_of("heaptrack")));
    CHECK_THAT(result, passes());
    CHECK(std::system(result.rerun.c_str()) == 0);
    CHECK_THROWS_AS(RunPlan(MatrixSpec{.toml = "[.a]"}), InputError);
}
"""


def build_user_project(bench, takes_profcompat, library, *flags, first=""):
    """Builds the test that docs/library.md shows, and runs it and a matrix through CTest."""
    page = (SOURCE / "docs/library.md").read_text().split("\n## Catch2\n")[1]
    bench.write("test.cpp", first + re.search(r"```cpp\n(.*?)```", page, re.S)[1] + OWN_WORKLOAD_TEST)
    write_own_workload(bench)
    bench.matrix(MATRIX)
    bench.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.22)
        project(user CXX)
        {takes_profcompat}
        find_package(Catch2 REQUIRED)
        enable_testing()
        profcompat_add_workload(mine)
        add_executable(profiler_test test.cpp)
        target_link_libraries(profiler_test PRIVATE {library} Catch2::Catch2WithMain)
        add_test(NAME catch2 COMMAND profiler_test)
        profcompat_add_matrix(matrix.toml REQUIRE heaptrack)
        """)
    for command in [["cmake", "-GNinja", "-S.", "-Bbuild", "-DPROFCOMPAT_CUDA=OFF",
                     f"-DCatch2_ROOT={fetch('catch2=3.7.1')}", *flags],
                    ["cmake", "--build", "build", "-j2"],
                    ["ctest", "--test-dir", "build", "--output-on-failure"]]:
        run = bench.execute(command, out=bench.folder / "build/profcompat-results/matrix")
        assert run.code == 0
    assert re.search(r"catch2 \.+ +Passed", run.stdout)
    assert [cell["outcome"] for cell in run.cells] == ["pass", "pass"]


@pytest.mark.extended
def test_find_package_and_the_headers_alone(bench):
    prefix = install_into(bench.folder / "first").rename(bench.folder / "moved")
    own_toml = "#define TOML_EXCEPTIONS 0\n#include <toml++/toml.h>\n#include <profcompat/catch2.hpp>\n"
    build_user_project(bench, "find_package(profcompat REQUIRED)", "profcompat::profcompat",
                       f"-DCMAKE_PREFIX_PATH={prefix}", first=own_toml)
    assert not list((bench.folder / "build").rglob("*.a"))
    included = bench.execute(["ninja", "-C", "build", "-t", "deps"]).stdout
    assert "profcompat/catch2.hpp" in included
    assert not re.search(r"/(vulkan/|GL/|EGL/|GLFW/|cuda\w*\.h\b)", included)


@pytest.mark.extended
def test_fetch_content_from_a_git_url(bench):
    repository = bench.folder / "repository"
    repository.mkdir()
    for name in ["CMakeLists.txt", "cli", "cmake", "ctest", "include", "matrices", "preload",
                 "workloads"]:
        check("cp", "-R", SOURCE / name, repository)
    commit_all(bench, repository)
    build_user_project(bench, f"""include(FetchContent)
        FetchContent_Declare(profcompat GIT_REPOSITORY "{repository.as_uri()}" GIT_TAG main)
        FetchContent_MakeAvailable(profcompat)""", "profcompat::compiled")


@pytest.mark.full
def test_a_cache_can_be_carried_to_a_machine_with_no_network(bench, install):
    cache = install.parent / "carried-cache"
    matrix = bench.matrix({"workload": [{"name": "process-life"}],
                           "profiler": [{"name": "valgrind", "packages": ["valgrind=3.20.0"]}]})
    check(BUILD / "bin/profcompat", "fetch", matrix,
          env={**os.environ, "PROFCOMPAT_CACHE": str(cache)})
    check("tar", "-cf", bench.folder / "cache.tar", "-C", cache, "packages")
    shutil.rmtree(cache)
    cache.mkdir()
    check("tar", "-xf", bench.folder / "cache.tar", "-C", cache)
    # A micromamba that only fails stands for the missing network.
    offline = {"PROFCOMPAT_CACHE": str(cache), "MAMBA_EXE": "/bin/false"}
    assert bench.call("fetch", matrix, env=offline).code == 0
    run = bench.run(matrix, env=offline)
    assert (run.cell["outcome"], run.cell["profiler"]["version"]) == ("pass", "3.20.0")
