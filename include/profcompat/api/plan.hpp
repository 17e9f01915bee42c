// A matrix expanded into cells, to list or to run.
#pragma once

#include <profcompat/matrix/spec.hpp>
#include <profcompat/run/options.hpp>
#include <profcompat/store/stored_run.hpp>

namespace profcompat {

struct PlannedCell {
    Result identity;     ///< Only the fields that say which cell it is.
    std::string missing; ///< Why its profiler is not here, if it is not. It will then skip.

    /// As `list --json` gives it.
    std::string json() const;
};

/// Making one asks each install for its version, and each suite for its tests. Every member throws
/// InputError for bad input.
class RunPlan {
public:
    /// A file, or the bare name of a matrix that comes with profcompat.
    explicit RunPlan(const std::filesystem::path& matrix);
    /// Its run saves it as matrix.toml in the results folder.
    explicit RunPlan(const MatrixSpec& matrix);

    /// Keeps the cells that a glob matches by name, id, workload, suite or profiler, and their
    /// controls. No globs keep all.
    void filter(const std::vector<std::string>& globs);
    /// Keeps part "K/N". To run a shard, prefer `RunOptions::shard`: the policy is then checked
    /// against the whole matrix.
    void keep_shard(const std::string& shard);

    /// With the controls.
    std::size_t size() const;
    /// Each control, then its cells.
    void for_each_cell(const std::function<void(const PlannedCell&)>& visit) const;

    /// Runs it into a results folder, reports included. With no `out`, that is a new one under
    /// profcompat-results/, or the newest one there to resume. Also throws HarnessError.
    StoredRun run(std::filesystem::path out = {}, RunOptions options = {}) const;

private:
    detail::Plan plan_;
    std::filesystem::path file_; ///< Empty for a matrix that was described in code.
    std::map<std::filesystem::path, std::string> inputs_;
};

/// Throws InputError for options that contradict each other, or cannot work here. A run does too.
void check_run_options(const RunOptions& options);

/// Makes a folder under profcompat-results/ that no run has taken. Throws InputError.
std::filesystem::path new_results_folder();

namespace detail {

/// `RunOptions::program`, or its default, by a name that holds in any folder.
std::string program_to_call(const std::string& program);

/// `command` behind `env`, if there are variables to set.
Words with_variables(const Dictionary& variables, const Words& command);

/// The command that runs `matrix` with the same known issues, from any folder.
Words rerun_command(const RunOptions& options, const fs::path& matrix);

} // namespace detail

} // namespace profcompat

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/api/impl/plan_inl.hpp>
#endif
