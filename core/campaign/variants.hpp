// The campaign's `variants` and `device`, matched with what the plugins offer.
#pragma once

#include "core/campaign/catalog.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

inline constexpr std::size_t most_variants = 100;

/// One item of `variants`, read but not yet matched.
struct VariantEntry {
  std::string name;
  Node use;
  std::optional<Node> device;
  std::string library;  ///< from `plugin`; empty for any
  std::vector<Node> options;
  Texts env;
};

/// Adds each `plugin` to the catalog.
std::vector<VariantEntry> read_variants(const Node& list, Catalog& catalog);

/// Fills in the plan's variants and reference, with remarks on any choice made. `device` is the
/// campaign's; it may be null.
void plan_variants(Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                   const Catalog& catalog, Inspector& inspector);

}  // namespace decodebench::campaign
