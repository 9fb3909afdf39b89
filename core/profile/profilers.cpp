#include "core/profile/profilers.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::profile {
namespace {

namespace fs = std::filesystem;

/// Removes what differs between two builds of one function: a Rust hash, and a suffix for a
/// compiler's copy of it.
std::string stable_name(std::string name) {
  static const RE2 suffix(
      R"((::h[0-9a-f]{16}|\.(cold|constprop|isra|llvm|lto_priv|part)(\.\d+)?| \[clone [^\]]*\]|@+[\w.]+)+$)",
      RE2::Latin1);
  RE2::Replace(&name, suffix, "");
  std::ranges::replace(name, ';', ',');
  return valid_utf8(std::move(name));
}

/// Parses the output of `perf script`: an indented line for each frame, innermost first, and an
/// empty line after each sample.
Recording parse_perf_script(const std::string& text) {
  static const RE2 frame(R"(\s+[0-9a-f]+ (.*) \((.*)\))", RE2::Latin1);
  Recording recording;
  std::map<std::pair<std::string, std::string>, double> samples_by_symbol;
  double samples = 0;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 2, ++samples) {
    end = std::min(text.find("\n\n", begin), text.size());
    std::vector<std::string> names;
    std::set<std::pair<std::string, std::string>> symbols;
    for (const std::string& line : split(std::string_view(text).substr(begin, end - begin), '\n')) {
      std::string symbol;
      std::string file;
      if (!RE2::FullMatch(line, frame, &symbol, &file) || (file == "[unknown]" && !names.empty()))
        continue;
      // The kernel's own functions say little about a user's change, so they count as one.
      const bool is_kernel = file.starts_with("[kernel");
      const std::string name = is_kernel ? "[kernel]"
                               : symbol == "[unknown]"
                                   ? "[" + fs::path(file).filename().string() + "]"
                                   : stable_name(symbol);
      if (names.empty() || name != names.back()) names.push_back(name);
      if (!is_kernel) symbols.emplace(symbol == "[unknown]" ? name : symbol, file);
    }
    std::ranges::reverse(names);
    if (!names.empty()) ++recording.stacks[join(names, ";")];
    for (const auto& symbol : symbols) ++samples_by_symbol[symbol];
  }
  for (const auto& [symbol, count] : samples_by_symbol)
    recording.symbols.push_back({symbol.first, symbol.second, count / samples});
  return recording;
}

/// Parses py-spy's raw format: a line for each stack, with its count at the end.
Numbers parse_py_spy(const std::string& text) {
  Numbers stacks;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t space = line.rfind(' ');
    std::vector<std::string> names = split(line.substr(0, space), ';');
    std::erase_if(names, [](const std::string& name) {
      return !name.ends_with(')') || name.starts_with("process ");
    });
    if (!names.empty())
      stacks[valid_utf8(join(names, ";"))] += parse_real(line.substr(space + 1)).value_or(0);
  }
  return stacks;
}

void require_installed(const std::string& program, const char* advice) {
  if (!system::run_and_capture({program, "--version"}).exited_with(0))
    throw Failure(Status::error, fmt::format("{} is not installed; {}", program, advice));
}

/// Runs the program under a profiler. The program's exit code is ignored, since the race has judged
/// that.
void run_under(const std::vector<std::string>& profiler, const LaunchUnder& launch_under,
               const fs::path& output, const char* advice) {
  const std::string name = fs::path(profiler.front()).filename();
  system::Launch launch = launch_under(profiler);
  launch.mode = system::Launch::Mode::sweep;
  launch.env["RUST_BACKTRACE"] = "0";  // py-spy's errors are quoted in ours
  const system::LaunchedCommand run(launch);
  // perf leaves an empty file if it may not record, whereas py-spy does so if it took no sample.
  if (fs::exists(output) && (name != "perf" || !fs::is_empty(output))) return;
  throw Failure(Status::error, fmt::format("{} recorded nothing; {}. It said: {}", name, advice,
                                           shortened(join(split(run.log(), '\n'), " "), 300)));
}

Recording record_with_perf(const LaunchUnder& launch_under, const fs::path& output) {
  require_installed(
      "perf",
      "install the package linux-perf on Debian, linux-tools-generic on Ubuntu, or perf on Fedora");
  // cpu-clock needs no hardware counters, and DWARF unwinding needs no frame pointers.
  std::vector<std::string> argv{"perf",
                                "record",
                                "--quiet",
                                "--no-buildid",
                                "--no-buildid-cache",
                                "--event=cpu-clock",
                                "--freq=1999",
                                "--call-graph=dwarf",
                                "--output",
                                output,
                                "--"};
  // Some kernels refuse an ordinary user any call stacks, unless their own part is left out.
  if (::geteuid() != 0) argv.insert(argv.end() - 1, "--user-callchains");
  run_under(argv, launch_under, output,
            "it may need 'sysctl kernel.perf_event_paranoid=2', or in a container the capability "
            "PERFMON");
  const auto read = [&](const char* demangling) {
    return parse_perf_script(
        system::run_and_capture({"perf", "script", "--input", output, "--fields=comm,ip,sym,dso",
                                 "--no-inline", demangling},
                                {{"DEBUGINFOD_URLS", ""}})
            .out);
  };
  return {read("--demangle").stacks, read("--no-demangle").symbols};
}

Recording record_with_py_spy(const LaunchUnder& launch_under, const fs::path& output) {
  // pip puts it beside the interpreter, whose environment may not be active.
  const fs::path beside = fs::path(launch_under({}).argv.front()).parent_path() / "py-spy";
  const std::string program =
      beside.is_absolute() && fs::exists(beside) ? beside.string() : "py-spy";
  require_installed(program, "run 'pip install py-spy'");
  run_under({program, "record", "--format=raw", "--nolineno", "--rate=500", "--subprocesses",
             "--output", output, "--"},
            launch_under, output, "it may need the capability SYS_PTRACE in a container");
  return {parse_py_spy(read_file(output))};
}

}  // namespace

Recording record_stacks(Profiler profiler, const LaunchUnder& launch_under) {
  const system::TemporaryFolder folder;
  const auto record = profiler == Profiler::perf ? record_with_perf : record_with_py_spy;
  return record(launch_under, folder.path() / "profile");
}

}  // namespace decodebench::profile
