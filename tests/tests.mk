# SPDX-License-Identifier: MIT
# The test suites. Each leaves its results in $(RESULTS), where .ci/run adds them up.

RESULTS := $(BUILD)/results
PYTEST = AUXTAP_BUILD=$(abspath $(BUILD)) AUXTAP_CACHE=$(abspath $(CACHE)) \
	/usr/bin/python3 -m pytest -ra --junitxml=$(RESULTS)/$@.xml $(if $(T),-k '$(T)') $(PYTEST_ARGS)
PYTEST_TOOLS := /usr/lib/python3/dist-packages/pytest:python3-pytest perf:linux-perf \
	/usr/lib/python3/dist-packages/crcmod:python3-crcmod
BROWSER_TOOLS := chromium:chromium chromedriver:chromium-driver \
	/usr/lib/python3/dist-packages/selenium:python3-selenium
E2E_TOOLS := $(PYTEST_TOOLS) $(BROWSER_TOOLS) /usr/lib/python3/dist-packages/xdist:python3-pytest-xdist \
	/usr/aarch64-linux-gnu/include/asm:linux-libc-dev-arm64-cross \
	/usr/arm-linux-gnueabihf/include/asm:linux-libc-dev-armhf-cross \
	g++:g++ ld.lld:lld aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu \
	arm-linux-gnueabihf-gcc:gcc-arm-linux-gnueabihf \
	curl:curl ip:iproute2 openssl:openssl strace:strace qemu-arm:qemu-user \
	ssh:openssh-client dropbear:dropbear-bin picocom:picocom minicom:minicom screen:screen script:bsdutils \
	busybox:busybox-static systemd-analyze:systemd setpriv:util-linux git:git man:man-db zsh:zsh
VM_TOOLS := $(PYTEST_TOOLS) qemu-system-x86_64:qemu-system-x86 fdtput:device-tree-compiler \
	lspci:pciutils \
	/usr/aarch64-linux-gnu/lib/libc.a:libc6-dev-arm64-cross \
	/usr/arm-linux-gnueabihf/lib/libc.a:libc6-dev-armhf-cross
# Much of the end-to-end tests' time is spent waiting for timers.
WORKERS ?= $(if $(T),0,3)

