/* SPDX-License-Identifier: MIT */
/* Memory that is resident from the start, so that a recording cannot run out of it halfway. */
#ifndef AUXTAP_PLATFORM_PROCESS_MEMORY_H
#define AUXTAP_PLATFORM_PROCESS_MEMORY_H

#include <stddef.h>

size_t memory_page_bytes(void);

/* Zeroed, page-aligned and resident, and left out of forked children. NULL if there is none. */
void *memory_reserve(size_t bytes);
/* The same, of a file, which first gets that many bytes on its disk. Returns 0 or an error. */
int memory_map_file(int fd, size_t bytes, void **memory);
void memory_release(void *memory, size_t bytes);
/* What reserving that many bytes takes: whole pages. */
size_t memory_taken(size_t bytes);

/* Makes the program's static data and the calling thread's stack resident. */
void memory_prefault(void);
/* Makes the RELRO segment read-only. A dynamic linker would, but musl's static start does not. */
void memory_protect_relocated(void);

#endif
