// SPDX-License-Identifier: MIT
#include "agent/node/plan/tuning.h"

enum status plan_check_tuning(const struct plan *plan)
{
	for_each_event(event, plan)
		if (event->row->tune)
			return STATUS_OK;
	if (plan->settings->tune_count)
		return misuse("--tune %s: no event of this capture has knobs; add -e hisi_ptt",
			      plan->settings->tunes[0]);
	return STATUS_OK;
}

enum status plan_tune(const struct plan *plan, struct description *description)
{
	enum status status = STATUS_OK;

	for_each_event(event, plan)
		if (!status && event->row->tune)
			status = event->row->tune(plan, event, description);
	return status;
}

enum status plan_untune(void)
{
	enum status status = STATUS_OK;

	for_each_row(row)
		if (row->untune && row->untune())
			status = STATUS_FAILED;
	return status;
}
