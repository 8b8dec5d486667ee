// SPDX-License-Identifier: MIT
/*
 * usage: workload NAME AMOUNT [FILE]
 * Small programs in which one number makes the difference between health and a fault. Their tasks
 * take the names of everyday daemons, which a report should give back.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TICK_MS	    10
#define PAGE_BYTES  4096
#define READS	    300
#define PACKETS	    500
#define SYSLOG_PORT 5140
#define TRANSFERS   40
#define EEPROM	    0x50
#define I2C_SLAVE   0x0706 /* The form that also takes an address which a driver has claimed. */
#define I2C_SMBUS   0x0720
#define SCSI_DELAY  "/sys/bus/pseudo/drivers/scsi_debug/delay"

static const char *file;

static int must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

static void become(const char *name)
{
	must(prctl(PR_SET_NAME, name), name);
}

static void sleep_ms(int ms)
{
	nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000L }, NULL);
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void write_number(const char *path, int number)
{
	int fd = must(open(path, O_WRONLY), path);

	must(dprintf(fd, "%d\n", number), path);
	close(fd);
}

/* sensord takes a step with 0 every tick. Meanwhile another task takes one step with the amount. */
static void beside_sensord(void (*poll)(int), const char *other, void (*step)(int), int amount)
{
	int status;

	if (!must(fork(), "fork")) {
		become(other);
		sleep_ms(10 * TICK_MS);
		step(amount);
		sleep_ms(10 * TICK_MS);
		exit(0);
	}
	become("sensord");
	while (!must(waitpid(-1, &status, WNOHANG), "waitpid")) {
		poll(0);
		sleep_ms(TICK_MS);
	}
	exit(status != 0);
}

static void hold_flock(int ms)
{
	int fd = must(open(file, O_RDWR | O_CREAT, 0600), file);

	must(flock(fd, LOCK_EX), "flock");
	sleep_ms(ms);
	must(flock(fd, LOCK_UN), "flock");
	close(fd);
}

static void share_flock(int ms)
{
	beside_sensord(hold_flock, "backup", hold_flock, ms);
}

static void hold_record(int ms)
{
	int fd = must(open(file, O_RDWR | O_CREAT, 0600), file);

	must(lockf(fd, F_LOCK, 0), "lockf");
	sleep_ms(ms);
	close(fd);
}

static void share_record(int ms)
{
	beside_sensord(hold_record, "backup", hold_record, ms);
}

static void call_driver(int number)
{
	write_number(file, number);
}

static void share_driver(int number)
{
	beside_sensord(call_driver, "backup", call_driver, number);
}

static void use_driver(int number)
{
	become("fan-control");
	call_driver(number);
}

static void spin_in_real_time(int ms)
{
	int64_t end = now_ms() + ms;

	/* musl refuses sched_setscheduler(), because Linux applies it to one thread only. */
	must(syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &(int){ 50 }), "SCHED_FIFO");
	while (now_ms() < end)
		continue;
}

static void starve(int ms)
{
	beside_sensord(sleep_ms, "fan-control", spin_in_real_time, ms);
}

static void read_page(int fd, int sector)
{
	static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];

	if (pread(fd, page, sizeof(page), sector * 512L) < 0 && errno != EIO)
		err(1, "%s", file);
}

/* Reads a disk of scsi_debug, with the given delay for the request at sector 1200. */
static void read_with_delay(int jiffies)
{
	int fd = must(open(file, O_RDONLY | O_DIRECT), file);

	become("database");
	for (int i = 0; i < READS; i++) {
		if (i == READS / 2 || i == READS / 2 + 1)
			write_number(SCSI_DELAY, i == READS / 2 ? jiffies : 0);
		read_page(fd, 8 * i);
	}
}

static void read_from(int sector)
{
	int fd = must(open(file, O_RDONLY | O_DIRECT), file);

	become("database");
	for (int i = 0; i < READS / 10; i++)
		read_page(fd, sector + 8 * i);
}

/* syslogd reads its socket only after each burst of the given number of packets. */
static void send_bursts(int burst)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(SYSLOG_PORT),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int in = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	int out = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	char line[200] = "";

	become("syslogd");
	must(setsockopt(in, SOL_SOCKET, SO_RCVBUF, &(int){ PAGE_BYTES }, sizeof(int)), "SO_RCVBUF");
	must(bind(in, (struct sockaddr *)&address, sizeof(address)), "bind");
	must(connect(out, (struct sockaddr *)&address, sizeof(address)), "connect");
	for (int sent = 1; sent <= PACKETS; sent++) {
		must(send(out, line, sizeof(line), 0), "send");
		while (sent % burst == 0 && recv(in, line, sizeof(line), MSG_DONTWAIT) > 0)
			continue;
	}
}

static void leak(int mib)
{
	become("leaky-cache");
	while (mib--)
		if (mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			err(1, "mmap");
}

static __attribute__((noinline)) void checksum_records(int rounds)
{
	static volatile uint32_t sum;

	for (int i = 0; i < 1000 * rounds; i++)
		sum = sum * 31 + 7;
}

static void index_records(int rounds)
{
	become("indexer");
	for (int64_t end = now_ms() + 1000; now_ms() < end; sleep_ms(TICK_MS))
		checksum_records(rounds);
}

/* Reads an EEPROM's bytes, but sends one of the reads to the given address. */
static void poll_bus(int address)
{
	int fd = must(open(file, O_RDWR), file);
	uint8_t data[34];
	struct {
		uint8_t is_read, command;
		uint32_t protocol;
		uint8_t *data;
	} read_byte_data = { .is_read = 1, .protocol = 2, .data = data };

	become("sensord");
	for (int i = 0; i < TRANSFERS; i++, read_byte_data.command++) {
		must(ioctl(fd, I2C_SLAVE, i == TRANSFERS / 2 ? address : EEPROM), file);
		if (ioctl(fd, I2C_SMBUS, &read_byte_data) < 0 && errno != ENXIO)
			err(1, "%s", file);
	}
}

static const struct {
	const char *name;
	void (*run)(int amount);
} workloads[] = {
	{ "share-flock", share_flock },
	{ "share-record", share_record },
	{ "share-driver", share_driver },
	{ "use-driver", use_driver },
	{ "starve", starve },
	{ "read-with-delay", read_with_delay },
	{ "read-from", read_from },
	{ "send-bursts", send_bursts },
	{ "leak", leak },
	{ "index", index_records },
	{ "poll-bus", poll_bus },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 2 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcmp(argv[1], workloads[i].name)) {
			file = argc > 3 ? argv[3] : "";
			workloads[i].run((int)strtol(argv[2], NULL, 0));
			return 0;
		}
	}
	errx(2, "usage: workload NAME AMOUNT [FILE]");
}
