gpu_sources = []
