// SPDX-License-Identifier: MIT
#include "agent/node/session/loop.h"

#include <stdlib.h>

#include "agent/base/stop_signal.h"
#include "agent/node/source/changes.h"
#include "platform/process/service.h"

enum {
	POLL_SIGNALS,
	POLL_OTHER_SIGNALS,
	POLL_LINK,
	POLL_CONTROL,
	POLL_SOURCE = POLL_CONTROL + CONTROL_POLLS
};

enum status loop_open(struct loop *loop)
{
	struct run *run = &loop->run;
	size_t polls_bytes =
		(POLL_SOURCE + run->session->sources.poll_count) * sizeof(*loop->polls);

	loop->polls = malloc(polls_bytes);
	run->state = calloc(1, loop->mode->state_bytes + 1);
	if (!loop->polls || !run->state)
		return fail("out of memory");
	memset(loop->polls, -1, polls_bytes);
	loop->boot_wall_ns = clock_boot_wall_ns();
	run->stop_signals = stop_signals_open();
	loop->other_signals = signals_open((const int[]){ SIGCHLD, SIGUSR2, 0 });
	if (run->stop_signals < 0 || loop->other_signals < 0)
		return fail("cannot watch for signals: %s",
			    error_text(MIN(run->stop_signals, loop->other_signals)));
	loop->control.run = run;
	loop->control.mode = loop->mode;
	return control_open(&loop->control, run->session->socket_path);
}

static void show_status(struct loop *loop)
{
	char state[MODE_STATE_TEXT_SIZE];

	if (clock_steady_ns() < loop->status_line.due_ns)
		return;
	loop->mode->show_state(&loop->run, state);
	status_line_update(&loop->status_line, &loop->run.recorder, state);
}

static void wait_for_work(struct loop *loop, uint64_t end_ns)
{
	struct sources *sources = &loop->run.session->sources;
	struct link *link = loop->run.session->link;
	struct pollfd *polls = loop->polls;
	uint64_t deadline_ns = sources_arm(sources, polls + POLL_SOURCE);
	uint64_t control_ns = control_arm(&loop->control, polls + POLL_CONTROL);
	uint64_t pulse_ns = service_feed_watchdog(), asleep_ns;

	end_ns = MIN(end_ns, MIN(pulse_ns, control_ns));
	if (sources_want_room(sources)) {
		link_want_room(link);
		if (recorder_has_room(&loop->run.recorder))
			deadline_ns = 0;
	}
	polls[POLL_SIGNALS] = (struct pollfd){ .fd = loop->run.stop_signals, .events = POLLIN };
	polls[POLL_OTHER_SIGNALS] = (struct pollfd){ .fd = loop->other_signals, .events = POLLIN };
	polls[POLL_LINK] = (struct pollfd){ .fd = link_wakeup(link), .events = POLLIN };
	asleep_ns = clock_steady_ns();
	wait_for(polls, POLL_SOURCE + sources->poll_count,
		 MIN(deadline_ns, MIN(end_ns, loop->status_line.due_ns)));
	loop->run.bottleneck.slept_ns += clock_steady_ns() - asleep_ns;
	if (polls[POLL_LINK].revents)
		wakeup_clear(link_wakeup(link));
}

/* After a drain, so that what came before a signal is in the ring when the mode hears of it. */
static void take_other_signals(struct loop *loop, uint64_t drained_ns)
{
	const struct mode_row *mode = loop->mode;
	struct child *child = &loop->run.session->child;

	for (int number; (number = signals_next(loop->other_signals).number);) {
		if (number == SIGUSR2 && mode->see_signal)
			mode->see_signal(&loop->run, number, drained_ns);
		else if (number == SIGUSR2)
			say("SIGUSR2 triggers nothing without --flight");
		else if (child->pid && child_reap(child) && mode->see_exit)
			mode->see_exit(&loop->run, child, drained_ns);
	}
}

/*
 * While the link is delivering a window it could not send the answer, so the request counts as
 * busy.
 */
static void fire_for_collector(struct loop *loop, const char *reason, uint64_t drained_ns)
{
	struct cause cause = { "remote", reason, .time_ns = drained_ns, .ignores_holdoff = true };
	struct link *link = loop->run.session->link;
	struct capture_id id;
	bool fired = !link_is_busy(link) && loop->mode->fire(&loop->run, &cause, &id);

	link_answer_fire(link, fired ? &id : NULL);
}

/* A command is waited for even when its events have ended. */
static bool goes_on(const struct loop *loop)
{
	const struct mode_row *mode = loop->mode;
	const struct session *session = loop->run.session;

	if (link_failed(session->link) || (mode->is_done && mode->is_done(&loop->run)))
		return false;
	if (session->command)
		return session->child.pid || (mode->is_busy && mode->is_busy(&loop->run));
	return !sources_finished(&session->sources);
}

enum status loop_run(struct loop *loop)
{
	struct run *run = &loop->run;
	struct session *session = run->session;
	uint64_t end_ns =
		session->duration_ns ? clock_steady_ns() + session->duration_ns : CLOCK_NEVER;
	uint64_t step_ns = loop->mode->step ? 0 : CLOCK_NEVER;
	enum status status = STATUS_OK;
	bool ends = false;

	bottleneck_start(&run->bottleneck);
	while (!status && !ends && goes_on(loop)) {
		const char *remote_reason;
		uint64_t drained_ns;
		bool stops;

		recorder_flush(&run->recorder);
		show_status(loop);
		wait_for_work(loop, MIN(end_ns, step_ns));
		if (session->sources.is_live)
			changes_of_clock(&run->recorder, &loop->boot_wall_ns);
		stops = loop->polls[POLL_SIGNALS].revents && stop_requested(run->stop_signals);
		ends = stops || clock_steady_ns() >= end_ns;
		remote_reason = link_fire_reason(session->link);
		drained_ns = recorder_now(&run->recorder);
		status = sources_drain(&session->sources, loop->polls + POLL_SOURCE);
		bottleneck_watch(&run->bottleneck, &run->recorder, session->link);
		if (loop->polls[POLL_OTHER_SIGNALS].revents)
			take_other_signals(loop, drained_ns);
		control_read(&loop->control, loop->polls + POLL_CONTROL, drained_ns);
		if (remote_reason)
			fire_for_collector(loop, remote_reason, drained_ns);
		if (stops && loop->mode->see_signal)
			loop->mode->see_signal(run, SIGTERM, drained_ns);
		if (!status && !ends && loop->mode->step)
			status = loop->mode->step(run, drained_ns, &step_ns);
		if (control_write(&loop->control))
			step_ns = 0;
	}
	return status;
}
