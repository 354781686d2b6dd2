# Functions for the other files.
comma := ,
empty :=
space := $(empty) $(empty)

# $(call find_files,FOLDERS,PATTERN)
find_files = $(sort $(foreach entry,$(wildcard $(addsuffix /*,$1)),\
  $(call find_files,$(entry),$2)) $(wildcard $(addsuffix /$2,$1)))

# $(call named,PATTERNS,PATHS): the paths whose file name matches.
named = $(strip $(foreach path,$2,$(if $(filter $1,$(notdir $(path))),$(path))))

# $(call quote,TEXT): one word for the shell.
quote = '$(subst ','\'',$1)'

# $(call werror,TESTED,VERSION) is 1 if warnings are errors. Unless WERROR says, they are only with
# the version that CI tests, so that a newer compiler's warnings do not stop a user's build.
werror = $(filter 1,$(or $(WERROR),$(if $(filter $1,$2),1)))

# $(call step,VERB) starts a recipe line: it prints one short line, or with V=1 the command.
# With TIMES=1 it also prints the seconds that the line took.
step = @mkdir -p $(@D); $(if $(filter 1,$(TIMES)),$(stopwatch)) \
  $(if $(filter 1,$(V)),set -x;,printf '%-5s %s\n' $1 $@;)
stopwatch = started=$$(date +%s); trap 'echo $$(($$(date +%s) - started)) s $@' EXIT;

# $(call last_setting,VARIABLE): its value in the last build, if $(call setting) recorded it.
last_setting = $(strip $(file <$(BUILD)/settings/$1))

# $(call setting,VARIABLE) is a prerequisite that is new whenever the variable's value changes.
setting = $(eval $(call setting_rule,$1))$(BUILD)/settings/$1
define setting_rule
ifndef $1_remembered
$1_remembered := $$(strip $$($1))
ifneq ($$($1_remembered),$$(call last_setting,$1))
$(BUILD)/settings/$1: FORCE
endif
$(BUILD)/settings/$1:
	@mkdir -p $$(@D); printf '%s\n' $$(call quote,$$($1_remembered)) >$$@
endif
endef
