// SPDX-License-Identifier: MIT
#include "proto/pcie/pci_setup.h"

#include <errno.h>

static void put_window(struct packer *packer, struct pci_window window)
{
	put_u64(packer, window.start);
	put_u64(packer, window.bytes);
}

static void put_fields(struct packer *packer, const struct pci_setup *setup)
{
	put_u32(packer, setup->address.domain);
	put_u16(packer, setup->address.id);
	put_u16(packer, setup->flags);
	put_u16(packer, setup->max_payload);
	put_u16(packer, setup->max_read_request);
	put_u16(packer, setup->capable_payload);
	put_u8(packer, setup->link.speed);
	put_u8(packer, setup->link.width);
	put_u8(packer, setup->capable_link.speed);
	put_u8(packer, setup->capable_link.width);
	put_u8(packer, setup->target_speed);
	put_u32(packer, setup->nvme_queues);
	for (size_t i = 0; i < PCI_BARS; i++)
		put_window(packer, setup->bars[i]);
	put_window(packer, setup->interrupts);
	put_window(packer, setup->msix_table);
	put_window(packer, setup->msix_pending);
}

/* Each entry starts with its length, so that a later version can add fields. */
void pci_setup_put(struct packer *packer, const struct pci_setup *setup)
{
	struct packer measure = packer_over(NULL, 0);

	put_fields(&measure, setup);
	put_u32(packer, (uint32_t)measure.bytes);
	put_fields(packer, setup);
}

static void take_window(struct cursor *cursor, struct pci_window *window)
{
	window->start = take_u64(cursor);
	window->bytes = take_u64(cursor);
}

int pci_setup_take(struct cursor *cursor, struct pci_setup *setup)
{
	struct cursor fields = cursor_over(take_span(cursor, take_u32(cursor)));

	setup->address.domain = take_u32(&fields);
	setup->address.id = take_u16(&fields);
	setup->flags = take_u16(&fields);
	setup->max_payload = take_u16(&fields);
	setup->max_read_request = take_u16(&fields);
	setup->capable_payload = take_u16(&fields);
	setup->link.speed = take_u8(&fields);
	setup->link.width = take_u8(&fields);
	setup->capable_link.speed = take_u8(&fields);
	setup->capable_link.width = take_u8(&fields);
	setup->target_speed = take_u8(&fields);
	setup->nvme_queues = take_u32(&fields);
	for (size_t i = 0; i < PCI_BARS; i++)
		take_window(&fields, &setup->bars[i]);
	take_window(&fields, &setup->interrupts);
	take_window(&fields, &setup->msix_table);
	take_window(&fields, &setup->msix_pending);
	return fields.overrun ? -EBADMSG : 0;
}
