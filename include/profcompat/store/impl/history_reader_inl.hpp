#pragma once

#include <profcompat/store/history_reader.hpp>

#include <profcompat/judge/summary.hpp>
#include <profcompat/store/history_faults.hpp>
#include <profcompat/store/platforms.hpp>
#include <profcompat/store/results_file.hpp>
#include <profcompat/store/run_json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace profcompat::detail {

/// The records of a folder's runs: its own, or those that it was merged from.
inline Json runs_in(const Json& record) {
    return member(record, "runs").is_array() ? record.at("runs") : Json::array({record});
}

/// The same for a run, a copy of it, and a folder that it was merged or judged again into.
inline std::string identity_of_run(const Json& run) {
    std::string text;
    for (const char* key : {"id", "started", "labels", "machine", "installs", "matrix", "shard"}) {
        text +=
            nlohmann::json(member(run, key)).dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    return short_hash(text);
}

class HistoryReader {
public:
    explicit HistoryReader(std::string by) : by_(std::move(by)) {}

    /// Reads only run.json.
    void announce(const fs::path& folder) {
        or_leave_out(folder, [&] {
            const Json record = read_run_json(folder);
            const auto rejudged = field<Words>(record, "rejudged");
            for (const Json& run : runs_in(record)) {
                ++copies_[identity_of_run(run)];
            }
            folders_.emplace(rejudged.empty() ? "" : rejudged.back(), folder);
        });
    }

    History read(const std::atomic<bool>* cancel) {
        for (const auto& folder : folders_) {
            if (cancel != nullptr && *cancel) {
                throw HarnessError("interrupted");
            }
            or_leave_out(folder.second, [&] { add_folder(folder.second); });
        }
        if (history_.runs.empty()) {
            throw InputError(history_.left_out.front().second);
        }
        if (!settings_.empty() && !settings_.contains(by_)) {
            throw InputError(fmt::format("--by: no run has a label or an axis \"{}\"; {}", by_,
                                         suggest(by_, {settings_.begin(), settings_.end()})));
        }
        put_in_order();
        return std::move(history_);
    }

private:
    template <class Action>
    void or_leave_out(const fs::path& folder, const Action& action) {
        try {
            action();
        } catch (const InputError& error) {
            history_.left_out.emplace_back(folder.string(), error.what());
        } catch (const Json::exception& error) {
            history_.left_out.emplace_back(
                folder.string(),
                fmt::format("{} is damaged ({})", (folder / "run.json").string(), error.what()));
        }
    }

    /// A run that was stopped has fewer results than it planned too, but only whole lines.
    void check_whole(const fs::path& folder, std::size_t results, std::size_t planned) {
        if (results >= planned) {
            return;
        }
        std::ifstream file(folder / results_name, std::ios::binary);
        file.seekg(-1, std::ios::end);
        if (results == 0 || (file.get() != '\n' && !path_exists(folder / journal_name))) {
            throw InputError(fmt::format("{} is {}", (folder / results_name).string(),
                                         results == 0 ? "empty" : "cut short"));
        }
        history_.warnings.push_back(fmt::format("{} has only {} of its {}", folder.string(),
                                                results, counted(planned, "cell")));
    }

    struct Run {
        std::string identity;
        std::string started;
        std::string id;
        Json machine;
    };

    /// All that can be wrong with a folder shows before any of it is added.
    void add_folder(const fs::path& folder) {
        const Json record = read_run_json(folder);
        std::vector<Result> results = read_results(folder);
        const auto label_axes = field<Words>(record, "label_axes");
        std::vector<Run> runs;
        for (const Json& run : runs_in(record)) {
            runs.push_back({identity_of_run(run), run.at("started").get<std::string>(),
                            field<std::string>(run, "id"), member(run, "machine")});
        }
        PlatformFinder finder(results);
        std::vector<History::Platform> platforms;
        for (const Result& result : results) {
            if (run_of(result) >= runs.size()) {
                throw InputError(fmt::format("{}: {} is of no run that run.json lists",
                                             folder.string(), result.name));
            }
            platforms.push_back(finder.platform_of(result, runs[run_of(result)].machine));
        }
        check_whole(folder, results.size(), field<std::size_t>(record, "cells"));

        note_user_names(json_text(record));
        std::vector<Number> numbers;
        for (const Run& run : runs) {
            numbers.push_back(runs_.of(run.identity, history_.runs, run.started));
            run_ids_.resize(history_.runs.size(), run.id);
        }
        for (std::size_t i = 0; i < results.size(); ++i) {
            Result& result = results[i];
            std::erase_if(result.axes,
                          [&](const auto& axis) { return has_word(label_axes, axis.first); });
            if (!result.is_control() && is_new(runs[run_of(result)].identity, result)) {
                add_result(result, numbers[run_of(result)], platforms[i]);
            }
        }
    }

    static std::size_t run_of(const Result& result) {
        return static_cast<std::size_t>(result.origin ? result.origin->run : 0);
    }

    /// A copy that was made before the run was resumed lacks results that the other has.
    bool is_new(const std::string& run, const Result& result) {
        return copies_[run] == 1 ||
               seen_
                   .insert(fmt::format("{} {} {} {}", run, result.key, result.profiler.label,
                                       result.outcome == Outcome::incomplete))
                   .second;
    }

    void note_user_names(std::string_view text) {
        static const Pattern home(R"(^[/\\]+(?:home|Users)[/\\]+([^/\\"'\s]+))");
        for (const char* word : {"home", "Users"}) {
            for (std::size_t at = text.find(word, 1); at != std::string_view::npos;
                 at = text.find(word, at + 1)) {
                if (const auto name = home.search(text.substr(at - 1, 100))) {
                    history_.user_names.insert(*name);
                }
            }
        }
    }

    Number cell_of(const Result& result) {
        const auto [number, added] = cells_.of(result.key);
        if (added) {
            Dictionary params;
            for (const auto& [name, value] : result.workload.params) {
                params[name] = value.text;
            }
            history_.cells.push_back({tool_of(result), result.workload.name, params,
                                      result.profiler.options, result.axes});
            note_user_names(join(result.command, " ") + " " + result.rerun);
        }
        for (const std::string& api : catalog_.apis_of(result)) {
            history_.cells[number].apis.insert(api);
        }
        return number;
    }

    Number column_of(const Result& result, const History::Platform& platform) {
        std::string name = by_ == "driver" ? platform.driver : platform.gpu;
        if (by_ != "driver" && by_ != "gpu") {
            name = value_of(result.labels.contains(by_) ? result.labels : result.axes, by_);
            settings_.insert({"driver", "gpu"});
            for (const Dictionary* settings : {&result.labels, &result.axes}) {
                for (const auto& setting : *settings) {
                    settings_.insert(setting.first);
                }
            }
        }
        return columns_.of(name, history_.columns, name);
    }

    static History::Entry::State state_of(const Result& result) {
        using State = History::Entry::State;
        if (result.outcome == Outcome::pass) {
            return result.is_unchecked() ? State::unchecked : State::passed;
        }
        return !is_failure(result.outcome) ? State::skipped
               : result.is_unconfirmed()   ? State::unconfirmed
                                           : State::failed;
    }

    static void add_measures(History::Entry& entry, const Result& result) {
        std::vector<Seconds> times;
        std::vector<Bytes> peaks;
        for (const AttemptResult& attempt : result.attempt_results) {
            if (attempt.outcome == Outcome::pass) {
                times.push_back(attempt.wall);
                peaks.push_back(attempt.peak_memory.value_or(Bytes{}));
            }
        }
        std::ranges::sort(times);
        std::ranges::sort(peaks);
        entry.passes =
            result.outcome == Outcome::pass ? entry.attempts : static_cast<int>(times.size());
        if (!times.empty()) {
            entry.seconds =
                result.run_for ? 0 : static_cast<float>(times[times.size() / 2].count());
            entry.memory = peaks[peaks.size() / 2];
        }
        entry.slowdown =
            result.outcome == Outcome::pass ? static_cast<float>(result.slowdown.value_or(0)) : 0;
    }

    void add_result(const Result& result, Number run, const History::Platform& platform) {
        const History::Install install{tool_of(result), result.profiler.version,
                                       result.profiler.label};
        History::Entry entry{run,
                             cell_of(result),
                             installs_.of({install.tool, install.version, install.label},
                                          history_.installs, install),
                             platforms_.of(platform, history_.platforms, platform),
                             column_of(result, platform),
                             state_of(result)};
        if (entry.state != History::Entry::State::skipped) {
            entry.attempts = std::max(result.attempts, 1);
            entry.not_reproduced = result.not_reproduced;
            add_measures(entry, result);
        }
        for (const KnownIssueNote& issue : result.known_issues) {
            if (result.outcome == Outcome::pass && issue.intermittent) {
                KnownIssueNote awaited = issue; // Older results do not say how many passes it asks.
                awaited.fixed_after =
                    issue.fixed_after > 1 ? issue.fixed_after : default_fixed_after;
                entry.awaited = issues_.of({issue.source, issue.note, awaited.fixed_after},
                                           history_.issues, awaited);
            }
        }
        if (entry.state == History::Entry::State::failed) {
            faults_.add(result, entry);
        }
        history_.entries.push_back(entry);
    }

    /// Installs of one version, or of none, are in the order in which they were first run.
    void put_in_order() {
        const std::vector<Number> runs = sort_numbered(history_.runs, [&](Number a, Number b) {
            return std::tie(history_.runs[a], run_ids_[a]) <
                   std::tie(history_.runs[b], run_ids_[b]);
        });
        std::vector<Number> first_run(history_.installs.size(), UINT32_MAX);
        for (History::Entry& entry : history_.entries) {
            entry.run = runs[entry.run];
            first_run[entry.install] = std::min(first_run[entry.install], entry.run);
        }
        const auto installs = sort_numbered(history_.installs, [&](Number a, Number b) {
            const History::Install& one = history_.installs[a];
            const History::Install& other = history_.installs[b];
            const int order = compare_versions(one.version.empty() ? one.label : one.version,
                                               other.version.empty() ? other.label : other.version);
            return std::tuple(one.tool, !one.label.empty(), order, first_run[a]) <
                   std::tuple(other.tool, !other.label.empty(), 0, first_run[b]);
        });
        for (History::Entry& entry : history_.entries) {
            entry.install = installs[entry.install];
        }
    }

    std::string by_;
    History history_;
    /// By when they were last judged again: of two copies of a run, the later judgement counts.
    std::multimap<std::string, fs::path, std::greater<>> folders_;
    std::map<std::string, int> copies_; ///< Of each run.
    std::set<std::string> seen_;        ///< The results of runs that have several.
    std::set<std::string> settings_;    ///< What `by` could be, if it is not a built-in name.
    Words run_ids_;

    Numbering<std::string> runs_;
    Numbering<std::string> cells_;
    Numbering<std::string> columns_;
    Numbering<std::array<std::string, 3>> installs_;
    Numbering<History::Platform> platforms_;
    Numbering<std::tuple<std::string, std::string, int>> issues_;
    CatalogFacts catalog_;
    FaultCollector faults_{history_, catalog_};
};

inline std::vector<fs::path> results_folders_in(const fs::path& folder) {
    const auto has_run = [](const fs::path& path) {
        return path_exists(path / "run.json") || path_exists(path / results_name);
    };
    std::vector<fs::path> found;
    std::error_code no_folder;
    for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
        found.insert(found.end(), has_run(entry) ? 1 : 0, entry.path());
    }
    std::ranges::sort(found);
    return found.empty() || has_run(folder) ? std::vector{folder} : found;
}

PROFCOMPAT_INLINE History read_history(const std::vector<fs::path>& folders, const std::string& by,
                                       const std::atomic<bool>* cancel) {
    if (folders.empty()) {
        throw InputError("there is no run to read; give the folders that runs wrote");
    }
    HistoryReader reader(by);
    for (const fs::path& given : folders) {
        for (const fs::path& folder : results_folders_in(given)) {
            reader.announce(folder);
        }
    }
    return reader.read(cancel);
}

} // namespace profcompat::detail
