// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/request_pairing.h"

#include <stdio.h>

#include "agent/desk/analyses/requests/disk_names.h"

/*
 * A request is overdue after OVERDUE_FACTOR times the slowest good one of its device, but no sooner
 * than OVERDUE_NS. On a device that has finished none, it is overdue after OVERDUE_FIRST_NS.
 */
#define OVERDUE_FACTOR	 4
#define OVERDUE_NS	 (100 * NS_PER_MS)
#define OVERDUE_FIRST_NS NS_PER_S
/* The block layer's default. A request that took this long met it, even if it then succeeded. */
#define TIMEOUT_NS (30 * NS_PER_S)

const struct finding_kind timeout_finding = { "timeout", "Timeout", RANK_FAULT };
const struct finding_kind failed_request_finding = { "failed_request", "Failed request",
						     RANK_FAULT };
const struct finding_kind unfinished_request_finding = { "unfinished_request", "Unfinished request",
							 RANK_FAULT };

bool requests_init(struct requests *requests, const struct capture *capture,
		   struct findings *findings)
{
	requests->capture = capture;
	requests->findings = findings;
	requests->epoch = 1;
	return tally_init(&requests->rows, REQUEST_MAX_DEVICES);
}

void requests_free(struct requests *requests)
{
	for (size_t i = 0; i < requests->rows.count; i++) {
		distribution_free(&requests->devices[i].latency_ns);
		for (size_t operation = 0; operation < REQUEST_OPERATIONS; operation++)
			distribution_free(&requests->devices[i].operations[operation].latency_ns);
	}
	tally_free(&requests->rows);
}

void requests_expect(struct requests *requests, struct request_role role, bool sees_every_hit)
{
	requests->sees_results[role.kind] |= role.phase == PHASE_RESULT && sees_every_hit;
	requests->has_phase[role.kind][role.phase] = true;
}

static struct timed_request timed(struct requests *requests, const struct open_request *open,
				  uint64_t now_ns)
{
	return (struct timed_request){ .key = open->key,
				       .device = &requests->devices[open->device],
				       .submitter = open->submitter,
				       .operation = open->operation,
				       .time_ns = open->time_ns,
				       .duration_ns = MAX(now_ns, open->time_ns) - open->time_ns };
}

/* The finding says what happened, after how long if that is known, and why. */
static void note_fault(struct requests *requests, const struct finding_kind *kind,
		       const struct timed_request *request, uint64_t time_ns, const char *cause)
{
	const char *verb = kind == &timeout_finding	     ? "timed out"
			   : kind == &failed_request_finding ? "failed"
							     : "had no result";
	char happened[2 * REQUEST_TEXT_SIZE];

	if (request->duration_ns)
		snprintf(happened, sizeof(happened), "%s after %s: %s", verb,
			 duration_text(request->duration_ns).text, cause);
	else
		snprintf(happened, sizeof(happened), "%s: %s", verb, cause);
	request_note_finding(requests->findings, kind, request, time_ns, cause, happened);
}

static uint16_t device_of(struct requests *requests, const struct request_step *step)
{
	struct tally_row *row =
		tally_row(&requests->rows, request_kinds[step->key.kind]->name, step->device);
	struct request_device *device = &requests->devices[row->index];

	if (!row->count++) {
		text_copy(device->id, sizeof(device->id), row->name);
		device->disk = disk_name(requests->capture, device->id);
	}
	return (uint16_t)row->index;
}

static struct open_request *set_of(struct requests *requests, const struct request_key *key)
{
	return requests->open[request_key_hash(key, REQUEST_SET_BITS)];
}

static bool is_overdue(const struct requests *requests, const struct open_request *open,
		       uint64_t now_ns)
{
	uint64_t slowest_ns = requests->devices[open->device].slowest_good_ns;

	return now_ns > open->time_ns &&
	       now_ns - open->time_ns > (slowest_ns ? MAX(OVERDUE_FACTOR * slowest_ns, OVERDUE_NS)
						    : OVERDUE_FIRST_NS);
}

