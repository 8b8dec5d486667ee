/* SPDX-License-Identifier: MIT */
/* What the PCIe specification demands of a header, whatever the devices and the traffic. */
#ifndef AUXTAP_PROTO_PCIE_TLP_RULES_H
#define AUXTAP_PROTO_PCIE_TLP_RULES_H

#include "proto/pcie/tlp.h"

/* Returns the first rule that it breaks, as in "crosses a 4 KiB boundary", or NULL. */
const char *tlp_broken_rule(const struct tlp *tlp);

/* The byte count that the first completion of this memory read must have. */
unsigned int tlp_due_bytes(const struct tlp *read);

#endif
