// SPDX-License-Identifier: MIT
#include "agent/node/link/link.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/base/stop_signal.h"
#include "agent/node/link/sink.h"
#include "agent/node/link/windows.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "platform/process/thread.h"
#include "proto/base/text.h"

#define DEFAULT_SPOOL_BYTES (256 * MIB)

/* The first whose prefix matches takes the destination. The file sink takes any. */
static const struct sink_ops *const sinks[] = { &tls_sink, &console_sink, &serial_sink,
						&file_sink };

struct link {
	const struct sink_ops *ops;
	struct sink sink;
	struct feed feed;
	struct user user;
	struct thread thread;
	atomic_bool confined, stopped, failed;
	bool given_up; /* A signal has ended a wait for the thread. */
};

static bool takes(const struct sink_ops *ops, const char *destination)
{
	return ops->is_whole_name ? !strcmp(destination, ops->prefix)
				  : starts_with(destination, ops->prefix);
}

static const struct sink_ops *sink_for(const char *destination)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(sinks) && !takes(sinks[i], destination))
		i++;
	return sinks[i];
}

const char *link_destination(const struct link_settings *settings)
{
	return settings->destination ? settings->destination : LINK_DEFAULT_DESTINATION;
}

size_t link_memory_bytes(const struct link_settings *settings)
{
	const struct sink_ops *ops = sink_for(link_destination(settings));

	return memory_taken(sizeof(struct link)) + memory_taken(ops->state_bytes) +
	       memory_taken(ops->extra_bytes ? ops->extra_bytes(settings) : 0) +
	       memory_taken(settings->spool ? sizeof(struct spool_folder) : 0) +
	       thread_memory_bytes();
}

bool link_takes_several(const struct link_settings *settings)
{
	return sink_for(settings->destination)->takes_several;
}

static enum status check_settings(const struct sink_ops *ops, const struct link_settings *settings)
{
	const struct console_settings *console = &settings->console;

	if (!ops->is_console &&
	    (console->budget_ns || console->pace || console->parity.given || console->resend))
		return misuse(
			"--budget, --pace, --parity and --resend apply only to -o console and -o serial:TTY");
	if (settings->keep_bytes && (ops != &file_sink || !settings->windows))
		return misuse("--keep-size applies only to --flight with -o FILE");
	if (settings->spool_bytes && !settings->spool)
		return misuse("--spool-size applies only to --spool");
	if (!ops->is_collector && (settings->spool || settings->bandwidth || settings->server_name))
		return misuse(
			"--spool, --bandwidth and --server-name apply only to -o tls://HOST:PORT");
	return STATUS_OK;
}

static enum status open_spool(struct link *link, const struct link_settings *settings)
{
	link->feed.spool = memory_reserve(sizeof(struct spool_folder));
	if (!link->feed.spool)
		return fail("out of memory");
	link->sink.confinement.needs |= NEED_FILES;
	link->sink.confinement.folder = settings->spool;
	return spool_open(link->feed.spool, settings->spool,
			  settings->spool_bytes ? settings->spool_bytes : DEFAULT_SPOOL_BYTES);
}

static enum status open_sink(struct link *link, struct link_settings settings)
{
	struct feed *feed = &link->feed;

	feed->link_wakeup = wakeup_open();
	feed->producer_wakeup = wakeup_open();
	if (feed->link_wakeup < 0 || feed->producer_wakeup < 0)
		return fail("cannot set up the link: %s",
			    error_text(MIN(feed->link_wakeup, feed->producer_wakeup)));
	settings.destination = link_destination(&settings);
	link->ops = sink_for(settings.destination);
	if (check_settings(link->ops, &settings))
		return STATUS_USAGE;
	link->user = settings.user;
	link->sink.rehearsal = settings.rehearsal;
	feed->ending = feed->windows = link->sink.windows = settings.windows;
	feed->yield_ns = CLOCK_NEVER;
	frame_ring_init(&feed->nothing, NULL, SIZE_MAX);
	link->sink.name = settings.destination;
	link->sink.state = memory_reserve(link->ops->state_bytes);
	if (!link->sink.state)
		return fail("out of memory");
	return link->ops->open(&link->sink, &settings);
}

enum status link_open(struct link **link, const struct link_settings *settings)
{
	enum status status;

	*link = memory_reserve(sizeof(**link));
	if (!*link)
		return fail("out of memory");
	status = open_sink(*link, *settings);
	if (!status && settings->spool)
		status = open_spool(*link, settings);
	if (status) {
		link_close(*link);
		*link = NULL;
	}
	return status;
}

bool link_uses_stdout(const struct link *link)
{
	return link->sink.uses_stdout;
}

bool link_prints_on_stdout(const struct link *link)
{
	return link->ops->is_console && link->sink.uses_stdout;
}

bool link_is_one_shot(const struct link *link)
{
	return link->ops->is_console;
}

uint64_t link_one_shot_bytes(const struct link *link)
{
	return link->sink.one_shot_bytes;
}

unsigned int link_needs_to_close(const struct link *link)
{
	return link->sink.confinement.needs & NEED_TERMINAL;
}

struct spool_folder *link_spool(const struct link *link)
{
	return link->feed.spool;
}

const char *link_name(const struct link *link)
{
	return link->sink.name;
}

/* After a failure the producer has yet to hear of it, and to add its last frames. */
static void spool_the_rest(struct feed *feed)
{
	wakeup_send(feed->producer_wakeup);
	while (!feed->ending && !feed->abandoned)
		feed_wait(feed, -1, 0, CLOCK_NEVER);
	spool_save(feed->spool, &feed->delivery, true);
}

