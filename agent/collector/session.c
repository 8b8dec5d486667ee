// SPDX-License-Identifier: MIT
#include "agent/collector/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/file.h"

#define PARTING_NS	NS_PER_S
#define NOTABLE_SKEW_NS (60 * NS_PER_S)

struct session *session_new(struct services *services, struct mailbox *box, int fd,
			    const struct address *peer, struct lobby_bench *bench)
{
	struct session *session = malloc(sizeof(*session));

	if (!session)
		return NULL;
	*session = (struct session){
		.watch = { .fd = fd, .owner = session },
		.mail = { .box = box, .owner = session },
		.services = services,
		.deadline_ns = clock_steady_ns() + WIRE_SILENCE_NS,
		.peer = address_text(peer),
		.host = address_host_text(peer),
		.bench = bench,
		.keys = keyring_hold(&services->keyring),
		.job.mail = &session->mail,
		.segment.fd = -1,
	};
	session->tls = tls_open(session->keys->credentials, fd, NULL);
	if (session->tls)
		return session;
	key_set_release(session->keys);
	free(session);
	return NULL;
}

void session_free(struct session *session)
{
	tls_free(session->tls);
	key_set_release(session->keys);
	lobby_leave(&session->bench);
	file_close(&session->watch.fd);
	free(session->folder);
	free(session);
}

/* Whether a line about this session may go into the log now. */
static bool may_say(const struct session *session)
{
	if (agent_name_valid(session->agent))
		return log_allows(&session->services->agent_log, session->agent);
	return log_allows(&session->services->stranger_log, session->host.text);
}

/* A failing store is reported once, however many agents keep trying it. */
static void refuse_for_store(struct session *session, const char *doing, int error)
{
	char text[WIRE_TEXT_SIZE];

	snprintf(text, sizeof(text), "cannot %s the store: %s", doing, error_text(error));
	if (!atomic_exchange(&session->services->store.failing, true) && may_say(session))
		say("%s: %s; agents keep their frames, and try again", session->agent, text);
	receiver_refuse(&session->receiver, REFUSE_STORE, text);
}

static void start_job(struct session *session, void (*run)(void *session),
		      void (*after)(struct session *session))
{
	session->job.run = run;
	session->after_job = after;
	disk_pool_submit(&session->services->disks, &session->job);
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
	receiver_welcome(&session->receiver, &session->hole);
	if (session->job_error || session->services->store.failing || !may_say(session))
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

	session->job_error = file_sync(session->segment.fd);
}

static void after_sync(struct session *session)
{
	struct receiver *receiver = &session->receiver;
	uint64_t before = receiver->synced.seq;

	receiver_sync_ended(receiver, !session->job_error);
	if (session->job_error)
		refuse_for_store(session, "sync", session->job_error);
	else if (receiver->synced.seq > before && receiver->refusal.code != REFUSE_STORE &&
		 atomic_exchange(&session->services->store.failing, false) && may_say(session))
		say("%s: the store takes frames again", session->agent);
}

static void run_seal(void *owner)
{
	struct session *session = owner;
	struct mark end = session->receiver.syncing;

	session->job_error = segment_cut(&session->segment, end);
	if (session->job_error) {
		end = session->receiver.synced;
		segment_cut(&session->segment, end);
	}
	session->seal_error = segment_seal(&session->segment, end.seq);
}

static void after_seal(struct session *session)
{
	after_sync(session);
	if (session->seal_error)
		refuse_for_store(session, "seal a file in", session->seal_error);
}

static void report_end(const struct session *session)
{
	const struct receiver *receiver = &session->receiver;
	uint64_t frames = receiver->synced.seq - receiver->hole.first_seq;
	bool complete = receiver->has_end && receiver->synced.seq == receiver->received.seq;

	if ((receiver->refusal.code == REFUSE_STORE && !frames) || !may_say(session))
		return;
	if (!session->claim.capture)
		say("%s (%s): no capture: %s", session->peer.text, session->agent,
		    receiver->refusal.text);
	else
		say("%s: stored %" PRIu64 " %s, %s; %s", session->folder, frames,
		    frames == 1 ? "frame" : "frames", size_text(receiver->synced.bytes).text,
		    complete ? "the capture has ended" : receiver->refusal.text);
}

/* Starts the disk work that the receiver's state calls for. */
static void plan_job(struct session *session, unsigned int news)
{
	struct receiver *receiver = &session->receiver;

	if (receiver->state == RECEIVER_GREETED && (news & NEWS_CLAIM_GRANTED)) {
		start_job(session, run_open, after_open);
	} else if (receiver->state == RECEIVER_REFUSING && session->segment.fd >= 0) {
		receiver_sync_begins(receiver);
		start_job(session, run_seal, after_seal);
	} else if (receiver->state == RECEIVER_REFUSING) {
		report_end(session);
		claim_drop(&session->services->claims, &session->claim);
		receiver_close(receiver);
		session->deadline_ns = clock_steady_ns() + PARTING_NS;
	} else if (receiver_wants_sync(receiver)) {
		receiver_sync_begins(receiver);
		start_job(session, run_sync, after_sync);
	}
}

static void claim_folder(struct session *session)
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

