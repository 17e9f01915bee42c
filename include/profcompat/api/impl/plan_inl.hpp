#pragma once

#include <profcompat/api/plan.hpp>

#include <profcompat/matrix/reader.hpp>
#include <profcompat/matrix/shard.hpp>
#include <profcompat/matrix/spec_reader.hpp>
#include <profcompat/report/progress.hpp>
#include <profcompat/report/report_files.hpp>
#include <profcompat/run/scheduler.hpp>
#include <profcompat/store/result_json.hpp>

#include <algorithm>
#include <cstdio>

namespace profcompat {

namespace detail {

/// A word that is no file here is the name of one on PATH, or of one that comes with profcompat.
inline std::string whole_if_file(const std::string& path) {
    const std::string file = whole_path(path);
    return fs::is_regular_file(file) ? file : path;
}

PROFCOMPAT_INLINE std::string program_to_call(const std::string& program) {
    if (!program.empty()) {
        return names_a_path(program) ? whole_if_file(program) : program;
    }
    const fs::path installed = libexec_folder().parent_path().parent_path() / "bin" / "profcompat";
    return is_program(installed) ? installed.string() : "profcompat";
}

PROFCOMPAT_INLINE Words with_variables(const Dictionary& variables, const Words& command) {
    Words words = variables.empty() ? Words{} : Words{"env"};
    for (const auto& [name, value] : variables) {
        words.push_back(join({name, value}, "="));
    }
    append(words, command);
    return words;
}

PROFCOMPAT_INLINE Words rerun_command(const RunOptions& options, const fs::path& matrix) {
    Dictionary variables;
    if (const fs::path own = project_workloads_folder();
        !own.empty() && variable("PROFCOMPAT_WORKLOAD_PATH").empty()) {
        variables["PROFCOMPAT_WORKLOAD_PATH"] = own.string();
    }
    Words words = with_variables(
        variables, {program_to_call(options.program), "run", whole_if_file(matrix.string())});
    for (const fs::path& file : options.known) {
        append(words, {"--known", whole_if_file(file.string())});
    }
    return words;
}

inline void refuse_overwriting(const fs::path& file, const std::string& text) {
    if (read_file(file).value_or(text) != text) {
        throw InputError(file.string() +
                         " would be overwritten; give another --out, or move it away");
    }
}

/// Calls `first`, and then what `callback` was.
template <class Argument>
void call_before(std::function<void(Argument)>& callback, Progress& progress,
                 void (Progress::*first)(Argument)) {
    callback = [&progress, first, then = callback](Argument argument) {
        (progress.*first)(argument);
        if (then) {
            then(argument);
        }
    };
}

inline std::vector<Result> run_with_progress(const Plan& plan, RunOptions options,
                                             ResultsFolder& folder, const KnownIssues& known) {
    if (options.progress == nullptr && !options.on_warning) {
        options.on_warning = [](const std::string& text) {
            std::fputs(("warning: " + printable(text) + "\n").c_str(), stderr);
        };
    }
    if (options.progress == nullptr) {
        return run_plan(plan, options, folder, known);
    }
    const bool may_be_endless =
        std::ranges::any_of(plan.matrix->workloads, [](const WorkloadEntry& workload) {
            return !workload.catalog && !workload.test && !workload.run_for &&
                   workload.client.empty();
        });
    Progress progress(options.progress, plan.size(),
                      may_be_endless ? "if it never exits, set run_for (--run-for)" : "");
    call_before(options.on_resume, progress, &Progress::resumed);
    call_before(options.on_start, progress, &Progress::started);
    call_before(options.on_result, progress, &Progress::finished);
    call_before(options.on_warning, progress, &Progress::warn);
    std::vector<Result> results = run_plan(plan, options, folder, known);
    progress.end();
    return results;
}

} // namespace detail

PROFCOMPAT_INLINE void check_run_options(const RunOptions& options) {
    const Thresholds& thresholds = options.policy.thresholds;
    for (const auto& [fits, demand] :
         {std::pair(options.jobs >= 0, "jobs must be at least 0"),
          {options.repeat >= 1, "repeat must be at least 1"},
          {!options.labels.contains(""), "a label must have a name"},
          {options.budget_launches.value_or(0) >= 0, "budget_launches must be at least 0"},
          {options.budget_time.value_or(Seconds(0)).count() >= 0, "budget_time must be at least 0"},
          {thresholds.time_factor.value_or(1) >= 1 && thresholds.memory_factor.value_or(1) >= 1,
           "a threshold's factor must be at least 1"}}) {
        if (!fits) {
            throw InputError(demand);
        }
    }
    if (options.retry_incomplete && !options.resume) {
        throw InputError("--retry-incomplete goes on with a run; add --resume");
    }
    if (options.policy.baselines.empty() &&
        !detail::threshold_flags(options.policy.thresholds).empty()) {
        throw InputError("a threshold is measured from another install; add --baseline LABEL");
    }
    if (options.minidumps && !detail::on_windows) {
        throw InputError("--minidump works only on Windows; stacks.txt has the stacks here");
    }
}

PROFCOMPAT_INLINE std::string PlannedCell::json() const {
    return detail::identity_to_json(identity);
}

PROFCOMPAT_INLINE RunPlan::RunPlan(const std::filesystem::path& matrix)
    : plan_(detail::make_plan(detail::read_matrix(matrix))), file_(matrix) {}

PROFCOMPAT_INLINE RunPlan::RunPlan(const MatrixSpec& matrix)
    : plan_(detail::plan_spec(matrix)), inputs_(detail::inputs_to_write(matrix)) {}

PROFCOMPAT_INLINE void RunPlan::filter(const std::vector<std::string>& globs) {
    detail::filter_plan(plan_, globs);
}

PROFCOMPAT_INLINE void RunPlan::keep_shard(const std::string& shard) {
    plan_ = detail::shard_of(plan_, detail::parse_shard(shard));
}

PROFCOMPAT_INLINE std::size_t RunPlan::size() const {
    return plan_.size();
}

PROFCOMPAT_INLINE void
RunPlan::for_each_cell(const std::function<void(const PlannedCell&)>& visit) const {
    plan_.for_each_cell([&](const detail::Cell& cell) {
        visit({cell.blank_result(), cell.tool ? cell.tool->install->missing : ""});
    });
}

PROFCOMPAT_INLINE StoredRun RunPlan::run(std::filesystem::path out, RunOptions options) const {
    using namespace detail;
    check_run_options(options);
    const KnownIssues known = prepare_gate(plan_, options);
    std::optional<Plan> shard;
    if (!options.shard.empty()) {
        shard = shard_of(plan_, parse_shard(options.shard));
    }
    const Plan& plan = shard ? *shard : plan_;
    if (out.empty() && options.resume && file_.empty()) {
        throw InputError("--resume needs the run's folder; name it with --out");
    }
    if (out.empty() && options.resume) {
        out = latest_results_path(plan, options.labels).value_or(out);
    }
    out = out.empty() ? fresh_results_path() : out;

    std::map<fs::path, std::string> files = inputs_;
    if (file_.empty()) {
        files[out / "matrix.toml"] = plan.matrix->sources.front().text;
    }
    if (path_exists(out / "run.json")) { // It is resumed with the files that it has, or refused.
        files.clear();
    }
    for (const auto& [file, text] : files) {
        refuse_overwriting(file, text);
    }
    ResultsFolder folder(out, options.resume);
    for (const auto& [file, text] : files) {
        write_file(file, text);
    }
    if (options.rerun.empty()) {
        options.rerun = rerun_command(options, file_.empty() ? out / "matrix.toml" : file_);
    }
    if (options.on_begin) {
        options.on_begin(out);
    }
    StoredRun stored = open_run(out, run_with_progress(plan, std::move(options), folder, known));
    write_reports(stored);
    return stored;
}

PROFCOMPAT_INLINE std::filesystem::path new_results_folder() {
    return detail::fresh_results_path();
}

} // namespace profcompat
