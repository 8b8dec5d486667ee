// SPDX-License-Identifier: MIT
/*
 * The rules of docs/internals/windows.md. Together they say that each sample is in exactly one
 * capture, or in a listed gap, or lies outside every window: it was overwritten as history, or came
 * while the ring waited for the link. The last three rules keep that excuse from covering too much.
 */
#include <inttypes.h>
#include <stdio.h>

#include "tests/helpers/simulation/world.h"

#define for_each_sample(each, outcome)                       \
	for (const struct sample *each = (outcome)->samples; \
	     (each) < (outcome)->samples + (outcome)->sample_count; (each)++)
#define for_each_capture(each, outcome)                               \
	for (const struct stored_capture *each = (outcome)->captures; \
	     (each) < (outcome)->captures + (outcome)->capture_count; (each)++)

/* The recorder keeps room for one piece, and overwrites history a whole piece at a time. */
#define LEAST_HISTORY_BYTES (RING_BYTES - 2 * (68 * KIB))

/* Each rule returns the time of a breach, or 0. */
typedef uint64_t rule_function(const struct outcome *outcome, const struct schedule *schedule);

/* A kill takes with it whatever is in a ring that has neither a file nor a mirror. */
static bool must_deliver(const struct schedule *schedule, size_t session)
{
	return !schedule->sessions[session].is_killed ||
	       schedule->sessions[session].has_ring_file || schedule->has_mirror;
}

static bool is_whole(const struct stored_capture *capture)
{
	return capture->end_ns && capture->frames == capture->end_seq - capture->identity.first_seq;
}

static bool is_missing(const struct sample *sample, const struct stored_capture *capture,
		       uint64_t until_ns)
{
	return !sample->copies && sample->time_ns > capture->identity.start_ns &&
	       sample->time_ns <= until_ns;
}

/* The first window of a session has the whole ring to itself. */
static bool is_first_window(const struct outcome *outcome, const struct stored_capture *window)
{
	for_each_capture(other, outcome)
		if (other->offered_ns && other->session == window->session &&
		    other->offered_ns < window->offered_ns)
			return false;
	return window->offered_ns && is_whole(window);
}

static uint64_t stored_twice(const struct outcome *outcome, const struct schedule *schedule)
{
	(void)schedule;
	for_each_sample(sample, outcome)
		if (sample->copies > 1)
			return sample->time_ns;
	return 0;
}

static uint64_t window_not_delivered(const struct outcome *outcome, const struct schedule *schedule)
{
	for_each_capture(capture, outcome)
		if (capture->offered_ns && must_deliver(schedule, capture->session) &&
		    !(is_whole(capture) && capture->trigger_ns))
			return capture->offered_ns;
	return 0;
}

/* A gap has a count, and does not say which samples it stands for. */
static uint64_t loss_not_listed(const struct outcome *outcome, const struct schedule *schedule)
{
	(void)schedule;
	for_each_capture(capture, outcome) {
		uint64_t missing = 0;

		if (!capture->offered_ns || !is_whole(capture))
			continue;
		for_each_sample(sample, outcome)
			if (is_missing(sample, capture, capture->end_ns) &&
			    ++missing > capture->listed_records)
				return sample->time_ns;
	}
	return 0;
}

static bool has_action(const struct session_schedule *session, enum action_kind kind)
{
	for (size_t i = 0; i < session->action_count; i++)
		if (session->actions[i].kind == kind)
			return true;
	return false;
}

static bool may_fire(const struct session_schedule *session)
{
	return session->silence_ns || has_action(session, ACTION_HIT) ||
	       has_action(session, ACTION_SIGNAL) || has_action(session, ACTION_REMOTE);
}

/* When the newest of a session's captures starts. */
static uint64_t last_start_ns(const struct outcome *outcome, size_t session)
{
	uint64_t start_ns = 0;

	for_each_capture(capture, outcome)
		if (capture->session == session)
			start_ns = MAX(start_ns, capture->identity.start_ns);
	return start_ns;
}

/* With no window in it, a ring file holds all that was read since its oldest frame. */
static uint64_t ring_file_incomplete(const struct outcome *outcome, const struct schedule *schedule)
{
	for (size_t session = 0; session < schedule->session_count; session++) {
		const struct session_schedule *own = &schedule->sessions[session];
		uint64_t start_ns = last_start_ns(outcome, session);

		if (!own->is_killed || !own->has_ring_file || may_fire(own))
			continue;
		for_each_sample(sample, outcome)
			if (sample->session == session && sample->time_ns > start_ns &&
			    !sample->copies && !sample->is_lost && !sample->is_unread)
				return sample->time_ns;
	}
	return 0;
}

/* A mirror has two slots, so the first two sessions always find one. */
static bool leaves_reset_window(const struct schedule *schedule, size_t session)
{
	const struct session_schedule *own = &schedule->sessions[session];

	return schedule->has_mirror && session < 2 && own->is_killed && !own->cut_write;
}

/* Only the last 100 ms are unread. With no window in it, a mirror has the rest since its start. */
static uint64_t mirror_incomplete(const struct outcome *outcome, const struct schedule *schedule)
{
	for_each_sample(sample, outcome) {
		const struct session_schedule *own = &schedule->sessions[sample->session];

		if (sample->copies || sample->is_lost ||
		    !leaves_reset_window(schedule, sample->session) ||
		    sample->time_ns + 100 * NS_PER_MS > outcome->killed_ns[sample->session] ||
		    has_action(own, ACTION_FREEZE))
			continue;
		if (sample->is_unread)
			return sample->time_ns;
		if (!may_fire(own) && sample->time_ns > last_start_ns(outcome, sample->session))
			return sample->time_ns;
	}
	return 0;
}

