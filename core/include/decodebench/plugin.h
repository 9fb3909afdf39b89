/* The decodebench plugin ABI: plain C11, and valid C++.
 *
 * A plugin is a shared library that exports one data symbol, `decodebench_plugin`.
 *
 * Compatibility. No struct in this file ever changes. New features are extensions: tables of
 * functions that either side asks the other for by a versioned id, such as "decodebench.tuning/1".
 * An answer of NULL means unsupported. New settings and notes may appear: ignore unknown names.
 *
 * Lifetimes. Descriptors and their strings last as long as the library. A `dcb_host` lasts as long
 * as the process. A `dcb_job` lasts until `close`. Every other argument is borrowed for one call,
 * and the host copies whatever it is handed. Strings are UTF-8 and end in a zero byte.
 *
 * Threads. The host calls from one thread. Call the host only from that thread, and only
 * while it is calling you.
 *
 * Failure. Return `host->fail(...)`, so that the status has a message. No exception or longjmp may
 * cross this boundary. */
#ifndef DECODEBENCH_PLUGIN_H
#define DECODEBENCH_PLUGIN_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads plugins of its own version and of every earlier one. */
#define DCB_ABI_VERSION 1

typedef int32_t dcb_status;
enum {
  DCB_OK = 0,
  DCB_ERROR = 1,       /* something went wrong */
  DCB_UNSUPPORTED = 2, /* this case or machine is not supported; it counts as a skip */
  DCB_INVALID = 3,     /* the user's parameters or files are at fault */
  DCB_OUT_OF_MEMORY = 4
};

/* ---- Tensors: bit for bit DLPack's DLDataType and DLTensor ---- */

enum { DCB_DTYPE_INT = 0, DCB_DTYPE_UINT = 1, DCB_DTYPE_FLOAT = 2, DCB_DTYPE_BFLOAT = 4 };
enum { DCB_DEVICE_CPU = 1, DCB_DEVICE_CUDA = 2, DCB_DEVICE_ROCM = 10 };

typedef struct dcb_dtype {
  uint8_t code; /* DCB_DTYPE_* */
  uint8_t bits;
  uint16_t lanes; /* always 1 */
} dcb_dtype;

/* The host's tensors are dense and row-major, start on a 256-byte boundary, and have their strides
 * filled in and a byte_offset of 0. */
typedef struct dcb_tensor {
  void* data;
  int32_t device_type; /* DCB_DEVICE_* */
  int32_t device_id;
  int32_t ndim;
  dcb_dtype dtype;
  int64_t* shape;
  int64_t* strides; /* in elements */
  uint64_t byte_offset;
} dcb_tensor;

typedef struct dcb_tensors {
  const dcb_tensor* items;
  const char* const* names; /* one for each item */
  uint64_t count;
} dcb_tensors;

/* ---- Typed values ---- */

enum {
  DCB_TYPE_BOOL = 1, /* `integer` is 0 or 1 */
  DCB_TYPE_INTEGER = 2,
  DCB_TYPE_REAL = 3,
  DCB_TYPE_TEXT = 4,
  /* These types are only for dcb_parameter, where they say how the user's text is parsed. */
  DCB_TYPE_PATH = 5,   /* arrives as TEXT, absolute */
  DCB_TYPE_BYTES = 6,  /* "512MiB" arrives as an INTEGER */
  DCB_TYPE_SECONDS = 7 /* "2min" arrives as a REAL */
};

typedef struct dcb_value {
  int32_t type; /* BOOL, INTEGER, REAL or TEXT: says which member holds the value */
  int64_t integer;
  double real;
  const char* text;
} dcb_value;

enum {
  DCB_PARAMETER_REQUIRED = 1,
  /* A variant may use another value, and report it with DCB_NOTE_PARAMETER. Its output is then
   * checked against the reference at that value. */
  DCB_PARAMETER_ADJUSTABLE = 2
};

/* Describes a workload's parameter or a variant's option. Members after `help` may be zero. */
typedef struct dcb_parameter {
  const char* name;
  int32_t type; /* DCB_TYPE_* */
  const char* help;
  const char* default_text; /* as a user would write it; NULL means no default */
  /* Lists keywords, separated by '|'. A TEXT parameter accepts only these. Any other type accepts
   * them as well as its own values (for example "auto"), and they arrive as TEXT. */
  const char* words;
  double minimum; /* the bounds are inclusive, and are ignored if they are equal */
  double maximum;
  uint32_t flags; /* DCB_PARAMETER_* */
  /* If an adjustable parameter trades accuracy away, this is the value that loses none. Outputs are
   * also compared with the reference at this value, which gives their PSNR. */
  const char* exact_text;
} dcb_parameter;

