// SPDX-License-Identifier: MIT
#include "tests/tools/ptt-devices/traffic.h"

#include "proto/base/text.h"
#include "proto/pcie/tlp.h"

/* Fmt and Type. */
enum code {
	CODE_READ = 0x00,
	CODE_COMPLETION = 0x0a,
	CODE_MESSAGE = 0x30,
	CODE_WRITE = 0x40,
	CODE_DATA_COMPLETION = 0x4a,
};

#define CODE_HAS_DATA	   0x40
#define ALL_BYTES	   0xff
#define LOWER_ADDRESS_MASK 0x7f
#define STATUS_SHIFT	   13
#define ROOT_PORT	   0x0080

#define READ_BYTES    512
#define PAYLOAD_BYTES 256
#define PACKET_BYTES  1500
#define PAGE_BYTES    4096
#define MAX_TAGS      64
#define HIGHEST_TAG   250

#define BUFFERS	       4096 /* Of each device. */
#define HEADER_TICKS   2
#define BYTES_PER_TICK 32
#define PHASES	       20
#define PHASE_TICKS    1000000
#define FULL_LOAD      9
#define SLOW_ONE_IN    200

struct device {
	struct pci_function function;
	uint32_t tag_count;
	bool scatters_tags;
	/* A transfer is a page or a packet. A burst is a command, or a batch of packets. */
	uint32_t transfer_bytes, longest_burst;
	int32_t stride;		/* From one buffer to the next. */
	uint32_t read_percent;	/* Of its bursts. The others are written. */
	const char *load;	/* A digit for each phase, from 0 for idle to FULL_LOAD. */
	uint32_t pause;		/* The mean between bursts at full load, in ticks. */
	uint32_t latency, tail; /* In ticks. One read in SLOW_ONE_IN meets the tail. */
	uint32_t memory;	/* Its first buffer. */

	uint64_t due;
	uint32_t buffer, done_bytes, transfers_left;
	bool reading;
	/* The free tags, in the order in which they will be used. */
	uint8_t tags[MAX_TAGS], last_tag;
	uint32_t free_tags;
};

struct read {
	struct device *device;
	uint64_t due;
	uint32_t address, bytes_left;
	uint8_t tag;
	bool refused;
};

/* The ids are made up: 0x1234 is no vendor's. */
#define FUNCTION(bus, class, driver, names)                                            \
	{                                                                              \
		{ 0, (bus) << 8 }, { 0, ROOT_PORT }, 0x1234, bus, class, driver, names \
	}

static struct device devices[] = {
	{ FUNCTION(1, 0x010802, "nvme", "nvme0"), .tag_count = 16, .transfer_bytes = PAGE_BYTES,
	  .longest_burst = 8, .stride = PAGE_BYTES, .read_percent = 50,
	  .load = "14899998410000269994", .pause = 9000, .latency = 180, .tail = 900,
	  .memory = 0x80000000 },
	{ FUNCTION(2, 0x010802, "nvme", "nvme1"), .tag_count = 64, .transfer_bytes = PAGE_BYTES,
	  .longest_burst = 8, .stride = -PAGE_BYTES, .read_percent = 75,
	  .load = "11111125899999521111", .pause = 9000, .latency = 210, .tail = 9000,
	  .memory = 0x84000000 },
	{ FUNCTION(3, 0x020000, "ixgbe", "eth0"), .tag_count = 16, .transfer_bytes = PACKET_BYTES,
	  .longest_burst = 5, .stride = 2048, .read_percent = 90, .load = "67767898767766788767",
	  .pause = 3000, .latency = 160, .tail = 600, .memory = 0xa0000000 },
	{ FUNCTION(4, 0x020000, "i40e", "eth1"), .tag_count = 64, .scatters_tags = true,
	  .transfer_bytes = PACKET_BYTES, .longest_burst = 5, .stride = -2048, .read_percent = 90,
	  .load = "29922992299229922992", .pause = 3000, .latency = 240, .tail = 1500,
	  .memory = 0xc0000000 },
};

