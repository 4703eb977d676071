"""These are the systems that the benchmarks drive: Troupe, and the queue that it is compared
with."""
