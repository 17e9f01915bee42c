#pragma once

#include <profcompat/matrix/spec_reader.hpp>

#include <profcompat/matrix/reader.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace profcompat::detail {

PROFCOMPAT_INLINE std::map<fs::path, std::string> inputs_to_write(const MatrixSpec& spec) {
    std::map<fs::path, std::string> inputs;
    const auto add = [&](const Workload& workload) {
        if (workload.input_text.empty()) {
            return;
        }
        const fs::path file = whole_path(workload.input);
        if (inputs.emplace(file, workload.input_text).first->second != workload.input_text) {
            throw InputError(fmt::format("two workloads have other input_text for {}; give each an "
                                         "input of its own",
                                         file.string()));
        }
    };
    std::ranges::for_each(spec.workloads, add);
    std::ranges::for_each(spec.suites, add, &SuiteSpec::each_test);
    return inputs;
}

/// In a matrix file such a tool makes no cell, but whoever names one in code means it to run.
inline void refuse_missing_modes(const Matrix& matrix) {
    for (const ProfilerEntry& entry : matrix.profilers) {
        Words offered{launch_mode};
        for (const auto& mode : entry.adapter.modes) {
            offered.push_back(mode.first);
        }
        if (std::find_first_of(offered.begin(), offered.end(), entry.modes.begin(),
                               entry.modes.end()) == offered.end()) {
            throw InputError(fmt::format("--mode: {} has no mode {}; choose {}", entry.adapter.name,
                                         join(entry.modes, " or "), join(offered, " or ")));
        }
    }
}

/// The place in a text with no name is ":LINE:".
[[noreturn]] inline void throw_without_line(const std::string& message) {
    throw InputError(message.starts_with(':') ? message.substr(message.find(' ') + 1) : message);
}

PROFCOMPAT_INLINE Plan plan_spec(const MatrixSpec& spec) {
    try {
        TomlTable root = TomlTable::parse(to_toml(spec), "", fs::current_path());
        for (const auto& input : inputs_to_write(spec)) {
            root.promise(input.first);
        }
        Matrix matrix = read_matrix(root, "matrix.toml");
        refuse_missing_modes(matrix);
        return make_plan(std::move(matrix));
    } catch (const InputError& error) {
        throw_without_line(error.what());
    }
}

PROFCOMPAT_INLINE ProfilerEntry read_profiler_spec(const Profiler& profiler) {
    try {
        const std::string text = to_toml({.profilers = {profiler}});
        return read_profilers(TomlTable::parse(text, "", fs::current_path()), "").front();
    } catch (const InputError& error) {
        throw_without_line(error.what());
    }
}

} // namespace profcompat::detail
