// SPDX-License-Identifier: MIT
#include "tests/demo/traffic.h"

#include "proto/base/text.h"
#include "proto/pcie/ptt_layout.h"
#include "proto/pcie/tlp.h"

/* Fmt and Type, as 4DW keeps them. */
enum code {
	CODE_COMPLETION = 0x0a,
	CODE_READ = 0x20,
	CODE_MESSAGE = 0x30,
	CODE_DATA_COMPLETION = 0x4a,
	CODE_WRITE = 0x60,
};

#define ALL_BYTES     0xff
#define ONE_WORD      0x0f
#define READ_BYTES    512
#define PAYLOAD_BYTES 256
#define QUEUE_BYTES   16 /* An entry of a completion queue. */
#define PAGE_BYTES    4096
#define DOORBELL      0x402810040 /* An interrupt controller's GITS_TRANSLATER. */
#define ROOT_PORT     0x0080
#define MAX_READS     48
#define TAGS	      256
#define PHASES	      20
#define PHASE_TICKS   (TRAFFIC_TICKS / PHASES)
#define BUFFERS_BYTES (16 * MIB)
#define FULL_LOAD     9
#define SLOW_ONE_IN   40

struct device {
	struct pci_function function;
	const char *load;	/* A digit for each phase, from 0 for idle to FULL_LOAD. */
	uint32_t pause;		/* The mean between pages at full load, in ticks. */
	uint32_t read_percent;	/* Of its pages. The others are written. */
	uint32_t latency, tail; /* In ticks. One read in SLOW_ONE_IN meets the tail. */
	uint64_t memory;	/* Its queue, and then its buffers. */

	uint64_t due, address;
	uint32_t pages;
	bool reading, tag_busy[TAGS];
	uint8_t tag;
};

struct read {
	struct device *device;
	uint64_t due;
	uint32_t bytes_left;
	uint8_t tag;
	bool refused;
};

/* The ids are made up: 0x1234 is no vendor's. */
#define FUNCTION(bus, class, driver, names)                                            \
	{                                                                              \
		{ 0, (bus) << 8 }, { 0, ROOT_PORT }, 0x1234, bus, class, driver, names \
	}

static struct device devices[] = {
	{ FUNCTION(1, 0x010802, "nvme", "nvme0"), "14899998410000269994", 260, 5, 180, 900,
	  .memory = 0x2080000000 },
	{ FUNCTION(2, 0x010802, "nvme", "nvme1"), "00000025899990000011", 420, 90, 210, 9000,
	  .memory = 0x2082000000 },
	{ FUNCTION(3, 0x020000, "ixgbe", "eth0"), "67767898767766788767", 700, 40, 160, 600,
	  .memory = 0x2140000000 },
	{ FUNCTION(4, 0x120000, "vfio-pci", ""), "09000900090009000900", 600, 60, 420, 1500,
	  .memory = 0x2800000000 },
};

/* It has a read go unanswered, then one refused. It reports an error, and falls silent. */
static struct device *const faulty = &devices[1];
static uint64_t lose_at = TRAFFIC_TICKS / PERCENT * 52, refuse_at = TRAFFIC_TICKS / PERCENT * 61;
static uint64_t complain_at = TRAFFIC_TICKS / PERCENT * 65;

static struct read reads[MAX_READS];
static size_t read_count;
static uint64_t now;

/* Marsaglia's xorshift. */
static uint32_t random_below(uint32_t limit)
{
	static uint32_t state = 1;

	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	return state % limit;
}

/* True once, when the time has come. */
static bool strikes(uint64_t *time)
{
	if (now < *time)
		return false;
	*time = UINT64_MAX;
	return true;
}

static void put_entry(struct packer *out, enum code code, uint32_t bytes, uint32_t second_word,
		      uint64_t last_words)
{
	static uint64_t before;

	put_u32(out, (uint32_t)code << NARROW_KIND_SHIFT |
			     bytes / TLP_WORD_BYTES << NARROW_TIME_BITS |
			     (uint32_t)MIN(now - before, NARROW_TIME_MASK));
	put_u32(out, second_word);
	put_u32(out, (uint32_t)(last_words >> 32));
	put_u32(out, (uint32_t)last_words);
	before = now++;
}

