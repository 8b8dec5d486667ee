// SPDX-License-Identifier: MIT
/*
 * Which PCIe errors did AER report? One error may be reported by ras:aer_event and in the log by
 * the driver, the root port, firmware and DPC. These reports are merged into one finding.
 */
#include "agent/desk/analyses/aer/aer_error.h"
#include "agent/desk/analyses/aer/header_search.h"
#include "proto/pcie/header_log.h"
#include "proto/pcie/pci_function.h"

/* All the reports of one error come within this time, even through a slow console. */
#define SAME_ERROR_NS	  NS_PER_S
#define FIRMWARE_MARK	  "[Hardware Error]:"
#define AER_RECENT_ERRORS 32

struct aer_watch {
	struct findings *findings;
	struct aer_error recent[AER_RECENT_ERRORS]; /* They wait here for further reports. */
	size_t oldest;
	struct aer_error logged; /* The error that the log's current lines are about. */
	enum aer_severity firmware_severity;
	unsigned int hits_since_line;
};

static bool is_near(const struct aer_error *error, uint64_t time_ns)
{
	return error->reporters &&
	       MAX(error->time_ns, time_ns) - MIN(error->time_ns, time_ns) <= SAME_ERROR_NS;
}

static bool is_same(const struct aer_error *a, const struct aer_error *b)
{
	return is_near(a, b->time_ns) && !(a->reporters & b->reporters) &&
	       !strcmp(a->device.text, b->device.text) &&
	       (a->severity == AER_CORRECTABLE) == (b->severity == AER_CORRECTABLE) &&
	       (!a->status || !b->status || a->status == b->status);
}

static void merge(struct aer_error *known, const struct aer_error *error)
{
	known->reporters |= error->reporters;
	known->time_ns = MIN(known->time_ns, error->time_ns);
	known->status |= error->status;
	known->pio_status |= error->pio_status;
	if (known->severity == AER_UNCORRECTABLE || error->reporters & AER_TRACEPOINT)
		known->severity = error->severity;
	if (!known->has_header)
		memcpy(known->header, error->header, sizeof(known->header));
	known->has_header |= error->has_header;
}

/* Puts error in the place of the oldest recent one, which then becomes a finding. */
static void rotate(struct aer_watch *watch, const struct aer_error *error)
{
	struct aer_error *oldest = &watch->recent[watch->oldest];

	if (oldest->reporters)
		aer_error_add_finding(oldest, watch->findings);
	*oldest = *error;
	watch->oldest = (watch->oldest + 1) % AER_RECENT_ERRORS;
}

static void remember(struct aer_watch *watch, const struct aer_error *error)
{
	for (size_t i = 0; i < AER_RECENT_ERRORS; i++) {
		struct aer_error *known = &watch->recent[(watch->oldest + i) % AER_RECENT_ERRORS];

		if (is_same(known, error)) {
			merge(known, error);
			return;
		}
	}
	rotate(watch, error);
}

static void end_logged(struct aer_watch *watch)
{
	if (watch->logged.reporters)
		remember(watch, &watch->logged);
	watch->logged.reporters = 0;
}

static void add_hit(struct aer_watch *watch, const struct event_item *item)
{
	struct cursor header = cursor_over(item_bytes(item, KNOWN_TLP_HEADER));
	struct aer_error error = {
		.reporters = AER_TRACEPOINT,
		.severity = (enum aer_severity)MIN(item_number(item, KNOWN_SEVERITY),
						   AER_UNCORRECTABLE),
		.time_ns = item->time_ns,
		.status = (uint32_t)item_number(item, KNOWN_ERROR),
	};
	char device[DEVICE_NAME_SIZE];

	if (item_device(item, device))
		text_copy(error.device.text, sizeof(error.device.text), device);
	for (size_t i = 0; i < TLP_WORDS && item_number(item, KNOWN_TLP_HEADER_VALID); i++) {
		error.header[i] = take_u32(&header);
		error.has_header |= error.header[i] != 0;
	}
	/*
	 * The log is rate-limited, so no further line may come to end its last error. End it while
	 * the tracepoint's report of the same error is still among the recent ones.
	 */
	if (++watch->hits_since_line == AER_RECENT_ERRORS / 2)
		end_logged(watch);
	remember(watch, &error);
}

