#include "core/answers/cross_check.hpp"

#include <algorithm>
#include <utility>

namespace decodebench::answers {

void CrossCheck::add(std::size_t variant, const Criteria& criteria,
                     const std::vector<AnswerView>& answers) {
  ++added_;
  for (std::size_t slot = 0; slot < answers.size(); ++slot) {
    // An earlier answer under the same criteria gives the strictest comparison.
    const auto alike = std::ranges::find_if(distinct_, [&](const DistinctAnswer& distinct) {
      return distinct.slot == slot && distinct.criteria.reference == criteria.reference &&
             distinct.criteria.limits == criteria.limits;
    });
    const bool first_of_kind = alike == distinct_.end();
    const auto peer =
        first_of_kind ? std::ranges::find(distinct_, slot, &DistinctAnswer::slot) : alike;
    bool disputed = false;
    if (!first_of_kind && view_of(peer->answer) == answers[slot]) {
      peer->variants.push_back(variant);
    } else if (peer != distinct_.end()) {
      disputed =
          !judge_.agree(slot, peer->criteria, view_of(peer->answer), criteria, answers[slot]);
      peer->disputed = peer->disputed || disputed;
    }
    if (first_of_kind || disputed)
      distinct_.push_back({{variant}, criteria, slot, copy_of(answers[slot]), disputed});
  }
}

std::optional<std::size_t> CrossCheck::sole_variant() const {
  return added_ == 1 ? std::optional(distinct_.front().variants.front()) : std::nullopt;
}

std::map<std::size_t, CrossCheck::Fault> CrossCheck::end_round() {
  added_ = 0;
  std::map<std::size_t, Fault> faults;
  for (const DistinctAnswer& distinct : std::exchange(distinct_, {})) {
    const auto is_faulted = [&](std::size_t variant) { return faults.contains(variant); };
    if (!distinct.disputed || std::ranges::all_of(distinct.variants, is_faulted)) continue;
    try {
      if (const auto fault =
              judge_.judge_fresh_input(distinct.criteria, distinct.slot, view_of(distinct.answer)))
        throw Failure(*fault);
    } catch (const Failure& failure) {
      for (const std::size_t variant : distinct.variants)
        faults.try_emplace(variant, Fault{failure, distinct.slot});
    }
  }
  return faults;
}

}  // namespace decodebench::answers
