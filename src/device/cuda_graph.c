/* Captures one call as a CUDA graph, which holds exactly the work that is ordered in our stream. */
#include "device/cuda_backend.h"
#include "device/function.h"

/* A framework turns a refusal into an exception. */
static bool is_refusal(int code) {
  return code == cudaErrorNotSupported || code == FUNCTION_RAISED ||
         (code >= cudaErrorStreamCaptureUnsupported && code <= cudaErrorStreamCaptureWrongThread);
}

static bool is_escape(int code) {
  return code == cudaErrorStreamCaptureUnjoined || code == cudaErrorStreamCaptureIsolation ||
         code == cudaErrorStreamCaptureImplicit;
}

static Status instantiate(Device *device, cudaGraph_t captured, Graph *graph, Error *error) {
  TRY_CUDA(cudaGraphGetNodes(captured, NULL, &graph->launches), "cannot inspect a graph");
  cudaGraphExec_t executable = NULL;
  TRY_CUDA(cudaGraphInstantiateWithFlags(&executable, captured, 0), "cannot instantiate a graph");
  graph->executable = executable;
  graph->captured = captured;
  return STATUS_OK;
}

Status gpu_capture(Device *device, Work work, Graph *graph, Error *error) {
  *graph = (Graph){0};
  /* The relaxed mode lets stray work run, and the checks then find it missing from the graph. */
  TRY_CUDA(cudaStreamBeginCapture(device->stream, cudaStreamCaptureModeRelaxed),
           "cannot capture a graph");
  const int called = WATCHED(device, work.enqueue(work.context));
  cudaGraph_t captured = NULL;
  const int ended = (int)cudaStreamEndCapture(device->stream, &captured);
  const int code = called ? called : ended;

  Status status = STATUS_OK;
  if (is_refusal(code)) {
    graph->refusal = cudaGetErrorString((cudaError_t)code);
    graph->escapes = is_escape(code);
    cudaGetLastError();
  } else if (code != 0) {
    status =
        gpu_explain(device, code, called ? "the call failed" : "cannot capture a graph", error);
  } else {
    status = instantiate(device, captured, graph, error);
  }
  if (ended == 0 && !graph->captured) cudaGraphDestroy(captured);
  return status;
}

int gpu_replay(Device *device, const Graph *graph) {
  return (int)cudaGraphLaunch(graph->executable, device->stream);
}

void gpu_discard(Graph *graph) {
  cudaGraphExecDestroy(graph->executable);
  cudaGraphDestroy(graph->captured);
  graph->executable = graph->captured = NULL;
}
