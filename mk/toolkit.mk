# Finds the CUDA toolkit or fetches NVIDIA's wheels, and chooses the architectures and the CCCL.

# `make ARCH=sm_90 && sudo make install` installs what was built.
ifneq ($(filter install,$(MAKECMDGOALS)),)
$(foreach name,ARCH CCCL CUDA_HOME,$(eval $(name) ?= $$(call last_setting,$(name))))
endif

WHEELS_HOME := .toolkit/nvidia/cu13
NVCC_FOUND := $(firstword $(realpath $(shell command -v nvcc)) \
  $(wildcard $(CUDA_PATH:%=%/bin/nvcc) /usr/local/cuda/bin/nvcc))
override CUDA_HOME := $(or $(CUDA_HOME:%/=%),$(NVCC_FOUND:%/bin/nvcc=%),wheels)
override CUDA_HOME := $(CUDA_HOME:wheels=$(WHEELS_HOME))
NVCC := $(CUDA_HOME)/bin/nvcc

ifeq ($(CUDA_HOME),$(WHEELS_HOME))
CUDA_VERSION := $(shell sed -n 's/^nvidia-cuda-nvcc==//p' requirements/toolkit.txt)
CUDA_INCLUDE_DIR := $(CUDA_HOME)/include
CUDA_LIB_DIR := $(CUDA_HOME)/lib
WHEELS := .toolkit/ready-$(CUDA_VERSION)
$(WHEELS): | $(VENV_PYTHON)
	@echo "No CUDA toolkit is in use: putting NVIDIA's CUDA $(CUDA_VERSION) wheels in .toolkit/" >&2
	@rm -rf .toolkit
	@$(PIP_INSTALL) --no-deps --only-binary :all: --target .toolkit -r requirements/toolkit.txt
	@ln -s lib $(CUDA_HOME)/lib64 && touch $@
else
# Installers, distributions and conda lay the toolkit out differently, so ask nvcc for its folders.
NVCC_PLAN := $(subst ",,$(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | grep -E ' (INCLUDES|LIBRARIES)='))
planned_dir = $(abspath $(lastword $(patsubst $1%,%,$(filter $1%,$(subst =, ,$(NVCC_PLAN))))))
CUDA_VERSION := $(shell $(NVCC) --version 2>/dev/null | sed -n 's/.*, V//p')
CUDA_INCLUDE_DIR := $(or $(call planned_dir,-I),$(CUDA_HOME)/include)
CUDA_LIB_DIR := $(firstword $(wildcard $(call planned_dir,-L) $(CUDA_HOME)/lib64) $(CUDA_HOME)/lib)
endif

LOCAL_ARCHS := $(sort $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader \
  2>/dev/null | sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/sm_\1\2/p'))
# sm_80 also runs on 8.6 to 8.9, and the driver compiles sm_90's PTX for anything newer.
PORTABLE_ARCHS := sm_75 sm_80 sm_90
TEST_ARCH := sm_90
ONLY_TESTING := $(and $(filter test test-programs,$(MAKECMDGOALS)),\
  $(if $(filter all install,$(MAKECMDGOALS)),,yes))

ARCH_GIVEN := $(ARCH)
ifneq ($(ARCH),)
# The user has chosen.
else ifneq ($(LOCAL_ARCHS),)
# A local GPU that is newer than the toolkit gets PTX.
KNOWN_ARCHS := $(if $(WHEELS),sm_100 sm_103 sm_110 sm_120 sm_121,\
  $(shell $(NVCC) --list-gpu-code 2>/dev/null))
TOO_NEW := $(filter-out $(KNOWN_ARCHS),$(filter sm_1% sm_2%,$(LOCAL_ARCHS)))
override ARCH := $(strip $(filter-out $(TOO_NEW),$(LOCAL_ARCHS)) $(if $(TOO_NEW),compute_90))
else ifneq ($(ONLY_TESTING),)
# The tests take a finished build as it is. Otherwise they build TEST_ARCH, and ARCH stays empty so
# that a later `make install` does not keep it.
FINISHED := $(shell find $(BINARY) -type f -newer $(BUILD)/settings/ARCH 2>/dev/null)
override ARCH := $(if $(FINISHED),$(call last_setting,ARCH))
else
override ARCH := $(PORTABLE_ARCHS)
endif
ARCHS := $(or $(subst $(comma),$(space),$(ARCH)),$(TEST_ARCH))
ptx_of = $(1:sm_%=compute_%)
GENCODE := $(foreach code,$(sort $(ARCHS) $(call ptx_of,$(lastword $(ARCHS)))),\
  -gencode arch=$(call ptx_of,$(code)),code=$(code))

# CCCL may be a git checkout, an installed prefix, or either of NVIDIA's wheels, unpacked.
CCCL_LAYOUTS := . include include/cccl nvidia/*/include/cccl cuda/cccl/headers/include \
  cub thrust libcudacxx/include
CCCL_DIRS := $(if $(CCCL),$(sort $(foreach header,cub/version.cuh thrust/version.h cuda/std/version,\
  $(patsubst %/$(header),%,$(wildcard $(CCCL_LAYOUTS:%=$(CCCL)/%/$(header)))))))

.PHONY: toolkit
toolkit: | $(WHEELS)
	@$(if $(CCCL),$(if $(CCCL_DIRS),,$(error CCCL=$(CCCL) holds no cub/version.cuh)))\
	  sh mk/check-toolkit.sh $(NVCC) $(ARCHS)

.PHONY: newest-arch
newest-arch: | $(WHEELS)
	@$(NVCC) --list-gpu-code | sort -V | tail -n 1
