#pragma once

#include <profcompat/investigate/script.hpp>

#include <profcompat/investigate/rate.hpp>
#include <profcompat/investigate/report_wording.hpp>
#include <profcompat/investigate/script_checks.hpp>
#include <profcompat/investigate/script_functions.hpp>
#include <profcompat/investigate/script_words.hpp>
#include <profcompat/profilers/discovery.hpp>
#include <profcompat/run/capturer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace profcompat::detail {

PROFCOMPAT_INLINE fs::path attached_name(const Setup& setup, const fs::path& file) {
    const fs::path inside = setup.workload.cwd.empty()
                                ? fs::path()
                                : real_path(file).lexically_relative(real_path(setup.workload.cwd));
    return "attached" /
           (inside.empty() || inside.begin()->string().starts_with('.') ? file.filename() : inside);
}

class ScriptWriter {
public:
    ScriptWriter(const Case& failing, const Mask& mask, Words withheld)
        : result_(failing.result), withheld_(std::move(withheld)),
          setup_(mask.arguments(failing.setup, withheld_)), mask_(mask),
          tool_(setup_.launch("<$WORK>")), checks_(script_checks(failing, tool_, mask)) {}

    std::string write(bool has_source) {
        const WorkloadEntry& workload = setup_.workload;
        lines_ = {"#!/bin/sh"};
        comment(mask_.text(result_.name));
        comment("The bug: " + without_scratch_paths(mask_.text(result_.reason)));
        comment("It runs the program with no tool, then under the tool until an attempt fails.");
        comment(
            "TOOL, PROGRAM and ATTEMPTS may be set. Exit status: 1 the bug is there, 0 it is not,");
        comment("2 the set-up or the run with no tool failed, or this script cannot tell.");
        if (!withheld_.empty()) {
            comment("Set these first; their values were left out: " + join(withheld_, " "));
        }
        add(R"sh(HERE=$(cd "$(dirname "$0")" && pwd) && WORK=$(mktemp -d) || exit 2)sh");
        add(R"(echo "Working in $WORK")");
        add(R"sh(: "${USER:=$(id -un)}" "${HOSTNAME:=$(uname -n)}")sh");
        add(R"(HELPERS=$WORK/helpers; [ ! -d "$HERE/helpers" ] || cp -R "$HERE/helpers" "$HELPERS")");
        add(std::string(script_basics)
                .append(checks_.too_much.empty() ? "" : script_watch)
                .append(checks_.counts ? script_count : ""));
        find_tool();
        if (workload.reports.empty()) {
            find_workload(has_source);
        }
        if (setup_.subject().traits.display || setup_.check == Cell::Check::gui ||
            (reads_report() &&
             std::ranges::any_of(setup_.profiler.adapter.readers, &Reader::display))) {
            start_display();
        }
        add((workload.cwd.empty() ? "" : "cd " + word(workload.cwd.string()) + " 2>/dev/null || ") +
            R"({ cp -R "$HERE/attached/." "$WORK" 2>/dev/null; cd "$WORK"; } || exit 2)");
        Dictionary variables = workload.environment;
        for (const auto& [name, value] : setup_.subject().traits.environment) {
            add_variable(variables, name, value);
        }
        for (const auto& axis : setup_.axes) {
            for (const auto& [name, value] : axis.second.environment) {
                add_variable(variables, name, value);
            }
        }
        if (workload.home != Home::keep) {
            variables.emplace("HOME", "<$WORK>");
        }
        attempts(variables);
        demand_variables();
        return join(lines_, "\n") + "\n";
    }

private:
    void add(std::string line) {
        lines_.push_back(std::move(line));
    }
    /// For the values that were masked in commands.
    void demand_variables() {
        const std::string script = join(lines_, "\n");
        const Pattern use(R"x("\$\{(\w+)\}")x");
        Words known{"WORK",    "HERE",   "HELPERS", "TOOL", "TOOL_DIR",
                    "PROGRAM", "REPORT", "PID",     "USER", "HOSTNAME"};
        for (auto at = script.find("\"${"); at != std::string::npos;
             at = script.find("\"${", at + 1)) {
            if (const auto match = use.find(script.substr(at, 100));
                match && match->offset == 0 && !has_word(known, match->group)) {
                known.push_back(match->group);
                const auto code = std::ranges::find_if(
                    lines_, [](const std::string& each) { return !each.starts_with('#'); });
                lines_.insert(
                    code,
                    fmt::format(
                        R"([ -n "${{{0}+set}}" ] || {{ echo 'Set {0}; its value was left out.'; exit 2; }})",
                        match->group));
            }
        }
    }
    void comment(const std::string& text) {
        add("# " + printable(text));
    }

