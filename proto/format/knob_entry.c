// SPDX-License-Identifier: MIT
#include "proto/format/knob_entry.h"

void knob_entry_put(struct packer *packer, const struct knob_entry *entry)
{
	put_text(packer, entry->pmu);
	put_text(packer, entry->name);
	put_u32(packer, entry->value);
	put_u32(packer, entry->before);
}

bool knob_entry_take(struct cursor *cursor, struct knob_entry *entry)
{
	take_text(cursor, entry->pmu, sizeof(entry->pmu));
	take_text(cursor, entry->name, sizeof(entry->name));
	entry->value = take_u32(cursor);
	entry->before = take_u32(cursor);
	return !cursor->overrun;
}
