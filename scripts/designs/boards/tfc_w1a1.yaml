board: icebreaker
target_cycles: 1024
