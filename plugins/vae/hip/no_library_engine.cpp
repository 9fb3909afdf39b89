// Stands in for cudnn_engine.cpp in a build without cuDNN.
#include <decodebench/plugin.hpp>

#include "vae/hip/library_engine.hpp"

namespace vae::hip {

std::unique_ptr<LibraryEngine> open_library_engine(bool /*tf32*/, gpu::Stream /*stream*/) {
  throw decodebench::plugin::Unsupported("this build has no cuDNN");
}

}  // namespace vae::hip
