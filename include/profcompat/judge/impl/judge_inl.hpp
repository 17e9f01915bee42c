#pragma once

#include <profcompat/judge/judge.hpp>

#include <profcompat/judge/control_differences.hpp>
#include <profcompat/judge/driver.hpp>
#include <profcompat/judge/growth.hpp>
#include <profcompat/judge/verdict.hpp>
#include <profcompat/judge/weighing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace profcompat::detail {

inline Result identity_of(const Result& result) {
    Result blank;
    blank.id = result.id;
    blank.key = result.key;
    blank.name = result.name;
    blank.workload = result.workload;
    blank.profiler = result.profiler;
    blank.axes = result.axes;
    blank.labels = result.labels;
    blank.origin = result.origin;
    blank.apis = result.apis;
    return blank;
}

PROFCOMPAT_INLINE Result unjudged_result(const Result& identity, const Obstacle& why) {
    Result result = identity_of(identity);
    static_cast<Judgement&>(result) = describe(problem_of(why));
    result.launches = is_placeholder(result) ? std::nullopt : std::optional(0);
    return result;
}

PROFCOMPAT_INLINE bool is_placeholder(const Result& result) {
    return result.cause == Cause::run_died || result.cause == Cause::held_back ||
           result.cause == Cause::test_ended;
}

PROFCOMPAT_INLINE bool is_unfinished(const Result& result) {
    const auto cut_short = [](const AttemptResult& attempt) {
        return attempt.outcome == Outcome::incomplete;
    };
    return cut_short(result) || result.cause == Cause::gpu_not_recovered ||
           (!result.is_control() &&
            std::any_of(result.attempt_results.begin(), result.attempt_results.end(), cut_short));
}

/// Whether the evidence leaves it open, at least, that the program was started.
inline bool started_program(const Launch& launch, const JudgedAttempt* attempt) {
    const Observation& run = launch.run;
    if (launch.step.reader || launch.command.empty() || !run.launch_error.empty() ||
        (run.traced && !run.program_loaded && !run.succeeded())) {
        return false;
    }
    return run.program_loaded || attempt == nullptr || attempt->result.phase != Phase::launch ||
           attempt->result.cause == Cause::not_loaded;
}

class CellJudge {
public:
    CellJudge(JudgedCell& judged, const Evidence& evidence, const Assessment* control)
        : judged_(judged), result_(judged.result), attempts_(judged.assessment.attempts),
          evidence_(evidence), rules_(evidence.rules), control_(control),
          weighings_(weigh_failures(judged.assessment, control)) {}

    void judge() {
        list_attempts();
        count_launches();
        const std::optional<Judgement> obstacle = obstacle_to_cell();
        const std::optional<std::size_t> chosen = choose_attempt();
        if (chosen && (!obstacle || attempts_[*chosen].failed())) {
            show_attempt(attempts_[*chosen]);
            settle_blame(*chosen);
            count_crashless_launches();
        } else {
            static_cast<Judgement&>(result_) = obstacle.value_or(describe({Cause::interrupted}));
        }
        if (!rules_.suite.empty() && rules_.is_control() && fails_alone(result_)) {
            static_cast<Judgement&>(result_) =
                describe(problem_of(Obstacle{Cause::control_fails, result_.reason}));
            result_.later.clear();
            result_.blame.reset();
        }
        if (control_ != nullptr) {
            result_.control = {"", control_->count([](const JudgedAttempt&) { return true; }),
                               control_->passes()};
            result_.usage = rules_.needs_usage ? control_->normal->usage : std::nullopt;
        }
        result_.run_for = rules_.is_control() ? std::nullopt : rules_.run_for;
    }

private:
    const Launch* launch_of(const JudgedAttempt& attempt) const {
        return attempt.launch ? &evidence_.launches[*attempt.launch] : nullptr;
    }

    /// A test whose fixture cannot be set up has failed too.
    bool fails_alone(const Judgement& control) const {
        return is_failure(control.outcome) ||
               (!rules_.suite.empty() && control.cause == Cause::before_failed);
    }

    void list_attempts() {
        bool any_ran = false;
        for (std::size_t i = 0; i < attempts_.size(); ++i) {
            JudgedAttempt& attempt = attempts_[i];
            const Launch* launch = launch_of(attempt);
            const bool ran =
                launch == nullptr || !launch->command.empty() ||
                (attempt.last_reader && !evidence_.launches[*attempt.last_reader].obstacle);
            if (weighings_[i]) {
                attempt.result.blame = rules_.is_control() ? Blame::workload : weighings_[i]->blame;
            }
            if (attempt.counts()) {
                result_.attempt_results.push_back(attempt.result);
                result_.failures += attempt.failed() ? 1 : 0;
                any_ran = any_ran || ran;
            } else if (ran) {
                result_.set_aside.push_back({attempt.result, std::string(attempt.set_aside)});
            }
            add_warnings_of(attempt);
            if (result_.driver_reset.empty()) {
                result_.driver_reset = attempt.driver_reset;
            }
        }
        if (!any_ran) {
            result_.attempt_results.clear();
        }
        result_.attempts = static_cast<int>(result_.attempt_results.size());
    }

