// `original` and `optimized`, on any device. They run the same kernels: `original` is this decoder
// with the optimisations off that an eager framework lacks.
#pragma once

#include "vae/runtime/executor.hpp"

namespace vae {

class Decoder {
 public:
  Decoder(const plugin::Job& job, const Optimisations& chosen, OpenBackend open);

  void load();
  void plan();
  void prepare();
  void run(plugin::Tensors inputs, plugin::Tensors outputs);
  void report(plugin::Host host);

 private:
  void make_plans();
  void report_spans(const plugin::Host& host);

  plugin::Job job_;
  Request request_;
  Optimisations chosen_;
  OpenBackend open_;
  std::unique_ptr<Backend> backend_;
  std::string dtype_reason_;
  Graph graph_;  // without the convolutions' weights
  Approach approach_;
  bool pool_too_large_ = false;
  Counters counters_;
  Spans spans_;
  std::optional<Executor> executor_;
  std::int64_t walks_since_report_ = 0;
};

}  // namespace vae
