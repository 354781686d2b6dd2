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
# $(call path_between,FROM,TO): the relative path between two variables' folders.
path_between = $(shell realpath -m --relative-to=$(call staged,$1) -- $(call staged,$2))

# Everything that is installed, as SOURCE:VARIABLE:PATH. The variable's folder may hold spaces.
# strategy.h goes beside every header that includes it, so that -I for includedir is enough.
into = $(foreach source,$1,$(source):$2:$3$(notdir $(source)))
INSTALLED := $(BINARY):bindir:coopbench \
  $(BINARY)-engine.so:libdir:coopbench/coopbench-engine.so \
  $(call into,$(LIBRARY) $(SHARED_LIBRARY),libdir) \
  $(call into,$(PKG_CONFIG_FILES),libdir,pkgconfig/) \
  $(call into,$(CMAKE_FILES),libdir,cmake/coopbench/) \
  $(foreach place,coopbench/ coopbench/c/,$(call into,$(PUBLIC_HEADERS),includedir,$(place))) \
  $(call into,kernels/strategy.h,includedir,coopbench/plugin/) \
  $(foreach source,$(HEADER_LIBRARY),$(source):includedir:$(source:kernels/%=%)) \
  $(call into,$(BUILD)/share/coopbench.1,man1dir) \
  $(BUILD)/share/completion.bash:datarootdir:bash-completion/completions/coopbench \
  $(BUILD)/share/completion.zsh:datarootdir:zsh/site-functions/_coopbench \
  $(call into,LICENSE $(wildcard README.md),docdir) \
  $(call into,$(wildcard docs/*.md),docdir,docs/) \
  $(foreach source,$(filter-out %.pyc,$(call find_files,python/coopbench,*.*)),\
    $(source):datadir:coopbench/$(source))
field = $(word $1,$(subst :, ,$2))
source_of = $(call field,1,$1)
destination_of = $(call staged,$(call field,2,$1))/$(call field,3,$1)

# Named libcoopbench.so, this link would take the archive's place in every -lcoopbench, and programs
# that ran before would no longer start.
SHARED_LINK = $(call staged,libdir)/libcoopbench-shared.so

# The program finds its Python, headers and engine by relative paths. So an installed tree can move,
# and a new prefix alone recompiles nothing.
DATA_FROM_BIN := $(call path_between,bindir,datadir)
INCLUDE_FROM_BIN := $(call path_between,bindir,includedir)
LIB_FROM_BIN := $(call path_between,bindir,libdir)
PATHS_FROM_BIN := DATA_FROM_BIN INCLUDE_FROM_BIN LIB_FROM_BIN

$(BUILD)/paths_from_bin.h: $(foreach name,$(PATHS_FROM_BIN),$(call setting,$(name)))
	$(call step,GEN) printf '%s %s\n' \
	  $(foreach name,$(PATHS_FROM_BIN),$(name) $(call quote,$($(name)))) | \
	  sed -e 's/[\\"?]/\\&/g' -e 's/ \(.*\)/ "\1"/' -e 's/^/#define /' >$@

generated: $(BUILD)/paths_from_bin.h

$(BUILD)/share/coopbench.1: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) manual >$@

$(BUILD)/share/completion.%: $(BINARY)
	$(call step,GEN) $(dir $<)$(<F) completion $* >$@

define install_one
@$(if $(findstring :bindir:,$1),$(INSTALL_PROGRAM),$(INSTALL_DATA)) -D \
  $(call source_of,$1) $(call destination_of,$1)

endef

.PHONY: install uninstall dist
install: $(foreach entry,$(INSTALLED),$(call source_of,$(entry)))
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))
	@ln -sf $(SONAME) $(SHARED_LINK)
	@echo Installed $(call staged,bindir)/coopbench

# Earlier releases kept the Python in coopbench_plot. The other folders go only if they are empty,
# since docdir may be one that holds the user's own files.
uninstall:
	@rm -f $(SHARED_LINK) $(foreach entry,$(INSTALLED),$(call destination_of,$(entry)))
	@rm -rf $(foreach name,python coopbench_plot,$(call staged,datadir)/coopbench/$(name))
	@find $(call staged,includedir)/coopbench -type d -empty -delete 2>/dev/null || true
	@rmdir $(call staged,datadir)/coopbench $(call staged,libdir)/coopbench \
	  $(call staged,libdir)/cmake/coopbench \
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
