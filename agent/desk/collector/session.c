// SPDX-License-Identifier: MIT
#include "agent/desk/collector/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/collector/deposit.h"
#include "platform/fs/file.h"

/*
 * Closing on a peer that still writes would cost it the reason. So it keeps the time in which it
 * may be silent, and has at least this. A collector that is stopping gives it no more.
 */
#define PARTING_NS NS_PER_S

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
	if (session->tls) {
		services->counters.connections++;
		return session;
	}
	key_set_release(session->keys);
	free(session);
	return NULL;
}

void session_free(struct session *session)
{
	session->services->counters.connections--;
	tls_free(session->tls);
	key_set_release(session->keys);
	lobby_leave(&session->bench);
	file_close(&session->watch.fd);
	free(session->folder);
	free(session);
}

bool session_may_say(const struct session *session)
{
	if (agent_name_valid(session->agent))
		return log_allows(&session->services->agent_log, session->agent);
	return log_allows(&session->services->stranger_log, session->host.text);
}

static void report_end(const struct session *session)
{
	const struct receiver *receiver = &session->receiver;
	uint64_t frames = receiver->synced.seq - receiver->hole.first_seq;

	if ((receiver->refusal.code == REFUSE_STORE && !frames) || !session_may_say(session))
		return;
	/* A recorder leaves standby for each window, which is no news. */
	if (session->on_standby && !receiver->disarmed && !receiver->refusal.code)
		return;
	if (session->on_standby)
		say("%s: %s%s", session->agent,
		    receiver->disarmed ? "its flight recorder has ended" : "off standby: ",
		    receiver->disarmed ? "" : receiver->refusal.text);
	else if (!session->claim.capture)
		say("%s (%s): no capture: %s", session->peer.text, session->agent,
		    receiver->refusal.text);
	else
		say("%s: stored %" PRIu64 " %s, %s; %s", session->folder, frames,
		    frames == 1 ? "frame" : "frames", size_text(session->stored_bytes).text,
		    receiver_has_all(receiver) ? "the capture has ended" : receiver->refusal.text);
}

static void begin_standby(struct session *session)
{
	struct account *account = session->account;

	if (amount_of(&account->amounts, AMOUNT_STANDBYS) >=
	    session->services->claims.max_per_agent) {
		receiver_refuse(
			&session->receiver, REFUSE_TOO_MANY,
			"this agent has as many flight recorders as the collector's --max-captures allows");
		return;
	}
	account_add(account, AMOUNT_STANDBYS, 1);
	session->on_standby = true;
	lobby_leave(&session->bench);
	if (!atomic_exchange(&account->armed, true) && session_may_say(session))
		say("%s: a flight recorder is armed at %s", session->agent, session->peer.text);
}

/* Once nothing is left to seal. */
static void wind_up(struct session *session, uint64_t now_ns)
{
	struct receiver *receiver = &session->receiver;
	struct account *account = session->account;

	report_end(session);
	session->services->counters.refusals[receiver->refusal.code]++;
	claim_drop(&session->services->claims, &session->claim);
	if (account) {
		account_add(account, AMOUNT_CONNECTIONS, -1);
		account_add(account, AMOUNT_STANDBYS, -session->on_standby);
	}
	if (account && receiver->disarmed)
		account->armed = amount_of(&account->amounts, AMOUNT_STANDBYS);
	receiver_close(receiver);
	session->deadline_ns = MAX(receiver->heard_ns + WIRE_SILENCE_NS, now_ns + PARTING_NS);
}

