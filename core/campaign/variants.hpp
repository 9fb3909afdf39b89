// Reads a campaign's `variants` and `device`, and matches them with what the plugins offer.
#pragma once

#include "core/campaign/catalog.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

inline constexpr std::size_t max_variants = 100;

/// A library that the campaign names, whose file exists but does not load.
struct UnloadableLibrary {
  std::string path;
  Location where;
  Failure failure;
};

/// Adds the library that `node` names to the catalog, or returns why it did not load. Refuses a
/// file that does not exist.
std::variant<const LibraryInfo*, UnloadableLibrary> add_library(
    const Node& node, Catalog& catalog, const Interpreter& interpreter = {});

/// One item of `variants` that has been read, but not yet matched with a plugin's variant.
struct VariantEntry {
  std::string name;
  Node use;
  std::optional<Node> device;
  const LibraryInfo* library = nullptr;  ///< The library to take it from. Null allows any.
  std::vector<Node> options;
  Texts env;
  std::optional<UnloadableLibrary> unloadable;
  bool tuned = false;
  std::optional<double> min_psnr_db;
};

/// Parses `min_psnr_db`. An empty value gives nullopt.
std::optional<double> read_min_psnr(const Node& node);

/// Reads `variants`, and adds the libraries and Python files that they need to the catalog.
std::vector<VariantEntry> read_variants(const Node& list, const std::string& workload,
                                        Catalog& catalog);

/// Marks each variant that no library offers as unloadable, assuming that it is in one of the
/// `libraries` that did not load. If there is no such variant, the campaign is refused, since those
/// libraries may have been meant to replace variants that did load.
void assign_load_failures(std::vector<VariantEntry>& entries,
                          const std::vector<UnloadableLibrary>& libraries,
                          const std::string& workload, const Catalog& catalog);

/// Fills in the plan's variants and reference, with remarks on any choice made. `device` is the
/// campaign's `device` key, or null.
void plan_variants(Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                   const Catalog& catalog, Inspector& inspector);

}  // namespace decodebench::campaign
