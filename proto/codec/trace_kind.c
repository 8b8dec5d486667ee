// SPDX-License-Identifier: MIT
#include "proto/codec/trace_kind.h"

static const struct trace_kind kinds[TRACE_KINDS] = {
	[TRACE_NONE] = { "aux", CODEC_HINT_BYTES, 1, 0, false, 0 },
	[TRACE_INTEL_PT] = { "intel_pt", CODEC_HINT_BYTES, 1, 0, true, 4 },
	[TRACE_INTEL_BTS] = { "intel_bts", CODEC_HINT_BYTES, 24, 24, false, 4 },
	[TRACE_CS_ETM] = { "cs_etm", CODEC_HINT_CORESIGHT, 16, 0, true, 4 },
	[TRACE_ARM_SPE] = { "arm_spe", CODEC_HINT_BYTES, 1, 0, false, 4 },
	[TRACE_S390_CPUMSF] = { "s390_cpumsf", CODEC_HINT_BYTES, 1, 0, false, 4 },
	[TRACE_HISI_PTT] = { "hisi_ptt", CODEC_HINT_HISI_PTT, 32, 0, false, 8 },
};

const struct trace_kind *trace_kind(uint32_t id)
{
	return &kinds[id < TRACE_KINDS ? id : TRACE_NONE];
}
