#include "core/protocol/messages.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "core/base/hash.hpp"
#include "core/base/value_json.hpp"

#define MEMBERS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

MEMBERS(dcb_problem, flop, planned_flop, bytes, output_low, output_high)

namespace decodebench {

MEMBERS(Arguments, values, given)
MEMBERS(Metric, value, unit)
MEMBERS(Timing, wall, device, metrics, began, untimed)
MEMBERS(ParameterInfo, name, type, help, default_text, words, minimum, maximum, required,
        adjustable, exact_text)
MEMBERS(DeviceInfo, library, name, help)
MEMBERS(WorkloadInfo, library, name, help, parameters, tolerances, reference, check_cases)
MEMBERS(KnobInfo, name, values)
MEMBERS(TaskInfo, name, workload, parameters, weight)
MEMBERS(VariantInfo, library, workload, name, device, help, options, knobs)
MEMBERS(LibraryInfo, path, name, version, devices, workloads, variants, build, companions)
MEMBERS(DeviceChoice, library, name, index)
MEMBERS(TensorSpec, name, code, bits, shape, in_place_input)
MEMBERS(Notes, parameters, identity, remarks, precision, counters, spans, files, layers)
MEMBERS(InputFile, path, tensor)
MEMBERS(HardInput, kind, help, parameters, is_quick, is_optional)
MEMBERS(Domain, name, low, high, excludes_zero, is_fixed)
MEMBERS(HardChoice, kind, domains, signed_inputs)
MEMBERS(Problem, inputs, outputs, work, notes, has_own_comparison, hard_inputs, calls_functions)
MEMBERS(InputChoice, seed, noise, varies_integers, hard)
MEMBERS(Mismatch, input_kind, output, index)
MEMBERS(Failure, status, message, kind, bad_input, subject, mismatch)

namespace protocol {

MEMBERS(Describe, library)
MEMBERS(OpenDevice, device)
MEMBERS(Resolve, library, workload, parameters, input)
MEMBERS(MapBuffers, inputs, outputs, slots)
MEMBERS(FillInputs, inputs)
MEMBERS(CompareAnswers, slot, tolerance)
MEMBERS(PrepareHardCall, input, arguments_file)
MEMBERS(MakeHardCall, arguments_file, answer_file)
MEMBERS(JudgeHardCall, answer_file, float_limit, integer_limit)
MEMBERS(OpenVariant, library, workload, name, parameters, options, settings, cold_cache)
MEMBERS(RunStage, stage)
MEMBERS(TakeSample, stage, calls, slots, every_call, limits, copy)
MEMBERS(Usage, notes, peak_bytes, working_bytes, threads)
MEMBERS(Report, close, with_memory)
MEMBERS(Tasks, all)
MEMBERS(Allowed, combinations)
MEMBERS(ListAllowed, variant, device, knobs, values)

/// A message without fields is encoded as null.
template <class Message, class = std::enable_if_t<std::is_empty_v<Message>>>
void to_json(nlohmann::json& /*json*/, const Message& /*message*/) {}
template <class Message, class = std::enable_if_t<std::is_empty_v<Message>>>
void from_json(const nlohmann::json& /*json*/, Message& /*message*/) {}

namespace {

using nlohmann::json;
using Length = std::uint32_t;

constexpr Length max_frame_bytes = 64U << 20U;

std::string hash_of(std::string_view body) { return hash_bytes(std::as_bytes(std::span(body))); }

[[noreturn]] void refuse_frame() {
  throw Failure(Status::error, "something in the worker wrote to the runner's descriptor");
}

template <class Message>
std::string encode_message(const Message& message) {
  const json body = std::visit([](const auto& alternative) { return json(alternative); }, message);
  std::string frame(sizeof(Length), '\0');
  json::to_msgpack(json::array({message.index(), body}), frame);
  frame += hash_of(std::string_view(frame).substr(sizeof(Length)));
  const auto length = static_cast<Length>(frame.size() - sizeof(Length));
  std::memcpy(frame.data(), &length, sizeof length);
  return frame;
}

template <class Message, std::size_t Index = 0>
Message decode_alternative(std::size_t index, const json& body) {
  if constexpr (Index == std::variant_size_v<Message>) {
    refuse_frame();
  } else {
    if (index == Index) return body.get<std::variant_alternative_t<Index, Message>>();
    return decode_alternative<Message, Index + 1>(index, body);
  }
}

template <class Message>
std::optional<Message> take_message(std::string& received) {
  Length length = 0;
  if (received.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received.data(), sizeof length);
  if (length > max_frame_bytes || length < hash_digits) refuse_frame();
  if (received.size() < sizeof length + length) return std::nullopt;
  const std::string_view rest = std::string_view(received).substr(sizeof length, length);
  const std::string_view body = rest.substr(0, rest.size() - hash_digits);
  if (rest.substr(body.size()) != hash_of(body)) refuse_frame();
  try {
    const json frame = json::from_msgpack(body);
    received.erase(0, sizeof length + length);
    return decode_alternative<Message>(frame.at(0).get<std::size_t>(), frame.at(1));
  } catch (const json::exception&) {
    refuse_frame();
  }
}

}  // namespace

std::string encode(const Request& request) { return encode_message(request); }
std::string encode(const Reply& reply) { return encode_message(reply); }

std::optional<Request> take_request(std::string& received) {
  return take_message<Request>(received);
}
std::optional<Reply> take_reply(std::string& received) { return take_message<Reply>(received); }

bool send_all(int socket, std::string_view frame) {
  while (!frame.empty()) {
    const ssize_t sent = ::send(socket, frame.data(), frame.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) frame.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

}  // namespace protocol
}  // namespace decodebench
