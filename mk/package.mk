# Installing, uninstalling and the source tarball.
PREFIX ?= /usr/local

# GNU's variables. Only the command line overrides them, since such names stray into environments.
prefix = $(PREFIX)
exec_prefix = $(prefix)
bindir = $(exec_prefix)/bin
libdir = $(exec_prefix)/lib
includedir = $(prefix)/include
datarootdir = $(prefix)/share
datadir = $(datarootdir)
docdir = $(datarootdir)/doc/coopbench
mandir = $(datarootdir)/man
man1dir = $(mandir)/man1
INSTALL = install
INSTALL_PROGRAM = $(INSTALL) -m 755
INSTALL_DATA = $(INSTALL) -m 644

# $(call replace_start,OLD,NEW,TEXT), for text that may hold spaces.
replace_start = $(if $(findstring <$1,<$3),$(subst <$1,$2,<$3),$3)
# $(call folder,VARIABLE): its value. Only bash expands the tilde in prefix=~/.local, so do it here.
folder = $(call replace_start,~,$(HOME),$($1))
# $(call staged,VARIABLE): that folder under DESTDIR, as one word for the shell.
staged = $(call quote,$(call folder,DESTDIR)$(call folder,$1))

# Everything that is installed, as SOURCE:VARIABLE:PATH. The variable's folder may hold spaces.
into = $(foreach source,$1,$(source):$2:$3$(notdir $(source)))
INSTALLED := $(BINARY):bindir:coopbench \
  $(call into,$(LIBRARY),libdir) \
  $(call into,$(BUILD)/share/coopbench.pc,libdir,pkgconfig/) \
  $(call into,$(PUBLIC_HEADERS),includedir,coopbench/) \
  $(call into,$(BUILD)/share/coopbench.1,man1dir) \
  $(BUILD)/share/completion.bash:datarootdir:bash-completion/completions/coopbench \
  $(BUILD)/share/completion.zsh:datarootdir:zsh/site-functions/_coopbench \
  $(call into,LICENSE $(wildcard README.md),docdir) \
  $(call into,$(wildcard docs/*.md),docdir,docs/) \
  $(foreach source,$(filter-out %.pyc,$(call find_files,python,*.*)),\
    $(source):datadir:coopbench/$(source))
field = $(word $1,$(subst :, ,$2))
source_of = $(call field,1,$1)
destination_of = $(call staged,$(call field,2,$1))/$(call field,3,$1)

# The program finds its Python by a relative path. So an installed tree can move, and a new prefix
# alone recompiles nothing.
DATA_FROM_BIN := $(shell realpath -m --relative-to=$(call staged,bindir) -- $(call staged,datadir))

$(BUILD)/data_from_bin.h: $(call setting,DATA_FROM_BIN)
	$(call step,GEN) printf '%s\n' $(call quote,$(DATA_FROM_BIN)) | \
	  sed -e 's/[\\"?]/\\&/g' -e 's/.*/#define DATA_FROM_BIN "&"/' >$@

generated: $(BUILD)/data_from_bin.h

$(BUILD)/share/coopbench.1: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) manual >$@

$(BUILD)/share/completion.%: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) completion $* >$@

# A folder under the prefix is written from ${prefix}, which pkg-config can redefine.
escape_spaces = $(subst $(space),\$(space),$1)
from_prefix = $(call replace_start,$(call folder,prefix)/,$${prefix}/,$(call folder,$1))

define PKG_CONFIG_FILE
prefix=$(call escape_spaces,$(call folder,prefix))
includedir=$(call escape_spaces,$(call from_prefix,includedir))
libdir=$(call escape_spaces,$(call from_prefix,libdir))
cuda_includedir=$(abspath $(CUDA_INCLUDE_DIR))
cuda_libdir=$(abspath $(CUDA_LIB_DIR))

Name: coopbench
Description: Fast, reproducible reductions and scans for CUDA
Version: $(VERSION)
Cflags: -I$${includedir} -I$${includedir}/coopbench -I$${cuda_includedir}
Libs: -L$${libdir} -lcoopbench -L$${cuda_libdir} $(LIBRARY_LIBS)
endef

$(BUILD)/share/coopbench.pc: export TEXT = $(PKG_CONFIG_FILE)
$(BUILD)/share/coopbench.pc: FORCE
	$(call step,GEN) rm -f $@; printf '%s\n' "$$TEXT" >$@

define install_one
@$(if $(findstring :bindir:,$1),$(INSTALL_PROGRAM),$(INSTALL_DATA)) -D \
  $(call source_of,$1) $(call destination_of,$1)

endef

.PHONY: install uninstall dist
install: $(foreach entry,$(INSTALLED),$(call source_of,$(entry)))
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))
	@echo Installed $(call staged,bindir)/coopbench

# Earlier releases kept the Python in coopbench_plot. The other folders go only if they are empty,
# since docdir may be one that holds the user's own files.
uninstall:
	@rm -f $(foreach entry,$(INSTALLED),$(call destination_of,$(entry)))
	@rm -rf $(foreach name,python coopbench_plot,$(call staged,datadir)/coopbench/$(name))
	@rmdir $(call staged,datadir)/coopbench $(call staged,includedir)/coopbench \
	  $(call staged,docdir)/docs $(call staged,docdir) 2>/dev/null || true
	@echo Removed $(call staged,bindir)/coopbench and its files

DIST_FILES := $(wildcard Makefile README.md LICENSE pyproject.toml .ci .clang-format .clang-tidy \
  .gitignore .gitattributes mk requirements src kernels python bench results docs examples tests)
TARBALL ?= $(BUILD)/coopbench-$(VERSION).tar.gz

dist:
	@mkdir -p $(dir $(TARBALL))
	@tar --create --gzip --file $(TARBALL) --sort=name --owner=0 --group=0 --numeric-owner \
	  --exclude=__pycache__ --exclude='*.so' --transform 's,^,coopbench-$(VERSION)/,S' $(DIST_FILES)
	@echo Wrote $(TARBALL)
