#include "core/campaign/hard_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {
namespace {

bool has_matching_part(const std::string& kind, const std::string& pattern) {
  return std::ranges::any_of(split(kind, '+'),
                             [&](const std::string& part) { return matches_glob(part, pattern); });
}

std::optional<Domain> parse_domain(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  Domain domain{.name = std::string(trim(text.substr(0, equals)))};
  const std::string value = lower_case(trim(text.substr(equals + 1)));
  if (value == "fixed") {
    domain.is_fixed = true;
    return domain;
  }
  if (value == "positive") {
    domain.low = 0;
    domain.excludes_zero = true;
    return domain;
  }
  const std::size_t dots = value.find("..");
  if (dots == std::string::npos || value.find("...") != std::string::npos) return std::nullopt;
  const auto read_bound = [](std::string_view bound, double& result) {
    const std::optional<double> number = parse_real(trim(bound));
    result = number.value_or(result);
    return number || trim(bound).empty();
  };
  const bool is_valid = read_bound(value.substr(0, dots), domain.low) &&
                        read_bound(value.substr(dots + 2), domain.high) && domain.low < domain.high;
  return is_valid ? std::optional(domain) : std::nullopt;
}

}  // namespace

bool HardSelection::includes(const std::string& kind) const {
  const auto matches_whole = [&](const std::string& glob) { return matches_glob(kind, glob); };
  const auto matches_part = [&](const std::string& glob) { return has_matching_part(kind, glob); };
  return !is_off && (only.empty() || std::ranges::any_of(only, matches_whole)) &&
         std::ranges::none_of(except, matches_part);
}

HardSelection read_hard_selection(const Node& node) {
  HardSelection selection;
  for (const std::string& item : split(node.text, ',')) {
    const std::string word = lower_case(trim(item));
    if (word == "none" || parse_bool(word) == false) {
      selection.is_off = true;
    } else if (word == "all") {
      selection.has_time_limit = false;
    } else if (word.starts_with('-')) {
      selection.except.push_back(word.substr(1));
    } else if (!word.empty() && word != "auto" && parse_bool(word) != true) {
      selection.only.push_back(word);
      selection.has_time_limit = false;
    }
  }
  return selection;
}

std::vector<Domain> read_domains(const Node& node) {
  std::vector<Domain> domains;
  for (const std::string& item : split(node.text, ',')) {
    const std::optional<Domain> domain = parse_domain(item);
    if (!domain) {
      node.where.refuse(
          fmt::format("'{}' is no domain; write INPUT=LOW..HIGH, where a bound may be left out, or "
                      "INPUT=positive, or INPUT=fixed, with commas between the inputs",
                      trim(item)));
    }
    if (find_named(domains, domain->name) != nullptr)
      node.where.refuse(fmt::format("'{}' has two domains; keep one", domain->name));
    domains.push_back(*domain);
  }
  return domains;
}

void check_hard_settings(const Plan& plan) {
  std::set<std::string> kinds;
  std::set<std::string> inputs;
  for (const PlannedCase& item : plan.cases) {
    for (const HardInput& hard : item.problem.hard_inputs) kinds.insert(hard.kind);
    for (const TensorSpec& input : item.problem.inputs) inputs.insert(input.name);
  }
  const std::string reason = plan.cases.front().problem.calls_functions
                                 ? "no argument is itself an array"
                                 : plan.workload.name + " offers none";
  const auto refuse = [&](const char* key, const std::string& name, const char* noun,
                          const std::set<std::string>& known) {
    throw InputError(kinds.empty()
                         ? fmt::format("{}: there are no hard inputs, since {}", key, reason)
                         : fmt::format("{}: there is no {} '{}'; {}", key, noun, name,
                                       suggest(name, std::vector(known.begin(), known.end()))));
  };
  for (const PlannedCase& item : plan.cases) {
    if (item.settings.skip) continue;
    const HardSelection& selection = item.settings.hard_inputs;
    for (const auto* patterns : {&selection.only, &selection.except}) {
      for (const std::string& pattern : *patterns) {
        const auto matches = [&](const std::string& kind) {
          return patterns == &selection.only ? matches_glob(kind, pattern)
                                             : has_matching_part(kind, pattern);
        };
        if (std::ranges::none_of(kinds, matches))
          refuse("measure.hard_inputs", pattern, "kind", kinds);
      }
    }
    for (const Domain& domain : item.settings.domains) {
      if (!inputs.contains(domain.name)) refuse("measure.domains", domain.name, "input", inputs);
    }
  }
}

}  // namespace decodebench::campaign
