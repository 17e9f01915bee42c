// The events that were counted in a tool's reports, against those that are due.
#pragma once

#include <profcompat/judge/evidence.hpp>

#include <algorithm>
#include <utility>

namespace profcompat::detail {

class EventTally {
public:
    struct Fault {
        Cause cause;
        Dictionary facts;
        /// The program may have been stopped too soon for it, or have been idle.
        bool may_be_innocent = false;
    };

    /// A launcher's ranks have a report each. What the program counted is due from all together.
    EventTally(const std::vector<Countable>& countable, const ReportDemands& demands,
               std::size_t ranks)
        : demands_(demands), ranks_(ranks) {
        for (const Countable& rule : countable) {
            const auto demanded = demands.events.find(rule.event);
            const std::uint64_t room = std::min(rule.at_most, UINT64_MAX / ranks) * ranks;
            const std::uint64_t least =
                std::max<std::uint64_t>(rule.at_least, has_word(demands.shown, rule.event) ? 1 : 0);
            const std::uint64_t due =
                std::max(demands.saved ? 0 : std::min(least, room),
                         demanded == demands.events.end() ? 0 : std::min(demanded->second, room));
            Entry& entry =
                entries_.emplace_back(Entry{rule, {rule.event, rule.flaw.empty() ? due : 0}});
            if (rule.exact && demands.surplus && demands.made.contains(rule.event)) {
                const auto surplus = demands.surplus->find(rule.event);
                entry.count.most = demands.made.at(rule.event) +
                                   (surplus == demands.surplus->end() ? 0 : surplus->second);
            }
        }
    }

    /// Those that are worth counting.
    Words events() const {
        return events_where([&](const Entry& entry) {
            return entry.count.is_bounded() || is_idle_addition(entry) || !entry.rule.flaw.empty();
        });
    }
    /// Those that a user has added, though nothing says how many there must be. A program that
    /// tells of its events is not expected to make every kind.
    Words idle_additions() const {
        return events_where([&](const Entry& entry) {
            return is_idle_addition(entry) && (entry.count.found > 0 || demands_.made.empty());
        });
    }

    void add(const Counts& counts) {
        for (std::size_t i = 0; i < counts.size() && i < entries_.size(); ++i) {
            entries_[i].count.found += counts[i].value_or(0);
            entries_[i].in_rank += counts[i].value_or(0);
            entries_[i].named = entries_[i].named || counts[i];
        }
    }

    /// What is wrong with the report that was read last, if it is one of several.
    std::vector<Fault> end_rank(bool whole) {
        std::vector<Fault> found;
        for (Entry& entry : entries_) {
            const std::uint64_t own = std::exchange(entry.in_rank, 0);
            if (ranks_ > 1 && (whole || entry.named)) {
                add_fault(found, entry,
                          {entry.rule.event, entry.rule.of_one_api ? 0 : entry.rule.at_least, own});
            }
        }
        return found;
    }

    /// `readable` says that some reader has opened the report, and `whole` that all have.
    std::vector<EventCount> known(bool readable, bool whole) const {
        std::vector<EventCount> counts;
        for (const Entry& entry : entries_) {
            // How much a capture holds is chance, so two runs' could not be compared.
            if ((entry.count.is_bounded() || (is_idle_addition(entry) && !demands_.maybe_idle)) &&
                entry.is_known(readable, whole)) {
                counts.push_back(entry.count);
            }
        }
        return counts;
    }
    /// Whether any count is held to a number.
    bool checks_any() const {
        return std::ranges::any_of(entries_, &EventCount::is_bounded, &Entry::count);
    }
    Words unknown(bool readable, bool whole) const {
        return events_where([&](const Entry& entry) {
            return entry.count.is_bounded() && !entry.is_known(readable, whole);
        });
    }

    /// What is wrong with all reports together.
    std::vector<Fault> faults(bool whole) const {
        std::vector<Fault> found;
        for (const Entry& entry : entries_) {
            if (entry.is_known(true, whole)) {
                add_fault(found, entry, entry.count);
            }
        }
        return found;
    }

    std::size_t flaws_sought() const {
        return events_where([](const Entry& entry) { return !entry.rule.flaw.empty(); }).size();
    }

private:
    struct Entry {
        Countable rule;
        EventCount count;
        std::uint64_t in_rank = 0;
        bool named = false; ///< Some line has given it.

        /// A reader that did not run may be the one that gives an event that no line has named.
        bool is_known(bool readable, bool whole) const {
            return (count.found >= count.expected && count.found > 0) ||
                   (readable && (whole || named));
        }
    };

    bool is_idle_addition(const Entry& entry) const {
        return entry.rule.added && !entry.count.is_bounded() && entry.rule.flaw.empty() &&
               !demands_.cut_short && !demands_.saved;
    }

    template <class Test>
    Words events_where(const Test& test) const {
        Words events;
        for (const Entry& entry : entries_) {
            if (test(entry)) {
                events.push_back(entry.rule.event);
            }
        }
        return events;
    }

    void add_fault(std::vector<Fault>& faults, const Entry& entry, const EventCount& count) const {
        Dictionary facts{{"event", count.event},
                         {"found", std::to_string(count.found)},
                         {"flaw", entry.rule.flaw}};
        if (!entry.rule.flaw.empty() && count.found > 0) {
            faults.push_back({Cause::report_has_flaw, facts});
        } else if (count.found < count.expected) {
            facts["expected"] = std::to_string(count.expected);
            faults.push_back({Cause::report_lacks_events, facts,
                              (demands_.cut_short || demands_.maybe_idle) &&
                                  !demands_.events.contains(count.event)});
        } else if (count.most && count.found > *count.most) {
            facts["expected"] = std::to_string(*count.most);
            faults.push_back({Cause::report_has_surplus, facts});
        }
    }

    const ReportDemands& demands_;
    std::size_t ranks_;
    std::vector<Entry> entries_;
};

} // namespace profcompat::detail
