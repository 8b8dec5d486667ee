// SPDX-License-Identifier: MIT
#include "agent/desk/collector/deposit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/fs/file.h"

#define NOTABLE_SKEW_NS (60 * NS_PER_S)
/* Past this a stream waits for its sync, so that its pages do not hold up the syncs of others. */
#define MAX_UNSYNCED_BYTES (8 * MIB)

/* A failing store is reported once, however many agents keep trying it. */
static void refuse_for_store(struct session *session, const char *doing, int error)
{
	struct store *store = &session->services->store;
	char text[WIRE_TEXT_SIZE];

	snprintf(text, sizeof(text), "cannot %s the store: %s", doing, error_text(error));
	store->unwritable = true;
	if (!atomic_exchange(&store->failing, true) && session_may_say(session))
		say("%s: %s; agents keep their frames, and try again", session->agent, text);
	receiver_refuse(&session->receiver, REFUSE_STORE, text);
}

static uint64_t room_below(uint64_t limit, uint64_t used)
{
	return limit > used ? limit - used : 0;
}

static uint64_t quota_room(const struct session *session, size_t pending)
{
	uint64_t quota = session->services->limits.quota_bytes;

	if (!quota || session->receiver.has_end)
		return UINT64_MAX;
	return room_below(quota, held_bytes(&session->account->amounts) + pending);
}

static uint64_t segment_room(const struct session *session, size_t pending, uint64_t now_ns)
{
	const struct segment_limits *limits = &session->services->limits;
	const struct receiver *receiver = &session->receiver;
	/* Each file repeats the description, which is never to be the most of it. */
	uint64_t room = room_below(MAX(limits->bytes, 2 * receiver->described_bytes),
				   session->open_bytes + pending);

	if (receiver->has_end)
		return UINT64_MAX;
	if (receiver->received.seq == session->segment.first_seq)
		return MAX(room, 1);
	return session->filling_ns && now_ns - session->filling_ns >= limits->age_ns ? 0 : room;
}

size_t deposit_appetite(const struct session *session, size_t pending, uint64_t now_ns)
{
	const struct receiver *receiver = &session->receiver;
	uint64_t room;

	if (receiver->state != RECEIVER_FRAMES)
		return TLS_RECORD_BYTES;
	if (session->rolling ||
	    receiver->written.bytes - receiver->synced.bytes > MAX_UNSYNCED_BYTES)
		return 0;
	room = MIN(segment_room(session, pending, now_ns), quota_room(session, pending));
	return (size_t)MIN(MAX(room, receiver_frame_left(receiver)), TLS_RECORD_BYTES);
}

static void set_open_bytes(struct session *session, uint64_t bytes)
{
	account_add(session->account, AMOUNT_OPEN_BYTES, (int64_t)(bytes - session->open_bytes));
	session->open_bytes = bytes;
}

void deposit_append(struct session *session, struct span bytes, uint64_t now_ns)
{
	struct receiver *receiver = &session->receiver;
	int error = file_write(session->segment.fd, bytes.data, bytes.bytes);

	if (error) {
		refuse_for_store(session, "write to", error);
		return;
	}
	set_open_bytes(session, session->open_bytes + bytes.bytes);
	if (receiver->written.seq == receiver->syncing.seq)
		session->unsynced_ns = now_ns;
	if (receiver->written.seq == session->segment.first_seq)
		session->filling_ns = receiver->received.seq > receiver->written.seq ? now_ns : 0;
	receiver_written(receiver);
}

static void start_job(struct session *session, void (*run)(void *session),
		      void (*after)(struct session *session))
{
	session->job.run = run;
	session->job.written_fd = session->segment.fd;
	session->after_job = after;
	disk_pool_submit(&session->services->disks, &session->job);
}

static void start_sync_job(struct session *session, void (*run)(void *session),
			   void (*after)(struct session *session))
{
	receiver_sync_begins(&session->receiver);
	session->syncing_ns = session->unsynced_ns;
	start_job(session, run, after);
}

static void refuse_past_quota(struct session *session)
{
	struct services *services = session->services;
	char text[WIRE_TEXT_SIZE];

	snprintf(
		text, sizeof(text),
		"this agent has used its --quota of %s; raise that, or remove some of its captures",
		size_text(services->limits.quota_bytes).text);
	receiver_refuse(&session->receiver, REFUSE_QUOTA, text);
	/* Someone may have removed some since the last. */
	services->inventory.survey_wanted = true;
}

static void run_open(void *owner)
{
	struct session *session = owner;

	session->job_error =
		store_begin_segment(&session->segment, session->receiver.hello.seq, &session->hole);
}

static void after_open(struct session *session)
{
	uint64_t theirs = session->receiver.receipt.agent_ns;
	uint64_t ours = session->receiver.receipt.collector_ns;
	uint64_t skew_ns = MAX(theirs, ours) - MIN(theirs, ours);

	if (session->job_error)
		refuse_for_store(session, "open", session->job_error);
	/* Before a refusal for the quota, since the store may hold all that the agent has. */
	receiver_welcome(&session->receiver, &session->hole);
	if (!quota_room(session, 0))
		refuse_past_quota(session);
	if (session->receiver.refusal.code || session->services->store.failing ||
	    !session_may_say(session))
		return;
	say("%s: receiving from %s, at frame %" PRIu64, session->folder, session->peer.text,
	    session->hole.first_seq);
	if (skew_ns > NOTABLE_SKEW_NS)
		hint("the agent's clock is %s %s ours", duration_text(skew_ns).text,
		     theirs < ours ? "behind" : "ahead of");
}

