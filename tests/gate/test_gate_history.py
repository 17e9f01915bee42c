"""profcompat history, on runs of stand-in tools and on the last release's samples."""

import json
import shutil

import pytest

from gate.gate_kit import HOSTILE, SAMPLE, add_install, fault_in, installs
from harness import SOURCE


def run_versions(bench, tools, *flags, workloads=None, **keys):
    """One run of the stand-ins {version: actions}."""
    folder = f"tools-{bench.runs}"
    for version, actions in tools.items():
        add_install(bench, version, *actions, folder=folder)
    return bench.run({"limits": {"blame_budget": 0}, "workload": workloads or [bench.workload("print=x")],
                      "profiler": [installs(folder, loaded_line="^x$")], **keys}, *flags).out


def history(bench, *arguments, code=0):
    done = bench.call("history", *arguments, "--json")
    assert done.code == code
    return json.loads(done.stdout)


def states(record):
    return {(entry["label"], entry["column"]): entry["state"] for entry in record["table"]}


def ranges(finding):
    return [(each["first_bad"], each["last_bad"], each["fixed_in"]) for each in finding["ranges"]]


FAILS = ["run", "exit=7"]


def test_a_finding_has_its_range_its_fix_and_its_return(bench):
    older = run_versions(bench, {"1.9": [], "1.10": FAILS, "2.0": FAILS})
    newer = run_versions(bench, {"2.0": FAILS, "3.0": [], "4.0": FAILS})
    (finding,) = history(bench, older)["findings"]
    assert (finding["last_good"], finding["first_bad"], finding["last_bad"], finding["fixed_in"]) == ("1.9", "1.10", "2.0", None)

    record = history(bench, newer, older)
    (finding,) = record["findings"]
    assert ranges(finding) == [("1.10", "2.0", "3.0"), ("4.0", "4.0", None)]
    assert finding["came_back"] and finding["failures"] == finding["attempts"] >= 4
    assert record == history(bench, older, newer)
    (cell,) = record["cells"]
    assert [(point["label"], bool(point["wall_s"])) for point in cell["versions"]] == [
        ("1.9", True), ("1.10", False), ("2.0", False), ("3.0", True), ("4.0", False)]
    assert "not in 1.9; in 1.10 to 2.0; fixed in 3.0; came back in 4.0" in bench.call("history", older, newer).stdout


def test_of_two_builds_with_one_number_the_baseline_is_the_older(bench):
    paths = {label: bench.write(f"{label}/t", f'#!/bin/sh\n[ "$1" != --version ] || exec echo 1.0\n"$@"; exit {status}\n', True)
             for label, status in [("candidate", 7), ("last", 0)]}
    tool = {"name": "t", "paths": paths, "command": ["{tool}", "{workload}"], "loaded_line": "^x$"}
    run = bench.run({"workload": [bench.workload("print=x")], "profiler": [tool]}, "--baseline", "last")
    (finding,) = history(bench, run.out)["findings"]
    assert ranges(finding) == [("candidate", "candidate", None)]


def test_a_pass_with_another_driver_is_no_fix(bench):
    runs = [run_versions(bench, {"1.0": FAILS}, "--label", "driver=570"),
            run_versions(bench, {"1.0": [], "2.0": []}, "--label", "driver=580")]
    record = history(bench, *runs)
    (finding,) = record["findings"]
    assert (finding["fixed_in"], finding["drivers"], finding["passes_with"]) == (None, ["570"], ["580"])
    assert states(record) == {("1.0", "570"): "broken", ("1.0", "580"): "working",
                              ("2.0", "570"): "not-tested", ("2.0", "580"): "working"}

    def ask(*flags):
        return bench.call("history", *runs, "--profiler", "tool", *flags)

    assert "tool 1.0 with 570: broken by 1" in ask("--version", "1.0", "--driver", "570").stdout
    assert "Finding" not in ask("--version", ">=1", "--driver", "580").stdout
    for untested in [["--version", "2.0", "--driver", "570"], ["--driver", "58"], ["--version", "3"], ["--api", "cuda"]]:
        answer = ask(*untested)
        assert answer.code == 3 and "Not tested" in answer.stdout and "working" not in answer.stdout
    assert ask("--api", "vulcan").code == ask("--by", "nothing").code == ask("--out", "page.txt").code == 2


def test_working_has_a_doubt_where_the_breaking_cell_did_not_run(bench):
    heavy, light = bench.workload("print=x", name="heavy", env={"HEAVY": "1"}), bench.workload("print=x", name="light")
    fails = ["if-env=HEAVY{", "exit=7", "}", "exec"]
    runs = [run_versions(bench, {"0.9": [], "1.0": fails}, "--label", "driver=570", workloads=[heavy, light]),
            run_versions(bench, {"0.9": [], "1.0": fails, "2.0": fails}, "--label", "driver=580", workloads=[light])]
    table = history(bench, *runs, "--driver", "580")["table"]
    assert [(entry["state"], entry["not_ruled_out"]) for entry in table] == [("working", []), ("working", [1]), ("working", [1])]


def test_each_driver_has_its_own_versions(bench):
    runs = [run_versions(bench, {"1.0": FAILS, "2.0": FAILS}, "--label", "driver=570"),
            run_versions(bench, {"1.0": FAILS, "2.0": []}, "--label", "driver=580")]
    text = bench.call("history", *runs, "--driver", "580").stdout
    assert "seen with 570 (1.0 to 2.0); 580 (1.0)" in text and "but see" not in text