typedef struct dcb_argument {
  const char* name;
  dcb_value value;
  int32_t given; /* 1 if the user wrote it, 0 for a default */
} dcb_argument;

typedef struct dcb_arguments {
  const dcb_argument* items;
  uint64_t count;
} dcb_arguments;

/* Returns an argument's value, or NULL if the user gave none and it has no default. */
static inline const dcb_value* dcb_find(dcb_arguments arguments, const char* name) {
  for (uint64_t i = 0; i < arguments.count; ++i) {
    if (strcmp(arguments.items[i].name, name) == 0) return &arguments.items[i].value;
  }
  return NULL;
}

/* ---- The host ---- */

/* The kinds of note for `host->note`. Each says in which calls it may be sent. */
enum {
  /* In `resolve`, it fills in a parameter's value. The name "measure.reference" gives this case
   * another reference variant, which runs on the CPU. In `report`, it gives the value of an
   * adjustable parameter that the variant really used. */
  DCB_NOTE_PARAMETER = 1,
  /* In `resolve`, it adds to the case's identity what the parameters do not show, such as a hash of
   * the weights. Paths are never part of the identity. In a device's `open`, it gives "name",
   * "architecture", "driver", and whatever else tells two devices apart. Runs on devices with the
   * same "address", such as a PCI address, take turns. */
  DCB_NOTE_IDENTITY = 2,
  /* In `resolve` or `report`, it gives a sentence for the reader of the summary. In a device's
   * `open`, it gives a sentence for `doctor`, such as what cannot be observed here, and why. */
  DCB_NOTE_REMARK = 3,
  /* In `report`, it names the arithmetic that was really used, which selects the tolerance. The
   * value is text, and the default is "fp32". The note's name is ignored. */
  DCB_NOTE_PRECISION = 4,
  /* In `report` or `observe`, it gives a number's current value. In a device's `open`, it gives
   * "memory_bytes", the capacity, and "flop_per_s" and "bytes_per_s", rough rates that serve only
   * to estimate a campaign's length. In `resolve`, it says how much one call produces, under a
   * plural noun such as "images", which reports turn into a rate. */
  DCB_NOTE_COUNTER = 5,
  /* In `report`, it gives the seconds spent in a named part of `run` since the last `report`. */
  DCB_NOTE_SPAN = 6,
  /* In `resolve`, or in any call to a reference variant, it gives the path of a file that the
   * outputs depend on and that no parameter names. The note's name is ignored. */
  DCB_NOTE_FILE = 7,
  /* In `report`, it gives the seconds spent in one layer or step of `run` since the last `report`.
   * Spans divide a call by the kind of work, and layers divide the same call by position. Reports
   * list layers in the order in which they were first noted, and show those of the same name side
   * by side. */
  DCB_NOTE_LAYER = 8
};

/* A device notes these identities, with any value, if its times are misleading, and reports then
 * say so. SOFTWARE means that the CPU emulates the device, so `auto` does not pick it. VALIDATED
 * means that every call to the device is checked as it is made. */
#define DCB_IDENTITY_SOFTWARE "software"
#define DCB_IDENTITY_VALIDATED "validated"

enum {
  DCB_ROLE_INPUT = 1,
  DCB_ROLE_OUTPUT = 2,
  /* The tensor is both an input and an output. Before each call, and untimed, the host copies the
   * input into the output, where the variant works on it. */
  DCB_ROLE_IN_PLACE = 3
};

typedef struct dcb_host dcb_host;
struct dcb_host {
  void* context; /* the host's own */
  /* Returns one of the host's extensions, or NULL. An id that starts with the name of a bundled
   * plugin, as "vae_cpu.layers/1" does, is passed on to that plugin. */
  const void* (*extension)(const dcb_host* host, const char* id);
  /* Records the message and returns `status`. `subject` names the parameter, option or setting at
   * fault, so that the user is shown its line; it may be NULL. */
  dcb_status (*fail)(const dcb_host* host, dcb_status status, const char* subject,
                     const char* message);
  void (*note)(const dcb_host* host, int32_t kind, const char* name, const dcb_value* value);
  /* Adds an input or an output, in `resolve`. Only `ndim`, `dtype` and `shape` are read. */
  void (*declare)(const dcb_host* host, int32_t role, const char* name, const dcb_tensor* tensor);
  /* A folder for files that can be made again. Processes share it, and it may not exist yet. */
  const char* cache_folder;
};

