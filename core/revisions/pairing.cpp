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

/// Otherwise both revisions would run the same code.
bool comes_from_tree(const Side& side, std::size_t place) {
  const PlannedVariant variant = side.variant(0, place);
  const std::filesystem::path code =
      side.plan.has_commands() ? make_command(side.plan, side.plan.cases.front(), variant).folder
                               : std::filesystem::path(variant.info.library);
  return (code / "").string().starts_with((side.tree.to / "").string());
}

/// Both revisions would use the checkout's copy.
void refuse_paths_into_checkout(const Side& side, std::size_t place) {
  if (!side.plan.has_commands()) return;
  const std::string text =
      make_command(side.plan, side.plan.cases.front(), side.variant(0, place)).text;
  for (const std::string& word : shell_words(text).value_or(std::vector<std::string>{})) {
    std::error_code ignored;
    const std::filesystem::path own = side.tree.relocate(word);
    if (own != word && std::filesystem::is_regular_file(own, ignored)) {
      throw InputError(
          fmt::format("--revisions: {} is in your checkout, so both revisions would use that one "
                      "file; give a relative path",
                      word));
    }
  }
}

}  // namespace

PlannedVariant Side::variant(std::size_t item, std::size_t place) const {
  PlannedVariant own = plan.variants_of(plan.cases.at(item)).at(place);
  own.name = revision.name;
  own.tree = tree;
  if (first_answers.contains({item, place}))
    own.first_answer_hash = first_answers.at({item, place});
  return own;
}

std::vector<std::size_t> variants_to_race(const Side& older, const Side& newer) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < newer.plan.variants.size(); ++place) {
    refuse_paths_into_checkout(newer, place);
    if (comes_from_tree(older, place) && comes_from_tree(newer, place)) places.push_back(place);
  }
  if (!places.empty()) return places;
  throw InputError(
      "--revisions: no variant of the campaign comes from this repository at both revisions. Name "
      "what --build makes in 'plugins', 'plugin' or --plugin-path, or give commands a 'folder' in "
      "it");
}

Plan pair_up(const Side& older, const Side& newer) {
  const std::vector<std::size_t> places = variants_to_race(older, newer);
  Plan plan = older.plan;
  plan.cases.clear();
  for (std::size_t index = 0; index < older.plan.cases.size(); ++index) {
    for (const std::size_t place : places) {
      PlannedCase item = older.plan.cases[index];
      const std::string& name = older.plan.variants[place].name;
      campaign::CaseVariants case_variants{
          {older.variant(index, place), newer.variant(index, place)},
          older.plan.reference_of(item)};
      case_variants.reference.tree = older.tree;
      // So a history follows the newer side whatever it was called, and knows when its yardstick
      // moved.
      case_variants.variants[0].series_name = older.revision.commit.hash;
      case_variants.variants[1].series_name = "the newer revision";
      if (places.size() > 1 || item.name == plan.workload.name)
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

  // The summary is meant for a pull request, whose readers have none of these folders.
  plan.path_aliases = {{installed_program(), "decodebench"},
                       {older.tree.to / "", ""},
                       {newer.tree.to / "", ""},
                       {older.tree.to, "."},
                       {newer.tree.to, "."},
                       {cache_folder() / "", ""},
                       {older.tree.from / "", ""},
                       {installed_prefix() / "lib/", ""}};
  plan.remarks.insert(plan.remarks.end(), newer.plan.remarks.begin(), newer.plan.remarks.end());
  std::set<std::string> said;
  for (std::string& remark : plan.remarks) remark = plan.with_path_aliases(remark);
  std::erase_if(plan.remarks, [&](const std::string& remark) {
    return remark.starts_with(campaign::auto_chose_cpu) || !said.insert(remark).second;
  });
  for (const Side* side : {&older, &newer}) {
    const Commit& commit = side->revision.commit;
    const std::string hash = commit.hash.substr(0, 12);
    plan.remarks.push_back(fmt::format("{} is {}\"{}\".", side->revision.name,
                                       hash == side->revision.name ? "" : hash + ", ",
                                       commit.subject));
  }
  return plan;
}

}  // namespace decodebench::revisions
