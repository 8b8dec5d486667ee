/* SPDX-License-Identifier: MIT */
/* For an ARMv7 BMC with little flash: flight mode on tracepoints and kmsg, over TLS. */
#ifndef AUXTAP_BOARD_H
#define AUXTAP_BOARD_H

#define BOARD_NAME "minimal"

/* The ring's size without --ring. */
#define BOARD_RING_BYTES (1u << 20)
/* The most raw bytes that record puts in one frame. */
#define BOARD_FRAME_BYTES (64u << 10)
/* The most threads that --workers may ask for. With 0 their code is left out. */
#define BOARD_MAX_WORKERS 0

/* Takes only certificates like those of keygen: no RSA and no P-384. */
#define BOARD_TLS_P256_ONLY

/* clang-format off */
#define BOARD_PMUS(X) \
	X(tracepoint)

#define BOARD_SOURCES(X) \
	X(perf) \
	X(kmsg)

#define BOARD_PRESETS(X) \
	X(stalls) \
	X(i2c)

#define BOARD_MODES(X) \
	X(flight)

#define BOARD_MIRRORS(X)

#define BOARD_TRIGGERS(X) \
	X(signal) \
	X(failure) \
	X(tracepoint) \
	X(kmsg) \
	X(silence)

#define BOARD_SINKS(X) \
	X(tls)

#define BOARD_RECORD_OPTIONS(X)

#define BOARD_COMMANDS(X) \
	X(record)
/* clang-format on */

#endif
