#include "core/worker/standalone.hpp"

#include <fmt/core.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/worker/case_session.hpp"
#include "core/worker/device.hpp"
#include "core/worker/library.hpp"
#include "core/worker/memory_meter.hpp"
#include "core/worker/python_tables.hpp"

namespace decodebench::worker {
namespace {

template <class Request>
Request next_request(std::string& frames) {
  return std::get<Request>(protocol::take_request(frames).value());
}

/// Gives each tensor an allocation of its exact size, so that a memory checker sees an overrun.
struct SeparateTensors {
  template <class Bytes>
  SeparateTensors(Device& device, const std::vector<TensorSpec>& specs, const Bytes& bytes_of) {
    std::vector<std::byte*> addresses;
    addresses.reserve(specs.size());
    for (std::size_t i = 0; i < specs.size(); ++i)
      addresses.push_back(memory.emplace_back(device.copy_of(bytes_of(i))).get());
    raw.emplace(specs, addresses, device.placement());
  }

  std::vector<std::shared_ptr<std::byte>> memory;
  std::optional<RawTensors> raw;
};

void print_report(Host& host, const dcb_variant& variant, void* instance) {
  host.clear_collected();
  if (variant.report != nullptr) host.call(variant.report, instance);
  const Notes notes = host.take_collected().notes;
  for (const auto& [name, value] : notes.counters)
    fmt::print(stderr, "{}: {}\n", printable(name), value);
  for (const auto& [name, seconds] : notes.spans)
    fmt::print(stderr, "in {}: {}\n", printable(name), format_time(Seconds(seconds)));
}

void run_script(std::string frames) {
  Host host;
  Device device(host, next_request<protocol::OpenDevice>(frames).device);
  CaseSession session(host, next_request<protocol::Resolve>(frames));
  const Problem& problem = session.problem();
  const SharedBuffers buffers(BufferLayout(problem.inputs, problem.outputs, 1));
  session.fill_inputs(buffers, next_request<protocol::FillInputs>(frames));
  const SeparateTensors inputs(device, problem.inputs,
                               [&](std::size_t i) { return buffers.input(0, i); });
  const SeparateTensors outputs(device, problem.outputs, [&](std::size_t i) {
    const std::optional<std::size_t> input = problem.outputs[i].in_place_input;
    return input ? buffers.input(0, *input) : buffers.output(0, i);
  });

  const auto request = next_request<protocol::OpenVariant>(frames);
  const dcb_variant& variant =
      Library(request.library).variant(request.workload, request.name, device.name());
  const RawJob job(request, buffers.layout(), device.placement(), device.stream());
  void* instance = nullptr;
  host.call(variant.open, variant.self, &job.get(), &instance);
  const std::shared_ptr<void> closer(instance, variant.close);
  const auto timed = [&](const std::string& what, const auto& work) {
    const Seconds start = steady_now();
    work();
    device.synchronize();
    fmt::print(stderr, "{}: {}\n", what, format_time(steady_now() - start));
  };
  const auto run_stage = [&](const char* name, dcb_stage_fn stage) {
    if (stage != nullptr) timed(name, [&] { host.call(stage, instance); });
  };
  MemoryMeter meter(device);
  protocol::Usage usage;
  run_stage("load", variant.load);
  meter.mark_loaded();
  meter.read(usage);
  run_stage("plan", variant.plan);
  run_stage("prepare", variant.prepare);
  const std::int64_t calls = next_request<protocol::TakeSample>(frames).calls;
  const auto hard_call =
      frames.empty() ? std::nullopt : std::optional(next_request<protocol::MakeHardCall>(frames));
  const auto* delivery = extension_of<Delivery>(variant, Delivery::id);
  timed(count_of(static_cast<std::size_t>(calls), "call"), [&] {
    for (std::int64_t call = 0; call < calls; ++call) {
      if (hard_call && delivery->answer != nullptr) {
        host.call(delivery->answer, instance, hard_call->arguments_file.c_str(),
                  hard_call->answer_file.c_str());
      } else {
        host.call(variant.run, instance, &inputs.raw->get(), &outputs.raw->get());
      }
    }
  });
  meter.read(usage);
  if (usage.working_bytes) fmt::print(stderr, "working_bytes: {}\n", *usage.working_bytes);
  print_report(host, variant, instance);
}

}  // namespace

int run_standalone(const std::filesystem::path& script) try {
  run_script(read_file(script));
  return 0;
} catch (const Failure& failure) {
  fmt::print(stderr, "decodebench: {}: {}\n", name_of(failure.status),
             printable_lines(failure.message));
  return failure.status == Status::skipped || failure.bad_input ? 2 : 3;
} catch (const std::exception& error) {
  fmt::print(stderr, "decodebench: {}; run 'decodebench debug' again\n",
             printable_lines(error.what()));
  return 2;
}

}  // namespace decodebench::worker