static uint32_t transaction(const struct device *device, uint32_t tag, uint32_t low_byte)
{
	return (uint32_t)device->function.address.id << 16 | tag << 8 | low_byte;
}

static void start_read(struct packer *out, struct device *device)
{
	uint32_t latency = device->latency + random_below(1 + random_below(device->latency));

	while (device->tag_busy[++device->tag])
		;
	put_entry(out, CODE_READ, READ_BYTES, transaction(device, device->tag, ALL_BYTES),
		  device->address);
	if (device == faulty && strikes(&lose_at))
		return;
	if (random_below(SLOW_ONE_IN) == 0)
		latency += random_below(1 + random_below(device->tail));
	device->tag_busy[device->tag] = true;
	reads[read_count++] = (struct read){ device, now + latency, READ_BYTES, device->tag,
					     .refused = device == faulty && strikes(&refuse_at) };
}

static void answer_read(struct packer *out, struct read *read)
{
	uint64_t requester = (uint64_t)transaction(read->device, read->tag, 0) << 32;

	if (read->refused)
		put_entry(out, CODE_COMPLETION, 0, TLP_STATUS_UR << 13 | READ_BYTES, requester);
	else
		put_entry(out, CODE_DATA_COMPLETION, PAYLOAD_BYTES, read->bytes_left, requester);
	read->bytes_left -= PAYLOAD_BYTES;
	read->due = now + 8 + random_below(8);
	if (read->refused || !read->bytes_left) {
		read->device->tag_busy[read->tag] = false;
		*read = reads[--read_count];
	}
}

/* A device works its way through its buffers, and interrupts after every few pages. */
static void turn_page(struct packer *out, struct device *device, uint32_t load)
{
	const uint32_t pages_per_interrupt = 8, window_pages = 256;
	uint64_t window = (uint64_t)device->pages / 2 * PAGE_BYTES % BUFFERS_BYTES;

	put_entry(out, CODE_WRITE, QUEUE_BYTES, transaction(device, 0, ALL_BYTES),
		  device->memory + device->pages * QUEUE_BYTES % PAGE_BYTES);
	if (++device->pages % pages_per_interrupt == 0)
		put_entry(out, CODE_WRITE, TLP_WORD_BYTES, transaction(device, 0, ONE_WORD),
			  DOORBELL);
	device->address =
		device->memory + window + (uint64_t)(1 + random_below(window_pages)) * PAGE_BYTES;
	device->reading = random_below(PERCENT) < device->read_percent;
	device->due += random_below(2 * device->pause * FULL_LOAD / load);
}

static void run_device(struct packer *out, struct device *device)
{
	uint32_t load = (uint32_t)(device->load[MIN(now / PHASE_TICKS, PHASES - 1)] - '0');

	device->due = now + 8 + random_below(4);
	if (device == faulty && strikes(&complain_at))
		put_entry(out, CODE_MESSAGE, 0, transaction(device, 0, TLP_ERR_NONFATAL), 0);
	if (!load) {
		device->due = (now / PHASE_TICKS + 1) * PHASE_TICKS;
		return;
	}
	if (!device->address)
		device->address = device->memory + PAGE_BYTES;
	if (!device->reading)
		put_entry(out, CODE_WRITE, PAYLOAD_BYTES, transaction(device, 0, ALL_BYTES),
			  device->address);
	else if (read_count < MAX_READS)
		start_read(out, device);
	else
		return;
	device->address += device->reading ? READ_BYTES : PAYLOAD_BYTES;
	if (device->address % PAGE_BYTES == 0)
		turn_page(out, device, load);
}

void traffic_put_entries(struct packer *out)
{
	while (now < TRAFFIC_TICKS || read_count) {
		struct device *device = devices;
		struct read *read = reads;

		for (size_t i = 1; i < ARRAY_SIZE(devices); i++)
			device = devices[i].due < device->due ? &devices[i] : device;
		for (size_t i = 1; i < read_count; i++)
			read = reads[i].due < read->due ? &reads[i] : read;
		if (read_count && (read->due <= device->due || now >= TRAFFIC_TICKS)) {
			now = MAX(now, read->due);
			answer_read(out, read);
		} else {
			now = MAX(now, device->due);
			run_device(out, device);
		}
	}
}

void traffic_put_devices(struct packer *out, const void *unused)
{
	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		pci_function_put(out, &devices[i].function);
}
