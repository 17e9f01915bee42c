// What a result shows for its outcome. Here and in results, empty text means "not observed".
#pragma once

#include <profcompat/core/cause.hpp>
#include <profcompat/core/outcome.hpp>
#include <profcompat/core/units.hpp>

#include <optional>
#include <string>
#include <vector>

namespace profcompat {

struct Frame {
    std::string module;       ///< The file's name, without its folder.
    std::uint64_t offset = 0; ///< From the module's first mapped byte.
    std::string function;
    std::string build_id; ///< Of the module, in hex digits.
};

/// One thread's stack, innermost frame first.
struct Stack {
    std::string process;
    int pid = 0;
    std::string thread;
    int tid = 0;
    bool running = false; ///< It was on a CPU or waiting for one, and not asleep.
    std::vector<Frame> frames;
    std::string minidump; ///< Of its process, if one was asked for. It lasts as long as the run.
};

struct MemoryGrowth {
    std::string process;
    std::string step; ///< The workload's step when the growth began.
    Seconds began{};
    Bytes per_second;
};

struct Driver {
    std::string name; ///< As the workload reported it, or else the libraries that it loaded.
    std::string device;
    std::optional<bool> software;
};

struct EventCount {
    std::string event;
    std::uint64_t expected = 0; ///< A lower bound.
    std::uint64_t found = 0;
    std::optional<std::uint64_t> most; ///< An upper bound, where there is one.

    bool is_bounded() const {
        return expected > 0 || most;
    }
};

struct ReportCheck {
    Checked checked = Checked::nothing;
    std::string file; ///< Relative to the results folder; empty if it was not kept.
    std::optional<Bytes> size;
    std::vector<EventCount> counts;
    std::string note; ///< Why the check went no further.
};

/// One thing that happened to an attempt, and whose doing it was.
struct Judgement {
    Outcome outcome = Outcome::pass;
    std::optional<Phase> phase;
    std::string step;
    std::string process;
    std::string signal;
    std::string module;
    std::string signature;
    std::string reason;
    std::string remedy;
    std::optional<Stack> stack;
    std::string last_line; ///< The line of output that `reason` quotes, if any.
    detail::Cause cause = detail::Cause::none;
};

} // namespace profcompat