/* The PCI address that text starts with, or an empty text. */
static struct short_text address_at(const char *text)
{
	struct short_text word = { "" };
	struct pci_address address;

	if (text)
		text_copy(word.text, MIN(strcspn(text, " ") + 1, sizeof(word.text)), text);
	if (ends_with(word.text, ":"))
		word.text[strlen(word.text) - 1] = '\0';
	return pci_address_parse(&address, word.text) ? (struct short_text){ "" }
						      : pci_address_text(address);
}

/* Reads the status word after label, and clears the bits of the mask that follows separator. */
static bool take_unmasked(const char *line, const char *label, const char *separator,
			  uint32_t *status)
{
	const char *at = text_after(line, label);
	uint32_t word, mask = 0;

	if (!at || !header_word_take(&at, &word))
		return false;
	at = text_after(at, separator);
	if (at)
		header_word_take(&at, &mask);
	*status = word & ~mask;
	return true;
}

/* In the wording of any kernel: "Corrected", "Uncorrectable (Non-Fatal)", "ERR_FATAL". */
static enum aer_severity severity_in(const char *line)
{
	if (strstr(line, "Non-Fatal") || strstr(line, "NONFATAL") || strstr(line, "recoverable"))
		return AER_NON_FATAL;
	if (strstr(line, "Fatal") || strstr(line, "FATAL") || strstr(line, " fatal"))
		return AER_FATAL;
	return strstr(line, "Correct") || strstr(line, " corrected") ? AER_CORRECTABLE
								     : AER_UNCORRECTABLE;
}

/* Where a root port's line names the sender of an error message, in any kernel's words, or NULL. */
static const char *sender_in(const char *line)
{
	static const char *const labels[] = {
		" error received: ",
		" error message received from ",
		" Error message received from ",
		" Error messages received, first one from ",
	};
	const char *sender = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(labels) && !sender; i++)
		sender = text_after(line, labels[i]);
	return sender;
}

/* Returns the error that this line opens, if any. device is the one that logged it. */
static struct aer_error opened_by(const struct aer_watch *watch, const char *line,
				  struct short_text device)
{
	const char *source = sender_in(line);
	struct aer_error error = { .device = device, .severity = severity_in(line) };

	if (strstr(line, FIRMWARE_MARK) && strstr(line, "section_type: PCIe error")) {
		error.reporters = AER_FIRMWARE;
		error.severity = watch->firmware_severity;
	} else if (!device.text[0]) {
		return error;
	} else if (strstr(line, " Bus Error: severity=")) {
		error.reporters = AER_DRIVER;
	} else if (take_unmasked(line, "aer_status:", "mask:", &error.status) ||
		   take_unmasked(line, "aer_cor_status:", "mask:", &error.status)) {
		/*
		 * Firmware passed it on. The older label gives no severity, so a later line may
		 * still make it uncorrectable.
		 */
		error.reporters = AER_DRIVER;
		error.severity = AER_CORRECTABLE;
	} else if (take_unmasked(line, "aer_uncor_status:", "mask:", &error.status)) {
		error.reporters = AER_DRIVER;
		error.severity = AER_UNCORRECTABLE;
	} else if (strstr(line, "DPC") && strstr(line, "containment event")) {
		error.reporters = AER_DPC;
	} else if (source && strstr(line, "AER: ")) {
		error.reporters = AER_ROOT_PORT;
		if (address_at(source).text[0])
			error.device = address_at(source);
	}
	return error;
}

