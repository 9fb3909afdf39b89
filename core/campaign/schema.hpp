// Generates a JSON Schema for campaign files, which editors use to complete and check them.
#pragma once

#include "core/campaign/catalog.hpp"

namespace decodebench::campaign {

/// Returns a schema that checks the parameters and options of the catalog's plugins, and accepts
/// anything for other plugins.
std::string json_schema(const Catalog& catalog);

}  // namespace decodebench::campaign
