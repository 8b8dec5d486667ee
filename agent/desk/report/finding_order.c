// SPDX-License-Identifier: MIT
#include "agent/desk/report/finding_order.h"

#include <stdlib.h>

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int earliest_first(const void *left, const void *right)
{
	const struct placed_finding *a = left, *b = right;
	const struct finding *x = a->finding, *y = b->finding;

	if (a->sort_ns != b->sort_ns)
		return compare(a->sort_ns, b->sort_ns);
	if (x->has_entry != y->has_entry)
		return y->has_entry - x->has_entry;
	/* All findings lie in one array, so their addresses keep equals in a steady order. */
	return x->entry != y->entry ? compare(x->entry, y->entry) : (x > y) - (x < y);
}

static int worst_first(const void *left, const void *right)
{
	const struct placed_finding *const *first = left, *const *second = right;
	const struct placed_finding *a = *first, *b = *second;

	if (a->kind->rank != b->kind->rank)
		return compare(a->kind->rank, b->kind->rank);
	if (a->finding->worst_ns != b->finding->worst_ns)
		return compare(b->finding->worst_ns, a->finding->worst_ns);
	return a->kind != b->kind ? compare(a->kind_index, b->kind_index) : (a > b) - (a < b);
}

/*
 * A tracer's ticks are on no other clock. So a TLP goes before the first finding that has both a
 * time and a later entry, such as a gap, and otherwise at the end.
 */
static uint64_t sort_time(const struct finding_order *order, const struct finding *finding)
{
	uint64_t time_ns = UINT64_MAX;

	if (finding->has_time)
		return finding->time_ns;
	for (size_t i = 0; i < order->count && finding->has_entry; i++) {
		const struct finding *other = order->by_time[i].finding;

		if (other->has_time && other->has_entry && other->entry >= finding->entry)
			time_ns = MIN(time_ns, other->time_ns);
	}
	return time_ns;
}

static void gather(struct finding_order *order, const struct findings *findings)
{
	for_each_finding_list(list, findings) {
		order->unlisted += list->count;
		for (size_t i = 0; i < list->kept_count; i++) {
			order->unlisted -= list->kept[i].count;
			order->by_time[order->count++] = (struct placed_finding){
				.kind = list->kind,
				.finding = &list->kept[i],
				.kind_index = (size_t)(list - findings->lists),
			};
		}
	}
}

bool finding_order_make(struct finding_order *order, const struct findings *findings)
{
	size_t most = MAX(findings->list_count, 1) * FINDINGS_PER_KIND;

	order->count = 0;
	order->unlisted = 0;
	order->by_time = calloc(most, sizeof(*order->by_time));
	order->worst_first = calloc(most, sizeof(struct placed_finding *));
	if (!order->by_time || !order->worst_first)
		return false;
	gather(order, findings);
	for (size_t i = 0; i < order->count; i++) {
		order->by_time[i].sort_ns = sort_time(order, order->by_time[i].finding);
		order->worst_first[i] = &order->by_time[i];
	}
	qsort(order->by_time, order->count, sizeof(*order->by_time), earliest_first);
	qsort(order->worst_first, order->count, sizeof(struct placed_finding *), worst_first);
	for (size_t i = 0; i < order->count; i++)
		for (size_t worse = 0; worse < i; worse++)
			order->worst_first[i]->worst_of_kind +=
				order->worst_first[worse]->kind == order->worst_first[i]->kind;
	return true;
}

void finding_order_free(struct finding_order *order)
{
	free(order->by_time);
	free(order->worst_first);
}
