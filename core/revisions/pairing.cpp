#include "core/revisions/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/commands.hpp"
#include "core/campaign/devices.hpp"

namespace decodebench::revisions {
namespace {

using campaign::Plan;
using campaign::PlannedCase;
using campaign::PlannedVariant;

/// Whether the variant's code is in the side's tree. If not, both revisions run the same code.
bool comes_from_tree(const Side& side, std::size_t variant_index) {
  const PlannedVariant variant = side.variant(0, variant_index);
  const std::filesystem::path code =
      side.plan.has_commands() ? make_command(side.plan, side.plan.cases.front(), variant).folder
                               : std::filesystem::path(variant.info.library);
  return (code / "").string().starts_with((side.relocation.to / "").string());
}

/// Refuses a command that names a file in the checkout, since both revisions would use that copy.
void refuse_paths_into_checkout(const Side& side, std::size_t variant_index) {
  if (!side.plan.has_commands()) return;
  const std::string text =
      make_command(side.plan, side.plan.cases.front(), side.variant(0, variant_index)).text;
  for (const std::string& word : shell_split(text).value_or(std::vector<std::string>{})) {
    std::error_code ignored;
    const std::filesystem::path own = side.relocation.relocate(word);
    if (own != word && std::filesystem::is_regular_file(own, ignored)) {
      throw InputError(
          fmt::format("--revisions: {} is in your checkout, so both revisions would use that one "
                      "file; give a relative path",
                      word));
    }
  }
}

/// Hides local folders, since the summary is meant for a pull request, whose readers lack them.
std::vector<std::pair<std::string, std::string>> path_aliases(const Side& older,
                                                              const Side& newer) {
  return {{installed_program(), "decodebench"}, {older.relocation.to / "", ""},
          {newer.relocation.to / "", ""},       {older.relocation.to, "."},
          {newer.relocation.to, "."},           {cache_folder() / "", ""},
          {older.relocation.from / "", ""},     {installed_prefix() / "lib/", ""}};
}

/// Adds the newer side's remarks to the plan's without repeats, and says what each revision is.
void merge_remarks(Plan& plan, const Side& older, const Side& newer) {
  plan.remarks.insert(plan.remarks.end(), newer.plan.remarks.begin(), newer.plan.remarks.end());
  for (std::string& remark : plan.remarks) remark = plan.with_path_aliases(remark);
  std::set<std::string> seen;
  std::erase_if(plan.remarks, [&](const std::string& remark) {
    return remark.starts_with(campaign::auto_chose_cpu) || !seen.insert(remark).second;
  });
  for (const Side* side : {&older, &newer}) {
    const Commit& commit = side->revision.commit;
    const std::string hash = commit.hash.substr(0, 12);
    plan.remarks.push_back(fmt::format("{} is {}\"{}\".", side->revision.name,
                                       hash == side->revision.name ? "" : hash + ", ",
                                       commit.subject));
  }
}

}  // namespace

PlannedVariant Side::variant(std::size_t case_index, std::size_t variant_index) const {
  PlannedVariant own = plan.variants_of(plan.cases.at(case_index)).at(variant_index);
  own.name = revision.name;
  own.tree = relocation;
  if (first_answers.contains({case_index, variant_index}))
    own.first_answer_hash = first_answers.at({case_index, variant_index});
  return own;
}

std::vector<std::size_t> variants_to_race(const Side& older, const Side& newer) {
  std::vector<std::size_t> variant_indices;
  for (std::size_t variant_index = 0; variant_index < newer.plan.variants.size(); ++variant_index) {
    refuse_paths_into_checkout(newer, variant_index);
    if (comes_from_tree(older, variant_index) && comes_from_tree(newer, variant_index))
      variant_indices.push_back(variant_index);
  }
  if (!variant_indices.empty()) return variant_indices;
  throw InputError(
      "--revisions: no variant of the campaign comes from this repository at both revisions. Name "
      "what --build makes in 'plugins', 'plugin' or --plugin-path, or give commands a 'folder' in "
      "it");
}

Plan pair_up(const Side& older, const Side& newer) {
  const std::vector<std::size_t> variant_indices = variants_to_race(older, newer);
  Plan plan = older.plan;
  plan.cases.clear();
  for (std::size_t case_index = 0; case_index < older.plan.cases.size(); ++case_index) {
    for (const std::size_t variant_index : variant_indices) {
      PlannedCase item = older.plan.cases[case_index];
      const std::string& name = older.plan.variants[variant_index].name;
      campaign::CaseVariants case_variants{
          {older.variant(case_index, variant_index), newer.variant(case_index, variant_index)},
          older.plan.reference_of(item)};
      case_variants.reference.tree = older.relocation;
      // These series names let a history follow the newer side whatever it was called, and notice
      // when the baseline's commit changes.
      case_variants.variants[0].series_name = older.revision.commit.hash;
      case_variants.variants[1].series_name = "the newer revision";
      if (variant_indices.size() > 1 || item.name == plan.workload.name)
        item.name = item.name == plan.workload.name ? name : item.name + ", " + name;
      item.identity = hash_parts({item.identity, name});
      item.position = std::ssize(plan.cases);
      item.case_variants = std::make_shared<campaign::CaseVariants>(std::move(case_variants));
      plan.cases.push_back(std::move(item));
    }
  }
  plan.variants = plan.cases.front().case_variants->variants;
  plan.baseline = 0;
  plan.commit = newer.revision.commit;
  plan.text += fmt::format("\n# at {} and {}\n", older.revision.commit.hash, plan.commit->hash);
  for (const PluginRecord& plugin : newer.plan.plugins) {
    if (plan.builds.emplace(plugin.path, newer.plan.builds.at(plugin.path)).second)
      plan.plugins.push_back(plugin);
  }

  plan.path_aliases = path_aliases(older, newer);
  merge_remarks(plan, older, newer);
  return plan;
}

}  // namespace decodebench::revisions
