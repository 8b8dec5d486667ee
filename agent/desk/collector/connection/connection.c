// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/collector/connection/segment_writer.h"
#include "platform/fs/file.h"
#include "platform/tls/expiry.h"

/*
 * If the socket were closed while the peer still writes, the peer could miss the reason. So the
 * collector waits until the peer's silence would time out, and at least this long. A collector that
 * is stopping waits only this long.
 */
#define CLOSING_NS NS_PER_S

struct connection *connection_new(struct services *services, struct mailbox *box, int fd,
				  const struct address *peer, struct pending_count *pending_count)
{
	struct connection *connection = malloc(sizeof(*connection));

	if (!connection)
		return NULL;
	*connection = (struct connection){
		.wake_ns = CLOCK_NEVER,
		.watch = { .fd = fd, .owner = connection },
		.mail = { .box = box, .owner = connection },
		.services = services,
		.deadline_ns = clock_steady_ns() + WIRE_SILENCE_NS,
		.drained_ns = clock_steady_ns(),
		.accepted_wall_ns = clock_wall_ns(),
		.recorder.accepted_ns = clock_steady_ns(),
		.peer = address_text(peer),
		.host = address_host_text(peer),
		.pending_count = pending_count,
		.keys = keyring_hold(&services->keyring),
		.job.mail = &connection->mail,
		.segment.fd = -1,
	};
	connection->tls = tls_open(connection->keys->credentials, fd, NULL);
	if (connection->tls) {
		services->counters.connections++;
		return connection;
	}
	key_set_release(connection->keys);
	free(connection);
	return NULL;
}

void connection_free(struct connection *connection)
{
	connection->services->counters.connections--;
	tls_free(connection->tls);
	key_set_release(connection->keys);
	pending_remove(&connection->pending_count);
	file_close(&connection->watch.fd);
	free(connection->folder);
	free(connection);
}

bool connection_may_log(const struct connection *connection)
{
	if (agent_name_valid(connection->agent))
		return log_allows(&connection->services->agent_log, connection->agent);
	return log_allows(&connection->services->address_log, connection->host.text);
}

static void report_end(const struct connection *connection)
{
	const struct receiver *receiver = &connection->receiver;
	uint64_t frames = receiver->synced.seq - receiver->hole.first_seq;

	if ((receiver->refusal.code == REFUSE_STORE && !frames) || !connection_may_log(connection))
		return;
	/* A recorder leaves standby for each window, which is not worth a line. */
	if (connection->on_standby && !receiver->disarmed && !receiver->refusal.code)
		return;
	if (connection->on_standby)
		say("%s: %s%s", connection->agent,
		    receiver->disarmed ? "its flight recorder has ended" : "off standby: ",
		    receiver->disarmed ? "" : receiver->refusal.text);
	else if (!connection->capture_lock.capture)
		say("%s (%s): no capture: %s", connection->peer.text, connection->agent,
		    receiver->refusal.text);
	else
		say("%s: stored %" PRIu64 " %s, %s; %s", connection->folder, frames,
		    frames == 1 ? "frame" : "frames", size_text(connection->stored_bytes).text,
		    receiver_has_all(receiver) ? "the capture has ended" : receiver->refusal.text);
}

static void join_machines(struct connection *connection)
{
	const struct wire_machine *said = &connection->receiver.hello.machine;

	connection->label = machine_label_of(said, connection->host.text);
	connection->machine = machines_join(&connection->account->machines, &connection->label,
					    connection->receiver.hello.standby);
	if (!connection->machine && connection_may_log(connection))
		say("%s: %d other machines use this certificate, so it will go unnoticed if %s falls silent",
		    connection->agent, MAX_MACHINES, machine_text(&connection->label).text);
}

static void hear_machine(struct connection *connection)
{
	struct machine_label other;

	if (!machines_hear(&connection->account->machines, connection->machine,
			   connection->drained_ns, &other) ||
	    !connection_may_log(connection))
		return;
	say("%s: two machines use this certificate: %s and %s", connection->agent,
	    machine_text(&connection->label).text, machine_text(&other).text);
	hint("their captures share a folder and a quota; give each its own with keygen --agent");
}

static void leave_machines(struct connection *connection)
{
	const struct receiver *receiver = &connection->receiver;
	bool vanished = !connection->closed_in_order &&
			(!receiver->refusal.code || receiver->refusal.code == REFUSE_SILENCE);

	if (machines_leave(&connection->account->machines, connection->machine,
			   receiver->hello.standby, receiver->disarmed) &&
	    vanished && connection_may_log(connection))
		say("%s: lost %s, one of the machines with this certificate", connection->agent,
		    machine_text(&connection->label).text);
	connection->machine = NULL;
}

static void refuse_for_memory(struct connection *connection)
{
	receiver_refuse(&connection->receiver, REFUSE_STORE, "the collector is out of memory");
}

static void join_recorders(struct connection *connection)
{
	struct recorder_link *link = &connection->recorder;

	link->account = connection->account;
	link->hello = &connection->receiver.hello;
	link->label = &connection->label;
	link->mail = &connection->mail;
	if (!recorders_join(&connection->services->recorders, link))
		refuse_for_memory(connection);
}

