"""Reading and expanding matrices, discovery, and bad input."""

import itertools
import json
import shutil

import pytest

from harness import SOURCE

GOOD = '[[workload]]\nname = "vk-swapchain"\n'


def cells(bench, matrix, *flags, env=None):
    run = bench.call("list", bench.matrix(matrix), "--json", *flags, env=env)
    assert run.code == 0
    return [cell for cell in json.loads(run.stdout) if cell["profiler"]["name"] != "none"]


def names(bench, matrix, *flags, env=None):
    return [cell["name"] for cell in cells(bench, matrix, *flags, env=env)]


@pytest.mark.parametrize("text, line, words", [
    ('[[workload]\nname = "x"', 1, ["not valid TOML"]),
    (GOOD + '[limits]\ntimout = "2m"', 4, ['"timout"', 'did you mean "timeout"?']),
    ('[[worklaod]]\nname = "x"', 1, ['did you mean "workload"?']),
    ('[[workload]]\nnmae = "x"', 2, ['did you mean "name"?']),
    ('[[workload]]\nname = "vk-swapchian"', 2, ['did you mean "vk-swapchain"?']),
    (GOOD + "params = { frmaes = 3 }", 3, ['did you mean "frames"?']),
    (GOOD + "params = { frames = 0 }", 3, ["from 1 to"]),
    (GOOD + "params = { frames = [] }", 3, ["empty list"]),
    (GOOD + 'params = { present_mode = "fif" }', 3, ['did you mean "fifo"?']),
    (GOOD + '[[profiler]]\nname = "nsy"', 4, ['did you mean "nsys"?']),
    (GOOD + '[[profiler]]\nname = "nsys"\nversions = 3.20', 5, ["quotes"]),
    (GOOD + '[[profiler]]\nname = "nsys"\nversions = "~2"', 5, ["version range"]),
    (GOOD + '[[profiler]]\nname = "nsys"\npaths = ["no/nsys"]', 5, ["no program at"]),
    (GOOD + '[[profiler]]\nname = "nsys"\npackages = ["../x=1"]', 5, ["not a package"]),
    (GOOD + '[[profiler]]\nname = "t"\ncommand = ["env"]', 5, ["{workload}"]),
    (GOOD + '[[profiler]]\nname = "t"\ncommand = ["./no-tool", "{workload}"]', 5, ["cannot run"]),
    (GOOD + '[[profiler]]\nname = "t"\ncommand = ["sudo", "perf", "{workload}"]', 5, ["under sudo instead"]),
    (GOOD + '[[profiler]]\nname = "nsys"\ndiagnostic = [{ pattern = "(" }]', 5, ["regular expression"]),
    (GOOD + '[[profiler]]\nname = "vulkan-layer"', 4, ["which layer"]),
    (GOOD + '[limits]\nmemory = "4 gigs"', 4, ["not a size", "4GiB"]),
    (GOOD + "[limits]\nmemory = 4096", 4, ["not a size"]),
    (GOOD + '[limits]\nstall = "-1s"', 4, ["not a time"]),
    (GOOD + 'env = { A = "${NOT_SET_ANYWHERE}" }', 3, ["NOT_SET_ANYWHERE is not set"]),
    (GOOD + 'cwd = "nowhere"', 3, ["no folder"]),
    (GOOD + '[[exclude]]\nworkload = "vk-swapchian"', 3, ['did you mean "vk-swapchain"?']),
    (GOOD + GOOD, 3, ["also comes from", "label"]),
    ('[[workload]]\nname = "a"\ncommand = ["./missing"]', 3, ["cannot run", "./missing"]),
    ('[[workload]]\nname = "a"\ncommand = "sleep 1"', 3, ["its own quotes"]),
    ('[[workload]]\nname = "a"\ncommand = ["env", "A=1", "docker", "run", "x"]', 3, ["under docker instead"]),
    ('[[workload]]\nname = "a"\ncommand = ["bash", "-lc", "cd / && env -u A sudo x"]', 3, ["under sudo instead"]),
    (GOOD + 'launcher = ["srun"]', 3, ["under srun instead"]),
    ('include = "matrix.toml"', 1, ["including itself"]),
    ("format\u00a0= 1", 1, ["no-break space"]),
    (GOOD.replace("\n", "\r"), 1, ["line ends"]),
    ("format = 2\n" + GOOD, 1, ["upgrade"]),
    ("", 1, ["nothing to run"]),
])
def test_bad_input_is_refused_with_its_place_and_remedy(bench, text, line, words):
    run = bench.run(text)
    assert run.code == 2 and not run.out.exists()
    assert f"matrix.toml:{line}: " in run.stderr and all(word in run.stderr for word in words)


