/* SPDX-License-Identifier: MIT */
/*
 * The fixed fields of the numbered frame types. A later version may append fields, so the
 * decoders ignore what follows. They return 0, or -EBADMSG if the meta is too short.
 */
#ifndef AUXTAP_PROTO_FORMAT_FRAME_META_H
#define AUXTAP_PROTO_FORMAT_FRAME_META_H

#include "proto/base/bytes.h"
#include "proto/perf/auxtrace.h"

#define AUX_PLACE_BYTES 36
#define NOTE_BYTES	20
#define GAP_BYTES	40
#define GAP_UNKNOWN	UINT64_MAX

enum gap_cause {
	GAP_HARDWARE_STOP,
	GAP_AUX_TRUNCATED,
	GAP_KERNEL_LOSS,
	GAP_RING_FULL,
	GAP_DETACHED,
	GAP_LOG_OVERRUN,
	GAP_FLUSH,
	GAP_RESTART,
	GAP_AUX_OMISSION,
	GAP_FAILED_START,
	GAP_RECORDED_CAUSES,
	/* Found by a reader, never written. */
	GAP_DAMAGE = 0x80,
	GAP_MISSING_TAIL,
};

enum gap_flag {
	GAP_IN_RECORDS = 1 << 0, /* The kernel's own LOST or truncated AUX record says the same. */
	/* The kernel or the PMU dropped samples, though the buffer had room. */
	GAP_HAD_ROOM = 1 << 1,
};

/* FRAME_GAP: what one source lost. Losses that come while the ring is full add up in one gap. */
struct gap {
	uint16_t cause;	      /* enum gap_cause */
	uint16_t flags;	      /* enum gap_flag */
	uint32_t occurrences; /* Losses added up here. */
	/* This is the time of the first loss. The frame's own time is after the last. */
	uint64_t since_ns;
	uint64_t aux_offset; /* Where the trace breaks, or GAP_UNKNOWN for a source with none. */
	uint64_t aux_bytes;  /* Or GAP_UNKNOWN. */
	uint64_t records;    /* Or GAP_UNKNOWN. */
};

enum note_kind {
	NOTE_TRIGGER = 1, /* The text is the trigger that fired. */
	NOTE_CUT_SHORT,	  /* The window ends early, at half the ring. */
	NOTE_SKIPPED,	  /* The value counts triggers since the last window that did not fire. */
	NOTE_CPU_OFFLINE, /* The value is the CPU's number. */
	NOTE_CPU_ONLINE,
	NOTE_DEVICE_REMOVED, /* The text names a --device or a tracer's PMU. */
	NOTE_DEVICE_BACK,
	NOTE_CLOCK_STEP, /* The value is the wall clock at the note's time, in ns since 1970. */
	/* A window ended here in a ring file. Data may be missing between it and what follows. */
	NOTE_WINDOW_ENDED,
	NOTE_REASON, /* The text says why the trigger fired. */
	NOTE_MARK,   /* The text is a user's. */
};

/* FRAME_NOTE: something that happened to the recording. The frame's data is a text, or empty. */
struct note {
	uint32_t kind; /* enum note_kind */
	uint64_t time_ns;
	uint64_t value;
};

void note_encode(const struct note *note, uint8_t out[NOTE_BYTES]);
int note_decode(struct note *note, struct span meta);
const char *note_kind_name(uint32_t kind);

void aux_place_encode(const struct aux_place *place, uint8_t out[AUX_PLACE_BYTES]);
int aux_place_decode(struct aux_place *place, struct span meta);

void gap_encode(const struct gap *gap, uint8_t out[GAP_BYTES]);
int gap_decode(struct gap *gap, struct span meta);
const char *gap_cause_name(uint16_t cause);

#endif
