// SPDX-License-Identifier: MIT
#include "agent/node/link/spool.h"

#include <errno.h>
#include <inttypes.h>

#include "platform/process/wait.h"
#include "proto/base/crc32c.h"
#include "proto/format/ring_image.h"

#define SUFFIX		 ".axt"
#define LOCK_PATIENCE_NS (30 * NS_PER_S)
#define LOCK_RETRY_NS	 (10 * NS_PER_MS)

static void step_up(char path[PATH_MAX])
{
	char parent[PATH_MAX];

	path_parent(parent, path);
	memcpy(path, parent, sizeof(parent));
}

static unsigned int count_absent_folders(const char *path)
{
	struct file_status status;
	unsigned int count = 0;
	char at[PATH_MAX];

	for (path_format(at, "%s", path);
	     path_status(at, &status) == -ENOENT && strcmp(at, ".") != 0; step_up(at))
		count++;
	return count;
}

void spool_remove_new_folders(const struct spool_folder *spool)
{
	char at[PATH_MAX];

	path_format(at, "%s", spool->path);
	for (unsigned int i = 0; i < spool->made_folders; i++, step_up(at))
		folder_remove(at);
}

enum status spool_open(struct spool_folder *spool, const char *path, uint64_t limit_bytes)
{
	int error;

	spool->made_folders = count_absent_folders(path);
	error = folder_make(path);
	spool->path = path;
	spool->limit_bytes = limit_bytes;
	spool->file.fd = spool->listing.fd = -1;
	if (!error)
		error = folder_open(&spool->listing, path);
	return error ? fail("--spool: cannot use %s: %s", path, error_text(error)) : STATUS_OK;
}

void spool_close(struct spool_folder *spool)
{
	file_close(&spool->file.fd);
	folder_close(&spool->listing);
}

/* Moves on to the next capture file, and returns whether there is one. */
static bool next_file(const struct spool_folder *spool, struct folder *listing, char path[PATH_MAX],
		      struct file_status *status)
{
	const char *name;

	while ((name = folder_next(listing)))
		if (ends_with(name, SUFFIX) && !path_format(path, "%s/%s", spool->path, name) &&
		    !path_status(path, status) && status->type == FILE_REGULAR)
			return true;
	return false;
}

static uint64_t room_bytes(const struct spool_folder *spool)
{
	uint64_t room = spool->limit_bytes;
	struct file_status status;
	struct folder listing;
	char path[PATH_MAX];

	folder_open(&listing, spool->path);
	while (next_file(spool, &listing, path, &status))
		room -= MIN(room, status.bytes);
	folder_close(&listing);
	return room;
}

/*
 * The lock keeps two agents from counting on the same free room. The wait for it is limited, since
 * an agent that is frozen while it holds the lock must not cost us the capture.
 */
static int lock_folder(const struct spool_folder *spool)
{
	uint64_t deadline_ns = clock_steady_ns() + LOCK_PATIENCE_NS;
	int lock;

	while ((lock = folder_lock(spool->path)) == -EAGAIN && clock_steady_ns() < deadline_ns)
		wait_for(NULL, 0, clock_steady_ns() + LOCK_RETRY_NS);
	return lock;
}

/* Moves *saved past each frame that is written whole. Returns -EFBIG once the room is used up. */
static int write_frames(int fd, const struct delivery *delivery, uint64_t room, uint64_t *saved)
{
	const struct frame_ring *ring = delivery->ring;
	uint64_t bytes = delivery->description.bytes;
	struct frame_header header;
	int error =
		bytes > room ? -EFBIG : file_write(fd, delivery->description.data, (size_t)bytes);

	while (!error && !frame_ring_header(ring, *saved, &header)) {
		uint64_t at = *saved, end = at + frame_bytes(&header);

		if (bytes + frame_bytes(&header) > room)
			return -EFBIG;
		while (!error && at < end) {
			struct span span = frame_ring_peek(ring, at, end);

			error = file_write(fd, span.data, span.bytes);
			at += span.bytes;
		}
		if (error) {
			file_truncate(fd, bytes);
			break;
		}
		bytes += frame_bytes(&header);
		*saved = end;
	}
	return error;
}

