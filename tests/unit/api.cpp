// The public API, where the examples of docs/library.md do not reach.

#include <profcompat/api.hpp>
#include <profcompat/matrix/spec_reader.hpp>
#include <profcompat/process/scratch.hpp>

#include <catch2/catch.hpp>

#include <fcntl.h>
#include <unistd.h>

using namespace profcompat;
using namespace std::chrono_literals;
using Catch::Contains;
using detail::Words;

namespace {

Workload shell(const std::string& script) {
    return {.name = "app", .command = {"sh", "-c", script}, .apis = {"cpu"}};
}

Profiler tool(const std::string& script = R"(exec "$@")") {
    return {.name = "tool", .adapter = {.command = {"sh", "-c", script, "sh", "{workload}"}}};
}

} // namespace

TEST_CASE("typed values reach the matrix exactly") {
    Workload workload = shell("true");
    workload.limits = {.timeout = 1234567ms, .memory = Bytes{1000001}, .budget_launches = 0};
    workload.run_for = 1ms;
    workload.expect = {{"kernels", 1ULL << 40U}};
    workload.capture_time = 2s;
    workload.exit_status = 3;
    workload.toml = "[workload.params]\nn = [1, 2]";
    Profiler profiler = tool();
    profiler.limits = {.stall = 2.5s, .disk = mebibytes(3), .budget_time = 1h, .slowdown = 1.25};
    profiler.adapter.same_exit_status = true;
    profiler.adapter.counts = {{"kernels", R"(^(\d+) kernels)"}};
    profiler.toml = "slowdown = 3";

    const detail::Plan plan = detail::plan_spec({{.grace = 7s}, {workload}, {}, {profiler}});
    CHECK(plan.size() == 4);
    CHECK(plan.matrix->limits.grace == Seconds(7));
    const detail::WorkloadEntry& entry = plan.matrix->workloads.front();
    CHECK(entry.limits.timeout == workload.limits.timeout);
    CHECK(entry.limits.memory == workload.limits.memory);
    CHECK(entry.limits.budget_launches == 0);
    CHECK(entry.run_for == workload.run_for);
    CHECK(entry.expect == workload.expect);
    CHECK(entry.capture_time == workload.capture_time);
    CHECK(entry.exit_status == 3);
    const detail::ProfilerEntry& read = plan.matrix->profilers.front();
    CHECK(read.limits.stall == profiler.limits.stall);
    CHECK(read.limits.disk == profiler.limits.disk);
    CHECK(read.limits.budget_time == profiler.limits.budget_time);
    CHECK(read.limits.slowdown == 1.25);
    CHECK_FALSE(read.adapter.hides_exit);
}

TEST_CASE("a bad value is refused by its key, with no line of a file that nobody saw") {
    Workload workload = shell("true");
    workload.run_for = -1s;
    CHECK_THROWS_WITH(RunPlan(MatrixSpec{.workloads = {workload}}), Catch::StartsWith("run_for: "));
    workload.run_for.reset();
    workload.capture_frame = 1;
    workload.capture_time = 1s;
    CHECK_THROWS_WITH(RunPlan(MatrixSpec{.workloads = {workload}}), Contains("keep one"));
    CHECK_THROWS_AS(find_installs({.name = "no-such-tool"}), InputError);
}

TEST_CASE("options are honoured or refused, before a folder is made") {
    const detail::Scratch folder;
    const ProfilerInstall install = find_installs(tool()).front();
    const RunOptions options = GENERATE(values<RunOptions>({{.shard = "1/2"},
                                                            {.resume = true},
                                                            {.retry_incomplete = true},
                                                            {.repeat = 0},
                                                            {.jobs = -1},
                                                            {.minidumps = true},
                                                            {.policy = {.require = {"other"}}},
                                                            {.policy = {.baselines = {"old"}}},
                                                            {.policy = {.thresholds = {2.0}}}}));
    CHECK_THROWS_AS(run(shell("true"), install, options, folder.path() / "out"), InputError);
    CHECK_FALSE(std::filesystem::exists(folder.path() / "out"));
}

