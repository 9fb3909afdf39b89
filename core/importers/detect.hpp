// From a file's text to what it holds, whatever its format.
#pragma once

#include <string_view>

#include "core/importers/reading.hpp"

namespace decodebench::importers {

struct Format {
  std::string_view id;  ///< stored with the run, and part of its cases' identity
  std::string_view title;
};

struct Source {
  std::string path;
  Format format;
  Reading reading;
  std::string variant = {};  ///< that the user has named it for
};

/// Throws an InputError for an unknown format, or a file with no whole record.
Source read_source(const std::string& path, std::string text);

}  // namespace decodebench::importers
