#include "core/cli/command.hpp"

#include <fmt/core.h>

#include <boost/program_options/value_semantic.hpp>
#include <cerrno>
#include <cstdio>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace decodebench::cli {

namespace fs = std::filesystem;
namespace po = boost::program_options;

Flags::Flags() : description_("Options", 100) { toggle("help,h", "Show this help"); }

Flags& Flags::toggle(const char* name, const char* help) {
  description_.add_options()(name, help);
  return *this;
}

Flags& Flags::value(const char* name, const char* placeholder, const char* help) {
  description_.add_options()(name, po::value<std::string>()->value_name(placeholder), help);
  return *this;
}

Flags& Flags::repeated(const char* name, const char* placeholder, const char* help) {
  description_.add_options()(name, po::value<std::vector<std::string>>()->value_name(placeholder),
                             help);
  return *this;
}

Flags& Flags::store() { return value("db", "FILE", "The store (default: decodebench.db)"); }

Flags& Flags::output() {
  return value("format", "FORMAT", "text or json (default: by the name of -o, or else text)")
      .value("output,o", "FILE", "Write to this file, not to standard output");
}

Flags& Flags::plugin_path() {
  return repeated("plugin-path", "PATH", "A plugin library, or a folder of them; may be repeated");
}

std::optional<std::string> Invocation::value(const char* name) const {
  if (!has(name)) return std::nullopt;
  const auto& text = flags[name].as<std::string>();
  if (text.empty() && std::string_view(name) != "label")
    throw InputError(fmt::format("--{} is empty; give it a value", name));
  return text;
}

std::vector<std::string> Invocation::values(const char* name) const {
  return has(name) ? flags[name].as<std::vector<std::string>>() : std::vector<std::string>{};
}

void announce(const std::string& line) { std::fputs((printable(line) + "\n").c_str(), stderr); }

Output::Output(const Invocation& invocation) : file_(invocation.value("output")) {
  if (file_ == "-") file_.reset();
  const bool named_json = file_ && lower_case(*file_).ends_with(".json");
  const std::string format = invocation.value("format").value_or(named_json ? "json" : "text");
  if (format != "text" && format != "json") {
    throw InputError(fmt::format("--format {}: choose text or json", format));
  }
  json_ = format == "json";
  if (!file_) return;
  require_writable(*file_);
  std::vector<std::string> precious = invocation.operands;
  precious.push_back(invocation.store_path());
  for (const std::string& path : precious) {
    std::error_code ignored;
    if (fs::weakly_canonical(fs::absolute(*file_), ignored) ==
        fs::weakly_canonical(fs::absolute(path), ignored)) {
      throw InputError(fmt::format("-o {} would overwrite {}; choose another name", *file_,
                                   path == precious.back() ? "the store" : "an input"));
    }
  }
}

void Output::write(const std::string& contents) const {
  if (file_) {
    write_file(*file_, contents);
  } else if (std::fwrite(contents.data(), 1, contents.size(), stdout) != contents.size() ||
             std::fflush(stdout) != 0) {
    if (errno != EPIPE) throw_system_error("write to standard output");
  }
}

}  // namespace decodebench::cli
