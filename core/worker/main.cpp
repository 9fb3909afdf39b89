#include "core/worker/serve.hpp"

int main() { return decodebench::worker::serve(); }
