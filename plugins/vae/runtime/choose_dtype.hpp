// `dtype: auto`: the fastest type whose error on a probe is within the campaign's tolerance.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae {

struct DtypeChoice {
  std::string dtype;
  std::string reason;  ///< a remark for the reader
};

/// `graph` still has its weights.
DtypeChoice choose_dtype(const plugin::Job& job, const Graph& graph,
                         const Optimisations& optimisations, const OpenBackend& open);

}  // namespace vae
