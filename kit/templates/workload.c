/* A workload, the logistic function, with a reference that gives right answers and a variant. */
#include <decodebench/plugin.h>
#include <math.h>
#include <stddef.h>

static const dcb_parameter parameter = {"size",   DCB_TYPE_INTEGER, "How many values",
                                        "100000", .minimum = 1,     .maximum = 1e9};
/* The largest relative L2 error that passes, for each precision that a variant may report. */
static const dcb_tolerance tolerance = {"fp32", 1e-5};

static dcb_status resolve(const dcb_host* host, const void* self, const dcb_case* item,
                          dcb_problem* problem) {
  (void)self;
  int64_t size = dcb_find(item->parameters, "size")->integer;
  const dcb_tensor vector = {.ndim = 1, .dtype = {DCB_DTYPE_FLOAT, 32, 1}, .shape = &size};
  host->declare(host, DCB_ROLE_INPUT, "x", &vector);
  host->declare(host, DCB_ROLE_OUTPUT, "y", &vector);
  problem->bytes = 8 * (double)size;
  return DCB_OK;
}

static dcb_status make_inputs(const dcb_host* host, const void* self, const dcb_case* item,
                              uint64_t seed, const dcb_tensors* inputs) {
  (void)host, (void)self, (void)item;
  float* x = inputs->items[0].data;
  for (int64_t i = 0; i < inputs->items[0].shape[0]; ++i) {
    seed = seed * 6364136223846793005U + 1;
    x[i] = (float)(seed >> 40) * 0x1p-21F - 4;
  }
  return DCB_OK;
}

static dcb_status open_nothing(const dcb_host* host, const void* self, const dcb_job* job,
                               void** instance) {
  (void)host, (void)self, (void)job;
  *instance = NULL;
  return DCB_OK;
}

static void close_nothing(void* instance) { (void)instance; }

static dcb_status run_reference(const dcb_host* host, void* instance, const dcb_tensors* inputs,
                                const dcb_tensors* outputs) {
  (void)host, (void)instance;
  const float* x = inputs->items[0].data;
  float* y = outputs->items[0].data;
  for (int64_t i = 0; i < inputs->items[0].shape[0]; ++i)
    y[i] = (float)(1 / (1 + exp(-(double)x[i])));
  return DCB_OK;
}

/* This is what is timed. It writes every value of the output. */
static dcb_status run_quick(const dcb_host* host, void* instance, const dcb_tensors* inputs,
                            const dcb_tensors* outputs) {
  (void)host, (void)instance;
  const float* x = inputs->items[0].data;
  float* y = outputs->items[0].data;
  for (int64_t i = 0; i < inputs->items[0].shape[0]; ++i) y[i] = 1 / (1 + expf(-x[i]));
  return DCB_OK;
}

/* Each variant is also tried on large and tiny values, zeros, ties and so on. */
static dcb_status list_hard_inputs(const dcb_host* host, const void* self, const dcb_case* item,
                                   void (*add)(void*, const dcb_hard_input*), void* context) {
  (void)host, (void)self, (void)item;
  add(context, &(dcb_hard_input){.kind = "standard"});
  return DCB_OK;
}

static const void* extension(const void* self, const char* id) {
  (void)self;
  static const dcb_hard_inputs hard_inputs = {.list = list_hard_inputs};
  return strcmp(id, DCB_HARD_INPUTS) == 0 ? &hard_inputs : NULL;
}

static const dcb_workload workload = {.name = "NEW_NAME",
                                      .help = "1 / (1 + exp(-x))",
                                      .parameters = &parameter,
                                      .parameter_count = 1,
                                      .tolerances = &tolerance,
                                      .tolerance_count = 1,
                                      .reference = "reference",
                                      .extension = extension,
                                      .resolve = resolve,
                                      .make_inputs = make_inputs};

static const dcb_variant variants[] = {
    {"NEW_NAME", "reference", "cpu", "In double precision", .open = open_nothing,
     .close = close_nothing, .run = run_reference},
    {"NEW_NAME", "quick", "cpu", "In single precision", .open = open_nothing,
     .close = close_nothing, .run = run_quick}};

const dcb_plugin decodebench_plugin = {.abi_version = DCB_ABI_VERSION,
                                       .build = DCB_THIS_BUILD,
                                       .name = "NEW_NAME",
                                       .version = "0.1",
                                       .workloads = &workload,
                                       .workload_count = 1,
                                       .variants = variants,
                                       .variant_count = 2};
