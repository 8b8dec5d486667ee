// SPDX-License-Identifier: MIT
#include "proto/perf/pmu_format.h"

#include <errno.h>

#include "proto/base/text.h"

#define WORD_BITS 64

int pmu_field_parse(struct pmu_field *field, const char *text)
{
	if (!starts_with(text, "config"))
		return -EINVAL;
	text += strlen("config");
	field->word = *text >= '1' && *text <= '4' ? (unsigned int)(*text++ - '0') : 0;
	field->mask = *text ? 0 : UINT64_MAX;
	if (*text && *text++ != ':')
		return -EINVAL;
	while (*text) {
		uint64_t first, last;

		if (take_range(&text, &first, &last) || last >= WORD_BITS)
			return -EINVAL;
		while (first <= last)
			field->mask |= PERF_BIT(first++);
	}
	return field->mask ? 0 : -EINVAL;
}

uint64_t pmu_field_max(const struct pmu_field *field)
{
	return UINT64_MAX >> (WORD_BITS - __builtin_popcountll(field->mask));
}

int pmu_field_set(const struct pmu_field *field, struct perf_attr *attr, uint64_t value)
{
	uint64_t *words[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3,
			      &attr->config4 };

	if (value > pmu_field_max(field))
		return -ERANGE;
	*words[field->word] &= ~field->mask;
	for (uint64_t left = field->mask; left; left &= left - 1, value >>= 1)
		if (value & 1)
			*words[field->word] |= left & -left;
	return 0;
}

uint64_t pmu_field_get(const struct pmu_field *field, const struct perf_attr *attr)
{
	const uint64_t words[] = { attr->config, attr->config1, attr->config2, attr->config3,
				   attr->config4 };
	uint64_t value = 0, bit = 1;

	for (uint64_t left = field->mask; left; left &= left - 1, bit <<= 1)
		if (words[field->word] & left & -left)
			value |= bit;
	return value;
}
