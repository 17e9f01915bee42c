#pragma once

#include <profcompat/profilers/discovery.hpp>

#include <profcompat/process/host.hpp>
#include <profcompat/process/scratch.hpp>
#include <profcompat/process/supervise.hpp>
#include <profcompat/profilers/launch.hpp>
#include <profcompat/profilers/packages.hpp>
#include <profcompat/profilers/vulkan_layers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace profcompat::detail {

inline std::string first_match(const Pattern& pattern, const std::string& text) {
    for (const std::string& line : split(text, '\n')) {
        if (const auto found = pattern.search(line); found && !found->empty()) {
            return *found;
        }
    }
    return "";
}

/// A tool may hang, crash, fork or flood when it is asked, so it is supervised like a cell.
inline std::string ask_for_text(Words command) {
    const auto program = locate_program(command.front());
    if (!program) {
        return "";
    }
    command.front() = program->string();
    const Scratch scratch;
    Supervision supervision = helper_supervision(command, Seconds(20));
    supervision.command.folder = scratch.path();
    for (const char* name : {temporary_variable, home_variable}) {
        variable_in(supervision.command.environment, name) = scratch.path().string();
    }
    supervision.limits.stall = Seconds(4);
    supervision.limits.memory = mebibytes(1024);
    return supervise(supervision).log;
}

/// A conda prefix lists the files of each package in conda-meta/NAME-VERSION-BUILD.json.
inline std::string version_from_conda(const fs::path& tool) {
    const fs::path prefix = tool.parent_path().parent_path();
    const std::string listed = '"' + tool.lexically_relative(prefix).generic_string() + '"';
    for (const fs::path& list : expand_glob(prefix / "conda-meta" / "*.json")) {
        if (contains(read_file(list).value_or(""), listed)) {
            return first_match(Pattern(R"(-(\d+(?:\.\d+)*)[^-]*-[^-]+$)"), list.stem().string());
        }
    }
    return "";
}

PROFCOMPAT_INLINE std::string version_from_package_manager(const fs::path& tool) {
    if (std::string version = version_from_conda(tool); !version.empty()) {
        return version;
    }
    const Pattern dotted(R"(^version (?:\d+:)?(\d+(?:\.\d+)*))");
    const std::string owner = first_match(Pattern(R"(^([a-z0-9][a-z0-9.+:-]*): /)"),
                                          ask_for_text({"dpkg-query", "--search", tool.string()}));
    return first_match(
        dotted, owner.empty()
                    ? ask_for_text({"rpm", "-qf", "--qf", "version %{VERSION}", tool.string()})
                    : ask_for_text({"dpkg-query", "-W", "-f=version ${Version}", owner}));
}

inline std::string version_of(const Adapter& adapter, const fs::path& tool) {
    if (adapter.version_command.empty()) {
        return version_from_package_manager(real_path(tool));
    }
    // A tool's own path can hold a version that is not the one that it runs.
    const std::string text =
        replace_all(ask_for_text(fill_all(adapter.version_command, tool_placeholders(tool))),
                    tool.string(), "");
    return first_match(adapter.version_pattern.empty() ? Pattern(R"((\d+(?:\.\d+)+))")
                                                       : adapter.version_pattern,
                       text);
}

PROFCOMPAT_INLINE bool launches(const fs::path& launcher, const fs::path& program) {
    const fs::path folder = real_path(launcher).parent_path();
    const fs::path above = real_path(program).parent_path().parent_path();
    return launcher.stem() == program.stem() &&
           (above == folder / "target" ||
            (is_batch_file(launcher) && !is_batch_file(program) && above == folder.parent_path()));
}

/// One of the two is enough: the launcher, which sets things up, unless it is a batch file, which
/// cannot be given every argument.
inline std::vector<fs::path> without_doubles(const std::vector<fs::path>& paths) {
    std::vector<fs::path> kept;
    std::copy_if(paths.begin(), paths.end(), std::back_inserter(kept), [&](const fs::path& path) {
        return std::none_of(paths.begin(), paths.end(), [&](const fs::path& other) {
            return is_batch_file(path) ? launches(path, other)
                                       : !is_batch_file(other) && launches(other, path);
        });
    });
    return kept;
}

