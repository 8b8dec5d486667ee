/* SPDX-License-Identifier: MIT */
/* The ASPEED AST2600 BMC, and other ARMv7 boxes. */
#ifndef AUXTAP_BOARD_H
#define AUXTAP_BOARD_H

#define BOARD_NAME "ast2600"

/* The ring's size without --ring. */
#define BOARD_RING_BYTES (1u << 20)
/* The most raw bytes that record puts in one frame. */
#define BOARD_FRAME_BYTES (64u << 10)
/* The most threads that --workers may ask for. With 0 their code is left out. */
#define BOARD_MAX_WORKERS 0

/* clang-format off */
#define BOARD_PMUS(X) \
	X(core) \
	X(software) \
	X(tracepoint) \
	X(kprobe) \
	X(cs_etm)

#define BOARD_SOURCES(X) \
	X(perf) \
	X(kmsg) \
	X(replay)

#define BOARD_PRESETS(X) \
	X(stalls) \
	X(cpu) \
	X(disk) \
	X(net) \
	X(i2c)

#define BOARD_MODES(X) \
	X(flight) \
	X(one_shot) \
	X(stream)

#define BOARD_MIRRORS(X) \
	X(reserved)

#define BOARD_TRIGGERS(X) \
	X(signal) \
	X(failure) \
	X(tracepoint) \
	X(kmsg) \
	X(silence) \
	X(slow) \
	X(remote) \
	X(stop)

#define BOARD_SINKS(X) \
	X(tls) \
	X(console) \
	X(serial) \
	X(file)

#define BOARD_RECORD_OPTIONS(X)

#define BOARD_COMMANDS(X) \
	X(list) \
	X(send) \
	X(trigger) \
	X(mark) \
	X(record)
/* clang-format on */

#endif
