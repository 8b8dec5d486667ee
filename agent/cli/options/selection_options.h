/* SPDX-License-Identifier: MIT */
/* The options with which dump, report and export select a part of a capture. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_SELECTION_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_SELECTION_OPTIONS_H

#include "agent/cli/options/options.h"
#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"

/* Start from all zeros. */
struct selection_settings {
	struct text_list requesters, types, events, tasks, pmbus;
	const char *cpus, *tags, *address, *entries, *time, *tick_ns, *clock;
	/* Optional, for captures that are shown together: all of them, and then NULL. */
	const struct capture *const *together;
	struct selection selection;
	struct selection_matches matches;
};

extern const struct option selection_options[];

/*
 * Fills in the selection. What the words mean depends on the capture. Of captures that are shown
 * together, only one need have an event or a PCIe trace that they ask for.
 */
enum status selection_settle(struct selection_settings *settings, const struct capture *capture);

#endif
