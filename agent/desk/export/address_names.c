// SPDX-License-Identifier: MIT
#include "agent/desk/export/address_names.h"

#include <stdlib.h>

#include "proto/base/digits.h"

#define NVME_DOORBELLS	 0x1000
#define MSIX_ENTRY_BYTES 16

/* Where a driver's devices have the tail registers of their queues, in BAR0. */
static const struct nic_tails {
	const char *driver;
	struct tail_registers {
		uint32_t first, stride, queues;
	} transmit, receive;
} nic_tails[] = {
	{ "e1000e", { 0x3818, 0x100, 4 }, { 0x2818, 0x100, 4 } },
	{ "ixgbe", { 0x6018, 0x40, 128 }, { 0x1018, 0x40, 64 } },
	{ "i40e", { 0x108000, 4, 1536 }, { 0x128000, 4, 1536 } },
};

struct named_bar {
	struct pci_window window;
	const struct pci_setup *setup;
	const struct nic_tails *tails; /* Or NULL. */
	unsigned int number;
	bool is_ambiguous;    /* It overlaps another, as those of two domains may. */
	bool has_stride_of_4; /* An NVMe doorbell was rung that no wider stride has. */
};

static int by_address(const void *left, const void *right)
{
	const struct named_bar *a = left, *b = right;

	return (a->window.start > b->window.start) - (a->window.start < b->window.start);
}

static void add_bars(struct address_names *names, const struct pci_names *functions,
		     const struct pci_setup *setup)
{
	const struct nic_tails *tails = NULL;
	struct pci_function function;

	pci_names_find(functions, setup->address.id, &function);
	for (size_t i = 0; i < ARRAY_SIZE(nic_tails); i++)
		if (!strcmp(function.driver, nic_tails[i].driver))
			tails = &nic_tails[i];
	for (unsigned int i = 0; i < PCI_BARS; i++)
		if (setup->bars[i].bytes)
			names->bars[names->count++] = (struct named_bar){ .window = setup->bars[i],
									  .setup = setup,
									  .tails = tails,
									  .number = i };
}

enum status address_names_load(struct address_names *names, const struct pci_names *functions)
{
	struct named_bar *furthest;

	names->bars = furthest = calloc(functions->setup_count * PCI_BARS, sizeof(*names->bars));
	if (!names->bars)
		return fail("out of memory");
	for (size_t i = 0; i < functions->setup_count; i++)
		add_bars(names, functions, &functions->setups[i]);
	qsort(names->bars, names->count, sizeof(*names->bars), by_address);
	for (struct named_bar *bar = names->bars + 1; bar < names->bars + names->count; bar++) {
		if (pci_window_has(furthest->window, bar->window.start))
			bar->is_ambiguous = furthest->is_ambiguous = true;
		if (!pci_window_has(furthest->window, bar->window.start + bar->window.bytes - 1))
			furthest = bar;
	}
	return STATUS_OK;
}

void address_names_free(struct address_names *names)
{
	free(names->bars);
}

static int locate(const void *key, const void *element)
{
	const struct named_bar *bar = element;
	const uint64_t *address = key;

	return *address < bar->window.start ? -1 : !pci_window_has(bar->window, *address);
}

/*
 * The doorbells' stride is in a register of the BAR, which auxtap does not read. Nearly every drive
 * has 4 bytes, and the first doorbell of a completion queue proves it.
 */
static char *spell_doorbell(char *at, struct named_bar *bar, uint64_t offset)
{
	uint64_t doorbell = (offset - NVME_DOORBELLS) / TLP_WORD_BYTES;

	if (offset < NVME_DOORBELLS || doorbell / 2 >= bar->setup->nvme_queues)
		return at;
	bar->has_stride_of_4 |= doorbell % 2;
	at = spell_decimal(spell_text(at, doorbell % 2 ? ", CQ" : ", SQ"), doorbell / 2, 0);
	at = spell_literal(at, " doorbell");
	return !doorbell || bar->has_stride_of_4 ? at : spell_literal(at, " if the stride is 4");
}

static char *spell_tail(char *at, const char *side, struct tail_registers tails, uint64_t offset)
{
	uint64_t queue = (offset - tails.first) / tails.stride;

	if (offset < tails.first || (offset - tails.first) % tails.stride || queue >= tails.queues)
		return at;
	return spell_literal(spell_decimal(spell_text(at, side), queue, 0), " tail");
}

static char *spell_register(char *at, struct named_bar *bar, const struct tlp *tlp)
{
	uint64_t address = tlp_address(tlp), offset = address - bar->window.start;
	const struct pci_setup *setup = bar->setup;

	if (pci_window_has(setup->msix_table, address))
		return spell_decimal(spell_literal(at, ", MSI-X vector "),
				     (address - setup->msix_table.start) / MSIX_ENTRY_BYTES, 0);
	if (pci_window_has(setup->msix_pending, address))
		return spell_literal(at, ", MSI-X pending bits");
	if (bar->number || tlp->type != TLP_MWR || tlp_length(tlp) != 1)
		return at;
	if (!bar->tails)
		return spell_doorbell(at, bar, offset);
	at = spell_tail(at, ", TX", bar->tails->transmit, offset);
	return spell_tail(at, ", RX", bar->tails->receive, offset);
}

char *spell_address_name(char *at, struct address_names *names, const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	uint64_t address = tlp_address(tlp);
	struct named_bar *bar;

	if (!tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC))
		return at;
	/* A device's addresses pass an IOMMU, so one that equals a BAR's may still be memory. */
	if (!tlp_is_from_host(decoder))
		return tlp_is_known_interrupt(decoder) ? spell_literal(at, "  interrupt") : at;
	bar = bsearch(&address, names->bars, names->count, sizeof(*bar), locate);
	if (!bar || bar->is_ambiguous ||
	    pci_setup_of(&decoder->names, bar->setup->address.id) != bar->setup)
		return at;
	at = spell_text(spell_literal(at, "  "),
			pci_label(&decoder->names, bar->setup->address.id));
	at = spell_decimal(spell_literal(at, " BAR"), bar->number, 0);
	at = spell_hex(spell_literal(at, "+0x"), address - bar->window.start, 1);
	return spell_register(at, bar, tlp);
}
