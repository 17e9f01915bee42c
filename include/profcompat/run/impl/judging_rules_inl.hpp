#pragma once

#include <profcompat/run/judging_rules.hpp>

#include <profcompat/profilers/launch.hpp>
#include <profcompat/profilers/packages.hpp>

#include <fmt/format.h>

namespace profcompat::detail {

PROFCOMPAT_INLINE std::vector<Tool> tools_of(const Cell& cell) {
    std::vector<Tool> tools =
        cell.check == Cell::Check::profile ? cell.subject->companions : std::vector<Tool>{};
    if (cell.tool) {
        tools.push_back(*cell.tool);
    }
    return tools;
}

/// Why a cell cannot run here at all.
inline std::optional<Obstacle> obstacle_to(const Cell& cell) {
    if (const auto& test = cell.subject->workload->test; test && !test->unusable.empty()) {
        return Obstacle{Cause::workload_skips, test->unusable};
    }
    std::vector<Tool> tools = tools_of(cell);
    for (auto tool = tools.rbegin(); tool != tools.rend(); ++tool) {
        if (!tool->install->missing.empty()) {
            return Obstacle{Cause::cannot_run, tool->install->missing, tool->install->remedy};
        }
    }
    const auto& catalog = cell.subject->workload->catalog;
    if (const std::string why = catalog ? catalog->why_unbuilt(cell.subject->traits) : "";
        !why.empty()) {
        return Obstacle{Cause::cannot_run,
                        fmt::format("{} was not built: {}",
                                    program_name(cell.subject->command().front()), why)};
    }
    if (cell.tool && cell.tool->mode != launch_mode && !cell.subject->workload->launcher.empty()) {
        return Obstacle{Cause::cannot_run,
                        fmt::format("the mode {} is for one program, and a launcher may start many",
                                    cell.tool->mode),
                        "leave out launcher"};
    }
    for (const auto& axis : cell.subject->axes) {
        const std::string& package = axis.second->package;
        if (cell.check == Cell::Check::profile && !package.empty() && !is_fetched(package)) {
            return Obstacle{Cause::cannot_run, package + " has not been fetched", fetch_remedy};
        }
    }
    return std::nullopt;
}

inline void add_tool_rules(JudgingRules& rules, const Cell& cell) {
    for (const Tool& tool : tools_of(cell)) {
        const Adapter& adapter = tool.entry->adapter;
        rules.tools.push_back(
            {adapter.name, tool.install->label, adapter.in_process, !adapter.report.empty(),
             !adapter.loaded_line.empty(), !adapter.loaded_library.empty(),
             tool.install->layer_library, !adapter.follows_launchers, adapter.missing_report,
             cell.subject->traits.apis.empty() && !has_word(adapter.covers, "cpu") ? adapter.covers
                                                                                   : Words{}});
        rules.hides_exit =
            rules.hides_exit || (adapter.hides_exit && adapter.launches_in(tool.mode));
        Dictionary options = tool.options;
        options.insert(adapter.default_options.begin(), adapter.default_options.end());
        rules.ends_program =
            rules.ends_program || adapter.ends_program || option_among(adapter.stoppers, options);
        rules.stops_otherwise =
            rules.stops_otherwise || adapter.stop_tool || adapter.stop_signal != "TERM";
        // On Windows a debugger is the only way.
        rules.can_trace = rules.can_trace && (adapter.traceable || on_windows);
        rules.slowdown = adapter.slowdown;
    }
    if (!cell.tool) {
        return;
    }
    rules.tool = cell.tool->entry->adapter.name;
    rules.limits = cell.tool->entry->limits.over(rules.limits);
    if (cell.tool->mode != launch_mode) {
        rules.captures = cell.tool->entry->captures;
        rules.capture_for = cell.tool->entry->capture_for;
    }
    if (cell.check != Cell::Check::profile) {
        const std::string& own = cell.tool->install->version;
        const std::string& writer =
            cell.writer ? cell.writer->install->version : cell.subject->workload->written_by;
        rules.gui_for = cell.tool->entry->gui_for;
        rules.report.saved = !cell.writer;
        rules.report.surely_newer =
            !writer.empty() && !own.empty() && compare_versions(writer, own) > 0;
        rules.report.maybe_newer = rules.report.surely_newer || writer.empty() || own.empty();
    }
}

PROFCOMPAT_INLINE JudgingRules rules_for(const Cell& cell, const RunContext& context) {
    const Subject& subject = *cell.subject;
    const WorkloadEntry& workload = *subject.workload;
    const Words command = subject.command();
    JudgingRules rules{"",         command.empty() ? workload.name : program_name(command.front()),
                       cell.id,    cell.coordinates(),
                       cell.check, obstacle_to(cell)};
    rules.limits = workload.limits.over(context.matrix.limits);
    rules.catalog = workload.catalog.has_value();
    rules.run_for = workload.run_for;
    rules.may_die = workload.may_die;
    rules.may_outlive = workload.may_outlive;
    rules.has_client = !workload.client.empty();
    if (const auto& test = workload.test) {
        rules.suite = test->suite;
        rules.shares_folder = !workload.cwd.empty();
        rules.skip_status = test->protocol.skip_status.value_or(-1);
        rules.longest = test->protocol.longest;
    }
    rules.report.events = workload.expect;
    if (workload.catalog && subject.companions.empty()) { // A companion makes calls of its own.
        rules.report.surplus = workload.catalog->surplus;
        for (auto& surplus : *rules.report.surplus) { // Of however many ranks.
            surplus.second = workload.launcher.empty() ? surplus.second : INT64_MAX;
        }
    }
    for (const auto& [axis, value] : subject.axes) {
        if (!value->driver.empty()) {
            rules.drivers.push_back(
                {axis + "=" + value->name, value->driver,
                 value->package.empty() ? "" : package_folder(value->package).string()});
        }
    }
    rules.device = subject.device().empty() ? context.matrix.device : subject.device();
    rules.gpu_address = subject.placement ? subject.placement->address : "";
    rules.memory_available = context.memory_at_start;
    rules.temporary_folder = context.scratch.path().parent_path().string();
    rules.windows = on_windows;
    rules.can_unwind = context.can_unwind;
    rules.can_trace = true;
    rules.has_witness = context.has_witness;
    add_tool_rules(rules, cell);
    rules.needs_usage = cell.tool && cell.check == Cell::Check::profile && !workload.catalog &&
                        depends_on_usage(cell.tool->entry->adapter, cell.tool->mode) &&
                        path_exists(context.helpers() / "libprofcompat_api_watch.so");
    LimitSpec given;
    given.budget_launches = context.options.budget_launches;
    given.budget_time = context.options.budget_time;
    rules.limits = given.over(rules.limits);
    return rules;
}

} // namespace profcompat::detail