/* Appending goes to the page cache, and so is done here. */
static void take_input(struct session *session, uint8_t *scratch, uint64_t now_ns)
{
	struct packer append = packer_over(scratch, SESSION_SCRATCH_BYTES);
	struct receiver *receiver = &session->receiver;
	uint8_t record[TLS_RECORD_BYTES];
	size_t taken = 0;
	ssize_t got = 0;

	for (int i = 0; i < SESSION_TURN_RECORDS && taken + sizeof(record) <= SESSION_TURN_BYTES;
	     i++) {
		size_t appetite = deposit_appetite(session, append.bytes, now_ns);
		struct cursor input;

		got = appetite ? tls_read(session->tls, record, appetite) : -EAGAIN;
		if (!appetite)
			receiver->heard_ns = now_ns; /* The silence is ours. */
		if (got < 0)
			break;
		taken += (size_t)got;
		input = cursor_over((struct span){ record, (size_t)got });
		receiver_input(receiver, &input, &append, now_ns);
	}
	if (taken)
		session->account->contact_wall_ns = clock_wall_ns();
	if (append.bytes)
		deposit_append(session, packer_span(&append), now_ns);
	if (receiver->state == RECEIVER_STANDBY && !session->on_standby)
		begin_standby(session);
	if (got < 0 && got != -EAGAIN)
		receiver_refuse(receiver, REFUSE_NONE, tls_failure(session->tls));
	if (receiver->state == RECEIVER_GREETED && !session->folder)
		deposit_claim(session);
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
	session->deadline_ns = MAX(session->deadline_ns, now_ns + PARTING_NS);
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
		deposit_plan_job(session, news, now_ns);
	if (!session->after_job && receiver->state == RECEIVER_REFUSING)
		wind_up(session, now_ns);
	if (receiver->state == RECEIVER_CLOSED &&
	    (send_output(session, now_ns) != -EAGAIN || now_ns >= session->deadline_ns))
		start_parting(session, now_ns);
}

static void start_talking(struct session *session, uint64_t now_ns)
{
	session->phase = SESSION_TALKING;
	receiver_init(&session->receiver, now_ns);
	tls_peer_name(session->tls, session->agent);
	if (!agent_name_valid(session->agent)) {
		receiver_refuse(
			&session->receiver, REFUSE_NAME,
			"the common name in the agent's certificate must be " AGENT_NAME_RULE);
		return;
	}
	session->account = account_of(&session->services->accounts, session->agent);
	if (session->account)
		account_add(session->account, AMOUNT_CONNECTIONS, 1);
	else
		receiver_refuse(&session->receiver, REFUSE_STORE, "the collector is out of memory");
}

static void shake_hands(struct session *session, unsigned int news, uint64_t now_ns)
{
	int error = tls_handshake(session->tls);

	if (!error) {
		start_talking(session, now_ns);
	} else if (error != -EAGAIN) {
		/* A health check or a port scan only connects and leaves. */
		session->services->counters.failed_handshakes += error != -ECONNRESET;
		if (error != -ECONNRESET && session_may_say(session))
			say("%s: no session: %s", session->peer.text, tls_failure(session->tls));
		start_parting(session, now_ns);
	} else if (now_ns >= session->deadline_ns) {
		session->services->counters.failed_handshakes++;
		if (session_may_say(session))
			say("%s: no session: the handshake took over %s", session->peer.text,
			    duration_text(WIRE_SILENCE_NS).text);
		session->phase = SESSION_OVER;
	} else if (news & NEWS_STOPPING) {
		session->phase = SESSION_OVER;
	}
}

static short wanted_events(const struct session *session, uint64_t now_ns)
{
	enum receiver_state state = session->receiver.state;

	if (session->phase >= SESSION_PARTING)
		return session->phase == SESSION_PARTING ? POLLIN : 0;
	if (state >= RECEIVER_REFUSING)
		return state == RECEIVER_CLOSED ? POLLOUT : 0;
	/* A job's end gives it its next turn. */
	return deposit_appetite(session, 0, now_ns) ? tls_events(session->tls) : 0;
}

short session_turn(struct session *session, unsigned int news, uint8_t *scratch)
{
	uint64_t now_ns = clock_steady_ns();

	if (session->phase == SESSION_HANDSHAKE)
		shake_hands(session, news, now_ns);
	if (session->phase == SESSION_TALKING)
		talk(session, news, scratch, now_ns);
	if (news & NEWS_STOPPING)
		session->deadline_ns = MIN(session->deadline_ns, now_ns + PARTING_NS);
	if (session->phase == SESSION_PARTING &&
	    (!socket_drain(session->watch.fd) || now_ns >= session->deadline_ns))
		session->phase = SESSION_OVER;
	return wanted_events(session, now_ns);
}
