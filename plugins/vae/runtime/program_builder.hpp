// The base of every back end's compiler. It collects a Program's buffers and steps while it walks
// through the layers.
#pragma once

#include <optional>

#include "kernels/dtype.hpp"
#include "vae/graph/norm_fusion.hpp"
#include "vae/runtime/program.hpp"

namespace vae {

using Addresses = Program::Addresses;

class ProgramBuilder {
 public:
  Program take() { return {std::move(steps_), bytes_}; }

 protected:
  /// Locates a norm's scales and shifts. Each image has its own, `stride` bytes apart in `buffer`.
  struct Statistics {
    [[nodiscard]] float* of(std::int64_t image, Addresses at) const {
      return static_cast<float*>(advance_bytes(at[buffer], image * stride));
    }

    std::size_t buffer = Program::state;
    std::size_t stride = 0;
    Activation activation = Activation::none;
  };

  /// `graph` must outlive the program.
  explicit ProgramBuilder(const Graph& graph) : graph_(graph), last_reader_(graph.last_readers()) {}

  template <class Lower>
  void for_each_layer(const Lower& lower) {
    for (index_ = 0; index_ < graph_.layers.size(); ++index_) lower(graph_.layers[index_]);
  }

  std::size_t new_buffer(std::size_t bytes) {
    bytes_.push_back(bytes);
    return bytes_.size() - 1;
  }
  void emit(Program::Step step) {
    step.layer = graph_.layers[std::min(index_, graph_.layers.size() - 1)].name;
    steps_.push_back(std::move(step));
  }
  void emit(const Layer& layer, std::vector<std::size_t> buffers,
            std::function<void(Addresses)> run) {
    emit({kind_name(layer.op), std::move(buffers), std::move(run)});
  }

  /// Whether the current layer is the last to read `value`.
  [[nodiscard]] bool is_last_use(ValueId value) const { return last_reader_[value] == index_; }

  /// Returns the next layer if it is the only reader of the current one's result, or else null.
  [[nodiscard]] const Layer* sole_reader() const {
    const ValueId value = graph_.layers[index_].output;
    if (index_ + 1 == graph_.layers.size() || last_reader_[value] != index_ + 1) return nullptr;
    const Layer& next = graph_.layers[index_ + 1];
    return next.skip != value ? &next : nullptr;
  }

  NormFusion fusion_;  ///< A back end that fuses norms sets this before it lowers any layer.
  /// The statistics of a norm that the next layer must apply.
  std::optional<Statistics> deferred_;

 private:
  const Graph& graph_;
  std::vector<std::size_t> last_reader_;
  std::size_t index_ = 0;  // The index of the current layer.
  std::vector<Program::Step> steps_;
  std::vector<std::size_t> bytes_ = std::vector<std::size_t>(Program::first_internal);
};

}  // namespace vae
