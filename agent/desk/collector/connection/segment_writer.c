// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/segment_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/fs/file.h"

#define NOTABLE_SKEW_NS (60 * NS_PER_S)
/* Past this a stream waits for its sync, so that its pages do not hold up the syncs of others. */
#define MAX_UNSYNCED_BYTES (8 * MIB)
/*
 * A sync costs as much CPU as tens of KiB do. So a stream with HEAVY_BYTES to sync gathers more,
 * until it has GATHER_BYTES, its oldest frame has waited GATHER_NS, or it pauses: its ring may be
 * full. A light stream is synced at once.
 */
#define HEAVY_BYTES  (128 * KIB)
#define GATHER_BYTES (2 * MIB)
#define GATHER_NS    (10 * NS_PER_MS)
#define PAUSE_NS     NS_PER_MS
/* The page cache frees only whole folios, and none straddles a multiple of this. */
#define CACHE_STEP_BYTES (2 * MIB)

/* A failing store is reported once, however many agents keep trying it. */
static void refuse_for_store(struct connection *connection, const char *doing, int error)
{
	struct store *store = &connection->services->store;
	char text[WIRE_TEXT_SIZE];

	snprintf(text, sizeof(text), "cannot %s the store: %s", doing, error_text(error));
	store->unwritable = true;
	if (!atomic_exchange(&store->failing, true) && connection_may_log(connection))
		say("%s: %s; agents keep their frames, and try again", connection->agent, text);
	receiver_refuse(&connection->receiver, REFUSE_STORE, text);
}

static uint64_t room_below(uint64_t limit, uint64_t used)
{
	return limit > used ? limit - used : 0;
}

static uint64_t quota_room(const struct connection *connection, size_t pending)
{
	uint64_t quota = connection->services->limits.quota_bytes;

	if (!quota || connection->receiver.has_end)
		return UINT64_MAX;
	return room_below(quota, held_bytes(&connection->account->amounts) + pending);
}

static uint64_t segment_room(const struct connection *connection, size_t pending, uint64_t now_ns)
{
	const struct segment_limits *limits = &connection->services->limits;
	const struct receiver *receiver = &connection->receiver;
	/* Each file repeats the description, which should take at most half of it. */
	uint64_t room = room_below(MAX(limits->bytes, 2 * receiver->described_bytes),
				   connection->open_bytes + pending);

	if (receiver->has_end)
		return UINT64_MAX;
	if (receiver->received.seq == connection->segment.first_seq)
		return MAX(room, 1);
	return connection->filling_ns && now_ns - connection->filling_ns >= limits->age_ns ? 0
											   : room;
}

size_t segment_writer_room(const struct connection *connection, size_t pending, uint64_t now_ns)
{
	const struct receiver *receiver = &connection->receiver;
	uint64_t room;

	if (receiver->state != RECEIVER_FRAMES)
		return TLS_RECORD_BYTES;
	if (connection->rotating ||
	    receiver->written.bytes - receiver->synced.bytes > MAX_UNSYNCED_BYTES)
		return 0;
	room = MIN(segment_room(connection, pending, now_ns), quota_room(connection, pending));
	return (size_t)MIN(MAX(room, receiver_frame_left(receiver)), TLS_RECORD_BYTES);
}

static void set_open_bytes(struct connection *connection, uint64_t bytes)
{
	account_add(connection->account, AMOUNT_OPEN_BYTES,
		    (int64_t)(bytes - connection->open_bytes));
	connection->open_bytes = bytes;
}

void segment_writer_append(struct connection *connection, struct span bytes, uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	int error = file_write(connection->segment.fd, bytes.data, bytes.bytes);

	if (error) {
		refuse_for_store(connection, "write to", error);
		return;
	}
	set_open_bytes(connection, connection->open_bytes + bytes.bytes);
	if (receiver->written.seq == receiver->syncing.seq)
		connection->unsynced_ns = now_ns;
	if (receiver->written.seq == connection->segment.first_seq)
		connection->filling_ns =
			receiver->received.seq > receiver->written.seq ? now_ns : 0;
	receiver_written(receiver);
}

static void start_job(struct connection *connection, void (*run)(void *connection),
		      void (*after)(struct connection *connection))
{
	connection->job.run = run;
	connection->job.written_fd = connection->segment.fd;
	connection->after_job = after;
	disk_pool_submit(&connection->services->disks, &connection->job);
}

