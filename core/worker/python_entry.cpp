// The entry point of the worker as a shared library, which python/worker.py loads.
#include "core/worker/library.hpp"
#include "core/worker/serve.hpp"
#include "core/worker/standalone.hpp"

/// Does what the worker program's main does. `script` is null except under `decodebench debug`.
extern "C" __attribute__((visibility("default"))) int decodebench_work(
    decodebench::worker::ScriptLoader loader, const char* script) {
  decodebench::worker::use_script_loader(loader);
  return script != nullptr ? decodebench::worker::run_standalone(script)
                           : decodebench::worker::serve();
}