@pytest.mark.parametrize("arguments, words", [
    ([], "no command"), (["rnu"], 'did you mean "run"?'), (["run"], "MATRIX"), (["run", "absent.toml"], "no such file"),
    (["run", "matrix.toml", "-j", "0"], "--jobs"), (["run", "matrix.toml", "--filter", "zzz"], "matches no cell"),
    (["run", "matrix.toml", "--label", "x"], "NAME=VALUE"), (["try", "--profiler", "nsys"], "-- APP"),
    (["try", "--profiler", "nsys", "true"], "put -- before"), (["try", "--profiler", "nsis", "--", "true"], '"nsys"?'),
    (["try", "--profiler", "nsys", "--memory", "lots", "--", "true"], "profcompat: --memory: "),
    (["adapter", "valgrin"], '"valgrind"?'), (["fetch"], "needs a matrix"),
])
def test_bad_usage(bench, arguments, words):
    bench.matrix(GOOD)
    run = bench.call(*arguments)
    assert run.code == 2 and words in run.stderr
    assert not (bench.folder / "profcompat-results").exists()


def test_too_many_cells_are_refused_before_expanding(bench):
    params = {f"p{i}": list(range(10)) for i in range(20)}
    run = bench.run({"workload": [bench.workload(params=params)]})
    assert run.code == 2 and "over 1000000 combinations" in run.stderr


def test_results_are_never_overwritten(bench):
    first = bench.pair(bench.workload(), bench.tool("exec"))
    before = (first.out / "results.jsonl").read_bytes()
    again = bench.call("run", "matrix.toml", "--out", first.out)
    assert again.code == 2 and "never overwritten" in again.stderr
    assert (first.out / "results.jsonl").read_bytes() == before


def test_expansion_with_exclusions_includes_and_variables(bench):
    bench.write("shared/axes.toml", '[axis.mode]\na = {}\nb = { env = { X = "${MATRIX_DIR}" } }\n')
    matrix = {"include": ["shared/axes.toml"],
              "workload": [{"name": "gl-multi-context", "params": {"contexts": [1, 8], "frames": "${FRAMES:-5}"}}],
              "profiler": [bench.tool(options={"level": [1, 2]}), bench.tool(name="vk-only", covers=["vulkan"])],
              "exclude": [{"params": {"contexts": 8}, "axes": {"mode": "b"}}, {"options": {"level": 2}, "params": {"contexts": 1}}]}
    assert names(bench, matrix, env={"FRAMES": "7"}) == [
        "gl-multi-context[contexts=1,frames=7]/tool-1.0[level=1]/mode=a",
        "gl-multi-context[contexts=1,frames=7]/tool-1.0[level=1]/mode=b",
        "gl-multi-context[contexts=8,frames=7]/tool-1.0[level=1]/mode=a",
        "gl-multi-context[contexts=8,frames=7]/tool-1.0[level=2]/mode=a",
    ]
    assert len(names(bench, matrix, "--filter", "*[contexts=8,frames=5]*")) == 2


def test_pairwise_covers_all_pairs_and_keeps_chosen_cells(bench):
    values = {name: [1, 2, 3] for name in "abcde"}
    kept = {"a": 3, "b": 2, "c": 1, "d": 3, "e": 2}
    matrix = {"strategy": "pairwise", "workload": [bench.workload(params=values)], "profiler": [bench.tool()],
              "keep": [{"params": kept}], "exclude": [{"params": {"a": 1, "b": 1}}]}
    chosen = [cell["workload"]["params"] for cell in cells(bench, matrix)]
    pairs = {pair for params in chosen for pair in itertools.combinations(sorted(params.items()), 2)}
    assert len(pairs) == 10 * 9 - 1 and (("a", 1), ("b", 1)) not in pairs
    assert kept in chosen and len(chosen) <= 20


