#include "cli/run/settings.h"

#include "cli/devices.h"
#include "cli/run/suite.h"
#include "cli/strategies.h"
#include "measure/stats.h"

/* Far past any memory, yet the bytes of such an array still fit in 64 bits with room to spare. */
#define MAX_ELEMENTS ((int64_t)1 << 56)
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

static const Choices algos = {"algo", algo_names, CB_ALGO_COUNT, algo_aliases};
static const Choices ops = {"operator", op_names, CB_OP_COUNT, NULL};
static const Choices dtypes = {"dtype", dtype_names, CB_DTYPE_COUNT, dtype_aliases};
static const Choices caches = {"cache state", cache_names, CACHE_COUNT, NULL};
static const Choices timings = {"timing", timing_names, TIMING_COUNT, NULL};
static const Choices launches = {"launch", launch_names, LAUNCH_COUNT, NULL};

#define CASE(member) FIELD(RunSettings, cases.member)
#define NAMES(choices_) .value = "LIST", .read = read_choices, .choices = &(choices_)
#define NUMBERS(min_, max_) .value = "LIST", .read = read_numbers, .min = (min_), .max = (max_)
#define COUNT(min_, max_) .value = "N", .read = read_int, .min = (min_), .max = (max_)

// clang-format off
const Option run_options[] = {
    {.name = "strategy", .letter = 's', .value = "LIST", .read = read_texts, CASE(strategies),
     .choices = &strategy_names, .preset = "all",
     .help = "who races; a name given twice races itself"},
    {.name = "algo", .letter = 'a', NAMES(algos), CASE(algos), .preset = "reduce",
     .help = "the job; scan means inclusive-scan"},
    {.name = "op", NAMES(ops), CASE(ops), .preset = "sum",
     .help = "the operator; argmin and argmax only reduce"},
    {.name = "dtype", .letter = 't', NAMES(dtypes), CASE(dtypes), .preset = "f32",
     .help = "the element type, or an alias such as float, half or uint8"},
    {.name = "size", .letter = 'n', NUMBERS(1, MAX_ELEMENTS), CASE(sizes), .preset = "1e8",
     .help = "elements, such as 1_000_000, 2.5e6, 2^20, 2^31+1, 100M or 64Mi; the range "
             "2^10..2^30 doubles, 1e3..1e9:x10 multiplies and 1..9:+2 adds"},
    DEVICE_OPTION(RunSettings, devices),
    {.name = "cache", NAMES(caches), CASE(caches), .preset = "cold",
     .help = "the L2 cache before each call"},
    {.name = "timing", NAMES(timings), CASE(timings), .preset = "gpu",
     .help = "GPU time alone, first launch to result ready, or back-to-back calls"},
    {.name = "launch", NAMES(launches), CASE(launches), .preset = "stream",
     .help = "launch plainly, or replay a CUDA graph"},
    BLOCK_OPTION(RunSettings, cases.blocks, NULL,
                 "threads in a block, a multiple of 32 up to 1024; tuned unless given"),
    {.name = "grid", NUMBERS(1, INT32_MAX), CASE(grids),
     .help = "blocks in the grid, or threads on the CPU; tuned unless given"},
    {.name = "offset", NUMBERS(0, MAX_OFFSET), CASE(offsets), .preset = "0",
     .help = "elements by which the buffers are shifted off alignment"},
    {.name = "segments", NUMBERS(1, MAX_ELEMENTS), CASE(segments), .preset = "1",
     .help = "independent equal rows that the elements form"},
    {.name = "steps", NUMBERS(1, MAX_STEPS), CASE(steps), .preset = "1",
     .help = "dependent sum reductions in one timed call"},
    {.name = "reps", COUNT(1, MAX_SAMPLES), CASE(reps),
     .help = "samples of each case; unless given, as many as a tight interval needs"},
    {.name = "time-limit", .value = "SECONDS", .read = read_seconds, CASE(time_limit_s),
     .preset = "0.5", .help = "stop sampling a case after this long, even if its interval is wide"},
    {.name = "timeout", .value = "SECONDS", .read = read_seconds, CASE(timeout_s), .preset = "60",
     .help = "a call that takes longer has hung"},
    {.name = "check-calls", COUNT(0, MAX_CHECK_CALLS), CASE(check_calls),
     .help = "verify this many further calls, each on fresh data"},
    {.name = "seed", .value = "N", .read = read_seed, CASE(seed), .preset = "1",
     .help = "the seed of the generated data"},
    {.name = "input", .value = "FILE.npy", .read = read_path, CASE(input),
     .help = "time your own array, which sets the size and dtype"},
    {.name = "dump", .value = "FILE.npy", .read = read_path, FIELD(RunSettings, dump),
     .help = "save the verified output of a single case"},
    {.name = "suite", .value = "NAME|FILE", .read = read_path, FIELD(RunSettings, suite),
     .choices = &suite_names, .help = "a file with the flags of one run on each line, or one of"},
    PLUGIN_OPTION(RunSettings, plugins),
    {.name = "no-baseline", .read = read_switch, CASE(no_baseline),
     .help = "do not time CUB and the ceiling beside each row"},
    {.name = "no-tuning", .read = read_switch, CASE(no_tuning),
     .help = "ignore the profile that coopbench tune saved"},
    {.name = "profile", .read = read_switch, FIELD(RunSettings, profile),
     .help = "make one plain call per case inside an NVTX range, for Nsight"},
    OUTPUT_OPTIONS(RunSettings, output),
    {0}};
// clang-format on
