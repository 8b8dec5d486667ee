# SPDX-License-Identifier: MIT
# ARMv8 servers, Kunpeng among them.
BOARD_TRIPLET := aarch64-linux-gnu
BOARD_DEBIAN_ARCH := arm64
BOARD_CFLAGS :=
BOARD_OPTIMIZE := -O2
# These do not set the pace of a recorder or a collector, so they are optimised for size.
BOARD_COLD_OBJECTS := $(addprefix obj/agent/,cli/% node/plan/% node/pmu/% node/device/%) \
	$(addprefix obj/agent/desk/,pull/% report/% analyses/% symbols/% export/perfetto/%) \
	$(addprefix lib/mbedtls/,x509% pk% asn1% ssl_tls% ssl_client.o)
