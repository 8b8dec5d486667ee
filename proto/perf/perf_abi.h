/* SPDX-License-Identifier: MIT */
/*
 * The perf_event interface of Linux 6.12. It is spelled out here because the build machine's
 * headers may be older than the kernels that auxtap meets, and readers need it with no kernel.
 */
#ifndef AUXTAP_PROTO_PERF_PERF_ABI_H
#define AUXTAP_PROTO_PERF_PERF_ABI_H

#include <stdint.h>

#define TASK_NAME_SIZE 16

#define PERF_BIT(n) ((uint64_t)1 << (n))

enum perf_type {
	PERF_TYPE_HARDWARE = 0,
	PERF_TYPE_SOFTWARE = 1,
	PERF_TYPE_TRACEPOINT = 2,
	PERF_TYPE_HW_CACHE = 3,
	PERF_TYPE_RAW = 4,
};

#define PERF_COUNT_HW_CPU_CYCLES 0
#define PERF_COUNT_SW_CPU_CLOCK	 0
#define PERF_COUNT_SW_TASK_CLOCK 1
#define PERF_COUNT_SW_DUMMY	 9

/* attr.flags */
#define ATTR_DISABLED	    PERF_BIT(0)
#define ATTR_INHERIT	    PERF_BIT(1)
#define ATTR_PINNED	    PERF_BIT(2)
#define ATTR_EXCLUDE_USER   PERF_BIT(4)
#define ATTR_EXCLUDE_KERNEL PERF_BIT(5)
#define ATTR_EXCLUDE_HV	    PERF_BIT(6)
#define ATTR_EXCLUDE_IDLE   PERF_BIT(7)
#define ATTR_MMAP	    PERF_BIT(8)
#define ATTR_COMM	    PERF_BIT(9)
#define ATTR_FREQ	    PERF_BIT(10)
#define ATTR_ENABLE_ON_EXEC PERF_BIT(12)
#define ATTR_TASK	    PERF_BIT(13)
#define ATTR_WATERMARK	    PERF_BIT(14)
#define ATTR_PRECISE_SHIFT  15
#define ATTR_PRECISE_IP	    (PERF_BIT(15) | PERF_BIT(16))
#define ATTR_MMAP_DATA	    PERF_BIT(17)
#define ATTR_SAMPLE_ID_ALL  PERF_BIT(18)
#define ATTR_EXCLUDE_HOST   PERF_BIT(19)
#define ATTR_EXCLUDE_GUEST  PERF_BIT(20)
#define ATTR_NO_KERN_CHAIN  PERF_BIT(21) /* exclude_callchain_kernel */
#define ATTR_NO_USER_CHAIN  PERF_BIT(22) /* exclude_callchain_user */
#define ATTR_MMAP2	    PERF_BIT(23)
#define ATTR_COMM_EXEC	    PERF_BIT(24)
#define ATTR_CONTEXT_SWITCH PERF_BIT(26)
#define ATTR_KSYMBOL	    PERF_BIT(29)
#define ATTR_BPF_EVENT	    PERF_BIT(30)
#define ATTR_AUX_OUTPUT	    PERF_BIT(31)
#define ATTR_TEXT_POKE	    PERF_BIT(33)
#define ATTR_BUILD_ID	    PERF_BIT(34)

/* attr.sample_type */
#define PERF_SAMPLE_IP		   PERF_BIT(0)
#define PERF_SAMPLE_TID		   PERF_BIT(1)
#define PERF_SAMPLE_TIME	   PERF_BIT(2)
#define PERF_SAMPLE_ADDR	   PERF_BIT(3)
#define PERF_SAMPLE_READ	   PERF_BIT(4)
#define PERF_SAMPLE_CALLCHAIN	   PERF_BIT(5)
#define PERF_SAMPLE_ID		   PERF_BIT(6)
#define PERF_SAMPLE_CPU		   PERF_BIT(7)
#define PERF_SAMPLE_PERIOD	   PERF_BIT(8)
#define PERF_SAMPLE_STREAM_ID	   PERF_BIT(9)
#define PERF_SAMPLE_RAW		   PERF_BIT(10)
#define PERF_SAMPLE_BRANCH_STACK   PERF_BIT(11)
#define PERF_SAMPLE_REGS_USER	   PERF_BIT(12)
#define PERF_SAMPLE_STACK_USER	   PERF_BIT(13)
#define PERF_SAMPLE_WEIGHT	   PERF_BIT(14)
#define PERF_SAMPLE_DATA_SRC	   PERF_BIT(15)
#define PERF_SAMPLE_IDENTIFIER	   PERF_BIT(16)
#define PERF_SAMPLE_TRANSACTION	   PERF_BIT(17)
#define PERF_SAMPLE_REGS_INTR	   PERF_BIT(18)
#define PERF_SAMPLE_PHYS_ADDR	   PERF_BIT(19)
#define PERF_SAMPLE_AUX		   PERF_BIT(20)
#define PERF_SAMPLE_CGROUP	   PERF_BIT(21)
#define PERF_SAMPLE_DATA_PAGE_SIZE PERF_BIT(22)
#define PERF_SAMPLE_CODE_PAGE_SIZE PERF_BIT(23)
#define PERF_SAMPLE_WEIGHT_STRUCT  PERF_BIT(24)

/* attr.branch_sample_type, as far as it changes a sample's layout */
#define PERF_SAMPLE_BRANCH_HW_INDEX PERF_BIT(17)
#define PERF_SAMPLE_BRANCH_COUNTERS PERF_BIT(19)

