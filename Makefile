ARCH ?= sm_90
BUILD ?= build
CUDA_HOME ?= /usr/local/cuda
NVCC := $(CUDA_HOME)/bin/nvcc
VERSION := 0.1.0

CPPFLAGS += -D_GNU_SOURCE -DCOOPBENCH_VERSION='"$(VERSION)"' -Isrc -Ikernels -isystem $(CUDA_HOME)/include
CFLAGS += -std=c11 -O2 -g -fPIC -fopenmp -Wall -Wextra -Wshadow -Werror -MMD -MP
NVCCFLAGS += -std=c++17 -O3 -arch=$(ARCH) -Ikernels -Xcompiler -fPIC -MMD -MP

C_SOURCES := $(shell find src kernels -name '*.c')
CUDA_SOURCES := $(shell find kernels -name '*.cu')
OBJECTS := $(C_SOURCES:%=$(BUILD)/%.o) $(CUDA_SOURCES:%=$(BUILD)/%.o)

coopbench: $(OBJECTS)
	$(NVCC) -arch=$(ARCH) -o $@ $^ -lgomp -lm -ldl

$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) -c -o $@ $<

-include $(OBJECTS:.o=.d)
