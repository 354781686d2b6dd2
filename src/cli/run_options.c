#include "cli/devices.h"
#include "cli/operators.h"
#include "cli/run.h"
#include "cli/strategies.h"
#include "core/stats.h"
#include "harness/harness.h"

#include <string.h>

enum { MAX_OFFSET = 1 << 20, MAX_STEPS = 100000, MAX_CHECK_CALLS = 1000000 };

static const Alias algo_aliases[] = {{"scan", CB_INCLUSIVE_SCAN}, {"reduction", CB_REDUCE}, {0}};
static const Alias dtype_aliases[] = {{"float", CB_F32},
                                      {"float32", CB_F32},
                                      {"fp32", CB_F32},
                                      {"single", CB_F32},
                                      {"double", CB_F64},
                                      {"float64", CB_F64},
                                      {"fp64", CB_F64},
                                      {"half", CB_F16},
                                      {"fp16", CB_F16},
                                      {"float16", CB_F16},
                                      {"bfloat16", CB_BF16},
                                      {"int8", CB_I8},
                                      {"uint8", CB_U8},
                                      {"int16", CB_I16},
                                      {"short", CB_I16},
                                      {"uint16", CB_U16},
                                      {"int", CB_I32},
                                      {"int32", CB_I32},
                                      {"uint", CB_U32},
                                      {"unsigned", CB_U32},
                                      {"uint32", CB_U32},
                                      {"int64", CB_I64},
                                      {"long", CB_I64},
                                      {"uint64", CB_U64},
                                      {0}};

static const Choices algos = {"algo", algo_names, CB_ALGO_COUNT, algo_aliases, .only_by_name = 1};
static const Choices dtypes = {"dtype", dtype_names, CB_DTYPE_COUNT, dtype_aliases,
                               .only_by_name = 1};
static const Choices nan_rules = {"rule for NaN", nan_rule_names, CB_NAN_RULE_COUNT, NULL};
static const Choices caches = {"cache state", cache_names, CACHE_COUNT, NULL};
static const Choices timings = {"timing", timing_names, TIMING_COUNT, NULL};
static const Choices launches = {"launch", launch_names, LAUNCH_COUNT, NULL};

static Status add_sms(const Option *option, const char *item, void *field, Error *error) {
  (void)option;
  return parse_numbers(same_name(item, "all") ? "0" : item, 0, MAX_HELD_SMS, field, error);
}

#define RUN(member) FIELD(RunSettings, run.member)
#define SWEPT(name) RUN(lists[SWEPT_##name])