/*
 * Finds the open request with this key. Of several it takes the oldest that is still in time, if
 * any is. An overdue one's result may have been dropped, and each later one would then look slow.
 */
static struct open_request *find(struct requests *requests, const struct request_key *key,
				 uint64_t now_ns)
{
	struct open_request *set = set_of(requests, key), *oldest = NULL, *in_time = NULL;

	for (struct open_request *open = set; open < set + REQUEST_WAYS; open++) {
		if (open->epoch != requests->epoch || !request_keys_equal(&open->key, key))
			continue;
		if (!oldest || open->time_ns < oldest->time_ns)
			oldest = open;
		if (!is_overdue(requests, open, now_ns) &&
		    (!in_time || open->time_ns < in_time->time_ns))
			in_time = open;
	}
	return in_time ? in_time : oldest;
}

/* Counts a request's outcome and passes it on. */
static void end_as(struct requests *requests, struct open_request *open,
		   struct timed_request request, enum request_count outcome, const char *failure)
{
	open->epoch = 0;
	if (!open->selected)
		return;
	request.device->counts[REQUESTS_IN_FLIGHT]--;
	request.device->counts[outcome]++;
	request.outcome = outcome;
	requests->on_end(requests->context, &request, failure);
}

/* Ends one that has had no result and is no finding. */
static void close_as(struct requests *requests, struct open_request *open,
		     enum request_count outcome, uint64_t now_ns)
{
	end_as(requests, open, timed(requests, open, now_ns), outcome, "");
}

static void give_up(struct requests *requests, struct open_request *open, uint64_t now_ns,
		    const char *cause)
{
	struct timed_request request = timed(requests, open, now_ns);

	if (!requests_are_trusted(requests, open->key.kind)) {
		close_as(requests, open, REQUESTS_UNTRACKED, now_ns);
		return;
	}
	request.has_failed = true;
	if (open->selected)
		note_fault(requests, &unfinished_request_finding, &request, open->time_ns, cause);
	end_as(requests, open, request, REQUESTS_UNFINISHED, "");
}

/* An earlier request with the same key is still open. */
static void supersede(struct requests *requests, struct open_request *open, uint64_t now_ns)
{
	if (!requests->sees_results[open->key.kind])
		close_as(requests, open, REQUESTS_UNTRACKED, now_ns);
	else if (requests->has_phase[open->key.kind][PHASE_REQUEUE])
		return; /* It was not requeued, so these are two requests with one key. */
	else if (is_overdue(requests, open, now_ns))
		give_up(requests, open, now_ns, "it was issued again");
	else
		close_as(requests, open, REQUESTS_REISSUED, now_ns);
}

static struct open_request *free_place(struct requests *requests, const struct request_key *key,
				       uint64_t now_ns)
{
	struct open_request *set = set_of(requests, key), *oldest = set;

	requests->is_set_used[request_key_hash(key, REQUEST_SET_BITS)] = true;
	for (struct open_request *open = set; open < set + REQUEST_WAYS; open++) {
		if (open->epoch != requests->epoch)
			return open;
		if (open->time_ns < oldest->time_ns)
			oldest = open;
	}
	close_as(requests, oldest, REQUESTS_UNTRACKED, now_ns);
	return oldest;
}

static void issue(struct requests *requests, const struct request_step *step,
		  const struct event_item *item, struct submitter submitter)
{
	struct open_request open = {
		.key = step->key,
		.time_ns = item->time_ns,
		.epoch = requests->epoch,
		.device = device_of(requests, step),
		.operation = (uint8_t)step->operation,
		.selected = item->selected,
		.submitter = submitter,
	};
	struct request_device *device = &requests->devices[open.device];
	uint64_t *counts = device->counts;

	open.selected |= requests->by_task && open.submitter.is_selected;
	counts[REQUESTS_ISSUED] += open.selected;
	counts[REQUESTS_IN_FLIGHT] += open.selected;
	device->operations[step->operation].issued += open.selected;
	if (item->time_ns < requests->loss_until_ns) {
		close_as(requests, &open, REQUESTS_CUT, item->time_ns);
		return;
	}
	*free_place(requests, &step->key, item->time_ns) = open;
	if (requests->sees_results[step->key.kind])
		counts[REQUESTS_MOST_IN_FLIGHT] =
			MAX(counts[REQUESTS_MOST_IN_FLIGHT], counts[REQUESTS_IN_FLIGHT]);
}

