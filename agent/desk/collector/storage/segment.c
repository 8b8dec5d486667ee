// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/segment.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/base/message.h"
#include "platform/base/clock.h"
#include "platform/fs/folder.h"
#include "platform/process/wait.h"

#define LOCK_TRIES 100
#define SCAN_BYTES 16384

static int open_path(const struct segment *segment, char path[PATH_MAX])
{
	return path_format(path, "%s/" SEGMENT_SEQ SEGMENT_OPEN_ENDING, segment->folder,
			   segment->first_seq);
}

/* Returns the result of opener. */
static int open_with(const struct segment *segment, int (*opener)(const char *path))
{
	char path[PATH_MAX];
	int error = open_path(segment, path);

	return error ? error : opener(path);
}

int segment_create(struct segment *segment)
{
	segment->fd = open_with(segment, file_create);
	if (segment->fd < 0)
		return segment->fd;
	/* A reader that looks for the lock holds it for an instant. */
	for (int tries = 0; tries < LOCK_TRIES && !file_lock(segment->fd); tries++)
		wait_for(NULL, 0, clock_steady_ns() + NS_PER_MS);
	return folder_sync(segment->folder);
}

int segment_continue(struct segment *next, const struct segment *last, uint64_t described_bytes)
{
	uint8_t buffer[SCAN_BYTES];
	int error = segment_create(next);

	for (uint64_t at = 0; !error && at < described_bytes; at += sizeof(buffer)) {
		size_t bytes = (size_t)MIN(sizeof(buffer), described_bytes - at);
		ssize_t got = file_read_at(last->fd, buffer, bytes, at);

		error = got == (ssize_t)bytes ? file_write(next->fd, buffer, bytes)
			: got < 0	      ? (int)got
					      : -EIO;
	}
	return error;
}

int segment_sync(const struct segment *segment)
{
	struct file_status opened, named;
	char path[PATH_MAX];
	int error = file_sync(segment->fd);

	/* Check the name after the sync, during which someone may have removed the file. */
	if (!error)
		error = file_status(segment->fd, &opened);
	if (!error)
		error = open_path(segment, path);
	if (!error)
		error = path_status(path, &named);
	if (!error && (opened.device != named.device || opened.inode != named.inode))
		return -ENOENT;
	return error == -ENOTDIR ? -ENOENT : error;
}

int segment_cut(const struct segment *segment, struct mark end)
{
	int error = file_truncate(segment->fd, end.bytes);

	return error ? error : segment_sync(segment);
}

int segment_sealed_path(const struct segment *segment, uint64_t end_seq, char path[PATH_MAX])
{
	return path_format(path, "%s/" SEGMENT_SEQ "-" SEGMENT_SEQ ".axt", segment->folder,
			   segment->first_seq, end_seq - 1);
}

int segment_rename(struct segment *segment, uint64_t end_seq)
{
	char from[PATH_MAX], to[PATH_MAX];
	int error = open_path(segment, from);

	if (!error)
		error = segment_sealed_path(segment, end_seq, to);
	if (!error)
		error = path_rename(from, to, true);
	file_close(&segment->fd);
	return error;
}

int segment_seal(struct segment *segment, uint64_t end_seq)
{
	int error;

	if (end_seq != segment->first_seq) {
		error = segment_rename(segment, end_seq);
		return error ? error : folder_sync(segment->folder);
	}
	error = open_with(segment, path_remove);
	file_close(&segment->fd);
	folder_remove(segment->folder);
	return error;
}

/* Puts the file through the checks that it passed on arrival. */
static int find_good_end(const struct segment *segment, struct mark *end)
{
	int fd = open_with(segment, file_open);
	struct packer nowhere = packer_over(NULL, 0);
	struct frame_header first = { 0 };
	struct receiver receiver;
	uint8_t buffer[SCAN_BYTES];
	ssize_t got;

	if (fd < 0)
		return fd;
	got = file_read(fd, buffer, sizeof(buffer));
	if (got >= FRAME_HEADER_BYTES)
		frame_header_decode(&first, buffer);
	receiver_init(&receiver, 0);
	receiver.hello.run = first.run;
	receiver_welcome(&receiver, &(struct hole){ segment->first_seq, UINT64_MAX, UINT64_MAX });
	while (got > 0 && receiver.state != RECEIVER_REFUSING) {
		struct cursor input = cursor_over((struct span){ buffer, (size_t)got });

		receiver_input(&receiver, &input, &nowhere, 0);
		got = file_read(fd, buffer, sizeof(buffer));
	}
	file_close(&fd);
	*end = receiver.received;
	/* What a newer collector wrote is not damage. */
	if (receiver.refusal.code == REFUSE_VERSION)
		return -EPROTONOSUPPORT;
	return got < 0 ? (int)got : 0;
}

int segment_recover(const char *folder, uint64_t first_seq)
{
	struct segment segment = { .folder = folder, .first_seq = first_seq };
	struct file_status status = { 0 };
	struct mark end = { 0 };
	int error;

	segment.fd = open_with(&segment, file_open_for_writing);
	error = segment.fd < 0 ? segment.fd : file_status(segment.fd, &status);
	if (!error)
		error = find_good_end(&segment, &end);
	if (!error)
		error = segment_cut(&segment, end);
	if (!error)
		error = segment_seal(&segment, end.seq);
	file_close(&segment.fd);
	if (error)
		say("cannot recover %s/" SEGMENT_SEQ SEGMENT_OPEN_ENDING ": %s", folder, first_seq,
		    error_text(error));
	else
		say("recovered %s/" SEGMENT_SEQ SEGMENT_OPEN_ENDING ": kept %" PRIu64
		    " frames, trimmed %s",
		    folder, first_seq, end.seq - first_seq,
		    size_text(status.bytes - end.bytes).text);
	return error;
}
