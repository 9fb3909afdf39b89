// What all the commands share: their description, their flags, and where their output goes.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/operations/plans.hpp"
#include "reports/format.hpp"

namespace decodebench::cli {

/// If several codes apply, the first of these wins: interrupted, machine_failed, bad_input,
/// variant_failed, gate_failed.
enum class ExitCode : std::uint8_t {
  done = 0,
  gate_failed = 1,
  bad_input = 2,
  variant_failed = 3,
  machine_failed = 4,
  interrupted = 130,
};

using reports::Format;
using Formats = std::vector<Format>;

/// Declares the flags that a command accepts.
class Flags {
 public:
  Flags();

  Flags& boolean(const char* name, const char* help);
  Flags& value(const char* name, const char* placeholder, const char* help);
  Flags& repeated(const char* name, const char* placeholder, const char* help);
  /// Adds a flag that takes two arguments and may be repeated.
  Flags& pairs(const char* name, const char* placeholder, const char* help);

  /// Adds --db.
  Flags& store();
  /// Adds --format and -o. The command offers every format up to `last`, in the order of Format.
  Flags& output(Format last = Format::json);
  /// Adds --details.
  Flags& details();
  /// Adds --plugin-path and --interpreter.
  Flags& plugin_path();

  [[nodiscard]] const boost::program_options::options_description& description() const {
    return description_;
  }
  [[nodiscard]] const Formats& formats() const { return formats_; }

 private:
  boost::program_options::options_description description_;
  Formats formats_;
};

inline constexpr const char* default_store = "decodebench.db";

struct Invocation {
  boost::program_options::variables_map flags;
  std::vector<std::string> operands;
  std::string command_line;  ///< quoted so that a shell can run it again
  Formats formats;           ///< the formats that the command offers
  /// The command line without --resume and the flags that say where and how results are written.
  std::string measuring_command_line;

  [[nodiscard]] bool has(const char* name) const { return flags.contains(name); }
  /// Returns a flag's value, or nullopt if it is absent. Throws an InputError if it is empty.
  [[nodiscard]] std::optional<std::string> value(const char* name) const;
  /// Returns a flag's value, which may be empty, or "" if it is absent.
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] std::vector<std::string> values(const char* name) const;
  [[nodiscard]] std::string store_path() const { return value("db").value_or(default_store); }
};

/// Where results go, and in which format. A command constructs this first, so that a bad --format
/// or -o is refused before any time is spent on measuring.
class Output {
 public:
  explicit Output(const Invocation& invocation);

  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] bool is_json() const { return format_ == Format::json; }
  [[nodiscard]] const std::optional<std::string>& file() const { return file_; }
  void write(const std::string& contents) const;

 private:
  std::optional<std::string> file_;
  Format format_;
};

/// Makes --interpreter the default for Python plugins, by setting $DECODEBENCH_PYTHON.
void apply_interpreter_flag(const Invocation& invocation);
/// Returns where to look for plugins, starting with --plugin-path. It also applies --interpreter.
std::vector<std::filesystem::path> plugin_search_path(const Invocation& invocation);

/// Collects the plugin search path, --set and --filter.
campaign::LoadOptions load_options(const Invocation& invocation);
/// Returns the request for the campaign that the first operand names.
inline operations::CampaignRequest campaign_request(const Invocation& invocation) {
  return {invocation.operands[0], load_options(invocation)};
}
inline constexpr const char* tuned_help = "Apply the best settings that 'tune' has stored";

/// Parses a flag such as --time. Throws an InputError unless it is a positive duration.
std::optional<Seconds> duration_flag(const Invocation& invocation, const char* flag);
/// Parses a flag such as --runs. Throws an InputError unless it is an integer >= `minimum`.
std::optional<std::int64_t> integer_flag(const Invocation& invocation, const char* flag,
                                         std::int64_t minimum);

/// Prints one line on standard error, with control characters escaped.
void print_status(const std::string& line);

struct Command {
  std::string name;
  /// The operands as the usage shows them. "[RUN]" is optional, and "FILE..." may be repeated.
  std::string operands;
  std::string summary;
  std::string long_help;  ///< the rest of --help, examples included
  Flags flags;
  ExitCode (*run)(const Invocation& invocation);
  /// If set, this rewrites the arguments before they are parsed.
  std::vector<std::string> (*rewrite_args)(const std::vector<std::string>& args) = nullptr;
};

Command run_command();
Command race_command();
Command bisect_command();
Command tune_command();
Command submit_command();
Command merge_command();
Command report_command();
Command runs_command();
Command history_command();
Command compare_command();
Command query_command();
Command import_command();
Command label_command();
Command delete_command();
Command plugins_command();
Command new_plugin_command();
Command check_command();
Command debug_command();
Command schema_command();
Command exec_command();
Command doctor_command();
Command reveal_command();

}  // namespace decodebench::cli