static uint64_t reset_hides_loss(const struct outcome *outcome, const struct schedule *schedule)
{
	(void)schedule;
	for_each_capture(capture, outcome) {
		if (!capture->by_reset || capture->listed_records)
			continue;
		for_each_sample(sample, outcome) {
			if (!sample->is_lost && !sample->is_unread &&
			    is_missing(sample, capture, capture->end_ns - 100 * NS_PER_MS))
				return sample->time_ns;
		}
	}
	return 0;
}

static uint64_t resets_miscounted(const struct outcome *outcome, const struct schedule *schedule)
{
	size_t least = 0, most = 0, found = 0;

	for (size_t session = 0; session < schedule->session_count; session++) {
		least += leaves_reset_window(schedule, session);
		most += schedule->has_mirror && schedule->sessions[session].is_killed;
	}
	for_each_capture(capture, outcome)
		found += capture->by_reset && is_whole(capture);
	return found < least || found > most ? world.now_ns : 0;
}

static uint64_t false_silence(const struct outcome *outcome, const struct schedule *schedule)
{
	for_each_capture(capture, outcome) {
		if (!capture->offered_ns || !capture->by_silence)
			continue;
		for_each_sample(hit, outcome)
			if (hit->is_hit && hit->session == capture->session &&
			    hit->time_ns < capture->trigger_ns &&
			    capture->trigger_ns - hit->time_ns <
				    schedule->sessions[hit->session].silence_ns)
				return capture->trigger_ns;
	}
	return 0;
}

/* A hit opens a window, unless another is open or a signal or a FIRE asked for one before it. */
static uint64_t trigger_lost(const struct outcome *outcome, const struct schedule *schedule)
{
	for_each_sample(hit, outcome) {
		bool has_window = false;

		/* With no spool, a window may wait for a later session, or be lost at the end. */
		if (!hit->is_hit || schedule->sessions[hit->session].is_killed ||
		    !schedule->has_spool)
			continue;
		for_each_capture(capture, outcome)
			has_window |= capture->session == hit->session &&
				      (capture->trigger_ns <= hit->time_ns ||
				       (hit->follows_signal && capture->by_signal) ||
				       (hit->follows_request && capture->by_remote)) &&
				      hit->time_ns <= capture->offered_ns;
		if (!has_window)
			return hit->time_ns;
	}
	return 0;
}

/* A kill can take a window before the link has it. What the ring file saves has another id. */
static uint64_t fired_without_window(const struct outcome *outcome, const struct schedule *schedule)
{
	for (size_t i = 0; i < outcome->request_count; i++) {
		const struct request *request = &outcome->requests[i];
		bool has_window = false;

		if (!request->fired || schedule->sessions[request->session].is_killed)
			continue;
		for_each_capture(capture, outcome)
			has_window |=
				!memcmp(&capture->identity.id, &request->id, sizeof(request->id)) &&
				capture->by_remote && !strcmp(capture->reason, request->reason);
		if (!has_window)
			return request->time_ns;
	}
	return 0;
}

static uint64_t window_without_answer(const struct outcome *outcome,
				      const struct schedule *schedule)
{
	(void)schedule;
	for (size_t i = 0; i < outcome->request_count; i++) {
		const struct request *request = &outcome->requests[i];
		unsigned int windows = 0;

		for_each_capture(capture, outcome)
			windows += capture->offered_ns && !strcmp(capture->reason, request->reason);
		if (windows > (request->fired || (request->is_cut && !request->is_busy)))
			return request->time_ns;
	}
	return 0;
}

static uint64_t history_dropped(const struct outcome *outcome, const struct schedule *schedule)
{
	(void)schedule;
	for_each_capture(capture, outcome) {
		if (!is_first_window(outcome, capture))
			continue;
		for_each_sample(sample, outcome)
			if (!sample->is_lost && is_missing(sample, capture, capture->trigger_ns))
				return sample->time_ns;
	}
	return 0;
}

static uint64_t overwritten_early(const struct outcome *outcome, const struct schedule *schedule)
{
	(void)schedule;
	for_each_capture(capture, outcome)
		if (is_first_window(outcome, capture) && capture->identity.first_seq &&
		    capture->bytes < LEAST_HISTORY_BYTES)
			return capture->identity.start_ns;
	return 0;
}

static const struct {
	rule_function *find_breach;
	const char *text;
} rules[] = {
	{ stored_twice, "a sample is stored twice" },
	{ window_not_delivered, "a window did not arrive whole" },
	{ loss_not_listed, "a window lacks a sample that no gap lists" },
	{ ring_file_incomplete, "a ring file's capture lacks a sample" },
	{ mirror_incomplete, "a reset took more than the last 100 ms" },
	{ reset_hides_loss, "the window of a reset lacks a sample, and has no gap" },
	{ resets_miscounted, "a reset has no window, or a window had no reset" },
	{ false_silence, "a silence fired although there were hits" },
	{ trigger_lost, "a hit made no window" },
	{ fired_without_window, "a FIRE was answered with the id of no window for it" },
	{ window_without_answer, "a FIRE made a window that its answer did not name" },
	{ history_dropped, "a sample from before the trigger was dropped" },
	{ overwritten_early, "history was overwritten while there was room" },
};

unsigned int outcome_check(const struct outcome *outcome, const struct schedule *schedule,
			   const char *only)
{
	unsigned int broken = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		bool is_chosen = !only || !strcmp(only, rules[i].text);
		uint64_t time_ns = is_chosen ? rules[i].find_breach(outcome, schedule) : 0;

		if (time_ns)
			fprintf(stderr, "%s, at %" PRIu64 " ns\n", rules[i].text, time_ns);
		broken += time_ns != 0;
	}
	return broken;
}
