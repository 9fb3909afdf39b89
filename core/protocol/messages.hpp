// The requests that the runner makes of a worker, and their replies. Both programs come from one
// build, so this protocol is private and has no version.
#pragma once

#include <exception>
#include <string_view>
#include <variant>

#include "core/protocol/descriptions.hpp"
#include "core/records/result.hpp"

namespace decodebench {

/// Why a worker could not do what was asked. It is a reply, and is thrown on either side.
struct Failure : std::exception {
  Failure() = default;
  Failure(Status its_status, std::string its_message)
      : status(its_status), message(std::move(its_message)) {}
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  Status status = Status::error;
  std::string message;
  bool bad_input = false;  ///< the user's fault, not the plugin's
  std::string subject;     ///< the parameter, option or setting at fault
  std::string log;         ///< added by the runner
};

namespace protocol {

/// The descriptors that a worker is born with.
inline constexpr int socket_descriptor = 3;
inline constexpr int buffers_descriptor = 4;
/// A file for a crash's backtrace: lines of "0xOFFSET LIBRARY", after any that Python wrote.
inline constexpr int backtrace_descriptor = 5;

struct Done {
  bool done = true;
};

struct Describe {
  using Reply = LibraryInfo;
  std::string library;
};

struct OpenDevice {
  using Reply = Notes;
  DeviceChoice device;
};

/// Follows OpenDevice. The reply's counters are bytes a second, by direction.
struct MeasureCopies {
  using Reply = Notes;
  bool unused = false;
};

/// Also sets the case that FillInputs serves.
struct Resolve {
  using Reply = Problem;
  std::string library;
  std::string workload;
  Arguments parameters;
  std::optional<InputFile> input;
  std::string interpreter;  ///< tells the runner which worker to send this to
};

/// Maps the shared buffers. Follows OpenDevice in a worker that runs a variant.
struct MapBuffers {
  using Reply = Done;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::size_t slots = 1;
};

struct FillInputs {
  using Reply = Done;
  std::vector<InputChoice> inputs;  ///< for each slot, from the first
};

/// Has the workload compare the outputs in this slot with those in the last. A fault is the reply's
/// one remark.
struct CompareAnswers {
  using Reply = Notes;
  std::size_t slot = 0;
  double tolerance = 0;
};

/// The reply's files are the libraries that the process has loaded, and all that plugins have
/// noted.
struct ListFiles {
  using Reply = Notes;
  bool unused = false;
};

struct OpenVariant {
  using Reply = Done;
  std::string library;
  std::string workload;
  std::string name;
  Arguments parameters;
  Arguments options;
  Arguments settings;
  bool cold_cache = false;
};

/// Runs `load`, `plan` or `prepare`.
struct RunStage {
  using Reply = Timing;
  Stage stage = Stage::load;
};

/// Times `calls` calls, which rotate through the first `slots` slots. For a stage before `run`,
/// each call builds the variant anew and runs it once, and only that stage is timed.
struct TakeSample {
  using Reply = Timing;
  Stage stage = Stage::run;
  std::int64_t calls = 1;
  std::size_t slots = 1;
  /// Stops the clock before a slot is used again, and compares the answers that it gets.
  bool every_call = false;
  std::vector<double> limits = {};  ///< for that, by output, as in `exceeds`
  /// Only for a call in slices.
  std::optional<std::size_t> copy = {};  ///< of the shared buffers, to work in
};

struct Usage {
  Notes notes;  ///< spans and layers are for one call
  std::optional<std::int64_t> peak_bytes;
  std::optional<std::int64_t> working_bytes;  ///< since the previous Report
  std::optional<std::int64_t> threads;
};

struct Report {
  using Reply = Usage;
  bool close = false;  ///< close the variant afterwards
  bool with_memory = true;
};

/// Closes the variant, whatever stage it has reached.
struct CloseVariant {
  using Reply = Done;
  bool unused = false;
};

/// The reply has the counter "bytes", which the process holds now, if the device can tell.
struct MeasureMemory {
  using Reply = Notes;
  bool unused = false;
};

/// Follows the Report that closes the variant. The reply has remarks.
struct FindLeftovers {
  using Reply = Notes;
  bool unused = false;
};

struct Tasks {
  std::vector<TaskInfo> all;
};

/// Follows Resolve. There are none unless the workload has DCB_TASKS.
struct Split {
  using Reply = Tasks;
  bool unused = false;
};

/// Combinations are numbered with the last knob changing fastest.
struct Allowed {
  std::vector<std::size_t> combinations;
};

/// Asks the variant about every combination of these options' values.
struct ListAllowed {
  using Reply = Allowed;
  OpenVariant variant;
  std::string device;
  std::vector<std::string> knobs;
  std::vector<std::vector<Value>> values;
};

using Request = std::variant<Describe, OpenDevice, MeasureCopies, Resolve, MapBuffers, FillInputs,
                             OpenVariant, RunStage, TakeSample, Report, CloseVariant, MeasureMemory,
                             FindLeftovers, Split, ListAllowed, CompareAnswers, ListFiles>;
using Reply =
    std::variant<Failure, Done, LibraryInfo, Notes, Problem, Timing, Usage, Tasks, Allowed>;

/// A frame: the length of the rest in four bytes, then MessagePack, then its hash, so that nothing
/// is decoded that a plugin wrote to the descriptor by accident.
std::string encode(const Request& request);
std::string encode(const Reply& reply);

/// Removes the first frame from `received` and decodes it; none until it has arrived whole. Throws
/// a Failure for bytes that are no frame.
std::optional<Request> take_request(std::string& received);
std::optional<Reply> take_reply(std::string& received);

/// False if the other end has gone.
bool send_all(int socket, std::string_view frame);

}  // namespace protocol
}  // namespace decodebench
