/* SPDX-License-Identifier: MIT */
/* Selects events by the names that the user gave. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_CHOICE_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_CHOICE_H

#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"

/*
 * Refuses a glob that matches no event of any of the captures, because the empty report would look
 * like an all-clear. The list of captures ends with NULL.
 */
enum status choose_events(struct selection *selection, struct name_list globs,
			  const struct capture *const *captures);

#endif
