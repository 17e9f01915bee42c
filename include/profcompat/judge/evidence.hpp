// All that is known of a cell: what it is held to, and every launch that was made for it. These
// are facts and never opinions, and they are only added to. docs/results.md describes them.
#pragma once

#include <profcompat/core/result.hpp>
#include <profcompat/matrix/cell.hpp>
#include <profcompat/process/supervision.hpp>

namespace profcompat::detail {

/// Why something could not be run at all.
struct Obstacle {
    Cause cause = Cause::cannot_run;
    std::string text;
    std::string remedy;
};

/// What its adapter says of one of a cell's tools.
struct ToolRules {
    std::string name;
    std::string label;
    bool in_process = false;
    bool has_report = false;
    bool loading_shows_in_lines = false;
    bool loading_shows_in_libraries = false;
    std::string layer_library;
    bool first_program_only = false; ///< It does not follow the programs that this starts.
    std::string missing_report;      ///< The remedy.
    Words needs_one_of; ///< The APIs that it covers, if only the control can show that one is used.
};

/// The driver that a value of an axis asks for.
struct DriverDemand {
    std::string setting; ///< As in "driver=mesa-26".
    std::string driver;
    std::string folder; ///< Of its package, if it has one.
};

/// What a report is held to, beyond what the program itself counted.
struct ReportDemands {
    std::map<std::string, std::uint64_t> events; ///< The least of each.
    /// Set if the program's own counts are exact: what libraries and drivers may add to each.
    std::optional<std::map<std::string, std::uint64_t>> surplus;
    std::map<std::string, std::uint64_t> made; ///< The program's own counts.
    Words shown;                               ///< The events by which the control showed frames.
    bool saved = false;       ///< It is a user's file, so the adapter's `at_least` does not apply.
    bool maybe_idle = false;  ///< It is of a time in which the program may have done nothing.
    bool cut_short = false;   ///< The harness stopped the program, so the end may be missing.
    bool maybe_newer = false; ///< A newer version may have written it.
    bool surely_newer = false;
};

/// What a cell's attempts are held to: all that the judge needs of the matrix and the machine.
struct JudgingRules {
    std::string tool;    ///< Empty for a control.
    std::string program; ///< Its name, for sentences.
    std::string id;      ///< The cell's, under which its control's launches for it are booked.
    Coordinates coordinates;
    Cell::Check check = Cell::Check::profile;
    std::optional<Obstacle> obstacle;

    std::vector<ToolRules> tools; ///< Innermost first. The cell's own is the last.
    bool hides_exit = false;
    bool ends_program = false;
    bool stops_otherwise = false; ///< The request to stop is not the one that the control gets.
    double slowdown = 1;
    Seconds gui_for{};
    int captures = 0;      ///< Of the running program. With none, the whole run is profiled.
    Seconds capture_for{}; ///< The first one's time.
    bool needs_usage =
        false; ///< What the tool is given, or owes, depends on what the program does.

    LimitSpec limits;
    bool catalog = false;
    std::optional<Seconds> run_for;
    Words may_die;
    Words may_outlive;
    bool has_client = false;
    std::string suite;              ///< Set if the program is a test of one.
    bool shares_folder = false;     ///< With other tests, which may disturb it.
    int skip_status = 77;           ///< -1 for none.
    std::optional<Seconds> longest; ///< The most time that the control has.
    ReportDemands report;

    std::vector<DriverDemand> drivers;
    std::string device;
    std::string gpu_address; ///< On the PCI bus, if the cell was put on one of several GPUs.

    Bytes memory_available;
    std::string temporary_folder;
    bool windows = false;
    bool can_unwind = false;
    bool can_trace = false;   ///< The tools let a diagnostic launch use ptrace, or a debugger.
    bool has_witness = false; ///< The library that a diagnostic launch can preload is installed.

    bool is_control() const {
        return tool.empty();
    }
};

enum class Purpose {
    judged, ///< An attempt.
    alone,  ///< An attempt with no other cell beside it, after one that may have been disturbed.
    diagnostic, ///< Under ptrace or with the preloaded witness, to answer a Question.
    reader,     ///< A program of the tool's that opens the report.
    recovery,   ///< The control, to see whether the GPU works again.
    writer,     ///< Another version of the tool, writing the report that this cell opens.
};

/// What a diagnostic launch is to find out.
enum class Question {
    none,
    exit,    ///< How did the program end?
    stack,   ///< Where did it crash?
    deaths,  ///< Did a process crash unseen?
    loading, ///< Was the tool's library in the program?
    control, ///< What is normal for the control, and does it bear being diagnosed?
    usage,   ///< Which APIs does the control use, and which programs do its work?
};

/// One of a tool's readers, by the place of each in its list.
struct ReaderPlace {
    std::size_t tool = 0;
    std::size_t reader = 0;
    std::size_t rank = 0; ///< Which report it opens, of the ranks' or the captures'.

    bool operator==(const ReaderPlace&) const = default;
};

/// What is to be launched, and why.
struct Step {
    Purpose purpose = Purpose::judged;
    /// The attempt that it follows up, by the place of that attempt's launch in the evidence.
    std::optional<std::size_t> attempt;
    Diagnosis diagnosis = Diagnosis::none;
    Question question = Question::none;
    std::optional<ReaderPlace> reader; ///< Set if this runs a reader or a GUI, not the program.
    Words events;                      ///< What the reader's lines are counted for.
    Seconds gui_for{};
    bool of_control = false; ///< A cell asks for it, and its control is to make it.
    bool alone = false;
    std::string paid_by;              ///< The id of the cell whose budget it is taken from, if any.
    Seconds pause{};                  ///< How long to wait first.
    std::optional<Obstacle> obstacle; ///< Nothing is launched, and this is recorded.

