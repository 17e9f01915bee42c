#pragma once

#include <profcompat/core/config.hpp>

#include PROFCOMPAT_SYSTEM_FILE(process, activity.hpp)

namespace profcompat::detail {

/// Tells when a program is past its start, which a tool can stretch many times over. That is when
/// `run_for` begins, and when a server gets its client.
class StartWatch {
public:
    StartWatch(const Supervision& supervision, RunningCommand& command, ProgressClock& activity)
        : supervision_(supervision), command_(command), activity_(activity),
          awaited_(supervision.working_libraries) {}

    void look(Seconds now) {
        if (command_.tree().program_loaded() && !std::exchange(program_seen_, true)) {
            activity_.note_work(now); // What the tool idled before this is not the program's rest.
        }
        note_libraries(now);
        const std::optional<Client>& client = supervision_.client;
        const ProcessRecord* root = command_.tree().root();
        if (!client || client_ended_ || root == nullptr) {
            return;
        }
        if (client_started_) {
            client_ended_ = client->ended() ? std::optional(now) : std::nullopt;
        } else if (is_server_up(*client, now)) {
            client_started_ = true;
            activity_.progress(now, true);
            client->start(root->pid);
        }
    }

    /// When the work began of a program whose process was made at that time: once it had the
    /// libraries that it works with. One of them may never come, so each is waited for only so
    /// long.
    Seconds work_began(Seconds forked) const {
        const Seconds started = start_of(forked);
        const Seconds wait = awaited_.empty() ? Seconds(0) : supervision_.limits.grace;
        return std::min(std::max(started, last_library_) + wait, latest_start(started));
    }

    /// When `run_for` begins. `forked` is when the program's process was made, if it has one.
    Seconds run_began(std::optional<Seconds> forked, Seconds now) const {
        const AttemptLimits& limits = supervision_.limits;
        // It idles as its control does. To wait any longer for its start would make it look hung.
        if (supervision_.idles && program_seen_ && activity_.idle_for(now) > limits.rest()) {
            return start_of(forked.value_or(Seconds(0)));
        }
        // Nothing shows when a program starts under an emulator, so it gets much more time.
        return forked ? work_began(*forked) : std::min(6 * limits.grace, latest_start(Seconds(0)));
    }

    bool awaits_client() const {
        return supervision_.client && !client_ended_;
    }
    std::optional<Seconds> client_ended() const {
        return client_ended_;
    }
    const std::set<std::string>& addresses() const {
        return addresses_;
    }

private:
    Seconds start_of(Seconds forked) const {
        return std::max(forked, command_.tree().program_since());
    }

    /// The wait for the start may take half of the time that `run_for` leaves before the timeout.
    Seconds latest_start(Seconds started) const {
        const Seconds spare =
            supervision_.limits.timeout - supervision_.run_for.value_or(Seconds(0)) - started;
        return started + std::max(spare / 2, Seconds(0));
    }

    void note_libraries(Seconds now) {
        const std::set<std::string>& libraries = command_.tree().libraries();
        if (awaited_.empty() ||
            std::exchange(library_count_, libraries.size()) == libraries.size()) {
            return;
        }
        for (const std::string& path : libraries) {
            last_library_ =
                awaited_.erase(fs::path(path).filename().string()) > 0 ? now : last_library_;
        }
    }

    bool is_server_up(const Client& client, Seconds now) {
        if (now < next_look_) {
            return false;
        }
        next_look_ = now + Seconds(0.05);
        if (auto addresses = command_.listening_addresses(); addresses != addresses_) {
            addresses_ = std::move(addresses);
            last_address_ = now;
        }
        // A tool may listen in the program's process too, so under it only the control's will do.
        const auto& known = client.addresses;
        const bool listens =
            known ? !known->empty() && std::includes(addresses_.begin(), addresses_.end(),
                                                     known->begin(), known->end())
                  : !addresses_.empty() && now - last_address_ >= Seconds(0.25);
        // Or it is served in another way, or on another port each time.
        const AttemptLimits& limits = supervision_.limits;
        return listens || activity_.idle_for(now) > limits.rest() ||
               now > std::min(limits.timeout / 2, known ? Seconds::max() : 6 * limits.grace);
    }

    const Supervision& supervision_;
    RunningCommand& command_;
    ProgressClock& activity_;
    std::set<std::string> awaited_;
    std::size_t library_count_ = 0;
    Seconds last_library_{};
    std::set<std::string> addresses_;
    Seconds last_address_{};
    Seconds next_look_{};
    bool program_seen_ = false;
    bool client_started_ = false;
    std::optional<Seconds> client_ended_;
};

} // namespace profcompat::detail
