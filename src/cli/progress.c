#include "cli/progress.h"

#include "base/clock.h"
#include "base/terminal.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const double LOG_INTERVAL_S = 10;

Progress progress_start(double total, bool quiet) {
  const double now = now_s();
  return (Progress){.total = total,
                    .started_s = now,
                    .shown_s = now,
                    .quiet = quiet,
                    .on_terminal = isatty(STDERR_FILENO)};
}

static void describe_time_left(const Progress *progress, char *text, size_t size) {
  const double spent = now_s() - progress->started_s;
  const double left = ceil(spent * fmax(progress->total - progress->done, 0) / progress->done);
  if (!(progress->done > 0))
    snprintf(text, size, "starting");
  else if (left < 100)
    snprintf(text, size, "%.0f s left", left);
  else if (left < 6000)
    snprintf(text, size, "%.0f min left", left / 60);
  else
    snprintf(text, size, "%.1f h left", left / 3600);
}

void progress_show(Progress *progress, const char *format, ...) {
  const double now = now_s();
  const bool due = progress->on_terminal || now - progress->shown_s >= LOG_INTERVAL_S;
  if (progress->quiet || !due) return;
  char doing[160];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(doing, sizeof doing, format, arguments);
  va_end(arguments);
  char left[32];
  describe_time_left(progress, left, sizeof left);
  char line[256];
  snprintf(line, sizeof line, "%3.0f%%, %s: %s",
           floor(fmin(100 * progress->done / progress->total, 100)), left, doing);
  if (progress->on_terminal)
    fprintf(stderr, "\r%.*s\033[K", terminal_columns(STDERR_FILENO, 80) - 1, line);
  else
    fprintf(stderr, "coopbench: %s\n", line);
  progress->visible = progress->on_terminal;
  progress->shown_s = now;
}

void progress_advance(Progress *progress, double work) { progress->done += work; }

void progress_skip(Progress *progress, double work) { progress->total -= work; }

void progress_clear(Progress *progress) {
  if (progress->visible) fputs("\r\033[K", stderr);
  progress->visible = false;
}
