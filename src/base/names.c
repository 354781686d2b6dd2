#include "base/names.h"

const char *const algo_names[CB_ALGO_COUNT] = {"reduce", "inclusive-scan", "exclusive-scan"};
const char *const op_names[CB_OP_COUNT] = {"sum", "min", "max", "argmin", "argmax"};
const char *const dtype_names[CB_DTYPE_COUNT] = {"f32", "f64", "f16", "bf16", "i8",  "u8",
                                                 "i16", "u16", "i32", "u32",  "i64", "u64"};
const char *const cache_names[CACHE_COUNT] = {"cold", "warm"};
const char *const timing_names[TIMING_COUNT] = {"gpu", "latency", "batch"};
const char *const launch_names[LAUNCH_COUNT] = {"stream", "graph"};

int fold_name_letter(char letter) {
  if (letter == '_') return '-';
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool same_name(const char *a, const char *b) {
  while (*a && fold_name_letter(*a) == fold_name_letter(*b)) {
    a++;
    b++;
  }
  return fold_name_letter(*a) == fold_name_letter(*b);
}
