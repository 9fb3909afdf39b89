#include "core/worker/hard_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/text.hpp"
#include "core/protocol/elements.hpp"
#include "core/protocol/hard_values.hpp"
#include "core/worker/library.hpp"
#include "core/worker/variation.hpp"

namespace decodebench::worker {
namespace {

void add_hard_input(void* context, const dcb_hard_input* raw) {
  auto& all = *static_cast<std::vector<HardInput>*>(context);
  const auto add = [&](const std::string& kind) {
    std::vector<std::string> help = split(text_or_empty(raw->help), '\n');
    for (const ValueKind& part : value_kinds_in(kind)) help.emplace_back(part.help);
    all.push_back({kind, join(help, ", with "), text_or_empty(raw->parameters),
                   (raw->flags & DCB_HARD_INPUT_QUICK) != 0,
                   (raw->flags & DCB_HARD_INPUT_OPTIONAL) != 0});
  };
  std::vector<std::string> parts = split(text_or_empty(raw->kind), '+');
  const auto standard = std::ranges::find(parts, "standard");
  if (standard == parts.end()) return add(text_or_empty(raw->kind));
  for (const ValueKind& kind : value_kinds()) {
    *standard = kind.name;
    add(join(parts, "+"));
  }
}

/// Brings a value into the domain by changing its sign or, if that is not enough, by clamping it.
double fit_to(const Domain& domain, double value, double ordinary) {
  if (value == 0 && domain.excludes_zero) return ordinary;
  const auto is_inside = [&](double x) { return domain.low <= x && x <= domain.high; };
  if (!is_inside(value) && is_inside(-value)) return -value;

  return std::clamp(value, domain.low, domain.high);
}

template <class Reader>
double typical_size(const Reader& element) {
  double squares = 0;
  for (std::size_t i = 0; i < element.all.size(); ++i)
    squares += std::isfinite(element(i)) ? element(i) * element(i) : 0;
  return squares > 0 ? std::sqrt(squares / static_cast<double>(element.all.size())) : 1;
}

void apply_kind(const ValueKind& kind, const TensorSpec& spec, std::span<std::byte> bytes,
                const Domain& domain, bool is_first, bool changes_signs, std::uint64_t salt) {
  with_elements(spec, bytes, [&](const auto& element) {
    OrdinaryValue x{.scale = typical_size(element),
                    .count = spec.size(),
                    .shape = spec.shape,
                    .is_in_first_input = is_first};
    for (; x.index < x.count; ++x.index) {
      x.value = element(x.index);
      if (!std::isfinite(x.value)) continue;
      const double random = hash_to_uniform(static_cast<double>(x.index), salt);
      x.sign = std::copysign(1.0, random);
      x.uniform = std::abs(random);
      const double hard = kind.replace(x);
      const double with_sign = changes_signs ? hard : std::copysign(hard, x.value);
      // Adding zero turns -0 into 0.
      store_element(spec, bytes, x.index, fit_to(domain, with_sign, x.value) + 0.0);
    }
  });
}

}  // namespace

std::vector<HardInput> list_hard_inputs(Host& host, const dcb_workload& workload,
                                        const dcb_case& item) {
  std::vector<HardInput> all;
  if (const auto* table = extension_of<dcb_hard_inputs>(workload, DCB_HARD_INPUTS)) {
    if (table->list == nullptr)
      throw Failure(Status::error, "the workload's table of hard inputs lacks 'list'");
    host.call(table->list, workload.self, &item, add_hard_input, &all);
  }
  return all;
}

void apply_value_kinds(const dcb_tensors& inputs, const HardChoice& choice, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (const ValueKind& kind : value_kinds_in(choice.kind)) {
    std::size_t changed = 0;
    for (std::size_t i = 0; i < inputs.count; ++i) {
      const dcb_tensor& tensor = inputs.items[i];
      const TensorSpec spec{inputs.names[i], tensor.dtype.code, tensor.dtype.bits,
                            std::vector(tensor.shape, tensor.shape + tensor.ndim)};
      const Domain* domain = find_named(choice.domains, spec.name);
      // A single number beside other inputs is a setting, such as a scale or a temperature.
      const bool is_data = spec.is_float() && (spec.size() > 1 || inputs.count == 1);
      if (domain != nullptr ? domain->is_fixed : !is_data) continue;
      apply_kind(kind, spec, {static_cast<std::byte*>(tensor.data), spec.bytes()},
                 domain != nullptr ? *domain : Domain{}, changed == 0,
                 changed < choice.signed_inputs, random());
      ++changed;
    }
  }
}

}  // namespace decodebench::worker
