/* SPDX-License-Identifier: MIT */
/* Everything in platform/ reports failure as a negative errno. */
#ifndef AUXTAP_PLATFORM_BASE_RESULT_H
#define AUXTAP_PLATFORM_BASE_RESULT_H

#include <errno.h>

/* For the many calls that return -1 and set errno. */
static inline int result_of(long returned)
{
	return returned < 0 ? -errno : (int)returned;
}

#endif
