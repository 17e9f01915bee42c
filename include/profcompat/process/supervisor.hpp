#pragma once

#include <profcompat/process/log_buffer.hpp>
#include <profcompat/process/machine.hpp>
#include <profcompat/process/run_clock.hpp>
#include <profcompat/process/stopper.hpp>

#include PROFCOMPAT_SYSTEM_FILE(process, disk_meter.hpp)
#include PROFCOMPAT_SYSTEM_FILE(process, memory_meter.hpp)
#include PROFCOMPAT_SYSTEM_FILE(process, probe_file.hpp)

namespace profcompat::detail {

/// Runs one command and watches its tree until it has ended or must be ended. This decides when to
/// look and when to stop; each system's `RunningCommand`, `Activity` and meters know how.
class Supervisor {
public:
    explicit Supervisor(const Supervision& supervision)
        : supervision_(supervision), limits_(supervision.limits),
          command_(supervision, with_probe()), tree_(command_.tree()),
          log_(line_handler(), supervision.ends_of_long_lines), memory_(supervision),
          disk_(supervision.territory), activity_(command_),
          start_watch_(supervision, command_, activity_),
          stopper_(supervision, command_, activity_, start_watch_) {
        if (probe_) {
            tree_.read_steps_from([this] { return probe_->step(); });
        }
    }

    Observation run() {
        seen_.memory_available_at_start = headroom_ = memory_available();
        while (!command_.ended() && seen_.stop == Stop::none && !stopper_.wants_end()) {
            listen();
            if (!command_.ended()) {
                look();
                seen_.stop = reason_to_stop();
            }
        }
        finish();
        return std::move(seen_);
    }

    const RunningCommand& command() const {
        return command_;
    }

private:
    /// Makes the probe's file, and names it to the command.
    Command with_probe() {
        Command command = supervision_.command;
        if (!supervision_.scratch.empty()) {
            const fs::path file = supervision_.scratch / "probe";
            probe_.emplace(file);
            variable_in(command.environment, probe::file_variable) = file.string();
        }
        return command;
    }

    /// A handler that is slow must not keep the run from its timeout, or from being cancelled.
    LineHandler line_handler() {
        if (!supervision_.on_line) {
            return nullptr;
        }
        return [this](std::string_view line, Stream stream, Seconds at) {
            const Seconds allowed = std::max(limits_.timeout - now_, Seconds(0)) + Seconds(2);
            // Real time is cheap to read, but may hold a pause.
            lines_dropped_ =
                lines_dropped_ || cancelled() ||
                (real_time() - woke_ > allowed && thread_cpu_time() - cpu_at_waking_ > allowed);
            if (!lines_dropped_) {
                supervision_.on_line(line, stream, at);
            }
        };
    }

    bool cancelled() const {
        return supervision_.cancel != nullptr && *supervision_.cancel;
    }

    Seconds real_time() const {
        return std::chrono::steady_clock::now() - start_;
    }

    /// Waits for news, or until it is time to look.
    void listen() {
        const bool news = command_.wait(std::min(next_scan_, next_sample_) - now_);
        woke_ = real_time();
        cpu_at_waking_ = thread_cpu_time();
        now_ = clock_.turn(woke_, cpu_at_waking_ - cpu_at_start_);
        tree_.set_time(now_);
        if (news) {
            // A flood of output must not keep the loop from its limits.
            while (read_output() && real_time() - woke_ < Seconds(0.005)) {
            }
            command_.take_events(now_);
        }
    }

    bool read_output() {
        bool printed = false;
        for (const Stream stream : {Stream::out, Stream::err}) {
            const auto bytes = command_.read_output(stream);
            log_.add(bytes, stream, now_);
            if (supervision_.on_output && !bytes.empty()) {
                supervision_.on_output(bytes, stream);
            }
            printed = printed || !bytes.empty();
        }
        if (printed) {
            activity_.progress(now_, !probe_ || probe_progress_ == 0 || !probe_->running());
        }
        return printed;
    }

