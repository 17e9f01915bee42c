// What to run and how to watch it.
#pragma once

#include <profcompat/core/files.hpp>
#include <profcompat/core/limits.hpp>
#include <profcompat/core/observation.hpp>

#include <atomic>
#include <functional>

namespace profcompat::detail {

struct Command {
    Words arguments; ///< The first is a path: PATH is not searched.
    Dictionary environment;
    fs::path folder;
    fs::path input;          ///< A file for its stdin, which is otherwise empty.
    bool terminal = false;   ///< It prints to a terminal of its own. Not on Windows.
    bool one_stream = false; ///< stderr goes to stdout, so that their order is kept.
    int network_of = 0;      ///< A process whose network namespace it joins.
};

/// A program that runs beside a server, which is stopped when that has ended.
struct Client {
    /// Where the server listens once it is up, if a launch of the control has shown that.
    std::optional<std::set<std::string>> addresses;
    std::function<void(int server)> start;
    std::function<bool()> ended;
};

/// What a diagnostic attempt adds. A judged attempt has neither, since both change what tools do.
enum class Diagnosis { none, trace, witness };

using LineHandler = std::function<void(std::string_view line, Stream stream, Seconds at)>;

/// How far a run has come.
struct Glimpse {
    Seconds at{};
    int program = 0;      ///< Its pid, while it runs.
    Seconds work_began{}; ///< When it was past its start, or is expected to be.
    EventCounts counts;   ///< The probe's.
};

struct Supervision {
    Command command;
    AttemptLimits limits;
    /// An empty folder for the supervisor's own files. Without one, there is no probe, no disk
    /// limit and no stack.
    fs::path scratch;
    fs::path territory; ///< What is below this folder counts as disk use.

    std::vector<Words> program_forms; ///< Command lines by which to know the program in the tree.
    std::string program_name;         ///< Or its name, as a pattern.
    bool root_is_program = false;
    Words expected_survivors; ///< Not worth waiting for.

    std::optional<Seconds> run_for;
    /// The file names of the libraries that the program has once its work has begun.
    std::set<std::string> working_libraries;
    bool idles = false; ///< Its control spent some of `run_for` waiting, as a server does.
    std::optional<Client> client;
    /// While this is true, `run_for` and the client's end must wait.
    const std::atomic<bool>* held = nullptr;
    std::string stop_signal = "TERM";
    bool stop_tool = false;
    bool end_at_run_for = false; ///< Do not ask: end the tree.

    Diagnosis diagnosis = Diagnosis::none;
    fs::path witness_library;
    fs::path minidumps; ///< A folder for those of crashed and hung processes, on Windows.
    bool isolate_network = false;
    bool watch_gpu = false;
    bool list_programs = false; ///< Fill `Observation::programs`. Windows cannot.
    fs::path watched_file;      ///< Note whether anything opens it. Windows cannot.

    LineHandler on_line; ///< Gets every line, also those that the capped log drops.
    /// It gets the end of a long line too, where a tool's text is if the program left it open.
    bool ends_of_long_lines = false;
    std::function<void(std::string_view bytes, Stream stream)> on_output;
    std::function<void(const Glimpse&)> on_scan;
    std::function<void()> on_long_idle; ///< Called once, if it does nothing for a long time.
    /// If this is set, what the command leaves running stays until `cancel`.
    std::function<void(bool succeeded)> on_root_exit;
    const std::atomic<bool>* cancel = nullptr;

    bool is_held() const {
        return held != nullptr && *held;
    }
};

} // namespace profcompat::detail
