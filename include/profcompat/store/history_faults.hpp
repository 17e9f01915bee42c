// The faults of a history: what failed in its results, and what is known of each.
#pragma once

#include <profcompat/store/catalog_facts.hpp>
#include <profcompat/store/numbering.hpp>
#include <profcompat/store/shipped_issues.hpp>

namespace profcompat::detail {

class FaultCollector {
public:
    FaultCollector(History& history, CatalogFacts& catalog)
        : history_(history), catalog_(catalog) {}

    /// `entry` is a failed result's, and is the next to be added to the history.
    void add(const Result& result, const History::Entry& entry);

private:
    bool quotes_output(const Result& result, const Judgement& failure);
    /// The user's own known issue comes first, from the newest run that names one.
    void describe(Number place, const Result& result, const Judgement& failure,
                  const History::Entry& entry);

    History& history_;
    CatalogFacts& catalog_;
    ShippedIssues shipped_;
    Numbering<std::pair<std::string, std::string>> faults_;
    std::map<Number, std::string> described_;       ///< When the run began that a note is from.
    std::set<std::pair<Number, Number>> looked_up_; ///< Faults and cells.
};

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/store/impl/history_faults_inl.hpp>
#endif