static void add_detail(struct aer_error *error, const char *line)
{
	struct short_text device = address_at(text_after(line, "  device_id: "));
	struct header_log header;
	uint32_t fatal_bits;

	if (error->reporters == AER_FIRMWARE && device.text[0])
		error->device = device;
	if (error->reporters == AER_DPC && strstr(line, "FATAL"))
		error->severity = severity_in(line);
	take_unmasked(line, "error status/mask=", "/", &error->status);
	take_unmasked(line, "rp_pio_status:", "mask:", &error->pio_status);
	take_unmasked(line,
		      error->severity == AER_CORRECTABLE ? "aer_cor_status:" : "aer_uncor_status:",
		      "mask:", &error->status);
	if (error->reporters == AER_DRIVER &&
	    take_unmasked(line, "aer_uncor_severity:", "mask:", &fatal_bits))
		error->severity = error->status & fatal_bits ? AER_FATAL : AER_NON_FATAL;
	if (error->severity != AER_CORRECTABLE && header_log_find(&header, line) > 0) {
		memcpy(error->header, header.word, sizeof(error->header));
		error->has_header = true;
	}
}

static bool is_about_aer(const char *line)
{
	static const char *const words[] = {
		"*AER*",  "*DPC*",	"*aer_*",	  "*status/mask=*",
		"*TLP *", "*:    [[]*", "*:  *Error of*", NULL,
	};

	return any_glob_matches(words, line);
}

/* Returns whether the line is a part of an error's report. */
static bool add_line(struct aer_watch *watch, const struct event_item *item)
{
	const char *line = item->line.text;
	/* A driver's line starts "pcieport 0000:00:1c.0: ". */
	struct short_text device = address_at(text_after(line, " "));
	struct aer_error opened = opened_by(watch, line, device), *logged = &watch->logged;
	bool by_firmware = strstr(line, FIRMWARE_MARK);

	if (by_firmware && strstr(line, ", type: "))
		watch->firmware_severity = severity_in(line);
	if (opened.reporters) {
		/* The root port's line counts only if no driver's line follows with the details. */
		if (logged->reporters == AER_ROOT_PORT && opened.reporters == AER_DRIVER &&
		    is_near(logged, item->time_ns))
			logged->reporters = 0;
		end_logged(watch);
		*logged = opened;
		logged->time_ns = item->time_ns;
		watch->hits_since_line = 0;
		return true;
	}
	if (!is_near(logged, item->time_ns) || (by_firmware && logged->reporters != AER_FIRMWARE))
		return false;
	if (by_firmware || !strcmp(device.text, logged->device.text))
		add_detail(logged, line);
	return by_firmware || (device.text[0] && is_about_aer(line));
}

static void open_watch(struct analysis *analysis)
{
	struct aer_watch *watch = analysis->state;

	watch->findings = &analysis->context->findings;
	watch->firmware_severity = AER_UNCORRECTABLE;
}

/* An error counts whichever events and devices are selected, if it lies in the selected time. */
static bool is_in_time(const struct analysis *analysis, const struct event_item *item)
{
	return range_holds(analysis->context->selection->time_ns, item->time_ns);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	if (item->kind == ITEM_LOG && is_in_time(analysis, item))
		analysis->context->line_is_explained |= add_line(analysis->state, item);
}

static void take_hit(struct analysis *analysis, const struct event_item *item, size_t which)
{
	(void)which;
	if (is_in_time(analysis, item))
		add_hit(analysis->state, item);
}

/* Any machine has a log, so its silence counts only on one that is known to have PCIe. */
static bool shows_pcie(const struct analysis_context *context)
{
	return capture_has_pcie_trace(context->capture) ||
	       findings_of(&context->findings, &aer_finding)->count;
}

static void finish(struct analysis *analysis)
{
	struct aer_watch *watch = analysis->state;

	end_logged(watch);
	for (size_t i = 0; i < AER_RECENT_ERRORS; i++)
		rotate(watch, &watch->logged);
	analysis_add_check(analysis,
			   (struct check){ "PCIe errors that AER reports", "ras:aer_event", "pcie",
					   analysis_has_every_hit(analysis, "ras:aer_event") ||
						   (analysis_has_log(analysis) &&
						    shows_pcie(analysis->context)) });
}

const struct analysis_row aer_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &aer_finding, NULL },
	.tracepoints = (const char *const[]){ "ras:aer_event", NULL },
	.state_bytes = sizeof(struct aer_watch),
	.open = open_watch,
	.take_event = take_event,
	.take_hit = take_hit,
	.finish = finish,
	.second_pass = find_logged_headers,
};
