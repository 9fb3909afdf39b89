// Makes the keys under which a tuning's results are stored, and applies stored winners to a plan.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/store/store.hpp"

namespace decodebench::tuning {

/// Identifies a variant on a case, on this machine and with this build of the plugin. Their names,
/// and the source of the inputs, do not count.
TuningSubject subject_of(const campaign::Plan& plan, const campaign::PlannedCase& item,
                         const campaign::PlannedVariant& variant, const Machine& machine);

/// Returns the indices of the variants with knobs, or that of the `named` one. Throws an InputError
/// if there is none.
std::vector<std::size_t> variants_to_tune(const std::optional<std::string>& named,
                                          const campaign::Plan& plan);

campaign::PlannedVariant with_winner(campaign::PlannedVariant variant, const Winner& winner);

/// Gives the stored winners to the variants that want them, or with `to_all` to every one with
/// knobs. Each gets a remark that says whether it was tuned. `store` may be null.
void apply_winners(campaign::Plan& plan, const store::Store* store, bool to_all,
                   const Machine& machine);

}  // namespace decodebench::tuning
