// SPDX-License-Identifier: MIT
#include "agent/node/session/session.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/node/session/loop.h"
#include "agent/node/session/worker_choice.h"
#include "board.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "platform/process/service.h"
#include "proto/base/text.h"

#define COMMAND_GRACE_NS (2 * NS_PER_S)

#define DECLARE(name) extern const struct mode_row name##_mode;
#define ADDRESS(name) &name##_mode,

BOARD_MODES(DECLARE)
static const struct mode_row *const modes[] = { BOARD_MODES(ADDRESS) };

static void wake_link(void *link)
{
	link_wake(link);
}

static enum status encode_description(struct run *run)
{
	struct session *session = run->session;
	struct identity *identity = &session->identity;
	size_t bytes = 0;

	if (session->description.error == -EFBIG)
		return fail("the capture's description passes the limit of %s; record fewer events",
			    size_text(DESCRIPTION_MAX_BYTES).text);
	identity->start_ns = recorder_now(&run->recorder);
	identity->start_wall_ns = clock_wall_ns();
	text_copy(identity->tool, sizeof(identity->tool), "auxtap " AUXTAP_VERSION);
	if (!session->description.error)
		run->description_frames = description_encode(
			&session->description, identity, run->recorder.run, run->recorder.scratch,
			run->recorder.piece_bytes, &bytes);
	if (!run->description_frames)
		return fail("out of memory for the capture's description");
	run->delivery = (struct delivery){
		.id = identity->id,
		.run = run->recorder.run,
		.description = { run->description_frames, bytes },
		.ring = &run->recorder.ring,
	};
	return STATUS_OK;
}

static enum status choose_mode(const struct session *session, const struct mode_row **mode)
{
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		*mode = modes[i];
		if (modes[i]->suits(session))
			return STATUS_OK;
	}
	return misuse("this %s build records only %s --flight", BOARD_NAME,
		      session->flight ? "without" : "with");
}

static size_t names_bytes(const struct mode_row *mode, const struct session *session)
{
	return mode->names_bytes ? mode->names_bytes(session) : 0;
}

static enum status map_ring_file(struct run *run, size_t names_room)
{
	struct ring_file *file = &run->ring_file;

	if (ring_file_map(file, run->delivery.description, names_room, run->session->ring_bytes))
		return STATUS_FAILED;
	run->recorder.ring.storage = file->ring;
	run->recorder.ring.marks = &file->header->marks;
	return STATUS_OK;
}

static enum status open_recorder(struct run *run)
{
	struct session *session = run->session;

	if (session->ring_path &&
	    ring_file_open(&run->ring_file, link_spool(session->link), &session->user))
		return STATUS_FAILED;
	if (!session->has_id)
		random_fill(&session->identity.id, sizeof(session->identity.id));
	if (recorder_init(&run->recorder, run->ring_file.fd >= 0, session->ring_bytes,
			  load_le32(session->identity.id.bytes)))
		return fail("no memory for a ring of %s; give a smaller --ring",
			    size_text(session->ring_bytes).text);
	sources_set_clock(&session->sources, &run->recorder);
	run->recorder.wake = wake_link;
	run->recorder.wake_context = session->link;
	return STATUS_OK;
}

static enum status start_workers(struct run *run)
{
	const struct session *session = run->session;
	struct worker_settings settings;

	workers_choose(&settings, session, session->plan);
	return settings.count ? workers_start(&run->recorder.workers, &settings, &session->user)
			      : STATUS_OK;
}

/* Everything that takes memory happens here. */
static enum status prepare(struct loop *loop)
{
	const struct mode_row *mode = loop->mode;
	struct run *run = &loop->run;
	struct session *session = run->session;
	enum status status = open_recorder(run);

	if (!status && BOARD_MAX_WORKERS > 0)
		status = start_workers(run);
	if (!status)
		status = loop_open(loop);
	if (!status)
		status = encode_description(run);
	if (!status && run->ring_file.fd >= 0)
		status = map_ring_file(run, names_bytes(mode, session));
	if (!status && mode->open)
		status = mode->open(run);
	description_free(&session->description);
	if (!status)
		status = link_start(session->link, &run->delivery);
	if (!status && mode->start)
		mode->start(run);
	memory_prefault();
	return status;
}

static enum status start(struct loop *loop)
{
	struct session *session = loop->run.session;
	enum status status = sources_start(&session->sources, &loop->run.recorder);
	unsigned int needs = session->sources.needs | link_needs_to_close(session->link) |
			     (session->socket_path ? NEED_ACCEPT : 0u);
	bool ends_by_itself = session->command || session->duration_ns || !session->sources.is_live;
	int error;

	/*
	 * The thread is confined only now, because starting reads the maps of other users'
	 * processes.
	 */
	if (!status)
		status = confine_thread(&session->user, &(struct confinement){ .needs = needs });
	if (status)
		return status;
	say_progress("recording %s to %s%s", session->subject, link_name(session->link),
		     loop->mode->greeting ? loop->mode->greeting
		     : ends_by_itself	  ? ""
					  : "; Ctrl-C ends it");
	error = session->command ? child_release(&session->child) : 0;
	if (error)
		return fail("cannot run %s: %s", session->command[0], error_text(error));
	service_notify(SERVICE_READY);
	status_line_start(&loop->status_line, !link_prints_on_stdout(session->link));
	return STATUS_OK;
}