def test_one_pass_does_not_show_a_rare_failure_to_be_fixed(bench):
    runs = [run_versions(bench, {"1.0": FAILS}), run_versions(bench, {"1.0": []}, "--repeat", "9"), run_versions(bench, {"2.0": []})]
    record = history(bench, *runs)
    assert record["findings"][0]["fixed_in"] is None and record["table"][1]["not_ruled_out"] == [1]
    runs += [run_versions(bench, {"2.0": []}, "--repeat", "16") for _ in range(2)]
    assert history(bench, *runs)["findings"][0]["fixed_in"] == "2.0"


def test_an_unproven_failure_is_not_working(bench):
    broken = {"1.0": ["setenv=BREAK", "exec"]}
    workloads = [bench.workload("print=x", "if-env=BREAK{", "exit=3", "}")]
    runs = [run_versions(bench, tools, workloads=workloads) for tools in [broken, {"1.0": []}]]
    record = history(bench, *runs)
    assert list(states(record).values()) == ["unconfirmed"] and not record["findings"]


def test_a_report_that_is_bad_in_another_way_can_show_that_lost_events_are_back(bench):
    for version, lines in [("1.0", "nothing"), ("2.0", "swap twice"), ("3.0", "swap")]:
        add_install(bench, version, f"print={lines}", "exec")
    counts = [{"event": "swaps", "pattern": "^swap", "at_least": 1}, {"event": "doubles", "pattern": "twice", "flaw": "doubled events"}]
    run = bench.run({"workload": [bench.workload("print=x")], "profiler": [installs(count=counts)]})
    assert {each["signature"]: ranges(each) for each in history(bench, run.out)["findings"]} == {
        "tool:bad-report:lacks-swaps": [("1.0", "1.0", "2.0")], "tool:bad-report:doubles": [("2.0", "2.0", "3.0")]}


def test_cells_that_only_skipped_are_not_tested(bench):
    run = run_versions(bench, {"1.0": []}, workloads=[bench.workload("probe", "skip=no device")])
    assert list(states(history(bench, run)).values()) == ["not-tested"]


def test_a_run_counts_once_however_it_comes(bench):
    run = run_versions(bench, {"1.0": FAILS}, "--label", "night=1")
    other = run_versions(bench, {"2.0": []}, "--label", "night=2")
    once = history(bench, run, other)
    shutil.copytree(run, bench.folder / "copy")
    assert bench.call("rejudge", run, "--out", "again").code == 1
    assert bench.call("merge", run, other, "--out", "merged").code == 1
    assert history(bench, run, run, "copy", "again", "merged", other) == once and once["runs"] == 2


@pytest.mark.parametrize("name, damage", [
    ("results.jsonl", lambda text: text[:-40]), ("results.jsonl", lambda text: b""),
    ("results.jsonl", lambda text: b"\xff{\n" + text), ("run.json", lambda text: text[:50]),
    ("run.json", lambda text: b"[]"), ("run.json", lambda text: text.replace(b'"format": 1', b'"format": 99', 1))])
def test_a_damaged_folder_is_named_and_left_out(bench, name, damage):
    bench.altered = True
    good, bad = run_versions(bench, {"1.0": []}), run_versions(bench, {"2.0": FAILS})
    (bad / name).write_bytes(damage((bad / name).read_bytes()))
    done = bench.call("history", bad, good, "absent", "--json")
    record = json.loads(done.stdout)
    assert done.code == 0 and f"{bad} is left out" in done.stderr and "absent is left out" in done.stderr
    assert (record["runs"], record["findings"], len(record["left_out"])) == (1, [], 2)
    assert bench.call("history", bad).code == 2


def test_the_last_releases_folders_open(bench):
    for name in ["results-1", "merged-1", "died-1"]:
        shutil.copytree(SOURCE / "tests/formats" / name, bench.folder / "all" / name)
    assert history(bench, "all")["left_out"] == []
    (finding,) = [each for each in history(bench, f"all/{SAMPLE.name}")["findings"] if each["outcome"] == "memory-blowup"]
    assert (finding["first_bad"], finding["last_bad"], finding["fixed_in"]) == ("3.0", "3.0", None)


def test_a_page_has_no_path_no_user_and_no_log(bench):
    workload = bench.workload("print=x", params={"scene": "/home/someone/secret plans/a.obj", "owner": "someone", "step": "1/60"})
    known = bench.write("known.toml", '[[issue]]\nprofiler = "tool"\nversions = "1"\noutcome = "crash"\nmodule = "*"\n'
                        f'note = {json.dumps("See /srv/private/notes. " + HOSTILE)}\nworkaround = "Use --slow."\n')
    add_install(bench, "1.0", fault_in(bench, "cupti"))
    add_install(bench, "2.0", "print=ERROR: hunter2 was refused", "run", "exit=1")
    tool = installs(diagnostic=[{"pattern": "^ERROR: .*", "means": "error"}])
    run = bench.run({"workload": [workload], "profiler": [tool]}, "--known", known)
    assert "hunter2" in bench.call("history", run.out, "--out", "page.html", "--out", "page.md").stdout
    for name in ["page.html", "page.md"]:
        page = (bench.folder / name).read_text()
        assert "Use --slow." in page and "1/60" in page and "libcupti.so" in page and "\x1b" not in page
        assert not [word for word in ["someone", "secret", "private", "hunter2", "profcompat-test", "dossier"] if word in page]
    assert "<img" not in (bench.folder / "page.html").read_text()