/* Returns one of a descriptor's extensions, or NULL. Every descriptor has an `extension`, which may
 * itself be NULL, and a `self`, which the host passes back unchanged. */
typedef const void* (*dcb_extension_fn)(const void* self, const char* id);

/* ---- Devices ---- */

typedef struct dcb_memory {
  uint64_t used;   /* the bytes that this process holds, from any allocator */
  uint64_t peak;   /* the maximum of `used` since `open` or `reset_peak` */
  uint64_t mapped; /* the part of `used` that is code and mapped files */
} dcb_memory;

enum { DCB_COPY_TO_DEVICE = 1, DCB_COPY_TO_HOST = 2, DCB_COPY_ON_DEVICE = 3 };

enum {
  DCB_ACTIVITY_IDLE = 0,   /* other workers may now use the device */
  DCB_ACTIVITY_BUSY = 1,   /* this worker alone uses it, as after `open` */
  DCB_ACTIVITY_WATCHED = 2 /* as BUSY, but untimed, so polling for a peak is harmless */
};

typedef struct dcb_device {
  const char* name;
  const char* help;
  int32_t device_type; /* DCB_DEVICE_*, for the tensors */
  const void* self;
  dcb_extension_fn extension;

  /* Called first. It notes the device's identity, or fails with DCB_UNSUPPORTED and the reason. The
   * host passes `*device` to the functions below, and `*stream` (which may be NULL) to variants. */
  dcb_status (*open)(const dcb_host* host, const void* self, int32_t index, void** device,
                     void** stream);
  void (*close)(void* device);

  /* Any of the rest may be NULL. Without `allocate`, variants work in the host's own buffers;
   * with it, `release` and `copy` are needed too. `copy` has finished when it returns. */
  dcb_status (*allocate)(const dcb_host* host, void* device, uint64_t bytes, void** data);
  void (*release)(void* device, void* data);
  dcb_status (*copy)(const dcb_host* host, void* device, int32_t direction, void* to,
                     const void* from, uint64_t bytes);
  /* Returns when the whole device is idle, on every stream. */
  dcb_status (*synchronize)(const dcb_host* host, void* device);
  /* These time a call on the device's own clock, which is stored beside the wall time. The host
   * calls start_timer, the variant, synchronize and stop_timer, and its wall time covers only the
   * middle two. So a timer that uses events in a queue should record the end in that synchronize.
   * `stop_timer` may wait. */
  dcb_status (*start_timer)(const dcb_host* host, void* device);
  dcb_status (*stop_timer)(const dcb_host* host, void* device, double* seconds);
  /* Empties the device's cache. The first call allocates the memory for this, and keeps it. */
  dcb_status (*flush_cache)(const dcb_host* host, void* device);
  dcb_status (*memory)(const dcb_host* host, void* device, dcb_memory* memory);
  dcb_status (*reset_peak)(const dcb_host* host, void* device);
  /* Gives a DCB_ACTIVITY_* to a device that sees only the whole card's memory, and must work out
   * this process's share. If a device has this function, the host makes one more call of the
   * variant, as DCB_ACTIVITY_WATCHED, before it reads a peak. */
  dcb_status (*set_activity)(const dcb_host* host, void* device, int32_t activity);
  /* Called after each sample. Every counter that it notes is kept with the sample. The end of a
   * name gives its unit: _s, _per_s, _hz, _bytes, _j, _w, _celsius or _percent. Reports know the
   * counters "clock_hz", "throttled" (0 or 1) and "mean_power_w", which is the mean power
   * between `start_timer` and `stop_timer`, and gives the call's energy. */
  dcb_status (*observe)(const dcb_host* host, void* device);
} dcb_device;

/* ---- Workloads ---- */

