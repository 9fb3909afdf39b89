// What the commands share: their table entry, their flags, and the way results leave.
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

/// Where several apply: interrupted, machine_failed, bad_input, variant_failed, gate_failed.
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

/// Text and JSON, and the others up to `last` in the order of Format.
Formats formats_up_to(Format last);

/// A command's flags, before parsing.
class Flags {
 public:
  Flags();

  Flags& boolean(const char* name, const char* help);
  Flags& value(const char* name, const char* placeholder, const char* help);
  Flags& repeated(const char* name, const char* placeholder, const char* help);
  /// Repeated, with two words each time.
  Flags& pairs(const char* name, const char* placeholder, const char* help);

  Flags& store();                             ///< --db
  Flags& output(Format last = Format::json);  ///< --format and -o, as in formats_to
  Flags& plugin_path();                       ///< --plugin-path and --interpreter

  [[nodiscard]] const boost::program_options::options_description& description() const {
    return description_;
  }
  [[nodiscard]] const Formats& formats() const { return formats_; }

 private:
  boost::program_options::options_description description_;
  Formats formats_;
};

/// A command line, parsed.
struct Invocation {
  boost::program_options::variables_map flags;
  std::vector<std::string> operands;
  std::string command_line;  ///< that repeats it in a shell
  Formats formats;           ///< that the command offers
  std::string
      measuring_command_line;  ///< `command_line`, without where and how the results are written

  [[nodiscard]] bool has(const char* name) const { return flags.contains(name); }
  /// Refuses an empty one.
  [[nodiscard]] std::optional<std::string> value(const char* name) const;
  /// Empty if it is not given.
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] std::vector<std::string> values(const char* name) const;
  [[nodiscard]] std::string store_path() const { return value("db").value_or("decodebench.db"); }
};

/// Where results go, and in which format. Made first, so that a bad choice wastes no measuring.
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

/// Makes --interpreter the default one.
void apply_interpreter_flag(const Invocation& invocation);
/// From --plugin-path. It also chooses the interpreter.
std::vector<std::filesystem::path> plugin_search_path(const Invocation& invocation);

/// With --set and --filter too.
campaign::LoadOptions load_options(const Invocation& invocation);
/// The one that the first operand names.
inline operations::CampaignRequest campaign_request(const Invocation& invocation) {
  return {invocation.operands[0], load_options(invocation)};
}
inline constexpr const char* tuned_help = "Apply the best settings that 'tune' has stored";

/// Of a flag such as --time. Refuses one that is not a positive time.
std::optional<Seconds> duration_flag(const Invocation& invocation, const char* flag);

/// One line on standard error.
void print_status(const std::string& line);

struct Command {
  std::string name;
  std::string operands;  ///< "CAMPAIGN"; "[RUN]" may be left out, and "FILE..." repeated
  std::string summary;
  std::string long_help;  ///< the rest of --help, examples included
  Flags flags;
  ExitCode (*run)(const Invocation& invocation);
  /// If set, it changes the words before they are parsed.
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