UNIT := $(BUILD)/unit
UNIT_MAINS := $(wildcard tests/unit/test_*.c)
UNIT_PROGRAMS := $(UNIT_MAINS:tests/unit/%.c=$(UNIT)/%)
UNIT_CHOSEN := $(if $(T),$(addprefix $(UNIT)/test_,$(T:test_%=%)),$(UNIT_PROGRAMS))
UNIT_SOURCES := $(TARGET_SOURCES) $(wildcard tests/helpers/unit/*.c)
UNIT_NEEDS := unit-tools
UNIT_CC := $(HOSTCC)
UNIT_AR := ar
UNIT_LDFLAGS := -pthread -fsanitize=address,undefined
UNIT_CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all $(UNIT_LDFLAGS)
# Instrumented, Mbed TLS takes several times as long to compile and to shake hands.
UNIT_MBEDTLS_CFLAGS := -fno-sanitize=all
$(eval $(call variant,$(UNIT),UNIT))

$(UNIT_PROGRAMS): $(UNIT)/%: $(UNIT)/obj/tests/unit/%.o $(UNIT)/libauxtap.a
	$(call say,LD) $(HOSTCC) $(UNIT_LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) \
		$(LIBRARY_LDLIBS) -lcmocka -o $@ $(WRAPPED:%=-Wl,--wrap=%)

$(UNIT)/test_core_trial: private WRAPPED := perf_event_try
$(UNIT)/test_file: private WRAPPED := stat
$(UNIT)/test_machines: private WRAPPED := clock_steady_ns
$(UNIT)/test_worker_choice: private WRAPPED := affinity_get
include tests/helpers/simulation/simulation.mk

# The whole program under ThreadSanitizer, for tests/e2e/node/session/test_threads.py.
THREADS := $(BUILD)/threads
THREADS_SOURCES := $(TARGET_SOURCES) tests/threads/allowances.c
THREADS_WITHOUT := mbedtls/%
THREADS_NEEDS := unit-tools
THREADS_CC := $(HOSTCC)
THREADS_AR := ar
THREADS_LDFLAGS := -pthread -fsanitize=thread
THREADS_CFLAGS := -g1 -Wno-tsan $(THREADS_LDFLAGS)
$(eval $(call variant,$(THREADS),THREADS))

$(THREADS)/auxtap: $(THREADS)/obj/$(MAIN:.c=.o) $(THREADS)/libauxtap.a \
		$(filter $(UNIT)/lib/mbedtls/%,$(UNIT_OBJECTS))
	$(call say,LD) $(HOSTCC) $(THREADS_LDFLAGS) $^ $(LIBRARY_LDLIBS) -o $@ \
		-Wl,--wrap=confine_thread,--wrap=pthread_attr_setstack

.PHONY: unit-tools test test-programs threads-program test-unit test-e2e test-crowd test-vm demo
.PHONY: test-slow test-tools vm-guests

threads-program: $(THREADS)/auxtap

unit-tools:
	@board/make/need gcc:gcc /usr/include/cmocka.h:libcmocka-dev

# In one go, because each run of apt-get takes seconds to start.
test-tools:
	@board/make/need $(E2E_TOOLS) $(VM_TOOLS) $(FUZZ_TOOLS) $(LINT_TOOLS)

test: ## the unit tests, then the end-to-end tests that are not slow
	@status=0; for suite in unit e2e; do $(MAKE) test-$$suite || status=1; done; exit $$status

test-programs: $(UNIT_CHOSEN)

test-unit: $(UNIT_CHOSEN) ## cmocka under ASan and UBSan; T=recorder runs tests/unit/test_recorder.c alone
	@tests/unit/run $(RESULTS)/$@.txt $^

test-e2e: all ## pytest against the static binary; T=WORD picks tests by name, slow ones too
	@board/make/need $(E2E_TOOLS)
	$(PYTEST) -n $(WORKERS) --dist loadgroup $(if $(T),,-m 'not slow') tests/e2e

test-slow: all ## the end-to-end tests that are marked slow, but for test-crowd's
	@board/make/need $(E2E_TOOLS)
	$(PYTEST) -n $(WORKERS) --dist loadgroup -m slow --ignore $(CROWD) tests/e2e

CROWD := tests/e2e/desk/collector/test_crowd.py

test-crowd: all ## a thousand agents on one collector, which leave no CPU for other tests
	@board/make/need $(PYTEST_TOOLS)
	$(PYTEST) $(CROWD)

.PHONY: test-soak
test-soak: all ## a 1 GiB replay through 100 collector kills and 100 cut connections
	@board/make/need $(PYTEST_TOOLS)
	SOAK_MIB=1024 SOAK_FAULTS=100 $(PYTEST) -s tests/e2e/node/link/test_soak.py

.PHONY: test-push
test-push: ## the whole ARMv7 agent through the emulated BMC's UART, with printf alone
	PUSH_WHOLE=1 $(MAKE) test-vm T=push_to_a_bmc

.PHONY: test-dump
test-dump: ## stock perf dumps all 257 MiB of a capture from the real driver, in both formats
	DUMP_WHOLE=1 $(MAKE) test-vm T=perf_dumps_it

test-vm: all $(addprefix board-,$(filter-out $(BOARD),$(BOARDS))) ## pytest in QEMU, on real drivers and stand-in PMUs
	@board/make/need $(VM_TOOLS)
	$(PYTEST) tests/vm

# A test builds the guest that it needs. This builds them all beforehand.
vm-guests: $(patsubst tests/vm/guests/%,vm-guest-%,$(wildcard tests/vm/guests/*))

vm-guest-%: FORCE
	@tests/vm/build $* $(CACHE)/vm/$*

DEMO ?= $(BUILD)/demo

$(OUT)/ptt-devices: $(patsubst %.c,$(OUT)/obj/%.o,$(wildcard tests/tools/ptt-devices/*.c)) $(OUT)/libauxtap.a
	$(link)

demo: all $(OUT)/ptt-devices $(OUT)/workload ## plant a stall on this machine and name it; report on a synthetic PCIe trace too
	@tests/demo/run $(BUILD)/auxtap $(OUT)/ptt-devices $(OUT)/workload $(DEMO)

.PHONY: picture
picture: demo ## remake docs/report.png from the demo's page
	@board/make/need $(BROWSER_TOOLS)
	/usr/bin/python3 tests/helpers/browser.py $(DEMO)/pcie.html docs/report.png

# The binary as if built a year from now, for which this machine's clock is unset.
$(OUT)/obj/future_clock.o: platform/base/clock.c $(OUT)/flags FORCE
	$(call say,CC) $(TARGET_COMPILE) -DAUXTAP_BUILD_TIME=$$(date -d '1 year' +%s) -c $< -o $@

$(OUT)/auxtap-future: $(OUT)/obj/$(MAIN:.c=.o) $(OUT)/obj/future_clock.o $(OUT)/libauxtap.a
	$(link)
