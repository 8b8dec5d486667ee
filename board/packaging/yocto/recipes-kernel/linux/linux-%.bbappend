# SPDX-License-Identifier: MIT
# Turns on what auxtap needs of the kernel. Several BMC kernels lack perf events or tracepoints.
AUXTAP_KERNEL_CONFIG ?= "1"

# This file's name also matches recipes such as linux-firmware. Only kernel-yocto merges fragments.
FILESEXTRAPATHS:prepend := "${THISDIR}/files:"
SRC_URI:append = "${@' file://auxtap.cfg' if d.getVar('AUXTAP_KERNEL_CONFIG') == '1' and bb.data.inherits_class('kernel-yocto', d) else ''}"
