// SPDX-License-Identifier: MIT
#include "agent/base/port.h"

#include <errno.h>
#include <inttypes.h>

#include "proto/base/text.h"

enum status port_parse(struct port *port, const char *text)
{
	bool valid = text_copy(port->path, sizeof(port->path), text);
	char *comma = strrchr(port->path, ',');
	uint64_t baud = 0;

	if (comma) {
		*comma = '\0';
		valid = valid && !parse_number(comma + 1, &baud) && baud && baud <= UINT32_MAX;
	}
	if (!valid || !port->path[0])
		return misuse("got the port \"%s\", expected TTY[,BAUD] such as /dev/ttyS1,115200",
			      text);
	port->baud = (uint32_t)baud;
	return STATUS_OK;
}

enum status port_open(struct serial *serial, const struct port *port)
{
	int error = serial_open(serial, port->path, port->baud);

	if (error == -EINVAL)
		return misuse("%s cannot run at %" PRIu32
			      " baud; give a standard speed, such as 9600 or 115200",
			      port->path, port->baud);
	if (error == -ENOTTY)
		return misuse("%s is no terminal; name a serial port, such as /dev/ttyS1",
			      port->path);
	return error ? fail("cannot open %s: %s", port->path, error_text(error)) : STATUS_OK;
}
