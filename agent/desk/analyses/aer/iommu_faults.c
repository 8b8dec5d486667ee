// SPDX-License-Identifier: MIT
/* Which DMA did an IOMMU refuse, as the kernel's log tells it, and which TLP was that? */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/aer/header_search.h"

#define HEX		 16
#define PAGE_BYTES	 (4 * KIB)
#define CAUSE_SIZE	 96
#define SMMU_WORDS	 3 /* Of an event's four: the stream, the access and the address. */
#define SMMU_IS_READ	 ((uint64_t)1 << 35)
#define SMMU_FIRST_FAULT 0x10

struct iommu_fault {
	uint64_t time_ns;
	struct refused_dma dma;
	const char *access;
	char cause[CAUSE_SIZE];
};

struct iommu_watch {
	/* An SMMU's event comes as a line for each word, and newer kernels then put it in words. */
	struct iommu_fault event;
	unsigned int words_due;
	bool has_event;
};

static const struct finding_kind iommu_finding = { "iommu_fault", "IOMMU fault", RANK_FAULT };

static bool take_hex(const char *text, uint64_t *value)
{
	if (text)
		take_prefix(&text, "0x");
	return text && !take_number(&text, HEX, value);
}

/* Takes "03:00.0", with or without a domain. */
static bool take_requester(const char *text, struct refused_dma *dma)
{
	struct pci_address address;
	struct short_text word;
	size_t bytes = text ? strspn(text, "0123456789abcdef:") + strlen(".0") : 0;

	if (!bytes || bytes >= sizeof(word.text))
		return false;
	text_copy(word.text, bytes + 1, text);
	if (pci_address_parse(&address, word.text))
		return false;
	dma->requester = address.id;
	return true;
}

static void add_finding(struct analysis *analysis, const struct iommu_fault *fault)
{
	struct analysis_context *context = analysis->context;
	char key[FINDING_KEY_SIZE];
	struct finding *finding;

	if (!range_holds(context->selection->time_ns, fault->time_ns))
		return;
	snprintf(key, sizeof(key), "%x %s", fault->dma.requester, fault->cause);
	finding = findings_note(&context->findings, &iommu_finding,
				(struct occurrence){ .key = key, .time_ns = fault->time_ns });
	if (!finding)
		return;
	finding->dma = fault->dma;
	text_copy(finding->device, sizeof(finding->device), pci_id_text(fault->dma.requester).text);
	snprintf(finding->text, sizeof(finding->text),
		 "the IOMMU refused a DMA %s at %#" PRIx64 " by %s%s: %s", fault->access,
		 fault->dma.address, fault->dma.is_stream ? "the stream of " : "",
		 pci_title(&context->tlps->names, fault->dma.requester).text, fault->cause);
}

/* "DMAR: [DMA Read NO_PASID] Request device [03:00.0] fault addr 0x1000 [fault reason 0x06] ..." */
static bool is_intel_fault(const char *line, struct iommu_fault *fault)
{
	const char *cause = text_after(text_after(line, "[fault reason "), "] ");

	if (!cause || !strstr(line, "DMAR: [DMA ") ||
	    !take_requester(text_after(line, "Request device ["), &fault->dma) ||
	    !take_hex(text_after(line, "fault addr "), &fault->dma.address))
		return false;
	fault->access = strstr(line, "[DMA Read") ? "read" : "write";
	fault->dma.bytes = PAGE_BYTES;
	text_copy(fault->cause, sizeof(fault->cause), cause);
	return true;
}

/* "nvme 0000:03:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x000e address=0x1000 ..." */
static bool is_amd_fault(const char *line, struct iommu_fault *fault)
{
	const char *device = text_after(line, " device=");

	if (!strstr(line, "[IO_PAGE_FAULT ") ||
	    !take_requester(device ? device : text_after(line, " "), &fault->dma) ||
	    !take_hex(text_after(line, " address="), &fault->dma.address))
		return false;
	text_copy(fault->cause, sizeof(fault->cause), "IO_PAGE_FAULT");
	return true;
}

/* "... event: F_TRANSLATION client: 0000:03:00.0 sid: 0x300 ssid: 0x0 iova: 0x1000 ipa: 0x0" */
static bool is_smmu_fault(const char *line, struct iommu_fault *fault)
{
	const char *cause = text_after(line, ": event: ");

	if (!cause || !take_requester(text_after(line, " client: "), &fault->dma) ||
	    !take_hex(text_after(line, " iova: "), &fault->dma.address))
		return false;
	text_copy(fault->cause, MIN(strcspn(cause, " ") + 1, sizeof(fault->cause)), cause);
	return true;
}

static void end_event(struct analysis *analysis)
{
	struct iommu_watch *watch = analysis->state;

	if (watch->has_event)
		add_finding(analysis, &watch->event);
	watch->has_event = false;
}

/* Returns whether the line is part of an SMMU's event that has an address. */
static bool take_event_line(struct analysis *analysis, const char *line,
			    const struct iommu_fault *blank)
{
	static const char *const causes[] = { "F_TRANSLATION", "F_ADDR_SIZE", "F_ACCESS",
					      "F_PERMISSION" };
	struct iommu_watch *watch = analysis->state;
	struct iommu_fault *event = &watch->event;
	uint64_t value;

	if (strstr(line, " received:") && take_hex(text_after(line, ": event "), &value)) {
		end_event(analysis);
		watch->words_due = value - SMMU_FIRST_FAULT < ARRAY_SIZE(causes) ? SMMU_WORDS : 0;
		*event = *blank;
		if (watch->words_due)
			text_copy(event->cause, sizeof(event->cause),
				  causes[value - SMMU_FIRST_FAULT]);
		return watch->words_due;
	}
	if (!watch->words_due || !take_hex(text_after(line, "\\x09"), &value))
		return watch->has_event && (strstr(line, "\\x090x") || strstr(line, " stag: "));
	if (watch->words_due == SMMU_WORDS)
		event->dma = (struct refused_dma){ .requester = (uint16_t)(value >> 32),
						   .bytes = 1,
						   .is_stream = true };
	else if (watch->words_due == SMMU_WORDS - 1)
		event->access = value & SMMU_IS_READ ? "read" : "write";
	else
		event->dma.address = value;
	watch->has_event = !--watch->words_due;
	return true;
}

static bool take_line(struct analysis *analysis, const struct event_item *item)
{
	struct iommu_fault fault = { .time_ns = item->time_ns, .access = "access", .dma.bytes = 1 };
	struct iommu_watch *watch = analysis->state;
	const char *line = item->line.text;

	if (strstr(line, "smmu") && is_smmu_fault(line, &fault)) {
		if (watch->has_event && watch->event.dma.address == fault.dma.address)
			fault.access = watch->event.access;
		else
			end_event(analysis);
		watch->event = fault;
		return watch->has_event = true;
	}
	if (strstr(line, "smmu"))
		return take_event_line(analysis, line, &fault);
	if (!is_intel_fault(line, &fault) && !is_amd_fault(line, &fault))
		return starts_with(line, "DMAR: DRHD: handling fault status");
	add_finding(analysis, &fault);
	return true;
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	if (item->kind == ITEM_LOG && log_is_kernels(&item->line))
		analysis->context->line_is_explained |= take_line(analysis, item);
}

const struct analysis_row iommu_faults_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &iommu_finding, NULL },
	.state_bytes = sizeof(struct iommu_watch),
	.take_event = take_event,
	.finish = end_event,
	.second_pass = find_logged_headers,
};
