// A matrix described in code. Each field is the key of that name in docs/matrix.md, unless it says
// otherwise, and what is empty has the default. Paths are relative to the current folder.
#pragma once

#include <profcompat/core/limits.hpp>

#include <filesystem>
#include <map>
#include <vector>

namespace profcompat {

/// A [[workload]] table.
struct Workload {
    std::string name; ///< From the catalog, unless there is a command.
    std::vector<std::string> command;
    std::map<std::string, std::string> params;
    std::map<std::string, std::string> env;
    std::string toml; ///< Any other keys, such as `display = false`.

    LimitSpec limits;
    std::optional<Seconds> run_for;
    std::map<std::string, std::uint64_t> expect;
    std::vector<std::string> apis;
    std::optional<int> capture_frame; ///< This or the next is `capture_at`.
    std::optional<Seconds> capture_time;

    std::filesystem::path cwd;
    bool keep_home = false;
    /// Variables of this process for `env`. The saved matrix has only their names.
    std::vector<std::string> secret_env;
    std::filesystem::path input; ///< `stdin`.
    /// If it is not empty, `input` need not exist: a run first writes this there.
    std::string input_text;
    std::optional<int> exit_status;
    bool terminal = false;
    std::vector<std::string> ignored_output; ///< `output`.
    std::vector<std::string> launcher;
    std::vector<std::string> before;
    std::vector<std::string> after;
    std::vector<std::string> client;
};

/// A [[suite]] table of docs/suites.md.
struct SuiteSpec {
    std::string name;
    std::string kind;
    std::filesystem::path path;
    std::vector<std::string> arguments;
    std::vector<std::string> filter;
    std::optional<int> sample;
    bool one_of_each_program = false; ///< In place of `sample`.
    std::optional<std::int64_t> seed;
    std::map<std::string, std::string> settings;
    Workload each_test; ///< The keys that it shares with a workload, and its `toml`.
};

/// The keys of docs/adapters.md. For a built-in, each replaces its own.
struct AdapterSpec {
    /// A [[profiler.count]] table.
    struct Count {
        std::string event;
        std::string pattern;
    };

    std::vector<std::string> command;
    std::map<std::string, std::string> env;
    std::vector<std::string> covers;
    std::string version_pattern;
    std::optional<bool> same_exit_status; ///< `exit_status` is "same", and not "hidden".
    std::string report;
    std::vector<std::string> reopen;
    std::vector<Count> counts;
    std::vector<std::string> error_patterns; ///< Each a diagnostic that means an error.
    std::string loaded_library;
    std::string layer;
};

/// A [[profiler]] table.
struct Profiler {
    std::string name;
    std::vector<std::string> paths;
    std::vector<std::string> packages;
    std::string versions;
    std::map<std::string, std::string> options;
    std::string toml; ///< Any other keys, such as `cross_reopen = true`.

    AdapterSpec adapter;
    LimitSpec limits;
    std::map<std::string, std::vector<std::string>> option_axes; ///< Options with several values.
    std::vector<std::string> modes;
    std::optional<int> captures;
    std::optional<Seconds> capture_for;
};

struct MatrixSpec {
    LimitSpec limits;
    std::vector<Workload> workloads;
    std::vector<SuiteSpec> suites;
    std::vector<Profiler> profilers;
    std::string toml; ///< Any other keys and tables, such as [axis.NAME].
};

/// The matrix file that it stands for. Its paths are absolute, but for those in a `toml` field.
/// Throws InputError.
std::string to_toml(const MatrixSpec& matrix);

namespace detail {

/// From the current folder. An empty path stays empty.
std::string whole_path(const std::filesystem::path& path);

/// Its own, or its program's. Throws InputError if it has neither.
std::string workload_name(const Workload& workload);

} // namespace detail

} // namespace profcompat

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/matrix/impl/spec_inl.hpp>
#endif
