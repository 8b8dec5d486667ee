# SPDX-License-Identifier: MIT
# ARMv8 servers, Kunpeng among them.
BOARD_TRIPLET := aarch64-linux-gnu
BOARD_DEBIAN_ARCH := arm64
BOARD_CFLAGS :=
BOARD_OPTIMIZE := -O2
# The file grows in steps of a 64 KiB page. To stay within its limit, only the code that each
# recorded byte or event passes through is built for speed.
BOARD_FAST_OBJECTS := obj/proto/% lib/lz4/% \
	$(foreach module,aes bignum chacha ecp gcm poly1305,lib/mbedtls/$(module)%) \
	$(foreach folder,node/recorder node/source desk/base desk/decode desk/symbols \
		desk/analyses/pcie desk/analyses/profile,obj/agent/$(folder)/%)
