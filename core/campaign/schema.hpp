// A JSON Schema of campaigns, for editors.
#pragma once

#include "core/campaign/catalog.hpp"

namespace decodebench::campaign {

/// It knows the parameters and options of what the catalog holds, and lets those of other plugins
/// pass.
std::string json_schema(const Catalog& catalog);

}  // namespace decodebench::campaign
