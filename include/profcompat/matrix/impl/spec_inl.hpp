#pragma once

#include <profcompat/matrix/spec.hpp>

#include <profcompat/core/toml_table.hpp>
#include <profcompat/core/toml_writer.hpp>

#include <fmt/format.h>

namespace profcompat {

namespace detail {

/// With all its digits, unlike `to_string`.
inline std::string exact_text(std::optional<Seconds> time) {
    return time ? fmt::format("{}s", time->count()) : "";
}

inline std::string exact_text(std::optional<Bytes> size) {
    const std::uint64_t mebibyte = mebibytes(1).count;
    return !size                         ? ""
           : size->count % mebibyte == 0 ? fmt::format("{}MiB", size->count / mebibyte)
                                         : fmt::format("{}B", size->count);
}

PROFCOMPAT_INLINE std::string whole_path(const fs::path& path) {
    return path.empty() ? "" : resolve_path(path.string(), fs::current_path()).string();
}

inline std::string command_line(const char* key, Words command) {
    if (!command.empty() && names_a_path(command.front())) {
        command.front() = whole_path(command.front());
    }
    return toml_line(key, command);
}

inline std::string limits_line(const LimitSpec& limits) {
    std::map<std::string, Words> keys;
    for (const auto& [key, text] : std::initializer_list<std::pair<const char*, std::string>>{
             {"timeout", exact_text(limits.timeout)},
             {"stall", exact_text(limits.stall)},
             {"grace", exact_text(limits.grace)},
             {"memory", exact_text(limits.memory)},
             {"memory_overhead", exact_text(limits.memory_overhead)},
             {"memory_reserve", exact_text(limits.memory_reserve)},
             {"disk", exact_text(limits.disk)},
             {"recovery", exact_text(limits.recovery)},
             {"blame_budget",
              limits.budget_launches ? std::to_string(*limits.budget_launches) : ""},
             {"blame_budget", exact_text(limits.budget_time)},
             {"slowdown", limits.slowdown ? fmt::format("{}", *limits.slowdown) : ""}}) {
        if (!text.empty()) {
            keys[key].push_back(text);
        }
    }
    return toml_line("limits", keys);
}

inline std::string environment_line(const Workload& workload) {
    Dictionary variables = workload.env;
    for (const std::string& name : workload.secret_env) {
        if (workload.env.contains(name) || !find_variable(name)) {
            throw InputError(fmt::format(
                "secret_env: set the variable {} in this process, and leave it out of env", name));
        }
        variables[name] = fmt::format("${{{}}}", name);
    }
    std::string line = toml_line("env", variables);
    for (const std::string& name : workload.secret_env) { // These alone are to be expanded.
        line =
            replace_all(line, fmt::format("\"$${{{}}}\"", name), fmt::format("\"${{{}}}\"", name));
    }
    return line;
}

/// A single plain word could be read as one of the key's own, such as "ignore".
inline std::string output_line(Words patterns) {
    if (patterns.size() == 1 &&
        has_word({"compare", "ignore", "true", "false"}, lower(trim(patterns.front())))) {
        patterns.front() = fmt::format("(?:{})", patterns.front());
    }
    return toml_line("output", patterns);
}

/// The keys that a workload and a suite share.
inline std::string workload_settings(const Workload& workload) {
    if (workload.capture_frame && workload.capture_time) {
        throw InputError("a workload has capture_frame and capture_time; keep one");
    }
    if (workload.input.empty() && !workload.input_text.empty()) {
        throw InputError("input_text needs a file to be saved in; name one with input");
    }
    Dictionary expect;
    for (const auto& [event, count] : workload.expect) {
        expect[event] = std::to_string(count);
    }
    return join({toml_line("params", workload.params), toml_line("cwd", whole_path(workload.cwd)),
                 workload.keep_home ? toml_line("home", "keep") : "",
                 toml_line("run_for", exact_text(workload.run_for)),
                 toml_line("capture_at", workload.capture_frame),
                 toml_line("capture_at", exact_text(workload.capture_time)),
                 toml_line("apis", workload.apis), command_line("launcher", workload.launcher),
                 command_line("before", workload.before), command_line("client", workload.client),
                 command_line("after", workload.after),
                 toml_line("stdin", whole_path(workload.input)),
                 toml_line("exit_status", workload.exit_status),
                 workload.terminal ? toml_flag_line("terminal", true) : "",
                 output_line(workload.ignored_output), environment_line(workload),
                 toml_line("expect", expect), limits_line(workload.limits), workload.toml},
                "");
}

PROFCOMPAT_INLINE std::string workload_name(const Workload& workload) {
    if (workload.name.empty() && workload.command.empty()) {
        throw InputError("a workload is empty; give it a command, or a name from the catalog");
    }
    return workload.name.empty() ? program_name(workload.command.front()) : workload.name;
}

inline std::string workload_table(const Workload& workload) {
    return join({"\n[[workload]]\n", toml_line("name", workload_name(workload)),
                 command_line("command", workload.command), workload_settings(workload)},
                "");
}

inline std::string suite_table(const SuiteSpec& suite) {
    if (!suite.each_test.name.empty() || !suite.each_test.command.empty()) {
        throw InputError("a suite names its tests itself; leave out each_test's name and command");
    }
    if (suite.sample && suite.one_of_each_program) {
        throw InputError("a suite has sample and one_of_each_program; keep one");
    }
    return join({"\n[[suite]]\n", toml_line("name", suite.name), toml_line("kind", suite.kind),
                 toml_line("path", whole_path(suite.path)), toml_line("sample", suite.sample),
                 suite.one_of_each_program ? toml_line("sample", "programs") : "",
                 toml_line("seed", suite.seed), toml_line("filter", suite.filter),
                 toml_line("arguments", suite.arguments), toml_line("settings", suite.settings),
                 workload_settings(suite.each_test)},
                "");
}

inline std::string adapter_keys(const AdapterSpec& adapter) {
    const std::optional<bool> same = adapter.same_exit_status;
    return join({toml_line("layer", adapter.layer), toml_line("command", adapter.command),
                 toml_line("env", adapter.env), toml_line("covers", adapter.covers),
                 toml_line("version_pattern", adapter.version_pattern),
                 same ? toml_line("exit_status", *same ? "same" : "hidden") : "",
                 toml_line("report", adapter.report), toml_line("reopen", adapter.reopen),
                 toml_line("loaded_library", adapter.loaded_library)},
                "");
}

inline std::string adapter_tables(const AdapterSpec& adapter) {
    std::string text;
    for (const AdapterSpec::Count& count : adapter.counts) {
        text += fmt::format("\n[[profiler.count]]\n{}{}", toml_line("event", count.event),
                            toml_line("pattern", count.pattern));
    }
    for (const std::string& pattern : adapter.error_patterns) {
        text += fmt::format("\n[[profiler.diagnostic]]\n{}{}", toml_line("pattern", pattern),
                            toml_line("means", "error"));
    }
    return text;
}

inline std::string profiler_table(const Profiler& profiler) {
    if (profiler.name.empty()) {
        throw InputError("a profiler has no name; give it a built-in's, or one for your adapter");
    }
    Words paths;
    for (const std::string& path : profiler.paths) {
        paths.push_back(whole_path(path));
    }
    std::map<std::string, Words> options = profiler.option_axes;
    for (const auto& [name, value] : profiler.options) {
        options[name].push_back(value);
    }
    return join({"\n[[profiler]]\n", toml_line("name", profiler.name), toml_line("paths", paths),
                 toml_line("packages", profiler.packages), toml_line("versions", profiler.versions),
                 adapter_keys(profiler.adapter), toml_line("options", options),
                 toml_line("mode", profiler.modes), toml_line("captures", profiler.captures),
                 toml_line("capture_for", exact_text(profiler.capture_for)),
                 limits_line(profiler.limits), profiler.toml, adapter_tables(profiler.adapter)},
                "");
}

/// A header such as [limits] in a `toml` field begins a table of the whole matrix. That does no
/// harm where there is only one cell.
inline void check_own_toml(const MatrixSpec& matrix, const std::string& table,
                           const std::string& name, const std::string& toml) {
    const std::string origin = fmt::format("the toml of the {} {}", table, name);
    TomlTable::parse(toml, origin, "");
    if (matrix.workloads.size() + matrix.suites.size() <= 1 && matrix.profilers.size() <= 1) {
        return;
    }
    for (const std::string& key :
         TomlTable::parse(fmt::format("[[{}]]\n{}", table, toml), origin, "").keys()) {
        if (key != table) {
            throw InputError(fmt::format(
                "{0}: [{1}] would be for the whole matrix; write [{2}.{1}]", origin, key, table));
        }
    }
}

} // namespace detail

PROFCOMPAT_INLINE std::string to_toml(const MatrixSpec& matrix) {
    using namespace detail;
    TomlTable::parse(matrix.toml, "the toml of the matrix", "");
    std::string text = fmt::format("format = 1\n{}{}", limits_line(matrix.limits), matrix.toml);
    for (const Workload& workload : matrix.workloads) {
        text += workload_table(workload);
        check_own_toml(matrix, "workload", workload_name(workload), workload.toml);
    }
    for (const SuiteSpec& suite : matrix.suites) {
        text += suite_table(suite);
        check_own_toml(matrix, "suite", suite.name.empty() ? suite.kind : suite.name,
                       suite.each_test.toml);
    }
    for (const Profiler& profiler : matrix.profilers) {
        text += profiler_table(profiler);
        check_own_toml(matrix, "profiler", profiler.name, profiler.toml);
    }
    return text;
}

} // namespace profcompat
