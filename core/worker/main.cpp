// The worker program. It serves a runner, or with one argument replays that script on its own.
#include "core/worker/serve.hpp"
#include "core/worker/standalone.hpp"

int main(int argc, char** argv) {
  return argc == 2 ? decodebench::worker::run_standalone(argv[1]) : decodebench::worker::serve();
}
