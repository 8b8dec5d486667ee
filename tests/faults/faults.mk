# SPDX-License-Identifier: MIT
# Real faults on real kernels, which a preset must catch and a plain report must name.

.PHONY: workload test-faults

$(OUT)/obj/tests/faults/workload.o: private TARGET_CFLAGS += -O0 -fno-omit-frame-pointer

$(OUT)/workload: $(OUT)/obj/tests/faults/workload.o
	$(link)

workload: all $(OUT)/workload

workload-%: FORCE
	@$(MAKE) BOARD=$* workload

test-faults: workload $(addprefix workload-,$(filter-out $(BOARD),x86_64 ast2600)) ## plant faults in QEMU, and have the report name each
	@board/make/need $(VM_TOOLS)
	$(PYTEST) tests/faults
