// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/loop.h"

#include "platform/fs/file.h"
#include "platform/process/wait.h"

#define TICK_NS NS_PER_S

static void add_connection(struct loop *loop, struct connection *connection)
{
	connection->next = loop->connections;
	if (connection->next)
		connection->next->previous = connection;
	loop->connections = connection;
}

static void remove_connection(struct loop *loop, struct connection *connection)
{
	*(connection->previous ? &connection->previous->next : &loop->connections) =
		connection->next;
	if (connection->next)
		connection->next->previous = connection->previous;
	connection_free(connection);
	loop->connection_count--;
}

static void give_turn(struct loop *loop, struct connection *connection, unsigned int flags)
{
	short events = connection_turn(connection, flags | (loop->stopping ? MAIL_STOPPING : 0),
				       loop->scratch);

	loop->wake_ns = MIN(loop->wake_ns, connection->wake_ns);
	/* Should the kernel lack the memory for this, the next tick tries again. */
	poller_watch(loop->poller, &connection->watch, events);
	if (connection->phase == CONNECTION_CLOSED && !mail_waits(&connection->mail))
		remove_connection(loop, connection);
}

static void serve(struct loop *loop, struct connection *connection, unsigned int flags)
{
	if (flags & MAIL_ARRIVED)
		add_connection(loop, connection);
	if (connection->phase != CONNECTION_HANDSHAKE) {
		give_turn(loop, connection, flags);
	} else if (!connection->is_queued) {
		poller_watch(loop->poller, &connection->watch, 0);
		connection->is_queued = true;
		connection->next_queued = NULL;
		*(loop->first_queued ? &loop->last_queued->next_queued : &loop->first_queued) =
			connection;
		loop->last_queued = connection;
	}
}

/*
 * A step of a handshake takes milliseconds. The queue gets at least one step, and then as much time
 * as the streams have just had, so that neither starves the other.
 */
static void serve_handshakes(struct loop *loop, uint64_t streams_ns)
{
	uint64_t deadline_ns = clock_steady_ns() + streams_ns;

	while (loop->first_queued) {
		struct connection *connection = loop->first_queued;

		loop->first_queued = connection->next_queued;
		connection->is_queued = false;
		give_turn(loop, connection, 0);
		if (clock_steady_ns() >= deadline_ns)
			break;
	}
}

/* Takes at most as many mails as there are connections, so that the sockets get their turn. */
static void serve_mail(struct loop *loop)
{
	struct connection *connection;
	unsigned int flags;

	wakeup_clear(loop->mailbox.wakeup);
	for (size_t left = loop->connection_count; left; left--) {
		connection = mailbox_take(&loop->mailbox, &flags);
		if (!connection)
			return;
		serve(loop, connection, flags);
	}
	if (loop->connection_count)
		wakeup_send(loop->mailbox.wakeup);
}

static void serve_all(struct loop *loop)
{
	for (struct connection *connection = loop->connections, *next; connection;
	     connection = next) {
		next = connection->next;
		serve(loop, connection, 0);
	}
}

static void serve_due(struct loop *loop, uint64_t now_ns)
{
	loop->wake_ns = CLOCK_NEVER;
	for (struct connection *connection = loop->connections, *next; connection;
	     connection = next) {
		next = connection->next;
		if (now_ns >= connection->wake_ns)
			serve(loop, connection, 0);
		else
			loop->wake_ns = MIN(loop->wake_ns, connection->wake_ns);
	}
}

static void run_loop(void *argument)
{
	struct loop *loop = argument;
	uint64_t tick_ns = 0;
	bool stop_seen = false;

	while (!stop_seen || loop->connection_count) {
		void *ready[POLLER_BATCH];
		int count = poller_wait(loop->poller, ready,
					loop->first_queued  ? 0
					: loop->connections ? MIN(tick_ns, loop->wake_ns)
							    : CLOCK_NEVER);
		uint64_t start_ns = clock_steady_ns();
		bool has_mail = false;

		for (int i = 0; i < count; i++) {
			if (ready[i])
				serve(loop, ready[i], 0);
			else
				has_mail = true;
		}
		/* After the batch, since this may free connections that are in it. */
		if (has_mail)
			serve_mail(loop);
		if (start_ns >= loop->wake_ns)
			serve_due(loop, start_ns);
		if (stop_seen != loop->stopping || clock_steady_ns() >= tick_ns) {
			stop_seen = loop->stopping;
			tick_ns = clock_steady_ns() + TICK_NS;
			serve_all(loop);
		}
		serve_handshakes(loop, clock_steady_ns() - start_ns);
	}
}

int loop_start(struct loop *loop)
{
	int error;

	loop->mailbox = (struct mailbox){ .lock = LOCK_INITIALIZER, .wakeup = wakeup_open() };
	loop->poller = poller_open();
	if (loop->mailbox.wakeup < 0 || loop->poller < 0)
		return MIN(loop->mailbox.wakeup, loop->poller);
	error = poller_watch(loop->poller, &(struct watch){ .fd = loop->mailbox.wakeup }, POLLIN);
	return error ? error : thread_start(&loop->thread, run_loop, loop);
}

void loop_adopt(struct loop *loop, struct connection *connection)
{
	loop->connection_count++;
	mail_post(&connection->mail, MAIL_ARRIVED);
}

void loop_stop(struct loop *loop)
{
	loop->stopping = true;
	wakeup_send(loop->mailbox.wakeup);
}

void loop_join(struct loop *loop)
{
	thread_join(&loop->thread);
	file_close(&loop->poller);
	file_close(&loop->mailbox.wakeup);
}
