"""From one row's graph to a flat program over whole batches, and its gradient."""
