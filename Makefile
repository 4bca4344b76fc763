# make          build build/gemmwatchd, build/gemmwatch and the backends
# make run      serve, load the example, measure this CPU and compare (LISTEN=HOST:PORT, DATA_DIR=DIR)
# make test     unit, API, command-line and browser tests
# make sanitize the same, less the browser's, under ASan and UBSan
# make lint     formatting, linters and the type checker; `make format` mends the formatting
# make headers  hold the backends against the vendors' headers (SDK='/opt/rocm-7 ...' names more)
# make bench    speed, as ratios within one run
# make install  the programs, the backends and backend.h (PREFIX=/usr/local, DESTDIR=)
# make bundle   the runner, self-contained, for a node with accelerators and no network
#
# Each installs the system packages that it lacks. The rules for compiling are in deploy/build.mk,
# which can only be read once those are there.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PACKAGES := CC='$(CC)' deploy/packages.sh
COMPILE := $(MAKE) --silent --no-print-directory -f deploy/build.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NODE_BIN := tests/node_modules/.bin
NODE_TEST := node --test --test-reporter=spec
C_FILES = $(shell find include server runner tests deploy -name node_modules -prune -o \
	\( -name '*.[ch]' -o -name '*.[ch]pp' \) -print)
WEB_FILES := 'static/**/*.{js,css}' '!static/vendor' 'tests/**/*.js'

.PHONY: all run test sanitize lint format headers bench install bundle clean
.NOTPARALLEL:

all:
	@$(PACKAGES) build
	@+$(COMPILE) BUILD=$(BUILD)

run:
	@$(PACKAGES) build run
	@+$(COMPILE) BUILD=$(BUILD)
	@exec deploy/demo.sh $(BUILD) $(if $(LISTEN),--listen '$(LISTEN)') $(if $(DATA_DIR),--data-dir '$(DATA_DIR)')

test:
	@$(PACKAGES) build run test
	@+$(COMPILE) BUILD=$(BUILD) programs test-programs node-packages
	$(BUILD)/unit-tests
	GEMMWATCH_BUILD=$(BUILD) $(NODE_TEST) tests/api/*.test.js tests/cli/*.test.js tests/browser/*.test.js

# GLib's slice allocator would hide leaks.
sanitize: export G_SLICE := always-malloc
sanitize:
	@$(PACKAGES) build run test
	@+$(COMPILE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)' programs test-programs
	$(BUILD)/sanitize/unit-tests
	GEMMWATCH_BUILD=$(BUILD)/sanitize $(NODE_TEST) tests/api/*.test.js tests/cli/*.test.js

lint:
	@$(PACKAGES) build lint
	@+$(COMPILE) BUILD=$(BUILD) node-packages
	@clang-format --dry-run --Werror $(C_FILES)
	@+$(COMPILE) BUILD=$(BUILD) tidy
	shellcheck deploy/*.sh deploy/ci/*.sh tests/headers/*.sh .ci/run
	$(NODE_BIN)/prettier --log-level warn --check $(WEB_FILES)
	$(NODE_BIN)/eslint --config tests/eslint.config.js --max-warnings 0 static tests
	$(NODE_BIN)/tsc --project tests/tsconfig.json

format:
	@$(PACKAGES) build lint
	@+$(COMPILE) BUILD=$(BUILD) node-packages
	@clang-format -i $(C_FILES)
	@$(NODE_BIN)/prettier --log-level warn --write $(WEB_FILES)

headers:
	@$(PACKAGES) headers
	@tests/headers/check.sh $(abspath $(SDK))

bench:
	@$(PACKAGES) build run test
	@+$(COMPILE) BUILD=$(BUILD) programs node-packages $(BUILD)/bare-gemm $(BUILD)/bare-all-reduce
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/harness.js
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/server.js
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/convert.js
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/dashboard.js
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/jobs.js

install: all
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(BUILD)/gemmwatch $(BUILD)/gemmwatchd
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/lib/gemmwatch' $(BUILD)/backends/*.so
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include/gemmwatch' include/gemmwatch/backend.h
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/gemmwatch' deploy/example-backend.c

bundle:
	@$(PACKAGES) build
	@+$(COMPILE) BUILD=$(BUILD) $(BUILD)/gemmwatch-runner.tar.gz

clean:
	rm -rf $(BUILD)
