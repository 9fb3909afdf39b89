/* The tracer's log is a series of records. Each is one of these letters, an absolute path, and a
 * zero byte. The path is as the program gave it, and need not exist. */
#ifndef DECODEBENCH_TRACER_RECORD_H
#define DECODEBENCH_TRACER_RECORD_H

/* NOLINTBEGIN(performance-enum-size): this is C. */
enum trace_record {
  trace_opened = 'o', /* opened for reading */
  trace_executed = 'x',
  trace_examined = 's', /* passed to stat or the like */
  trace_called_ptrace =
      'p' /* a program called ptrace, which fails under a tracer; it has no path */
};
/* NOLINTEND(performance-enum-size) */

#endif
