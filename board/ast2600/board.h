/* SPDX-License-Identifier: MIT */
/* The ASPEED AST2600 BMC, and other ARMv7 boxes. */
#ifndef AUXTAP_BOARD_H
#define AUXTAP_BOARD_H

#define BOARD_NAME "ast2600"

/* The ring's size without --ring. */
#define BOARD_RING_BYTES (1u << 20)
/* The most raw bytes that record puts in one frame. */
#define BOARD_FRAME_BYTES (64u << 10)

/* clang-format off */
#define BOARD_PMUS(X) \
	X(core) \
	X(software) \
	X(kmsg) \
	X(tracepoint) \
	X(cs_etm)

#define BOARD_COMMANDS(X) \
	X(list) \
	X(send) \
	X(record)
/* clang-format on */

#endif
