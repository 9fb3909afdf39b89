// The decoder behind the variants `original` and `optimized`, on any device. Both run the same
// kernels. `original` turns off the optimisations that an eager framework lacks.
#pragma once

#include "vae/runtime/executor.hpp"

namespace vae {

class Decoder {
 public:
  Decoder(const plugin::Job& job, const Optimisations& optimisations, OpenBackend open);

  void load();
  void plan();
  void prepare();
  void run(plugin::Tensors inputs, plugin::Tensors outputs);
  void report(plugin::Host host);

  /// These two functions implement dcb_reuse.
  bool borrow_weights(const Decoder& lender);
  [[nodiscard]] std::size_t planned_bytes() const { return executor_->planned_bytes(); }

 private:
  [[nodiscard]] LayerShapes shapes_of(const Graph& graph) const {
    return {graph, request_.shape(), request_.fixed_tiling()};
  }
  void make_plans();
  void report_spans(const plugin::Host& host);

  plugin::Job job_;
  Request request_;
  Optimisations optimisations_;
  OpenBackend open_;
  std::shared_ptr<Backend> backend_;
  std::string dtype_reason_;
  Graph graph_;  // The back end has taken its convolutions' weights.
  Approach approach_;
  bool pool_too_large_ = false;
  Counters counters_;
  Spans spans_;
  Progress progress_;
  std::optional<Executor> executor_;
  std::int64_t runs_since_report_ = 0;
};

/// A variant T derives from this to offer the dcb_reuse extension.
template <class T>
struct Reusable {
  static const void* extension(std::string_view id) {
    static const dcb_reuse reuse{
        [](const dcb_host* host, void* instance, void* lender, std::int32_t* lent) {
          return plugin::detail::guarded(host, [&] {
            *lent = static_cast<T*>(instance)->borrow_weights(*static_cast<T*>(lender)) ? 1 : 0;
          });
        },
        [](void* instance) -> std::uint64_t { return static_cast<T*>(instance)->planned_bytes(); }};
    return id == DCB_REUSE ? &reuse : nullptr;
  }

 private:
  Reusable() = default;
  friend T;
};

}  // namespace vae
