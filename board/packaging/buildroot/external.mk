# SPDX-License-Identifier: MIT
include $(BR2_EXTERNAL_AUXTAP_PATH)/package/auxtap/auxtap.mk
