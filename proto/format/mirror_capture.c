// SPDX-License-Identifier: MIT
#include "proto/format/mirror_capture.h"

#include "proto/base/crc32c.h"
#include "proto/format/frame_meta.h"
#include "proto/format/log_line.h"
#include "proto/format/pending_gaps.h"
#include "proto/perf/perf_record.h"

/* What a frame holds of the names at least, if more of them follow. */
#define LEAST_NAMES_BYTES (FRAME_MAX_RAW_BYTES - PERF_RECORD_MAX_BYTES)
/* The fields of a part that take the place of the first ones of an identity. */
#define IDENTITY_START_BYTES offsetof(struct mirror_part, at)

struct frame_writer {
	struct packer *out;
	uint32_t run;
	uint64_t seq, time_ns; /* For the next frame. */
	bool has_damage;
};

/* The body is stored as it is, and comes in two pieces. */
static void put_parts(struct packer *out, struct frame_header header, struct span first,
		      struct span second)
{
	uint8_t encoded[FRAME_HEADER_BYTES];

	header.body_bytes = (uint32_t)(first.bytes + second.bytes);
	header.raw_bytes = header.body_bytes - header.meta_bytes;
	header.body_crc = crc32c(crc32c(0, first.data, first.bytes), second.data, second.bytes);
	frame_header_encode(&header, encoded);
	put_bytes(out, encoded, sizeof(encoded));
	put_bytes(out, first.data, first.bytes);
	put_bytes(out, second.data, second.bytes);
}

static void put_frame(struct frame_writer *writer, uint8_t type, struct span meta, struct span data)
{
	put_parts(writer->out,
		  (struct frame_header){ .type = type,
					 .run = writer->run,
					 .source = type == FRAME_LOG   ? LOG_SOURCE
						   : type == FRAME_GAP ? GAP_SEVERAL_SOURCES
								       : 0,
					 .meta_bytes = (uint16_t)meta.bytes,
					 .seq = writer->seq++,
					 .time_ns = writer->time_ns },
		  meta, data);
}

static void put_note(struct frame_writer *writer, uint32_t kind, const char *text)
{
	uint8_t meta[NOTE_BYTES];

	note_encode(&(struct note){ kind, writer->time_ns, 0 }, meta);
	put_frame(writer, FRAME_NOTE, (struct span){ meta, sizeof(meta) },
		  (struct span){ (const uint8_t *)text, strlen(text) });
}

struct mirror_cause mirror_cause_encode(const struct mirror_header *slot,
					const struct mirror_ending *ending,
					uint8_t storage[MIRROR_CAUSE_BYTES])
{
	uint64_t first_seq = slot->parts[MIRROR_HISTORY].end_seq;
	struct packer out = packer_over(storage, MIRROR_CAUSE_BYTES);
	struct frame_writer writer = { &out, slot->run, first_seq, ending->time_ns, false };

	if (ending->log.bytes)
		put_frame(&writer, FRAME_LOG, (struct span){ 0 }, ending->log);
	put_note(&writer, NOTE_TRIGGER, ending->trigger);
	put_note(&writer, NOTE_REASON, ending->reason);
	return (struct mirror_cause){ packer_span(&out), (uint32_t)(writer.seq - first_seq),
				      ending->log.bytes, ending->time_ns };
}

static void put_gap(struct frame_writer *writer, uint16_t cause, uint64_t since_ns)
{
	uint8_t meta[GAP_BYTES];

	gap_encode(&(struct gap){ cause, 0, 1, since_ns, GAP_UNKNOWN, GAP_UNKNOWN, GAP_UNKNOWN },
		   meta);
	put_frame(writer, FRAME_GAP, (struct span){ meta, sizeof(meta) }, (struct span){ 0 });
}

static void put_empty_frames(struct frame_writer *writer, uint64_t until_seq)
{
	while (writer->seq < until_seq)
		put_frame(writer, FRAME_RECORDS, (struct span){ 0 }, (struct span){ 0 });
}

/* Stands in for the frames before until_seq that are missing, if any are. */
static void put_damage(struct frame_writer *writer, uint64_t until_seq, uint64_t until_ns)
{
	uint64_t since_ns = writer->time_ns;

	writer->time_ns = MAX(writer->time_ns, until_ns);
	if (writer->seq >= until_seq)
		return;
	writer->has_damage = true;
	put_gap(writer, GAP_DAMAGE, since_ns);
	put_empty_frames(writer, until_seq);
}

