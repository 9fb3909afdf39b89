// Implements `dtype: auto`, which picks the fastest type whose error on a small probe decode is
// within the case's tolerance.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae {

struct DtypeChoice {
  std::string dtype;
  std::string reason;  ///< A remark that explains the choice to the user.
};

/// `graph` must still have its weights.
DtypeChoice choose_dtype(const plugin::Job& job, const Graph& graph,
                         const Optimisations& optimisations, const OpenBackend& open);

}  // namespace vae
