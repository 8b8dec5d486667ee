// SPDX-License-Identifier: MIT
#include "proto/format/counter.h"

void counter_entry_put(struct packer *packer, const struct counter_entry *entry)
{
	put_text(packer, entry->name);
	put_text(packer, entry->unit);
	put_text(packer, entry->scale);
	put_u32(packer, entry->flags);
	put_u64(packer, entry->interval_ns);
}

bool counter_entry_take(struct cursor *cursor, struct counter_entry *entry)
{
	take_text(cursor, entry->name, sizeof(entry->name));
	take_text(cursor, entry->unit, sizeof(entry->unit));
	take_text(cursor, entry->scale, sizeof(entry->scale));
	entry->flags = take_u32(cursor);
	entry->interval_ns = take_u64(cursor);
	return !cursor->overrun;
}

void counter_reading_put(struct packer *packer, const struct counter_reading *reading)
{
	put_u64(packer, reading->time_ns);
	put_u32(packer, reading->counter);
	put_u32(packer, reading->cpu);
	put_u64(packer, reading->value);
	put_u64(packer, reading->enabled_ns);
	put_u64(packer, reading->running_ns);
}

bool counter_reading_take(struct cursor *cursor, struct counter_reading *reading)
{
	reading->time_ns = take_u64(cursor);
	reading->counter = take_u32(cursor);
	reading->cpu = take_u32(cursor);
	reading->value = take_u64(cursor);
	reading->enabled_ns = take_u64(cursor);
	reading->running_ns = take_u64(cursor);
	return !cursor->overrun;
}
