/* Declares the extensions through which `decodebench tune` searches a variant's options. The rules
 * of plugin.h hold here too. */
#ifndef DECODEBENCH_TUNING_H
#define DECODEBENCH_TUNING_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <decodebench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A knob is an option of the variant that changes its speed but not its output. */
typedef struct dcb_knob {
  const char* option;
  /* Lists the values to try, as a user would write them, separated by '|'. Put numbers in order,
   * since the search assumes that neighbours perform alike. */
  const char* values;
} dcb_knob;

typedef struct dcb_tuning {
  const dcb_knob* knobs;
  uint64_t knob_count;
  /* Returns nonzero if these options are worth a trial on this case. It is called for every
   * combination, so it must be quick. Where a knob has no effect, allow only one of its values. It
   * may be NULL. */
  int32_t (*allows)(const void* self, dcb_arguments parameters, dcb_arguments options);
} dcb_tuning;

/* Under this id, a variant offers a dcb_tuning. */
#define DCB_TUNING "decodebench.tuning/1"

/* A task is a part of a case that can be tuned by itself, as a case of another workload. The host
 * tunes that workload's variant of the same name, on the same device and with the options that both
 * variants have. The best values come back in the job's settings, as "tuned.TASK.OPTION". */
typedef struct dcb_task {
  const char* name;
  const char* workload;
  const char* parameters; /* such as "height=8 width=24" */
  double weight;          /* how many times one call performs the task */
} dcb_task;

typedef struct dcb_tasks {
  /* Called after `resolve`. It calls add(context, task) for each distinct task. */
  dcb_status (*split)(const dcb_host* host, const void* self, const dcb_case* item,
                      void (*add)(void* context, const dcb_task* task), void* context);
} dcb_tasks;

/* Under this id, a workload offers a dcb_tasks. It serves the variants that offer DCB_TUNING. */
#define DCB_TASKS "decodebench.tasks/1"

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