static struct device *const faulty = &devices[1];
/* Each fault comes with the first chance after so many bytes of the trace. */
static size_t lose_at = SIZE_MAX, refuse_at = SIZE_MAX, complain_at = SIZE_MAX;

static struct read reads[ARRAY_SIZE(devices) * MAX_TAGS];
static size_t read_count;
static uint64_t now;
static uint32_t random_state;
static enum ptt_width width;
static struct packer entries;

/* Marsaglia's xorshift. */
static uint32_t random_below(uint32_t limit)
{
	random_state ^= random_state << 13;
	random_state ^= random_state >> 17;
	random_state ^= random_state << 5;
	return random_state % limit;
}

/* True once, when the fault's turn has come. */
static bool strikes(const struct device *device, size_t *at)
{
	if (device != faulty || entries.bytes < *at)
		return false;
	*at = SIZE_MAX;
	return true;
}

static void put_entry(enum code code, uint32_t bytes, uint32_t second_word, uint32_t third_word)
{
	static uint64_t before;
	uint32_t words = bytes / TLP_WORD_BYTES, ticks = (uint32_t)(now - before);

	if (width == PTT_WIDE) {
		put_u32(&entries, UINT32_MAX);
		put_u32(&entries, 0);
		put_u32(&entries, (uint32_t)code << WIDE_KIND_SHIFT | words);
	} else {
		put_u32(&entries, (uint32_t)code << NARROW_KIND_SHIFT | words << NARROW_TIME_BITS |
					  MIN(ticks, NARROW_TIME_MASK));
	}
	put_u32(&entries, second_word);
	put_u32(&entries, third_word);
	put_u32(&entries, 0);
	if (width == PTT_WIDE) {
		put_u32(&entries, 0);
		put_u32(&entries, ticks);
	}
	before = now;
}

/* A TLP takes its time on the link, whether or not its direction is traced. */
static void send_tlp(enum code code, uint32_t bytes, uint32_t second_word, uint32_t third_word)
{
	if (width == PTT_NARROW || (code | CODE_HAS_DATA) != CODE_DATA_COMPLETION)
		put_entry(code, bytes, second_word, third_word);
	now += HEADER_TICKS + (code & CODE_HAS_DATA ? bytes / BYTES_PER_TICK : 0);
}

static uint32_t transaction(const struct device *device, uint32_t tag, uint32_t low_byte)
{
	return (uint32_t)device->function.address.id << 16 | tag << 8 | low_byte;
}

static void deal_tags(struct device *device)
{
	uint32_t range = device->scatters_tags ? HIGHEST_TAG + 1 : device->tag_count;

	for (uint32_t tag = 0; tag < range; tag++)
		if (random_below(range - tag) < device->tag_count - device->free_tags)
			device->tags[device->free_tags++] = (uint8_t)tag;
}

/* Scattered tags are used again in the order in which they came back, and the others in a circle.
 */
static uint8_t take_tag(struct device *device)
{
	uint8_t *tags = device->tags, next = (uint8_t)(device->last_tag + 1);
	size_t best = 0;

	for (size_t i = 1; !device->scatters_tags && i < device->free_tags; i++)
		if ((uint8_t)(tags[i] - next) < (uint8_t)(tags[best] - next))
			best = i;
	device->last_tag = tags[best];
	memmove(tags + best, tags + best + 1, --device->free_tags - best);
	return device->last_tag;
}

static void start_read(struct device *device, uint32_t address, uint32_t bytes)
{
	uint32_t latency = device->latency + random_below(device->latency / 4);
	uint8_t tag = take_tag(device);

	send_tlp(CODE_READ, bytes, transaction(device, tag, ALL_BYTES), address);
	if (strikes(device, &lose_at))
		return;
	if (random_below(SLOW_ONE_IN) == 0)
		latency += random_below(1 + random_below(device->tail));
	reads[read_count++] =
		(struct read){ device, now + latency, address,
			       bytes,  tag,	      .refused = strikes(device, &refuse_at) };
}

