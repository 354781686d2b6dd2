# `make help` lists the targets and settings. docs/install.md explains them.
VERSION := 0.1.0
BUILD ?= build
BINARY ?= $(if $(filter build,$(BUILD)),coopbench,$(BUILD)/coopbench)

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

.PHONY: all clean FORCE
all: $(BINARY)

# Each of these builds on the ones before it. The other files in mk/ may use them all.
FOUNDATIONS := mk/common.mk mk/host.mk mk/python.mk mk/toolkit.mk mk/cuda.mk mk/library.mk
include $(FOUNDATIONS) $(filter-out $(FOUNDATIONS),$(sort $(wildcard mk/*.mk)))

clean:
	rm -rf $(BUILD) $(BINARY) $(BINARY)-engine.so

-include $(call find_files,$(addprefix $(BUILD)/,src kernels tests examples asan),*.d)
