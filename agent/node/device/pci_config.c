// SPDX-License-Identifier: MIT
#include "agent/node/device/pci_config.h"

#include <errno.h>

#include "agent/node/device/devpath.h"
#include "proto/pcie/tlp.h"

/* Each register is the offset of its word, in the header or in a capability. */
#define COMMAND_AND_STATUS 0x04
#define HAS_CAPABILITIES   (1u << 20)
#define FIRST_BAR	   0x10
#define BAR_IS_IO	   0x1u
#define BAR_IS_64_BITS	   0x4u
#define BAR_FLAGS	   0xfu
#define FIRST_CAPABILITY   0x34
#define HEADER_BYTES	   0x40
#define MAX_CAPABILITIES   48

#define CAPABILITY_MSI 0x05
#define MSI_ENABLED    (1u << 16)
#define MSI_IS_64_BITS (1u << 23)
#define MSI_ADDRESS    0x04

#define CAPABILITY_MSIX	 0x11
#define MSIX_TABLE	 0x04
#define MSIX_PENDING	 0x08
#define MSIX_BAR	 0x7u
#define MSIX_ENTRY_BYTES 16

#define CAPABILITY_EXPRESS  0x10
#define TYPE_ROOT_PORT	    4
#define TYPE_DOWNSTREAM	    6
#define DEVICE_CAPABILITIES 0x04
#define DEVICE_CONTROL	    0x08
#define LINK_CAPABILITIES   0x0c
#define LINK_CONTROL	    0x10 /* Link Status is the upper half. */
#define LINK_AUTONOMOUS	    (1u << 31)
#define LINK_CONTROL_2	    0x30
#define LARGEST_SIZE_CODE   5

/* Linux reserves this window behind any Arm SMMU, whether or not it then maps doorbells there. */
#define SOFTWARE_MSI_START 0x8000000

/* To read the configuration space, the kernel would wake the ports above it, and perhaps itself. */
static bool is_asleep(const char *devpath)
{
	char status[32];

	return devpath_text(devpath, "power/runtime_status", status, sizeof(status)) &&
	       starts_with(status, "suspend");
}

static int open_config(const char *devpath)
{
	char path[PATH_MAX];

	return path_format(path, "%s/config", devpath) ? -ENAMETOOLONG : file_open(path);
}

/* Returns 0 for a word that this user may not read. */
static uint32_t config_word(int config, unsigned int offset)
{
	uint8_t word[sizeof(uint32_t)];

	return file_read_at(config, word, sizeof(word), offset) == sizeof(word) ? load_le32(word)
										: 0;
}

/* Returns its offset, or 0. A function that has dropped off the bus reads as all ones. */
static unsigned int find_capability(int config, unsigned int id)
{
	uint32_t word = config_word(config, COMMAND_AND_STATUS);
	unsigned int at;

	if (word == UINT32_MAX || !(word & HAS_CAPABILITIES))
		return 0;
	at = config_word(config, FIRST_CAPABILITY) & 0xfc;
	for (int i = 0; i < MAX_CAPABILITIES && at >= HEADER_BYTES; i++) {
		word = config_word(config, at);
		if (bit_field(word, 7, 0) == id)
			return at;
		at = bit_field(word, 15, 8) & 0xfc;
	}
	return 0;
}

/* Takes a line such as "0x1000 0x1fff REST". Returns REST, or NULL if there is no such line. */
static const char *take_window(char **lines, struct pci_window *window)
{
	const char *line = strsep(lines, "\n");
	uint64_t ends[2];

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!line || !starts_with(line, "0x"))
			return NULL;
		line += strlen("0x");
		if (take_number(&line, 16, &ends[i]) || *line++ != ' ')
			return NULL;
	}
	*window = (struct pci_window){ ends[0], ends[1] > ends[0] ? ends[1] - ends[0] + 1 : 0 };
	return line;
}

/* sysfs has the sizes. Its addresses are the CPU's, which a host bridge may translate. */
static void read_bars(const char *devpath, int config, struct pci_setup *setup)
{
	char text[2048], *lines = text;
	struct pci_window resource;

	if (!devpath_text(devpath, "resource", text, sizeof(text)))
		return;
	for (unsigned int i = 0; i < PCI_BARS && take_window(&lines, &resource); i++) {
		unsigned int at = FIRST_BAR + i * TLP_WORD_BYTES;
		uint32_t low = resource.bytes ? config_word(config, at) : 0;
		uint64_t start = low & ~BAR_FLAGS;

		if (low & BAR_IS_IO)
			continue;
		if (low & BAR_IS_64_BITS)
			start |= (uint64_t)config_word(config, at + TLP_WORD_BYTES) << 32;
		if (start)
			setup->bars[i] = (struct pci_window){ start, resource.bytes };
	}
}

static uint16_t size_of_code(unsigned int code)
{
	return (uint16_t)(code <= LARGEST_SIZE_CODE ? 128 << code : 0);
}

