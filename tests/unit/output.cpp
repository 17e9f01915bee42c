#include <profcompat/judge/output_comparison.hpp>

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace profcompat::detail;

namespace {

Transcript transcript(const std::string& text, Extent extent = Extent::all) {
    return {{{Source::out, {text, extent}}}};
}

/// Each line of the control's that is missing, as "line -> what came instead".
Words differences(const Words& control_runs, const std::string& under_tool,
                  Extent extent = Extent::all) {
    ControlOutput normal;
    for (const std::string& text : control_runs) {
        normal.learn(normal.compare(transcript(text), {}, true));
    }
    Words found;
    for (const auto& difference :
         normal.differences(normal.compare(transcript(under_tool, extent), {}, false))) {
        found.push_back(difference.line.text + " -> " + difference.instead);
    }
    return found;
}

} // namespace

TEST_CASE("what only says when and where a program ran is no difference") {
    using namespace std::string_literals;
    const auto [control, under_tool] = GENERATE(table<std::string, std::string>({
        {"a\nb\n", "==1== tool\nb\na\nsummary\n"},
        {"pid 1\n", "pid 4021\n"},
        {"done in 0 ms\n", "done in 1.25 s\n"},
        {"[ OK ] A.b (0 ms)\n", "[ OK ] A.b (31 ms)\n"},
        {"real\t0m0.00s\n", "real\t0m12.50s\n"},
        {"Elapsed: 0.00\n", "Elapsed: 3.17\n"},
        {"12:00:01 started\n", "12:00:59 started\n"},
        {"on 2026-01-31\n", "on 2026-02-01\n"},
        {"now 1798000000\n", "now 1798000003\n"},
        {"300 frames in 5.0 seconds = 60.000 FPS\n", "12 frames in 5.1 seconds =  2.353 FPS\n"},
        {"peak 900 KiB\n", "peak 61 MiB\n"},
        {"buffer at 0x5555555592a0\n", "buffer at 0x4a4b040\n"},
        {"wrote /tmp/a1/out.txt\n", "wrote /tmp/b2/out.txt\n"},
        {"wrote C:\\Temp\\a1\\out.txt\r\n", "wrote C:\\Temp\\b2\\out.txt\r\n"},
        {"\x1b[32mok\x1b[0m\n", "ok\n"},
        {"10%\r100%\n", "5%\r50%\r100%\n"},
        {"\x89PNG\0one\ntwo\n"s, "\x89PNG\0three\n"s},
        {"42", "42Generating '/tmp/report'\n"},
        {"sum: 42\n", "Collecting data...sum: 42\n"},
        {"sum: 42 of 50\n", "sum: 4==7== a warning\n2 of 50\n"},
        {"thread 1 done\nthread 2 done\n", "thread thread 21 done done\n\n"},
        {"Time (s): 0.0\n", "Time (s): 0.2\n"},
        {"{\"elapsedMs\":0}\n", "{\"elapsedMs\":12}\n"},
        {"Done in 0.0\nkernel [ms] 1\n", "Done in 0.2\nkernel [ms] 7\n"},
        {"time 0.0 energy 1.5\n", "time 0.7 energy 1.5\n"},
        {"Time for 1000 rounds: 0.0\n", "Time for 1000 rounds: 0.3\n"},
        {"Times: setup 0.0 solve 0.0\n", "Times: setup 0.1 solve 0.3\n"},
        {"time 0.0 max 0.0\n", "time 0.1 max 0.3\n"},
        {"drew 300 frames in 0.0\n", "drew 12 frames in 0.1\n"},
        {"tick at 1 ms\ntick at 2 ms\n", "tick at 90 ms\n"},
    }));
    CAPTURE(control, under_tool);
    CHECK(differences({control}, under_tool).empty());
}

TEST_CASE("another result is a difference") {
    const auto [line, instead] = GENERATE(table<std::string, std::string>({
        {"in [0x1.5555555555555p-2, 0x1.5555555555556p-2]",
         "in [0x1.5555555555555p-2, 0x1.5555555555555p-2]"},
        {"checksum 0xdeadbeef", "checksum 0xdeadbeee"},
        {"sum = 42 in 3 ms", "sum = 41 in 3 ms"},
        {"sum = 42 (time 3)", "sum = 41 (time 3)"},
        {"12:00:01 sum 42", "12:00:01 sum 41"},
        {"Memory test: 0 errors", "Memory test: 512 errors"},
        {"time 0.5 energy 1.500", "time 0.5 energy 9.700"},
        {"[sim] energy=1.5 time=0.5", "[sim] energy=9.7 time=0.5"},
        {"time 3 ms sum 42", "time 3 ms sum 41"},
        {"frame 100 checksum 0xbeef", "frame 100 checksum 0xbeee"},
        {"1/3", "1/4"},
        {"1", "-1"},
        {"0.1", "0.100000000001"},
        {"ok 1 - adds", "not ok 1 - adds"},
        {"test: passed", "test: failed"},
    }));
    CHECK(differences({"first\n" + line + "\n"}, "first\n" + instead + "\n") ==
          Words{line + " -> " + instead});
}

TEST_CASE("lost and swapped lines are differences") {
    CHECK(differences({"ok\nok\nok\n"}, "ok\nFAIL\nok\n") == Words{"ok -> "});
    CHECK(differences({"a=1\nb=2\n"}, "a=2\nb=1\n") == Words{"a=1 -> a=2", "b=2 -> b=1"});
    CHECK(differences({"heads\nend\n", "tails\nend\n"}, "edge\n") == Words{"end -> "});
    CHECK(differences({"", "rare\n"}, "").empty());
}

TEST_CASE("of a program that was stopped, only a line that was replaced counts") {
    const std::string control = "seed 7\nstep 1\nstep 2\nstep 3\n";
    CHECK(differences({control}, "seed 7\nstep 1\nste", Extent::part).empty());
    CHECK(differences({control}, "step 4\n", Extent::part).empty());
    CHECK(differences({control}, "seed 8\nstep 1\n", Extent::part) == Words{"seed 7 -> seed 8"});
    CHECK(differences({control}, "", Extent::none).empty());
}

TEST_CASE("a stopped program was silent only if nothing that it printed is like its control") {
    const auto silent = [](const std::string& control, const std::string& text, Extent extent) {
        ControlOutput normal;
        normal.learn(normal.compare(transcript(control), {}, true));
        return normal.compare(transcript(text, extent), {}, false).silent;
    };
    const std::string control = "listening with key qWxz\nready\n";
    CHECK(silent(control, "", Extent::part));
    CHECK(silent(control, "==1== the tool's banner\n", Extent::part));
    CHECK_FALSE(silent(control, "ready\n", Extent::part));
    CHECK_FALSE(silent(control, "listening with key bTrk\n", Extent::part));
    CHECK_FALSE(silent(control, "", Extent::none));
    CHECK_FALSE(silent("", "", Extent::part));
}

TEST_CASE("in long output the order is free, and a change at either end shows") {
    Words lines;
    for (int i = 0; i < 5000; ++i) {
        lines.push_back("item " + std::to_string(i));
    }
    const std::string control = join(lines, "\n");
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): tests repeat
    std::shuffle(lines.begin(), lines.end(), random);
    const std::string shuffled = join(lines, "\n") + "\n";
    CHECK(differences({control}, shuffled).empty());
    CHECK(differences({control}, replace_all(shuffled, "item 4999\n", "")).size() == 1);
    CHECK(differences({control}, replace_all(shuffled, "item 3\n", "")).size() == 1);
}
