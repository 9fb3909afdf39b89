#include "cli/command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <boost/program_options/value_semantic.hpp>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/value.hpp"
#include "core/campaign/catalog.hpp"
#include "reports/plot/raster.hpp"

namespace decodebench::cli {

namespace fs = std::filesystem;
namespace po = boost::program_options;

namespace {

std::string list_formats(const Formats& formats) {
  std::string text;
  for (const Format format : formats) {
    text += fmt::format("{}{}",
                        text.empty()               ? ""
                        : format == formats.back() ? " or "
                                                   : ", ",
                        name_of(format));
  }
  return text;
}

Format choose_format(const Invocation& invocation, const std::optional<std::string>& file) {
  const Texts extensions{{".json", "json"},   {".md", "markdown"}, {".markdown", "markdown"},
                         {".csv", "csv"},     {".html", "html"},   {".htm", "html"},
                         {".svg", "svg"},     {".png", "png"},     {".pdf", "pdf"},
                         {".trace", "trace"}, {".jpg", "jpeg"},    {".xlsx", "xlsx"}};
  const auto implied =
      extensions.find(lower_case(fs::path(file.value_or("")).extension().string()));
  const std::string name =
      invocation.value("format").value_or(implied != extensions.end() ? implied->second : "text");
  for (const Format format : invocation.formats) {
    if (name_of(format) == name) return format;
  }
  throw InputError(
      invocation.has("format")
          ? fmt::format("--format {}: choose {}", name, list_formats(invocation.formats))
          : fmt::format("-o {}: this writes no {}; choose {}", *file, name,
                        list_formats(invocation.formats)));
}

bool is_database(const std::string& path) {
  std::error_code ignored;
  const std::string main_file =
      path.ends_with("-wal") || path.ends_with("-shm") ? path.substr(0, path.size() - 4) : path;
  std::string magic;
  if (fs::is_regular_file(main_file, ignored)) std::getline(std::ifstream(main_file), magic, '\0');
  return magic == "SQLite format 3";
}

}  // namespace

Flags::Flags() : description_("Options", 100) { boolean("help,h", "Show this help"); }

Flags& Flags::boolean(const char* name, const char* help) {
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

Flags& Flags::pairs(const char* name, const char* placeholder, const char* help) {
  struct TwoTokens : po::typed_value<std::vector<std::string>> {
    using typed_value::typed_value;
    [[nodiscard]] unsigned min_tokens() const override { return 2; }
    [[nodiscard]] unsigned max_tokens() const override { return 2; }
  };
  description_.add_options()(name, (new TwoTokens(nullptr))->value_name(placeholder), help);
  return *this;
}

Flags& Flags::store() { return value("db", "FILE", "The store (default: decodebench.db)"); }

Flags& Flags::output(Format last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) formats_.push_back(static_cast<Format>(i));
  const std::string help = list_formats(formats_) + " (default: by the name of -o, or else text)";
  return value("format", "FORMAT", help.c_str())
      .value("output,o", "FILE", "Write to this file, not to standard output");
}

Flags& Flags::details() {
  return boolean("details", "Add every figure, and the notes on the method, to the text");
}

Flags& Flags::plugin_path() {
  return repeated("plugin-path", "PATH",
                  "A plugin library, a folder of them, or a Python file; may be repeated")
      .value("interpreter", "PYTHON",
             "For Python plugins that name none (default: $DECODEBENCH_PYTHON, or python3)");
}

std::optional<std::string> Invocation::value(const char* name) const {
  if (!has(name)) return std::nullopt;
  if (text(name).empty()) throw InputError(fmt::format("--{} is empty; give it a value", name));
  return text(name);
}

std::string Invocation::text(const char* name) const {
  return has(name) ? flags[name].as<std::string>() : "";
}

std::vector<std::string> Invocation::values(const char* name) const {
  return has(name) ? flags[name].as<std::vector<std::string>>() : std::vector<std::string>{};
}

void apply_interpreter_flag(const Invocation& invocation) {
  if (const auto interpreter = invocation.value("interpreter"))
    ::setenv("DECODEBENCH_PYTHON", interpreter->c_str(), 1);
}

std::vector<fs::path> plugin_search_path(const Invocation& invocation) {
  apply_interpreter_flag(invocation);
  return campaign::search_path(invocation.values("plugin-path"));
}

campaign::LoadOptions load_options(const Invocation& invocation) {
  return {plugin_search_path(invocation), invocation.values("set"), invocation.values("filter")};
}

void print_status(const std::string& line) { std::fputs((printable(line) + "\n").c_str(), stderr); }

std::optional<Seconds> duration_flag(const Invocation& invocation, const char* flag) {
  const std::optional<std::string> text = invocation.value(flag);
  if (!text) return std::nullopt;
  const std::optional<Seconds> time = parse_duration(*text);
  if (!time || *time <= Seconds{})
    throw InputError(fmt::format("--{} {}: give a time such as 500ms or 5min", flag, *text));
  return time;
}

std::optional<std::int64_t> integer_flag(const Invocation& invocation, const char* flag,
                                         std::int64_t minimum) {
  const std::optional<std::string> text = invocation.value(flag);
  if (!text) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(*text);
  if (!number || *number < minimum)
    throw InputError(
        fmt::format("--{} {}: give a whole number of at least {}", flag, *text, minimum));
  return number;
}

Output::Output(const Invocation& invocation)
    : file_(invocation.value("output")), format_(choose_format(invocation, file_)) {
  if (file_ == "-") file_.reset();
  if (format_ == Format::png) {
    reports::plot::require_rasteriser();
    if (!file_ && ::isatty(STDOUT_FILENO) != 0)
      throw InputError("--format png: name a file with -o");
  }
  if (!file_) return;
  require_writable(*file_);
  if (is_database(*file_))
    throw InputError(fmt::format(
        "-o {} would overwrite the store or another database; choose another name", *file_));
  std::vector<std::string> protected_paths = invocation.operands;
  protected_paths.push_back(invocation.store_path());
  for (const std::string& path : protected_paths) {
    std::error_code ignored;
    if (path.empty()) continue;
    if (fs::weakly_canonical(fs::absolute(*file_), ignored) ==
        fs::weakly_canonical(fs::absolute(path), ignored)) {
      throw InputError(fmt::format("-o {} would overwrite {}; choose another name", *file_,
                                   path == protected_paths.back() ? "the store" : "an input"));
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