static void run_sync(void *owner)
{
	struct session *session = owner;
	uint64_t start_ns = clock_steady_ns();

	session->job_error = segment_sync(&session->segment);
	delays_add(&session->services->counters.syncs, clock_steady_ns() - start_ns);
}

/* Only what is on disk counts, so that a frame that is sent again does not count twice. */
static void count_synced(struct session *session, const struct mark *before)
{
	const struct mark *now = &session->receiver.synced;
	struct account *account = session->account;

	session->stored_bytes += now->bytes - before->bytes;
	account_add(account, AMOUNT_STORED_BYTES, (int64_t)(now->bytes - before->bytes));
	account_add(account, AMOUNT_FRAMES, (int64_t)(now->seq - before->seq));
	account_add(account, AMOUNT_GAPS, (int64_t)(now->gaps - before->gaps));
	account_add(account, AMOUNT_LOST_BYTES, (int64_t)(now->lost_bytes - before->lost_bytes));
	account_add(account, AMOUNT_WINDOWS, (int64_t)(now->triggers - before->triggers));
	if (now->triggers > before->triggers)
		account->window_wall_ns = clock_wall_ns();
	account->unfinished = !receiver_has_all(&session->receiver);
	delays_add(&session->services->counters.acknowledgements,
		   clock_steady_ns() - session->syncing_ns);
}

static void after_sync(struct session *session)
{
	struct store *store = &session->services->store;
	struct receiver *receiver = &session->receiver;
	struct mark before = receiver->synced;

	receiver_sync_ended(receiver, !session->job_error);
	/* The store itself is well, and the agent's next connection gets a new file. */
	if (session->job_error == -ENOENT)
		receiver_refuse(receiver, REFUSE_STORE,
				"the open file was removed or moved from the store");
	else if (session->job_error)
		refuse_for_store(session, "sync", session->job_error);
	if (receiver->synced.seq == before.seq)
		return;
	count_synced(session, &before);
	if (receiver->refusal.code == REFUSE_STORE)
		return;
	store->unwritable = false;
	if (atomic_exchange(&store->failing, false) && session_may_say(session))
		say("%s: the store takes frames again", session->agent);
}

static void run_seal(void *owner)
{
	struct session *session = owner;
	struct mark end = session->receiver.syncing;
	int error = session->job_error = segment_cut(&session->segment, end);

	if (error) {
		end = session->receiver.synced;
		error = segment_cut(&session->segment, end);
	}
	/* It must never count as open and as sealed at once, or --keep-size would delete too much.
	 */
	set_open_bytes(session, 0);
	/* Whatever has its name now is another file, which may lack some of these frames. */
	if (error == -ENOENT) {
		file_close(&session->segment.fd);
		return;
	}
	/* The files that followed the hole are acknowledged too, unless they have gone since. */
	if (end.seq == session->hole.end_seq)
		session->hole.held_end_seq = store_first_lacking(session->folder, end.seq);
	session->seal_error = inventory_seal(&session->services->inventory, session->account,
					     &session->segment, end.seq);
}

static void after_seal(struct session *session)
{
	session->receiver.hole.held_end_seq = session->hole.held_end_seq;
	after_sync(session);
	if (session->seal_error)
		refuse_for_store(session, "seal a file in", session->seal_error);
}

/* The next one comes first, so that a reader never finds a live capture with no open file. */
static void run_roll(void *owner)
{
	struct session *session = owner;
	struct segment next = { session->segment.folder, session->receiver.syncing.seq, -1 };
	int error = segment_continue(&next, &session->segment, session->receiver.described_bytes);

	run_seal(session);
	if (error || session->job_error || session->seal_error) {
		if (next.fd >= 0)
			segment_seal(&next, next.first_seq);
		session->seal_error = session->seal_error ? session->seal_error : error;
		return;
	}
	session->segment = next;
	set_open_bytes(session, session->receiver.described_bytes);
}

static void after_roll(struct session *session)
{
	after_seal(session);
	receiver_next_segment(&session->receiver);
	session->filling_ns = 0;
	session->rolling = false;
}

void deposit_plan_job(struct session *session, unsigned int news, uint64_t now_ns)
{
	struct receiver *receiver = &session->receiver;
	bool between_frames = receiver->state == RECEIVER_FRAMES && !receiver_frame_left(receiver);

	if (between_frames && !quota_room(session, 0))
		refuse_past_quota(session);
	if (receiver->state == RECEIVER_GREETED && (news & NEWS_CLAIM_GRANTED)) {
		start_job(session, run_open, after_open);
	} else if (receiver->state == RECEIVER_REFUSING) {
		if (session->segment.fd >= 0)
			start_sync_job(session, run_seal, after_seal);
	} else if (between_frames && !segment_room(session, 0, now_ns)) {
		session->rolling = true;
		start_sync_job(session, run_roll, after_roll);
	} else if (receiver_wants_sync(receiver)) {
		start_sync_job(session, run_sync, after_sync);
	}
}

void deposit_claim(struct session *session)
{
	struct services *services = session->services;

	session->folder =
		store_folder(&services->store, session->agent, &session->receiver.hello.id);
	session->segment.folder = session->folder;
	receiver_note_time(&session->receiver, clock_wall_ns());
	if (!session->folder)
		refuse_for_store(session, "open", -ENOMEM);
	else if (claim_make(&services->claims, &session->claim, session->agent, session->folder,
			    &session->mail))
		lobby_leave(&session->bench);
	else
		receiver_refuse(
			&session->receiver, REFUSE_TOO_MANY,
			"this agent is sending as many captures as the collector's --max-captures allows");
}
