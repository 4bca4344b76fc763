# The rules for compiling. The top-level Makefile calls this, from the top of the tree.

BUILD ?= build
CFLAGS ?= -O2 -g

# Other people's headers are not held to our warnings. Those of a part that is not being built may
# be absent.
includes = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(1)))
libraries = $(shell pkg-config --libs $(1))
sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

BASE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla -Werror=incompatible-pointer-types
# RHEL 9's. A call that is newer does not compile.
GLIB_LIMIT := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	-Werror=deprecated-declarations
CORE_FLAGS := -Iserver/core $(call includes,glib-2.0 libcjson yajl zlib)
SERVER_FLAGS := $(CORE_FLAGS) -Iserver $(call includes,libpq libmicrohttpd libcurl nettle)
RUNNER_FLAGS := $(CORE_FLAGS) -Irunner $(call includes,libcurl libarchive)
CORE_LIBRARIES := $(call libraries,glib-2.0 libcjson yajl zlib) -lcsv -lm
RUNNER_LIBRARIES := $(call libraries,libcurl libarchive) $(CORE_LIBRARIES) -ldl

# A large comparison spends two fifths of its time in glibc's allocator. The sanitizers bring their own.
ALLOCATOR = $(if $(findstring -fsanitize,$(CFLAGS)),,-Xlinker --no-as-needed $(call libraries,jemalloc))

CORE := $(call sources,server/core)
SERVER := $(filter-out $(CORE),$(call sources,server))
RUNNER := $(filter-out runner/backends/%,$(call sources,runner))
UNIT_TESTS := $(call sources,tests/unit tests/gate)
ALL_SOURCES := $(CORE) $(SERVER) $(RUNNER) $(UNIT_TESTS)

compiled = $(call objects,$(1)) $(patsubst %.c,$(BUILD)/tidy/%.ok,$(1))
$(call compiled,$(CORE)): PART_FLAGS := $(CORE_FLAGS) $(GLIB_LIMIT)
$(call compiled,$(SERVER)): PART_FLAGS := $(SERVER_FLAGS)
$(call compiled,$(RUNNER)): PART_FLAGS := $(RUNNER_FLAGS) $(GLIB_LIMIT)
$(call compiled,$(UNIT_TESTS)): PART_FLAGS := $(RUNNER_FLAGS)

.PHONY: programs server-part runner-part manuals test-programs tidy node-packages
.DELETE_ON_ERROR:

programs: $(BUILD)/gemmwatchd $(BUILD)/gemmwatch
manuals: $(BUILD)/man/gemmwatchd.1 $(BUILD)/man/gemmwatch.1
test-programs: $(BUILD)/unit-tests
node-packages: tests/node_modules/.package-lock.json

$(BUILD)/obj/%.o: %.c deploy/build.mk
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(PART_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Directories are prerequisites too, so that removing a file is noticed.
define embed
$(BUILD)/embedded/$(1).o: $(shell find $(2)) deploy/embed.sh
	@mkdir -p $$(@D)
	@deploy/embed.sh embedded_$(1) $(2) >$$(@:.o=.c)
	@$(CC) $(BASE_FLAGS) $(CFLAGS) -c $$(@:.o=.c) -o $$@
endef
$(eval $(call embed,suites,server/catalog/suites))
$(eval $(call embed,devices,server/catalog/devices))
$(eval $(call embed,mappings,server/catalog/mappings))
$(eval $(call embed,migrations,migrations))
$(eval $(call embed,statements,server/store/sql))
$(eval $(call embed,static,static))

$(BUILD)/libgemmwatch.a: $(call objects,$(CORE)) $(addprefix $(BUILD)/embedded/,suites.o devices.o mappings.o static.o)
	@rm -f $@
	@$(AR) qcs $@ $^

define link
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(1) -o $@
	@echo "Built $@"
endef

$(BUILD)/gemmwatchd: $(call objects,$(SERVER)) \
		$(addprefix $(BUILD)/embedded/,migrations.o statements.o) $(BUILD)/libgemmwatch.a
	$(call link,$(ALLOCATOR) $(call libraries,libpq libmicrohttpd libcurl nettle) $(CORE_LIBRARIES))

$(BUILD)/gemmwatch: $(call objects,$(RUNNER)) $(BUILD)/libgemmwatch.a
	$(call link,$(RUNNER_LIBRARIES))

$(BUILD)/man/%.1: $(BUILD)/% deploy/man/%.1.in deploy/man/generate.sh
	@mkdir -p $(@D)
	@deploy/man/generate.sh $< >$@

$(BUILD)/unit-tests: $(call objects,$(UNIT_TESTS) $(filter runner/harness/% runner/process/mask.c,$(RUNNER))) $(BUILD)/libgemmwatch.a
	$(call link,$(CORE_LIBRARIES) -ldl)

PROBES := $(call sources,tests/probes)
ALL_SOURCES += $(PROBES)
$(call compiled,$(PROBES)): PART_FLAGS := $(SERVER_FLAGS) -fPIC
test-programs: $(BUILD)/probes/commit-after-failure $(BUILD)/probes/list-indexing.so $(BUILD)/probes/wrong-clock.so

$(BUILD)/probes/commit-after-failure: $(call objects,tests/probes/commit_after_failure.c \
		$(patsubst %,server/db/%.c,array connect copy migrate migrate_cases pool projects prepare query replica rows \
			transaction watchdog)) \
		$(BUILD)/embedded/statements.o $(BUILD)/embedded/migrations.o $(BUILD)/libgemmwatch.a
	$(call link,$(call libraries,libpq) $(CORE_LIBRARIES))

$(BUILD)/probes/list-indexing.so: $(call objects,tests/probes/list_indexing.c)
	$(call link,-shared)

$(BUILD)/probes/wrong-clock.so: $(call objects,tests/probes/wrong_clock.c)
	$(call link,-shared)

include deploy/backends.mk

server-part: $(BUILD)/gemmwatchd $(BUILD)/man/gemmwatchd.1
runner-part: $(BUILD)/gemmwatch $(BUILD)/man/gemmwatch.1 $(BUILD)/backends/cpu.so \
	$(BUILD)/backends/mpi.so $(ACCELERATORS) $(SHIM)
$(BUNDLE).tar.gz: $(wildcard deploy/hardware-check/*)

# Of the files outside the core, the linker keeps the parsers alone, and so needs nothing further.
FUZZ := $(call sources,tests/fuzz)
FUZZED := server/store/schedules.c runner/agent/config.c runner/agent/recipe.c runner/cli/job_options.c \
	runner/harness/channel.c runner/harness/launcher.c server/monitor/log.c server/monitor/metric.c \
	server/export/reader.c $(patsubst %,server/http/%.c,admission body budget exchange traffic turn visitor)
ALL_SOURCES += $(FUZZ)
$(call compiled,$(FUZZ)): PART_FLAGS := $(SERVER_FLAGS) -Irunner
$(BUILD)/fuzz: $(call objects,$(FUZZ) $(FUZZED)) $(BUILD)/libgemmwatch.a
	$(call link,-fsanitize=fuzzer -Xlinker --gc-sections -z start-stop-gc $(CORE_LIBRARIES))

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(ALL_SOURCES))

# The object stands for the source and the headers that it includes.
$(BUILD)/tidy/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(PART_FLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

tests/node_modules/.package-lock.json: tests/package-lock.json
	cd tests && npm ci --no-audit --no-fund --ignore-scripts

.SECONDARY:
-include $(patsubst %.o,%.d,$(call objects,$(ALL_SOURCES)))
