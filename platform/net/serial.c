// SPDX-License-Identifier: MIT
#include "platform/net/serial.h"

#include <fcntl.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"

/* clang-format off */
#define SPEED(baud) { baud, B##baud }
static const struct speed {
	uint32_t baud;
	speed_t code;
} speeds[] = {
	SPEED(300), SPEED(600), SPEED(1200), SPEED(2400), SPEED(4800), SPEED(9600), SPEED(19200),
	SPEED(38400), SPEED(57600), SPEED(115200), SPEED(230400), SPEED(460800), SPEED(500000),
	SPEED(576000), SPEED(921600), SPEED(1000000), SPEED(1152000), SPEED(1500000),
	SPEED(2000000), SPEED(2500000), SPEED(3000000), SPEED(3500000), SPEED(4000000),
};
/* clang-format on */

static void restore_at_once(const void *context)
{
	const struct serial *serial = context;

	tcsetattr(serial->fd, TCSANOW, &serial->saved);
}

int serial_borrow(struct serial *serial, int fd)
{
	*serial = (struct serial){ .fd = fd };
	if (tcgetattr(fd, &serial->saved))
		return -ENOTTY;
	serial->active = true;
	exit_cleanup_add(&serial->restore, restore_at_once, serial);
	return 0;
}

static int make_raw(const struct serial *serial, uint32_t baud)
{
	struct termios raw = serial->saved;
	int error;

	cfmakeraw(&raw);
	raw.c_iflag &= ~(tcflag_t)IXOFF;
	raw.c_cflag = (raw.c_cflag & ~(tcflag_t)(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i].baud == baud)
			cfsetospeed(&raw, speeds[i].code);
	error = result_of(tcsetattr(serial->fd, TCSANOW, &raw));
	/* A port that lacks the speed takes another, and does not say so. */
	return !error && baud && serial_baud(serial->fd) != baud ? -EINVAL : error;
}

int serial_open(struct serial *serial, const char *path, uint32_t baud)
{
	int fd = result_of(open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
	int error = fd < 0 ? fd : serial_borrow(serial, fd);

	if (error) {
		file_close(&fd);
		return error;
	}
	serial->owns_fd = true;
	error = make_raw(serial, baud);
	if (error)
		serial_close(serial);
	return error;
}

int serial_listen(const struct serial *serial)
{
	struct termios quiet;

	if (tcgetattr(serial->fd, &quiet))
		return -errno;
	quiet.c_lflag &= ~(tcflag_t)(ECHO | ECHONL | ICANON);
	quiet.c_cc[VMIN] = 1;
	quiet.c_cc[VTIME] = 0;
	return result_of(tcsetattr(serial->fd, TCSANOW, &quiet));
}

void serial_close(struct serial *serial)
{
	if (!serial->active)
		return;
	/* What is still queued must leave at the speed that it was written for. */
	tcsetattr(serial->fd, serial->owns_fd ? TCSADRAIN : TCSANOW, &serial->saved);
	exit_cleanup_cancel(&serial->restore);
	if (serial->owns_fd)
		file_close(&serial->fd);
	serial->active = false;
}

uint32_t serial_baud(int fd)
{
	struct termios now;

	if (tcgetattr(fd, &now))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i].code == cfgetospeed(&now))
			return speeds[i].baud;
	return 0;
}

bool serial_adds_return(int fd)
{
	struct termios now;

	return !tcgetattr(fd, &now) && now.c_oflag & OPOST && now.c_oflag & ONLCR;
}
