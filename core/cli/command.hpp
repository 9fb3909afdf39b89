// What the commands share: their table entry, their flags, and the way results leave.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// A command's flags, before parsing.
class Flags {
 public:
  Flags();

  Flags& toggle(const char* name, const char* help);
  Flags& value(const char* name, const char* placeholder, const char* help);
  Flags& repeated(const char* name, const char* placeholder, const char* help);

  Flags& store();        ///< --db
  Flags& output();       ///< --format and -o
  Flags& plugin_path();  ///< --plugin-path

  [[nodiscard]] const boost::program_options::options_description& description() const {
    return description_;
  }

 private:
  boost::program_options::options_description description_;
};

/// A command line, parsed.
struct Invocation {
  boost::program_options::variables_map flags;
  std::vector<std::string> operands;
  std::string command_line;  ///< that repeats it in a shell

  [[nodiscard]] bool has(const char* name) const { return flags.count(name) > 0; }
  [[nodiscard]] std::optional<std::string> value(const char* name) const;
  [[nodiscard]] std::vector<std::string> values(const char* name) const;
  [[nodiscard]] std::string store_path() const { return value("db").value_or("decodebench.db"); }
};

/// Where results go, and in which format. Made first, so that a bad choice wastes no measuring.
class Output {
 public:
  explicit Output(const Invocation& invocation);

  [[nodiscard]] bool wants_json() const { return json_; }
  void write(const std::string& contents) const;

 private:
  std::optional<std::string> file_;
  bool json_ = false;
};

/// One line on standard error.
void announce(const std::string& line);

struct Command {
  std::string name;
  std::string operands;  ///< "CAMPAIGN", "[RUN]": brackets mark those that may be left out
  std::string summary;
  std::string notes;  ///< the rest of --help, examples included
  Flags flags;
  ExitCode (*run)(const Invocation& invocation);
};

Command run_command();
Command report_command();
Command runs_command();
Command plugins_command();
Command exec_command();
Command doctor_command();

}  // namespace decodebench::cli
