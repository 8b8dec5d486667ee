// SPDX-License-Identifier: MIT
#include "agent/cli/attr_fields.h"

#include "proto/base/bytes.h"

/* From bit 0 up. precise_ip takes two bits. */
static const char *const flag_names[] = { "disabled",
					  "inherit",
					  "pinned",
					  "exclusive",
					  "exclude_user",
					  "exclude_kernel",
					  "exclude_hv",
					  "exclude_idle",
					  "mmap",
					  "comm",
					  "freq",
					  "inherit_stat",
					  "enable_on_exec",
					  "task",
					  "watermark",
					  "precise_ip",
					  "mmap_data",
					  "sample_id_all",
					  "exclude_host",
					  "exclude_guest",
					  "exclude_callchain_kernel",
					  "exclude_callchain_user",
					  "mmap2",
					  "comm_exec",
					  "use_clockid",
					  "context_switch",
					  "write_backward",
					  "namespaces",
					  "ksymbol",
					  "bpf_event",
					  "aux_output",
					  "cgroup",
					  "text_poke",
					  "build_id",
					  "inherit_thread",
					  "remove_on_exec",
					  "sigtrap" };

static void visit_flags(uint64_t flags, attr_visitor *visit, void *context)
{
	unsigned int bit = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++, bit++) {
		struct attr_field field = { flag_names[i], flags >> bit & 1, ATTR_AS_FLAG };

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
		{ "bp_type", attr->bp_type, ATTR_AS_NUMBER },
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
