// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/request_pairing.h"

#include <stdio.h>

#include "proto/base/text.h"
#include "proto/pcie/ptt_layout.h"

/*
 * A request is overdue after OVERDUE_FACTOR times the slowest good one of its device, but no sooner
 * than OVERDUE_NS. On a device that has finished none, it is overdue after OVERDUE_FIRST_NS.
 */
#define OVERDUE_FACTOR	 4
#define OVERDUE_NS	 (100 * NS_PER_MS)
#define OVERDUE_FIRST_NS NS_PER_S
/* The block layer's default. A request that took this long met it, even if it then succeeded. */
#define TIMEOUT_NS (30 * NS_PER_S)

#define UNIT_SHIFT 40

const struct finding_kind timeout_finding = { "timeout", "Timeouts", RANK_FAULT };
const struct finding_kind failed_request_finding = { "failed_request", "Failed requests",
						     RANK_FAULT };
const struct finding_kind unfinished_request_finding = { "unfinished_request",
							 "Unfinished requests", RANK_FAULT };

bool requests_init(struct requests *requests, struct findings *findings)
{
	requests->findings = findings;
	requests->epoch = 1;
	return tally_init(&requests->rows, REQUEST_MAX_DEVICES);
}

void requests_free(struct requests *requests)
{
	for (size_t i = 0; i < requests->rows.count; i++)
		distribution_free(&requests->devices[i].latency_ns);
	tally_free(&requests->rows);
}

void requests_expect(struct requests *requests, struct request_role role, bool sees_every_hit)
{
	requests->sees_results[role.kind] |= role.phase == PHASE_RESULT && sees_every_hit;
	requests->sees_requeues[role.kind] |= role.phase == PHASE_REQUEUE;
}

static struct finding *add_finding(struct requests *requests, const struct finding_kind *kind,
				   const char *device, uint64_t time_ns)
{
	struct finding *finding = findings_add(requests->findings, kind);

	if (finding) {
		text_copy(finding->device, sizeof(finding->device), device);
		finding->has_time = true;
		finding->time_ns = time_ns;
	}
	return finding;
}

/* The text is "KIND REQUEST on DEVICE", what happened, any duration, and any cause. */
static void describe_finding(struct finding *finding, const struct request_key *key,
			     const char *happened, const char *duration, const char *cause)
{
	char request[REQUEST_TEXT_SIZE], text[sizeof(finding->text)];

	if (!finding)
		return;
	request_kinds[key->kind]->describe(key, request);
	snprintf(text, sizeof(text), "%s %s on %s %s%s%s%s%s", request_kinds[key->kind]->name,
		 request, finding->device, happened, duration[0] ? " after " : "", duration,
		 cause[0] ? ": " : "", cause);
	text_copy(finding->text, sizeof(finding->text), text);
}

static uint16_t device_of(struct requests *requests, const struct request_step *step)
{
	struct tally_row *row =
		tally_row(&requests->rows, request_kinds[step->key.kind]->name, step->device);

	row->count++;
	requests->devices[row->index].name = row->name;
	return (uint16_t)row->index;
}

static struct open_request *set_of(struct requests *requests, const struct request_key *key)
{
	return requests->open[hash_to_bits(key->tag + ((uint64_t)key->unit << UNIT_SHIFT),
					   REQUEST_SET_BITS)];
}

/* Finds the open request with this key. If there are several, it returns the oldest. */
static struct open_request *find(struct requests *requests, const struct request_key *key)
{
	struct open_request *set = set_of(requests, key), *found = NULL;

	for (struct open_request *open = set; open < set + REQUEST_WAYS; open++)
		if (open->epoch == requests->epoch && open->key.tag == key->tag &&
		    open->key.unit == key->unit && open->key.kind == key->kind &&
		    open->key.operation == key->operation &&
		    (!found || open->time_ns < found->time_ns))
			found = open;
	return found;
}

static void close_as(struct requests *requests, struct open_request *open, enum request_count count)
{
	uint64_t *counts = requests->devices[open->device].counts;

	counts[REQUESTS_IN_FLIGHT] -= open->selected;
	counts[count] += open->selected;
	open->epoch = 0;
}

static bool is_overdue(const struct requests *requests, const struct open_request *open,
		       uint64_t now_ns)
{
	uint64_t slowest_ns = requests->devices[open->device].slowest_good_ns;

	return now_ns > open->time_ns &&
	       now_ns - open->time_ns > (slowest_ns ? MAX(OVERDUE_FACTOR * slowest_ns, OVERDUE_NS)
						    : OVERDUE_FIRST_NS);
}

static void give_up(struct requests *requests, struct open_request *open, uint64_t now_ns,
		    const char *cause)
{
	if (!requests->sees_results[open->key.kind] || requests->out_of_order) {
		close_as(requests, open, REQUESTS_UNTRACKED);
		return;
	}
	close_as(requests, open, REQUESTS_UNFINISHED);
	if (open->selected)
		describe_finding(add_finding(requests, &unfinished_request_finding,
					     requests->devices[open->device].name, open->time_ns),
				 &open->key, "had no result",
				 duration_text(MAX(now_ns, open->time_ns) - open->time_ns).text,
				 cause);
}

/* An earlier request with the same key is still open. */
static void supersede(struct requests *requests, struct open_request *open, uint64_t now_ns)
{
	if (request_kinds[open->key.kind]->one_at_a_time)
		give_up(requests, open, now_ns, "the next one began");
	else if (!requests->sees_results[open->key.kind])
		close_as(requests, open, REQUESTS_UNTRACKED);
	else if (requests->sees_requeues[open->key.kind])
		return; /* It was not requeued, so these are two requests with one key. */
	else if (is_overdue(requests, open, now_ns))
		give_up(requests, open, now_ns, "it was issued again");
	else
		close_as(requests, open, REQUESTS_REISSUED);
}

