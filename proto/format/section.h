/* SPDX-License-Identifier: MIT */
/*
 * The sections of a description. Each travels in FRAME_DESCRIPTION frames of its own, so damage
 * to one spares the rest. Those frames count from 0 in their seq field, apart from the numbered
 * ones. Decoders return 0 or -EBADMSG.
 */
#ifndef AUXTAP_PROTO_FORMAT_SECTION_H
#define AUXTAP_PROTO_FORMAT_SECTION_H

#include "proto/base/bytes.h"

#define CAPTURE_ID_BYTES     16
#define CAPTURE_ID_TEXT_SIZE (2 * CAPTURE_ID_BYTES + 1)
#define SECTION_PART_BYTES   16
#define SECTION_NAME_SIZE    256

enum section_kind {
	SECTION_IDENTITY = 1,	  /* Always first, and alone in its frame. */
	SECTION_EVENTS = 2,	  /* A list of event_entry, in the order of perf's attrs. */
	SECTION_SOURCES = 3,	  /* A list of source_entry. A replay has none. */
	SECTION_PERF_FEATURE = 4, /* One feature as in a perf.data file. The key is its bit. */
	/*
	 * The perf records that must precede all others: TIME_CONV, ID_INDEX and AUXTRACE_INFO.
	 * key: the trace kind that they serve, or 0 for any. Written to perf in order of key.
	 */
	SECTION_PERF_PRELUDE = 5,
	SECTION_PCI = 6,	   /* A list of pci_function. */
	SECTION_KNOBS = 7,	   /* A list of knob_entry. */
	SECTION_KALLSYMS = 8,	   /* The text of /proc/kallsyms. */
	SECTION_FILTERS = 9,	   /* A list of filter_entry. */
	SECTION_COMMAND_LINE = 10, /* The recorder's arguments, each with its NUL. */
	SECTION_VDSO = 11,	   /* The ELF image that the kernel maps into every process. */
	/* Empty. The recorder ran in a PID namespace, so every task outside that has the id 0. */
	SECTION_PID_NAMESPACE = 12,
	SECTION_DISKS = 13,	 /* The text of /proc/partitions. */
	SECTION_COUNTERS = 14,	 /* A list of counter_entry. */
	SECTION_I2C = 15,	 /* Three texts for each entry of /sys/bus/i2c/devices. */
	SECTION_PCI_SETUP = 16,	 /* A list of pci_setup. */
	SECTION_OS_RELEASE = 17, /* The text of /etc/os-release. */
	SECTION_BOOT_ID = 18,	 /* The text of /proc/sys/kernel/random/boot_id. */
	SECTION_SLICE = 19, /* The capture is a slice of another: see desk/base/slice_info.h. */
};

#define MAX_DESCRIPTION_FRAMES 65536

/* The meta of a FRAME_DESCRIPTION: its data is this part of a section. */
struct section_part {
	uint32_t kind, key;
	uint32_t offset, section_bytes;
};

struct capture_id {
	uint8_t bytes[CAPTURE_ID_BYTES];
};

enum capture_origin {
	ORIGIN_LIVE,
	ORIGIN_REPLAY, /* Its records keep the times and the rounds of the recording. */
};

struct identity {
	struct capture_id id;
	uint64_t first_seq;
	uint64_t start_ns;	/* On the capture's clock. */
	uint64_t start_wall_ns; /* The same moment since 1970, as the node saw it. */
	uint32_t origin;	/* enum capture_origin */
	char host[72], kernel[72], arch[72], tool[72];
};

struct event_entry {
	char name[SECTION_NAME_SIZE];
	uint32_t trace_kind; /* The kind that it writes or feeds, or TRACE_NONE. */
	struct span attr;    /* perf_event_attr, of whatever size it had. */
	struct span ids;     /* u64 each. */
};

/* The filter that the kernel applied to an event. */
struct filter_entry {
	uint32_t event; /* Its place in SECTION_EVENTS. */
	/* The filter comes from --device alone, so it passes both a request and its result. */
	bool by_device;
	const char *text;
};

/* One kernel ring buffer, with its AUX area if it has one. */
struct source_entry {
	char name[SECTION_NAME_SIZE];
	uint16_t number; /* As in its frames. */
	uint32_t trace_kind;
	uint32_t cpu; /* All ones if the buffer follows a thread. */
	uint64_t id;  /* This is the id of the event that the buffer's loss records name. */
};

void capture_id_take(struct cursor *cursor, struct capture_id *id);
void capture_id_text(const struct capture_id *id, char text[CAPTURE_ID_TEXT_SIZE]);
/* Whether the name is an id as capture_id_text() writes it. If so, it sets the id. */
bool capture_id_of_name(const char *name, struct capture_id *id);

void section_part_encode(const struct section_part *part, uint8_t out[SECTION_PART_BYTES]);
int section_part_decode(struct section_part *part, struct span meta);

void identity_put(struct packer *packer, const struct identity *identity);
int identity_take(struct cursor *cursor, struct identity *identity);

void event_entry_put(struct packer *packer, const struct event_entry *entry);
int event_entry_take(struct cursor *cursor, struct event_entry *entry);

void filter_entry_put(struct packer *packer, const struct filter_entry *entry);
/* The text is borrowed from the cursor's bytes. */
int filter_entry_take(struct cursor *cursor, struct filter_entry *entry);

void source_entry_put(struct packer *packer, const struct source_entry *entry);
int source_entry_take(struct cursor *cursor, struct source_entry *entry);

#endif
