#include "core/suites/expand.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/campaign/filters.hpp"
#include "core/campaign/secrets.hpp"
#include "core/suites/frameworks.hpp"

namespace decodebench::suites {
namespace {

using campaign::Plan;
using campaign::PlannedCase;
using campaign::PlannedVariant;

/// One variant's suite, indexed for matching.
struct Side {
  std::optional<ListedSuite> listed;
  std::map<std::string, const campaign::Benchmark*> by_name = {};
};

bool lies_in(const std::string& benchmark, const std::string& part) {
  return part.empty() || benchmark == part || benchmark.starts_with(part + "/") ||
         benchmark.starts_with(part + "::");
}

/// Returns the names of all the sides' benchmarks, and of the broken parts in which none is known.
std::vector<std::string> benchmark_names(const std::vector<Side>& sides) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Side& side : sides) {
    if (!side.listed) continue;
    for (const campaign::Benchmark& benchmark : side.listed->listing.benchmarks) {
      if (seen.insert(benchmark.name).second) names.push_back(benchmark.name);
    }
  }
  for (const Side& side : sides) {
    if (!side.listed || seen.empty()) continue;
    for (const BrokenPart& part : side.listed->listing.broken) {
      if (part.is_reported && std::ranges::none_of(names, [&](const std::string& name) {
            return lies_in(name, part.name);
          }))
        names.push_back(part.name);
    }
  }
  return names;
}

/// Gives the variant its benchmark of this name, or else the reason why it has none.
void assign_benchmark(PlannedVariant& variant, const Side& side, const std::string& name) {
  if (!side.listed) return;
  if (side.by_name.contains(name)) {
    variant.benchmark = *side.by_name.at(name);
    return;
  }
  const std::vector<BrokenPart>& broken = side.listed->listing.broken;
  const auto part =
      std::ranges::find_if(broken, [&](const BrokenPart& one) { return lies_in(name, one.name); });
  variant.planning_failure =
      part != broken.end()
          ? part->failure
          : Failure(Status::skipped, "it has no such benchmark", Failure::Kind::excluded);
}

/// Applies the defaults of suites, whose benchmarks are many and are each sampled briefly.
void set_suite_settings(campaign::Settings& settings, const Framework& framework) {
  Arguments& arguments = settings.arguments;
  arguments.values[framework_key] = framework.id;
  const auto set_default = [&](const char* key, Seconds& setting, Seconds value) {
    if (!arguments.given.contains(key)) arguments.values[key] = (setting = value).count();
  };
  set_default("time_budget", settings.time_budget, std::chrono::seconds(1));
  set_default("measure.sample_time", settings.sample_time, std::chrono::milliseconds(5));
}

/// A resident process keeps the files and servers that it started with, so no other variant's build
/// or setup may replace them.
void require_shared_setup(const std::vector<Side>& sides, commands::Setups& setups) {
  for (const Side& side : sides) {
    if (!side.listed || side.listed->framework->start_resident == nullptr) continue;
    const commands::Setups::Steps steps = setups.needed_by(side.listed->suite.command);
    if (steps.build)
      throw InputError(
          "--revisions: both builds install into one place, and the two sides of a pytest suite "
          "must run at the same time. Leave the installing out of --build: each revision's package "
          "is imported from its own tree");
    if (steps.setup)
      throw InputError(
          "the two sides of a pytest suite run at the same time, so they cannot have setups of "
          "their own. Run the setup before decodebench, or as part of --build");
  }
}

/// Refuses two checkouts that import one copy of their package, as they do after `pip install -e`.
/// A race of revisions has a fuller check of its own.
void require_own_packages(const std::vector<Side>& sides) {
  std::map<std::string, std::string> package_by_source;
  for (const Side& side : sides) {
    if (!side.listed || side.listed->suite.command.tree) continue;
    for (const auto& [package, source] : side.listed->listing.imported_from) {
      const std::string& other = package_by_source.try_emplace(source, package).first->second;
      if (other == package) continue;
      throw InputError(
          fmt::format("the suites of {} and {} both import {}, so one copy would race itself. Put "
                      "the folder that holds each package on its command's PYTHONPATH, as in "
                      "'PYTHONPATH=src pytest', or use --revisions",
                      other, package, source));
    }
  }
}

