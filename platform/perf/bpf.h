/* SPDX-License-Identifier: MIT */
/* The BPF programs that are loaded. Listing them takes CAP_SYS_ADMIN, and no heap. */
#ifndef AUXTAP_PLATFORM_PERF_BPF_H
#define AUXTAP_PLATFORM_PERF_BPF_H

#include "proto/base/bytes.h"

#define BPF_MAX_FUNCTIONS 256 /* The kernel's limit for one program. */
#define BPF_TAG_BYTES	  8
#define BPF_NAME_SIZE	  16

/* Each array has an entry for each function that the kernel has compiled to machine code. */
struct bpf_program {
	uint32_t id;
	char name[BPF_NAME_SIZE];
	uint32_t function_count; /* 0 if it is interpreted, or its addresses are hidden from us. */
	uint64_t addresses[BPF_MAX_FUNCTIONS];
	uint32_t lengths[BPF_MAX_FUNCTIONS];
	uint8_t tags[BPF_MAX_FUNCTIONS][BPF_TAG_BYTES]; /* Hashes of the instructions. */
};

/* Start with an id of 0. Returns false after the last, or if we may not list them. */
bool bpf_program_next(struct bpf_program *program);

#endif