inline std::vector<fs::path> usual_places(const Adapter& adapter) {
    constexpr const char* sudo_path =
        on_windows ? "" : ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin";
    std::vector<fs::path> paths =
        adapter.layer.empty() ? std::vector<fs::path>{} : layer_manifests();
    const auto add = [&](const std::vector<fs::path>& more) {
        paths.insert(paths.end(), more.begin(), more.end());
    };
    // Two of a tool's names in one folder are one install.
    std::set<fs::path> folders;
    for (const std::string& name : adapter.executables) {
        for (const fs::path& path : programs_named(name, variable("PATH") + sudo_path)) {
            if (folders.insert(real_path(path.parent_path())).second) {
                paths.push_back(path);
            }
        }
    }
    for (const std::string& glob : adapter.search) {
        add(expand_glob(glob));
    }
    std::erase_if(paths, is_foreign_program);
    return without_doubles(paths);
}

inline std::vector<fs::path> places_in_package(const Adapter& adapter, const fs::path& folder) {
    if (!adapter.layer.empty()) {
        return layer_manifests(folder);
    }
    Words globs = adapter.package_paths;
    for (const std::string& name : adapter.executables) {
        globs.push_back("bin/" + name);
    }
    for (const std::string& glob : globs) {
        for (const fs::path& found : expand_glob(folder / glob)) {
            if (!is_foreign_program(found)) {
                return {found};
            }
        }
    }
    return {};
}

/// Tells apart installs of one version by their content, which is the same on every machine.
inline void give_labels(std::vector<Install>& installs) {
    const auto sharing = [](const std::vector<Install>& all, const std::string& label) {
        return std::count_if(all.begin(), all.end(),
                             [&](const Install& other) { return other.label == label; });
    };
    for (Install& install : installs) {
        install.label = !install.label.empty()    ? install.label
                        : install.version.empty() ? "unknown"
                                                  : install.version;
    }
    const std::vector<Install> plain = installs;
    for (Install& install : installs) {
        if (sharing(plain, install.label) > 1) {
            install.label +=
                "+" +
                short_hash(read_file(install.path, mebibytes(1).count).value_or("")).substr(0, 4);
        }
    }
    for (std::size_t i = installs.size(); i-- > 0;) {
        if (const auto count = sharing(installs, installs[i].label); count > 1) {
            installs[i].label += fmt::format("-{}", count);
        }
    }
}

/// On Windows, a glob may leave out .exe.
inline std::vector<fs::path> programs_matching(fs::path glob) {
    const std::vector<fs::path> found = expand_glob(glob);
    return found.empty() && on_windows ? expand_glob(glob += ".exe") : found;
}

inline std::optional<Install> install_at(const fs::path& path, const Adapter& adapter) {
    if (!adapter.layer.empty()) {
        return read_layer_manifest(path, adapter.layer);
    }
    if (adapter.library && fs::is_regular_file(real_path(path))) {
        return Install{path.string(), "", "", real_path(path).filename().string()};
    }
    const auto program = program_at(path);
    return program ? std::optional(Install{program->string()}) : std::nullopt;
}

/// `unmatched` gets the paths at which there is nothing.
inline std::vector<Install> find_installs(const Adapter& adapter, const Whereabouts& where,
                                          std::vector<Whereabouts::Path>& unmatched) {
    std::vector<Install> installs;
    std::set<fs::path> seen;
    const auto add = [&](const std::vector<fs::path>& paths, const std::string& label) {
        bool any = false;
        for (const fs::path& path : paths) {
            auto install = install_at(path, adapter);
            any = any || install;
            // No label is lost: two may name one program, as when "latest" is a link.
            const bool is_new_label =
                label != where.label && std::ranges::count(installs, label, &Install::label) == 0;
            if (install && (seen.insert(real_path(install->path)).second || is_new_label)) {
                install->label = label;
                installs.push_back(*install);
            }
        }
        return any;
    };
    for (const Whereabouts::Path& path : where.paths) {
        const bool literal = path_exists(path.glob) || is_program(path.glob);
        if (!add(literal ? std::vector{path.glob} : programs_matching(path.glob),
                 path.label.empty() ? where.label : path.label)) {
            unmatched.push_back(path);
        }
    }
    for (const std::string& package : where.packages) {
        if (!is_fetched(package)) {
            installs.push_back({"", "", package_version(package), "",
                                package + " has not been fetched", fetch_remedy});
        } else if (!add(places_in_package(adapter, package_folder(package)), where.label)) {
            installs.push_back({"", "", package_version(package), "",
                                fmt::format("{} does not hold {}", package, adapter.name),
                                "check the package's name, or set package_paths"});
        }
    }
    if (where.usual_places_too || (where.paths.empty() && where.packages.empty())) {
        add(usual_places(adapter), where.label);
    }
    return installs;
}

