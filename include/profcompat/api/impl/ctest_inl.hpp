#pragma once

#include <profcompat/api/ctest.hpp>

#include <profcompat/api/plan.hpp>
#include <profcompat/matrix/reader.hpp>
#include <profcompat/report/ctest_script.hpp>
#include <profcompat/report/report_files.hpp>
#include <profcompat/report/wording.hpp>
#include <profcompat/run/scheduler.hpp>
#include <profcompat/run/stepwise.hpp>
#include <profcompat/store/shipped_issues.hpp>

#include <algorithm>

namespace profcompat {

namespace detail {

inline int run_ctest_cell(const CtestStep& step, const RunOptions& options, std::ostream& output) {
    Matrix matrix = read_matrix(step.matrix);
    // Asking every other tool for its version would cost each test seconds.
    std::erase_if(matrix.profilers,
                  [&](const ProfilerEntry& entry) { return entry.adapter.name != step.profiler; });
    const Plan plan = make_plan(std::move(matrix));
    Result result = StepwiseRun(step.out, options)
                        .run(plan, step.step, prepare_gate(plan, {.known = options.known}));
    result.recognised = ShippedIssues().sentences_for(result);
    output << details_text(result);
    if (result.verdict == Verdict::regression ||
        (options.policy.strict && (result.verdict == Verdict::fixed || result.is_unconfirmed()))) {
        return exit_regression;
    }
    if (result.outcome == Outcome::incomplete) {
        return exit_harness_failed;
    }
    return result.verdict == Verdict::unjudged ? ctest_skip_status : exit_ok;
}

/// Fails only for what no cell's own test has failed for.
inline int report_ctest_run(const StepwiseRun& run, const StoredRun& stored, std::ostream& output) {
    write_reports(stored);
    output << closing_text(stored, stdout) << "Results are in " << printable(stored.folder.string())
           << "\n";
    const Ruling ruling = rule_on(stored.results, {false, stored.policy.require, {}});
    if (!ruling.objections.empty() ||
        std::any_of(stored.results.begin(), stored.results.end(),
                    [&](const Result& result) { return run.failed_unseen(result); })) {
        return exit_regression;
    }
    return ruling.code == exit_nothing_judged ? ctest_skip_status : exit_ok;
}

} // namespace detail

PROFCOMPAT_INLINE int run_ctest_step(const CtestStep& step, RunOptions options,
                                     std::ostream& output) {
    using namespace detail;
    check_run_options(options);
    if (!options.shard.empty() || options.resume || !options.policy.baselines.empty()) {
        throw InputError("a step of CTest takes no shard, resume or baselines; use run_matrix");
    }
    Dictionary shown;
    for (const auto& [name, value] : step.variables) {
        set_variable(name, value);
        if (!looks_secret(name)) { // Results get posted in public.
            shown[name] = value;
        }
    }
    options.rerun = with_variables(
        shown, options.rerun.empty() ? rerun_command(options, step.matrix) : options.rerun);
    if (!step.profiler.empty()) {
        return run_ctest_cell(step, options, output);
    }
    const StepwiseRun run(step.out, options);
    Plan plan = make_plan(read_matrix(step.matrix));
    filter_plan(plan, step.filters);
    const KnownIssues known = prepare_gate(plan, options);
    if (step.step == "list") {
        int attempts = options.repeat;
        for (const KnownIssue& issue : known) {
            attempts = std::max(attempts, issue.attempts);
        }
        output << ctest_script(plan, step.name, step.command, attempts);
    } else if (step.step == "begin") {
        run.begin(plan);
    } else if (step.step == "report") {
        return report_ctest_run(run, open_run(step.out, run.end(plan)), output);
    } else {
        throw InputError("unknown step \"" + step.step +
                         "\"; let profcompat_add_matrix call this command");
    }
    return exit_ok;
}

} // namespace profcompat
