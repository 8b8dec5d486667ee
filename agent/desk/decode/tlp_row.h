/* SPDX-License-Identifier: MIT */
/* The cells that a TLP's header gives, for export and for the tlp command. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_ROW_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_ROW_H

#include "agent/desk/base/table.h"
#include "proto/pcie/tlp.h"

#define TLP_COLUMNS                                                                           \
	"type,kind,requester,tag,length_dw,bytes,address,first_be,last_be,steering_tag,ph,"   \
	"target,register,completer,status,byte_count,lower_address,bcm,routing,code,message," \
	"tc,at,relaxed_ordering,no_snoop,id_ordering,ln,digest,poisoned,"                     \
	"prefix,pasid,privileged,execute,words"

/* words holds the raw words from which the TLP was decoded, of which there are at most eight. */
void tlp_write_cells(struct table *table, const struct tlp *tlp, struct span words);

#endif