typedef struct dcb_case {
  dcb_arguments parameters;
  /* Holds the tensors of the user's `input` file, in host memory, and is empty without one. If the
   * user named a tensor, it holds only that tensor and then the file's empty tensors, which formats
   * use as markers. Floating-point tensors arrive as fp32. */
  dcb_tensors file;
} dcb_case;

/* Describes the work of one call. The host zeroes it, and a member that stays zero is unknown. */
typedef struct dcb_problem {
  double flop;         /* the operations of the direct, exact algorithm */
  double planned_flop; /* `flop` plus the work that parameters add, such as tile overlap */
  double bytes;        /* the least that one call must read and write */
  double output_low;   /* the output's nominal range, for PSNR and for pictures */
  double output_high;
} dcb_problem;

typedef struct dcb_tolerance {
  const char* precision; /* as in DCB_NOTE_PRECISION */
  double relative_l2;    /* the largest error that passes */
} dcb_tolerance;

typedef struct dcb_workload {
  const char* name;
  const char* help;
  const dcb_parameter* parameters;
  uint64_t parameter_count;
  const dcb_tolerance* tolerances;
  uint64_t tolerance_count;
  /* Names the variant that gives the right answer. It runs in a worker of its own: on the case's
   * device if it is offered there, and otherwise on the CPU. */
  const char* reference;
  const void* self;
  dcb_extension_fn extension;

  /* Refuses a bad case with DCB_INVALID. Otherwise declares its tensors, notes what it fills in,
   * and describes the work. Every later call, to variants too, sees the filled-in parameters. */
  dcb_status (*resolve)(const dcb_host* host, const void* self, const dcb_case* item,
                        dcb_problem* problem);
  /* Generates the inputs, in host memory. The same seed gives the same inputs. */
  dcb_status (*make_inputs)(const dcb_host* host, const void* self, const dcb_case* item,
                            uint64_t seed, const dcb_tensors* inputs);
  /* Fills the inputs, in host memory, from `item->file`. If this is NULL, the host copies the
   * file's tensors that have the inputs' names. */
  dcb_status (*read_inputs)(const dcb_host* host, const void* self, const dcb_case* item,
                            const dcb_tensors* inputs);
} dcb_workload;

/* Under this id, a workload lists the cases on which `decodebench check` tries its variants. The
 * table is a NULL-terminated array of strings such as "height=8 width=24", with the most ordinary
 * case first. Choose cases that are quick and awkward. Without this extension, `check` varies the
 * defaults one parameter at a time. */
#define DCB_CHECK_CASES "decodebench.check_cases/1"

/* Compares outputs for a workload with more than one right answer, such as an unstable sort. */
typedef struct dcb_comparison {
  /* Returns DCB_OK if `got` is as right for these inputs as `want`, which is the reference's answer
   * or another variant's. Otherwise it fails with DCB_INVALID, and says where and how. All tensors
   * are in host memory, and `got` is finite. `tolerance` is the one for the variant's precision. */
  dcb_status (*compare)(const dcb_host* host, const void* self, const dcb_case* item,
                        const dcb_tensors* inputs, const dcb_tensors* got, const dcb_tensors* want,
                        double tolerance);
} dcb_comparison;

/* Under this id, a workload offers a dcb_comparison, which replaces the host's own comparison. */
#define DCB_COMPARISON "decodebench.comparison/1"

/* A hard input is one on which a shortcut gives a wrong answer, though a right variant stays within
 * the tolerance. The host tries each variant on them before it times the variant. */
typedef struct dcb_hard_input {
  /* Names the input. The host knows some kinds, such as "mixed_signs", and makes those itself from
   * the floating-point inputs. The name "standard" stands for all of them. Any other kind is the
   * workload's own. Names can be joined with '+', as in "odd_shape+standard". */
  const char* kind;
  const char* help; /* describes a kind of the workload's own in a few words; may be NULL */
  /* Changes the case's parameters, as in "height=8 width=24", so that the input has another shape.
   * "name=" restores a default. The changed case has no `input` file, and a variant may decline it
   * in `open`. NULL keeps the case as it is. */
  const char* parameters;
  uint32_t flags; /* DCB_HARD_INPUT_* */
} dcb_hard_input;

enum {
  /* It is quick, so it is tried even when the time for hard inputs has run out. */
  DCB_HARD_INPUT_QUICK = 1,
  /* A variant whose call returns an error on it has declined it, and has not failed. */
  DCB_HARD_INPUT_OPTIONAL = 2
};

