// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/timed_request.h"

#include <inttypes.h>
#include <stdio.h>

void request_note_finding(struct findings *findings, const struct finding_kind *kind,
			  const struct timed_request *request, uint64_t time_ns, const char *cause,
			  const char *happened)
{
	const struct request_kind *request_kind = request_kinds[request->key.kind];
	const struct submitter *submitter = &request->submitter;
	const struct request_device *device = request->device;
	char key[FINDING_KEY_SIZE], what[REQUEST_TEXT_SIZE], who[REQUEST_TEXT_SIZE] = "";
	char where[REQUEST_TEXT_SIZE];
	struct finding *finding;

	snprintf(key, sizeof(key), "%s %s %s", request_kind->name, device->id, cause);
	finding = findings_note(findings, kind,
				(struct occurrence){ .key = key,
						     .time_ns = time_ns,
						     .lost_ns = request->duration_ns,
						     .task = submitter->task,
						     .tid = submitter->tid });
	if (!finding)
		return;
	request_kind->describe(&request->key, what);
	if (device->disk.text[0])
		snprintf(where, sizeof(where), "%s (%s)", device->disk.text, device->id);
	else
		text_copy(where, sizeof(where), device->id);
	if (submitter->task[0])
		snprintf(who, sizeof(who), "; issued by %s (%" PRIu32 ")", submitter->task,
			 submitter->tid);
	text_copy(finding->device, sizeof(finding->device), device->id);
	snprintf(finding->text, sizeof(finding->text), "%s %s on %s %s%s", request_kind->name, what,
		 where, happened, who);
}
