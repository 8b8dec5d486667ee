# SPDX-License-Identifier: MIT
# ARMv8 servers, Kunpeng among them.
BOARD_TRIPLET := aarch64-linux-gnu
BOARD_DEBIAN_ARCH := arm64
# As on x86-64, where that is the default. It saves an instruction in each function.
BOARD_CFLAGS := -fomit-frame-pointer
BOARD_OPTIMIZE := -O2
# The file grows in steps of a 64 KiB page. To stay within its limit, only the code that each
# recorded byte or event passes through is built for speed.
BOARD_FAST_OBJECTS := lib/lz4/% \
	$(foreach name,aes bignum_core chacha ecp_curves gcm poly1305,lib/mbedtls/$(name)%) \
	$(foreach name,base/bytes base/crc32c base/digits codec/ format/frame pcie/ptt pcie/tlp \
		perf/perf_record perf/perf_sample,obj/proto/$(name)%) \
	$(foreach name,recorder/ source/perf/aux_drain source/perf/drain,obj/agent/node/$(name)%) \
	$(foreach name,base/distribution base/keyed_rows base/tally decode/event_decoder \
		decode/event_queue decode/ptt_reader decode/time_order decode/tlp \
		analyses/pcie/page_tally analyses/pcie/pcie_traffic analyses/pcie/reads \
		analyses/pcie/tlp_rules analyses/pcie/traffic. analyses/profile/call_tree \
		symbols/address_spaces symbols/symbol_table,obj/agent/desk/$(name)%)
