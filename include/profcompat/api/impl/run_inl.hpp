#pragma once

#include <profcompat/api/run.hpp>

#include <profcompat/judge/judge.hpp>
#include <profcompat/matrix/spec_reader.hpp>

#include <fmt/format.h>

#include <set>

namespace profcompat {

PROFCOMPAT_INLINE std::vector<Result> run_matrix(const std::filesystem::path& matrix,
                                                 const std::filesystem::path& out,
                                                 const RunOptions& options) {
    RunPlan plan(matrix);
    StoredRun stored = plan.run(out, options);
    if (stored.results.size() >= stored.planned) {
        return std::move(stored.results);
    }
    // Without the cells that never began, the others could pass for a whole run.
    std::set<std::string> begun;
    for (const Result& result : stored.results) {
        begun.insert(result.id);
    }
    if (!options.shard.empty()) {
        plan.keep_shard(options.shard);
    }
    plan.for_each_cell([&](const PlannedCell& cell) {
        if (!begun.contains(cell.identity.id)) {
            stored.results.push_back(
                detail::unjudged_result(cell.identity, {detail::Cause::interrupted}));
        }
    });
    return std::move(stored.results);
}

PROFCOMPAT_INLINE std::vector<ProfilerInstall> find_installs(const Profiler& profiler) {
    const detail::ProfilerEntry entry = detail::read_profiler_spec(profiler);
    std::vector<ProfilerInstall> installs;
    for (const detail::Install& install : detail::discover(entry.adapter, entry.where)) {
        installs.push_back({profiler, install.path, install.version, install.label});
    }
    return installs;
}

PROFCOMPAT_INLINE Result run(const Workload& workload, const ProfilerInstall& install,
                             RunOptions options, const std::filesystem::path& out) {
    if (!options.shard.empty() || options.resume || options.retry_incomplete ||
        !options.policy.baselines.empty()) {
        throw InputError("run makes one cell, so it takes no shard, resume, retry_incomplete or "
                         "baselines; use run_matrix");
    }
    RunPlan plan(MatrixSpec{.workloads = {workload}, .profilers = {install.profiler}});
    std::vector<Result> cells;
    plan.for_each_cell([&](const PlannedCell& cell) {
        if (!cell.identity.is_control() && cell.identity.profiler.label == install.label) {
            cells.push_back(cell.identity);
        }
    });
    if (cells.size() != 1) {
        throw InputError(
            fmt::format("{} under {} {} is not one cell; {}", detail::workload_name(workload),
                        install.profiler.name, install.label,
                        cells.empty() ? "the install is gone, or covers none of the workload's APIs"
                                      : "give each setting one value, or use run_matrix"));
    }
    plan.filter({cells.front().id});
    const StoredRun stored = plan.run(out, std::move(options));
    if (!stored.results.empty() && !stored.results.back().is_control()) {
        return stored.results.back();
    }
    return detail::unjudged_result(cells.front(), {detail::Cause::interrupted});
}

} // namespace profcompat
