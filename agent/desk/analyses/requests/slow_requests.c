// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/slow_requests.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/base/text_cells.h"
#include "agent/desk/base/wording.h"
#include "proto/base/digits.h"

/* A busy disk or an emulated guest delays a request by less than this as a matter of course. */
#define FLOOR_NS       (250 * NS_PER_MS)
#define USUAL_FACTOR   20
#define ALWAYS_SLOW_NS NS_PER_S

#define TEXT_ROWS	  5
#define JSON_ROWS	  100
#define DEVICE_COLUMNS	  12
#define OPERATION_COLUMNS 9

const struct finding_kind slow_request_finding = { "slow_request", "Slow request", RANK_DELAY };

static int slowest_first(const void *left, const void *right)
{
	const struct timed_request *a = left, *b = right;

	if (a->duration_ns != b->duration_ns)
		return a->duration_ns < b->duration_ns ? 1 : -1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static bool is_open(const struct timed_request *request)
{
	return request->outcome != REQUESTS_COMPLETED;
}

static bool may_be_slow(const struct timed_request *request)
{
	return request->duration_ns >= FLOOR_NS && !request->has_failed;
}

/* Drops those that will be neither listed nor judged. */
static void thin_out(struct slow_requests *slow)
{
	qsort(slow->kept, slow->count, sizeof(*slow->kept), slowest_first);
	while (slow->count > SLOW_REQUESTS_KEPT ||
	       (slow->count > JSON_ROWS && slow->kept[slow->count - 1].duration_ns < FLOOR_NS))
		slow->unjudged += may_be_slow(&slow->kept[--slow->count]);
	slow->least_ns = slow->kept[slow->count - 1].duration_ns;
	if (slow->count < SLOW_REQUESTS_KEPT)
		slow->least_ns = MIN(slow->least_ns, FLOOR_NS - 1);
}

void slow_requests_take(struct slow_requests *slow, const struct timed_request *request)
{
	if (request->duration_ns <= slow->least_ns) {
		slow->unjudged += may_be_slow(request);
		return;
	}
	slow->kept[slow->count++] = *request;
	if (slow->count == ARRAY_SIZE(slow->kept))
		thin_out(slow);
}

/* The median for its device and operation, or 0 if no other was timed. */
static uint64_t usual_ns(const struct timed_request *request)
{
	struct distribution *all = &request->device->operations[request->operation].latency_ns;

	return all->count > !is_open(request) ? distribution_percentiles(all).p50 : 0;
}

static void judge(const struct timed_request *request, struct findings *findings)
{
	uint64_t usual = usual_ns(request);
	const char *took = is_open(request) ? "was still open at the end, after" : "took";
	char happened[REQUEST_TEXT_SIZE], comparison[REQUEST_TEXT_SIZE / 2] = "";

	/* On a busy device, it is no fault to take several times the median. */
	if (usual < FLOOR_NS && request->duration_ns < MIN(USUAL_FACTOR * usual, ALWAYS_SLOW_NS))
		return;
	if (usual)
		snprintf(comparison, sizeof(comparison),
			 usual < FLOOR_NS ? ", where %s is usual" : ", and most take %s or more",
			 duration_text(usual).text);
	snprintf(happened, sizeof(happened), "%s %.15s%s", took,
		 duration_text(request->duration_ns).text, comparison);
	request_note_finding(findings, &slow_request_finding, request, request->time_ns,
			     request_operation_names[request->operation], happened);
}

void slow_requests_finish(struct slow_requests *slow, const bool is_trusted[REQUEST_KINDS],
			  struct findings *findings)
{
	qsort(slow->kept, slow->count, sizeof(*slow->kept), slowest_first);
	for (const struct timed_request *each = slow->kept; each < slow->kept + slow->count; each++)
		if (may_be_slow(each) && is_trusted[each->key.kind])
			judge(each, findings);
}

static bool has_sector(const struct timed_request *request)
{
	return request_kinds[request->key.kind]->tag_is_sector &&
	       request->operation != OPERATION_FLUSH;
}

static void write_row(const struct timed_request *request, struct writer *out)
{
	const struct submitter *submitter = &request->submitter;
	struct short_text sector = { "-" };

	if (has_sector(request))
		*spell_decimal(sector.text, request->key.tag, 0) = '\0';
	write_format(out, "  %11s %c%9s", seconds_text(request->time_ns).text,
		     is_open(request) ? '>' : ' ', duration_text(request->duration_ns).text);
	write_cell(out, request_device_name(request->device), DEVICE_COLUMNS);
	write_cell(out, request_operation_names[request->operation], OPERATION_COLUMNS);
	write_format(out, " %12s", sector.text);
	write_cell(out, submitter->task, 0);
	if (submitter->tid)
		write_format(out, " (%" PRIu32 ")", submitter->tid);
	write_string(out, "\n");
}

void slow_requests_write_text(const struct slow_requests *slow, struct writer *out)
{
	if (slow->count)
		write_format(out, "\nSlowest requests\n  %11s %10s  %-*s  OPERATION %12s  TASK\n",
			     "TIME", "TOOK", DEVICE_COLUMNS, "DEVICE", "SECTOR");
	for (size_t i = 0; i < MIN(slow->count, TEXT_ROWS); i++)
		write_row(&slow->kept[i], out);
}

void slow_requests_write_json(const struct slow_requests *slow, struct json *json, size_t most_rows)
{
	json_begin_array(json, "slowest_requests");
	for (size_t i = 0; i < MIN(MIN(slow->count, JSON_ROWS), most_rows); i++) {
		const struct timed_request *request = &slow->kept[i];
		const struct submitter *submitter = &request->submitter;
		uint64_t usual = usual_ns(request);

		json_begin_object(json, NULL);
		json_string(json, "kind", request_kinds[request->key.kind]->name);
		json_string(json, "device", request->device->id);
		json_string(json, "name", request_device_name(request->device));
		json_string(json, "operation", request_operation_names[request->operation]);
		json_number_or_null(json, "sector", request->key.tag, has_sector(request));
		json_number(json, "time_ns", request->time_ns);
		json_number(json, "duration_ns", request->duration_ns);
		json_number_or_null(json, "usual_ns", usual, usual);
		json_bool(json, "unfinished", is_open(request));
		json_string(json, "task", submitter->task[0] ? submitter->task : NULL);
		json_number_or_null(json, "tid", submitter->tid, submitter->tid);
		json_end_object(json);
	}
	json_end_array(json);
}
