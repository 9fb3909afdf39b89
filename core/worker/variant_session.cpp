#include "core/worker/variant_session.hpp"

#include <filesystem>

#include "core/worker/library.hpp"

namespace decodebench::worker {
namespace {

/// Adds a batch's times to the sample's total. Its metrics are stored per call.
void accumulate_batch(Timing& total, const Timing& batch, std::int64_t calls) {
  for (const auto& [name, metric] : batch.metrics)
    total.metrics[name] = {metric.value / static_cast<double>(calls), metric.unit};
  if (total.wall == Seconds{}) total.began = batch.began;
  total.wall += batch.wall;
  total.untimed += batch.untimed;
  if (batch.device) total.device = total.device.value_or(Seconds{}) + *batch.device;
}

}  // namespace

VariantSession::VariantSession(Host& host, Device& device, const SharedBuffers& buffers,
                               const protocol::OpenVariant& request)
    : host_(host),
      device_(device),
      buffers_(buffers),
      variant_(Library(request.library).variant(request.workload, request.name, device.name())),
      delivery_(extension_of<Delivery>(variant_, Delivery::id)),
      cold_cache_(request.cold_cache),
      meter_(device),
      lap_checker_(buffers, request.settings.values.contains("calls_per_sample")),
      job_(request, buffers.layout(), device.placement(), device.stream()) {
  buffers_.prefault();
  slots_ = raw_slots(buffers.layout(), device_.mirror(buffers.all()), device.placement());
  if (cold_cache_) device_.flush_cache();
  meter_.mark_harness();
  reopen();
}

void VariantSession::reopen() {
  closer_.reset();
  calls_since_report_ = 0;
  host_.call(variant_.open, variant_.self, &job_.get(), &instance_);
  closer_ = std::shared_ptr<void>(instance_, variant_.close);
}

template <class Work>
Timing VariantSession::time_work(const Work& work, bool metered) {
  if (cold_cache_) device_.flush_cache();
  device_.synchronize();
  const bool with_energy = metered && last_metered_time_ >= meters::Energy::min_duration;
  if (with_energy) energy_.start();
  if (metered) counters_.start();
  device_.start_timer();
  const auto start = std::chrono::steady_clock::now();
  work();
  device_.synchronize();
  Timing timing;
  timing.wall = std::chrono::steady_clock::now() - start;
  timing.began = start.time_since_epoch();
  Numbers counted = metered ? counters_.stop() : Numbers{};
  timing.device = device_.stop_timer();
  if (with_energy && timing.wall >= meters::Energy::min_duration) {
    if (const std::optional<double> joules = energy_.stop())
      counted[meters::Energy::metric] = *joules;
  }
  if (metered) last_metered_time_ = timing.wall;
  for (const auto& [name, value] : counted) timing.metrics[name] = {value, metric_unit(name)};
  return timing;
}

Timing VariantSession::run_stage(Stage stage, bool metered) {
  const std::array functions{variant_.load, variant_.plan, variant_.prepare};
  const dcb_stage_fn function = functions.at(static_cast<std::size_t>(stage));
  const auto work = [&] {
    if (function != nullptr) host_.call(function, instance_);
  };
  const Timing timing = time_work(work, metered);
  if (stage == Stage::load) meter_.mark_loaded();
  return timing;
}

void VariantSession::run_calls(std::int64_t first, std::int64_t last, std::size_t slots) {
  const auto count = buffers_.call_count();
  std::uint64_t calls_done = count.load(std::memory_order_relaxed);
  std::size_t slot = static_cast<std::size_t>(first) % slots;
  for (std::int64_t call = first; call < last; ++call) {
    host_.call(variant_.run, instance_, &slots_[slot].inputs.get(), &slots_[slot].outputs.get());
    count.store(++calls_done, std::memory_order_relaxed);
    if (++slot == slots) slot = 0;
  }
  calls_since_report_ += last - first;
}

Timing VariantSession::time_calls(std::int64_t first, std::int64_t last, std::size_t slots,
                                  bool metered) {
  const auto calls = [&] { run_calls(first, last, slots); };
  if (delivery_ == nullptr) return time_work(calls, metered);
  const Seconds began = steady_now();
  host_.call(delivery_->fetch, instance_,
             &slots_[static_cast<std::size_t>(first) % slots].inputs.get());
  Timing timing = time_work(calls, metered);
  std::array<std::int64_t, 2> span{};
  try {
    host_.call(delivery_->deliver, instance_, span.data());
  } catch (const Failure& failure) {
    throw failure.bad_input ? Failure(Status::wrong, failure.message) : failure;
  }
  if (span[1] != 0) {
    // The function could have replaced Python's clock, so its span must lie within the worker's.
    constexpr std::chrono::microseconds rounding(1);
    const Seconds start = std::chrono::nanoseconds(span[0]);
    const Seconds end = std::chrono::nanoseconds(span[1]);
    if (start < timing.began - rounding || end > timing.began + timing.wall + rounding)
      throw Failure(Status::wrong, "the clock in its process has been replaced");
    timing.began = start;
    timing.wall = std::chrono::nanoseconds(span[1] - span[0]);
  }
  timing.untimed = steady_now() - began - timing.wall;
  return timing;
}

Timing VariantSession::rebuild_and_time(Stage stage, bool metered) {
  reopen();
  Timing timing;
  for (const Stage each : {Stage::load, Stage::plan, Stage::prepare}) {
    const Timing taken = run_stage(each, metered && each == stage);
    if (each == stage) timing = taken;
    ++buffers_.call_count();
  }
  return timing;
}

Timing VariantSession::sample(const protocol::TakeSample& request) {
  const std::size_t end = buffers_.layout().end_of(request.slots);
  const auto slots = static_cast<std::int64_t>(request.slots);
  const bool compares = !request.limits.empty() && request.calls > slots;
  // The calls are timed in batches, with the clock stopped in between. A cache flush, a rebuild or
  // a delivery needs a stop after each call, and checking or resetting outputs after each lap.
  const std::int64_t batch_size = cold_cache_ || delivery_ != nullptr || request.stage != Stage::run
                                      ? 1
                                  : compares || lap_checker_.has_in_place_output() ? slots
                                                                                   : request.calls;
  // Reading the meters takes longer than a short lap does, so only the middle batch is metered.
  const std::int64_t metered_call = (request.calls - 1) / batch_size / 2 * batch_size;
  Timing total;
  for (std::int64_t first = 0; first < request.calls; first += batch_size) {
    const std::int64_t last = std::min(first + batch_size, request.calls);
    const bool resets_outputs = compares || lap_checker_.has_in_place_output();
    for (std::int64_t call = first; resets_outputs && call < last; ++call)
      lap_checker_.reset_outputs(call, request);
    if (first == 0 || resets_outputs) device_.upload(BufferLayout::header_bytes, end);
    if (request.stage == Stage::run) {
      accumulate_batch(total, time_calls(first, last, request.slots, first == metered_call),
                       last - first);
    } else {
      accumulate_batch(total, rebuild_and_time(request.stage, first == metered_call), 1);
      time_calls(first, last, request.slots, false);
    }
    if (last == request.calls) device_.observe(total);
    if (last == request.calls || resets_outputs) device_.download(BufferLayout::header_bytes, end);
    for (std::int64_t call = first; compares && call < last; ++call)
      lap_checker_.compare(call, request);
  }
  total.wall /= static_cast<double>(request.calls);
  total.untimed /= static_cast<double>(request.calls);
  if (total.device) *total.device /= static_cast<double>(request.calls);
  if (const std::optional<double> watts = total.metric("mean_power_w"))
    total.metrics["device_energy_j"] = {*watts * total.wall.count(), "J"};
  return total;
}

void VariantSession::make_hard_call(const protocol::MakeHardCall& request) {
  if (delivery_ == nullptr || delivery_->answer == nullptr)
    throw Failure(Status::skipped, "it takes no hard inputs", Failure::Kind::excluded);
  host_.call(delivery_->answer, instance_, request.arguments_file.c_str(),
             request.answer_file.c_str());
}

protocol::Usage VariantSession::report(bool with_memory) {
  // Some devices can only find their peak by polling, so they get an extra, untimed call.
  if (with_memory && device_.set_activity(DCB_ACTIVITY_WATCHED)) {
    run_calls(0, 1, 1);
    device_.synchronize();
    device_.set_activity(DCB_ACTIVITY_BUSY);
  }
  protocol::Usage usage;
  if (with_memory) meter_.read(usage);
  std::error_code ignored;
  usage.threads =
      std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task", ignored));
  host_.clear_collected();
  if (variant_.report != nullptr) host_.call(variant_.report, instance_);
  usage.notes = host_.take_collected().notes;
  const auto calls = static_cast<double>(std::max<std::int64_t>(calls_since_report_, 1));
  for (auto& [name, seconds] : usage.notes.spans) seconds /= calls;
  for (auto& [name, seconds] : usage.notes.layers) seconds /= calls;
  calls_since_report_ = 0;
  return usage;
}

}  // namespace decodebench::worker
