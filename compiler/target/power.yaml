# What `pleat power` multiplies by; docs/power.md explains each key. A coefficient without a `source` is a round guess
# at the order of magnitude, and makes the report say "uncalibrated".
families:
  ice40: {static_w: 0.001, clock_pj: 50, ff_clock_pj: 0.02, ff_pj: 0.5, lut_pj: 0.5, bram_pj: 10, uram_pj: 0, dsp_pj: 50}
  ecp5: {static_w: 0.1, clock_pj: 50, ff_clock_pj: 0.03, ff_pj: 0.5, lut_pj: 0.5, bram_pj: 20, uram_pj: 0, dsp_pj: 50}
  xc7: {static_w: 0.1, clock_pj: 20, ff_clock_pj: 0.03, ff_pj: 0.2, lut_pj: 0.3, bram_pj: 10, uram_pj: 0, dsp_pj: 20}
  xcup: {static_w: 0.3, clock_pj: 20, ff_clock_pj: 0.02, ff_pj: 0.1, lut_pj: 0.2, bram_pj: 5, uram_pj: 20, dsp_pj: 10}

# These take the place of the family's.
devices:
  ice40-up5k:
    static_w:
      value: 0.00013
      source: >-
        Currents of an iCE40 UltraPlus breakout board in the README of github.com/tinyvision-ai-inc/ice40_power:
        a blank design draws 89.7 µA at 1.219 V and 6.2 µA at 3.283 V
    clock_pj:
      value: 53.6
      source: >-
        The README of github.com/tinyvision-ai-inc/ice40_power: one counter on a 12 MHz clock adds 527.9 µA
        at 1.219 V to a blank design
    ff_clock_pj:
      value: 0.0144
      source: >-
        The README of github.com/tinyvision-ai-inc/ice40_power: 196 more upper bits of that counter add 27.8 µA
        at 1.219 V and 12 MHz
  ecp5-45k: {static_w: {value: 0.15}}
  ecp5-85k: {static_w: {value: 0.25}}
  xc7a100t:
    static_w:
      value: 0.097
      source: >-
        Device Static from Vivado 2019.2, for the typical process at 25.6 °C: Nexys4_StopWatch_power_routed.rpt
        in github.com/duffcon/Nexys4_Stopwatch
  xc7z020:
    static_w:
      value: 0.16
      source: >-
        Device Static from Vivado 2013.2, with the processors, for the typical process at 47.2 °C:
        system_top_wrapper_power_routed.rpt in github.com/Nianze/TaikoGestureMaster
