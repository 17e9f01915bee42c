#pragma once

#include <profcompat/judge/pass_basis.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace profcompat::detail {

inline Words basis_of(const JudgedAttempt& attempt, const Launch& launch,
                      const JudgingRules& rules) {
    const ReportCheck& report = attempt.report;
    const std::size_t ranks = launch.tools.empty() ? 0 : launch.tools.back().ranks.size();
    const std::string reports = ranks > 1 ? fmt::format("the report of each of {} {}", ranks,
                                                        rules.captures > 0 ? "captures" : "ranks")
                                          : "the report";
    Words basis;
    if (report.size) {
        basis.push_back(reports + (report.checked >= Checked::reopened ? " reopens" : " is there"));
    } else if (!launch.tools.empty() && launch.tools.back().loaded) {
        basis.push_back(fmt::format("{} was at work in {}", rules.tool, rules.program));
    } else if (report.checked == Checked::loaded) {
        basis.push_back(fmt::format("{} was at work in a diagnostic launch", rules.tool));
    }
    Words counts;
    for (const EventCount& count : report.counts) {
        if (count.is_bounded()) {
            counts.push_back(fmt::format("{}={}", count.event, count.found));
        }
    }
    if (!counts.empty()) {
        basis.push_back(fmt::format("counted events{}: {}",
                                    rules.captures > 1 ? " in the last" : "", join(counts, ", ")));
    }
    if (rules.captures > 0) {
        basis.push_back(rules.program + " ran on after each capture");
    }
    if (attempt.flaws_sought > 0) {
        basis.push_back("its events pass " + counted(attempt.flaws_sought, "check"));
    }
    append(basis, attempt.shown);
    if (launch.run.probe.verdict == ProbeReport::Verdict::passed) {
        basis.emplace_back("the workload checked its own result");
    }
    if (launch.test) {
        basis.emplace_back("the test passed");
    }
    if (launch.client) {
        basis.emplace_back("the client succeeded");
    }
    if (launch.printed.matched > 0) {
        basis.push_back("equal output: " + counted(launch.printed.matched, "line"));
    }
    return basis;
}

inline void warn_of_run(Words& warnings, const JudgedAttempt& attempt, const Observation& run,
                        const JudgingRules& rules) {
    if (!attempt.driver_reset.empty()) {
        warnings.push_back(fmt::format("the GPU's driver was reset while {} ran: {}", rules.program,
                                       attempt.driver_reset));
    }
    if (rules.is_control() && rules.run_for && !run.asked_to_stop_at) {
        warnings.push_back(fmt::format("{} ended before run_for", rules.program));
    }
    for (const ProcessRecord& process : run.processes) {
        if (process.asked_to_stop && process.exit && process.exit->fault) {
            const std::string who = process.role == Role::program    ? rules.program
                                    : is_unnamed_child(run, process) ? "a child of " + rules.program
                                                                     : process.name;
            warnings.push_back(fmt::format(
                "{} died of {} once the harness had asked it to stop, which is not judged", who,
                process.exit->signal));
        }
    }
}

/// These are no failures, since a slowed program may still be starting when it gets the signal.
inline void warn_of_stop(Words& warnings, const Launch& launch, const JudgingRules& rules,
                         const ControlProfile& normal) {
    if (launch.run.asked_to_stop_at && launch.printed.silent && !launch.client) {
        warnings.push_back(fmt::format(
            "{} printed none of its control's lines before it was asked to stop; unless they "
            "differ in each run, either {} froze it, or it was still starting and needs a longer "
            "run_for",
            rules.program, rules.tool));
    }
    const ExitStatus* exit = bad_exit_on_stop(launch.run);
    if (exit != nullptr && !exit->fault && normal.expects_prompt_stop(rules) &&
        !normal.exits_badly_on_stop) {
        warnings.push_back(fmt::format(
            "{} {} once it was asked to stop, but exits cleanly in the control; either {} disturbs "
            "its shutdown, or it was still starting and needs a longer run_for",
            rules.program, exit->describe(), rules.tool));
    }
}

inline void warn_of_gaps(JudgedAttempt& attempt, const JudgingRules& rules,
                         const ControlProfile& normal) {
    const std::vector<EventCount>& counts = attempt.report.counts;
    for (const auto& expected : rules.report.events) {
        if (std::none_of(counts.begin(), counts.end(),
                         [&](const EventCount& count) { return count.event == expected.first; })) {
            attempt.warnings.push_back(
                fmt::format("expect.{} was not checked: {} gives no count of that here",
                            expected.first, rules.tool));
        }
    }
    if (attempt.report.checked == Checked::nothing) {
        attempt.warnings.push_back(fmt::format("nothing shows that {} profiled anything; give its "
                                               "adapter a report or a loaded_library",
                                               rules.tool));
    }
    if (rules.needs_usage && !normal.usage && normal.usage_launches > 0) {
        attempt.warnings.push_back(
            fmt::format("{} fails while it is watched, so it is not known which APIs it uses and "
                        "whether it is a launcher; name its APIs with apis (--api)",
                        rules.program));
    }
    if (normal.usage && !normal.usage->children.empty() && !normal.usage->launcher &&
        !rules.tools.empty() && rules.tools.back().first_program_only) {
        attempt.notes.push_back(fmt::format("{} does not profile the programs that {} starts: {}",
                                            rules.tool, rules.program,
                                            join(normal.usage->children, ", ")));
    }
}

PROFCOMPAT_INLINE void describe_pass(JudgedAttempt& attempt, const Launch& launch,
                                     const JudgingRules& rules, const ControlProfile& normal) {
    if (!rules.is_control()) {
        attempt.basis = basis_of(attempt, launch, rules);
    }
    if (rules.check == Cell::Check::profile) {
        warn_of_run(attempt.warnings, attempt, launch.run, rules);
    }
    if (rules.check == Cell::Check::profile && !rules.is_control()) {
        warn_of_stop(attempt.warnings, launch, rules, normal);
        warn_of_gaps(attempt, rules, normal);
    }
}

} // namespace profcompat::detail
