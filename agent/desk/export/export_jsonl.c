// SPDX-License-Identifier: MIT
#include "agent/desk/export/export_table.h"

static enum status export_jsonl(struct reader *reader, const struct export_target *target)
{
	return export_table(reader, target, TABLE_JSONL);
}

const struct export_row jsonl_export = {
	.name = "jsonl",
	.is_table = true,
	.write = export_jsonl,
};
