# SPDX-License-Identifier: MIT
# x86-64 servers and desktops.
BOARD_TRIPLET := x86_64-linux-gnu
BOARD_DEBIAN_ARCH := amd64
BOARD_CFLAGS :=
BOARD_OPTIMIZE := -O2
BOARD_LDFLAGS := -Wl,-T,board/x86_64/cold-apart.ld
# Every CPU with AES instructions has SSSE3, with which a block's bytes are reversed in one step.
# aes.c aligns the round keys for aesni.c only if it is told of the instructions too.
BOARD_CFLAGS_aes := -maes -mpclmul
BOARD_CFLAGS_aesni := $(BOARD_CFLAGS_aes) -mssse3 -O3
# These make GCM's XOR one 16-byte store. Of two 8-byte stores, the load that follows has to wait
# until both have reached the cache. Together with the above, decryption is 1.9 times as fast.
BOARD_CFLAGS_gcm := -O3 -fno-inline-functions -fno-ipa-cp-clone -fvect-cost-model=unlimited
# As a bitmap, relocations take 2 KB and not 80.
BOARD_LDFLAGS += -Wl,-z,pack-relative-relocs