    std::string word(const std::string& text) const {
        return words_.word(text);
    }
    std::string line(const Dictionary& variables, const Words& command) const {
        return words_.line(variables, command);
    }

    void find_tool() {
        const std::string& path = setup_.install.path;
        if (path.empty()) {
            return;
        }
        add(fmt::format(R"sh([ -n "${{TOOL:-}}" ] || {{ TOOL={}; [ -e "$TOOL" ] || TOOL={}; }})sh",
                        word(path), word(fs::path(path).filename().string())));
        add(R"sh([ -e "$TOOL" ] || TOOL=$(command -v "$TOOL") && [ -e "$TOOL" ] || { echo 'Set TOOL to the profiler.'; exit 2; })sh");
        add(R"sh(TOOL_DIR=$(dirname "$(readlink -f "$TOOL")"))sh");
    }

    void find_workload(bool has_source) {
        const WorkloadEntry& workload = setup_.workload;
        add(R"(if [ -z "${PROGRAM:-}" ]; then)");
        if (has_source) {
            add(R"(    cmake -S "$HERE/source" -B "$WORK/build" && cmake --build "$WORK/build" || exit 2)");
            const fs::path program = setup_.subject().command().front();
            add("    PROGRAM=" + word(fmt::format("<$WORK>/build/workloads/{}/{}",
                                                  workload.catalog->program.filename().string(),
                                                  program.filename().string())));
        } else {
            add("    " + attached_or("PROGRAM", setup_.subject().command().front()));
        }
        add("fi");
        if (!workload.input.empty()) {
            add(attached_or("INPUT", workload.input));
        }
    }

    /// Sets a variable to the bundle's copy of a file, if it has one.
    std::string attached_or(const char* variable, const fs::path& file) const {
        return fmt::format(R"({0}={1}; [ -e "${0}" ] || {0}={2})", variable,
                           word("<$HERE>/" + attached_name(setup_, file).generic_string()),
                           word(file.string()));
    }

    /// Not xvfb-run, which can pick a display that is taken, and replaces exit statuses.
    void start_display() {
        add(R"(if [ -z "${DISPLAY:-}" ] && command -v Xvfb >/dev/null; then)");
        add("    Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x1024x24 \\");
        add(R"(        3>"$WORK/display" >"$WORK/xvfb.log" 2>&1 &)");
        add("    server=$!");
        add(R"(    until [ -s "$WORK/display" ]; do)");
        add(R"(        kill -0 "$server" || { cat "$WORK/xvfb.log"; exit 2; })");
        add("        sleep 1");
        add("    done");
        add(R"(    DISPLAY=:$(cat "$WORK/display"))");
        add("    export DISPLAY");
        add("fi");
    }

    Words timed(Words command, bool under_tool) const {
        const WorkloadEntry& workload = setup_.workload;
        command.insert(command.begin(), workload.launcher.begin(), workload.launcher.end());
        if (workload.run_for) {
            // A tool takes a while to start its program.
            command.insert(command.begin(),
                           {"timeout", "-k", "60", "-s",
                            under_tool ? setup_.profiler.adapter.stop_signal : "TERM",
                            fmt::format("{:.0f}", std::ceil(workload.run_for->count()) +
                                                      (under_tool ? 2 : 0))});
        }
        return command;
    }

    /// A test can exit with 0 when it skips, and a tool can hide its status.
    void add_test_launch(const std::string& indent, const std::string& launch,
                         const TestProtocol& protocol) {
        add(indent + launch + R"( >"$WORK/said" 2>&1; status=$?; cat "$WORK/said")");
        Words checks = protocol.pass_output.empty() ? Words{R"((exit "$status"))"} : Words{};
        for (const auto& [key, pattern] : result_patterns(protocol)) {
            const std::string_view name = key;
            if (!pattern->empty()) {
                checks.push_back(fmt::format(
                    R"({}grep -qP{} -- {} "$WORK/said")", name.starts_with("pass") ? "" : "! ",
                    name.ends_with("output") ? "z" : "",
                    word(replace_all(pattern->expression(), "[^]", R"([\s\S])"))));
            }
        }
        add(fmt::format("{}{}{{ {}; }}; status=$?", indent, protocol.will_fail ? "! " : "",
                        join(checks, " && ")));
    }

