/* The extensions through which `decodebench tune` searches a variant's settings. The rules of
 * plugin.h hold here too. */
#ifndef DECODEBENCH_TUNING_H
#define DECODEBENCH_TUNING_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <decodebench/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One of the variant's options, which changes its speed and not its answer. */
typedef struct dcb_knob {
  const char* option;
  /* Those to try, as a user would write them, separated by '|'. Put numbers in order: the search
   * takes neighbours to be alike. */
  const char* values;
} dcb_knob;

typedef struct dcb_tuning {
  const dcb_knob* knobs;
  uint64_t knob_count;
  /* Nonzero if these options are worth a trial on this case. It is asked about every combination,
   * so it must be quick. Where a knob has no effect, allow only one of its values. May be NULL. */
  int32_t (*allows)(const void* self, dcb_arguments parameters, dcb_arguments options);
} dcb_tuning;

/* A variant's extension: a dcb_tuning. */
#define DCB_TUNING "decodebench.tuning/1"

/* A part of a case that can be tuned by itself, as a case of another workload. That workload's
 * variant of the same name is tuned, on the same device and with the options that both have. The
 * winners come back in the job's settings, as "tuned.TASK.OPTION". */
typedef struct dcb_task {
  const char* name;
  const char* workload;
  const char* parameters; /* such as "height=8 width=24" */
  double weight;          /* how often one call does it */
} dcb_task;

typedef struct dcb_tasks {
  /* Follows `resolve`, and calls add(context, task) for each distinct task. */
  dcb_status (*split)(const dcb_host* host, const void* self, const dcb_case* item,
                      void (*add)(void* context, const dcb_task* task), void* context);
} dcb_tasks;

/* A workload's extension: a dcb_tasks. It serves the variants that have DCB_TUNING. */
#define DCB_TASKS "decodebench.tasks/1"

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