/* attr.read_format */
#define PERF_FORMAT_TOTAL_TIME_ENABLED PERF_BIT(0)
#define PERF_FORMAT_TOTAL_TIME_RUNNING PERF_BIT(1)
#define PERF_FORMAT_ID		       PERF_BIT(2)
#define PERF_FORMAT_GROUP	       PERF_BIT(3)
#define PERF_FORMAT_LOST	       PERF_BIT(4)

#define PERF_ATTR_SIZE_FIRST	64
#define PERF_ATTR_SIZE_PORTABLE 128 /* The largest that perf 6.1 reads: all before config3. */

struct perf_attr {
	uint32_t type, size;
	uint64_t config;
	uint64_t sample_period; /* sample_freq with ATTR_FREQ */
	uint64_t sample_type, read_format, flags;
	uint32_t wakeup_watermark; /* wakeup_events without ATTR_WATERMARK */
	uint32_t bp_type;
	uint64_t config1, config2;
	uint64_t branch_sample_type, sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, reserved_2;
	uint32_t aux_sample_size, reserved_3;
	uint64_t sig_data, config3, config4;
};

_Static_assert(sizeof(struct perf_attr) == 144, "perf_event_attr has no padding");

/* A record starts with u32 type, u16 misc and u16 size. */
#define PERF_RECORD_HEADER_BYTES 8
#define PERF_RECORD_MAX_BYTES	 UINT16_MAX

enum perf_record_type {
	PERF_RECORD_MMAP = 1,
	PERF_RECORD_LOST = 2,
	PERF_RECORD_COMM = 3,
	PERF_RECORD_EXIT = 4,
	PERF_RECORD_THROTTLE = 5,
	PERF_RECORD_UNTHROTTLE = 6,
	PERF_RECORD_FORK = 7,
	PERF_RECORD_SAMPLE = 9,
	PERF_RECORD_MMAP2 = 10,
	PERF_RECORD_AUX = 11,
	PERF_RECORD_LOST_SAMPLES = 13,
	PERF_RECORD_KSYMBOL = 17,
	PERF_RECORD_AUX_OUTPUT_HW_ID = 21,

	/* From here on they are the perf tool's own, and end in no sample id. */
	PERF_RECORD_HEADER_ATTR = 64,
	PERF_RECORD_HEADER_EVENT_TYPE = 65,
	PERF_RECORD_HEADER_TRACING_DATA = 66,
	PERF_RECORD_HEADER_BUILD_ID = 67,
	PERF_RECORD_FINISHED_ROUND = 68,
	PERF_RECORD_ID_INDEX = 69,
	PERF_RECORD_AUXTRACE_INFO = 70,
	PERF_RECORD_AUXTRACE = 71,
	PERF_RECORD_THREAD_MAP = 73,
	PERF_RECORD_TIME_CONV = 79,
	PERF_RECORD_HEADER_FEATURE = 80,
	PERF_RECORD_COMPRESSED = 81,
	PERF_RECORD_COMPRESSED2 = 83,
};

#define PERF_RECORD_MISC_CPUMODE_MASK  7
#define PERF_RECORD_MISC_KERNEL	       1
#define PERF_RECORD_MISC_USER	       2
#define PERF_RECORD_MISC_MMAP_DATA     0x2000
#define PERF_RECORD_MISC_COMM_EXEC     0x2000
#define PERF_RECORD_MISC_FORK_EXEC     0x2000
#define PERF_RECORD_MISC_EXACT_IP      0x4000
#define PERF_RECORD_MISC_MMAP_BUILD_ID 0x4000
#define PERF_RECORD_MISC_BUILD_ID_SIZE 0x8000

#define PERF_AUX_FLAG_TRUNCATED 0x1
#define PERF_AUX_FLAG_PARTIAL	0x4
#define PERF_AUX_FLAG_COLLISION 0x8

#define PERF_KSYMBOL_TYPE_BPF	1
#define PERF_KSYMBOL_UNREGISTER 0x1

#define VDSO_NAME "[vdso]"

#define PERF_BUILD_ID_BYTES 20

/* The bits of a perf.data file's feature map. */
enum perf_feature {
	PERF_FEATURE_TRACING_DATA = 1,
	PERF_FEATURE_BUILD_ID = 2,
	PERF_FEATURE_HOSTNAME = 3,
	PERF_FEATURE_OSRELEASE = 4,
	PERF_FEATURE_VERSION = 5,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_NRCPUS = 7,
	PERF_FEATURE_CPUDESC = 8,
	PERF_FEATURE_CPUID = 9,
	PERF_FEATURE_TOTAL_MEM = 10,
	PERF_FEATURE_CMDLINE = 11,
	PERF_FEATURE_EVENT_DESC = 12,
	PERF_FEATURE_CPU_TOPOLOGY = 13,
	PERF_FEATURE_NUMA_TOPOLOGY = 14,
	PERF_FEATURE_PMU_MAPPINGS = 16,
	PERF_FEATURE_GROUP_DESC = 17,
	PERF_FEATURE_AUXTRACE = 18,
	PERF_FEATURE_SAMPLE_TIME = 21,
	PERF_FEATURE_MEM_TOPOLOGY = 22,
	PERF_FEATURE_DIR_FORMAT = 24,
	PERF_FEATURE_COMPRESSED = 27,
	PERF_FEATURE_CLOCK_DATA = 29,
	PERF_FEATURES = 256,
};

#endif
