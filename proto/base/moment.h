/* SPDX-License-Identifier: MIT */
/* A date or a time of day, as people type one. */
#ifndef AUXTAP_PROTO_BASE_MOMENT_H
#define AUXTAP_PROTO_BASE_MOMENT_H

#include "proto/base/bytes.h"

/*
 * The first and the last nanosecond since 1970 that a text means: a date is a whole day, and 04:00
 * a whole minute. What lies outside 64 bits becomes 0 or UINT64_MAX.
 */
struct moment {
	uint64_t first_ns, last_ns;
};

/*
 * Reads "2026-03-02", "2026-03-02 04:00" or "2026-03-02T04:00:30.5+01:00", which are in UTC unless
 * they have an offset; "now", "today" or "yesterday"; or a time before now_ns, such as "3d".
 * Returns 0, -EINVAL for another form, or -ERANGE for a day or a time that does not exist.
 */
int moment_parse(struct moment *moment, const char *typed, uint64_t now_ns);

#endif