/* Appending goes to the page cache, and so is done here. */
static void take_input(struct session *session, uint8_t *scratch, uint64_t now_ns)
{
	struct packer append = packer_over(scratch, SESSION_SCRATCH_BYTES);
	struct receiver *receiver = &session->receiver;
	uint8_t record[TLS_RECORD_BYTES];
	size_t taken = 0;
	ssize_t got = 0;
	int error;

	for (int i = 0; i < SESSION_TURN_RECORDS && taken + sizeof(record) <= SESSION_TURN_BYTES;
	     i++) {
		struct cursor input;

		got = tls_read(session->tls, record, sizeof(record));
		if (got < 0)
			break;
		taken += (size_t)got;
		input = cursor_over((struct span){ record, (size_t)got });
		receiver_input(receiver, &input, &append, now_ns);
	}
	error = append.bytes ? file_write(session->segment.fd, scratch, append.bytes) : 0;
	if (error)
		refuse_for_store(session, "write to", error);
	else
		receiver_written(receiver);
	if (got < 0 && got != -EAGAIN)
		receiver_refuse(receiver, REFUSE_NONE, tls_failure(session->tls));
	if (receiver->state == RECEIVER_GREETED && !session->folder)
		claim_folder(session);
}

/* Returns 0 once all is sent, -EAGAIN, or the connection's error. */
static int send_output(struct session *session, uint64_t now_ns)
{
	struct receiver *receiver = &session->receiver;
	ssize_t put;

	while ((put = tls_write(session->tls, receiver_output(receiver, now_ns))) > 0)
		receiver_sent(receiver, (size_t)put, now_ns);
	return (int)put;
}

static void start_parting(struct session *session, uint64_t now_ns)
{
	tls_end(session->tls);
	socket_end_writing(session->watch.fd);
	session->phase = SESSION_PARTING;
	session->deadline_ns = now_ns + PARTING_NS;
}

static void talk(struct session *session, unsigned int news, uint8_t *scratch, uint64_t now_ns)
{
	struct receiver *receiver = &session->receiver;
	void (*after_job)(struct session *) = session->after_job;
	int error;

	if (news & NEWS_JOB_DONE) {
		session->after_job = NULL;
		after_job(session);
	}
	if (keyring_revokes(&session->services->keyring, session->tls, &session->keyring_edition))
		tls_refuse_revoked(session->tls);
	if (receiver->state < RECEIVER_REFUSING)
		take_input(session, scratch, now_ns);
	if (news & NEWS_REPLACED)
		receiver_refuse(receiver, REFUSE_REPLACED,
				"a newer connection took the capture over");
	if (news & NEWS_STOPPING)
		receiver_refuse(receiver, REFUSE_STOPPING, "the collector is stopping");
	receiver_check_silence(receiver, now_ns);
	error = send_output(session, now_ns);
	if (error && error != -EAGAIN)
		receiver_refuse(receiver, REFUSE_NONE, tls_failure(session->tls));
	if (!session->after_job)
		plan_job(session, news);
	if (receiver->state == RECEIVER_CLOSED &&
	    (send_output(session, now_ns) != -EAGAIN || now_ns >= session->deadline_ns))
		start_parting(session, now_ns);
}

static void shake_hands(struct session *session, unsigned int news, uint64_t now_ns)
{
	int error = tls_handshake(session->tls);

	if (!error) {
		session->phase = SESSION_TALKING;
		receiver_init(&session->receiver, now_ns);
		tls_peer_name(session->tls, session->agent);
		if (!agent_name_valid(session->agent))
			receiver_refuse(
				&session->receiver, REFUSE_NAME,
				"the common name in the agent's certificate must be " AGENT_NAME_RULE);
	} else if (error != -EAGAIN) {
		/* A health check or a port scan only connects and leaves. */
		if (error != -ECONNRESET && may_say(session))
			say("%s: no session: %s", session->peer.text, tls_failure(session->tls));
		start_parting(session, now_ns);
	} else if (now_ns >= session->deadline_ns) {
		if (may_say(session))
			say("%s: no session: the handshake took over %s", session->peer.text,
			    duration_text(WIRE_SILENCE_NS).text);
		session->phase = SESSION_OVER;
	} else if (news & NEWS_STOPPING) {
		session->phase = SESSION_OVER;
	}
}

static short wanted_events(const struct session *session)
{
	enum receiver_state state = session->receiver.state;

	if (session->phase >= SESSION_PARTING)
		return session->phase == SESSION_PARTING ? POLLIN : 0;
	if (state >= RECEIVER_REFUSING)
		return state == RECEIVER_CLOSED ? POLLOUT : 0;
	return tls_events(session->tls);
}

short session_turn(struct session *session, unsigned int news, uint8_t *scratch)
{
	uint64_t now_ns = clock_steady_ns();

	if (session->phase == SESSION_HANDSHAKE)
		shake_hands(session, news, now_ns);
	if (session->phase == SESSION_TALKING)
		talk(session, news, scratch, now_ns);
	if (session->phase == SESSION_PARTING &&
	    (!socket_drain(session->watch.fd) || now_ns >= session->deadline_ns))
		session->phase = SESSION_OVER;
	return wanted_events(session);
}
