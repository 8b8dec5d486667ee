// SPDX-License-Identifier: MIT
/* What QEMU's machine lacks, on a made-up sysfs. tests/vm compares the rest with lspci. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "agent/node/device/pci_config.h"

#define SOFTWARE_WINDOW "0x0000000008000000 0x00000000080fffff msi\n"
#define ITS_WINDOW	"0x0000000202110000 0x000000020211ffff msi\n"
#define REGIONS		"iommu_group/reserved_regions"

static const char *const folders[] = { "power", "iommu_group", "physfn" };
static const char *const files[] = { "config",	      "resource",      "power/runtime_status",
				     "physfn/uevent", "physfn/config", REGIONS };
static char folder[PATH_MAX];

static const uint32_t drive[64] = {
	[0x04 / 4] = 1 << 20,	 /* It has capabilities. */
	[0x10 / 4] = 0x4000000c, /* BAR0 has 64 bits. */
	[0x14 / 4] = 0x2,	 [0x34 / 4] = 0x40,
	[0x40 / 4] = 0x00024010, /* PCI Express. It names itself as the next capability. */
	[0x48 / 4] = 0x3020,	 /* Payloads of 256 bytes, and reads of 1024. */
	[0x4c / 4] = 0x44,	 /* It is capable of 16 GT/s x4, */
	[0x50 / 4] = 0x23 << 16, /* and runs at 8 GT/s x2. */
};

static void put(const char *path, const void *data, size_t bytes)
{
	FILE *file = fopen(path, "w");

	assert_true(file && fwrite(data, 1, bytes, file) == bytes && !fclose(file));
}

static void put_string(const char *path, const char *text)
{
	put(path, text, strlen(text));
}

static struct pci_setup read_setup(void)
{
	struct pci_setup setup = { 0 };

	pci_config_read(folder, &setup);
	return setup;
}

static int make_function(void **state)
{
	(void)state;
	text_copy(folder, sizeof(folder), "/tmp/auxtap-pci-XXXXXX");
	assert_true(mkdtemp(folder) && !chdir(folder));
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		assert_int_equal(mkdir(folders[i], S_IRWXU), 0);
	put("config", drive, sizeof(drive));
	put_string("resource", "0x0000080040000000 0x0000080040003fff 0x000000000014220c\n"
			       "0x0000000000000000 0x0000000000000000 0x0000000000000000\n");
	return 0;
}

static int remove_function(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(files[i]);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		rmdir(folders[i]);
	return rmdir(folder);
}

static void a_bar_has_its_bus_address_even_without_root(void **state)
{
	struct pci_setup setup;

	(void)state;
	put("config", drive, 64);
	setup = read_setup();
	assert_int_equal(setup.bars[0].start, 0x240000000);
	assert_int_equal(setup.bars[0].bytes, 0x4000);
	assert_int_equal(setup.bars[1].bytes + setup.max_payload + setup.link.speed, 0);
}

static void a_virtual_function_has_the_limits_of_its_physical_one(void **state)
{
	const uint32_t reserved[64] = { [0x04 / 4] = 1 << 20,
					[0x34 / 4] = 0x40,
					[0x40 / 4] = 0x10 };
	struct pci_setup setup;

	(void)state;
	put("config", reserved, sizeof(reserved));
	put("physfn/config", drive, sizeof(drive));
	put_string("physfn/uevent", "");
	setup = read_setup();
	assert_int_equal(setup.max_payload, 256);
	assert_int_equal(setup.max_read_request, 1024);
	assert_true(setup.link.speed == 3 && setup.link.width == 2);
	assert_true(setup.capable_link.speed == 4 && setup.capable_link.width == 4);
	assert_int_equal(setup.bars[0].bytes, 0);
}

static void a_lost_or_sleeping_function_is_unknown(void **state)
{
	uint8_t ones[sizeof(drive)];

	(void)state;
	put_string("power/runtime_status", "suspended\n");
	assert_int_equal(read_setup().flags, PCI_ASLEEP);
	assert_int_equal(read_setup().max_payload, 0);
	put_string("power/runtime_status", "active\n");
	assert_int_equal(read_setup().max_payload, 256);
	put("config", memset(ones, 0xff, sizeof(ones)), sizeof(ones));
	assert_int_equal(read_setup().max_payload + read_setup().bars[0].bytes, 0);
}

static void only_a_single_hardware_window_places_interrupts(void **state)
{
	(void)state;
	put_string(REGIONS, "0x0000000000001000 0x0000000000001fff direct\n" SOFTWARE_WINDOW);
	assert_int_equal(read_setup().interrupts.bytes, 0);
	put_string(REGIONS, SOFTWARE_WINDOW ITS_WINDOW);
	assert_int_equal(read_setup().interrupts.start, 0x202110000);
	assert_int_equal(read_setup().interrupts.bytes, 0x10000);
	put_string(REGIONS, ITS_WINDOW "0x0000200202110000 0x000020020211ffff msi\n");
	assert_int_equal(read_setup().interrupts.bytes, 0);
}

#define on_a_function(test) cmocka_unit_test_setup_teardown(test, make_function, remove_function)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_a_function(a_bar_has_its_bus_address_even_without_root),
		on_a_function(a_virtual_function_has_the_limits_of_its_physical_one),
		on_a_function(a_lost_or_sleeping_function_is_unknown),
		on_a_function(only_a_single_hardware_window_places_interrupts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