static int write_file(const struct spool_folder *spool, const struct delivery *delivery,
		      const char *path, uint64_t *saved)
{
	uint64_t tail = *saved;
	int fd = file_create(path), error, sync_error;

	if (fd < 0)
		return fd;
	/* This cannot lose a race, because other agents pass over a file that is empty. */
	file_lock(fd);
	error = write_frames(fd, delivery, room_bytes(spool), saved);
	if (*saved == tail)
		path_remove(path);
	sync_error = file_sync(fd);
	sync_error = sync_error ? sync_error : folder_sync(spool->path);
	if (sync_error)
		say("cannot sync %s, so it may not outlast a power cut: %s", path,
		    error_text(sync_error));
	file_close(&fd);
	return error;
}

bool spool_has_room(const struct spool_folder *spool, const struct delivery *delivery)
{
	return room_bytes(spool) >= delivery->description.bytes + frame_ring_head(delivery->ring) -
					    frame_ring_tail(delivery->ring);
}

/* A window that is sent again after a reset may be there already, whole or cut short. */
static int choose_path(const struct spool_folder *spool, const char *id, uint64_t first_seq,
		       char path[PATH_MAX])
{
	char plain[PATH_MAX];
	int error = path_format(plain, "%s/%s-%" PRIu64 SUFFIX, spool->path, id, first_seq);

	for (size_t number = 1; !error; number++) {
		error = path_numbered(path, plain, number);
		if (!error && !path_exists(path))
			break;
	}
	return error;
}

bool spool_save(struct spool_folder *spool, const struct delivery *delivery, bool last_chance)
{
	const struct frame_ring *ring = delivery->ring;
	uint64_t tail = frame_ring_tail(ring), head = frame_ring_head(ring), saved = tail;
	char id[CAPTURE_ID_TEXT_SIZE], path[PATH_MAX];
	struct frame_header first;
	int lock, error;

	if (frame_ring_header(ring, tail, &first))
		return true;
	capture_id_text(&delivery->id, id);
	lock = lock_folder(spool);
	error = choose_path(spool, id, first.seq, path);
	if (!error)
		error = write_file(spool, delivery, path, &saved);
	file_close(&lock);
	if (saved > tail)
		say("saved %" PRIu64
		    " undelivered bytes in %s, for any record with this --spool to deliver",
		    saved - tail, path);
	if (error)
		say("the last %" PRIu64 " bytes are not saved in %s%s: %s", head - saved,
		    spool->path, last_chance ? ", and are lost" : "",
		    error == -EFBIG ? "it is full (--spool-size)" : error_text(error));
	return !error;
}

struct limited_file {
	int fd;
	uint64_t room;
};

static int write_within_room(void *context, struct span bytes)
{
	struct limited_file *output = context;

	if (bytes.bytes > output->room)
		return -EFBIG;
	output->room -= bytes.bytes;
	return file_write(output->fd, bytes.data, bytes.bytes);
}

/*
 * The file gets its final name only once it is whole. That name comes from the image's checksum, so
 * an agent that is killed here and tries again leaves no second copy.
 */
static int save_image_part(struct spool_folder *spool, struct span image, enum ring_image_part part,
			   const struct user *user, char path[PATH_MAX])
{
	struct limited_file output = { .room = room_bytes(spool) };
	uint64_t room = output.room;
	char whole[PATH_MAX], partial[PATH_MAX];
	int error;

	path_format(whole, "%s/ring-%08" PRIx32 "%s" SUFFIX, spool->path,
		    crc32c(0, image.data, image.bytes), part == RING_IMAGE_WINDOW ? "-window" : "");
	error = path_format(partial, "%s.partial", whole);
	path_remove(partial);
	output.fd = error ? error : file_create(partial);
	error = MIN(output.fd, 0);
	if (!error)
		error = ring_image_unroll(image, part,
					  (struct byte_sink){ write_within_room, &output });
	if (!error && user->name)
		error = file_give(output.fd, user->uid, user->gid);
	if (!error && output.room < room) {
		error = file_sync(output.fd);
		error = error ? error : path_rename(partial, whole, true);
		text_copy(path, PATH_MAX, whole);
	}
	path_remove(partial);
	file_close(&output.fd);
	return error;
}

