// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "agent/base/board_rows.h"
#include "agent/base/input_path.h"
#include "agent/base/stop_signal.h"
#include "agent/cli/options/link_options.h"
#include "agent/node/link/stored.h"
#include "agent/node/session/session.h"
#include "agent/store/id_prefix.h"
#include "board.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "proto/base/crc32c.h"

#define RING_BYTES MAX((size_t)BOARD_RING_BYTES, 2 * FRAME_MAX_BYTES)

extern const struct command send_command;

struct sending {
	struct link_settings settings;
	struct link *link;
	struct frame_ring ring;
	void *storage;
	int signals;
	uint64_t frames;
	bool stopped; /* By the link or a signal, but never by an unreadable file. */
};

/* Returns false if the link has given up, or a signal has come. */
static bool await_room(struct sending *sending, size_t bytes)
{
	struct pollfd fds[] = { { link_wakeup(sending->link), POLLIN, 0 },
				{ sending->signals, POLLIN, 0 } };
	bool room;

	do {
		if (frame_ring_room(&sending->ring) < bytes)
			link_want_room(sending->link);
		room = frame_ring_room(&sending->ring) >= bytes;
		if (link_failed(sending->link))
			return false;
		wait_for(fds, ARRAY_SIZE(fds), room ? 0 : CLOCK_NEVER);
		if (fds[0].revents)
			wakeup_clear(fds[0].fd);
	} while (!room && !fds[1].revents);
	return !fds[1].revents;
}

static enum status push_frames(struct sending *sending, struct stored *stored)
{
	uint64_t missing = 0;
	struct span frame;

	for (sending->frames = 0; (frame = stored_next(stored)).bytes; sending->frames++) {
		/*
		 * A sender lets the frames' numbers jump only while the ring is empty. A one-shot
		 * sink does not care, and would never empty it.
		 */
		bool jumps = stored->missing != missing && !link_one_shot_bytes(sending->link);

		if (!await_room(sending, jumps ? RING_BYTES : frame.bytes))
			return STATUS_FAILED;
		missing = stored->missing;
		frame_ring_push(&sending->ring, frame);
		link_wake(sending->link);
	}
	return stored->failed ? STATUS_FAILED : link_finish(sending->link, sending->signals);
}

static enum status send_stored(struct sending *sending, struct stored *stored, const char *name)
{
	struct delivery delivery = { .id = stored->id,
				     .run = stored->run,
				     .first_seq = stored->first_seq,
				     .description = { stored->description.frames,
						      stored->description.bytes },
				     .ring = &sending->ring };
	enum status status = link_open(&sending->link, &sending->settings);

	frame_ring_init(&sending->ring, sending->storage, RING_BYTES);
	if (!status)
		status = link_start(sending->link, &delivery);
	if (!status && (status = push_frames(sending, stored)))
		say("%s was not sent in full; it is unchanged, and can be sent again", name);
	sending->stopped = status && !stored->failed;
	if (!status) {
		say("sent %s%s to %s: %" PRIu64 " frames, %s", name,
		    stored->group.count > 1 ? " and the rest of its capture" : "",
		    link_name(sending->link), sending->frames,
		    size_text(frame_ring_head(&sending->ring)).text);
		status = stored_report(stored, name);
	}
	link_close(sending->link);
	sending->link = NULL;
	return status;
}

static enum status send_capture(struct sending *sending, struct file_group group)
{
	const char *name = input_path_name(group.files->path);
	struct stored stored;
	enum status status = stored_open(&stored, group);

	/* A running agent removes from its spool what it has delivered. */
	if (!status && stored_has_vanished(&stored))
		say("%s has been removed since its folder was listed, and is passed over", name);
	else if (!status)
		status = send_stored(sending, &stored, name);
	stored_close(&stored);
	return status;
}

static enum status send_captures(struct sending *sending, const struct catalog *catalog)
{
	enum status worst = STATUS_OK;
	bool reads_stream = false;

