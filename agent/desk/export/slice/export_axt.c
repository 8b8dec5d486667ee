// SPDX-License-Identifier: MIT
/* Writes a capture, or a slice of one, as one capture file with an id of its own. */
#include <stdlib.h>

#include "agent/base/output_file.h"
#include "agent/desk/export/export.h"
#include "agent/desk/export/slice/slicer.h"
#include "platform/base/clock.h"
#include "platform/base/random.h"

struct axt_export {
	struct output_file file;
	void *scratch;
	uint32_t run;
	uint64_t seq;
	uint8_t frame[FRAME_MAX_BYTES];
};

static void write_piece(struct axt_export *export, const struct piece *piece)
{
	uint8_t meta[PIECE_MAX_META_BYTES];
	struct frame frame = piece_frame(piece, meta);

	frame.header.run = export->run;
	frame.header.seq = export->seq++;
	frame.header.time_ns = piece->time_ns;
	write_bytes(&export->file.writer, export->frame,
		    frame_encode(&frame, piece_codec_hint(piece), export->scratch, export->frame));
}

static struct identity identity_for(const struct capture *capture)
{
	struct identity identity = capture->identity;

	random_fill(&identity.id, sizeof(identity.id));
	/* Like a replay, what had no identity is dated by its making. */
	if (!capture->has_id) {
		identity.origin = ORIGIN_REPLAY;
		identity.start_wall_ns = clock_wall_ns();
		text_copy(identity.tool, sizeof(identity.tool), "auxtap " AUXTAP_VERSION);
	}
	return identity;
}

/* A receipt's place is just before the description's last frame. */
static void write_preamble(struct axt_export *export, const struct capture *capture,
			   const uint8_t *frames)
{
	struct packer receipt = packer_over(export->frame, sizeof(export->frame));
	struct frame_header header = { 0 };

	if (capture->has_receipt)
		receipt_put(&receipt, &capture->receipt, export->run);
	for (; !(header.flags & FRAME_ENDS_DESCRIPTION); frames += frame_bytes(&header)) {
		frame_header_decode(&header, frames);
		if (header.flags & FRAME_ENDS_DESCRIPTION)
			write_bytes(&export->file.writer, export->frame, receipt.bytes);
		write_bytes(&export->file.writer, frames, frame_bytes(&header));
	}
}

static enum status write_description(struct axt_export *export, const struct capture *capture)
{
	const struct description *whole = &capture->description;
	struct identity identity = identity_for(capture);
	struct description description = { 0 };
	uint8_t *frames = NULL;
	size_t bytes;

	/* This borrows every section that is whole, except the old identity. */
	description.sections = calloc(whole->count + 1, sizeof(*description.sections));
	for (size_t i = 0; description.sections && i < whole->count; i++)
		if (whole->sections[i].kind != SECTION_IDENTITY &&
		    description_find(whole, whole->sections[i].kind, whole->sections[i].key).data)
			description.sections[description.count++] = whole->sections[i];
	if (description.sections)
		frames = description_encode(&description, &identity, export->run, export->scratch,
					    FRAME_MAX_RAW_BYTES, &bytes);
	free(description.sections);
	if (!frames)
		return fail("out of memory");
	write_preamble(export, capture, frames);
	free(frames);
	return STATUS_OK;
}

static enum status write_capture(struct axt_export *export, struct slicer *slicer)
{
	const struct capture *capture = slicer_capture(slicer);
	struct piece piece;

	export->scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	if (!export->scratch)
		return fail("out of memory");
	random_fill(&export->run, sizeof(export->run));
	export->seq = capture->first_seq;
	if (write_description(export, capture))
		return STATUS_FAILED;
	while (!export->file.writer.error && slicer_next(slicer, &piece))
		write_piece(export, &piece);
	if (slicer_has_failed(slicer))
		return STATUS_FAILED;
	/* What has not ended must not pass for complete. A cut one has a gap that says so. */
	if (!capture->arriving && (capture->ended || !capture->partial))
		write_piece(export,
			    &(struct piece){ .type = FRAME_END, .time_ns = capture->last_ns });
	return output_file_commit(&export->file);
}

static enum status export_axt(struct slicer *slicer, const struct export_target *target)
{
	struct axt_export *export = calloc(1, sizeof(*export));
	enum status status;

	if (!export)
		return fail("out of memory");
	status = output_file_open(&export->file, target->path, target->flags);
	if (!status)
		status = write_capture(export, slicer);
	output_file_close(&export->file);
	free(export->scratch);
	free(export);
	return status;
}

const struct export_row axt_export = {
	.name = "axt",
	.flags = OUTPUT_BINARY,
	.write_slice = export_axt,
};
