/* Scans a million integers with libcoopbench and checks the answer.
 *
 *   cc running_total.c $(pkg-config --cflags --libs coopbench) -o running_total */
#include <coopbench/coopbench.h>

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000000 };

/* The library's statuses and CUDA's can be explained alike. */
static void check(int status) {
  if (status == 0) return;
  fprintf(stderr, "running_total: %s\n", coopbench_explain(status));
  exit(EXIT_FAILURE);
}

int main(void) {
  static int64_t numbers[COUNT];
  for (int i = 0; i < COUNT; i++) numbers[i] = i + 1;

  coopbench_plan plan;
  void *data = NULL;
  void *scratch = NULL;
  check(coopbench_make_plan(&plan, CB_INCLUSIVE_SCAN, CB_SUM, CB_I64, COUNT, 1));
  check(cudaMalloc(&data, sizeof numbers));
  check(cudaMalloc(&scratch, coopbench_scratch_bytes(&plan)));
  check(coopbench_prepare(&plan, scratch, NULL));

  check(cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  check(coopbench_run(&plan, data, data, scratch, NULL));
  check(cudaMemcpy(numbers, data, sizeof numbers, cudaMemcpyDeviceToHost));
  check(cudaFree(scratch));
  check(cudaFree(data));

  printf("1 + 2 + ... + %d = %lld\n", COUNT, (long long)numbers[COUNT - 1]);
  return numbers[COUNT - 1] == (int64_t)COUNT * (COUNT + 1) / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
