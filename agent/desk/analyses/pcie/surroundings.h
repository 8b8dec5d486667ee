/* SPDX-License-Identifier: MIT */
/* The TLPs around the findings, as lines of dump. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_SURROUNDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_SURROUNDINGS_H

#include "agent/base/json.h"
#include "agent/desk/analyses/findings.h"
#include "agent/desk/decode/tlp_line.h"

struct surroundings;

/* NULL if memory runs out. */
struct surroundings *surroundings_new(const struct findings *findings, struct line_format format);
void surroundings_free(struct surroundings *around);
/* Takes every TLP, selected or not. */
void surroundings_take(struct surroundings *around, const struct tlp_decoder *decoder);
/* A failed completion's request is among them, however long before it came. */
void surroundings_write_json(const struct surroundings *around, struct json *json, const char *key,
			     const struct finding *finding);

#endif
