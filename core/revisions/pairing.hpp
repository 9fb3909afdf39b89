// One plan in which two revisions race, from the same campaign as each of them reads it.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/revisions/repository.hpp"

namespace decodebench::revisions {

/// The hash of each command's answer in its first run in a tree, by its case's and its own place in
/// the plan.
using FirstAnswers = std::map<std::pair<std::size_t, std::size_t>, std::string>;

struct Side {
  Revision revision;
  campaign::Relocation tree;
  campaign::Plan plan;
  FirstAnswers first_answers = {};

  /// Returns a variant on a case, named after the revision and set to run in its tree.
  [[nodiscard]] campaign::PlannedVariant variant(std::size_t item, std::size_t place) const;
};

/// Returns the places of the variants that come from the repository. Throws an InputError if there
/// is none.
std::vector<std::size_t> variants_to_race(const Side& older, const Side& newer);

/// Its two variants are the revisions. It has a case for each case of the campaign and each variant
/// that comes from the repository. The older revision gives the right answers.
campaign::Plan pair_up(const Side& older, const Side& newer);

}  // namespace decodebench::revisions
