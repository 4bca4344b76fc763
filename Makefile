# make          build build/gemmwatchd, build/gemmwatch and the backends
# make run      serve, load the example, measure this CPU and compare (LISTEN=HOST:PORT, DATA_DIR=DIR)
# make test     unit, API, command-line and browser tests
# make sanitize the same, less the browser's, under ASan and UBSan
# make lint     formatting, linters and the type checker; `make format` mends the formatting
# make bench    speed, as ratios within one run
#
# Each installs the system packages that it lacks. The rules for compiling are in deploy/build.mk,
# which can only be read once those are there.

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PACKAGES := CC='$(CC)' deploy/packages.sh
COMPILE := $(MAKE) --silent --no-print-directory -f deploy/build.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NODE_BIN := tests/node_modules/.bin
NODE_TEST := node --test --test-reporter=spec
C_FILES = $(shell find include server runner tests -name node_modules -prune -o -name '*.[ch]' -print)
WEB_FILES := 'static/**/*.{js,css}' '!static/vendor' 'tests/**/*.js'

.PHONY: all run test sanitize lint format bench clean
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
	shellcheck deploy/*.sh deploy/ci/*.sh .ci/run
	$(NODE_BIN)/prettier --log-level warn --check $(WEB_FILES)
	$(NODE_BIN)/eslint --config tests/eslint.config.js --max-warnings 0 static tests
	$(NODE_BIN)/tsc --project tests/tsconfig.json

format:
	@$(PACKAGES) build lint
	@+$(COMPILE) BUILD=$(BUILD) node-packages
	@clang-format -i $(C_FILES)
	@$(NODE_BIN)/prettier --log-level warn --write $(WEB_FILES)

bench:
	@$(PACKAGES) build run test
	@+$(COMPILE) BUILD=$(BUILD)
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/server.js
	GEMMWATCH_BUILD=$(BUILD) node tests/bench/convert.js

clean:
	rm -rf $(BUILD)