    /// A launch with the commands around it. `on_failure` begins with ||.
    void add_launch(const std::string& indent, const Dictionary& variables,
                    const std::string& launch, bool stopped, const std::string& on_failure) {
        const WorkloadEntry& workload = setup_.workload;
        const std::string input = workload.input.empty() ? " </dev/null" : R"( <"$INPUT")";
        if (!workload.before.empty()) {
            add(indent + line(variables, workload.before) +
                (workload.test && workload.test->before_may_fail ? "" : " || exit 2"));
        }
        if (!workload.client.empty()) {
            add(indent + launch + input + " &");
            add(indent + R"(sleep "${SERVER_START:-5}")");
            add(indent + line(variables, workload.client) + "; status=$?; kill $!; wait $!");
        } else if (workload.test) {
            add_test_launch(indent, launch + input, workload.test->protocol);
        } else if (workload.exit_status != 0) {
            add(fmt::format("{}{}{}; [ $? -eq {} ]; status=$?", indent, launch, input,
                            workload.exit_status));
        } else if (result_.cause == Cause::ended_early) {
            add(indent + launch + input + "; [ $? -eq 124 ]; status=$?");
        } else {
            add(indent + launch + input + (stopped ? " || [ $? -eq 124 ]" : "") + "; status=$?");
        }
        if (!workload.after.empty()) {
            add(indent + line(variables, workload.after));
        }
        add(indent + R"((exit "$status"))" + on_failure);
    }

    bool reads_report() const {
        return (result_.phase == Phase::reopen || result_.outcome == Outcome::bad_report) &&
               !setup_.profiler.adapter.report.empty();
    }

    void add_all(const std::string& indent, const Words& lines) {
        for (const std::string& each : lines) {
            add(indent + each);
        }
    }

    void add_reader(const std::string& indent, const Reader& reader, const std::string& command) {
        Words excuses{
            R"({ [ "$status" -eq 127 ] && tail -n 1 "$WORK/last" >>"$WORK/doubts" && exit; })"};
        if (!reader.excuse.empty()) {
            excuses.push_back(fmt::format(R"(grep -aqP -- {} "$WORK/last")",
                                          perl_word(reader.excuse.expression())));
        }
        excuses.emplace_back(
            R"({ tail "$WORK/last"; fail "reading the report gave status $status"; })");
        add(indent + command +
            R"( >"$WORK/last" 2>&1; status=$?; cat "$WORK/last" >>"$WORK/read")");
        add(indent + R"([ "$status" -eq 0 ] || )" + join(excuses, " || "));
        if (!reader.must_print.empty()) {
            add(indent +
                fmt::format(R"(grep -aqP -- {} "$WORK/last" || fail 'the report is not whole')",
                            perl_word(reader.must_print.expression())));
        }
    }

    void add_gui(const std::string& indent, Dictionary variables, Dictionary known) {
        const Gui& gui = setup_.profiler.adapter.gui.value();
        for (const std::string& glob : gui.executables) {
            for (const fs::path& file : expand_glob(fill(glob, known))) {
                known.emplace("gui", file.string());
            }
        }
        for (const auto& [name, value] : gui.environment) {
            add_variable(variables, name, fill(value, known));
        }
        Words command{"timeout", "-k", "10",
                      fmt::format("{:.0f}", 4 * setup_.profiler.gui_for.count())};
        append(command, fill_all(gui.command, known));
        add(indent + line(variables, command) +
            "; [ $? -eq 124 ] || fail 'the GUI did not stay up'");
    }