static bool starts_with_frame(struct cursor bytes, struct frame_header *header)
{
	return bytes.left >= FRAME_HEADER_BYTES && !frame_header_decode(header, bytes.at) &&
	       frame_bytes(header) <= bytes.left &&
	       frame_body_intact(header, bytes.at + FRAME_HEADER_BYTES);
}

/* The numbers tell these frames from those of an earlier or a later lap of the ring. */
static void put_intact_frames(struct frame_writer *writer, struct span bytes, uint64_t end_seq,
			      uint64_t end_ns)
{
	struct cursor rest = cursor_over(bytes);
	struct frame_header header;

	while (rest.left) {
		if (!starts_with_frame(rest, &header) || !frame_is_numbered(&header) ||
		    header.run != writer->run || header.seq < writer->seq ||
		    header.seq >= end_seq) {
			take_u8(&rest);
			continue;
		}
		put_damage(writer, header.seq, header.time_ns);
		put_bytes(writer->out, take_span(&rest, frame_bytes(&header)).data,
			  frame_bytes(&header));
		writer->seq++;
	}
	put_damage(writer, end_seq, end_ns);
}

/* Returns nothing unless the bytes are intact. */
static struct span checked(const uint8_t *at, struct mirror_sum sum)
{
	return (struct span){ at, crc32c(0, at, sum.bytes) == sum.crc ? sum.bytes : 0 };
}

static void put_description(struct packer *out, struct span frames, const struct mirror_part *part)
{
	struct cursor rest = cursor_over(frames);
	uint8_t start[SECTION_PART_BYTES + IDENTITY_START_BYTES];
	struct frame_header header;

	if (!starts_with_frame(rest, &header) || header.body_bytes < sizeof(start))
		return;
	memcpy(start, rest.at + FRAME_HEADER_BYTES, SECTION_PART_BYTES);
	memcpy(start + SECTION_PART_BYTES, part, IDENTITY_START_BYTES);
	take_span(&rest, FRAME_HEADER_BYTES + sizeof(start));
	put_parts(out, header, (struct span){ start, sizeof(start) },
		  take_span(&rest, header.body_bytes - sizeof(start)));
	put_bytes(out, rest.at, rest.left);
}

/*
 * The names take as many frame numbers as their size calls for, even if they are damaged, so that
 * the numbers of later frames do not depend on that.
 */
static void put_names(struct frame_writer *writer, const uint8_t *at, struct mirror_sum sum)
{
	uint64_t end_seq =
		writer->seq + ROUND_UP((uint64_t)sum.bytes, LEAST_NAMES_BYTES) / LEAST_NAMES_BYTES;
	struct cursor rest = cursor_over(checked(at, sum));

	if (!rest.left)
		put_damage(writer, end_seq, writer->time_ns);
	while (writer->seq < end_seq)
		put_frame(writer, FRAME_RECORDS, (struct span){ 0 },
			  perf_records_take(&rest, FRAME_MAX_RAW_BYTES));
}

struct mirror_capture mirror_capture_put(struct packer *out, const struct mirror_header *slot,
					 const uint8_t *image, enum mirror_part_kind kind)
{
	const struct mirror_part *part = &slot->parts[kind];
	const struct mirror_part *oldest = slot->has_part[MIRROR_WINDOW] ? slot->parts : part;
	struct frame_writer writer = { out, slot->run, part->seq, part->start_ns, false };
	struct mirror_layout layout = mirror_layout(slot);
	size_t which = kind == MIRROR_HISTORY && slot->cause_has_log ? MIRROR_WITH_LOG
								     : MIRROR_AS_RECORDED;
	size_t began = out->bytes, description_bytes;

	put_description(out, checked(image + layout.descriptions[which], slot->descriptions[which]),
			part);
	description_bytes = out->bytes - began;
	if (!description_bytes)
		return (struct mirror_capture){ 0, true };
	put_intact_frames(&writer,
			  (struct span){ image + layout.ring + (part->at - oldest->at),
					 (size_t)(part->end - part->at) },
			  part->end_seq, slot->time_ns);
	if (kind == MIRROR_HISTORY) {
		put_intact_frames(&writer, (struct span){ image + layout.cause, slot->cause_bytes },
				  part->end_seq + slot->cause_frames, slot->time_ns);
		if (slot->lossy_ns && slot->lossy_ns < slot->time_ns)
			put_gap(&writer, GAP_RING_FULL, slot->lossy_ns);
		put_names(&writer, image + layout.names, slot->names);
		put_frame(&writer, FRAME_END, (struct span){ 0 }, (struct span){ 0 });
	}
	return (struct mirror_capture){ description_bytes, writer.has_damage };
}