TEST_CASE("an input is saved with its run, and a secret is not") {
    const detail::Scratch folder;
    console::set_variable("MY_TOKEN", "hunter2");
    Workload workload = shell(R"(read -r word && test "$word" = "${#MY_TOKEN}")");
    workload.secret_env = {"MY_TOKEN"};
    workload.input = folder.path() / "out/stdin";
    workload.input_text = "7\n";
    const Result result = run(workload, find_installs(tool()).front(), {}, folder.path() / "out");
    CHECK(result.outcome == Outcome::pass);
    CHECK(detail::read_file(workload.input) == "7\n");
    const std::string saved = detail::read_file(folder.path() / "out/matrix.toml").value_or("");
    CHECK_THAT(saved, Contains(R"(MY_TOKEN = "${MY_TOKEN}")") && !Contains("hunter2"));
}

TEST_CASE("findings and changes outlive the runs that they were made from") {
    const detail::Scratch folder;
    const auto run_under = [&](const Profiler& profiler, const char* out) {
        return RunPlan(MatrixSpec{.workloads = {shell("true")}, .profilers = {profiler}})
            .run(folder.path() / out);
    };
    Profiler failing = tool(R"("$@"; echo "tool: error")");
    failing.adapter.error_patterns = {"tool: error"};
    const auto findings = group_findings(run_under(failing, "bad").results);
    std::optional<RunDiff> first(std::in_place, run_under(tool(), "good"),
                                 load_run(folder.path() / "bad"));
    const RunDiff copy = *first;
    first.reset();
    const std::vector<Result> in_their_place(4);

    REQUIRE(findings.size() == 1);
    CHECK(findings.front().cells.front()->signature == findings.front().signature);
    REQUIRE(copy.changes().size() == 1);
    CHECK(copy.changes().front().kind == CellChange::Kind::newly_broken);
    CHECK(copy.changes().front().after->outcome == Outcome::tool_error);
    CHECK(copy.exit_code() == exit_regression);
}

TEST_CASE("a pattern stays a pattern, and a table stays with its workload") {
    Workload workload = shell("true");
    workload.ignored_output = {"Ignore"};
    const detail::Plan plan = detail::plan_spec({.workloads = {workload}});
    CHECK(plan.matrix->workloads.front().compare_output);
    CHECK(plan.matrix->workloads.front().ignored_output.at(0).matches("Ignore this"));
    workload.ignored_output = {""};
    CHECK_THROWS_WITH(detail::plan_spec({.workloads = {workload}}), Contains("empty pattern"));

    const Workload limited{.command = {"true"}, .toml = "[limits]\ntimeout = 5"};
    CHECK(detail::plan_spec({.workloads = {limited}}).matrix->limits.timeout == Seconds(5));
    CHECK_THROWS_WITH(to_toml({.workloads = {limited, shell("true")}}),
                      Contains("write [workload.limits]"));
    CHECK_THROWS_WITH(to_toml({.workloads = {{.name = "app", .toml = "\ngpu = flase"}}}),
                      Catch::StartsWith("the toml of the workload app:2: "));
}

TEST_CASE("neither a refused filter nor a cancellation makes a part pass for the whole") {
    const detail::Scratch folder;
    Workload second = shell("true");
    second.name = "second";
    const MatrixSpec matrix{.workloads = {shell("true"), second}, .profilers = {tool()}};
    RunPlan plan(matrix);
    CHECK_THROWS_AS(plan.filter({"second", "nothing"}), InputError);
    CHECK(plan.size() == 4);
    plan.keep_shard("1/2");
    CHECK_THROWS_WITH(plan.filter({"nothing"}), Catch::Contains("before you take a shard"));
    CHECK_THROWS_WITH(check_run_options({.labels = {{"", "x"}}}), "a label must have a name");

    detail::write_file(folder.path() / "matrix.toml", to_toml(matrix));
    std::atomic<bool> cancel = false;
    RunOptions options{.cancel = &cancel};
    options.on_result = [&](const Result& /*result*/) {
        cancel = true;
    };
    const auto results = run_matrix(folder.path() / "matrix.toml", folder.path() / "out", options);
    REQUIRE(results.size() == 4);
    CHECK(results.back().outcome == Outcome::incomplete);
    CHECK(rule_on(results, {}).code == exit_harness_failed);
}

TEST_CASE("a warning that nobody listens for goes to stderr") {
    const detail::Scratch folder;
    Workload workload = shell("true");
    workload.expect = {{"misspelt", 1}};
    const auto said = folder.path() / "stderr";
    const int file = ::creat(said.c_str(), 0600);
    const int own = ::dup(STDERR_FILENO);
    REQUIRE((file >= 0 && own >= 0));
    ::dup2(file, STDERR_FILENO);
    CHECK_NOTHROW(run(workload, find_installs(tool()).front(), {}, folder.path() / "out"));
    ::dup2(own, STDERR_FILENO);
    ::close(own);
    ::close(file);
    CHECK_THAT(detail::read_file(said).value_or(""),
               Contains("warning: expect.misspelt was not checked"));
}
