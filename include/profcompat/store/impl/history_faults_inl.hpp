#pragma once

#include <profcompat/store/history_faults.hpp>

#include <profcompat/judge/blame.hpp>
#include <profcompat/judge/likeness.hpp>
#include <profcompat/judge/summary.hpp>

namespace profcompat::detail {

PROFCOMPAT_INLINE void FaultCollector::add(const Result& result, const History::Entry& entry) {
    std::map<std::string, int> attempts;
    for (const AttemptResult& attempt : result.attempt_results) {
        std::set<std::string> signatures;
        for (const Judgement* failure : failures_of(attempt, Excuse::known_issue)) {
            signatures.insert(failure->signature);
        }
        for (const std::string& signature : signatures) {
            attempts[signature] += attempt.blame == Blame::workload ? 0 : 1;
        }
    }
    const auto number = static_cast<Number>(history_.entries.size());
    for (const FailureToExcuse& each : failures_to_excuse(result, Excuse::known_issue)) {
        const Judgement& failure = *each.failure;
        if (!each.proven && result.verdict != Verdict::known) {
            continue;
        }
        const std::string tool = tool_of(result);
        const Number place = faults_.of({tool, failure.signature}, history_.faults,
                                        History::Fault{failure.signature, tool, failure.outcome});
        History::Fault& fault = history_.faults[place];
        for (const EventCount& count : result.report.counts) {
            if (count.expected > 0 && count.found >= count.expected) {
                history_.events_found[number].push_back(count.event);
            } else if (failure.signature.ends_with(":lacks-" + count.event)) {
                fault.event = count.event;
            }
        }
        if (fault.in.try_emplace(number, std::max(attempts[failure.signature], 1)).second) {
            describe(place, result, failure, entry);
        }
    }
}

PROFCOMPAT_INLINE bool FaultCollector::quotes_output(const Result& result,
                                                     const Judgement& failure) {
    switch (failure.cause) {
    case Cause::failed_check:
    case Cause::skips_under_tool:
        return !catalog_.is_of_catalog(result);
    case Cause::error_line:
    case Cause::bad_report_line:
    case Cause::unknown:
        return true;
    default:
        return false;
    }
}

PROFCOMPAT_INLINE void FaultCollector::describe(Number place, const Result& result,
                                                const Judgement& failure,
                                                const History::Entry& entry) {
    const std::string& started = history_.runs[entry.run];
    History::Fault& fault = history_.faults[place];
    fault.quotes_output = fault.quotes_output || quotes_output(result, failure);
    fault.reason = fault.reason.empty() ? failure.reason : fault.reason;
    const auto fill_in = [](KnownIssueNote& about, const KnownIssueNote& from) {
        for (const auto text : {&KnownIssueNote::note, &KnownIssueNote::link,
                                &KnownIssueNote::workaround, &KnownIssueNote::fixed_in}) {
            about.*text = (about.*text).empty() ? from.*text : about.*text;
        }
        about.intermittent = about.intermittent || from.intermittent;
    };
    if (result.known_issues.size() == 1 && result.known_issues.front().source != "baseline" &&
        started >= described_[place]) {
        KnownIssueNote own = result.known_issues.front();
        // What `known` writes is the reason, which may quote the log.
        if (steady_text(own.note) == steady_text(failure.reason) ||
            (!failure.last_line.empty() &&
             contains(steady_text(own.note), steady_text(failure.last_line)))) {
            own.note.clear();
        }
        fill_in(own, fault.about);
        fault.about = own;
        described_[place] = started;
    }
    if (const bool is_first = looked_up_.emplace(place, entry.cell).second;
        const KnownIssue* shipped = is_first ? shipped_.match(result, failure) : nullptr) {
        fill_in(fault.about, shipped->about);
    }
}

} // namespace profcompat::detail
