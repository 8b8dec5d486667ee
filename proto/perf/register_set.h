/* SPDX-License-Identifier: MIT */
/* The registers that a sample can hold on each architecture, under perf's names. */
#ifndef AUXTAP_PROTO_PERF_REGISTER_SET_H
#define AUXTAP_PROTO_PERF_REGISTER_SET_H

#include "proto/base/bytes.h"

#define REGISTER_BITS	   64
#define REGISTER_NAME_SIZE 8

struct register_set {
	const char *arch;  /* How uname's machine starts. */
	const char *names; /* By bit from 0, with a space after each. "-" marks an unused bit. */
	uint64_t usual;	   /* What every CPU and every event offers. */
	uint64_t vg;	   /* The bit of SVE's vector length, or 0. */
};

/* NULL for an architecture that is not in the table. */
const struct register_set *register_set_of(const char *arch);
/* Returns false for a bit that stands for no register. */
bool register_name(const struct register_set *set, unsigned int bit, char name[REGISTER_NAME_SIZE]);

#endif
