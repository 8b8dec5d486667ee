// SPDX-License-Identifier: MIT
#include "agent/desk/collector/loop.h"

#include "platform/fs/file.h"
#include "platform/process/wait.h"

#define TICK_NS NS_PER_S

static void add_session(struct loop *loop, struct session *session)
{
	session->next = loop->sessions;
	if (session->next)
		session->next->previous = session;
	loop->sessions = session;
}

static void remove_session(struct loop *loop, struct session *session)
{
	*(session->previous ? &session->previous->next : &loop->sessions) = session->next;
	if (session->next)
		session->next->previous = session->previous;
	session_free(session);
	loop->session_count--;
}

static void give_turn(struct loop *loop, struct session *session, unsigned int news)
{
	short events =
		session_turn(session, news | (loop->stopping ? NEWS_STOPPING : 0), loop->scratch);

	/* Should the kernel lack the memory for this, the next tick tries again. */
	poller_watch(loop->poller, &session->watch, events);
	if (session->phase == SESSION_OVER && !mail_waits(&session->mail))
		remove_session(loop, session);
}

static void serve(struct loop *loop, struct session *session, unsigned int news)
{
	if (news & NEWS_ARRIVED)
		add_session(loop, session);
	if (session->phase != SESSION_HANDSHAKE) {
		give_turn(loop, session, news);
	} else if (!session->in_line) {
		poller_watch(loop->poller, &session->watch, 0);
		session->in_line = true;
		session->next_in_line = NULL;
		*(loop->first_in_line ? &loop->last_in_line->next_in_line : &loop->first_in_line) =
			session;
		loop->last_in_line = session;
	}
}

/*
 * A step of a handshake takes milliseconds. A crowd gets one step, or as much time as the streams
 * have just had, so that neither keeps the other waiting.
 */
static void serve_line(struct loop *loop, uint64_t streams_ns)
{
	uint64_t deadline_ns = clock_steady_ns() + streams_ns;

	while (loop->first_in_line) {
		struct session *session = loop->first_in_line;

		loop->first_in_line = session->next_in_line;
		session->in_line = false;
		give_turn(loop, session, 0);
		if (clock_steady_ns() >= deadline_ns)
			break;
	}
}

/* No more than there are sessions, so that a busy disk cannot keep the sockets waiting. */
static void serve_mail(struct loop *loop)
{
	struct session *session;
	unsigned int news;

	wakeup_clear(loop->mailbox.wakeup);
	for (size_t left = loop->session_count; left; left--) {
		session = mailbox_take(&loop->mailbox, &news);
		if (!session)
			return;
		serve(loop, session, news);
	}
	if (loop->session_count)
		wakeup_send(loop->mailbox.wakeup);
}

static void serve_all(struct loop *loop)
{
	for (struct session *session = loop->sessions, *next; session; session = next) {
		next = session->next;
		serve(loop, session, 0);
	}
}

static void run_loop(void *argument)
{
	struct loop *loop = argument;
	uint64_t tick_ns = 0;
	bool stop_seen = false;

	while (!stop_seen || loop->session_count) {
		void *ready[POLLER_BATCH];
		int count = poller_wait(loop->poller, ready,
					loop->first_in_line ? 0
					: loop->sessions    ? tick_ns
							    : CLOCK_NEVER);
		uint64_t start_ns = clock_steady_ns();
		bool has_mail = false;

		for (int i = 0; i < count; i++) {
			if (ready[i])
				serve(loop, ready[i], 0);
			else
				has_mail = true;
		}
		/* After the batch, since this may free sessions that are in it. */
		if (has_mail)
			serve_mail(loop);
		if (stop_seen != loop->stopping || clock_steady_ns() >= tick_ns) {
			stop_seen = loop->stopping;
			tick_ns = clock_steady_ns() + TICK_NS;
			serve_all(loop);
		}
		serve_line(loop, clock_steady_ns() - start_ns);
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

void loop_adopt(struct loop *loop, struct session *session)
{
	loop->session_count++;
	mail_post(&session->mail, NEWS_ARRIVED);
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
