"""A design's multiply-accumulates a cycle, as a share of what a whole 7-series device could do."""

import json
import re

from driver.design import Design

# The wide operand of a DSP48E1.
MULTIPLIER_BITS = 25


def products_a_cycle(luts: float, multipliers: float, narrow_bits: int, wide_bits: int) -> float:
    """With a LUT for each bit of each partial product, every multiplier packed full, and nothing else on the device."""
    packed = 1 + (MULTIPLIER_BITS - narrow_bits) // (narrow_bits + wide_bits - 1)
    return luts / (narrow_bits * wide_bits) + multipliers * packed


def figures(design: Design, interval: float) -> dict[str, float]:
    capacity = json.loads(design.run("report", "--json"))["answer"]["fit"]["resources"]
    luts = capacity["LUT"]["capacity"]
    multipliers = capacity["DSP"]["capacity"]
    macs = 0.0
    least_cycles = 0.0
    for key, count in design.report("op_and_param_counts")["total"].items():
        if bits := re.fullmatch(r"op_mac_(\d+)bx(\d+)b", key):
            narrow_bits, wide_bits = sorted(map(int, bits.groups()))
            macs += count
            least_cycles += count / products_a_cycle(luts, multipliers, narrow_bits, wide_bits)
    return {"macs": round(macs / interval), "share_of_limit": least_cycles / interval}
