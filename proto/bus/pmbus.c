// SPDX-License-Identifier: MIT
#include "proto/bus/pmbus.h"

#include "proto/bus/pec.h"

#define LINEAR11_MANTISSA_BITS 11
#define EXPONENT_BITS	       5

static int32_t sign_extend(uint32_t value, unsigned int bits)
{
	uint32_t sign = 1u << (bits - 1);

	return (int32_t)(value & (sign - 1)) - (int32_t)(value & sign);
}

int pmbus_exponent(uint8_t field)
{
	return sign_extend(field, EXPONENT_BITS);
}

static double scale(int32_t mantissa, int exponent)
{
	return exponent < 0 ? (double)mantissa / (1 << -exponent)
			    : (double)mantissa * (1 << exponent);
}

double pmbus_linear11(uint16_t word)
{
	return scale(sign_extend(word, LINEAR11_MANTISSA_BITS),
		     pmbus_exponent((uint8_t)(word >> LINEAR11_MANTISSA_BITS)));
}

double pmbus_linear16(int32_t mantissa, uint8_t vout_mode)
{
	return scale(mantissa, pmbus_exponent(vout_mode));
}

/* How many bytes the command's data has, or SIZE_MAX if that is not known. */
static size_t data_bytes(uint8_t code, struct span data)
{
	switch (pmbus_command(code)->data) {
	case PMBUS_UNKNOWN_DATA:
		return SIZE_MAX;
	case PMBUS_NO_DATA:
		return 0;
	case PMBUS_BYTE:
		return 1;
	case PMBUS_BLOCK:
	case PMBUS_TEXT:
		return data.bytes ? 1u + data.data[0] : SIZE_MAX;
	default:
		return sizeof(uint16_t);
	}
}

static void check_pec(struct pmbus_device *device, const struct pmbus_transfer *transfer,
		      struct pmbus_access *access)
{
	struct span *data = &access->data;
	uint8_t pec;

	if (!data->bytes || transfer->pec_use == PMBUS_WITHOUT_PEC ||
	    (transfer->pec_use == PMBUS_MAYBE_PEC &&
	     data->bytes - 1 != data_bytes(transfer->code, *data)))
		return;
	access->seen_pec = data->data[--data->bytes];
	pec = pec_add_message(0, transfer->address, false, (struct span){ &transfer->code, 1 });
	access->right_pec = transfer->is_read ? pec_add_message(pec, transfer->address, true, *data)
					      : pec_add_bytes(pec, *data);
	if (access->seen_pec == access->right_pec)
		access->pec = PMBUS_PEC_RIGHT;
	else if (device->uses_pec || transfer->pec_use == PMBUS_WITH_PEC)
		access->pec = PMBUS_PEC_WRONG;
	else
		access->pec = PMBUS_PEC_DOUBTFUL;
	device->uses_pec |= access->pec == PMBUS_PEC_RIGHT && !transfer->failed;
}

static struct pmbus_page *current_page(struct pmbus_device *device)
{
	return device->has_page && device->page < PMBUS_PAGES ? &device->pages[device->page]
							      : &device->other_page;
}

static void leave_page(struct pmbus_device *device)
{
	device->has_page = false;
	device->other_page = (struct pmbus_page){ 0 };
}

static void forget_vout_modes(struct pmbus_device *device)
{
	for (size_t i = 0; i < PMBUS_PAGES; i++)
		device->pages[i].has_vout_mode = false;
	device->other_page.has_vout_mode = false;
}

void pmbus_device_forget(struct pmbus_device *device)
{
	leave_page(device);
	forget_vout_modes(device);
}

static void take_page(struct pmbus_device *device, const struct pmbus_access *access)
{
	struct pmbus_page before = device->other_page;
	bool names_current_page = access->is_read && !device->has_page;

	if (!access->is_sound) {
		if (!access->is_read)
			leave_page(device);
		return;
	}
	if (device->has_page && device->page == access->data.data[0])
		return;
	leave_page(device);
	device->has_page = true;
	device->page = access->data.data[0];
	if (names_current_page)
		*current_page(device) = before;
}

static void take_vout_mode(struct pmbus_device *device, const struct pmbus_access *access)
{
	struct pmbus_page *page = current_page(device);

	/* A write to an unknown page, or to all pages, may have changed any of them. */
	if (!access->is_read && (page == &device->other_page || !access->is_sound))
		forget_vout_modes(device);
	/* A device that lacks the command may answer with all ones. */
	if (access->is_sound && access->data.data[0] != UINT8_MAX) {
		page->has_vout_mode = true;
		page->vout_mode = access->data.data[0];
	}
}