	sending->storage = memory_reserve(RING_BYTES);
	if (!sending->storage)
		return fail("out of memory");
	/* Reading a pipe may block, and a signal must still end that. */
	for (size_t i = 0; i < catalog->list.count; i++)
		reads_stream |= catalog->list.files[i].scan.input &&
				!catalog->list.files[i].scan.input->seekable;
	sending->signals = reads_stream ? -1 : stop_signals_open();
	for (size_t i = 0; i < catalog->capture_count && !sending->stopped; i++) {
		enum status status = send_capture(sending, catalog->captures[i]);

		if (status && worst != STATUS_FAILED)
			worst = status;
	}
	file_close(&sending->signals);
	memory_release(sending->storage, RING_BYTES);
	return worst;
}

/* The same bytes, cut into the same frames, get the same id: a store then takes them once. */
static void name_by_content(struct session *session, struct input *input)
{
	struct packer id = packer_over(session->identity.id.bytes, CAPTURE_ID_BYTES);
	uint32_t sum = crc32c(0, AUXTAP_VERSION, sizeof(AUXTAP_VERSION));
	struct span part;

	for (; (part = input_peek(input, input->capacity)).bytes; input_skip(input, part.bytes))
		sum = crc32c(sum, part.data, part.bytes);
	put_u32(&id, sum);
	put_u32(&id, (uint32_t)recorder_piece_bytes(session->ring_bytes));
	put_u64(&id, input->position);
	session->has_id = true;
	input_seek(input, 0);
}

static enum status send_perf_data(const struct link_settings *settings, struct capture_file *file)
{
	struct session session = { .ring_bytes = RING_BYTES, .user = settings->user };
	struct replay_settings replay = { .path = file->path };
	enum status status = link_open(&session.link, settings);

	if (!status)
		status = capture_file_resume(file);
	if (!status) {
		replay.input = file->scan.input;
		file->scan.input = NULL;
		text_copy(session.subject, sizeof(session.subject), replay.input->name);
		if (replay.input->seekable)
			name_by_content(&session, replay.input);
		status = session_open_sources(&session, NULL, &replay);
	}
	if (!status)
		status = session_run(&session);
	session_close(&session);
	return status;
}

static enum status check_captures(const struct link_settings *settings,
				  const struct catalog *catalog)
{
	bool takes_several = link_takes_several(settings);

	if (!takes_several && catalog_protect(catalog, settings->destination))
		return STATUS_FAILED;
	if (catalog->capture_count == 1)
		return STATUS_OK;
	if (!takes_several)
		return misuse(
			"these files hold %zu captures, and %s takes one; auxtap info lists them",
			catalog->capture_count, settings->destination);
	for (size_t i = 0; i < catalog->list.count; i++)
		if (catalog->list.files[i].is_perf_data)
			return misuse("%s is a perf.data file; send it by itself",
				      catalog->list.files[i].path);
	return STATUS_OK;
}

static enum status run(int argc, char **argv)
{
	struct sending sending = { .settings.stored = true };
	struct link_settings *settings = &sending.settings;
	const struct option_table tables[] = { { link_options, settings },
					       { live_link_options, settings },
					       { 0 } };
	struct catalog catalog = { 0 };
	struct operands paths;
	enum status status = options_parse(&send_command, tables, argc, argv, &paths);

	if (!status && !settings->destination)
		status = misuse("name a destination with -o");
	if (!status && settings->spool)
		status = misuse("--spool applies only to record; to empty one, send its folder");
	if (!status && settings->user.name)
		status = drop_privileges(&settings->user, 0);
	/* A node that cannot collect has no store. */
	if (!status && BOARD_HAS(BOARD_COMMANDS, collect))
		status = id_prefixes_resolve(&paths.words, &paths.count);
	if (!status)
		status = link_takes_several(settings)
				 ? catalog_build_to_store(&catalog, paths.words, paths.count)
				 : catalog_build(&catalog, paths.words, paths.count);
	if (!status)
		status = check_captures(settings, &catalog);
	if (!status)
		status = catalog.list.files->is_perf_data
				 ? send_perf_data(settings, catalog.list.files)
				 : send_captures(&sending, &catalog);
	catalog_free(&catalog);
	return status;
}

const struct command send_command = {
	.name = "send",
	.summary = "deliver stored captures to a collector, a file or a console",
	.usage = "CAPTURE... [OPTION]... -o DEST",
	.examples = "auxtap send auxtap.axt -o tls://collector:7433 --ca ca.pem --cert node1.pem\n"
		    "auxtap send store/node1/5f0c -o whole.axt",
	.unlisted = live_link_options,
	.run = run,
};