    /// With `find`, the report is whatever the tool has left in its folder.
    void add_readers(const std::string& indent, const Dictionary& variables, Dictionary known,
                     bool find) {
        const Adapter& adapter = setup_.profiler.adapter;
        if (!reads_report()) {
            return;
        }
        add(indent + R"([ ! -s "$WORK/doubts" ] || exit 0)");
        if (find) {
            Words searches;
            for (const std::string& glob : adapter.report_globs) {
                searches.push_back(R"(find "$WORK/out" -mindepth 1 -maxdepth 1 -name )" +
                                   word(glob) + ";");
            }
            add(indent + "REPORT=$({ " + join(searches, " ") + " true; } | head -n 1)");
            add(indent + R"([ -s "$REPORT" ] || fail 'there is no report, or it is empty')");
            known["report"] = "<$REPORT>";
        }
        if (setup_.check == Cell::Check::gui) {
            add_gui(indent, variables, known);
            return;
        }
        add(indent + R"(: >"$WORK/read")");
        for (const Reader& reader : adapter.readers) {
            if (tool_.holds(reader.when)) {
                add_reader(indent, reader, line(variables, fill_all(reader.command, known)));
            }
        }
        add_all(indent, checks_.after_readers);
    }

    /// The program runs in the background while the tool comes and goes.
    void add_captures(const ToolLaunch& tool, const Dictionary& variables, const Dictionary& known,
                      const Words& command) {
        const WorkloadEntry& workload = setup_.workload;
        const CaptureMode& mode = *tool.capture_mode();
        Dictionary with_tool = watched(variables);
        tool.add_variables(with_tool);
        Dictionary of_program = tool.launches() ? with_tool : watched(variables);
        of_program[hold_variable] = "<$WORK>/hold";
        const auto of_tool = [&](const Words& form) {
            return line(with_tool, tool.capture_command(form, "<$WORK>/out", "<$PID>"));
        };
        if (!workload.before.empty()) {
            add("    " + line(variables, workload.before) + " || exit 2");
        }
        add(R"(    : >"$WORK/hold")");
        add("    " + line(of_program, tool.wrap(command)) +
            (workload.input.empty() ? "" : R"( <"$INPUT")") + " &");
        add("    PID=$!");
        add("    # The captures begin after PROGRAM_START seconds, and end if the program does.");
        add(fmt::format(R"(    sleep "${{PROGRAM_START:-{:g}}}")",
                        workload.capture_time.value_or(Seconds(0.5)).count() +
                            (tool.launches() ? 2 : 0)));
        if (!workload.client.empty()) {
            add("    " + line(variables, workload.client) + " &");
        }
        add(fmt::format("    for capture in $(seq {}); do", setup_.profiler.captures));
        add(R"(        rm -rf "$WORK/out" && mkdir "$WORK/out")");
        const std::string time = fmt::format("{:g}", setup_.profiler.capture_for.count() + 1);
        add("        " + (mode.stop.empty()
                              ? fmt::format("timeout -k 60 -s INT {} {} || [ $? -eq 124 ]", time,
                                            of_tool(mode.start))
                              : fmt::format("{} && sleep {} && {}", of_tool(mode.start), time,
                                            of_tool(mode.stop))));
        add(R"(        status=$?; kill -0 "$PID" 2>/dev/null || break)");
        add(std::string(R"(        (exit "$status"))") + or_fail());
        add_readers("        ", variables, known, true);
        add("    done");
        add(R"(    rm "$WORK/hold")");
        add(workload.run_for || !workload.client.empty()
                ? R"(    kill "$PID"; wait "$PID"; status=$?; [ "$status" -eq 143 ] && status=0)"
                : fmt::format(R"(    wait "$PID"; [ $? -eq {} ]; status=$?)",
                              workload.exit_status));
        if (!workload.after.empty()) {
            add("    " + line(variables, workload.after));
        }
        add(std::string(R"(    (exit "$status"))") + or_fail());
    }

    Dictionary watched(Dictionary variables) const {
        for (const auto& [name, value] : checks_.variables) {
            add_variable(variables, name, value);
        }
        return variables;
    }

    /// The program behind the tools that the control has too, which add to `variables`.
    Words program_command(Dictionary& variables) const {
        Words command = setup_.subject().command();
        command.front() = "<$PROGRAM>";
        for (const auto& axis : setup_.axes) {
            for (const ProfilerEntry& companion : axis.second.companions) {
                Setup other = setup_;
                other.profiler = companion;
                other.install = discover(companion.adapter, companion.where).back();
                other.options.clear();
                other.mode = launch_mode;
                for (const auto& [option, only] : companion.options) {
                    other.options[option] = only.front().text;
                }
                command = other.launch("<$WORK>").wrap(command);
                other.launch("<$WORK>").add_variables(variables);
            }
        }
        return command;
    }