// clang-format off
const Option run_options[] = {
    {"algo", 'a', NAMES(algos), SWEPT(ALGO), .preset = "reduce", .topic = "What to compute",
     .help = "reduce gives one total, a scan every prefix sum, and cg runs conjugate gradient on a "
             "grid; scan means inclusive-scan, and all leaves out cg"},
    {"op", VALUE("LIST", read_texts), FIELD(RunSettings, operators), .choices = &operator_names,
     .preset = "sum",
     .help = "the operator, or a plugin's; argmin, argmax, dot and variance only reduce, "
             "recurrence only scans, and all is the first five"},
    {"dtype", 't', NAMES(dtypes), SWEPT(DTYPE), .preset = "f32",
     .help = "the element type, or an alias such as float, half or uint8; all leaves out bool"},
    {"size", 'n', NUMBERS(1, MAX_ELEMENTS), SWEPT(SIZE), .preset = "1e8",
     .help = "elements, such as 1_000_000, 2.5e6, 2^20, 2^31+1, 100M or 64Mi; the range "
             "2^10..2^30 doubles, 1e3..1e9:x10 multiplies and 1..9:+2 adds"},
    {"segments", NUMBERS(1, MAX_ELEMENTS), SWEPT(SEGMENTS), .preset = "1",
     .help = "split the elements into this many equal rows, each with its own result"},
    {"shape", LIST_OF(add_shape), FIELD(RunSettings, rows.shapes),
     .help = "an array in C order, such as 32x128256, which sets the size; for cg the "
             "grid, by default 512x512 or a square of -n points"},
    {"axis", LIST_OF(add_axis), FIELD(RunSettings, rows.axes),
     .help = "the axis of --shape or --input to work along, negative from the end; by default the "
             "last of --shape"},
    {"ragged", VALUE("KIND|FILE.npy", read_list), .read_item = add_ragged,
     FIELD(RunSettings, rows.ragged), .choices = &ragged_kinds,
     .help = "rows of unequal length, from a file of their offsets, or of 0 to 32, of 0 to 2048 "
             "or by a power law"},
    {"reverse", SWITCH, RUN(reverse), .help = "scan from the end of each row"},
    {"out-dtype", NAMES(dtypes), SWEPT(OUT_DTYPE),
     .help = "a wider type for the result and the accumulator"},
    {"nan", NAMES(nan_rules), SWEPT(NAN), .preset = "ignore",
     .help = "whether min and max pass over a NaN, or return it as NumPy does"},
    {"steps", NUMBERS(1, MAX_STEPS), SWEPT(STEPS), .preset = "1",
     .help = "sums in one timed call, each needing the one before, or the iterations "
             "of cg, which makes 100 unless told"},
    {"offset", NUMBERS(0, MAX_OFFSET), SWEPT(OFFSET), .preset = "0",
     .help = "start the arrays this many elements past an aligned address"},
    {"seed", VALUE("N", read_seed), RUN(common.seed), .preset = "1",
     .help = "the seed of the generated data"},
    {"input", VALUE("FILE.npy", read_path), RUN(input),
     .help = "time your own array, which sets the size and dtype"},
    {"input2", VALUE("FILE.npy", read_path), RUN(input2),
     .help = "b, where --input is a, for an operator of two arrays such as dot"},
    {"suite", VALUE("NAME|FILE", read_path), FIELD(RunSettings, suite), .choices = &suite_names,
     .help = "a file with the flags of one run on each line, or one of"},

    {"strategy", 's', VALUE("LIST", read_texts), FIELD(RunSettings, strategies),
     .choices = &strategy_names, .preset = "all", .topic = "How and where to compute it",
     .help = "the kernels to time, or Python's torch, cupy, numpy or python-auto; name one twice to see the "
             "noise between equals"},
    PLUGIN_OPTIONS(RunSettings, plugins),
    DEVICE_OPTION(RunSettings, devices),
    {"block", VALUE("LIST", read_blocks), RUN(blocks),
     .help = "threads in a block, a multiple of 32 up to 1024; by default each strategy chooses"},
    {"grid", NUMBERS(1, INT32_MAX), RUN(grids),
     .help = "blocks in the grid, or threads on the CPU; by default each strategy chooses"},
    {"launch", NAMES(launches), SWEPT(LAUNCH), .preset = "stream",
     .help = "launch each kernel on a stream, or replay a CUDA graph"},
    {"busy", NUMBERS(0, MAX_HELD_SMS), SWEPT(BUSY), .preset = "0",
     .help = "SMs that a kernel on another stream holds while the call is timed"},
    {"sms", LIST_OF(add_sms), SWEPT(SMS), .preset = "all",
     .help = "run in a green context of at least this many SMs; all, or 0, is the whole GPU"},
    {"no-tuning", SWITCH, RUN(no_tuning),
     .help = "ignore the profile that coopbench tune saved"},

    {"cache", NAMES(caches), SWEPT(CACHE), .preset = "cold", .topic = "Timing and checking",
     .help = "flush the L2 cache before each call, or leave the data in it"},
    {"timing", NAMES(timings), SWEPT(TIMING), .preset = "gpu",
     .help = "GPU time alone, first launch to result ready, or back-to-back calls"},
    {"reps", COUNT(1, MAX_SAMPLES), RUN(common.budget.reps),
     .help = "samples of each case; by default, until the median is known to 0.5%"},
    {"time-limit", SECONDS, RUN(common.budget.time_limit_s), .preset = "0.5",
     .help = "stop sampling a case after this long, even if its median is less sure"},
    {"timeout", SECONDS, RUN(common.budget.timeout_s), .preset = "60",
     .help = "report a call that takes longer as hung"},
    {"no-baseline", SWITCH, RUN(common.no_baseline),
     .help = "do not time CUB and the ceiling beside each row"},
    {"check-calls", COUNT(0, MAX_CHECK_CALLS), RUN(common.check_calls),
     .help = "verify this many further calls, each on fresh data"},
    {"dump", VALUE("FILE.npy", read_path), FIELD(RunSettings, dump),
     .help = "save the verified output of a single case"},
    {"profile", SWITCH, FIELD(RunSettings, profile),
     .help = "time nothing, and make one call per case inside an NVTX range, for Nsight"},
    {"explain", SWITCH, FIELD(RunSettings, explain),
     .help = "say what holds each strategy back, and how to profile it"},

    OUTPUT_OPTIONS(RunSettings, output),
    {0}};
// clang-format on

const Option *run_option(const char *name) {
  const Option *option = run_options;
  while (strcmp(option->name, name) != 0) option++;
  return option;
}
