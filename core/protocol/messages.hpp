// The requests that the runner makes of a worker, and their replies. Both programs come from one
// build, so this protocol is private and has no version.
#pragma once

#include <exception>
#include <string_view>
#include <variant>

#include "core/protocol/descriptions.hpp"
#include "core/records/result.hpp"

namespace decodebench {

/// Why a worker could not do what was asked. It is sent as a reply, and thrown in both processes.
struct Failure : std::exception {
  /// What went wrong, for the few failures that the host treats specially.
  enum class Kind : std::uint8_t {
    other,
    out_of_bounds_write,  ///< it wrote before or after a tensor
    input_modified,
    not_finite,           ///< an output is NaN or infinite
    changed_file,         ///< a file changed during the run, so no plugin is to blame
    excluded,             ///< the campaign leaves the variant out of the case
    invalid_descriptors,  ///< a plugin describes itself in a way that the ABI forbids
    build_failed,
    setup_failed,
    prepare_failed
  };

  Failure() = default;
  Failure(Status its_status, std::string its_message, Kind its_kind = Kind::other)
      : status(its_status), message(std::move(its_message)), kind(its_kind) {}
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  Status status = Status::error;
  std::string message;
  Kind kind = Kind::other;
  bool bad_input = false;  ///< the user's fault, not the plugin's
  std::string subject;     ///< the parameter, option or setting at fault
  std::string log;         ///< the worker's output, which the runner adds
  Mismatch mismatch;
};

namespace protocol {

/// The file descriptors that a worker inherits.
inline constexpr int socket_descriptor = 3;
inline constexpr int buffers_descriptor = 4;
/// A file for a crash's backtrace: lines of "0xOFFSET LIBRARY", after any that Python wrote.
inline constexpr int backtrace_descriptor = 5;

struct Done {};

/// Loads a library and reads its descriptors.
struct Describe {
  using Reply = LibraryInfo;
  std::string library;
};

struct OpenDevice {
  using Reply = Notes;
  DeviceChoice device;
};

/// Measures the open device's bandwidth. The reply's counters are bytes per second, by direction.
struct MeasureCopies {
  using Reply = Notes;
};

/// Has a workload resolve a case, which later requests such as FillInputs then refer to.
struct Resolve {
  using Reply = Problem;
  std::string library;
  std::string workload;
  Arguments parameters;
  std::optional<InputFile> input;
  std::string interpreter;  ///< tells the runner which worker to send this to
};

/// Maps the shared buffers. A worker that runs a variant must get OpenDevice first.
struct MapBuffers {
  using Reply = Done;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::size_t slots = 1;
};

struct FillInputs {
  using Reply = Done;
  std::vector<InputChoice> inputs;  ///< one for each slot, from slot 0
};

/// Has the workload compare the outputs in `slot` with the reference's, which are in the last slot.
/// A mismatch is the reply's only remark.
struct CompareAnswers {
  using Reply = Notes;
  std::size_t slot = 0;
  double tolerance = 0;
};

// A hard input for Python functions may have other shapes and strides than the shared buffers, so
// its arguments and its answer travel in files. The next three requests handle one such input.

/// Has the workload derive hard arguments from slot 0, write them to a file, and call the reference
/// on them. It fails with `skipped` if the reference does not accept them.
struct PrepareHardCall {
  using Reply = Done;
  InputChoice input;
  std::string arguments_file;
};

/// Has the variant call its function on those arguments. The failure is `excluded` if the variant
/// takes no hard inputs.
struct MakeHardCall {
  using Reply = Done;
  std::string arguments_file;
  std::string answer_file;
};

/// Has the workload compare the variant's answer with the reference's. A mismatch is `wrong`.
struct JudgeHardCall {
  using Reply = Done;
  std::string answer_file;
  double float_limit = 0;
  double integer_limit = 0;
};

/// Lists the libraries that the worker has loaded and the files that its plugins have noted.
struct ListFiles {
  using Reply = Notes;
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
  /// Whether to stop the clock before a slot is reused, and compare the answers between laps.
  bool every_call = false;
  std::vector<double> limits = {};  ///< that comparison's tolerance for each output
  /// For a call in slices, the copy of the shared buffers to work in.
  std::optional<std::size_t> copy = {};
};

struct Usage {
  Notes notes;  ///< its spans and layers are averages per call
  std::optional<std::int64_t> peak_bytes;
  std::optional<std::int64_t> working_bytes;  ///< since the previous Report
  std::optional<std::int64_t> threads;
};

/// Asks for the variant's notes, its number of threads and its memory use.
struct Report {
  using Reply = Usage;
  bool close = false;  ///< close the variant afterwards
  bool with_memory = true;
};

/// Closes the variant, whatever stage it has reached.
struct CloseVariant {
  using Reply = Done;
};

/// Asks for the memory in use now. The reply has the counter "bytes", if the device can tell.
struct MeasureMemory {
  using Reply = Notes;
};

/// Asks what a closed variant has left running. The reply's remarks say so.
struct FindLeftovers {
  using Reply = Notes;
};

struct Tasks {
  std::vector<TaskInfo> all;
};

/// Splits the resolved case into tuning tasks. There are none unless the workload has DCB_TASKS.
struct ListTasks {
  using Reply = Tasks;
};

/// The indices of the allowed combinations, which are numbered with the last knob changing fastest.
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
                             FindLeftovers, ListTasks, ListAllowed, CompareAnswers, ListFiles,
                             PrepareHardCall, MakeHardCall, JudgeHardCall>;
using Reply =
    std::variant<Failure, Done, LibraryInfo, Notes, Problem, Timing, Usage, Tasks, Allowed>;

/// Encodes a message as a frame: a four-byte length, the MessagePack body, and the body's hash. The
/// hash keeps a plugin's accidental writes to the socket from being decoded.
std::string encode(const Request& request);
std::string encode(const Reply& reply);

/// Removes the first frame from `received` and decodes it. Returns nullopt until the whole frame
/// has arrived. Throws a Failure if the bytes are not a frame.
std::optional<Request> take_request(std::string& received);
std::optional<Reply> take_reply(std::string& received);

/// Sends a whole frame. Returns false if the other end has closed.
bool send_all(int socket, std::string_view frame);

}  // namespace protocol
}  // namespace decodebench
