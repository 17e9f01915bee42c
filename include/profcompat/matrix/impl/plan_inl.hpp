#pragma once

#include <profcompat/matrix/plan.hpp>

#include <profcompat/matrix/combinations.hpp>
#include <profcompat/matrix/plan_size.hpp>
#include <profcompat/matrix/reader.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <unordered_map>

namespace profcompat::detail {

PROFCOMPAT_INLINE std::size_t Plan::size() const {
    std::size_t count = 0;
    for (const Group& group : groups) {
        count += group.cells.size() + (group.control ? 1 : 0);
    }
    return count;
}

PROFCOMPAT_INLINE std::string Plan::digest() const {
    std::uint64_t sum = 0;
    for_each_cell([&](const Cell& cell) { sum += std::stoull(cell.id, nullptr, 16); });
    return short_hash(std::to_string(sum));
}

inline bool tool_covers(const Adapter& adapter, const Subject& subject) {
    if (const std::string saved = subject.saved_report().filename().string(); !saved.empty()) {
        return std::any_of(adapter.report_globs.begin(), adapter.report_globs.end(),
                           [&](const std::string& glob) {
                               return glob_match("*" + fs::path(glob).extension().string(), saved);
                           });
    }
    return !subject.workload->catalog || adapter.covers.empty() ||
           std::any_of(adapter.covers.begin(), adapter.covers.end(),
                       [&](const std::string& api) { return has_word(subject.traits.apis, api); });
}

class Planner {
public:
    explicit Planner(Matrix matrix) : plan_{std::make_shared<const Matrix>(std::move(matrix))} {}

    Plan expand() {
        check_size();
        discover_all();
        check_size();
        for (const WorkloadEntry& workload : matrix().workloads) {
            make_subjects(workload);
            for (const ProfilerEntry& profiler : matrix().profilers) {
                expand_under(workload, profiler);
            }
            for (const auto& subject : subjects_) {
                if (matrix().profilers.empty() && subject.second &&
                    !excluded(Cell{subject.second})) {
                    group_of(subject.second);
                }
            }
        }
        return std::move(plan_);
    }

private:
    const Matrix& matrix() const {
        return *plan_.matrix;
    }

    void check_size() {
        check_plan_size(matrix(),
                        [&](const ProfilerEntry& profiler) { return installs_[&profiler].size(); });
    }

    void discover_all() {
        std::vector<const ProfilerEntry*> entries;
        for (const ProfilerEntry& profiler : matrix().profilers) {
            entries.push_back(&profiler);
        }
        for (const auto& axis : matrix().axes) {
            for (const AxisValue& value : axis.second) {
                for (const ProfilerEntry& companion : value.companions) {
                    entries.push_back(&companion);
                }
            }
        }
        constexpr std::size_t at_once = 8;
        std::vector<std::future<std::vector<Install>>> found;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            while (found.size() < std::min(i + at_once, entries.size())) {
                const ProfilerEntry* entry = entries[found.size()];
                found.push_back(std::async(std::launch::async, [entry] {
                    return discover(entry->adapter, entry->where);
                }));
            }
            for (Install& install : found[i].get()) {
                installs_[entries[i]].push_back(
                    std::make_shared<const Install>(std::move(install)));
                plan_.installs.push_back({entries[i], installs_[entries[i]].back(), {}});
            }
        }
    }

    void make_subjects(const WorkloadEntry& workload) {
        subjects_.clear();
        for_each_combination(subject_sizes(matrix(), workload), [&](const Combination& at) {
            auto subject = std::make_shared<Subject>(Subject{&workload});
            auto index = at.begin();
            for (const auto& [name, values] : workload.params) {
                subject->params[name] = values[*index++];
            }
            subject->traits =
                workload.catalog ? workload.catalog->traits_with(subject->params) : workload.traits;
            bool possible = true;
            for (const auto& [name, values] : matrix().axes) {
                const AxisValue* value = subject->axes[name] = &values[*index++];
                for (const ProfilerEntry& companion : value->companions) {
                    possible = possible && workload.reports.empty() &&
                               tool_covers(companion.adapter, *subject);
                    Tool& tool = subject->companions.emplace_back(
                        Tool{&companion, installs_[&companion].back(), {}});
                    for (const auto& [option, only] : companion.options) {
                        tool.options[option] = only.front().text;
                    }
                }
            }
            subjects_[at] = possible ? subject : nullptr;
        });
    }

    std::optional<Cell> cell_at(const ProfilerEntry& profiler, const Combination& at) {
        auto index = at.end() - static_cast<std::ptrdiff_t>(profiler.options.size() + 2);
        const auto& subject = subjects_.at({at.begin(), index});
        const std::string& mode = profiler.modes[*index++];
        if (!subject || !tool_covers(profiler.adapter, *subject) ||
            (mode != launch_mode &&
             (!profiler.adapter.modes.contains(mode) || !subject->workload->reports.empty())) ||
            std::any_of(subject->companions.begin(), subject->companions.end(),
                        [&](const Tool& other) {
                            return other.entry->adapter.name == profiler.adapter.name;
                        })) {
            return std::nullopt;
        }
        Cell cell{subject, Tool{&profiler, installs_[&profiler][*index++], {}, mode}};
        for (const auto& [name, values] : profiler.options) {
            cell.tool->options[name] = values[*index++].text;
        }
        cell.check =
            subject->workload->reports.empty() ? Cell::Check::profile : Cell::Check::reopen;
        return cell;
    }

