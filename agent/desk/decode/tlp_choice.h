/* SPDX-License-Identifier: MIT */
/* Selects requesters and types of TLP from the comma-separated lists that the user gave. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_CHOICE_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_CHOICE_H

#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"

enum status choose_requesters(struct selection *selection, const char *list,
			      const struct capture *capture);
enum status choose_types(struct selection *selection, const char *list);

#endif