static struct open_request *free_place(struct requests *requests, const struct request_key *key)
{
	struct open_request *set = set_of(requests, key), *oldest = set;

	for (struct open_request *open = set; open < set + REQUEST_WAYS; open++) {
		if (open->epoch != requests->epoch)
			return open;
		if (open->time_ns < oldest->time_ns)
			oldest = open;
	}
	close_as(requests, oldest, REQUESTS_UNTRACKED);
	return oldest;
}

static void issue(struct requests *requests, const struct request_step *step,
		  const struct event_item *item)
{
	uint16_t device = device_of(requests, step);
	uint64_t *counts = requests->devices[device].counts;

	counts[REQUESTS_ISSUED] += item->selected;
	if (item->time_ns < requests->loss_until_ns) {
		counts[REQUESTS_CUT] += item->selected;
		return;
	}
	*free_place(requests, &step->key) =
		(struct open_request){ step->key, item->time_ns, requests->epoch, device,
				       item->selected };
	counts[REQUESTS_IN_FLIGHT] += item->selected;
	if (requests->sees_results[step->key.kind])
		counts[REQUESTS_MOST_IN_FLIGHT] =
			MAX(counts[REQUESTS_MOST_IN_FLIGHT], counts[REQUESTS_IN_FLIGHT]);
}

/* open is NULL for a result whose request was not seen. */
static bool conclude(struct requests *requests, struct open_request *open,
		     const struct request_step *step, const struct event_item *item)
{
	struct request_device *device =
		&requests->devices[open ? open->device : device_of(requests, step)];
	uint64_t latency_ns = open ? MAX(item->time_ns, open->time_ns) - open->time_ns : 0;
	/* Where results are missed, this one may belong to a later request with the same key. */
	bool timed_out = step->timed_out ||
			 (latency_ns >= TIMEOUT_NS && requests->sees_results[step->key.kind]);

	if (open)
		close_as(requests, open, REQUESTS_COMPLETED);
	if (open && !timed_out && !step->failure[0])
		device->slowest_good_ns = MAX(device->slowest_good_ns, MAX(latency_ns, 1));
	if (item->selected && !open)
		device->counts[REQUESTS_UNMATCHED]++;
	if ((timed_out || step->failure[0]) && (item->selected || (open && open->selected))) {
		device->counts[timed_out ? REQUESTS_TIMED_OUT : REQUESTS_FAILED]++;
		describe_finding(add_finding(requests,
					     timed_out ? &timeout_finding : &failed_request_finding,
					     device->name, item->time_ns),
				 &step->key, timed_out ? "timed out" : "failed",
				 open ? duration_text(latency_ns).text : "",
				 step->failure[0] ? step->failure : "it succeeded in the end");
	}
	return !open || !open->selected || distribution_add(&device->latency_ns, latency_ns);
}

bool requests_take(struct requests *requests, struct request_role role,
		   const struct event_item *item)
{
	struct request_step step;
	struct open_request *open;

	request_step_read(&step, role, item);
	open = find(requests, &step.key);
	if (step.phase == PHASE_RESULT)
		return conclude(requests, open, &step, item);
	if (step.phase == PHASE_REQUEUE && open)
		close_as(requests, open, REQUESTS_REISSUED);
	if (step.phase == PHASE_ISSUE && open)
		supersede(requests, open, item->time_ns);
	if (step.phase == PHASE_ISSUE ||
	    (step.phase == PHASE_CONTINUE && !open && item->time_ns >= requests->loss_until_ns))
		issue(requests, &step, item);
	return true;
}

/* A logged timeout counts only where the tracepoints, which say more, cannot show it. */
void requests_take_log_line(struct requests *requests, const struct event_item *item)
{
	for (size_t i = 0; i < REQUEST_KINDS; i++) {
		const struct request_kind *kind = request_kinds[i];
		char device[DEVICE_NAME_SIZE];
		struct finding *finding;

		if (requests->sees_results[i] || !kind->is_timeout_line ||
		    !kind->is_timeout_line(item->line.text, device))
			continue;
		finding = add_finding(requests, &timeout_finding, device, item->time_ns);
		if (finding)
			text_copy(finding->text, sizeof(finding->text), item->line.text);
	}
}

void requests_cut(struct requests *requests, uint64_t until_ns)
{
	requests->epoch++;
	requests->loss_until_ns = MAX(requests->loss_until_ns, until_ns);
	for (size_t i = 0; i < requests->rows.count; i++) {
		uint64_t *counts = requests->devices[i].counts;

		counts[REQUESTS_CUT] += counts[REQUESTS_IN_FLIGHT];
		counts[REQUESTS_IN_FLIGHT] = 0;
	}
}

void requests_finish(struct requests *requests, uint64_t end_ns)
{
	for (size_t set = 0; requests->rows.count && set < ARRAY_SIZE(requests->open); set++) {
		for (size_t way = 0; way < REQUEST_WAYS; way++) {
			struct open_request *open = &requests->open[set][way];

			if (open->epoch == requests->epoch && is_overdue(requests, open, end_ns))
				give_up(requests, open, end_ns, "the capture ended");
		}
	}
	/* Rows that nothing selected has touched sort last, with no count. */
	for (size_t i = 0; i < requests->rows.count; i++)
		requests->rows.rows[i].count = requests->devices[i].counts[REQUESTS_ISSUED] +
					       requests->devices[i].counts[REQUESTS_UNMATCHED];
	tally_sort(&requests->rows);
}
