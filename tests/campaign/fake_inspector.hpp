// A fake Inspector, which describes plugins without loading any.
#pragma once

#include "core/campaign/inspector.hpp"

namespace decodebench::campaign {

/// Every library offers workload `w`, with variants `a` and `b` on `cpu` and `gpu`, and `c` on
/// `cpu`.
class FakeInspector final : public Inspector {
 public:
  LibraryInfo describe(const std::string& path, const Interpreter& /*interpreter*/) override {
    const std::vector<ParameterInfo> parameters{
        {.name = "height",
         .type = DCB_TYPE_INTEGER,
         .default_text = "8",
         .minimum = 1,
         .maximum = 9999},
        {.name = "tile_size", .type = DCB_TYPE_INTEGER, .default_text = "0", .words = {"auto"}},
        {.name = "weights", .type = DCB_TYPE_PATH},
        {.name = "budget", .type = DCB_TYPE_BYTES}};
    const std::vector<ParameterInfo> options{
        {.name = "pool", .type = DCB_TYPE_BOOL, .default_text = "true"}};
    LibraryInfo info{.path = path, .hash = path, .name = "fake"};
    info.devices = {{path, "cpu"}, {path, "gpu"}};
    info.workloads = {{path, "w", "", parameters, {{"fp32", 1e-4}}, "a"}};
    for (const char* device : {"cpu", "gpu"}) {
      for (const char* name : {"a", "b"})
        info.variants.push_back({path, "w", name, device, "", options});
    }
    info.variants.push_back({path, "w", "c", "cpu"});
    return info;
  }
  Notes open_device(const DeviceChoice& device) override {
    if (device.name == "gpu" && !has_gpu) throw Failure(Status::skipped, "no driver");
    return {};
  }
  Problem resolve(const protocol::Resolve& request) override {
    if (request.parameters.values.at("height") == Value(std::int64_t{100})) {
      Failure failure(Status::error, "use 96 or 104");
      failure.bad_input = true;
      failure.subject = "height";
      throw failure;
    }
    return {};
  }

  bool has_gpu = false;
};

}  // namespace decodebench::campaign
