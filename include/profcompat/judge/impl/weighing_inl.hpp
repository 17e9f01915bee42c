#pragma once

#include <profcompat/judge/weighing.hpp>

#include <profcompat/judge/likeness.hpp>

#include <algorithm>
#include <cmath>

namespace profcompat::detail {

/// The logarithm of n choose k. Not by lgamma, which sets a global.
inline double log_choices(int n, int k) {
    double sum = 0;
    for (int i = 1; i <= std::min(k, n - k); ++i) {
        sum += std::log(static_cast<double>(n - i + 1) / i);
    }
    return sum;
}

PROFCOMPAT_INLINE double FailureRates::chance() const {
    const int all = failures + control_failures;
    double log_term = log_choices(attempts, failures) +
                      log_choices(control_attempts, control_failures) -
                      log_choices(attempts + control_attempts, all);
    double sum = std::exp(log_term);
    for (int k = failures; k < std::min(all, attempts); ++k) {
        log_term += std::log(static_cast<double>(attempts - k) * (all - k) /
                             (static_cast<double>(k + 1) * (control_attempts - (all - k) + 1)));
        sum += std::exp(log_term);
    }
    return std::min(sum, 1.0);
}

inline bool is_programs_bad_end(const Judgement& end) {
    return end.outcome == Outcome::crash || end.outcome == Outcome::wrong_result ||
           end.cause == Cause::workload_skips || end.cause == Cause::skips_under_tool;
}

inline bool is_refusal(const JudgedAttempt& attempt) {
    return attempt.counts() && attempt.result.cause == Cause::cannot_start;
}

/// Whether the control has anything to say about a failure.
inline bool may_be_workloads(const Proof& proof, const Assessment& control) {
    return !proof.in_tool ||
           (proof.may_follow_refusal && std::ranges::any_of(control.attempts, is_refusal));
}

inline Weighing weigh_failure(const JudgedAttempt& failed, const Assessment& cell,
                              const Assessment& control) {
    const Proof& proof = failed.proof;
    const auto is_like = [&](const JudgedAttempt& other) {
        return other.result.outcome != Outcome::pass &&
               ((proof.may_follow_program && is_programs_bad_end(other.result)) ||
                (proof.may_follow_refusal && is_refusal(other)) ||
                alike(other.result, failed.result, Likeness::same_kind));
    };
    const auto rates_of = [&](bool paid_only) {
        FailureRates sum;
        for (const Assessment* side : {&cell, &control}) {
            for (const JudgedAttempt& other : side->attempts) {
                if (other.is_finished() && (!paid_only || other.paid_by == cell.id)) {
                    const bool own = side == &cell;
                    ++(own ? sum.attempts : sum.control_attempts);
                    (own ? sum.failures : sum.control_failures) +=
                        is_like(other) && !(own && other.proof.in_tool) ? 1 : 0;
                }
            }
        }
        return sum;
    };
    const FailureRates rates = rates_of(false);
    const FailureRates in_turns = rates_of(true);
    const auto like =
        std::find_if(control.attempts.begin(), control.attempts.end(),
                     [&](const JudgedAttempt& other) { return other.counts() && is_like(other); });
    const bool in_control = like != control.attempts.end();
    const bool often_enough =
        proof.attempts && in_turns.control_attempts > 0 &&
        ((rates.failures == rates.attempts && rates.failures >= *proof.attempts) ||
         (proof.is_weak_sign() && rates.control_attempts >= control_attempts_for_weak_sign));
    const double chance = rates.chance();
    const bool proven = (!in_control && (proof.attempts == 1 || often_enough)) ||
                        (chance <= significance && in_turns.chance() <= significance_in_turns);
    return {proven                                 ? Blame::tool
            : in_control && chance >= unremarkable ? Blame::workload
                                                   : Blame::unsettled,
            rates, in_turns, in_control ? &*like : nullptr};
}

PROFCOMPAT_INLINE std::vector<std::optional<Weighing>> weigh_failures(const Assessment& cell,
                                                                      const Assessment* control) {
    std::vector<std::optional<Weighing>> weighings(cell.attempts.size());
    std::vector<std::size_t> weighed; // Many attempts fail alike, and weighing each would be slow.
    for (std::size_t i = 0; i < cell.attempts.size(); ++i) {
        const JudgedAttempt& attempt = cell.attempts[i];
        if (!attempt.counts() || !attempt.failed()) {
            continue;
        }
        const auto twin = std::find_if(weighed.begin(), weighed.end(), [&](std::size_t other) {
            return cell.attempts[other].proof == attempt.proof &&
                   cell.attempts[other].result.signature == attempt.result.signature;
        });
        if (twin != weighed.end()) {
            weighings[i] = weighings[*twin];
            continue;
        }
        weighed.push_back(i);
        weighings[i] = control != nullptr && may_be_workloads(attempt.proof, *control)
                           ? weigh_failure(attempt, cell, *control)
                           : Weighing{Blame::tool};
    }
    return weighings;
}

} // namespace profcompat::detail
