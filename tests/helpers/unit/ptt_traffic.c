// SPDX-License-Identifier: MIT
#include "tests/helpers/unit/ptt_traffic.h"

#include "tests/helpers/unit/draw.h"

enum {
	READ = 0x00,
	WRITE = 0x40,
	COMPLETION = 0x4a,
	LONG_HEADER = 0x20,
	PASID_PREFIX = 0x91
};

struct device {
	uint64_t address;
	uint32_t kind, dwords, prefix, left;
	uint8_t tag;
};

static void start_transfer(struct traffic *traffic, struct device *device, uint32_t index)
{
	static const uint32_t kinds[] = { READ, WRITE, COMPLETION };
	uint64_t *seed = &traffic->seed;
	bool run = !draw(seed, 8);

	device->kind = kinds[draw(seed, traffic->completions ? 3 : 2)];
	device->address = (uint64_t)draw(seed, 1 << 25) << 6;
	if (index % 8 && device->kind != COMPLETION) {
		device->kind |= LONG_HEADER;
		device->address |= (uint64_t)(0x4000 + index) << 32;
	}
	device->dwords = run ? 32u << draw(seed, 3) : 1u << draw(seed, 6);
	device->left = run ? 16 + draw(seed, 240) : 1;
	device->prefix =
		index % 2 ? (uint32_t)PASID_PREFIX << 24 | (index * 77 + draw(seed, 4)) : 0;
}

/* Fills DW1 to DW3. */
static void next_header(struct device *device, uint32_t requester, uint32_t *dw)
{
	uint32_t bytes = device->dwords * 4, low = (uint32_t)device->address;
	uint32_t id = requester << 16 | (device->kind & WRITE ? 0 : (uint32_t)device->tag++ << 8);

	device->left--;
	device->address += bytes;
	if (device->kind == COMPLETION) {
		/* Eight to a request, so that the largest count is 4096, which is written as 0. */
		dw[1] = (device->left % 8 + 1) * bytes & 0xfff;
		dw[2] = id | (uint32_t)device->tag << 8 | (low & 0x7f);
		if (device->left % 8 == 0)
			device->tag++;
		return;
	}
	dw[1] = id | (device->dwords == 1 ? 0x0f : 0xff);
	dw[2] = device->kind & LONG_HEADER ? (uint32_t)(device->address >> 32) : low;
	dw[3] = device->kind & LONG_HEADER ? low : 0;
}

void fill_traffic(struct traffic traffic, uint8_t *out, size_t bytes)
{
	struct device devices[TRAFFIC_MAX_REQUESTERS] = { 0 };
	uint32_t index = 0, time = UINT32_MAX - 5000;

	while (bytes) {
		uint32_t entry[8] = { UINT32_MAX }, *dw = entry + 2, gap;
		size_t size = MIN(bytes, traffic.wide ? 32u : 16u);
		struct device *device;

		if (!draw(&traffic.seed, 8))
			index = draw(&traffic.seed, traffic.requesters);
		device = &devices[index];
		if (!device->left)
			start_transfer(&traffic, device, index);
		next_header(device, 0x1000 + index * 9, dw);
		gap = 3 + device->dwords / 4 +
		      draw(&traffic.seed, draw(&traffic.seed, 32) ? 3 : 900);
		time = traffic.running_clock ? time + gap : gap;
		entry[1] = device->prefix;
		entry[7] = time;
		dw[0] = traffic.wide ? device->kind << 24 | device->dwords
				     : device->kind << 25 | device->dwords << 11 | (time & 0x7ff);
		memcpy(out, traffic.wide ? entry : dw, size);
		out += size;
		bytes -= size;
	}
}
