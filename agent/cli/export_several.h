/* SPDX-License-Identifier: MIT */
/* The part of export that opens several captures, for a format that holds them side by side. */
#ifndef AUXTAP_AGENT_CLI_EXPORT_SEVERAL_H
#define AUXTAP_AGENT_CLI_EXPORT_SEVERAL_H

#include "agent/cli/options/selection_options.h"
#include "agent/desk/export/export.h"

enum status export_several(const struct operands *operands, struct selection_settings *selecting,
			   joint_exporter *write, const struct export_target *target);

#endif
