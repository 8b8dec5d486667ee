# SPDX-License-Identifier: MIT
# Speed, size and memory beside the tools that people use today. docs/performance.md has the figures.

BENCH_TOOLS := $(PYTEST_TOOLS) /usr/bin/time:time zstd:zstd lz4:lz4 socat:socat \
	qemu-arm:qemu-user

.PHONY: bench

$(OUT)/codec_speed: $(OUT)/obj/tests/bench/codec_speed.o $(OUT)/libauxtap.a
	$(link)

bench: all releases $(OUT)/codec_speed $(OUT)/ptt-devices ## measure auxtap beside its peers; T="readers ..." picks parts
	@board/make/need $(BENCH_TOOLS)
	@AUXTAP_BUILD=$(abspath $(BUILD)) AUXTAP_CACHE=$(abspath $(CACHE)) PYTHONPATH=tests/helpers \
		/usr/bin/python3 tests/bench/run.py $(T)
