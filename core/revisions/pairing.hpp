// One plan in which two revisions race, from the same campaign as each of them reads it.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/revisions/repository.hpp"

namespace decodebench::revisions {

struct Side {
  Revision revision;
  campaign::Relocation tree;
  campaign::Plan plan;
};

/// Its two variants are the revisions. It has a case for each case of the campaign and each variant
/// that comes from the repository. The older revision gives the right answers.
campaign::Plan pair_up(const Side& older, const Side& newer);

}  // namespace decodebench::revisions