def test_ids_depend_on_the_cell_alone(bench):
    def tool(folder, version):
        path = bench.write(f"{folder}/t", f"#!/bin/sh\necho {version}\n", True)
        return {"name": "t", "paths": [path], "command": ["{tool}", "{workload}"]}

    (first,) = cells(bench, {"workload": [{"name": "vk-compute"}], "profiler": [tool("here", "1.2")]})
    moved = cells(bench, {"workload": [{"name": "vk-swapchain"}, {"name": "VK_Compute", "params": {"gpu": ""}}],
                          "profiler": [tool("there", "1.2")]})[1]
    (newer,) = cells(bench, {"workload": [{"name": "vk-compute"}], "profiler": [tool("here", "1.3")]})
    assert first["id"] == moved["id"] != newer["id"] and first["key"] == newer["key"]
    assert (first["id"], first["key"]) == ("b7c25c9fbd85", "7b469d029c64")  # In every release.


def test_discovery_orders_labels_and_survives_bad_tools(bench):
    scripts = {"a": "echo 3.20.0", "b": "echo 3.9", "c": "echo t 3.9", "d": "kill -SEGV $$", "e": "sleep 600",
               "f": "setsid sleep 600 & yes | head -c 100M; echo 10.0"}
    for name, script in scripts.items():
        bench.write(f"tools/{name}/t", f"#!/bin/sh\n{script}\n", True)
    (bench.folder / "tools/g").symlink_to("a")
    tool = {"name": "t", "paths": ["tools/*/t"], "command": ["{tool}", "{workload}"]}
    found = [cell["profiler"] for cell in cells(bench, {"workload": [bench.workload()], "profiler": [tool]})]
    assert [install["version"] for install in found] == [None, None, "3.9", "3.9", "3.20.0", "10.0"]
    assert len({install["label"] for install in found}) == 6
    chosen = {**tool, "paths": {"old": "tools/b/t", "new": "tools/a/t"}, "versions": ">=3.10"}
    assert names(bench, {"workload": [bench.workload()], "profiler": [chosen]}) == ["app/t-new"]
    linked = {**tool, "paths": {"stable": "tools/a/t", "latest": "tools/g/t"}}
    assert names(bench, {"workload": [bench.workload()], "profiler": [linked]}) == ["app/t-stable", "app/t-latest"]


def test_every_install_on_path_is_found(bench):
    for version in ["3.1", "3.2"]:
        bench.write(f"{version}/valgrind", f"#!/bin/sh\necho valgrind-{version}.0\n", True)
    path = f"{bench.folder}/3.2:{bench.folder}/3.1"
    found = names(bench, {"workload": [bench.workload()], "profiler": [{"name": "valgrind"}]}, env={"PATH": path})
    assert found[:2] == ["app/valgrind-3.1.0", "app/valgrind-3.2.0"]
    assert len(found) > 2 or not shutil.which("valgrind", path="/usr/bin")  # Where sudo looks.


@pytest.mark.parametrize("encode", [
    lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"), lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.replace("[[workload]]", "[Workload]").replace("name", "Name").encode(),
])
def test_files_as_people_save_them(bench, encode):
    text = '[[workload]]\nname = "é𝄞"\ncommand = ["true"]\n[[profiler]]\nname = "t"\ncommand = ["{workload}"]\n'
    assert names(bench, bench.write("saved.toml", encode(text))) == ["é𝄞/t"]


def test_every_builtin_adapter_reads_back_from_its_printed_form(bench):
    builtins = [line.split(":")[0] for line in bench.call("adapter").stdout.splitlines()]
    assert len(builtins) == len(list(SOURCE.glob("include/profcompat/profilers/builtin/*.hpp"))) - 1  # all.hpp lists them.
    text = '[[workload]]\nname = "a"\ncommand = ["true"]\n'
    for name in builtins:
        more = '\nlayer = "VK_LAYER_x"' if name == "vulkan-layer" else ""
        text += bench.call("adapter", name).stdout.replace(f'name = "{name}"', f'name = "my-{name}"{more}', 1)
    assert {cell["profiler"]["name"] for cell in cells(bench, text)} == {f"my-{name}" for name in builtins}