/* open is NULL for a result whose request was not seen. */
static bool conclude(struct requests *requests, struct open_request *open,
		     const struct request_step *step, const struct event_item *item)
{
	struct timed_request request =
		open ? timed(requests, open, item->time_ns)
		     : (struct timed_request){
			       .key = step->key,
			       .device = &requests->devices[device_of(requests, step)]
		       };
	struct request_device *device = request.device;
	uint64_t latency_ns = request.duration_ns;
	/* A result comes in whichever task it interrupts, and that is not the request's. */
	bool is_result_selected = item->selected && !(open && requests->by_task);
	/* Where results are missed, this one may belong to a later request with the same key. */
	bool timed_out = step->timed_out ||
			 (latency_ns >= TIMEOUT_NS && requests->sees_results[step->key.kind]);

	request.has_failed = timed_out || step->failure[0];
	if (open)
		end_as(requests, open, request, REQUESTS_COMPLETED, step->failure);
	if (open && !request.has_failed)
		device->slowest_good_ns = MAX(device->slowest_good_ns, MAX(latency_ns, 1));
	if (item->selected && !open)
		device->counts[REQUESTS_UNMATCHED]++;
	if (request.has_failed && (is_result_selected || (open && open->selected))) {
		device->counts[timed_out ? REQUESTS_TIMED_OUT : REQUESTS_FAILED]++;
		if (!step->has_finding)
			note_fault(requests, timed_out ? &timeout_finding : &failed_request_finding,
				   &request, item->time_ns,
				   step->failure[0] ? step->failure : "it succeeded in the end");
	}
	if (!open || !open->selected)
		return true;
	return distribution_add(&device->latency_ns, latency_ns) &&
	       distribution_add(&device->operations[request.operation].latency_ns, latency_ns);
}

static void remember(struct requests *requests, const struct request_key *key,
		     struct submitter submitter)
{
	submitters_remember(&requests->submitters,
			    (struct submission){ *key, submitter, requests->epoch });
}

bool requests_take(struct requests *requests, struct request_role role,
		   const struct event_item *item)
{
	struct request_step step;
	struct open_request *open;

	request_step_read(&step, role, item);
	open = find(requests, &step.key, item->time_ns);
	if (step.phase == PHASE_RESULT)
		return conclude(requests, open, &step, item);
	if (step.phase == PHASE_SUBMIT ||
	    (step.phase == PHASE_INSERT && !requests->has_phase[role.kind][PHASE_SUBMIT]))
		remember(requests, &step.key, submitter_of(item));
	if (step.phase == PHASE_REQUEUE && open) {
		remember(requests, &step.key, open->submitter);
		close_as(requests, open, REQUESTS_REISSUED, item->time_ns);
	}
	if (step.phase == PHASE_ISSUE && open)
		supersede(requests, open, item->time_ns);
	if (step.phase == PHASE_ISSUE)
		issue(requests, &step, item,
		      submitters_take(&requests->submitters, &step.key, requests->epoch, item));
	return true;
}

/* A logged timeout counts only where the tracepoints, which say more, cannot show it. */
bool requests_take_log_line(struct requests *requests, const struct event_item *item)
{
	for (size_t i = 0; i < REQUEST_KINDS; i++) {
		const struct request_kind *kind = request_kinds[i];
		char device[DEVICE_NAME_SIZE];
		struct finding *finding;

		if (requests->sees_results[i] || !kind->is_timeout_line ||
		    !kind->is_timeout_line(item->line.text, device))
			continue;
		finding = findings_note(
			requests->findings, &timeout_finding,
			(struct occurrence){ .key = device, .time_ns = item->time_ns });
		if (finding) {
			text_copy(finding->device, sizeof(finding->device), device);
			text_copy(finding->text, sizeof(finding->text), item->line.text);
		}
		return true;
	}
	return false;
}