/* A recorder closes each connection in order to make the next, and tries again after a refusal. */
static void leave_recorders(struct connection *connection)
{
	const struct refusal *refusal = &connection->receiver.refusal;
	bool retries = !connection->on_standby && refusal->retry && refusal->code != REFUSE_NONE &&
		       refusal->code != REFUSE_SILENCE;

	recorders_leave(&connection->services->recorders, &connection->recorder,
			&connection->receiver, connection->closed_in_order || retries);
}

static void begin_standby(struct connection *connection)
{
	struct account *account = connection->account;

	if (amount_of(&account->amounts, AMOUNT_STANDBYS) >=
	    connection->services->capture_locks.max_per_agent) {
		receiver_refuse(
			&connection->receiver, REFUSE_TOO_MANY,
			"this agent has as many flight recorders as the collector's --max-captures allows");
		return;
	}
	join_recorders(connection);
	account_add(account, AMOUNT_STANDBYS, 1);
	connection->on_standby = true;
	pending_remove(&connection->pending_count);
	if (!atomic_exchange(&account->armed, true) && connection_may_log(connection))
		say("%s: a flight recorder is armed at %s", connection->agent,
		    connection->peer.text);
}

/* Call it once nothing is left to seal. */
static void end_exchange(struct connection *connection, uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	struct account *account = connection->account;

	if (connection->recorder.account)
		leave_recorders(connection);
	report_end(connection);
	if (connection->machine)
		leave_machines(connection);
	connection->services->counters.refusals[receiver->refusal.code]++;
	capture_lock_release(&connection->services->capture_locks, &connection->capture_lock);
	if (account) {
		account_disconnect(&connection->services->accounts, account,
				   &connection->certificate);
		account_add(account, AMOUNT_STANDBYS, -connection->on_standby);
	}
	if (account && receiver->disarmed)
		account->armed = amount_of(&account->amounts, AMOUNT_STANDBYS);
	receiver_close(receiver);
	connection->deadline_ns = MAX(receiver->heard_ns + WIRE_SILENCE_NS, now_ns + CLOSING_NS);
}

/* Gives the receiver a turn's share of the input. Returns the result of the last read. */
static ssize_t read_records(struct connection *connection, struct packer *append, uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	uint8_t record[TLS_RECORD_BYTES];
	bool had_hello = receiver->hello.type, drained = false;
	size_t taken = 0;
	ssize_t got = 0;

	for (int i = 0;
	     i < CONNECTION_TURN_RECORDS && taken + sizeof(record) <= CONNECTION_TURN_BYTES; i++) {
		size_t room = segment_writer_room(connection, append->bytes, now_ns);
		struct cursor input;

		got = room ? tls_read(connection->tls, record, room) : -EAGAIN;
		if (!room)
			receiver->heard_ns = now_ns; /* We are not reading; it is not silent. */
		drained = room && got == -EAGAIN;
		if (got < 0)
			break;
		taken += (size_t)got;
		connection->account->contact_wall_ns = receiver->wall_ns = clock_wall_ns();
		input = cursor_over((struct span){ record, (size_t)got });
		receiver_input(receiver, &input, append, now_ns);
	}
	if (!had_hello && machine_is_named(&receiver->hello.machine))
		join_machines(connection);
	if (taken && connection->machine)
		hear_machine(connection);
	if (drained)
		connection->drained_ns = now_ns;
	return got;
}

/* Appending goes to the page cache, and so is done here. */
static void take_input(struct connection *connection, uint8_t *scratch, uint64_t now_ns)
{
	struct packer append = packer_over(scratch, CONNECTION_SCRATCH_BYTES);
	struct receiver *receiver = &connection->receiver;
	ssize_t got = read_records(connection, &append, now_ns);

	if (append.bytes)
		segment_writer_append(connection, packer_span(&append), now_ns);
	if (receiver->state == RECEIVER_STANDBY && !connection->on_standby)
		begin_standby(connection);
	if (receiver->has_answer)
		recorders_answer(&connection->services->recorders, &connection->recorder,
				 &receiver->answer);
	receiver->has_answer = false;
	connection->closed_in_order = got == -ESHUTDOWN;
	if (got < 0 && got != -EAGAIN)
		receiver_refuse(receiver, REFUSE_NONE, tls_failure(connection->tls));
	if (receiver->state == RECEIVER_GREETED && !connection->folder)
		segment_writer_lock(connection);
	if (connection->folder && receiver->hello.recorder && !connection->recorder.account)
		join_recorders(connection);
}

/* Returns 0 once all is sent, -EAGAIN, or the connection's error. */
static int send_output(struct connection *connection, uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	ssize_t put;

	receiver->wall_ns = clock_wall_ns();
	while ((put = tls_write(connection->tls, receiver_output(receiver, now_ns))) > 0)
		receiver_sent(receiver, (size_t)put, now_ns);
	return (int)put;
}

