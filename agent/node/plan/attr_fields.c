// SPDX-License-Identifier: MIT
#include "agent/node/plan/attr_fields.h"

#include "proto/base/bytes.h"

/* From bit 0 up. One string, since a table of pointers costs a relocation for each. */
static const char flag_names[] =
	"disabled\0inherit\0pinned\0exclusive\0exclude_user\0exclude_kernel\0exclude_hv\0"
	"exclude_idle\0mmap\0comm\0freq\0inherit_stat\0enable_on_exec\0task\0watermark\0"
	"precise_ip\0mmap_data\0sample_id_all\0exclude_host\0exclude_guest\0"
	"exclude_callchain_kernel\0exclude_callchain_user\0mmap2\0comm_exec\0use_clockid\0"
	"context_switch\0write_backward\0namespaces\0ksymbol\0bpf_event\0aux_output\0cgroup\0"
	"text_poke\0build_id\0inherit_thread\0remove_on_exec\0sigtrap\0";

static void visit_flags(uint64_t flags, attr_visitor *visit, void *context)
{
	unsigned int bit = 0;

	for (const char *name = flag_names; *name; name += strlen(name) + 1, bit++) {
		struct attr_field field = { name, flags >> bit & 1, ATTR_AS_FLAG };

		if (bit == ATTR_PRECISE_SHIFT) {
			field.value = (flags & ATTR_PRECISE_IP) >> bit++;
			field.form = ATTR_AS_NUMBER;
		}
		visit(&field, context);
	}
}

void attr_fields_visit(const struct perf_attr *attr, attr_visitor *visit, void *context)
{
	const struct attr_field fields[] = {
		{ "type", attr->type, ATTR_AS_NUMBER },
		{ "size", attr->size, ATTR_AS_NUMBER },
		{ "config", attr->config, ATTR_AS_BITS },
		{ "config1", attr->config1, ATTR_AS_BITS },
		{ "config2", attr->config2, ATTR_AS_BITS },
		{ "config3", attr->config3, ATTR_AS_BITS },
		{ "config4", attr->config4, ATTR_AS_BITS },
		{ attr->flags & ATTR_FREQ ? "sample_freq" : "sample_period", attr->sample_period,
		  ATTR_AS_NUMBER },
		{ "sample_type", attr->sample_type, ATTR_AS_BITS },
		{ "read_format", attr->read_format, ATTR_AS_BITS },
		{ attr->flags & ATTR_WATERMARK ? "wakeup_watermark" : "wakeup_events",
		  attr->wakeup_watermark, ATTR_AS_NUMBER },
		{ "branch_sample_type", attr->branch_sample_type, ATTR_AS_BITS },
		{ "sample_regs_user", attr->sample_regs_user, ATTR_AS_BITS },
		{ "sample_stack_user", attr->sample_stack_user, ATTR_AS_NUMBER },
		{ "clockid", (uint32_t)attr->clockid, ATTR_AS_NUMBER },
		{ "sample_regs_intr", attr->sample_regs_intr, ATTR_AS_BITS },
		{ "aux_watermark", attr->aux_watermark, ATTR_AS_NUMBER },
		{ "sample_max_stack", attr->sample_max_stack, ATTR_AS_NUMBER },
		{ "aux_sample_size", attr->aux_sample_size, ATTR_AS_NUMBER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		visit(&fields[i], context);
	visit_flags(attr->flags, visit, context);
}