bool pmbus_access_status(const struct pmbus_access *access, uint16_t *bits)
{
	bool is_word = access->code == PMBUS_STATUS_WORD;

	if (!access->is_sound || !pmbus_status_register(access->code))
		return false;
	*bits = is_word ? load_le16(access->data.data) : access->data.data[0];
	return *bits != (is_word ? UINT16_MAX : UINT8_MAX);
}

static void take_status(struct pmbus_page *page, struct pmbus_access *access, uint16_t bits)
{
	const struct pmbus_status_register *names = pmbus_status_register(access->code);
	struct pmbus_status *status =
		&page->status[MAX(access->code, PMBUS_STATUS_WORD) - PMBUS_STATUS_WORD];
	uint16_t shown = access->code == PMBUS_STATUS_WORD ? UINT16_MAX : UINT8_MAX;
	uint16_t fresh = bits & (uint16_t) ~(status->on | names->harmless);

	for (unsigned int bit = 0; bit < PMBUS_STATUS_BITS; bit++)
		if (!names->bits[bit])
			fresh &= (uint16_t) ~(1u << bit);
	access->came_on = fresh & status->known;
	access->found_on = fresh & (uint16_t)~status->known;
	status->known |= shown;
	status->on = (status->on & (uint16_t)~shown) | bits;
}

/* Where the chip is not known, its VOUT_MODE is the only hint of how it writes other numbers. */
static enum pmbus_format format_of(const struct pmbus_device *device, const struct pmbus_page *page)
{
	enum vout_format mode = vout_format_of(page->vout_mode);

	if (device->format || !page->has_vout_mode || mode == VOUT_VID)
		return device->format;
	return mode == VOUT_LINEAR ? PMBUS_FORMAT_LINEAR : PMBUS_FORMAT_DIRECT;
}

static void take_quantity(struct pmbus_device *device, struct pmbus_access *access)
{
	enum pmbus_data data = pmbus_command(access->code)->data;
	const struct pmbus_page *page = current_page(device);
	enum pmbus_format format = format_of(device, page);
	uint16_t word = load_le16(access->data.data);

	if (format == PMBUS_FORMAT_DIRECT)
		return;
	if (data == PMBUS_NUMBER) {
		access->has_value = true;
		access->value_is_assumed = format == PMBUS_FORMAT_UNKNOWN;
		access->value = pmbus_linear11(word);
	} else if (page->has_vout_mode && vout_format_of(page->vout_mode) == VOUT_LINEAR &&
		   !(data == PMBUS_VOUT_LIMIT && page->vout_mode & VOUT_MODE_RELATIVE)) {
		access->has_value = true;
		access->value = pmbus_linear16(data == PMBUS_VOUT_OFFSET ? (int16_t)word : word,
					       page->vout_mode);
	}
}

static bool may_change_vout_mode(const struct pmbus_access *access)
{
	const size_t inner_code = 2; /* PAGE_PLUS_WRITE has a count and a page before it. */

	if (access->code == PMBUS_PAGE_PLUS_WRITE)
		return access->data.bytes > inner_code &&
		       access->data.data[inner_code] == PMBUS_VOUT_MODE;
	return access->code == PMBUS_RESTORE_DEFAULT_ALL || access->code == PMBUS_RESTORE_USER_ALL;
}

struct pmbus_access pmbus_device_take(struct pmbus_device *device,
				      const struct pmbus_transfer *transfer)
{
	struct pmbus_access access = { .code = transfer->code,
				       .is_read = transfer->is_read,
				       .has_page = device->has_page && transfer->code != PMBUS_PAGE,
				       .page = device->page,
				       .data = transfer->data };
	uint16_t bits;

	check_pec(device, transfer, &access);
	access.is_sound = !transfer->failed && access.pec <= PMBUS_PEC_RIGHT &&
			  access.data.bytes == data_bytes(access.code, access.data);
	if (access.code == PMBUS_PAGE)
		take_page(device, &access);
	else if (access.code == PMBUS_VOUT_MODE)
		take_vout_mode(device, &access);
	else if (may_change_vout_mode(&access))
		forget_vout_modes(device);
	else if (access.is_read && pmbus_access_status(&access, &bits))
		take_status(current_page(device), &access, bits);
	else if (access.is_sound && pmbus_command(access.code)->data >= PMBUS_NUMBER)
		take_quantity(device, &access);
	return access;
}
