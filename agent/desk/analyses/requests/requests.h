/* SPDX-License-Identifier: MIT */
/* What another analysis can add to that of the requests. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUESTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUESTS_H

#include "agent/desk/analyses/analysis.h"

/*
 * Times it as a request to its device, and makes a finding if it was slow or never ended. A finding
 * for its error is left to the caller.
 */
void requests_count_transaction(struct analysis_context *context,
				const struct i2c_transaction *transaction);

#endif
