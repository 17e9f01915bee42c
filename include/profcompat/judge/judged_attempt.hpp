// What the judge makes of one attempt.
#pragma once

#include <profcompat/judge/proof.hpp>

namespace profcompat::detail {

/// What other than the tool and the workload may have caused a failure.
enum class Disturbance {
    none,
    slowed,        ///< It ran out of time, as a slow cell does beside others.
    crowded,       ///< The machine was short of memory, disk or cores.
    busy_machine,  ///< A start was refused, or the tool printed a line that a busy machine causes.
    display,       ///< The harness's own display died.
    foreign_reset, ///< Another program reset the GPU.
};

/// How often a launch that a busy machine spoiled is made again.
inline constexpr int busy_machine_retries = 5;

struct JudgedAttempt {
    /// Its launch, and those that followed it up, by their places in the evidence. An attempt that
    /// was taken over from a result has none.
    std::optional<std::size_t> launch;
    std::vector<std::size_t> follow_ups;

    AttemptResult result;
    std::string paid_by; ///< The id of the cell that had it made after a failure, if any.
    ReportCheck report;
    Words shown;                  ///< What its readers' success shows, in the adapter's words.
    std::size_t flaws_sought = 0; ///< The kinds of flaw that its report was found free of.
    Words basis;                  ///< What its pass rests on.
    std::optional<std::size_t> last_reader;
    std::string driver_reset;
    Words notes;
    Words warnings; ///< Notes that the user should not have to look for.
    Proof proof;
    Disturbance disturbance = Disturbance::none;
    bool limits_were_too_tight = false; ///< By what the control has shown since.
    std::string_view set_aside;         ///< Why it does not count, if it does not.

    /// What the judge lacks to finish with it. That can be launched only while its files are there.
    std::optional<Step> needs;
    /// What would tell more of its failure.
    std::optional<Step> wants;

    bool counts() const {
        return set_aside.empty();
    }
    /// It counts, and ran to an end that says something of the workload.
    bool is_finished() const {
        return counts() && result.outcome != Outcome::incomplete;
    }
    bool failed() const {
        return is_failure(result.outcome);
    }
};

} // namespace profcompat::detail
