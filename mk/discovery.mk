# The files by which pkg-config and CMake find an installed coopbench. package.mk has the folders.
PKG_CONFIG_FILES := $(addprefix $(BUILD)/share/,coopbench.pc coopbench-shared.pc)
CMAKE_FILES := $(addprefix $(BUILD)/share/,coopbench-config.cmake coopbench-config-version.cmake)

# A folder under the prefix is written from ${prefix}, which pkg-config can redefine.
escape_spaces = $(subst $(space),\$(space),$1)
from_prefix = $(call replace_start,$(call folder,prefix)/,$${prefix}/,$(call folder,$1))

# $(call pkg_config_file,NAME). The folder c/ has copies of the two C headers, for programs that
# include them with no folder. coopbench/ itself would hide a program's own scan.cuh or shape.h.
define pkg_config_file
prefix=$(call escape_spaces,$(call folder,prefix))
includedir=$(call escape_spaces,$(call from_prefix,includedir))
libdir=$(call escape_spaces,$(call from_prefix,libdir))
cuda_includedir=$(abspath $(CUDA_INCLUDE_DIR))
cuda_libdir=$(abspath $(CUDA_LIB_DIR))

Name: $1
Description: Fast, reproducible reductions and scans for CUDA
Version: $(VERSION)
Cflags: -I$${includedir} -I$${includedir}/coopbench/c -I$${cuda_includedir}
Libs: -L$${libdir} -l$1 -L$${cuda_libdir} $(LIBRARY_LIBS)
endef

$(PKG_CONFIG_FILES): export TEXT = $(call pkg_config_file,$(basename $(@F)))

# $(call fill_in,VARIABLES,TEXT) puts each variable's value in the place of @VARIABLE@.
fill_in = $(if $1,$(call fill_in,$(wordlist 2,$(words $1),$1),$(subst \
  @$(firstword $1)@,$($(firstword $1)),$2)),$2)
INCLUDE_FROM_LIB = $(call path_between,libdir,includedir)
BUILT_CUDA_INCLUDE_DIR = $(abspath $(CUDA_INCLUDE_DIR))
BUILT_CUDA_LIB_DIR = $(abspath $(CUDA_LIB_DIR))
CMAKE_VALUES := VERSION SONAME INCLUDE_FROM_LIB CUDA_VERSION \
  BUILT_CUDA_INCLUDE_DIR BUILT_CUDA_LIB_DIR

$(CMAKE_FILES): export TEXT = $(call fill_in,$(CMAKE_VALUES),$(file <mk/$(@F).in))

$(PKG_CONFIG_FILES) $(CMAKE_FILES): FORCE
	$(call step,GEN) rm -f $@; printf '%s\n' "$$TEXT" >$@
