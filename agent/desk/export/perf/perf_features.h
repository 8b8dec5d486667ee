/* SPDX-License-Identifier: MIT */
/* The features of an exported perf.data: the capture's own, and those that are derived from it. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_FEATURES_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_FEATURES_H

#include "agent/store/capture.h"

#define BUILD_IDS_MAX_FILES 32768
#define BUILD_IDS_MAX_BYTES ((size_t)8 << 20)

struct perf_features {
	const struct capture *capture;
	struct description derived; /* These take the place of the capture's. */
	uint32_t *build_id_slots;   /* A hash set of 1 + an entry's offset in the feature. */
	size_t build_ids;
	bool build_ids_full;
	uint64_t shared_fields;			  /* See perf_shared_fields(). */
	uint64_t first_sample_ns, last_sample_ns; /* 0 until there is a sample. */
};

/* Free them even if this fails. */
enum status perf_features_init(struct perf_features *features, const struct capture *capture);
void perf_features_free(struct perf_features *features);

/*
 * Collects build ids and sample times from records that are being exported, and notices whether any
 * are compressed.
 */
void perf_features_notice(struct perf_features *features, struct span records);
/* Adds the features that are known only after the last record. */
void perf_features_finish(struct perf_features *features);

/* Its data is NULL if there is no such feature. */
struct span perf_feature(const struct perf_features *features, uint32_t bit);

#endif
