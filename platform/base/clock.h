/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_BASE_CLOCK_H
#define AUXTAP_PLATFORM_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define CLOCK_NEVER UINT64_MAX

/* Never stepped and never slewed, so it keeps pace with the kernel's perf clock. */
uint64_t clock_steady_ns(void);
/* How far a clock of clock_gettime() is ahead of the steady one, modulo 2^64. */
uint64_t clock_offset_ns(int clock_id);
/* How long all the threads of this process have run. */
uint64_t clock_cpu_ns(void);
/* Since 1970, as far as this machine knows. */
uint64_t clock_wall_ns(void);
/* The wall time of the boot, which only a step of the clock or a suspend moves. It may wrap. */
uint64_t clock_boot_wall_ns(void);
/* When this program was built, in seconds since 1970. A wall clock before that is unset. */
uint64_t clock_build_s(void);
bool clock_is_unset(void);

#endif
