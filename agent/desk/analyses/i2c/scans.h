/* SPDX-License-Identifier: MIT */
/*
 * Tells a scan, such as i2cdetect's, from faults. A scan is one program's probes of rising
 * addresses on one bus. The first NAKs look like any others, so they are held back until that is
 * decided.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_I2C_SCANS_H
#define AUXTAP_AGENT_DESK_ANALYSES_I2C_SCANS_H

#include "agent/base/json.h"
#include "agent/desk/bus/i2c_transaction.h"

#define SCAN_LEAST_ADDRESSES 4
#define SCAN_MOST_OPEN	     32
#define SCAN_MOST_LISTED     100
#define SCAN_ADDRESSES	     128

struct scan {
	uint32_t bus;
	char task[TASK_NAME_SIZE];
	uint64_t time_ns, end_ns;
	uint16_t last_address, addresses;
	bool selected;
	bool answered[SCAN_ADDRESSES];
};

/* Start with handle and context set, and the rest zeros. */
struct scans {
	/* It gets all but the NAKs of scans. A NAK may come late, and without its bytes. */
	transaction_handler *handle;
	void *context;

	struct open_scan {
		struct scan scan; /* The place is free if it has no addresses. */
		size_t held_count;
		struct i2c_transaction held[SCAN_LEAST_ADDRESSES - 1];
	} open[SCAN_MOST_OPEN];
	size_t count;
	uint64_t unlisted;
	struct scan listed[SCAN_MOST_LISTED];
};

void scans_take(struct scans *scans, const struct i2c_transaction *transaction);
/* Ends all that are open. */
void scans_flush(struct scans *scans);

void scans_write_text(const struct scans *scans, struct writer *out);
void scans_write_json(const struct scans *scans, struct json *json, size_t most_rows);

#endif