    void look() {
        if (now_ >= next_scan_) {
            tree_.scan();
            read_probe();
            if (supervision_.on_scan) {
                supervision_.on_scan(glimpse());
            }
            next_scan_ = now_ + Seconds(tree_.young() ? 0.004 : 0.025);
        }
        if (now_ < next_sample_ && !(tree_.young() && now_ >= last_sample_ + Seconds(0.008))) {
            return;
        }
        last_sample_ = now_;
        tree_.refresh();
        command_.inspect(now_, activity_.idle_for(now_));
        // A program that reports its own progress needs no other sign of life.
        activity_.sample(now_, claimed_.empty());
        measure_memory();
        if (now_ >= next_disk_look_) {
            measure_disk();
        }
    }

    void read_probe() {
        if (!probe_) {
            return;
        }
        for (const int pid : probe_->pids()) {
            if (claimed_.insert(pid).second) {
                tree_.claim_as_program(pid);
            }
        }
        if (const std::uint64_t count = probe_->progress();
            std::exchange(probe_progress_, count) != count) {
            activity_.progress(now_, true);
        }
    }

    Glimpse glimpse() {
        Glimpse seen{now_, 0, {}, probe_ ? probe_->counts() : EventCounts{}};
        for (const Member& member : tree_.members()) {
            if (member.record.role == Role::program && member.alive() && seen.program == 0) {
                seen.program = member.record.pid;
                seen.work_began = start_watch_.work_began(member.record.started);
            }
        }
        return seen;
    }

    void measure_memory() {
        const Bytes before = memory_.total();
        memory_.sample(tree_, now_);
        const bool grew = memory_.total() > before + mebibytes(1);
        last_growth_ = grew ? now_ : last_growth_;
        if (grew || now_ >= next_headroom_look_) {
            headroom_ = memory_available();
            next_headroom_look_ = now_ + Seconds(0.2);
        }
        const bool calm = now_ - std::max(tree_.last_change(), last_growth_) > Seconds(2);
        const Seconds longest(memory_.growing() ? 0.01 : calm ? 0.25 : 0.1);
        const Bytes room = std::min(headroom_ - limits_.memory_reserve,
                                    limits_.memory_ceiling() - memory_.total());
        next_sample_ = now_ + std::clamp(time_to_fill(room), Seconds(0.005), longest);
    }

    void measure_disk() {
        if (!probe_) {
            return;
        }
        const Seconds began = real_time();
        const Bytes used = disk_.measure(tree_);
        seen_.disk = std::max(seen_.disk, used);
        if (disk_growth_.is_work(now_, used + memory_.in_files())) {
            activity_.note_work(now_);
        }
        const Bytes free = disk_available(supervision_.scratch).value_or(disk_reserve);
        disk_full_ = free < disk_reserve;
        const Bytes room = std::min(limits_.disk - seen_.disk, free - disk_reserve);
        // Real time would count a pause as the cost of looking.
        const Seconds cost = std::min(real_time() - began, RunClock::longest_turn);
        next_disk_look_ =
            now_ + std::max(std::clamp(time_to_fill(room), Seconds(0.2), Seconds(0.7)), 50 * cost);
    }

    /// How soon the fastest allocator, or the fastest disk, could use this up.
    static Seconds time_to_fill(Bytes room) {
        return Seconds(static_cast<double>(room.count) / 8e9);
    }

    Stop size_limit_reached() const {
        return memory_.over()              ? Stop::memory
               : seen_.disk > limits_.disk ? Stop::disk
               : disk_full_                ? Stop::machine_disk
                                           : Stop::none;
    }

    Stop reason_to_stop() {
        if (cancelled()) {
            return Stop::cancelled;
        }
        if (size_limit_reached() != Stop::none) {
            return size_limit_reached();
        }
        // Ending a cell that holds next to nothing would not help, unless memory is still going.
        if (headroom_ < limits_.memory_reserve &&
            (memory_.total() > mebibytes(32) ||
             seen_.memory_available_at_start - headroom_ > mebibytes(128))) {
            return Stop::machine_memory;
        }
        start_watch_.look(now_);
        if (const auto root_ended = command_.root_ended()) {
            if (supervision_.on_root_exit) {
                supervision_.on_root_exit(tree_.root()->exit.value_or(ExitStatus{}).clean());
                return Stop::none;
            }
            return survivors_are_due(now_ - *root_ended) ? Stop::left_running : Stop::none;
        }
        if (supervision_.is_held() && claimed_.empty()) {
            held_until_ = now_;
        }
        stopper_.act(now_);
        if (supervision_.on_long_idle && activity_.idle_for(now_) > Seconds(10) &&
            !std::exchange(was_long_idle_, true)) {
            supervision_.on_long_idle();
        }
        if (looks_stalled()) {
            measure_disk(); // It may have written since the last look.
        }
        return looks_stalled()          ? Stop::stalled
               : now_ > limits_.timeout ? Stop::timeout
                                        : Stop::none;
    }