bool spool_save_ring_file(struct spool_folder *spool, struct span image, const struct user *user,
			  char path[PATH_MAX])
{
	int lock = lock_folder(spool), error = 0;

	if (ring_image_has_window(image))
		error = save_image_part(spool, image, RING_IMAGE_WINDOW, user, path);
	error = error ? error : save_image_part(spool, image, RING_IMAGE_HISTORY, user, path);
	folder_sync(spool->path);
	file_close(&lock);
	if (error)
		say("cannot save the ring file in %s: %s", spool->path,
		    error == -EFBIG	? "it is full (--spool-size)"
		    : error == -EBADMSG ? "it is cut short, or its header is damaged"
					: error_text(error));
	return !error;
}

void spool_rescan(struct spool_folder *spool)
{
	folder_close(&spool->listing);
	folder_open(&spool->listing, spool->path);
	spool->undelivered = false;
}

static struct span fetch(void *context, uint64_t position, uint64_t end)
{
	struct spool_file *file = context;
	size_t bytes = (size_t)MIN(end - position, sizeof(file->buffer));
	ssize_t got = bytes ? file_read_at(file->fd, file->buffer, bytes, position) : 0;

	if (got == (ssize_t)bytes)
		return (struct span){ file->buffer, bytes };
	file->error = got < 0 ? (int)got : -EIO;
	return (struct span){ file->buffer, 0 };
}

static bool read_id(struct spool_file *file, const struct frame_header *header)
{
	uint64_t at = FRAME_HEADER_BYTES + (uint64_t)header->meta_bytes;
	struct span id = fetch(file, at, at + CAPTURE_ID_BYTES);

	memcpy(file->delivery.id.bytes, id.data, id.bytes);
	file->delivery.run = header->run;
	return id.bytes && header->type == FRAME_DESCRIPTION && !header->seq;
}

/*
 * Sets up the delivery of a file, and returns whether it holds a description and then frames with
 * none missing. Only the headers are read, since the collector checks the bodies.
 */
static bool scan(struct spool_file *file, uint64_t file_bytes)
{
	struct delivery *delivery = &file->delivery;
	uint64_t at = 0, frames = 0;
	struct frame_header header;

	*delivery = (struct delivery){ .ring = &file->positions, .fetch = fetch, .file = file };
	file->error = 0;
	for (; at + FRAME_HEADER_BYTES <= file_bytes; at += frame_bytes(&header)) {
		if (delivery_header(delivery, at, &header) || (!at && !read_id(file, &header)))
			return false;
		if (at + frame_bytes(&header) > file_bytes)
			break;
		if (!frames && !frame_is_numbered(&header))
			continue;
		if (!frames) {
			delivery->description.bytes = (size_t)at;
			delivery->first_seq = header.seq;
		}
		if (header.seq != delivery->first_seq + frames++)
			return false;
	}
	if (frames && at < file_bytes)
		say("%s was cut short; its last %" PRIu64 " bytes are no whole frame", file->path,
		    file_bytes - at);
	file->positions.tail = delivery->description.bytes;
	file->positions.head = at;
	return frames;
}

bool spool_claim_file(struct spool_folder *spool)
{
	struct spool_file *file = &spool->file;
	struct file_status status;

	while (file->fd < 0 && next_file(spool, &spool->listing, file->path, &status)) {
		int fd = status.bytes ? file_open_regular(file->path) : -ENOENT;

		if (fd < 0 && fd != -ENOENT)
			say("cannot open %s: %s", file->path, error_text(fd));
		/* Whoever had the lock before may have added to the file, or removed it. */
		if (fd < 0 || !file_lock(fd) || path_status(file->path, &status)) {
			file_close(&fd);
			continue;
		}
		file->fd = fd;
		if (scan(file, status.bytes))
			break;
		say("%s is damaged, and stays; auxtap send delivers its intact frames", file->path);
		file_close(&file->fd);
	}
	return file->fd >= 0;
}

void spool_release_file(struct spool_folder *spool)
{
	struct spool_file *file = &spool->file;
	bool stays;
	int error;

	if (file->fd < 0)
		return;
	stays = frame_ring_tail(&file->positions) != frame_ring_head(&file->positions);
	spool->undelivered |= stays;
	if (stays)
		say("%s is not delivered, and stays", file->path);
	else if ((error = path_remove(file->path)) && error != -ENOENT)
		say("delivered %s, but cannot remove it: %s", file->path, error_text(error));
	else
		say("delivered %s, and removed it", file->path);
	file_close(&file->fd);
}
