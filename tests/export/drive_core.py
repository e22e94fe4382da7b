"""Drives an exported design in Icarus with cocotbext-axi, under random pauses on every channel.

Run it as `drive_core.py TEST`, in a folder with `out`, `input.npy`, `expected_output.npy` and `reference.npy`, which
is the output of `pleat run`.
"""

import importlib
import itertools
import random
import sys
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamBus, AxiStreamSink, AxiStreamSource

sys.path.append("out/export")
host = importlib.import_module("pleat_top_host")
LIMIT = {"timeout_time": 1, "timeout_unit": "ms"}


def pausing(channel):
    channel.set_pause_generator(random.random() < 0.4 for _ in itertools.count())
    return channel


class Core:
    def __init__(self, dut):
        self.dut = dut
        clocking = {"clock": dut.clk, "reset": dut.rst_n, "reset_active_level": False}
        self.sources = {
            prefix: pausing(AxiStreamSource(AxiStreamBus.from_prefix(dut, prefix), **clocking))
            for prefix in ["s_axis", *host.weight_streams()]
        }
        self.sink = pausing(AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), **clocking))
        if host.REGISTERS:
            self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), **clocking)
            writes, reads = self.bus.write_if, self.bus.read_if
            for channel in [writes.aw_channel, writes.w_channel, writes.b_channel, reads.ar_channel, reads.r_channel]:
                pausing(channel)

    async def start(self):
        self.dut.rst_n.value = 0
        Clock(self.dut.clk, 10, "ns").start(start_high=False)
        await ClockCycles(self.dut.clk, 2)
        self.dut.rst_n.value = 1
        for offset, value in host.weight_writes():
            await self.write_at(offset, value)
        return self

    async def write_at(self, offset, value):
        assert (await self.bus.write(offset, value.to_bytes(4, "little"))).resp == AxiResp.OKAY

    async def write(self, name, value):
        await self.write_at(host.REGISTERS[name], value)

    async def read(self, name):
        answer = await self.bus.read(host.REGISTERS[name], 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def run_frames(self):
        """Checks the outputs for `input.npy`, and gives the bytes of each."""
        frames = host.pack(np.load("input.npy"))
        assert frames.shape[1] == host.INPUT_FRAME_BYTES
        for frame in frames:
            for prefix, data in {"s_axis": frame.tobytes(), **host.weight_streams()}.items():
                await self.sources[prefix].send(data)
        # The sink ends a frame at tlast.
        received = [bytes((await self.sink.recv()).tdata) for _ in frames]
        assert {len(data) for data in received} == {host.OUTPUT_FRAME_BYTES}
        outputs = host.unpack(b"".join(received))
        np.testing.assert_allclose(outputs, np.load("expected_output.npy"), rtol=1e-6, atol=1e-9)
        np.testing.assert_array_equal(outputs, np.load("reference.npy"), strict=True)
        return received


@cocotb.test(**LIMIT)
async def streams(dut):
    core = await Core(dut).start()
    await core.run_frames()
    await ClockCycles(dut.clk, 50)
    assert core.sink.empty() and all(source.idle() for source in core.sources.values())


if __name__ == "__main__":
    rtl, runner = Path("out/rtl"), get_runner("icarus")
    sources = [rtl / name for name in (rtl / "files.f").read_text().split()]
    runner.build(sources=sources, hdl_toplevel="pleat_top", timescale=("1ns", "1ns"))
    results = runner.test(
        Path(__file__).stem,
        "pleat_top",
        testcase=sys.argv[1],
        seed=1,
        test_dir=".",
        extra_env={"COCOTB_LOG_LEVEL": "WARNING"},
    )
    assert get_results(results) == (1, 0), "not one test without failures"