PROFCOMPAT_INLINE std::vector<Install> discover(const Adapter& adapter, const Whereabouts& where) {
    if (!adapter.systems.empty() && !has_word(adapter.systems, system_name)) {
        const std::string other = on_windows ? "Linux" : "Windows";
        return {{"", "", where.label, "",
                 fmt::format("the adapter for {} works only on {}", adapter.name, other),
                 "run this cell on " + other}};
    }
    // A tool that is only a set of variables has nothing to find.
    if (adapter.installs_are_programs() && adapter.executables.empty() && where.paths.empty() &&
        where.packages.empty()) {
        return {{"", "", where.label}};
    }
    std::vector<Whereabouts::Path> unmatched;
    std::vector<Install> installs = find_installs(adapter, where, unmatched);
    constexpr std::size_t at_once = 4;
    for (std::size_t first = 0; adapter.layer.empty() && first < installs.size();
         first += at_once) {
        std::vector<std::future<void>> asked;
        for (std::size_t i = first; i < std::min(first + at_once, installs.size()); ++i) {
            asked.push_back(std::async(std::launch::async, [&adapter, &install = installs[i]] {
                install.version = install.path.empty() ? "" : version_of(adapter, install.path);
            }));
        }
        for (auto& answer : asked) {
            answer.get();
        }
    }
    const auto order_by = [](const Install& install) {
        return install.path.empty() ? install.label : install.version;
    };
    std::sort(installs.begin(), installs.end(), [&](const Install& a, const Install& b) {
        const int order = compare_versions(order_by(a), order_by(b));
        return order != 0 ? order < 0 : a.path < b.path;
    });
    const bool any = !installs.empty();
    std::erase_if(installs, [&](const Install& install) {
        return !install.path.empty() && !where.versions.contains(install.version);
    });
    if (where.newest_only && installs.size() > 1) {
        installs.erase(installs.begin(), installs.end() - 1);
    }
    give_labels(installs);
    const std::string name = adapter.layer.empty() ? adapter.name : adapter.layer;
    if (installs.empty()) {
        Words paths;
        for (const Whereabouts::Path& path : unmatched) {
            paths.push_back(path.glob.string());
        }
        return {{"", "", where.label, "",
                 any ? fmt::format("no install of {} has a version {}", name, where.versions.text())
                 : where.paths.empty() ? name + " is not installed"
                                       : fmt::format("{} is at none of the given paths ({})", name,
                                                     join(paths, ", ")),
                 adapter.install_hint.empty() ? "install it, or say where it is with paths"
                                              : adapter.install_hint}};
    }
    // Otherwise a gate would pass the other installs, and never say that one was left out.
    for (std::size_t i = 0; i < unmatched.size() && !where.newest_only; ++i) {
        const Whereabouts::Path& path = unmatched[i];
        const bool taken = std::any_of(installs.begin(), installs.end(), [&](const Install& other) {
            return other.label == path.label;
        });
        installs.insert(
            installs.begin() + static_cast<std::ptrdiff_t>(i),
            {"", "", path.label.empty() || taken ? fmt::format("missing-{}", i + 1) : path.label,
             "", fmt::format("there is no {} at {}", name, path.glob.string()),
             "correct the path, or remove it"});
    }
    return installs;
}

} // namespace profcompat::detail