static void start_sync_job(struct connection *connection, void (*run)(void *connection),
			   void (*after)(struct connection *connection))
{
	receiver_sync_begins(&connection->receiver);
	connection->syncing_ns = connection->unsynced_ns;
	start_job(connection, run, after);
}

static void refuse_past_quota(struct connection *connection)
{
	struct services *services = connection->services;
	char text[WIRE_TEXT_SIZE];

	snprintf(
		text, sizeof(text),
		"this agent has used its --quota of %s; raise that, or remove some of its captures",
		size_text(services->limits.quota_bytes).text);
	receiver_refuse(&connection->receiver, REFUSE_QUOTA, text);
	/* Someone may have removed captures since the last scan. */
	services->inventory.scan_wanted = true;
}

static void run_open(void *owner)
{
	struct connection *connection = owner;

	connection->job_error = store_begin_segment(
		&connection->segment, connection->receiver.hello.seq, &connection->hole);
}

static void after_open(struct connection *connection)
{
	uint64_t theirs = connection->receiver.receipt.agent_ns;
	uint64_t ours = connection->receiver.receipt.collector_ns;
	uint64_t skew_ns = MAX(theirs, ours) - MIN(theirs, ours);

	if (connection->job_error)
		refuse_for_store(connection, "open", connection->job_error);
	/* The welcome comes before a refusal for the quota: the agent may have nothing to add. */
	receiver_welcome(&connection->receiver, &connection->hole);
	if (!quota_room(connection, 0))
		refuse_past_quota(connection);
	if (connection->receiver.refusal.code || connection->services->store.failing ||
	    !connection_may_log(connection))
		return;
	say("%s: receiving from %s, at frame %" PRIu64, connection->folder, connection->peer.text,
	    connection->hole.first_seq);
	if (skew_ns > NOTABLE_SKEW_NS)
		hint("the agent's clock is %s %s ours", duration_text(skew_ns).text,
		     theirs < ours ? "behind" : "ahead of");
}

/*
 * Left in the cache, a heavy stream would push all else out of memory, and each write would take
 * pages that are cold. This way it keeps reusing the same few.
 */
static void drop_synced_pages(const struct connection *connection)
{
	uint64_t from = connection->receiver.synced.bytes / CACHE_STEP_BYTES * CACHE_STEP_BYTES;
	uint64_t to = connection->receiver.syncing.bytes / CACHE_STEP_BYTES * CACHE_STEP_BYTES;

	if (to > from)
		file_drop_cache(connection->segment.fd, from, to - from);
}

static void run_sync(void *owner)
{
	struct connection *connection = owner;
	uint64_t start_ns = clock_steady_ns();

	connection->job_error = segment_sync(&connection->segment);
	delays_add(&connection->services->counters.syncs, clock_steady_ns() - start_ns);
	if (!connection->job_error)
		drop_synced_pages(connection);
}

/* Only what is on disk counts, so that a frame that is sent again does not count twice. */
static void count_synced(struct connection *connection, const struct mark *before)
{
	const struct mark *now = &connection->receiver.synced;
	struct account *account = connection->account;

	connection->stored_bytes += now->bytes - before->bytes;
	account_add(account, AMOUNT_STORED_BYTES, (int64_t)(now->bytes - before->bytes));
	account_add(account, AMOUNT_FRAMES, (int64_t)(now->seq - before->seq));
	account_add(account, AMOUNT_GAPS, (int64_t)(now->gaps - before->gaps));
	account_add(account, AMOUNT_LOST_BYTES, (int64_t)(now->lost_bytes - before->lost_bytes));
	account_add(account, AMOUNT_WINDOWS, (int64_t)(now->triggers - before->triggers));
	if (now->triggers > before->triggers)
		account->window_wall_ns = clock_wall_ns();
	account->unfinished = !receiver_has_all(&connection->receiver);
	if (connection->machine)
		connection->machine->unfinished = !receiver_has_all(&connection->receiver);
	delays_add(&connection->services->counters.acknowledgements,
		   clock_steady_ns() - connection->syncing_ns);
}

static void after_sync(struct connection *connection)
{
	struct store *store = &connection->services->store;
	struct receiver *receiver = &connection->receiver;
	struct mark before = receiver->synced;

	receiver_sync_ended(receiver, !connection->job_error);
	/* The store itself works, and the agent's next connection gets a new file. */
	if (connection->job_error == -ENOENT)
		receiver_refuse(receiver, REFUSE_STORE,
				"the open file was removed or moved from the store");
	else if (connection->job_error)
		refuse_for_store(connection, "sync", connection->job_error);
	if (receiver->synced.seq == before.seq)
		return;
	count_synced(connection, &before);
	if (receiver->refusal.code == REFUSE_STORE)
		return;
	store->unwritable = false;
	if (atomic_exchange(&store->failing, false) && connection_may_log(connection))
		say("%s: the store takes frames again", connection->agent);
}

