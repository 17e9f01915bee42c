#pragma once

#include <profcompat/judge/assessment.hpp>

#include <profcompat/judge/gpu_faults.hpp>

#include <algorithm>

namespace profcompat::detail {

PROFCOMPAT_INLINE int Assessment::finished(std::size_t first) const {
    return count([](const JudgedAttempt& attempt) { return attempt.is_finished(); }, first);
}

PROFCOMPAT_INLINE int Assessment::passes(std::size_t first) const {
    return count(
        [](const JudgedAttempt& attempt) { return attempt.result.outcome == Outcome::pass; },
        first);
}

/// Why a disturbed attempt does not count, given how the last retry of it went, or "".
inline std::string_view explained_by_retry(const JudgedAttempt& attempt, const JudgedAttempt& retry,
                                           const Evidence& evidence) {
    // The outcome says too little of a launch that gave up: a tool does that for many reasons.
    const bool came_again = attempt.disturbance == Disturbance::busy_machine
                                ? retry.disturbance == attempt.disturbance
                                : retry.result.outcome == attempt.result.outcome;
    if (attempt.failed() && came_again) {
        return "";
    }
    const Launch& launch = evidence.launches[attempt.launch.value()];
    Seconds alone = evidence.launches[retry.launch.value()].took;
    for (const std::size_t index : retry.follow_ups) {
        const Launch& follow_up = evidence.launches[index];
        alone += follow_up.step.purpose == Purpose::reader ? follow_up.took : Seconds(0);
    }
    // Company does not make a quick cell run out of time, or a lively one fall silent.
    const int slowdown = 4 * launch.jobs;
    const Seconds silence = evidence.launches[retry.launch.value()].run.longest_silence;
    const bool may_be_slow =
        slowdown * alone >= launch.limits.timeout &&
        (launch.run.stop != Stop::timeout || attempt.result.outcome != Outcome::hang ||
         slowdown * silence >= launch.run.longest_silence);
    switch (attempt.disturbance) {
    case Disturbance::slowed:
        return may_be_slow ? "it was only slow" : "";
    case Disturbance::display:
        return "the virtual display died during it";
    case Disturbance::foreign_reset:
        return "another program reset the GPU during it";
    case Disturbance::busy_machine:
        return attempt.result.cause == Cause::cannot_start
                   ? "the system refused to start it only for a moment"
                   : "a busy machine can cause its error";
    default:
        return "the machine was busy";
    }
}

inline void set_attempts_aside(Assessment& assessment, const Evidence& evidence) {
    std::vector<JudgedAttempt>& attempts = assessment.attempts;
    const auto is_retry = [&](std::size_t i) {
        return i < attempts.size() && attempts[i].launch &&
               evidence.launches[*attempts[i].launch].step.purpose == Purpose::alone;
    };
    bool any_counts = false;
    for (std::size_t i = 0; i < attempts.size(); ++i) {
        JudgedAttempt& attempt = attempts[i];
        const Outcome outcome = attempt.result.outcome;
        attempt.set_aside = {};
        if (outcome == Outcome::pass && attempt.needs) {
            attempt.set_aside = "its checks were not finished";
        } else if (attempt.limits_were_too_tight) {
            attempt.set_aside = "the control has since shown that its limits were too tight";
        } else if (i < assessment.first_fresh && outcome != Outcome::pass && !attempt.failed()) {
            attempt.set_aside = "the run was resumed after it";
        } else if (attempt.result.cause == Cause::interrupted && evidence.rules.is_control() &&
                   any_counts) {
            attempt.set_aside = "it takes nothing away from what the control had shown";
        } else if (attempt.disturbance != Disturbance::none && is_retry(i + 1)) {
            std::size_t last = i + 1;
            while (is_retry(last + 1)) {
                ++last;
            }
            attempt.set_aside = explained_by_retry(attempt, attempts[last], evidence);
        }
        any_counts = any_counts || (i >= assessment.first_fresh && attempt.counts());
    }
}

/// Changes the profile only if the launch adds to it, since its cells are then judged anew.
inline void update_profile(Assessment& control,
                           const std::function<void(ControlProfile&)>& change) {
    ControlProfile profile = *control.normal;
    change(profile);
    if (profile != *control.normal) {
        control.normal = std::make_shared<const ControlProfile>(std::move(profile));
    }
}

/// Gives the place of the attempt that the launch belongs to, if any.
inline std::optional<std::size_t> take_in(Assessment& assessment, const Evidence& evidence,
                                          std::size_t index) {
    const Launch& launch = evidence.launches[index];
    const Step& step = launch.step;
    std::vector<JudgedAttempt>& attempts = assessment.attempts;
    if (!step.paid_by.empty() && !step.reader && !launch.obstacle) {
        ++assessment.spent[step.paid_by].launches;
    }
    if (!step.paid_by.empty()) {
        assessment.spent[step.paid_by].time += launch.took;
    }
    if (step.is_attempt()) {
        attempts.push_back({index});
        return attempts.size() - 1;
    }
    if (launch.interrupted || step.purpose == Purpose::writer) {
        return std::nullopt;
    }
    if (!step.attempt) {
        const bool passed = problems_in(launch, launch.run, evidence.rules, {}).empty();
        if (step.purpose == Purpose::recovery) {
            assessment.gpu_works = passed && gpu_faults(launch.run, evidence.rules).reset.empty();
            return std::nullopt;
        }
        update_profile(assessment, [&](ControlProfile& profile) {
            if (step.question == Question::usage) {
                ++profile.usage_launches;
            } else {
                profile.bears[step.diagnosis] = passed;
            }
            if (passed) {
                profile.learn(launch);
            }
        });
    }
    for (std::size_t i = attempts.size(); step.attempt && i-- > 0;) {
        if (attempts[i].launch == step.attempt) {
            attempts[i].follow_ups.push_back(index);
            return i;
        }
    }
    return std::nullopt;
}

PROFCOMPAT_INLINE void reassess(Assessment& assessment, const Evidence& evidence,
                                const Assessment* control) {
    static const ControlProfile nothing;
    std::vector<JudgedAttempt>& attempts = assessment.attempts;
    const bool is_control = evidence.rules.is_control();
    if (control != nullptr && control->normal != assessment.normal) {
        assessment = {{}, control->normal};
    }
    assessment.id = evidence.rules.id;
    if (assessment.launches_read == 0 && attempts.empty() && evidence.earlier) {
        for (const AttemptResult& result : evidence.earlier->attempt_results) {
            attempts.push_back({std::nullopt, {}, result});
            attempts.back().proof.in_tool = evidence.earlier->verdict != Verdict::unjudged;
        }
    }
    // A launch changes its own attempt, and may tell more of any that has failed.
    std::set<std::size_t> touched;
    const bool grown = assessment.launches_read < evidence.launches.size();
    const std::pair before(assessment.diagnoses.launches.size(),
                           assessment.diagnoses.program_is_recognised);
    for (std::size_t& next = assessment.launches_read; next < evidence.launches.size(); ++next) {
        assessment.diagnoses.add(evidence, next, is_control ? nothing : *assessment.normal);
        if (const auto attempt = take_in(assessment, evidence, next)) {
            touched.insert(*attempt);
        }
    }
    const bool diagnosed = before != std::pair(assessment.diagnoses.launches.size(),
                                               assessment.diagnoses.program_is_recognised);
    assessment.first_fresh = 0;
    for (std::size_t i = 0; i < attempts.size(); ++i) {
        JudgedAttempt& attempt = attempts[i];
        if (!attempt.launch || *attempt.launch < evidence.resumed_at) {
            assessment.first_fresh = i + 1;
        }
        if (!grown || !attempt.launch ||
            !(touched.contains(i) || (diagnosed && (attempt.failed() || attempt.needs)))) {
            continue;
        }
        judge_attempt(attempt, evidence, is_control ? nothing : *assessment.normal,
                      assessment.diagnoses);
        if (is_control) {
            update_profile(assessment, [&](ControlProfile& profile) {
                const Launch& launch = evidence.launches[*attempt.launch];
                profile.lines.learn(launch); // What it prints as it fails is no tool's either.
                if (attempt.result.outcome == Outcome::pass && !attempt.needs) {
                    profile.learn(launch);
                }
            });
        }
    }
    set_attempts_aside(assessment, evidence);
}

PROFCOMPAT_INLINE Assessment assess(const Evidence& evidence, const Assessment* control) {
    Assessment assessment;
    reassess(assessment, evidence, control);
    return assessment;
}

} // namespace profcompat::detail
