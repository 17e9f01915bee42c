#pragma once

#include <profcompat/core/observation.hpp>

#include <algorithm>

namespace profcompat::detail {

/// Tells a report that is being written from a heartbeat in a log.
class WriteRate {
public:
    /// Takes a running total, and says whether it has grown by 64 KiB within two seconds.
    bool is_work(Seconds now, Bytes written) {
        const double rate_needed = 32 << 10U;
        const Seconds window = std::max(now - since_, Seconds(2));
        const bool enough =
            static_cast<double>((written - before_).count) >= rate_needed * window.count();
        if (enough || now - since_ >= window || written < before_) {
            since_ = now;
            before_ = written;
        }
        return enough;
    }

private:
    Seconds since_{};
    Bytes before_;
};

/// Tells slow from hung: when a tree last made progress, and when it last did any work.
class ProgressClock {
public:
    /// Tools' agents wake up to poll. Less of a CPU than this is not work.
    static constexpr double working_share = 0.07;

    /// `own` is false for a tool's chatter while the workload reports progress by itself.
    void progress(Seconds now, bool own) {
        silence_ = std::max(silence_, now - last_sign_);
        end_lull(now);
        last_sign_ = now;
        last_progress_ = own ? now : last_progress_;
        last_work_ = now;
    }

    /// Work that takes little CPU, such as writing a report. It is no progress: a tool that samples
    /// a hung program writes too.
    void note_work(Seconds now) {
        last_work_ = now;
    }

    Seconds idle_for(Seconds now) const {
        return now - last_work_;
    }

    /// As `idle_for`, but output that a tool holds back is a sign of life too.
    Seconds lifeless_for(Seconds now) const {
        return now - std::max(last_work_, last_held_output_);
    }

    void report_to(Observation& observation, Seconds now) const {
        observation.last_progress = last_progress_;
        observation.longest_silence = std::max(silence_, now - last_sign_);
        observation.longest_lull = std::max(lull_, now - lull_began_);
        // Work in the first half of a short launch may be no more than its start.
        observation.busy_at_end = idle_for(now) < Seconds(1.5) && last_work_ >= last_load_ / 2;
    }

protected:
    Seconds silent_for(Seconds now) const {
        return now - last_sign_;
    }

    /// `share` is of one CPU, since the call before. One sight of a runnable thread is not work.
    void note_load(Seconds now, double share, bool runnable) {
        if (share >= working_share || (runnable && was_runnable_)) {
            last_work_ = now;
        }
        was_runnable_ = runnable;
        last_load_ = now;
        // A far higher bar, so that a control and its cell never fall on two sides of one line.
        if (share >= 0.5) {
            end_lull(now);
        }
    }

    void note_held_output(Seconds now) {
        last_held_output_ = now;
    }

private:
    void end_lull(Seconds now) {
        lull_ = std::max(lull_, now - lull_began_);
        lull_began_ = now;
    }

    Seconds last_held_output_{};
    Seconds last_load_{}; ///< When it was last measured.
    Seconds last_progress_{};
    Seconds last_sign_{};
    Seconds last_work_{};
    Seconds lull_began_{};
    Seconds silence_{};
    Seconds lull_{};
    bool was_runnable_ = false;
};

} // namespace profcompat::detail
