"""The machine: its disk, cache, cores, GPU and network. Nothing here knows of the benchmark."""