@pytest.mark.parametrize("name", sorted(str(path.relative_to(SOURCE / "matrices")) for path in (SOURCE / "matrices").rglob("*.toml")
                                        if "[[workload]]" in path.read_text()))
def test_shipped_matrix_expands(bench, name):
    assert cells(bench, bench.matrices / name)


def test_release_matrix_has_the_whole_catalog(bench):
    listed = {cell["workload"]["name"] for cell in cells(bench, bench.matrices / "release.toml")}
    assert listed == {path.parent.name for path in (SOURCE / "workloads").glob("*/workload.toml")}


@pytest.mark.parametrize("text, words", [
    ("[.a]", "not valid TOML"),
    ("[[ = 1", "not valid TOML"),
    ("é = 1", "not valid TOML"),
    ('[[profiler]]\nname = "perf"\nreport_globs = "../*"', "stay within it"),
])
def test_bad_headers_and_report_globs_are_refused(bench, text, words):
    run = bench.call("list", bench.matrix(text + "\n"))
    assert run.code == 2 and words in run.stderr


def test_nested_groups_on_a_long_line_overflow_no_small_stack(bench):
    pattern = "^" + "(" * 20 + "a" + ")" * 20 + "+"
    tool = bench.tool("print=" + "a" * 5000, "run", diagnostic=[{"pattern": pattern}])
    matrix = bench.matrix({"workload": [bench.workload("print=x")], "profiler": [tool]})
    run = bench.execute(["sh", "-c", 'ulimit -s 1024 && exec "$@"', "sh", bench.program, "run",
                         matrix, "--out", "out"], out=bench.folder / "out")
    assert (run.code, run.cell["outcome"]) == (1, "tool-error")


@pytest.mark.parametrize("text, words", [
    ('[[workload]]\nname = "vk-swapchain"\n[[profiler]]\nname = "nsys"\nversions = [3.20]\n', "3.20 would become 3.2"),
    ("a." * 400000 + "a = 1\n", "over 1000 dots"),
], ids=["decimal-in-a-list", "endless-key"])
def test_odd_values_name_their_cause(bench, text, words):
    run = bench.call("list", bench.matrix(text))
    assert run.code == 2 and words in run.stderr


def test_nothing_of_one_attempt_reaches_the_next(bench):
    script = '''for folder in . "$HOME" "$TMPDIR"; do
        [ -z "$(ls -A "$folder")" ] && mkdir -p "$folder/left/over" && chmod 0 "$folder/left" "$folder" || exit
    done; mkdir "$XDG_RUNTIME_DIR/left"'''
    run = bench.run({"workload": [{"name": "app", "command": ["/bin/sh", "-c", script], "display": False}]},
                    "--repeat", "5")
    assert (run.control["attempts"], run.control["failures"]) == (5, 0)


def test_a_matrix_that_would_not_fit_in_memory_is_refused_at_once(bench):
    params = {f"p{n}": list(range(10)) for n in range(6)}
    matrix = bench.matrix({"workload": [{"name": "app", "command": ["true"], "params": params}],
                           "profiler": [{"name": "t", "command": ["{workload}"]}]})
    run = bench.execute(["sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh", bench.program, "list", matrix])
    assert (run.code, run.stdout) == (2, "")
    assert "1000000 combinations, which take about" in run.stderr and "ulimit -v" in run.stderr


@pytest.mark.parametrize("content, message", [
    ('name = "a"\n'.encode("utf-16-be"), "save the file as UTF-8"),
    ('name = "a"\n'.encode("utf-16-le"), "save the file as UTF-8"),
    ("\n".encode("utf-16") + b"\x00\xd8a\x00", "line 2 is not valid UTF-16"),
])
def test_utf16_with_no_mark_or_with_damage_is_named(bench, content, message):
    run = bench.call("list", bench.write("saved.toml", content))
    assert run.code == 2 and "saved.toml" in run.stderr and message in run.stderr