static void answer_read(struct read *read)
{
	struct device *device = read->device;
	uint32_t bytes = MIN(read->bytes_left, PAYLOAD_BYTES);
	uint32_t requester = transaction(device, read->tag, read->address & LOWER_ADDRESS_MASK);

	if (read->refused)
		send_tlp(CODE_COMPLETION, 0, TLP_STATUS_UR << STATUS_SHIFT | read->bytes_left,
			 requester);
	else
		send_tlp(CODE_DATA_COMPLETION, bytes, read->bytes_left, requester);
	read->address += bytes;
	read->bytes_left -= bytes;
	/* The rest may be overtaken by the answers to other reads. */
	read->due += random_below(device->latency / 16);
	if (read->refused || !read->bytes_left) {
		device->tags[device->free_tags++] = read->tag;
		*read = reads[--read_count];
	}
}

/* A burst mostly goes on from the buffer where the last one ended. */
static void plan_burst(struct device *device)
{
	const uint32_t jump_one_in = 4;
	uint64_t phase = now / PHASE_TICKS;
	uint32_t load = (uint32_t)(device->load[phase % PHASES] - '0');

	if (!load) {
		device->due = (phase + 1) * PHASE_TICKS;
		return;
	}
	device->due = now + random_below(2 * device->pause * FULL_LOAD / load);
	device->transfers_left = 1 + random_below(device->longest_burst);
	device->reading = random_below(PERCENT) < device->read_percent;
	if (random_below(jump_one_in) == 0)
		device->buffer = random_below(BUFFERS);
}

static void transfer(struct device *device)
{
	uint32_t address = device->memory + device->buffer % BUFFERS * (uint32_t)device->stride +
			   device->done_bytes;
	uint32_t bytes = MIN(device->transfer_bytes - device->done_bytes,
			     device->reading ? READ_BYTES : PAYLOAD_BYTES);

	if (strikes(device, &complain_at))
		send_tlp(CODE_MESSAGE, 0, transaction(device, 0, TLP_ERR_NONFATAL), 0);
	if (device->reading)
		start_read(device, address, bytes);
	else
		send_tlp(CODE_WRITE, bytes, transaction(device, 0, ALL_BYTES), address);
	device->due = now;
	device->done_bytes += bytes;
	if (device->done_bytes == device->transfer_bytes) {
		device->done_bytes = 0;
		device->buffer++;
		device->transfers_left--;
	}
}

/* Whichever device or open read has waited longest has the link. */
static void step(void)
{
	struct device *device = NULL;
	struct read *read = NULL;

	for (struct device *d = devices; d < devices + ARRAY_SIZE(devices); d++)
		if ((d->free_tags || !d->reading) && (!device || d->due < device->due))
			device = d;
	for (struct read *r = reads; r < reads + read_count; r++)
		if (!read || r->due < read->due)
			read = r;
	if (read && (!device || read->due <= device->due)) {
		now = MAX(now, read->due);
		answer_read(read);
	} else if (device) {
		now = MAX(now, device->due);
		if (device->transfers_left)
			transfer(device);
		else
			plan_burst(device);
	}
}

void traffic_generate(const struct traffic_settings *settings, uint8_t *trace, size_t bytes)
{
	entries = packer_over(trace, bytes);
	width = settings->width;
	random_state = settings->seed;
	if (settings->faults) {
		lose_at = bytes / PERCENT * 52;
		refuse_at = bytes / PERCENT * 61;
		complain_at = bytes / PERCENT * 65;
	}
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		deal_tags(&devices[i]);
	while (entries.bytes < bytes)
		step();
}

void traffic_put_devices(struct packer *out, const void *unused)
{
	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		pci_function_put(out, &devices[i].function);
}