static void run_seal(void *owner)
{
	struct connection *connection = owner;
	struct mark end = connection->receiver.syncing;
	int error = connection->job_error = segment_cut(&connection->segment, end);

	if (error) {
		end = connection->receiver.synced;
		error = segment_cut(&connection->segment, end);
	}
	/* Were it counted as both open and sealed, --keep-size would delete too much. */
	set_open_bytes(connection, 0);
	/* Whatever has its name now is another file, which may lack some of these frames. */
	if (error == -ENOENT) {
		file_close(&connection->segment.fd);
		return;
	}
	/* The files that followed the hole are acknowledged too, unless they have gone since. */
	if (end.seq == connection->hole.end_seq)
		connection->hole.held_end_seq = store_first_lacking(connection->folder, end.seq);
	connection->seal_error = inventory_seal(&connection->services->inventory,
						connection->account, &connection->segment, end.seq);
}

static void after_seal(struct connection *connection)
{
	connection->receiver.hole.held_end_seq = connection->hole.held_end_seq;
	after_sync(connection);
	if (connection->seal_error)
		refuse_for_store(connection, "seal a file in", connection->seal_error);
}

/* Creates the next segment before the seal, so that a live capture always has an open file. */
static void run_rotate(void *owner)
{
	struct connection *connection = owner;
	struct segment next = { connection->segment.folder, connection->receiver.syncing.seq, -1 };
	int error =
		segment_continue(&next, &connection->segment, connection->receiver.described_bytes);

	run_seal(connection);
	if (error || connection->job_error || connection->seal_error) {
		if (next.fd >= 0)
			segment_seal(&next, next.first_seq);
		connection->seal_error = connection->seal_error ? connection->seal_error : error;
		return;
	}
	connection->segment = next;
	set_open_bytes(connection, connection->receiver.described_bytes);
}

static void after_rotate(struct connection *connection)
{
	after_seal(connection);
	receiver_next_segment(&connection->receiver);
	connection->filling_ns = 0;
	connection->rotating = false;
}

static uint64_t sync_due_ns(const struct connection *connection)
{
	const struct receiver *receiver = &connection->receiver;
	uint64_t bytes = receiver->written.bytes - receiver->synced.bytes;

	if (bytes < HEAVY_BYTES || bytes >= GATHER_BYTES || receiver->has_end)
		return 0;
	return MIN(connection->unsynced_ns + GATHER_NS, receiver->heard_ns + PAUSE_NS);
}

void segment_writer_next_job(struct connection *connection, unsigned int flags, uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	bool between_frames = receiver->state == RECEIVER_FRAMES && !receiver_frame_left(receiver);

	if (between_frames && !quota_room(connection, 0))
		refuse_past_quota(connection);
	if (receiver->state == RECEIVER_GREETED && (flags & MAIL_LOCK_GRANTED)) {
		start_job(connection, run_open, after_open);
	} else if (receiver->state == RECEIVER_REFUSING) {
		if (connection->segment.fd >= 0)
			start_sync_job(connection, run_seal, after_seal);
	} else if (between_frames && !segment_room(connection, 0, now_ns)) {
		connection->rotating = true;
		start_sync_job(connection, run_rotate, after_rotate);
	} else if (receiver_wants_sync(receiver)) {
		if (now_ns >= sync_due_ns(connection))
			start_sync_job(connection, run_sync, after_sync);
		else
			connection->wake_ns = sync_due_ns(connection);
	}
}

void segment_writer_lock(struct connection *connection)
{
	struct services *services = connection->services;

	connection->folder =
		store_folder(&services->store, connection->agent, &connection->receiver.hello.id);
	connection->segment.folder = connection->folder;
	receiver_note_time(&connection->receiver, connection->accepted_wall_ns);
	if (!connection->folder)
		refuse_for_store(connection, "open", -ENOMEM);
	else if (capture_lock_request(&services->capture_locks, &connection->capture_lock,
				      connection->agent, connection->folder, &connection->mail))
		pending_remove(&connection->pending_count);
	else
		receiver_refuse(
			&connection->receiver, REFUSE_TOO_MANY,
			"this agent is sending as many captures as the collector's --max-captures allows");
}