    void add_warnings_of(const JudgedAttempt& attempt) {
        Words warnings = attempt.counts() ? attempt.warnings : Words{};
        // Nothing tells a spin for sure from silent work that other cells have slowed.
        if (!attempt.counts() && attempt.disturbance == Disturbance::slowed &&
            attempt.result.outcome == Outcome::hang) {
            warnings.push_back(
                fmt::format("{} ran out of time beside other cells, and not alone, so that is not "
                            "judged; -j 1 would tell whether it hangs",
                            result_.name));
        }
        for (std::string& warning : warnings) {
            if (!has_word(judged_.warnings, warning)) {
                judged_.warnings.push_back(std::move(warning));
            }
        }
    }

    void count_launches() {
        std::map<std::size_t, const JudgedAttempt*> owners;
        for (const JudgedAttempt& attempt : attempts_) {
            if (attempt.launch) {
                owners[*attempt.launch] = &attempt;
            }
        }
        int launches = evidence_.earlier ? evidence_.earlier->attempts : 0;
        for (std::size_t i = 0; i < evidence_.launches.size(); ++i) {
            const Launch& launch = evidence_.launches[i];
            const auto owner = owners.find(launch.step.attempt.value_or(i));
            launches +=
                started_program(launch, owner == owners.end() ? nullptr : owner->second) ? 1 : 0;
        }
        result_.launches = launches;
    }

    void count_crashless_launches() {
        const Diagnoses& diagnoses = judged_.assessment.diagnoses;
        const bool of_reader = result_.phase == Phase::reopen;
        for (const std::size_t index : diagnoses.launches) {
            const Launch& launch = evidence_.launches[index];
            if (result_.outcome == Outcome::crash && !diagnoses.shows_crash(index) &&
                launch.step.reader.has_value() == of_reader && launch.run.succeeded() &&
                (of_reader || launch.run.saw_program_exit())) {
                ++result_.not_reproduced;
            }
        }
    }

    /// What a cell gets in place of a run.
    std::optional<Judgement> obstacle_to_cell() const {
        if (rules_.obstacle) {
            return describe(problem_of(*rules_.obstacle), rules_);
        }
        if (control_ == nullptr || control_->is_usable_control()) {
            return std::nullopt;
        }
        for (std::size_t i = control_->first_fresh; i < control_->attempts.size(); ++i) {
            if (const JudgedAttempt& first = control_->attempts[i]; first.counts()) {
                const AttemptResult& own = first.result;
                Judgement copy{own.outcome};
                copy.reason = own.reason;
                copy.remedy = own.remedy;
                copy.cause = own.cause;
                return fails_alone(own)
                           ? describe(problem_of(Obstacle{Cause::control_fails, own.reason,
                                                          rules_.suite.empty() ? own.remedy : ""}))
                           : copy;
            }
        }
        return describe({Cause::interrupted});
    }

    /// The first of those that say the most.
    std::optional<std::size_t> choose_attempt() const {
        const auto weight = [&](std::size_t i) {
            const Outcome outcome = attempts_[i].result.outcome;
            if (weighings_[i]) {
                const Blame blame = weighings_[i]->blame;
                return blame == Blame::tool ? 5 : blame == Blame::unsettled ? 4 : 3;
            }
            return outcome == Outcome::incomplete ? 2 : outcome == Outcome::pass ? 0 : 1;
        };
        std::optional<std::size_t> chosen;
        for (std::size_t i = 0; i < attempts_.size(); ++i) {
            if (attempts_[i].counts() && (!chosen || weight(i) > weight(*chosen))) {
                chosen = i;
            }
        }
        return chosen;
    }

    /// Over the median of the control's passes.
    std::optional<double> slowdown_of(const Launch& launch) const {
        if (control_ == nullptr || !ran_at_its_own_pace(launch, rules_)) {
            return std::nullopt;
        }
        std::vector<Seconds> times;
        for (const JudgedAttempt& attempt : control_->attempts) {
            if (attempt.counts() && attempt.result.outcome == Outcome::pass &&
                attempt.result.wall > Seconds(0)) {
                times.push_back(attempt.result.wall);
            }
        }
        std::sort(times.begin(), times.end());
        return times.empty()
                   ? std::nullopt
                   : std::optional(std::round(launch.run.wall / times[times.size() / 2] * 100) /
                                   100);
    }

