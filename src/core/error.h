/* Errors travel upward as an exit status and a message. Only the command line prints them. */
#pragma once

typedef enum {
  STATUS_OK = 0,
  STATUS_WRONG = 1, /* a wrong result, or a regression */
  STATUS_USAGE = 2,
  STATUS_DEVICE = 3, /* a device or CUDA error, or no case could run */
  STATUS_FILE = 4,
  STATUS_INTERRUPTED = 130
} Status;

typedef struct {
  char message[1024];
} Error;

/* Sets the message and returns `status`: `return fail(error, STATUS_USAGE, "...");`.
 * The arguments may include the message that it replaces, to put that in context. */
Status fail(Error *error, Status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    const Status tried = (call);                                                                   \
    if (tried != STATUS_OK) return tried;                                                          \
  } while (0)
