// SPDX-License-Identifier: MIT
#include "agent/desk/export/export_table.h"

static enum status export_csv(struct reader *reader, const struct export_target *target)
{
	return export_table(reader, target, TABLE_CSV);
}

const struct export_row csv_export = {
	.name = "csv",
	.is_table = true,
	.write = export_csv,
};
