board: ulx3s
target_cycles: 30000