typedef void request_closer(struct requests *requests, struct open_request *open, uint64_t now_ns);

static void close_all(struct requests *requests, request_closer *close, uint64_t now_ns)
{
	for (size_t set = 0; requests->rows.count && set < ARRAY_SIZE(requests->open); set++) {
		if (!requests->is_set_used[set])
			continue;
		requests->is_set_used[set] = false;
		for (size_t way = 0; way < REQUEST_WAYS; way++)
			if (requests->open[set][way].epoch == requests->epoch)
				close(requests, &requests->open[set][way], now_ns);
	}
}

static void close_at_loss(struct requests *requests, struct open_request *open, uint64_t now_ns)
{
	close_as(requests, open, REQUESTS_CUT, now_ns);
}

void requests_cut(struct requests *requests, uint64_t since_ns, uint64_t until_ns)
{
	close_all(requests, close_at_loss, since_ns);
	requests->epoch++;
	requests->loss_until_ns = MAX(requests->loss_until_ns, until_ns);
}

/* Where a slice was cut, the result may have come a moment later. So it is slow at worst. */
static void close_at_end(struct requests *requests, struct open_request *open, uint64_t end_ns)
{
	if (!requests->ends_early && is_overdue(requests, open, end_ns))
		give_up(requests, open, end_ns, "the capture ended");
	else
		close_as(requests, open, REQUESTS_IN_FLIGHT, end_ns);
}

static void end_without_result(struct requests *requests, struct open_request *open,
			       const struct i2c_transaction *transaction)
{
	uint64_t end_ns = transaction->end_ns;

	if (transaction->cutoff == I2C_CUT_BY_LOSS)
		close_at_loss(requests, open, end_ns);
	else if (transaction->cutoff == I2C_CUT_BY_LIMIT || transaction->is_stopped_by_mux)
		close_as(requests, open, REQUESTS_UNTRACKED, end_ns);
	else if (transaction->cutoff == I2C_CUT_BY_END)
		close_at_end(requests, open, end_ns);
	else
		give_up(requests, open, end_ns, "the next one began");
}

bool requests_take_transaction(struct requests *requests, const struct i2c_transaction *transaction)
{
	struct request_step step = {
		.key = { .unit = transaction->bus,
			 .kind = i2c_is_smbus_alone(transaction) ? REQUEST_INDEX_smbus
								 : REQUEST_INDEX_i2c },
		.operation = OPERATION_TRANSFER,
		.timed_out = transaction->outcome == I2C_TIMEOUT,
		.has_finding = transaction->outcome != I2C_OK,
	};
	struct event_item item = transaction->start;
	struct submitter submitter = { .tid = item.sample.tid };
	struct open_request *open;

	text_copy(submitter.task, sizeof(submitter.task), item.task ? item.task : "");
	text_copy(step.device, sizeof(step.device), i2c_device_text(transaction).text);
	i2c_failure_text(transaction, step.failure);
	item.selected = transaction->selected;
	if (transaction->has_start)
		issue(requests, &step, &item, submitter);
	open = find(requests, &step.key, transaction->end_ns);
	item.time_ns = transaction->end_ns;
	if (transaction->outcome != I2C_NO_RESULT)
		return conclude(requests, open, &step, &item);
	if (open)
		end_without_result(requests, open, transaction);
	return true;
}

void requests_finish(struct requests *requests, uint64_t end_ns)
{
	close_all(requests, close_at_end, end_ns);
	/* Rows that nothing selected has touched sort last, with no count. */
	for (size_t i = 0; i < requests->rows.count; i++)
		requests->rows.rows[i].count = requests->devices[i].counts[REQUESTS_ISSUED] +
					       requests->devices[i].counts[REQUESTS_UNMATCHED];
	tally_sort(&requests->rows);
}
