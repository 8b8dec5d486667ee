// SPDX-License-Identifier: MIT
#include "agent/desk/decode/task_names.h"

#include "proto/base/text.h"

static size_t way_of(const struct task_name *set, uint32_t tid)
{
	size_t way = 0;

	while (way < TASK_NAME_WAYS - 1 && set[way].tid != tid)
		way++;
	return way;
}

static void put_first(struct task_names *names, struct task_name name)
{
	struct task_name *set = names->sets[name.tid % TASK_NAME_SETS];

	memmove(set + 1, set, way_of(set, name.tid) * sizeof(*set));
	set[0] = name;
}

const char *task_name(struct task_names *names, uint32_t tid)
{
	struct task_name *set = names->sets[tid % TASK_NAME_SETS];
	size_t way = way_of(set, tid);

	if (!tid)
		return names->in_pid_namespace ? NULL : "swapper";
	if (set[way].tid != tid || !set[way].text[0])
		return NULL;
	if (way)
		put_first(names, set[way]);
	return set->text;
}

void task_names_learn(struct task_names *names, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	struct task_name name = { 0 };

	take_u32(&body); /* pid */
	if (record->type == PERF_RECORD_COMM) {
		name.tid = take_u32(&body);
		memcpy(name.text, body.at, MIN(body.left, sizeof(name.text) - 1));
	} else {
		const char *inherited;

		take_u32(&body); /* The parent's pid. */
		name.tid = take_u32(&body);
		inherited = task_name(names, take_u32(&body));
		text_copy(name.text, sizeof(name.text), inherited ? inherited : "");
	}
	if (!body.overrun)
		put_first(names, name);
}
