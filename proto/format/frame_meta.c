// SPDX-License-Identifier: MIT
#include "proto/format/frame_meta.h"

#include <errno.h>

void note_encode(const struct note *note, uint8_t out[NOTE_BYTES])
{
	struct packer packer = packer_over(out, NOTE_BYTES);

	put_u32(&packer, note->kind);
	put_u64(&packer, note->time_ns);
	put_u64(&packer, note->value);
}

int note_decode(struct note *note, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	note->kind = take_u32(&cursor);
	note->time_ns = take_u64(&cursor);
	note->value = take_u64(&cursor);
	return cursor.overrun ? -EBADMSG : 0;
}

const char *note_kind_name(uint32_t kind)
{
	static const char *const names[] = {
		[NOTE_TRIGGER] = "trigger",
		[NOTE_CUT_SHORT] = "ended early",
		[NOTE_SKIPPED] = "triggers skipped",
		[NOTE_CPU_OFFLINE] = "went offline",
		[NOTE_CPU_ONLINE] = "came online",
		[NOTE_DEVICE_REMOVED] = "device removed",
		[NOTE_DEVICE_BACK] = "device back",
		[NOTE_CLOCK_STEP] = "clock stepped",
		[NOTE_WINDOW_ENDED] = "window ended",
		[NOTE_REASON] = "reason",
		[NOTE_MARK] = "mark",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "unknown";
}

void aux_place_encode(const struct aux_place *place, uint8_t out[AUX_PLACE_BYTES])
{
	struct packer packer = packer_over(out, AUX_PLACE_BYTES);

	put_u64(&packer, place->offset);
	put_u64(&packer, place->reference);
	put_u32(&packer, place->queue);
	put_u32(&packer, place->tid);
	put_u32(&packer, place->cpu);
	put_u32(&packer, place->kind);
	put_u32(&packer, place->epoch);
}

int aux_place_decode(struct aux_place *place, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	place->offset = take_u64(&cursor);
	place->reference = take_u64(&cursor);
	place->queue = take_u32(&cursor);
	place->tid = take_u32(&cursor);
	place->cpu = take_u32(&cursor);
	place->kind = take_u32(&cursor);
	place->epoch = take_u32(&cursor);
	return cursor.overrun ? -EBADMSG : 0;
}

void gap_encode(const struct gap *gap, uint8_t out[GAP_BYTES])
{
	struct packer packer = packer_over(out, GAP_BYTES);

	put_u16(&packer, gap->cause);
	put_u16(&packer, gap->flags);
	put_u32(&packer, gap->occurrences);
	put_u64(&packer, gap->since_ns);
	put_u64(&packer, gap->aux_offset);
	put_u64(&packer, gap->aux_bytes);
	put_u64(&packer, gap->records);
}

int gap_decode(struct gap *gap, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	gap->cause = take_u16(&cursor);
	gap->flags = take_u16(&cursor);
	gap->occurrences = take_u32(&cursor);
	gap->since_ns = take_u64(&cursor);
	gap->aux_offset = take_u64(&cursor);
	gap->aux_bytes = take_u64(&cursor);
	gap->records = take_u64(&cursor);
	return cursor.overrun ? -EBADMSG : 0;
}

const char *gap_cause_name(uint16_t cause)
{
	switch (cause) {
	case GAP_HARDWARE_STOP:
		return "hardware stop";
	case GAP_AUX_TRUNCATED:
		return "AUX truncation";
	case GAP_KERNEL_LOSS:
		return "kernel loss";
	case GAP_RING_FULL:
		return "ring full";
	case GAP_DETACHED:
		return "detached";
	case GAP_LOG_OVERRUN:
		return "log overrun";
	case GAP_FLUSH:
		return "flush";
	case GAP_RESTART:
		return "restart";
	case GAP_AUX_OMISSION:
		return "AUX omission";
	case GAP_FAILED_START:
		return "failed start";
	case GAP_DAMAGE:
		return "damage";
	case GAP_MISSING_TAIL:
		return "missing tail";
	default:
		return "unknown cause";
	}
}
