# SPDX-License-Identifier: MIT
"""The C structures that tests pass to the product's functions through ctypes."""
import ctypes


class Span(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("bytes", ctypes.c_size_t)]
