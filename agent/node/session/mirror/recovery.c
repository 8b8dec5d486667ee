// SPDX-License-Identifier: MIT
#include "agent/node/session/mirror/recovery.h"

#include "agent/node/session/mirror/reset_cause.h"
#include "platform/base/random.h"
#include "platform/process/memory.h"

struct workspace {
	struct reset_cause cause;
	uint8_t frames[MIRROR_CAUSE_BYTES];
	uint8_t image[];
};

static void seal(struct recovery *recovery, struct mirror_header *slot,
		 const struct mirror_header *now, struct workspace *space)
{
	const struct mirror_ending *ending = &space->cause.ending;
	struct mirror_cause cause;
	struct capture_id id = slot->parts[MIRROR_HISTORY].id;

	reset_cause_find(&space->cause, slot, now);
	cause = mirror_cause_encode(slot, ending, space->frames);
	if (!memcmp(&id, &(struct capture_id){ 0 }, sizeof(id)))
		random_fill(&id, sizeof(id));
	mirror_seal(recovery->mirror, slot, &id, &cause);
	say("the last recorder in %s ended in a %s: %s", recovery->path, ending->trigger,
	    ending->reason);
}

static enum status copy_window(struct recovery *recovery, struct mirror_header *slot,
			       enum mirror_part_kind part, const uint8_t *image)
{
	struct packer out = packer_over(NULL, 0);
	struct mirror_capture capture = mirror_capture_put(&out, slot, image, part);

	if (!capture.description_bytes) {
		say("a window in %s is lost, since its description has been overwritten",
		    recovery->path);
		mirror_drop(recovery->mirror, slot, part);
		return STATUS_OK;
	}
	out = packer_over(memory_reserve(out.bytes), out.bytes);
	if (!out.storage)
		return STATUS_FAILED;
	mirror_capture_put(&out, slot, image, part);
	recovery->windows[recovery->count++] = (struct recovered_window){
		slot, part, out.storage, capture.description_bytes, out.bytes, capture.has_damage
	};
	return STATUS_OK;
}

static enum status recover_slot(struct recovery *recovery, struct mirror_header *slot,
				const struct mirror_header *now)
{
	size_t bytes = sizeof(struct workspace) + (size_t)mirror_layout(slot).bytes;
	struct workspace *space = memory_reserve(bytes);
	enum status status = STATUS_OK;

	if (!space)
		return STATUS_FAILED;
	if (slot->has_part[MIRROR_HISTORY] && !slot->is_sealed)
		seal(recovery, slot, now, space);
	for (enum mirror_part_kind part = 0; part < MIRROR_PARTS && !status; part++) {
		if (!slot->has_part[part])
			continue;
		mirror_read(recovery->mirror, slot, space->image);
		status = copy_window(recovery, slot, part, space->image);
	}
	memory_release(space, bytes);
	return status;
}

enum status recovery_open(struct recovery *recovery, const struct mirror_header *now)
{
	for (size_t age = 0; age < MIRROR_SLOTS; age++) {
		struct mirror_header *slot = mirror_slot_by_age(recovery->mirror, age);

		if (!mirror_slot_is_free(slot) && recover_slot(recovery, slot, now))
			return fail("out of memory for what %s holds", recovery->path);
	}
	return STATUS_OK;
}

static void offer_next(struct recovery *recovery, struct link *link)
{
	const struct recovered_window *window = &recovery->windows[recovery->offered++];
	const struct mirror_part *part = &window->slot->parts[window->part];
	char id[CAPTURE_ID_TEXT_SIZE];

	frame_ring_init(&recovery->ring, window->capture, window->bytes);
	recovery->ring.tail = window->description_bytes;
	recovery->ring.head = window->bytes;
	capture_id_text(&part->id, id);
	say("window %zu is capture %s: %s from %s%s", recovery->offered, id,
	    size_text(window->bytes).text, recovery->path,
	    window->has_damage ? ", where some of it was overwritten" : "");
	link_offer(link, &(struct delivery){
				 .id = part->id,
				 .run = window->slot->run,
				 .first_seq = part->seq,
				 .description = { window->capture, window->description_bytes },
				 .ring = &recovery->ring });
}

/* For a link that no longer reads the window. */
static void drop_if_delivered(struct recovery *recovery)
{
	struct recovered_window *window = recovery->windows + recovery->delivered;

	if (recovery->delivered == recovery->offered ||
	    frame_ring_tail(&recovery->ring) != frame_ring_head(&recovery->ring))
		return;
	mirror_drop(recovery->mirror, window->slot, window->part);
	memory_release(window->capture, window->bytes);
	window->capture = NULL;
	recovery->delivered++;
}

bool recovery_step(struct recovery *recovery, struct link *link)
{
	if (!link_is_busy(link) && !link_failed(link)) {
		drop_if_delivered(recovery);
		if (recovery->delivered == recovery->offered && recovery->offered < recovery->count)
			offer_next(recovery, link);
	}
	return recovery->delivered < recovery->count;
}

void recovery_close(struct recovery *recovery)
{
	drop_if_delivered(recovery);
	for (size_t i = 0; i < ARRAY_SIZE(recovery->windows); i++)
		memory_release(recovery->windows[i].capture, recovery->windows[i].bytes);
}
