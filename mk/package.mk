# Installing, uninstalling and the source tarball.
PREFIX ?= /usr/local
INSTALL_ROOT = $(call quote,$(DESTDIR)$(INSTALL_PREFIX))
# Only bash expands the tilde in PREFIX=~/.local, so do it here.
INSTALL_PREFIX = $(if $(filter ~%,$(PREFIX)),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))

# Everything that is installed, as SOURCE:DESTINATION.
into = $(foreach source,$1,$(source):$2/$(notdir $(source)))
INSTALLED := $(BINARY):bin/coopbench \
  $(call into,$(LIBRARY),lib) \
  $(call into,$(BUILD)/share/coopbench.pc,lib/pkgconfig) \
  $(call into,$(PUBLIC_HEADERS),include/coopbench) \
  $(call into,$(BUILD)/share/coopbench.1,share/man/man1) \
  $(BUILD)/share/completion.bash:share/bash-completion/completions/coopbench \
  $(BUILD)/share/completion.zsh:share/zsh/site-functions/_coopbench \
  $(call into,LICENSE $(wildcard README.md),share/doc/coopbench) \
  $(call into,$(wildcard docs/*.md),share/doc/coopbench/docs) \
  $(foreach source,$(filter-out %.pyc,$(call find_files,python,*.*)),\
    $(source):share/coopbench/$(source))
source_of = $(firstword $(subst :, ,$1))
destination_of = $(INSTALL_ROOT)/$(lastword $(subst :, ,$1))

$(BUILD)/share/coopbench.1: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) manual >$@

$(BUILD)/share/completion.%: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) completion $* >$@

define PKG_CONFIG_FILE
prefix=$(subst $(space),\$(space),$(INSTALL_PREFIX))
cuda_includedir=$(abspath $(CUDA_INCLUDE_DIR))
cuda_libdir=$(abspath $(CUDA_LIB_DIR))

Name: coopbench
Description: Fast, reproducible reductions and scans for CUDA
Version: $(VERSION)
Cflags: -I$${prefix}/include -I$${prefix}/include/coopbench -I$${cuda_includedir}
Libs: -L$${prefix}/lib -lcoopbench -L$${cuda_libdir} $(LIBRARY_LIBS)
endef

$(BUILD)/share/coopbench.pc: export TEXT = $(PKG_CONFIG_FILE)
$(BUILD)/share/coopbench.pc: FORCE
	$(call step,GEN) rm -f $@; printf '%s\n' "$$TEXT" >$@

define install_one
@install -D -m $(if $(filter %:bin/coopbench,$1),755,644) $(call source_of,$1) $(call destination_of,$1)

endef

.PHONY: install uninstall dist
install: $(foreach entry,$(INSTALLED),$(call source_of,$(entry)))
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))
	@echo Installed $(INSTALL_ROOT)/bin/coopbench

# Earlier releases kept the Python in coopbench_plot.
uninstall:
	@rm -f $(foreach entry,$(INSTALLED),$(call destination_of,$(entry)))
	@rm -rf $(addprefix $(INSTALL_ROOT)/,include/coopbench share/doc/coopbench \
	  share/coopbench/python share/coopbench/coopbench_plot)
	@rmdir $(INSTALL_ROOT)/share/coopbench 2>/dev/null || true
	@echo Removed coopbench from $(INSTALL_ROOT)

DIST_FILES := $(wildcard Makefile README.md LICENSE pyproject.toml .ci .clang-format .clang-tidy \
  .gitignore .gitattributes mk requirements src kernels python bench results docs examples tests)
TARBALL ?= $(BUILD)/coopbench-$(VERSION).tar.gz

dist:
	@mkdir -p $(dir $(TARBALL))
	@tar --create --gzip --file $(TARBALL) --sort=name --owner=0 --group=0 --numeric-owner \
	  --exclude=__pycache__ --exclude='*.so' --transform 's,^,coopbench-$(VERSION)/,S' $(DIST_FILES)
	@echo Wrote $(TARBALL)
