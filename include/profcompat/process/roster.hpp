#pragma once

#include <profcompat/process/supervision.hpp>

#include <algorithm>
#include <functional>
#include <list>

namespace profcompat::detail {

/// Who is in a tree of processes, and who was. Each system's `Tree` finds them.
template <class Member>
class Roster {
public:
    /// Sets the time that what follows is recorded with.
    void set_time(Seconds now) {
        now_ = now;
    }
    /// The step is read when a death is seen. One that was read earlier may be long past by then.
    void read_steps_from(std::function<std::string()> source) {
        read_step_ = std::move(source);
    }
    std::string step() const {
        return read_step_ ? read_step_() : "";
    }

    std::list<Member>& members() {
        return members_;
    }
    const std::set<std::string>& libraries() const {
        return libraries_;
    }
    /// The program has been seen, as a process or inside an emulator.
    bool program_loaded() const {
        return program_loaded_;
    }
    /// When a process first became the program. A wrapper may wait for long before its exec.
    Seconds program_since() const {
        return program_since_.value_or(Seconds(0));
    }
    /// Null until the command has started.
    const ProcessRecord* root() const {
        const auto found = std::find_if(members_.begin(), members_.end(),
                                        [](const Member& member) { return member.record.root; });
        return found == members_.end() ? nullptr : &found->record;
    }
    Seconds last_change() const {
        return last_change_;
    }
    /// A tree that has just changed is likely to change again.
    bool young() const {
        return now_ - last_change_ < Seconds(0.3);
    }

    /// Whether the record of a living process passes `test`.
    template <class Test>
    bool any_alive(const Test& test) const {
        return std::any_of(members_.begin(), members_.end(), [&](const Member& member) {
            return member.alive() && test(member.record);
        });
    }
    bool any_alive() const {
        return any_alive([](const ProcessRecord& /*record*/) { return true; });
    }

    /// The newest member with this pid.
    Member* find(int pid) {
        const auto found =
            std::find_if(members_.rbegin(), members_.rend(),
                         [pid](const Member& member) { return member.record.pid == pid; });
        return found == members_.rend() ? nullptr : &*found;
    }

    void report_to(Observation& observation) {
        for (const Member& member : members_) {
            observation.processes.push_back(member.record);
        }
        if (!observation.kernel_gpu_errors.empty()) {
            observation.pids = {pids_.begin(), pids_.end()};
        }
        observation.program_loaded = program_loaded_;
        observation.libraries.merge(libraries_);
        observation.program_forms.assign(forms_.begin(), forms_.end());
    }

protected:
    /// A process was seen to be the program. A child of the program keeps its role.
    void recognise_program(ProcessRecord& record) {
        program_loaded_ = true;
        if (record.role == Role::tool) {
            record.role = Role::program;
            program_since_ = program_since_.value_or(now_);
        }
    }

    /// `parent` is null if it is not in the tree.
    static bool is_orphan(const ProcessRecord& record, const Member* parent) {
        return record.role == Role::tool && !record.root &&
               (parent == nullptr || parent->record.orphan);
    }

    std::list<Member> members_;
    std::vector<int> pids_; ///< Also of the members that were not kept.
    std::set<std::string> libraries_;
    std::set<Words> forms_;
    bool program_loaded_ = false;
    std::optional<Seconds> program_since_;
    std::function<std::string()> read_step_;
    Seconds now_{};
    Seconds last_change_{};
};

/// How a process is made to end. The first two let it finish its work.
enum class Urgency { ask, insist, kill };

} // namespace profcompat::detail
