/* Any bytes are an array whose every element can be read, or are refused with a message. */
#include "io/npy_input.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  NpyInput input = {0};
  Error error = {""};
  if (npy_input_from_bytes((const char *)data, size, &input, &error) != STATUS_OK) {
    assert(error.message[0]);
    return 0;
  }
  const size_t element_size = cb_dtype_size(input.dtype);
  assert(input.count > 0 && input.count <= size / element_size);
  assert((uintptr_t)input.elements % element_size == 0);
  const volatile uint8_t *bytes = input.elements;
  for (size_t i = 0; i < input.count * element_size; i++) (void)bytes[i];
  npy_input_close(&input);
  return 0;
}
