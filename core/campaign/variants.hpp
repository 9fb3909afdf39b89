// The campaign's `variants` and `device`, matched with what the plugins offer.
#pragma once

#include "core/campaign/catalog.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

inline constexpr std::size_t max_variants = 100;

/// A library that the campaign names, and that is there but does not load.
struct UnloadableLibrary {
  std::string path;
  Location where;
  Failure failure;
};

/// Adds the library that `node` names to the catalog, or says why it cannot. Refuses a missing one.
std::variant<const LibraryInfo*, UnloadableLibrary> add_library(
    const Node& node, Catalog& catalog, const Interpreter& interpreter = {});

/// One item of `variants`, read but not yet matched.
struct VariantEntry {
  std::string name;
  Node use;
  std::optional<Node> device;
  const LibraryInfo* library = nullptr;  ///< from `plugin` or `python`; null for any
  std::vector<Node> options;
  Texts env;
  std::optional<UnloadableLibrary> unloadable;
  bool tuned = false;
  std::optional<double> min_psnr_db;
};

/// None for an empty value.
std::optional<double> read_min_psnr(const Node& node);

/// Adds to the catalog each `plugin` and `python`, and each bundled script that is asked for.
std::vector<VariantEntry> read_variants(const Node& list, const std::string& workload,
                                        Catalog& catalog);

/// Variants that no library offers are taken to be those of the `plugins` that did not load. With
/// no such variant the campaign is refused, since those might have been meant to replace working
/// ones.
void blame_unloadable(std::vector<VariantEntry>& entries,
                      const std::vector<UnloadableLibrary>& libraries, const std::string& workload,
                      const Catalog& catalog);

/// Fills in the plan's variants and reference, with remarks on any choice made. `device` is the
/// campaign's; it may be null.
void plan_variants(Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                   const Catalog& catalog, Inspector& inspector);

}  // namespace decodebench::campaign
