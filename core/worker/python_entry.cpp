// The worker as a library, which python/worker.py loads.
#include "core/worker/alone.hpp"
#include "core/worker/library.hpp"
#include "core/worker/serve.hpp"

/// `script` is null, except for `decodebench debug`.
extern "C" __attribute__((visibility("default"))) int decodebench_work(
    decodebench::worker::ScriptLoader loader, const char* script) {
  decodebench::worker::use_script_loader(loader);
  return script != nullptr ? decodebench::worker::run_alone(script) : decodebench::worker::serve();
}
