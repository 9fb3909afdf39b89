// Merges two revisions' plans of the same campaign into one plan, in which the revisions race.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/revisions/repository.hpp"

namespace decodebench::revisions {

/// The hash of each command's first answer in a tree, by the indices of its case and its variant.
using FirstAnswers = std::map<std::pair<std::size_t, std::size_t>, std::string>;

/// One revision of a race, with the campaign as it was planned in that revision's tree.
struct Side {
  Revision revision;
  campaign::Relocation relocation;
  campaign::Plan plan;
  FirstAnswers first_answers = {};

  /// Returns a variant on a case, named after the revision and set to run in its tree.
  [[nodiscard]] campaign::PlannedVariant variant(std::size_t case_index,
                                                 std::size_t variant_index) const;
};

/// Returns the indices of the variants whose code is in the repository, or throws an InputError.
std::vector<std::size_t> variants_to_race(const Side& older, const Side& newer);

/// Returns a plan whose two variants are the revisions. It has a case for each pair of a campaign's
/// case and a variant from the repository. The older revision gives the reference answers.
campaign::Plan pair_up(const Side& older, const Side& newer);

}  // namespace decodebench::revisions
