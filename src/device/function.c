#include "device/function.h"

#include "builtin.h"

const FunctionHooks *function_hooks;

static int plan_function(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  (void)problem, (void)device, (void)plan;
  return CB_OK;
}

static int call_function(const cb_problem *problem, const cb_plan *plan,
                         const cb_buffers *buffers) {
  (void)problem, (void)buffers;
  return function_hooks->call(plan);
}

cb_strategy function_strategy(intptr_t function, const char *name, const char *summary,
                              unsigned flags) {
  return (cb_strategy){.name = name,
                       .summary = summary,
                       .flags = flags | CB_CAN_REDUCE | CB_CAN_SCAN | CB_CAN_SEGMENTS |
                                CB_CAN_DO_SPECIAL,
                       .plan = plan_function,
                       .enqueue = call_function,
                       .context = (void *)function,
                       .release = function_hooks->release,
                       .dtypes = CB_EVERY_DTYPE,
                       .ops = CB_EVERY_OP};
}

bool is_function(const Call *call) {
  return call->strategy && call->strategy->enqueue == call_function;
}

int bind_function(const Call *call, const Geometry *geometry, int device, char reason[NOTE_SIZE]) {
  cb_problem as_scan = call->problem; /* whose output has the input's shape */
  as_scan.algo = CB_INCLUSIVE_SCAN;
  FunctionBinding binding = {.function = (intptr_t)call->strategy->context,
                             .problem = &call->problem,
                             .buffers = &call->buffers,
                             .device = device,
                             .out_dtype = cb_output_dtype(&call->problem),
                             .in_shape = output_extents(geometry, &as_scan),
                             .out_shape = output_extents(geometry, &call->problem)};
  binding.axis = geometry->shape.axes ? geometry->axis : binding.in_shape.axes - 1;
  return function_hooks->bind(&call->plan, &binding, reason);
}