    bool looks_stalled() const {
        // A program that is held may be silent for longer than its control ever was.
        return limits_.stall &&
               std::min(activity_.lifeless_for(now_), now_ - held_until_) > *limits_.stall;
    }

    bool survivors_are_due(Seconds outlived) const {
        // A launcher may have put the real program in the background.
        if ((supervision_.run_for && !stopper_.asked_at() && now_ < *supervision_.run_for) ||
            (start_watch_.awaits_client() && now_ < limits_.timeout)) {
            return false;
        }
        // A new orphan needs the time to be found, and to exec.
        const bool settled = !tree_.young() && outlived >= Seconds(0.3);
        const bool unexpected = tree_.any_alive([&](const ProcessRecord& record) {
            return !has_word(supervision_.expected_survivors, record.name);
        });
        // The program's own child may only be slowed by the tool.
        const bool child_at_work = limits_.stall && activity_.idle_for(now_) < Seconds(1) &&
                                   tree_.any_alive([](const ProcessRecord& record) {
                                       return record.role == Role::program_child;
                                   });
        return (settled && !unexpected) || outlived > (child_at_work ? 12 : 1) * limits_.grace;
    }

    void finish() {
        seen_.wall = command_.root_ended().value_or(now_);
        seen_.asked_to_stop_at = stopper_.asked_at();
        seen_.asked_again_at = stopper_.asked_again_at();
        seen_.diagnostic = supervision_.diagnosis != Diagnosis::none || supervision_.list_programs;
        seen_.addresses = start_watch_.addresses();
        read_probe();
        if (!command_.ended()) {
            tree_.scan_all();
        }
        tree_.refresh();
        tree_.note_who_is_busy();
        if (probe_) {
            probe_->report_to(seen_, clock_);
        }
        if (probe_ && !seen_.diagnostic &&
            (seen_.stop == Stop::stalled || seen_.stop == Stop::timeout)) {
            command_.save_hang_stacks();
        }
        activity_.report_to(seen_, seen_.wall);
        // What is printed or dies from here on is the harness's doing.
        for (int reads = 0; reads < 16 && read_output(); ++reads) {
        }
        command_.end();
        memory_.report_to(seen_, tree_);
        if (seen_.stop == Stop::none) {
            measure_disk();
            seen_.stop = size_limit_reached();
        }
        seen_.log = log_.finish();
        if (lines_dropped_ && seen_.stop == Stop::none) { // One of them may have been an error.
            seen_.stop = cancelled() ? Stop::cancelled : Stop::timeout;
        }
        command_.report_to(seen_);
    }

    /// With less than this free, the disk counts as full.
    static constexpr Bytes disk_reserve = mebibytes(64);

    const Supervision& supervision_;
    const AttemptLimits& limits_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Seconds cpu_at_start_ = thread_cpu_time();
    RunClock clock_;
    std::optional<ProbeFile> probe_;
    RunningCommand command_;
    Tree& tree_;
    LogBuffer log_;
    MemoryMeter memory_;
    DiskMeter disk_;
    Activity activity_;
    StartWatch start_watch_;
    Stopper stopper_;

    Observation seen_;
    std::set<int> claimed_;
    std::uint64_t probe_progress_ = 0;
    WriteRate disk_growth_;
    bool disk_full_ = false;
    Bytes headroom_;
    bool lines_dropped_ = false;
    bool was_long_idle_ = false;
    Seconds now_{};
    Seconds woke_{}; ///< `now_` in real time.
    Seconds cpu_at_waking_ = cpu_at_start_;
    Seconds held_until_{};
    Seconds last_growth_{};
    Seconds last_sample_{};
    Seconds next_scan_{};
    Seconds next_sample_{};
    Seconds next_headroom_look_{0.05};
    Seconds next_disk_look_{0.05};
};

} // namespace profcompat::detail
