#pragma once

#include <profcompat/core/result.hpp>
#include <profcompat/judge/policy.hpp>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <functional>

namespace profcompat {

struct RunOptions {
    int jobs = 1; ///< 0 stands for one for each GPU.
    int repeat = 1;
    std::map<std::string, std::string> labels;
    bool keep_reports = false; ///< Keep the large reports of passing cells too.

    /// Set it, from any thread or a signal handler, to end the run early.
    const std::atomic<bool>* cancel = nullptr;

    /// The words of the command that runs this matrix, to which a cell's filter is added. By
    /// default they are made from `program` and `known`.
    std::vector<std::string> rerun;

    /// Known-issue files, beside those that the matrix names.
    std::vector<std::filesystem::path> known;
    Policy policy;

    /// On Windows, keep a minidump of the crashed or hung process in a failed cell's folder.
    bool minidumps = false;

    // Called one at a time, from any thread.
    std::function<void(const std::string& cell)> on_start;
    std::function<void(const Result& result)> on_result;
    /// With neither this nor `progress`, warnings go to stderr.
    std::function<void(const std::string& warning)> on_warning;

    std::string shard; ///< "K/N" runs only that part of the matrix.
    /// Go on with the run in the folder, if there is one.
    bool resume = false;
    /// With `resume`: also run the cells that may have frozen the machine.
    bool retry_incomplete = false;
    /// Called once, before any cell, with how many results stand from before.
    std::function<void(std::size_t standing)> on_resume;

    /// What a failing cell may spend to settle the blame, in place of the matrix's `blame_budget`.
    std::optional<int> budget_launches;
    std::optional<Seconds> budget_time;

    /// The profcompat program, for the rerun lines. By default the one that came with this library.
    std::string program;
    /// Where to print a line for each finished cell, as the program does.
    std::FILE* progress = nullptr;
    /// Called once all input has been checked, before anything runs.
    std::function<void(const std::filesystem::path& folder)> on_begin;
};

} // namespace profcompat