    bool is_attempt() const {
        return purpose == Purpose::judged || purpose == Purpose::alone;
    }
};

/// A line that one of the adapter's diagnostics matched.
struct Message {
    std::string line;
    std::string code;
    Seconds at{};
    std::string pattern;
    Meaning means = Meaning::error;
    std::string remedy;
    bool before_start = false;
    bool retry_alone = false;
};

/// An event that the adapter can count in this report.
struct Countable {
    std::string event;
    std::uint64_t at_least = 0;
    std::uint64_t at_most = UINT64_MAX;
    bool exact = false;
    std::string flaw;
    bool of_one_api = false; ///< Not every rank need use that API.
    bool added = false;      ///< A user has written it; it is not built in.
};

/// For each of a tool's `countable`, what some lines gave, if any of them named it.
using Counts = std::vector<std::optional<std::uint64_t>>;

/// What a launch of the program showed of one tool.
struct ToolTrace {
    bool loaded = false;
    std::optional<Bytes> report_size; ///< Of all ranks together.
    std::vector<Countable> countable;
    std::optional<std::size_t> first_reader;
    /// The size of each report, if there are several: one for each rank, or for each capture.
    std::vector<std::optional<Bytes>> ranks;
    Counts counts;    ///< What the tool's own lines gave, if it writes no report.
    std::string idle; ///< Why it has nothing to record of this test, if so.
};

/// What a reader or a GUI showed.
struct ReaderOutput {
    std::string name;
    bool optional = false;
    bool lacks_line = false;    ///< It did not print its `must_print`.
    bool excused = false;       ///< It printed its `excuse`.
    std::string absent_library; ///< A desktop's library that a GUI could not load.
    Counts counts;
    std::optional<std::size_t> next_reader;
    std::string shows; ///< What its success adds to a pass.
};

/// A command of the workload's that runs outside the tool: `before`, `client` or `after`.
struct SideCommand {
    std::string name;
    std::string failure; ///< How it ended, if not well.
    std::string last_line;
};

enum class Source { out, err, client };

struct PrintedLine {
    Source source = Source::out;
    std::string text;
    bool open = false; ///< It had no end, so a tool's text may follow it at once.
};

/// A line of the control's that a launch did not print.
struct MissingLine {
    std::size_t line = 0; ///< Its place in the reference.
    std::string instead;  ///< What it printed that is most like it, if anything.
};

/// Launches of a control keep their lines until one has passed, whose lines are then the reference.
/// All later launches keep only how they differ from it.
struct Printed {
    std::vector<PrintedLine> lines;
    std::string reference; ///< A hash of the lines that it was compared with.
    std::vector<MissingLine> missing;
    std::size_t matched = 0;
    bool silent = false; ///< It was ended before it had printed any of those lines.
};

/// What the patterns of its suite have found in a test's output.
struct TestReading {
    enum class Says { nothing_wrong, failure, skip, no_result, held_back };
    enum class Due { zero, other_than_zero, any };

    Says says = Says::nothing_wrong;
    Due due = Due::zero; ///< The exit status with which it then passes.
    std::string cause;   ///< Its own words that would best explain a failure or a skip.
};

/// A command of the tool's that starts or stops a capture.
struct CaptureCommand {
    Words command;
    AttemptLimits limits;
    Seconds began{}; ///< In the time of the program's launch.
    Observation run;
    std::string last_line;
};

/// One capture of a program that runs on.
struct Capture {
    std::vector<CaptureCommand> commands; ///< Its start, and its stop if that is a command too.
    bool outlived = false;                ///< The program was still running when it was over.
    EventCounts inside;                   ///< What the program counted while the tool recorded.
    EventCounts around;                   ///< And from before the start until after the stop.
    std::uint64_t threads = 0;            ///< The most that may have been in a call at either end.
};

struct Launch {
    Step step;
    std::optional<Obstacle> obstacle;
    Words command;
    AttemptLimits limits;
    int jobs = 1;   ///< The most launches that ran at once during it.
    Seconds took{}; ///< With the harness's own work.

    /// Of its log only the end is kept, and its memory samples only if memory stopped it.
    Observation run;
    std::string last_line; ///< The start of the last one that is not blank.
    /// Of a launch under a tool: the program's line that would best explain a failure, or "".
    std::optional<std::string> program_line;
    std::vector<Explanation> explanations;
    std::optional<Bytes> peak_gpu_memory;
    std::vector<Message> messages;
    Words lines; ///< Of a control: examples of the lines that it had not printed before.
    std::vector<ToolTrace> tools;
    std::vector<Capture> captures;
    ReaderOutput reader;
    Printed printed;
    std::optional<Usage> usage;
    std::optional<TestReading> test;
    std::optional<SideCommand> client;
    std::optional<SideCommand> after;

    bool interrupted = false;
    bool display_died = false;
    std::string full_folder; ///< A folder of the user's that had no room left afterwards.
};

struct Evidence {
    JudgingRules rules;
    std::vector<Launch> launches;
    std::size_t resumed_at = 0; ///< The launches before this were made before a `--resume`.
    /// The result that a release with no evidence had reached, if its run was resumed.
    std::optional<Result> earlier;
};

} // namespace profcompat::detail
