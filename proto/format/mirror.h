/* SPDX-License-Identifier: MIT */
/*
 * A copy of a flight recorder's ring, in memory that outlasts a reset. docs/internals/format.md has
 * the bytes.
 *
 * That memory has two slots, so that a recorder can write one while it delivers what the last
 * recorder left in the other. The second starts in the middle. A slot that is too large for a half
 * can only be the first, and then covers the second.
 *
 *   header, twice | the cause | two descriptions | the tasks' names | the ring
 *
 * A slot is in one of three states:
 *
 *   free       Its header lists no parts. mirror_write() takes it.
 *   recording  Its recorder keeps it up to date. Any other that finds it so seals it.
 *   sealed     Its frames and their numbers are final, so it can be delivered any number of times
 *              and be stored once. Each part is dropped when it is delivered, and then it is free.
 *
 * A reset may cut any write short. So data is written before the header that counts it, the two
 * copies of the header are written in turn, and a reader believes nothing that has no checksum.
 */
#ifndef AUXTAP_PROTO_FORMAT_MIRROR_H
#define AUXTAP_PROTO_FORMAT_MIRROR_H

#include "proto/format/frame_ring.h"
#include "proto/format/section.h"

#define MIRROR_SLOTS	    2
#define MIRROR_BLOCK_BYTES  4096 /* Holds both copies of a header, and zeros. */
#define MIRROR_CAUSE_BYTES  ((size_t)32 << 10)
#define MIRROR_OLD_LOGS	    32
#define MIRROR_BOOT_ID_SIZE 40

enum mirror_part_kind {
	MIRROR_WINDOW,	/* The window that the link was delivering. */
	MIRROR_HISTORY, /* All that came after it. */
	MIRROR_PARTS,
};

enum mirror_description_kind {
	MIRROR_AS_RECORDED,
	MIRROR_WITH_LOG, /* It also has the event of the kernel's log, for a cause with lines. */
	MIRROR_DESCRIPTIONS,
};

/* Frames that make one capture. */
struct mirror_part {
	/* These four are its identity's. Until a history is sealed, its id may be all zeros. */
	struct capture_id id;
	uint64_t first_seq, start_ns, start_wall_ns;
	uint64_t at, end;      /* Ring positions. */
	uint64_t seq, end_seq; /* The numbers of the frames at those. */
};

/* Bytes that are worth nothing unless all of them are intact. */
struct mirror_sum {
	uint32_t bytes, crc;
};

/* Only the machine that wrote it reads it, so it is stored as it is. It has no padding. */
struct mirror_header {
	char magic[8];
	uint32_t crc;	     /* Of all that follows. */
	uint32_t generation; /* One more than the other slot's, when this one was taken. */
	uint32_t run;
	uint8_t has_part[MIRROR_PARTS], is_sealed, cause_has_log;
	uint32_t cause_bytes, cause_frames;
	struct mirror_sum descriptions[MIRROR_DESCRIPTIONS], names;
	uint64_t names_capacity, ring_bytes;
	uint64_t time_ns;   /* The last sign of life, on the capture's clock. */
	uint64_t logged_ns; /* The ring has had the kernel's log until then, if it has it at all. */
	uint64_t lossy_ns;  /* If not 0, the history has losses since then that it does not list. */
	struct mirror_part parts[MIRROR_PARTS];
	char boot_id[MIRROR_BOOT_ID_SIZE];
	uint32_t old_logs[MIRROR_OLD_LOGS]; /* The CRC of each log that pstore had at the start. */
};

/* Where each piece of a slot starts, and its size in all. */
struct mirror_layout {
	uint64_t cause, descriptions[MIRROR_DESCRIPTIONS], names, ring, bytes;
};

/* The calls take any alignment. What cannot be read comes as zeros. */
struct mirror_memory {
	uint64_t bytes;
	void (*read)(void *context, uint64_t at, void *to, size_t bytes);
	void (*write)(void *context, uint64_t at, const void *from, size_t bytes);
	void *context;
};

/* The recorder as it is now. All is borrowed. */
struct mirror_original {
	/*
	 * The mirror fills in the magic, the generation, the CRCs, the names' size and logged_ns.
	 */
	struct mirror_header header;
	struct span descriptions[MIRROR_DESCRIPTIONS];
	const struct frame_ring *ring; /* Its storage still has the bytes of every part. */
	struct span names;
	uint64_t names_edition; /* As long as this stays the same, the names only grow. */
};

struct mirror {
	struct mirror_memory memory;
	struct mirror_header slots[MIRROR_SLOTS];
	struct mirror_header *own; /* The slot that this recorder writes, or NULL. */
	uint64_t copied_head, names_edition;
};

struct mirror_layout mirror_layout(const struct mirror_header *header);
/* Whether the first block of some memory is one that a mirror wrote, and nobody else since. */
bool mirror_owns_block(const uint8_t block[MIRROR_BLOCK_BYTES]);

static inline bool mirror_slot_is_free(const struct mirror_header *slot)
{
	return !slot->has_part[MIRROR_WINDOW] && !slot->has_part[MIRROR_HISTORY];
}

/*
 * Reads the headers, in memory of at least two blocks. A slot with none that is intact is free, and
 * gets one.
 */
void mirror_open(struct mirror *mirror, struct mirror_memory memory);
/* The slot that was taken first, for 0, and then the other. */
struct mirror_header *mirror_slot_by_age(struct mirror *mirror, size_t age);
/* Fills mirror_layout().bytes of image. Its ring is turned so that the oldest part comes first. */
void mirror_read(const struct mirror *mirror, const struct mirror_header *slot, uint8_t *image);

/* Brings the copy up to date. Returns false if there is none, since no slot is free yet. */
bool mirror_write(struct mirror *mirror, const struct mirror_original *original);

/* What closes a history: frames that are numbered on from its last. */
struct mirror_cause {
	struct span frames; /* At most MIRROR_CAUSE_BYTES. */
	uint32_t count;
	bool has_log;
	uint64_t time_ns; /* Of the history's end. */
};

void mirror_seal(struct mirror *mirror, struct mirror_header *slot, const struct capture_id *id,
		 const struct mirror_cause *cause);
/* For a part that has been delivered, or that is owed to nobody. */
void mirror_drop(struct mirror *mirror, struct mirror_header *slot, enum mirror_part_kind part);

#endif
