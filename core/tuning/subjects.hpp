// What a tuning's results are kept under, and how a plan takes them up again.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/store/store.hpp"

namespace decodebench::tuning {

/// One variant on one case, whatever their names and wherever the inputs come from; on this
/// machine, and with this build of the plugin.
TuningSubject subject_of(const campaign::Plan& plan, const campaign::PlannedCase& item,
                         const campaign::PlannedVariant& variant, const Machine& machine);

/// The places of those with knobs, or of the `named` one. Throws an InputError if there is none.
std::vector<std::size_t> variants_to_tune(const std::optional<std::string>& named,
                                          const campaign::Plan& plan);

campaign::PlannedVariant with_winner(campaign::PlannedVariant variant, const Winner& winner);

/// Gives the stored winners to the variants that want them, or with `to_all` to every one with
/// knobs. Each remarks on what it got. `store` may be null.
void apply_winners(campaign::Plan& plan, const store::Store* store, bool to_all,
                   const Machine& machine);

}  // namespace decodebench::tuning
