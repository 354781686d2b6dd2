/* Building text in a fixed buffer. What does not fit is cut off. */
#ifndef COOPBENCH_BASE_APPEND_H
#define COOPBENCH_BASE_APPEND_H

#include <stdio.h>
#include <string.h>

/* printf onto the end of the text in a char array. */
#define APPEND(array, ...)                                                                         \
  do {                                                                                             \
    const size_t appended_at = strlen(array);                                                      \
    if (snprintf((array) + appended_at, sizeof(array) - appended_at, __VA_ARGS__) < 0)             \
      (array)[appended_at] = 0;                                                                    \
  } while (0)

#endif
