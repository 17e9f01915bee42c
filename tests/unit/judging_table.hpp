// Tables whose rows are made-up evidence, each with the result that is due.
#pragma once

#include "evidence_kit.hpp"

#include <catch2/catch.hpp>

namespace profcompat::detail::kit {

struct Row {
    const char* name;
    Launches cell;
    /// The signature, or the outcome where there is none; the verdict; and the later outcomes.
    const char* expected;
    Launches control = healthy_control();
};

inline std::string in_short(const Result& result) {
    std::string text =
        result.signature.empty() ? std::string(name_of(result.outcome)) : result.signature;
    text.append(" ").append(name_of(result.verdict));
    for (const Judgement& later : result.later) {
        text.append(" +").append(name_of(later.outcome));
    }
    return text;
}

inline void check(const std::vector<Row>& rows, const JudgingRules& rules = cell_rules()) {
    for (const Row& row : rows) {
        const Result result = judged(row.cell, row.control, rules);
        INFO(row.name << ": " << result.reason);
        CHECK(in_short(result) == row.expected);
        CHECK(result.confirmed == (is_failure(result.outcome)
                                       ? std::optional(result.verdict != Verdict::unjudged)
                                       : std::nullopt));
        CHECK_FALSE(contains(result.reason + result.remedy, "{"));
    }
}

inline Made good() {
    return {};
}

inline Made segfaults() {
    return good().program(killed_by("SIGSEGV"));
}

inline Made unseen() {
    return good().program(std::nullopt);
}

} // namespace profcompat::detail::kit
