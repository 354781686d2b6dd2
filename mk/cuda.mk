# The kernels and the full program.
ARCH ?= sm_90
CUDA_HOME ?= /usr/local/cuda
NVCC := $(CUDA_HOME)/bin/nvcc
CUDA_SOURCES := $(call find_files,kernels,*.cu)
OBJECTS := $(patsubst %,$(BUILD)/%.o,$(filter-out $(NO_GPU_SOURCES),$(C_SOURCES)) $(CUDA_SOURCES))

$(GPU_C_SOURCES:%=$(BUILD)/%.o): private HOST_CPPFLAGS += -isystem $(CUDA_HOME)/include

$(BUILD)/%.cu.o: %.cu
	$(call step,NVCC) $(NVCC) -std=c++17 -O3 -arch=$(ARCH) -Ikernels -Xcompiler -fPIC -MMD -MP \
	  $(if $(filter %.rdc.cu,$<),-rdc=true) -c -o $@ $<

$(BINARY): $(OBJECTS)
	$(call step,LINK) $(NVCC) -arch=$(ARCH) -o $@ $^ -lgomp $(HOST_LIBS)
