// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/request_kind.h"

#include "proto/pcie/ptt_layout.h"

#define UNIT_SHIFT 40

#define DECLARE(name) extern const struct request_kind name##_requests;
#define ADDRESS(name) &name##_requests,

REQUEST_KIND_ROWS(DECLARE)
const struct request_kind *const request_kinds[REQUEST_KINDS] = { REQUEST_KIND_ROWS(ADDRESS) };

const char *const request_operation_names[REQUEST_OPERATIONS] = {
	[OPERATION_READ] = "read",	   [OPERATION_WRITE] = "write",
	[OPERATION_FLUSH] = "flush",	   [OPERATION_DISCARD] = "discard",
	[OPERATION_TRANSFER] = "transfer", [OPERATION_OTHER] = "other",
};

bool request_keys_equal(const struct request_key *a, const struct request_key *b)
{
	return a->tag == b->tag && a->unit == b->unit && a->kind == b->kind &&
	       a->operation == b->operation;
}

size_t request_key_hash(const struct request_key *key, unsigned int bits)
{
	return hash_to_bits(key->tag + ((uint64_t)key->unit << UNIT_SHIFT), bits);
}

struct request_role request_role_of(const struct event_type *type)
{
	for (size_t kind = 0; kind < REQUEST_KINDS; kind++)
		for (const struct request_event *event = request_kinds[kind]->events; event->name;
		     event++)
			if (event_type_is(type, event->name))
				return (struct request_role){ (uint8_t)kind,
							      (uint8_t)event->phase };
	return (struct request_role){ 0, PHASE_NONE };
}

void request_step_read(struct request_step *step, struct request_role role,
		       const struct event_item *item)
{
	*step = (struct request_step){ .phase = role.phase, .key.kind = role.kind };
	item_device(item, step->device);
	request_kinds[role.kind]->read(step, item);
}
