#pragma once

#include <profcompat/investigate/script_words.hpp>

#include <profcompat/matrix/catalog.hpp>

#include <algorithm>

namespace profcompat::detail {

PROFCOMPAT_INLINE std::string ScriptWords::word(const std::string& text) const {
    const Words parts = split_at_marks(contains(text, "/") ? mask_.text(text) : mask_.values(text));
    std::string quoted;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        quoted += i % 2 == 1                             ? "\"${" + parts[i] + "}\""
                  : parts[i].empty() && parts.size() > 1 ? ""
                                                         : shell_line({parts[i]});
    }
    return quoted;
}

/// A program in /usr/bin does not move with a tool that was there too.
PROFCOMPAT_INLINE bool ScriptWords::is_users_word(const std::string& text) const {
    const WorkloadEntry& workload = setup_.workload;
    return std::ranges::any_of(std::array{&workload.command, &workload.launcher, &workload.before,
                                          &workload.client, &workload.after},
                               [&](const Words* words) { return has_word(*words, text); });
}

PROFCOMPAT_INLINE std::string ScriptWords::portable(std::string text) const {
    if (const std::string& tool = setup_.install.path; !tool.empty()) {
        const std::string folder = real_path(tool).parent_path().string();
        text = text == tool     ? "<$TOOL>"
               : text == folder ? "<$TOOL_DIR>"
               : text.starts_with(folder + "/") && text != setup_.writer.value_or(Install{}).path &&
                       !is_users_word(text)
                   ? "<$TOOL_DIR>" + text.substr(folder.size())
                   : text;
    }
    return replace_all(text, libexec_folder().string(), "<$HELPERS>");
}

PROFCOMPAT_INLINE std::string ScriptWords::line(const Dictionary& variables,
                                                const Words& command) const {
    Words words;
    for (const auto& [name, value] : variables) {
        if (!has_word(withheld_, name)) {
            words.push_back(shell_line({name + "="}) + word(portable(value)));
        }
    }
    if (!words.empty()) {
        words.insert(words.begin(), "env");
    }
    for (const std::string& each : command) {
        words.push_back(word(portable(each)));
    }
    return join(words, " ");
}

} // namespace profcompat::detail