static struct pci_link link_of(uint32_t word)
{
	return (struct pci_link){ (uint8_t)bit_field(word, 3, 0), (uint8_t)bit_field(word, 9, 4) };
}

static void read_express(int config, struct pci_setup *setup)
{
	unsigned int at = find_capability(config, CAPABILITY_EXPRESS), type;
	uint32_t head, control, link;

	if (!at)
		return;
	head = config_word(config, at);
	control = config_word(config, at + DEVICE_CONTROL);
	link = config_word(config, at + LINK_CONTROL);
	setup->max_payload = size_of_code(bit_field(control, 7, 5));
	setup->max_read_request = size_of_code(bit_field(control, 14, 12));
	setup->capable_payload =
		size_of_code(bit_field(config_word(config, at + DEVICE_CAPABILITIES), 2, 0));
	setup->link = link_of(link >> 16);
	setup->capable_link = link_of(config_word(config, at + LINK_CAPABILITIES));
	type = bit_field(head, 23, 20);
	if (type != TYPE_ROOT_PORT && type != TYPE_DOWNSTREAM)
		return;
	setup->flags |= PCI_FACES_DOWN | (link & LINK_AUTONOMOUS ? PCI_LINK_AUTONOMOUS : 0);
	if (bit_field(head, 19, 16) >= 2) /* The capability's version. */
		setup->target_speed =
			(uint8_t)bit_field(config_word(config, at + LINK_CONTROL_2), 3, 0);
}

/* A virtual function's own fields are reserved: it goes by those of its physical function. */
static void read_express_of_physical(const char *devpath, struct pci_setup *setup)
{
	int config = is_asleep(devpath) ? -1 : open_config(devpath);

	setup->flags |= PCI_VIRTUAL;
	if (config >= 0)
		read_express(config, setup);
	file_close(&config);
}

static struct pci_window msix_part(const struct pci_setup *setup, uint32_t place, uint64_t bytes)
{
	unsigned int bar = place & MSIX_BAR;

	if (bar >= PCI_BARS || !setup->bars[bar].bytes)
		return (struct pci_window){ 0 };
	return (struct pci_window){ setup->bars[bar].start + (place & ~MSIX_BAR), bytes };
}

static void read_msix(int config, struct pci_setup *setup)
{
	unsigned int at = find_capability(config, CAPABILITY_MSIX);
	uint64_t vectors;

	if (!at)
		return;
	vectors = bit_field(config_word(config, at), 26, 16) + 1;
	setup->msix_table =
		msix_part(setup, config_word(config, at + MSIX_TABLE), vectors * MSIX_ENTRY_BYTES);
	setup->msix_pending = msix_part(setup, config_word(config, at + MSIX_PENDING),
					ROUND_UP(vectors, 64) / CHAR_BIT);
}

static struct pci_window msi_address(int config)
{
	unsigned int at = find_capability(config, CAPABILITY_MSI);
	uint32_t head = at ? config_word(config, at) : 0;
	uint64_t address;

	if (!(head & MSI_ENABLED))
		return (struct pci_window){ 0 };
	address = config_word(config, at + MSI_ADDRESS);
	if (head & MSI_IS_64_BITS)
		address |= (uint64_t)config_word(config, at + MSI_ADDRESS + TLP_WORD_BYTES) << 32;
	return (struct pci_window){ address, address ? TLP_WORD_BYTES : 0 };
}

/*
 * The addresses of MSI-X are in a BAR. But an IOMMU that passes interrupts untranslated, as those
 * of x86 and HiSilicon do, names their window. Of several, any might be the one in use.
 */
static struct pci_window iommu_msi_window(const char *devpath)
{
	char text[4096], *lines = text;
	struct pci_window window, found = { 0 };
	const char *kind;

	if (!devpath_text(devpath, "iommu_group/reserved_regions", text, sizeof(text)))
		return found;
	while ((kind = take_window(&lines, &window))) {
		if (strcmp(kind, "msi") != 0 || window.start == SOFTWARE_MSI_START)
			continue;
		if (found.bytes)
			return (struct pci_window){ 0 };
		found = window;
	}
	return found;
}

static bool note_queues(const char *devpath, void *context)
{
	struct pci_setup *setup = context;

	if (devpath_is(devpath, "nvme"))
		setup->nvme_queues = devpath_number(devpath, "queue_count");
	return false;
}

void pci_config_read(const char *devpath, struct pci_setup *setup)
{
	char other[PATH_MAX];
	int config;

	if (is_asleep(devpath)) {
		setup->flags = PCI_ASLEEP;
		return;
	}
	config = open_config(devpath);
	if (config < 0)
		return;
	read_bars(devpath, config, setup);
	if (devpath_follow(devpath, "physfn", other))
		read_express_of_physical(other, setup);
	else
		read_express(config, setup);
	read_msix(config, setup);
	setup->interrupts = msi_address(config);
	if (!setup->interrupts.bytes)
		setup->interrupts = iommu_msi_window(devpath);
	file_close(&config);
	text_copy(other, sizeof(other), devpath);
	devpath_walk(other, note_queues, setup);
}
