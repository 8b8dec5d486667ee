/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Forced into the unmodified hisi_ptt.c with -include. The kernel headers come
 * first, so that only the driver's own text sees the replacements.
 */
#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/iommu.h>
#include <linux/iopoll.h>
#include <linux/pci.h>
#include <linux/perf_event.h>

#include "ptt_model.h"

#undef readl
#undef writel
#define readl(addr)		       ptt_model_read(addr)
#define writel(val, addr)	       ptt_model_write(val, addr)
#define pcim_iomap_regions(pdev, m, n) ptt_model_attach(pdev)
#define pcim_iomap_table(pdev)	       ptt_model_bars(pdev)

/* Bind to QEMU's "edu" function, which lends the model a real MSI. */
#undef PCI_DEVICE
#define PCI_DEVICE(v, d) \
	.vendor = 0x1234, .device = 0x11e8, .subvendor = PCI_ANY_ID, .subdevice = PCI_ANY_ID

/* For a kernel whose struct pmu lacks this field. perf_pmu_register() overwrites the other. */
#ifdef PMU_HAS_NO_PARENT
#define parent dev
#endif