static void end_command(struct session *session)
{
	struct child *child = &session->child;

	if (!child->released)
		return;
	if (!child_reap(child)) {
		if (!child_stop(child, clock_steady_ns() + COMMAND_GRACE_NS))
			say("%s (pid %d) ignored SIGTERM and is still running", session->command[0],
			    child->pid);
		child->pid = 0;
	} else if (child->signal) {
		say("%s was ended by signal %d", session->command[0], child->signal);
	} else if (child->exit_status) {
		say("%s exited with status %d", session->command[0], child->exit_status);
	}
}

/* Also after a failure, since what has been captured is still delivered. */
static enum status finish(struct loop *loop, enum status status)
{
	struct session *session = loop->run.session;
	enum status stopped = sources_stop(&session->sources), delivered;

	messages_wait_at_most(MESSAGE_WAIT_NS);
	service_notify(SERVICE_STOPPING);
	status = status ? status : stopped;
	control_finish_copy(&loop->control);
	loop->mode->finish(&loop->run, !status);
	control_finish_copy(&loop->control);
	progress_clear();
	end_command(session);
	if (!status)
		link_disarm(session->link);
	delivered = link_finish(session->link, loop->run.stop_signals);
	if (!link_is_busy(session->link))
		loop->run.windows.safe = loop->run.windows.offered;
	return loop->mode->summarise(&loop->run, status ? status : delivered);
}

/* The link goes first, since it borrows the ring and the description. */
static void close_run(struct run *run, bool keep_ring)
{
	link_close(run->session->link);
	run->session->link = NULL;
	file_close(&run->stop_signals);
	free(run->description_frames);
	if (workers_of(&run->recorder))
		workers_stop(run->recorder.workers);
	recorder_free(&run->recorder);
	ring_file_close(&run->ring_file, keep_ring);
}

static struct run run_of(struct session *session)
{
	return (struct run){ .session = session,
			     .ring_file = { session->ring_path, -1 },
			     .stop_signals = -1 };
}

enum status session_run(struct session *session)
{
	struct loop loop = { .run = run_of(session), .control.listener = -1, .other_signals = -1 };
	enum status status = choose_mode(session, &loop.mode);
	bool keep_ring = false;

	if (!status)
		status = prepare(&loop);
	if (!status) {
		/* From here on a full stderr must not hold up the draining. */
		messages_wait_at_most(0);
		status = start(&loop);
		status = finish(&loop, status ? status : loop_run(&loop));
		keep_ring = loop.mode->has_undelivered(&loop.run);
	}
	control_close(&loop.control);
	close_run(&loop.run, keep_ring);
	if (loop.run.state && loop.mode->close)
		loop.mode->close(&loop.run);
	file_close(&loop.other_signals);
	free(loop.run.state);
	free(loop.polls);
	return status;
}

enum status session_check(struct session *session)
{
	struct run run = run_of(session);
	const struct mode_row *mode;
	enum status status = choose_mode(session, &mode);

	if (!status && session->ring_path)
		status = ring_file_check(session->ring_path);
	if (!status)
		status = control_check(session->socket_path);
	/* A dry run needs no ring, so the recorder is told that it will be lent one. */
	if (!status && recorder_init(&run.recorder, true, session->ring_bytes, 0))
		status = fail("out of memory");
	if (!status)
		status = encode_description(&run);
	if (!status && mode->check)
		status = mode->check(&run);
	if (!status)
		status = link_start(session->link, &run.delivery);
	close_run(&run, false);
	return status;
}

static void estimate_workers(const struct session *session, const struct plan *plan,
			     struct source_cost *cost)
{
	struct worker_settings settings;

	workers_choose(&settings, session, plan);
	cost->workers = settings.count;
	cost->working_bytes += workers_memory_bytes(&settings);
}

enum status session_estimate(const struct session *session, struct plan *plan,
			     struct source_cost *cost)
{
	struct source_setup setup = { .plan = plan,
				      .piece_bytes = recorder_piece_bytes(session->ring_bytes) };
	const struct mode_row *mode;
	enum status status = choose_mode(session, &mode);

	if (!status)
		status = sources_estimate(&setup, cost);
	if (!status)
		cost->working_bytes += memory_taken(recorder_memory_bytes(session->ring_bytes)) -
				       session->ring_bytes +
				       memory_taken(names_bytes(mode, session)) +
				       (mode->other_bytes ? mode->other_bytes(plan) : 0);
	if (!status && BOARD_MAX_WORKERS > 0)
		estimate_workers(session, plan, cost);
	return status;
}

enum status session_open_sources(struct session *session, struct plan *plan,
				 const struct replay_settings *replay)
{
	session->plan = plan;
	return sources_open(
		&session->sources,
		(struct source_setup){ .plan = plan,
				       .replay = replay,
				       .piece_bytes = recorder_piece_bytes(session->ring_bytes),
				       .description = &session->description,
				       .identity = &session->identity });
}

void session_close(struct session *session)
{
	child_stop(&session->child, clock_steady_ns() + COMMAND_GRACE_NS);
	sources_close(&session->sources);
	link_close(session->link);
	description_free(&session->description);
}
