/* SPDX-License-Identifier: MIT */
/* The capture's PCI snapshot, by requester ID. An ID that two domains share stays nameless. */
#ifndef AUXTAP_AGENT_DESK_DECODE_PCI_NAMES_H
#define AUXTAP_AGENT_DESK_DECODE_PCI_NAMES_H

#include "agent/store/capture.h"
#include "proto/pcie/pci_setup.h"

#define LABEL_SIZE     20
#define X86_INTERRUPTS ((struct pci_window){ 0xfee00000, MIB }) /* The local APICs. */

struct pci_names {
	struct span section;
	struct pci_name {
		/* This is the entry's offset in the section plus one, or 0 if it has none. */
		uint32_t place;
		char label[LABEL_SIZE];
		uint32_t setup; /* Its index in setups. */
	} * by_id;
	/* The first is all zeros, and stands for every function whose setup is unknown. */
	struct pci_setup *setups;
	size_t setup_count;
	size_t label_columns; /* This is the length of the longest label. */
};

/* Free them even if this fails. */
enum status pci_names_load(struct pci_names *names, const struct capture *capture);
void pci_names_free(struct pci_names *names);

/* Returns false, with all zeros, if the snapshot lacks it. */
bool pci_names_find(const struct pci_names *names, uint16_t id, struct pci_function *function);
/* Whether it is the CPU's side of the link, as far as that is known. */
bool pci_names_is_host(const struct pci_names *names, uint16_t id);

/*
 * Returns the name of the function's first drive or interface, or else its driver, or else its
 * model, in printable ASCII. It is empty for an unknown function.
 */
static inline const char *pci_label(const struct pci_names *names, uint16_t id)
{
	return names->by_id[id].label;
}

/* Never NULL. What the capture does not say of the function is 0. */
static inline const struct pci_setup *pci_setup_of(const struct pci_names *names, uint16_t id)
{
	return &names->setups[names->by_id[id].setup];
}

struct short_text pci_id_text(uint16_t id);				 /* "03:00.0" */
struct short_text pci_title(const struct pci_names *names, uint16_t id); /* "03:00.0 (nvme0)" */
struct short_text pci_model_text(const struct pci_function *function);	 /* "144d:a808" */

#endif
