// SPDX-License-Identifier: MIT
#include "proto/pcie/pci_function.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define LAST_DEVICE   0x1fu
#define LAST_FUNCTION 7u

static bool take_part(const char **text, uint64_t max, char end, uint64_t *value)
{
	return !take_number(text, 16, value) && *value <= max && *(*text)++ == end;
}

int pci_address_parse(struct pci_address *address, const char *text)
{
	uint64_t domain = 0, bus, device, function;

	if (strchr(text, ':') != strrchr(text, ':') && !take_part(&text, UINT32_MAX, ':', &domain))
		return -EINVAL;
	if (!take_part(&text, UINT8_MAX, ':', &bus) ||
	    !take_part(&text, LAST_DEVICE, '.', &device) ||
	    !take_part(&text, LAST_FUNCTION, '\0', &function))
		return -EINVAL;
	address->domain = (uint32_t)domain;
	address->id = (uint16_t)(bus << PCI_BUS_SHIFT | device << PCI_DEVICE_SHIFT | function);
	return 0;
}

struct short_text pci_address_text(struct pci_address address)
{
	unsigned int id = address.id;
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%04" PRIx32 ":%02x:%02x.%x", address.domain,
		 id >> PCI_BUS_SHIFT, id >> PCI_DEVICE_SHIFT & LAST_DEVICE, id & LAST_FUNCTION);
	return out;
}

void pci_function_put(struct packer *packer, const struct pci_function *function)
{
	put_u32(packer, function->address.domain);
	put_u16(packer, function->address.id);
	put_u32(packer, function->parent.domain);
	put_u16(packer, function->parent.id);
	put_u16(packer, function->vendor);
	put_u16(packer, function->device);
	put_u32(packer, function->class_code);
	put_text(packer, function->driver);
	put_text(packer, function->names);
}

int pci_function_take(struct cursor *cursor, struct pci_function *function)
{
	function->address.domain = take_u32(cursor);
	function->address.id = take_u16(cursor);
	function->parent.domain = take_u32(cursor);
	function->parent.id = take_u16(cursor);
	function->vendor = take_u16(cursor);
	function->device = take_u16(cursor);
	function->class_code = take_u32(cursor);
	take_text(cursor, function->driver, sizeof(function->driver));
	take_text(cursor, function->names, sizeof(function->names));
	return cursor->overrun ? -EBADMSG : 0;
}
