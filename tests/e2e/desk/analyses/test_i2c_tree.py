# SPDX-License-Identifier: MIT
"""Odd and damaged bus trees. They and the traffic are synthetic."""
from crafted_i2c import Traffic, read_word
from i2c_trees import I2C, client, controller, describe_tree, mux
from product import auxtap, report


def one_read(bus, entries, tail=b""):
    traffic = Traffic()
    describe_tree(traffic, entries)
    traffic.describe(I2C, 0, tail)
    return traffic.play(read_word(bus, 0x48, 0)).save()


def test_a_channel_behind_two_muxes_belongs_to_the_controller():
    summary = report(one_read(25, mux(17, 0x71, 24) + mux(4, 0x70, 16) + controller(4)))
    assert {row["bus"]: row["controller"] for row in summary["i2c_buses"]} == {4: None, 25: 4}


def test_muxes_in_a_circle_do_not_hang_the_report():
    assert report(one_read(4, mux(4, 0x70, 5, 1) + mux(5, 0x70, 4, 1)))["i2c_transactions"] == 1


def test_a_name_stays_text_and_other_entries_do_not_take_its_place():
    others = [(entry, "other", "") for entry in (
        "i2c-PNP0C50:00", "4-a048", "4-1048", "4-10048", "4294967300-0048", "4-0048x")]
    capture = one_read(4, client(4, 0x48, "a\x1b[2Jb") + others, tail=b"\x08\0\0\0cut")
    assert " 4-0048 a?[2Jb read_word" in auxtap("dump", "--pretty", capture).stdout
