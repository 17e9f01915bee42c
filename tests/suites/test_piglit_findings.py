"""What docs/findings.md and the known issues say of piglit is so, with the harness and without it."""

import re
import shlex
import tomllib

import pytest

from harness import SOURCE
from profilers.tools import NSIGHT, OFFLINE, WITH_DISPLAY, nsight_folder, packaged

PAGE = (SOURCE / "docs/findings.md").read_text().split("\n## piglit\n")[1].split("\n## ")[0]
BY_HAND = re.search(r"```sh\n(P=.*?)```", PAGE, re.S)[1]
TOOLS = ["apitrace", "mangohud", "renderdoc", "nsys"]
KINDS = {"valid": "Valid program", "invalid": "Invalid call", "limit": "Limit", "test": "The test's fault"}
PASSED = '"result": "pass"'


def issues_of(tool):
    return tomllib.loads((SOURCE / f"matrices/known/piglit-{tool}.toml").read_text())["issue"]


def named_by(issue):
    names = issue["workload"] if isinstance(issue["workload"], list) else [issue["workload"]]
    return [name.removeprefix("gl/") for name in names if name != "gl/*"]


def rows_of(tool):
    """The page's table for the tool: each fault's note, and its command."""
    table = re.search(rf"\n### {tool}\b(.*?)(\n### |\Z)", PAGE, re.S | re.I)[1]
    rows = re.findall(rf"^\| ({'|'.join(KINDS)}) \| (.*?) \|.* `(.*)` \|$", table, re.M)
    return {f"{KINDS[kind]}: {what}.": command for kind, what, command in rows}


@pytest.mark.parametrize("tool", TOOLS)
def test_the_page_has_a_row_for_each_known_issue(tool):
    assert list(rows_of(tool)) == [issue["note"] for issue in issues_of(tool)] != []


def by_hand(bench, way, command):
    path = f"{nsight_folder('2026.1')}/host/target-linux-x64:" if way == "under_nsys" else ""
    done = bench.execute([*OFFLINE, *WITH_DISPLAY, "sh", "-c", f"{BY_HAND}\n{way} {command} 2>&1; echo exit status $?"],
                         {"HELPERS": str(bench.helpers), "PATH": path + bench.environment["PATH"]}, errors="replace")
    return done.stdout


def shows(cell, printed):
    """Whether what was printed with no harness is the failure that the cell has."""
    if cell["outcome"] == "crash":
        if cell["phase"] == "reopen":
            return PASSED in printed and re.search("exit status [1-9]", printed)
        # RenderDoc hides the status, and says only whether it could start the test.
        died = re.search("exit status 13[2-9]", printed) or ("Launching" in printed and "Failed to" not in printed)
        return died and '"result"' not in printed
    if cell["outcome"] == "bad-report":
        return PASSED in printed and "captures: 0" in printed
    if "workload-skips" in cell["signature"]:
        return '"result": "skip"' in printed
    if cell["outcome"] == "tool-error":
        return cell["signature"].split(":", 2)[2] in printed
    return re.search('"result": "(fail|warn)"', printed)


def confirmed(bench, tool, cell, command):
    assert PASSED in by_hand(bench, "", command), command
    ways = [f"under_{tool}", *(["capturing"] if tool == "renderdoc" else [])]
    return any(shows(cell, by_hand(bench, way, command)) for _ in range(10) for way in ways)


@pytest.mark.extended
@pytest.mark.parametrize("tool", TOOLS)
def test_each_known_issue_shows_with_the_harness_and_without(bench, tool):
    issues, rows = issues_of(tool), rows_of(tool)
    steady = {name for issue in issues if not issue.get("intermittent") for name in named_by(issue)}
    run = bench.run({"known": bench.matrices / f"known/piglit-{tool}.toml", "limits": {"memory": "3GiB"},
                     "suite": [{"name": "gl", "kind": "piglit", "filter": [n for i in issues for n in named_by(i)]}],
                     "profiler": [packaged(tool, NSIGHT["2026.1"]) if tool == "nsys" else {"name": tool}]})
    failed = {cell["workload"]["name"].removeprefix("gl/"): cell for cell in run.cells if cell["verdict"] == "known"}
    assert run.code == 0 and steady <= set(failed)

    controls = {control["workload"]["name"].removeprefix("gl/"): control["command"] for control in run.controls}
    commands = {name: shlex.join([words[0].rsplit("/")[-1], *words[1:]]) for name, words in controls.items()}
    assert [name for name, cell in failed.items() if not confirmed(bench, tool, cell, commands[name])] == []
    for issue in filter(named_by, issues):
        assert rows[issue["note"]] == commands[named_by(issue)[0]]
