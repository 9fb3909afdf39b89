// Detects the format of another tool's file, and parses it.
#pragma once

#include <string_view>

#include "core/importers/parsed_file.hpp"

namespace decodebench::importers {

struct Format {
  std::string_view id;  ///< The id is stored with the run, and is part of its cases' identities.
  std::string_view title;
};

struct Source {
  std::string path;
  Format format;
  ParsedFile parsed;
  std::string variant = {};  ///< The variant name that the user gave the file, as in old=FILE.
};

/// Parses a file's text. Throws an InputError for an unknown format, or if no record is complete.
Source read_source(const std::string& path, std::string text);

}  // namespace decodebench::importers