    void add_control(const Dictionary& variables, const Words& command) {
        const bool times = result_.cause == Cause::too_slow;
        add("\nwith_no_tool() (");
        add(R"(    export REPRODUCER="$WORK")");
        add_launch("    ", variables, line(watched(variables), timed(command, false)),
                   setup_.workload.run_for.has_value(), "");
        add(")");
        add("echo '== With no tool'");
        add(fmt::format(R"({}with_no_tool >"$WORK/output" 2>&1; status=$?{})",
                        times ? "began=$(now_ms); " : "",
                        times ? "; control_ms=$(($(now_ms) - began))" : ""));
        add(R"(end_ours; cat "$WORK/output"; [ "$status" -eq 0 ] || exit 2)");
        add_all("", checks_.after_control);
    }

    void add_attempt(const Dictionary& variables, const Words& command) {
        Dictionary known = tool_.placeholders();
        known["program"] = "<$PROGRAM>";
        add("\nunder_tool() (");
        add(R"(    export REPRODUCER="$WORK")");
        if (command.empty()) {
            known["report"] = "<$HERE>/report/" + setup_.params.at("report").text;
            add_readers("    ", variables, known, false);
        } else if (tool_.capture_mode() != nullptr) {
            add_captures(tool_, variables, known, command);
        } else {
            Setup writer = setup_;
            writer.install = setup_.writer.value_or(setup_.install);
            const ToolLaunch tool = writer.launch("<$WORK>");
            Dictionary with_tool = watched(variables);
            tool.add_variables(with_tool);
            add_launch("    ", variables, line(with_tool, timed(tool.wrap(command), true)),
                       setup_.workload.run_for && result_.outcome != Outcome::hang, or_fail());
            add_readers("    ", variables, known, true);
        }
        add(")");
    }

    void attempts(Dictionary variables) {
        add(R"(mkdir "$WORK/tmp" "$WORK/out" || exit 2)");
        const Words command =
            setup_.subject().command().empty() ? Words{} : program_command(variables);
        if (!command.empty()) {
            add_control(variables, command);
        }
        add_attempt(variables, command);
        const bool watches = !checks_.too_much.empty();
        if (watches) {
            add("too_much() { " + checks_.too_much + "; }");
        }
        if (setup_.profiler.adapter.listens) {
            add("echo 'This tool listens on a network port while it runs.'");
        }
        const int count = std::min(passes_needed({result_.failures, result_.attempts}, 0.01), 100);
        add("\nattempt=1");
        add(fmt::format(R"(while [ "$attempt" -le "${{ATTEMPTS:-{}}}" ]; do)", count));
        add(R"(    echo "== Under the tool, attempt $attempt")");
        add(R"(    rm -rf "$WORK/out" "$WORK/ends" && mkdir "$WORK/out")");
        add_all("    ", watches ? Words{"watch & watcher=$!"} : Words{});
        add(R"(    under_tool >"$WORK/output" 2>&1; status=$?; cat "$WORK/output")");
        add_all("    ",
                watches
                    ? Words{R"sh(end_watcher; [ ! -s "$WORK/why" ] || fail "$(cat "$WORK/why")")sh"}
                    : Words{});
        add(R"(    [ "$status" -eq 0 ] || exit "$status")");
        add_all("    ", checks_.after_any_end);
        add("    is_sure");
        add_all("    ", checks_.after_attempt);
        add("    end_ours");
        add("    attempt=$((attempt + 1))");
        add("done");
        add(checks_.sees_it ? "echo 'The bug did not show.'"
                            : "echo 'This script cannot see the bug: compare the output with "
                              "report.md.'; exit 2");
    }

    /// What follows a launch under the tool that may fail.
    std::string or_fail() const {
        return checks_.by_status ? " || failed_with $?"
                                 : R"( || echo "a command failed with status $?" >>"$WORK/doubts")";
    }

    const Result& result_;
    Words withheld_;
    Setup setup_;
    const Mask& mask_;
    ToolLaunch tool_;
    ScriptChecks checks_;
    ScriptWords words_{setup_, mask_, withheld_};
    Words lines_;
};

PROFCOMPAT_INLINE std::string reproduction_script(const Case& failing, const Mask& mask,
                                                  bool has_source, const Words& withheld) {
    return ScriptWriter(failing, mask, withheld).write(has_source);
}

} // namespace profcompat::detail