static void start_closing(struct connection *connection, uint64_t now_ns)
{
	tls_end(connection->tls);
	socket_end_writing(connection->watch.fd);
	connection->phase = CONNECTION_CLOSING;
	connection->deadline_ns = MAX(connection->deadline_ns, now_ns + CLOSING_NS);
}

static void step_exchange(struct connection *connection, unsigned int flags, uint8_t *scratch,
			  uint64_t now_ns)
{
	struct receiver *receiver = &connection->receiver;
	void (*after_job)(struct connection *) = connection->after_job;
	int error;

	if (flags & MAIL_JOB_DONE) {
		connection->after_job = NULL;
		after_job(connection);
	}
	if (keyring_revokes(&connection->services->keyring, connection->tls,
			    &connection->keyring_generation))
		tls_refuse_revoked(connection->tls);
	if (receiver->state < RECEIVER_REFUSING)
		take_input(connection, scratch, now_ns);
	if (flags & MAIL_FIRE)
		receiver_fire(receiver, connection->recorder.reason);
	if (flags & MAIL_REPLACED)
		receiver_refuse(receiver, REFUSE_REPLACED,
				"a newer connection took the capture over");
	if (flags & MAIL_STOPPING)
		receiver_refuse(receiver, REFUSE_STOPPING, "the collector is stopping");
	receiver_check_silence(receiver, now_ns);
	error = send_output(connection, now_ns);
	if (error && error != -EAGAIN)
		receiver_refuse(receiver, REFUSE_NONE, tls_failure(connection->tls));
	if (!connection->after_job)
		segment_writer_next_job(connection, flags, now_ns);
	if (!connection->after_job && receiver->state == RECEIVER_REFUSING)
		end_exchange(connection, now_ns);
	if (receiver->state == RECEIVER_CLOSED &&
	    (send_output(connection, now_ns) != -EAGAIN || now_ns >= connection->deadline_ns))
		start_closing(connection, now_ns);
}

static void start_exchange(struct connection *connection, uint64_t now_ns)
{
	connection->phase = CONNECTION_EXCHANGE;
	receiver_init(&connection->receiver, now_ns);
	tls_peer_name(connection->tls, connection->agent);
	if (!agent_name_valid(connection->agent)) {
		receiver_refuse(
			&connection->receiver, REFUSE_NAME,
			"the common name in the agent's certificate must be " AGENT_NAME_RULE);
		return;
	}
	connection->certificate.expiry_s = tls_peer_expiry_s(connection->tls);
	connection->account = account_of(&connection->services->accounts, connection->agent);
	if (connection->account)
		account_connect(&connection->services->accounts, connection->account,
				&connection->certificate);
	else
		refuse_for_memory(connection);
}

static void step_handshake(struct connection *connection, unsigned int flags, uint64_t now_ns)
{
	int error = tls_handshake(connection->tls);

	if (!error) {
		start_exchange(connection, now_ns);
	} else if (error != -EAGAIN) {
		/* A health check or a port scan only connects and leaves. */
		connection->services->counters.failed_handshakes += error != -ECONNRESET;
		if (error != -ECONNRESET && connection_may_log(connection))
			say("%s: no session: %s", connection->peer.text,
			    tls_failure(connection->tls));
		start_closing(connection, now_ns);
	} else if (now_ns >= connection->deadline_ns) {
		connection->services->counters.failed_handshakes++;
		if (connection_may_log(connection))
			say("%s: no session: the handshake took over %s", connection->peer.text,
			    duration_text(WIRE_SILENCE_NS).text);
		connection->phase = CONNECTION_CLOSED;
	} else if (flags & MAIL_STOPPING) {
		connection->phase = CONNECTION_CLOSED;
	}
}

static short wanted_events(const struct connection *connection, uint64_t now_ns)
{
	enum receiver_state state = connection->receiver.state;

	if (connection->phase >= CONNECTION_CLOSING)
		return connection->phase == CONNECTION_CLOSING ? POLLIN : 0;
	if (state >= RECEIVER_REFUSING)
		return state == RECEIVER_CLOSED ? POLLOUT : 0;
	/* While it may not read, the end of the disk job wakes it. */
	return segment_writer_room(connection, 0, now_ns) ? tls_events(connection->tls) : 0;
}

short connection_turn(struct connection *connection, unsigned int flags, uint8_t *scratch)
{
	uint64_t now_ns = clock_steady_ns();

	connection->wake_ns = CLOCK_NEVER;
	if (connection->phase == CONNECTION_HANDSHAKE)
		step_handshake(connection, flags, now_ns);
	if (connection->phase == CONNECTION_EXCHANGE)
		step_exchange(connection, flags, scratch, now_ns);
	if (flags & MAIL_STOPPING)
		connection->deadline_ns = MIN(connection->deadline_ns, now_ns + CLOSING_NS);
	if (connection->phase == CONNECTION_CLOSING &&
	    (!socket_drain(connection->watch.fd) || now_ns >= connection->deadline_ns))
		connection->phase = CONNECTION_CLOSED;
	return wanted_events(connection, now_ns);
}