    void expand_under(const WorkloadEntry& workload, const ProfilerEntry& profiler) {
        std::vector<std::size_t> sizes = subject_sizes(matrix(), workload);
        sizes.push_back(profiler.modes.size());
        sizes.push_back(installs_[&profiler].size());
        std::vector<Combination> candidates;
        std::vector<bool> kept;
        for_each_combination(sizes_of(profiler.options, sizes), [&](const Combination& at) {
            if (const auto cell = cell_at(profiler, at); cell && !matrix().pairwise) {
                add_with_checks(*cell);
            } else if (cell && !excluded(*cell)) {
                candidates.push_back(at);
                kept.push_back(any_matches(matrix().keeps, *cell));
            }
        });
        for (const std::size_t chosen : cover_pairs(candidates, kept)) {
            add_with_checks(*cell_at(profiler, candidates[chosen]));
        }
    }

    void add_with_checks(const Cell& cell) {
        const ProfilerEntry& profiler = *cell.tool->entry;
        const bool saved = cell.check == Cell::Check::reopen;
        add(cell);
        if (cell.tool->mode != launch_mode) {
            return;
        }
        for (const auto& writer : installs_[&profiler]) {
            if (profiler.cross_reopen && !saved && writer != cell.tool->install) {
                add({cell.subject, cell.tool, Cell::Check::reopen,
                     Tool{&profiler, writer, cell.tool->options}});
            }
        }
        if (profiler.check_gui) {
            add({cell.subject, cell.tool, Cell::Check::gui, saved ? std::nullopt : cell.tool});
        }
    }

    static bool any_matches(const std::vector<Selector>& selectors, const Cell& cell) {
        const Coordinates at = selectors.empty() ? Coordinates{} : cell.coordinates();
        return std::any_of(selectors.begin(), selectors.end(),
                           [&](const Selector& selector) { return selector.matches(at); });
    }

    bool excluded(const Cell& cell) const {
        return any_matches(matrix().exclusions, cell);
    }

    void add(Cell cell) {
        if (!excluded(cell)) {
            Group& group = group_of(cell.subject);
            claim(cell, cell.tool->entry->place,
                  "give this table another name, with based_on, or a label");
            group.cells.push_back(std::move(cell));
        }
    }

    Group& group_of(const std::shared_ptr<const Subject>& subject) {
        const auto [found, added] = groups_.try_emplace(subject.get(), plan_.groups.size());
        if (added) {
            Cell control{subject};
            claim(control, subject->workload->place,
                  "remove one, or tell them apart with label = \"...\"");
            plan_.groups.push_back(
                {subject->workload->reports.empty() ? std::optional(control) : std::nullopt, {}});
        }
        return plan_.groups[found->second];
    }

    void claim(Cell& cell, const std::string& place, const char* remedy) {
        cell.identify();
        if (const auto [first, added] = places_.try_emplace(cell.id, &place); !added) {
            throw InputError(fmt::format(
                "{}: the cell {} also comes from {}; {}", place, cell.name,
                first->second->starts_with(':') ? "an earlier entry" : *first->second, remedy));
        }
    }

    Plan plan_;
    std::map<const ProfilerEntry*, std::vector<std::shared_ptr<const Install>>> installs_;
    std::map<Combination, std::shared_ptr<const Subject>> subjects_;
    std::unordered_map<const Subject*, std::size_t> groups_;
    std::unordered_map<std::string, const std::string*> places_;
};

PROFCOMPAT_INLINE Plan make_plan(Matrix matrix) {
    add_tests_of_suites(matrix);
    return Planner(std::move(matrix)).expand();
}

/// The name that the cell would have if its install had no label of the user's.
inline std::string name_by_version(const Cell& cell) {
    if (!cell.tool) {
        return cell.name;
    }
    const std::string stem = "/" + cell.tool->entry->adapter.name + "-";
    return replace_all(cell.name, stem + cell.tool->install->label,
                       stem + cell.tool->install->version);
}

PROFCOMPAT_INLINE void filter_plan(Plan& plan, const Words& globs) {
    std::set<std::string> unused(globs.begin(), globs.end());
    const auto wanted = [&](const Cell& cell) {
        bool any = globs.empty();
        for (const std::string& glob : globs) {
            if (glob == cell.id || glob_match(glob, cell.name) ||
                glob_match(glob, name_by_version(cell)) ||
                glob_match(glob, cell.subject->workload->name) ||
                (cell.subject->workload->test && glob == cell.subject->workload->suite()) ||
                glob_match(glob, cell.tool ? cell.tool->entry->adapter.name : "none")) {
                any = true;
                unused.erase(glob);
            }
        }
        return any;
    };
    plan.for_each_cell(wanted); // Before any change, so that a refusal leaves the plan whole.
    if (!unused.empty()) {
        throw InputError(fmt::format(
            "--filter \"{}\" matches no cell{}", *unused.begin(),
            plan.shard ? " of this shard; filter the plan before you take a shard of it"
                       : "; see their names with profcompat list, and use * for any part of one"));
    }
    for (Group& group : plan.groups) {
        std::erase_if(group.cells, [&](const Cell& cell) { return !wanted(cell); });
    }
    std::erase_if(plan.groups, [&](const Group& group) {
        return group.cells.empty() && !(group.control && wanted(*group.control));
    });
    plan.filtered = plan.filtered || !globs.empty();
}

} // namespace profcompat::detail