/* Whether this thread, as it is now confined, can make the files that come only later. */
static enum status check_folder(const struct link *link)
{
	const char *folder = link->sink.confinement.folder;
	int error;

	if (!folder || (!link->feed.spool && !link->feed.windows))
		return STATUS_OK;
	error = path_probe_folder(folder);
	/* A full spool is still worth delivering. */
	if (error && error != -ENOSPC && error != -EDQUOT)
		return fail("--%s: cannot write in %s: %s; it must be writable, also by any --user",
			    link->feed.spool ? "spool" : "output", folder, error_text(error));
	return STATUS_OK;
}

static enum status settle(struct link *link)
{
	enum status status = confine_thread(&link->user, &link->sink.confinement);

	if (!status)
		status = check_folder(link);
	return !status && link->ops->settle ? link->ops->settle(&link->sink) : status;
}

static void deliver(struct link *link)
{
	wakeup_send(link->feed.producer_wakeup);
	if (link->feed.windows)
		link->failed = deliver_windows(link->ops, &link->sink, &link->feed) != STATUS_OK;
	else
		link->failed = link->ops->deliver(&link->sink, &link->feed) != STATUS_OK;
	if (link->feed.spool && !link->feed.windows)
		spool_the_rest(&link->feed);
}

static void run_sink(void *argument)
{
	struct link *link = argument;

	link->confined = settle(link) == STATUS_OK;
	if (!link->confined)
		link->failed = true;
	else if (!link->sink.rehearsal)
		deliver(link);
	link->stopped = true;
	wakeup_send(link->feed.producer_wakeup);
}

enum status link_start(struct link *link, const struct delivery *delivery)
{
	enum status status;
	int error;

	link->feed.delivery = *delivery;
	status = link->ops->start(&link->sink, &link->feed.delivery);
	if (status)
		return status;
	error = thread_start(&link->thread, run_sink, link);
	if (error)
		return fail("cannot start the link thread: %s", error_text(error));
	while (!link->confined && !link->stopped)
		wait_for(&(struct pollfd){ link_wakeup(link), POLLIN, 0 }, 1, CLOCK_NEVER);
	return link->confined ? STATUS_OK : STATUS_FAILED;
}

void link_wake(struct link *link)
{
	wakeup_send(link->feed.link_wakeup);
}

void link_offer(struct link *link, const struct delivery *delivery)
{
	link->feed.offer = *delivery;
	link->feed.busy = true;
	link_wake(link);
}

void link_disarm(struct link *link)
{
	link->feed.disarmed = true;
}

bool link_is_busy(const struct link *link)
{
	return link->feed.busy;
}

int link_wakeup(const struct link *link)
{
	return link->feed.producer_wakeup;
}

void link_want_room(struct link *link)
{
	link->feed.room_wanted = true;
	atomic_thread_fence(memory_order_seq_cst);
	if (link->sink.one_shot_bytes)
		link_wake(link);
}

bool link_failed(const struct link *link)
{
	return link->failed;
}

static void stop_thread(struct link *link)
{
	link->feed.abandoned = true;
	link_wake(link);
	thread_join(&link->thread);
}

static enum status report_undelivered(const struct link *link)
{
	const struct frame_ring *ring =
		link->feed.busy ? link->feed.offer.ring : link->feed.delivery.ring;
	uint64_t tail = frame_ring_tail(ring), bytes = frame_ring_head(ring) - tail, frames = 0;
	struct frame_header header;

	for (uint64_t at = tail; !frame_ring_header(ring, at, &header); at += frame_bytes(&header))
		frames++;
	if (!frames)
		return link->failed ? STATUS_FAILED : STATUS_OK;
	return fail("%" PRIu64 " %s (%" PRIu64 " bytes) not delivered to %s", frames,
		    frames == 1 ? "frame" : "frames", bytes, link->sink.name);
}

static void wait_for_thread(struct link *link, int signals_fd, bool until_free)
{
	struct pollfd fds[] = { { link_wakeup(link), POLLIN, 0 }, { signals_fd, POLLIN, 0 } };

	link->feed.hurried = true;
	link_wake(link);
	while (!link->stopped && (!until_free || link->feed.busy) &&
	       !(link->given_up |= stop_requested(signals_fd))) {
		wait_for(fds, ARRAY_SIZE(fds), CLOCK_NEVER);
		wakeup_clear(link_wakeup(link));
	}
}

bool link_await(struct link *link, int signals_fd)
{
	wait_for_thread(link, signals_fd, true);
	return !link->stopped && !link->feed.busy;
}

enum status link_finish(struct link *link, int signals_fd)
{
	link->feed.ending = link->feed.closing = true;
	wait_for_thread(link, signals_fd, false);
	stop_thread(link);
	return report_undelivered(link);
}

void link_close(struct link *link)
{
	if (!link)
		return;
	stop_thread(link);
	if (link->sink.state) {
		link->ops->close(&link->sink);
		memory_release(link->sink.state, link->ops->state_bytes);
	}
	if (link->feed.spool) {
		spool_close(link->feed.spool);
		if (link->sink.rehearsal)
			spool_unmake(link->feed.spool);
		memory_release(link->feed.spool, sizeof(struct spool_folder));
	}
	file_close(&link->feed.link_wakeup);
	file_close(&link->feed.producer_wakeup);
	memory_release(link, sizeof(*link));
}
