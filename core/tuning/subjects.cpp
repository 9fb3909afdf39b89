#include "core/tuning/subjects.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/campaign/identity.hpp"

namespace decodebench::tuning {

using campaign::PlannedCase;
using campaign::PlannedVariant;

TuningSubject subject_of(const campaign::Plan& plan, const PlannedCase& item,
                         const PlannedVariant& variant, const Machine& machine) {
  Values parameters = item.resolved_parameters().values;
  for (const ParameterInfo& parameter : plan.workload.parameters) {
    if (parameter.type == DCB_TYPE_PATH) parameters.erase(parameter.name);
  }
  std::vector<std::string> parts{plan.workload.name, variant.library_hash, to_text(parameters),
                                 std::string(name_of(item.settings.stage)),
                                 item.settings.cold_cache ? "cold" : "warm"};
  for (const auto& [name, text] : item.problem.notes.identity) {
    if (name != "input") parts.push_back(text);
  }
  PlannedVariant nameless = variant;
  nameless.name.clear();
  return {campaign::series_identity({.identity = hash_parts(parts)}, nameless, machine),
          item.name,
          plan.workload.name,
          variant.info.name,
          variant.device.label(),
          variant.library_hash,
          machine.host};
}

PlannedVariant with_winner(PlannedVariant variant, const Winner& winner) {
  for (const auto& [name, value] : winner.options) {
    // An option that the campaign sets is not overridden.
    if (variant.options.given.insert(name).second) variant.options.values[name] = value;
  }
  variant.tuned = winner.tasks;
  // Tuned results form one series in the history, even when the winners change.
  variant.changed_options["tuned"] = true;
  return variant;
}

void apply_winners(campaign::Plan& plan, const store::Store* store, bool to_all,
                   const Machine& machine) {
  for (PlannedCase& item : plan.cases) {
    std::shared_ptr<campaign::CaseVariants> own;
    for (std::size_t i = 0; i < plan.variants.size() && !item.settings.skip; ++i) {
      const PlannedVariant& asked = plan.variants_of(item)[i];
      if (!asked.wants_tuned && (!to_all || asked.info.knobs.empty())) continue;
      if (!own)
        own = std::make_shared<campaign::CaseVariants>(
            campaign::CaseVariants{plan.variants_of(item), plan.reference_of(item)});
      PlannedVariant& variant = own->variants[i];
      const std::optional<Winner> winner =
          store != nullptr ? store->winner_of(subject_of(plan, item, asked, machine))
                           : std::nullopt;
      if (winner) variant = with_winner(variant, *winner);
      variant.remarks.push_back(
          winner ? fmt::format("tuned: the settings that won run {}", winner->run)
                 : "not tuned: the store has no winner for this case, machine and build");
    }
    if (own) item.case_variants = own;
  }
}

std::vector<std::size_t> variants_to_tune(const std::optional<std::string>& named,
                                          const campaign::Plan& plan) {
  if (named && find_named(plan.variants, *named) == nullptr) {
    throw InputError(fmt::format("--variant {}: the campaign has none; {}", *named,
                                 suggest(*named, names_of(plan.variants))));
  }
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < plan.variants.size(); ++i) {
    const auto has_knobs = [&](const campaign::PlannedCase& item) {
      return !item.settings.skip && !plan.variants_of(item)[i].info.knobs.empty();
    };
    // Variants that would share their winners are tuned only once.
    const auto is_alike = [&](std::size_t other) {
      const auto identity = [](const campaign::PlannedVariant& variant) {
        return std::tuple(variant.library_hash, variant.info.name, variant.changed_options,
                          variant.env, variant.device.label());
      };
      return identity(plan.variants[other]) == identity(plan.variants[i]);
    };
    if ((!named || plan.variants[i].name == *named) && std::ranges::any_of(plan.cases, has_knobs) &&
        std::ranges::none_of(chosen, is_alike)) {
      chosen.push_back(i);
    }
  }
  if (chosen.empty()) {
    for (const PlannedVariant& variant : plan.variants) {
      if (variant.planning_failure && (!named || variant.name == *named) &&
          is_failure(variant.planning_failure->status))
        throw InputError(
            fmt::format("{} cannot be tuned: {}", variant.name, variant.planning_failure->message));
    }
    throw InputError(
        fmt::format("{} knobs on these cases; 'decodebench plugins' shows who has some",
                    named ? *named + " has no" : "no variant has"));
  }
  return chosen;
}

}  // namespace decodebench::tuning
