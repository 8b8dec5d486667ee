/* SPDX-License-Identifier: MIT */
/* What the formats of a profile share: they write the stacks of the event that a report shows. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PROFILE_PROFILE_EXPORT_H
#define AUXTAP_AGENT_DESK_EXPORT_PROFILE_PROFILE_EXPORT_H

#include "agent/base/writer.h"
#include "agent/desk/analyses/profile/call_tree.h"
#include "agent/desk/export/export.h"

/* Returns false if memory runs out. */
typedef bool profile_writer(struct call_tree *tree, const struct profiled_event *event,
			    struct writer *out);

enum status export_profile(struct reader *reader, const struct export_target *target,
			   profile_writer *write);

#endif
