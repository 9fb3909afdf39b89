#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/load.hpp"
#include "core/importers/arrange.hpp"
#include "reports/render.hpp"
#include "tensorfile/safetensors.hpp"
#include "tests/campaign/fake_inspector.hpp"
#include "tests/fuzz/memory_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace decodebench::fuzz {
namespace {

void require(bool promise, const std::string& broken) {
  if (!promise) throw std::logic_error(broken);
}

}  // namespace

bool campaign(const std::string& bytes) {
  campaign::FakeInspector inspector;
  try {
    // To this inspector any file is a library.
    const campaign::Plan plan =
        campaign::read_campaign(bytes, "c.yaml", {{"/proc/self/exe"}}, inspector);
    require(plan.baseline < plan.variants.size() && !plan.cases.empty(), "a plan with no work");
    return true;
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("c.yaml:"),
            std::string("no place in: ") + error.what());
    return false;
  }
}

bool results(const std::string& bytes) {
  RunRecord run;
  try {
    run = importers::arrange({importers::read_source("file", bytes)}, {});
  } catch (const InputError&) {
    return false;
  }
  const analysis::Summary summary = analysis::summarise(std::move(run));
  require(reports::render(summary, reports::Format::text).find('\x1b') == std::string::npos,
          "an escape sequence");
  const std::string page = reports::render(summary, reports::Format::html);
  require(page.find("<script") == page.rfind("<script"), "a second script");
  return true;
}

bool safetensors(const std::string& bytes) {
  const MemoryFile file(bytes);
  std::optional<tensorfile::Reader> reader;
  try {
    reader.emplace(file.path());
  } catch (const tensorfile::Error&) {
    return false;
  }
  for (const auto& [name, entry] : reader->entries()) {
    require(reader->bytes(name).size() <= bytes.size(), "a tensor larger than its file");
    if (!entry.is_float()) continue;
    std::int64_t count = 1;
    for (const std::int64_t length : entry.shape) count *= length;
    require(std::ssize(reader->floats(name)) == count, "a tensor unlike its shape");
  }
  return true;
}

bool values(const std::string& bytes) {
  const std::string shown = printable(bytes);
  require(shown.find_first_of("\x1b\r\n") == std::string::npos && printable(shown) == shown,
          "unprintable");
  require(display_width(shown) <= 2 * shown.size(), "too wide");
  const std::optional<double> real = parse_real(bytes);
  require(real || !parse_integer(bytes), "a whole number that is no number");
  const std::optional<Seconds> time = parse_duration(bytes);
  if (time)
    require(std::isfinite(time->count()) && !format_rough_time(*time).empty() &&
                !format_time(*time).empty(),
            "an endless duration");
  const std::optional<std::int64_t> size = parse_bytes(bytes);
  if (size) require(!format_bytes(*size).empty(), "a size that cannot be shown");
  return real || time || size || parse_bool(bytes);
}

}  // namespace decodebench::fuzz
