/* What kind of screen a stream goes to. */
#ifndef COOPBENCH_BASE_TERMINAL_H
#define COOPBENCH_BASE_TERMINAL_H

#include <sys/ioctl.h>

/* `otherwise` for a file, a pipe, or a terminal that does not know its size. */
static inline int terminal_columns(int descriptor, int otherwise) {
  struct winsize window;
  return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : otherwise;
}

#endif