/// Lists the suite of each variant that takes part in the case.
std::vector<Side> list_sides(const Plan& plan, const PlannedCase& item, commands::Setups& setups) {
  std::vector<Side> sides;
  for (const PlannedVariant& variant : plan.variants_of(item)) {
    Side& side = sides.emplace_back();
    if (variant.planning_failure || item.settings.skip) continue;
    side.listed = list_suite(make_command(plan, item, variant), item.settings, setups);
  }
  for (Side& side : sides) {
    if (!side.listed) continue;
    for (const campaign::Benchmark& benchmark : side.listed->listing.benchmarks)
      side.by_name[benchmark.name] = &benchmark;
  }
  return sides;
}

/// Throws if a side is a suite that cannot be listed. Timing its whole process would mean nothing.
void require_listable(const Plan& plan, const PlannedCase& item, const std::vector<Side>& sides) {
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const std::optional<ListedSuite>& listed = sides[i].listed;
    if (!listed) continue;
    const auto part = std::ranges::find(listed->listing.broken, true, &BrokenPart::is_reported);
    if (part == listed->listing.broken.end()) continue;
    const PlannedVariant& variant = plan.variants_of(item)[i];
    const std::string text = fmt::format(
        "{} is a benchmark suite, but {}{}. --no-suite times its whole process.\n{}", variant.name,
        part->name.empty() ? "" : part->name + " fails: ", part->failure.message,
        part->failure.log);
    throw VariantError(
        std::string(trim(campaign::hide_in_output(plan.with_path_aliases(text), variant.env))));
  }
}

/// Returns one case for each benchmark, or the case itself if its commands are not suites.
std::vector<PlannedCase> expand_case(const Plan& plan, const PlannedCase& item,
                                     commands::Setups& setups) {
  const std::vector<Side> sides = list_sides(plan, item, setups);
  const std::vector<std::string> names = benchmark_names(sides);
  if (names.empty()) {
    require_listable(plan, item, sides);
    return {item};
  }
  const std::vector<PlannedVariant>& variants = plan.variants_of(item);
  const auto suite =
      std::ranges::find_if(sides, [](const Side& side) { return !side.by_name.empty(); });
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (sides[i].listed || variants[i].planning_failure) continue;
    throw InputError(
        fmt::format("{} is a benchmark suite, but {} is missing, is no suite, or has no "
                    "benchmarks. --no-suite times their whole processes",
                    variants[suite - sides.begin()].name, variants[i].name));
  }
  require_shared_setup(sides, setups);
  require_own_packages(sides);

  PlannedCase model = item;
  set_suite_settings(model.settings, *suite->listed.value().framework);
  std::vector<PlannedCase> cases;
  for (const std::string& name : names) {
    PlannedCase& own = cases.emplace_back(model);
    own.name = valid_utf8(plan.cases.size() > 1 ? item.name + ": " + name : name);
    own.identity = hash_parts({item.identity, name});
    campaign::CaseVariants own_variants{variants, plan.reference_of(item)};
    for (std::size_t i = 0; i < sides.size(); ++i)
      assign_benchmark(own_variants.variants[i], sides[i], name);
    own.case_variants = std::make_shared<campaign::CaseVariants>(std::move(own_variants));
  }
  return cases;
}

}  // namespace

void expand_suites(Plan& plan) {
  if (!plan.has_commands()) return;
  commands::Setups setups;
  std::vector<PlannedCase> cases;
  for (const PlannedCase& item : plan.cases)
    std::ranges::move(expand_case(plan, item, setups), std::back_inserter(cases));
  if (std::ranges::any_of(cases, &PlannedCase::is_benchmark)) {
    for (std::size_t i = 0; i < cases.size(); ++i) cases[i].position = static_cast<std::int64_t>(i);
  }
  campaign::apply_filters(cases, std::exchange(plan.pending_filters, {}),
                          [](const PlannedCase& item) { return item.name; });
  plan.cases = std::move(cases);
}

}  // namespace decodebench::suites