    void show_attempt(const JudgedAttempt& attempt) {
        const Launch* launch = launch_of(attempt);
        if (launch == nullptr) {
            show_earlier_result(evidence_.earlier.value());
            result_.blame = attempt.result.blame;
            return;
        }
        static_cast<AttemptResult&>(result_) = attempt.result;
        const Launch* reader =
            attempt.last_reader ? &evidence_.launches[*attempt.last_reader] : nullptr;
        const Launch& failed =
            reader != nullptr && result_.phase == Phase::reopen ? *reader : *launch;
        judged_.shown = attempt.launch;
        result_.driver = observed_driver(launch->run);
        result_.report = attempt.report;
        result_.basis = attempt.basis;
        result_.slowdown = slowdown_of(*launch);
        result_.command = launch->command;
        result_.peak_gpu_memory = launch->peak_gpu_memory;
        result_.notes = attempt.notes;
        append(result_.notes, judged_.warnings);
        if (!result_.set_aside.empty()) {
            const SetAsideAttempt& first = result_.set_aside.front();
            const bool retried = std::any_of(
                evidence_.launches.begin(), evidence_.launches.end(),
                [](const Launch& other) { return other.step.purpose == Purpose::alone; });
            result_.notes.push_back(fmt::format("an attempt does not count, since {}{}{}{}",
                                                first.why,
                                                retried ? ", and was made again alone" : "",
                                                first.reason.empty() ? "" : ": ", first.reason));
            if (const std::size_t count = result_.set_aside.size(); count > 1) {
                result_.notes.push_back(fmt::format("{} attempts in all do not count", count));
            }
        }
        if (result_.outcome == Outcome::memory_blowup) {
            const Bytes normal = judged_.assessment.normal->peak_memory.value_or(Bytes{});
            result_.memory_growth =
                find_growth(failed.run.memory, rules_.is_control() ? Bytes{} : normal);
        }
        if (result_.outcome != Outcome::pass) {
            // A long log may have been cut within a secret, and bundles look for that at its start.
            const bool with_command = &failed == reader && failed.run.log.size() < 1000;
            result_.log_tail = printable(
                (with_command ? "$ " + posix_line(failed.command) + "\n" : "") + failed.run.log,
                true);
        }
    }

    void show_earlier_result(const Result& earlier) {
        static_cast<AttemptResult&>(result_) = earlier;
        result_.driver = earlier.driver;
        result_.report = earlier.report;
        result_.memory_growth = earlier.memory_growth;
        result_.peak_gpu_memory = earlier.peak_gpu_memory;
        result_.driver_reset = earlier.driver_reset;
        result_.notes = earlier.notes;
        result_.unmatched_issue = earlier.unmatched_issue;
        result_.command = earlier.command;
        result_.log_tail = earlier.log_tail;
    }

    void settle_blame(std::size_t chosen) {
        if (!weighings_[chosen] || control_ == nullptr) {
            return;
        }
        const Weighing& weighing = *weighings_[chosen];
        const auto replace = [&](Cause cause, const std::string& text, const char* remedy = "") {
            static_cast<Judgement&>(result_) = describe(problem_of(Obstacle{cause, text, remedy}));
            result_.later.clear();
            result_.blame.reset();
        };
        if (attempts_.back().result.cause == Cause::interrupted &&
            (weighing.blame != Blame::tool || control_->finished() < least_control_attempts)) {
            replace(Cause::interrupted_before_blame, std::string(result_.reason));
        } else if (weighing.blame == Blame::workload) {
            const bool only_at_first = !rules_.catalog && control_->passes() == 1 &&
                                       control_->attempts.front().result.outcome == Outcome::pass;
            replace(Cause::control_fails_alike, weighing.like_in_control->result.reason,
                    only_at_first ? leftovers_remedy : "");
        }
    }

    JudgedCell& judged_;
    Result& result_;
    std::vector<JudgedAttempt>& attempts_;
    const Evidence& evidence_;
    const JudgingRules& rules_;
    const Assessment* control_;
    const std::vector<std::optional<Weighing>> weighings_;
};

PROFCOMPAT_INLINE JudgedCell judge(const Result& identity, const Evidence& evidence,
                                   const Assessment* control, const KnownIssues& known) {
    JudgedCell judged{identity_of(identity), assess(evidence, control)};
    CellJudge(judged, evidence, control).judge();
    if (judged.result.control && identity.control) {
        judged.result.control->id = identity.control->id;
    }
    give_verdict(judged.result, evidence.rules.coordinates, known);
    return judged;
}

} // namespace profcompat::detail
