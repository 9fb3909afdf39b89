#include "core/answers/cross_check.hpp"

#include <algorithm>
#include <utility>

namespace decodebench::answers {

void CrossCheck::offer(std::size_t variant, const Standard& standard,
                       const std::vector<AnswerView>& answers) {
  ++offers_;
  for (std::size_t slot = 0; slot < answers.size(); ++slot) {
    // One held to the same standard is the strictest judge of it.
    const auto alike = std::ranges::find_if(held_, [&](const Held& held) {
      return held.slot == slot && held.standard.reference == standard.reference &&
             held.standard.limits == standard.limits;
    });
    const bool first_of_kind = alike == held_.end();
    const auto peer = first_of_kind ? std::ranges::find(held_, slot, &Held::slot) : alike;
    bool disputed = false;
    if (!first_of_kind && view_of(peer->answer) == answers[slot]) {
      peer->variants.push_back(variant);
    } else if (peer != held_.end()) {
      disputed =
          !judge_.agree(slot, peer->standard, view_of(peer->answer), standard, answers[slot]);
      peer->disputed = peer->disputed || disputed;
    }
    if (first_of_kind || disputed)
      held_.push_back({{variant}, standard, slot, copy_of(answers[slot]), disputed});
  }
}

std::optional<std::size_t> CrossCheck::unopposed() const {
  return offers_ == 1 ? std::optional(held_.front().variants.front()) : std::nullopt;
}

std::map<std::size_t, CrossCheck::Fault> CrossCheck::settle() {
  offers_ = 0;
  std::map<std::size_t, Fault> faults;
  for (const Held& held : std::exchange(held_, {})) {
    const auto is_faulted = [&](std::size_t variant) { return faults.contains(variant); };
    if (!held.disputed || std::ranges::all_of(held.variants, is_faulted)) continue;
    try {
      if (const auto fault = judge_.on_fresh(held.standard, held.slot, view_of(held.answer)))
        throw Failure(Status::wrong, *fault);
    } catch (const Failure& failure) {
      for (const std::size_t variant : held.variants)
        faults.try_emplace(variant, Fault{failure, held.slot});
    }
  }
  return faults;
}

}  // namespace decodebench::answers