typedef struct dcb_hard_inputs {
  /* Called after `resolve`. It calls add(context, input) for each hard input, starting with those
   * that find most. Inputs with the same `parameters` should be neighbours. */
  dcb_status (*list)(const dcb_host* host, const void* self, const dcb_case* item,
                     void (*add)(void* context, const dcb_hard_input* input), void* context);
  /* Rewrites the inputs, in host memory, to make a kind of the workload's own, or to bring one of
   * the host's kinds into the workload's domain. They arrive with ordinary values, to which the
   * host has applied its kinds. DCB_UNSUPPORTED leaves this input out. It may be NULL. */
  dcb_status (*make)(const dcb_host* host, const void* self, const dcb_case* item, const char* kind,
                     const dcb_tensors* inputs);
} dcb_hard_inputs;

/* Under this id, a workload offers a dcb_hard_inputs. */
#define DCB_HARD_INPUTS "decodebench.hard_inputs/1"

/* ---- Variants ---- */

typedef struct dcb_job {
  dcb_arguments parameters; /* the workload's */
  dcb_arguments options;    /* the variant's */
  /* Holds the case's settings, such as "tolerance". It also holds, as "device.NAME", the counters
   * that the device noted before any worker started. */
  dcb_arguments settings;
  dcb_tensors inputs; /* shapes and types only: `data` is NULL */
  dcb_tensors outputs;
  void* stream; /* the device's stream; work on other streams is timed too */
} dcb_job;

typedef dcb_status (*dcb_stage_fn)(const dcb_host* host, void* instance);

/* One library may offer the same name for several workloads and devices. */
typedef struct dcb_variant {
  const char* workload;
  const char* name;
  const char* device;
  const char* help;
  const dcb_parameter* options;
  uint64_t option_count;
  const void* self;
  dcb_extension_fn extension;

  /* Called first, and never timed. It may decline a case with DCB_UNSUPPORTED and the reason. The
   * plugin owns `*instance`, and frees it in `close`, which is called only if `open` succeeded. */
  dcb_status (*open)(const dcb_host* host, const void* self, const dcb_job* job, void** instance);
  void (*close)(void* instance);

  /* These are called once each, in this order, and timed separately. Any may be NULL. */
  dcb_stage_fn load;    /* read the weights: what is resident afterwards is not working memory */
  dcb_stage_fn plan;    /* choose algorithms and lay out memory */
  dcb_stage_fn prepare; /* compile, pack and allocate */

  /* Writes every element of every output, and nothing else. May return while the device works on.
   * Addresses and contents change from call to call; shapes do not. */
  dcb_status (*run)(const dcb_host* host, void* instance, const dcb_tensors* inputs,
                    const dcb_tensors* outputs);

  /* May be NULL. Called any number of times after the first `run`, untimed, to collect notes. */
  dcb_stage_fn report;
} dcb_variant;

/* ---- The library ---- */

/* These flags mark the kinds of build whose times are misleading. Reports warn of them. */
enum { DCB_BUILD_UNOPTIMISED = 1, DCB_BUILD_SANITIZED = 2 };

#ifdef __OPTIMIZE__
#define DCB_THIS_OPTIMISER 0
#else
#define DCB_THIS_OPTIMISER DCB_BUILD_UNOPTIMISED
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define DCB_THIS_SANITIZER DCB_BUILD_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define DCB_THIS_SANITIZER DCB_BUILD_SANITIZED
#endif
#endif
#ifndef DCB_THIS_SANITIZER
#define DCB_THIS_SANITIZER 0
#endif
/* Gives the DCB_BUILD_* flags that apply to the file being compiled. */
#define DCB_THIS_BUILD (DCB_THIS_OPTIMISER + DCB_THIS_SANITIZER)

typedef struct dcb_plugin {
  uint32_t abi_version; /* DCB_ABI_VERSION; read before anything else */
  uint32_t build;       /* DCB_THIS_BUILD, or 0 */
  const char* name;
  const char* version;
  const dcb_device* devices;
  uint64_t device_count;
  const dcb_workload* workloads;
  uint64_t workload_count;
  const dcb_variant* variants;
  uint64_t variant_count;
  const void* self;
  dcb_extension_fn extension;
} dcb_plugin;

__attribute__((visibility("default"))) extern const dcb_plugin decodebench_plugin;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
