// Declares one parser for each format. Each returns nullopt for a file of another format.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/importers/reading.hpp"

namespace decodebench::importers {

using Json = nlohmann::ordered_json;

std::optional<Reading> read_google_benchmark(const Json& document);
std::optional<Reading> read_hyperfine(const Json& document);
std::optional<Reading> read_ninodes(const Json& document);
std::optional<Reading> read_pytest_benchmark(const Json& document);

/// The log parsers take text from which colours and line prefixes have been removed.
std::optional<Reading> read_composable_kernel(const std::string& log);
std::optional<Reading> read_tvm(const std::string& log);

}  // namespace decodebench::importers
