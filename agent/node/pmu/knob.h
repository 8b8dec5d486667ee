/* SPDX-License-Identifier: MIT */
/* The settings in a PMU's tune folder. They act on the hardware, whoever is tracing. */
#ifndef AUXTAP_AGENT_NODE_PMU_KNOB_H
#define AUXTAP_AGENT_NODE_PMU_KNOB_H

#include "agent/node/plan/pmu.h"

struct knob {
	const char *name; /* NULL ends a table. */
	uint32_t max;
	const char *help;
};

struct knob_setting {
	const struct knob *knob;
	uint32_t value;
};

/* Checks "KNOB=VALUE" against the knobs of a PMU's row. */
enum status knob_parse(const char *pmu, const char *text, struct knob_setting *setting);
int knob_read(const char *pmu, const struct knob *knob, uint32_t *value);
/* Says why a knob could not be read or written. */
enum status knob_refused(const char *pmu, const struct knob *knob, int error);

/* Sets a knob and reads it back. Until knobs_keep() or knobs_restore(), a signal undoes it. */
enum status knob_change(const char *pmu, const struct knob_setting *setting, uint32_t *before);
void knobs_keep(void);
/* Undoes every change, with no need to open a file. */
enum status knobs_restore(void);

/* For a row's hooks: check the settings of --tune; then apply them, and describe every knob. */
enum status knobs_check(const struct plan *plan, const struct event *event);
enum status knobs_apply(const struct plan *plan, const struct event *event,
			struct description *description);

#endif
