// Declares one parser for each format. Each returns nullopt for a file of another format.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/importers/parsed_file.hpp"

namespace decodebench::importers {

using Json = nlohmann::ordered_json;

std::optional<ParsedFile> read_google_benchmark(const Json& document);
std::optional<ParsedFile> read_hyperfine(const Json& document);
std::optional<ParsedFile> read_ninodes(const Json& document);
std::optional<ParsedFile> read_pytest_benchmark(const Json& document);

/// The log parsers take text from which colours and line prefixes have been removed.
std::optional<ParsedFile> read_composable_kernel(const std::string& log);
std::optional<ParsedFile> read_tvm(const std::string& log);

}  // namespace decodebench::importers
