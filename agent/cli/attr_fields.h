/* SPDX-License-Identifier: MIT */
/* The fields of an attr, under the names that struct perf_event_attr gives them. */
#ifndef AUXTAP_AGENT_CLI_ATTR_FIELDS_H
#define AUXTAP_AGENT_CLI_ATTR_FIELDS_H

#include "proto/perf/perf_abi.h"

enum attr_form {
	ATTR_AS_NUMBER,
	ATTR_AS_BITS,
	ATTR_AS_FLAG,
};

struct attr_field {
	const char *name; /* Valid during the visit. */
	uint64_t value;
	enum attr_form form;
};

typedef void attr_visitor(const struct attr_field *field, void *context);

/* Of a union, it visits the member that the flags choose. */
void attr_fields_visit(const struct perf_attr *attr, attr_visitor *visit, void *context);

#endif
